// Which temporaries to leave unstored, although a stream still holds them.
#pragma once

#include "runtime/graph.h"

namespace freshet::runtime {

/// Chooses among the values that `plan` both writes and reads. Those chosen, and the values between
/// them and stored ones, get Value::is_in_recipe; the stored ones that they need must outlive the
/// plan. Expects Value::last_use and uses_in_plan to be set as if all were stored.
void choose_recipes(Batch plan);

/// Whether the recipes among `calls` are too many, or keep more memory alive than they save.
bool recipes_cost_too_much(Batch calls);

}  // namespace freshet::runtime
