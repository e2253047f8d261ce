#pragma once

#include "devices/cpu/fusion/binding.h"

namespace freshet::cpu {

/// Runs any schedule, as schedule.h describes.
void run_bands(Engine& engine, const Schedule& schedule, Binding& binding);

}  // namespace freshet::cpu
