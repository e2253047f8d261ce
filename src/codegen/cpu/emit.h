// Kernels as C++11 with explicit vectors, for the CPU device.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "brook/detail/cpu_abi.hpp"
#include "ir/passes.h"

namespace freshet::codegen::cpu {

using Isa = freshet::cpu::Isa;

struct Options {
    /// The instruction sets to compile. Those of another architecture compile to nothing.
    std::vector<Isa> isas = {Isa::kBaseline, Isa::kAvx2, Isa::kAvx512};
    /// Whether to put the machine code in Code::units, so that it can be compiled in parallel.
    bool separate = false;
};

struct Code {
    /// For file scope, best before the user's own text. It includes what it needs from
    /// <brook/detail/...>, needs no compiler flags, and leaves no macro or pragma in force.
    std::string text;
    /// For each kernel, a constant expression for KernelImage::variants, with its compounds last.
    std::vector<std::string> tables;
    /// With Options::separate: whole source files, to be compiled with -O2 and the include path,
    /// and linked with `text`.
    std::vector<std::string> units;
};

/// For each kernel, the compounds whose first member is its last variant; or empty for none.
using Compounds = std::vector<std::vector<ir::Kernel>>;

/// What a file's kernels leave of the time that compiling it may take.
class SpareEffort {
public:
    explicit SpareEffort(std::span<const ir::Variants> kernels);
    /// Whether there was enough for this compound.
    bool spend_on(const ir::Kernel& compound);

private:
    size_t left_;
};

/// The code of all the kernels of one file. Its names derive from a hash of the kernels, so the
/// texts of several files can share a translation unit. It calls functions of libbrook and libm.
Code emit(std::span<const ir::Variants> kernels, const Options& options = {},
          const Compounds& compounds = {});

}  // namespace freshet::codegen::cpu
