#include "brook/reporter.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "syntax/files.h"

namespace freshet::brook {
namespace {

constexpr size_t kMaxWarnings = 50;
constexpr size_t kMaxAlignedPairs = 1 << 20;
constexpr size_t kMaxSuggestedLength = 64;

/// The token of `written` that became `expanded[wanted]`: itself, by a longest common subsequence,
/// or else the macro that it came from.
size_t align(std::span<const Token> expanded, size_t wanted,
             const std::vector<std::string_view>& written) {
    const size_t rows = expanded.size();
    const size_t columns = written.size();
    size_t i = 0;
    while (i <= wanted && i < columns && expanded[i].is(written[i])) ++i;
    if (i > wanted) return wanted;
    if (rows * columns > kMaxAlignedPairs) return std::min(i, columns - 1);

    std::vector<uint32_t> table((rows + 1) * (columns + 1));
    const auto common = [&](size_t r, size_t c) -> uint32_t& {
        return table[r * (columns + 1) + c];
    };
    for (size_t r = rows; r-- > 0;) {
        for (size_t c = columns; c-- > 0;) {
            common(r, c) = expanded[r].is(written[c])
                               ? common(r + 1, c + 1) + 1
                               : std::max(common(r + 1, c), common(r, c + 1));
        }
    }
    size_t macro = i;
    for (size_t j = i; j < columns && i <= wanted;) {
        if (expanded[i].is(written[j])) {
            if (i++ == wanted) return j;
            ++j;
        } else if (common(i + 1, j) > common(i, j + 1)) {
            ++i;
        } else {
            macro = j++;
        }
    }
    return std::min(macro, columns - 1);
}

/// Counts a swap of neighbours as one edit, and a change of case as none.
size_t edit_distance(std::string_view a, std::string_view b) {
    const auto same = [](char x, char y) { return (x | 0x20) == (y | 0x20); };
    std::vector<size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (size_t i = 1; i <= a.size(); ++i) {
        older.swap(previous);
        previous.swap(row);
        row[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min(
                {previous[j] + 1, row[j - 1] + 1, previous[j - 1] + !same(a[i - 1], b[j - 1])});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

void Reporter::error(const Token* at, std::string message) {
    ++errors_;
    if (!full()) diagnostics_.error(locate(at), std::move(message));
}

void Reporter::error_after(const Token* before, std::string message) {
    ++errors_;
    if (full()) return;
    syntax::Location location = locate(before);
    location.column += std::exchange(location.length, 1);
    diagnostics_.error(std::move(location), std::move(message));
}

void Reporter::warning(const Token* at, std::string message) {
    if (++warnings_ <= kMaxWarnings) diagnostics_.warning(locate(at), std::move(message));
}

void Reporter::note(const Token* at, std::string message) {
    if (!full()) diagnostics_.note(locate(at), std::move(message));
}

std::string_view Reporter::original_line(const Token* at) {
    auto found = originals_.find(at->file);
    if (found == originals_.end()) {
        const std::string& name = tokens_.files[at->file];
        try {
            found = originals_.emplace(at->file, syntax::SourceFile::read(name)).first;
        } catch (const syntax::FileError&) {
            found = originals_.emplace(at->file, syntax::SourceFile(name, "")).first;
        }
    }
    return found->second.line(at->line);
}

// The preprocessor keeps a token's line but not its column, which only the original line can give.
syntax::Location Reporter::locate(const Token* at) {
    const Token* const begin = tokens_.list.data();
    if (at->is_end() && at != begin) --at;
    syntax::Location location{tokens_.files[at->file], at->line, at->column,
                              static_cast<uint32_t>(at->text.size())};
    const std::string_view line = original_line(at);
    std::vector<std::string_view> written;
    for (const syntax::Token& token : syntax::tokenize(line)) {
        if (token.length > 0) written.push_back(token.text(line));
    }
    if (written.empty() || at->is_end()) return location;

    const auto on_line = [&](const Token* token) {
        return !token->is_end() && token->line == at->line && token->file == at->file;
    };
    const Token* first = at;
    const Token* last = at;
    while (first != begin && on_line(first - 1)) --first;
    while (on_line(last)) ++last;
    const std::string_view word = written[align({first, last}, at - first, written)];
    location.column = word.data() - line.data() + 1;
    location.length = word.size();
    return location;
}

std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates) {
    if (name.size() > kMaxSuggestedLength) return {};
    std::string_view best;
    size_t least = (name.size() + 1) / 3 + 1;
    for (const std::string_view candidate : candidates) {
        if (candidate == name || candidate.size() > kMaxSuggestedLength) continue;
        const size_t distance = edit_distance(name, candidate);
        if (distance < least || (distance == least && !best.empty() && candidate < best)) {
            least = distance;
            best = candidate;
        }
    }
    return best.empty() ? std::string() : fmt::format("; did you mean '{}'?", best);
}

}  // namespace freshet::brook
