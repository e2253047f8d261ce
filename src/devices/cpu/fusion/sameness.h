// Many fields are constant over most of the grid, or are loaded twice. These save memory traffic
// and work where that is so, and never change a bit.
#pragma once

#include "devices/cpu/fusion/binding.h"

namespace freshet::cpu {

/// Reads equal buffers, and equal rows of one buffer, from one place.
void share_equal_inputs(const Schedule& schedule, Binding& binding);

/// Ranges of the schedule's axis in which each value of the batch is certain to have equal slabs,
/// because its inputs do and no kernel looks at the position on that axis.
Ranges find_quiet_zones(Engine& engine, const Schedule& schedule, const Binding& binding);

}  // namespace freshet::cpu
