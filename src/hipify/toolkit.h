// Learning the names of an installed CUDA toolkit, which may be newer than the table.
#pragma once

#include <string>

#include "hipify/names.h"

namespace freshet::hipify {

/// Adds the headers under `cuda_path` and the names that they declare, as having no twin, where
/// `names` lacks them. Returns false if there are no headers.
bool learn_toolkit(const std::string& cuda_path, NameTable& names);

}  // namespace freshet::hipify
