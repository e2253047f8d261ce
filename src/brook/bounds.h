// What the front end refuses. docs/language.md states the same figures.
#pragma once

#include <cstdint>

namespace freshet::brook {

/// Statements and operators within one another; twice as many, counted through sub-kernel calls.
constexpr uint32_t kMaxNesting = 1000;
constexpr uint32_t kMaxStructNesting = 64;
constexpr uint32_t kMaxStructScalars = 1024;
/// In one array, and in all the arrays of a kernel and of each call that it makes.
constexpr uint32_t kMaxArrayScalars = 65536;
constexpr uint32_t kMaxGroupSize = 1024;
/// Scalar operations, with every sub-kernel call replaced by its body.
constexpr uint64_t kMaxKernelSize = 1'000'000;
constexpr uint64_t kMaxModuleSize = 8'000'000;

}  // namespace freshet::brook
