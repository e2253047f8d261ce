#pragma once

#include "devices/cpu/fusion/binding.h"

namespace freshet::cpu {

/// Runs an element-wise schedule: all its calls on one short strip, then on the next.
void run_strips(Engine& engine, const Schedule& schedule, Binding& binding);

}  // namespace freshet::cpu
