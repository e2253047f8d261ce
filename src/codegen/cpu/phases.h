// Cuts a kernel with groups into *phases*, each of which the whole group runs before the next.
#pragma once

#include "codegen/cpu/facts.h"

namespace freshet::codegen::cpu {

/// Phases end at Barriers, and at the markers of the regions that hold one. Those regions are all
/// of Level::Phase, and no value of Level::Trip is used outside its phase: it is computed again, or
/// kept in a *cell*, which is a local with an element for each member.
///
/// A Barrier of type Bool is a vote: whether the value numbered `bits` holds for any member.
struct Phases {
    ir::Kernel kernel;
    size_t first_cell = 0;  ///< Among the locals. In a whole group, cells may start as junk.
};

Phases split_phases(const Facts& facts);

}  // namespace freshet::codegen::cpu
