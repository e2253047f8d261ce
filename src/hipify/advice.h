// What to do about a toolkit name or header that HIP lacks.
#pragma once

#include <string_view>

#include "hipify/names.h"

namespace freshet::hipify {

/// A clause that can follow "... has no HIP twin; ".
std::string_view advice_on(const Name& name);

}  // namespace freshet::hipify
