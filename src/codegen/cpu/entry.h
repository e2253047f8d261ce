// One variant of a kernel, for one instruction set, as a function of type cpu::Entry.
#pragma once

#include "codegen/cpu/interior.h"
#include "codegen/cpu/tiling.h"
#include "codegen/walker.h"

namespace freshet::codegen::cpu {

/// Writes the statements of the function, whose parameter is `launch`.
void write_entry(const Facts& facts, const Interior* interior, const Tiling& tiling, Text& out);

}  // namespace freshet::codegen::cpu
