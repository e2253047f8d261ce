// Edits, seen as changed lines.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "syntax/edits.h"
#include "syntax/source.h"

namespace freshet::hipify {

/// The whole lines from `begin` to `end` of the original become `text`.
struct LineChange {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;
};

std::vector<LineChange> line_changes(std::string_view original, const syntax::Edits& edits);

/// Counts a last line that lacks its line end too.
std::size_t count_lines(std::string_view text);

/// For `patch -p0`; empty if nothing changes.
std::string unified_diff(const syntax::SourceFile& file, const syntax::Edits& edits);

}  // namespace freshet::hipify
