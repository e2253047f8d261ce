// Chooses the compounds that are worth compiling for a file; see ir/compound.h.
#pragma once

#include "codegen/cpu/emit.h"
#include "host/reading.h"

namespace freshet::host {

/// `kernels` are the file's, optimised. Each compound spares at least one temporary its memory.
codegen::cpu::Compounds choose_compounds(const Reading& reading,
                                         std::span<const ir::Variants> kernels);

}  // namespace freshet::host
