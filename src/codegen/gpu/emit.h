// Kernels as GPU source, for people to read.
#pragma once

#include <span>
#include <string>

#include "codegen/gpu/target.h"
#include "ir/ir.h"

namespace freshet::codegen::gpu {

/// One self-contained file with each optimised kernel as it runs unfused on large, whole streams.
/// Give one variant of each kernel, such as its last.
std::string emit(std::span<const ir::Kernel> kernels, Dialect dialect);

}  // namespace freshet::codegen::gpu
