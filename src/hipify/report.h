// The porting report: what still needs a human, the most urgent first.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hipify/statistics.h"

namespace freshet::hipify {

/// Findings about one subject make one task. Tasks rank by risk, then by how often they occur.
/// `format` is "text", "csv" or "json".
std::string porting_report(const std::vector<Unit>& units,
                           const std::vector<Statistics>& statistics, std::string_view format);

}  // namespace freshet::hipify
