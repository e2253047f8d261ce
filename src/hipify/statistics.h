// Counts of what was translated, for each file and in all.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "hipify/project.h"

namespace freshet::hipify {

struct Statistics {
    std::string file;
    std::size_t files = 0;
    std::size_t files_translated = 0;
    Uses references;
    std::size_t lines = 0;
    std::size_t lines_changed = 0;
    std::size_t bytes = 0;
    std::size_t bytes_changed = 0;
    std::size_t warnings = 0;
    std::map<const Name*, Uses> by_name;

    /// Of the references to toolkit names, the share that was converted, rounded down.
    std::size_t percentage() const;
};

/// An entry for each unit, then one for all of them together.
std::vector<Statistics> gather_statistics(const std::vector<Unit>& units);

std::string statistics_text(const std::vector<Statistics>& all, double seconds);
/// Separated by `;`, as hipify-clang's are.
std::string statistics_csv(const std::vector<Statistics>& all, double seconds);

/// A CSV field that stays one field, and that a spreadsheet does not take for a formula.
std::string csv_field(std::string_view text);

}  // namespace freshet::hipify
