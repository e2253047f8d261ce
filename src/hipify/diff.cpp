#include "hipify/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace freshet::hipify {
namespace {

constexpr int kContextLines = 3;

std::size_t start_of_line(std::string_view text, std::size_t offset) {
    return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

std::size_t end_of_line(std::string_view text, std::size_t offset) {
    return std::min(text.find('\n', offset), text.size() - 1) + 1;
}

/// An inserted or erased line leaves the line after it as it was.
void trim_last_line(std::string_view original, LineChange& change) {
    if (change.begin == change.end || change.text.empty()) return;
    const std::size_t start = start_of_line(original, change.end - 1);
    const std::size_t new_start = start_of_line(change.text, change.text.size() - 1);
    if (original.substr(start, change.end - start) ==
        std::string_view(change.text).substr(new_start)) {
        change.end = start;
        change.text.resize(new_start);
    }
}

void append_lines(std::string& out, char sign, std::string_view lines) {
    while (!lines.empty()) {
        const std::string_view line = lines.substr(0, end_of_line(lines, 0));
        lines.remove_prefix(line.size());
        out += sign;
        out += line;
        if (!line.ends_with('\n')) out += "\n\\ No newline at end of file\n";
    }
}

std::size_t context_start(std::string_view text, std::size_t offset) {
    for (int i = 0; i < kContextLines && offset > 0; ++i) offset = start_of_line(text, offset - 1);
    return offset;
}

std::size_t context_end(std::string_view text, std::size_t offset) {
    for (int i = 0; i < kContextLines && offset < text.size(); ++i)
        offset = end_of_line(text, offset);
    return offset;
}

/// `growth` is how many lines the earlier hunks added.
void append_hunk(std::string& out, const syntax::SourceFile& file,
                 std::span<const LineChange> changes, std::ptrdiff_t& growth) {
    const std::string_view text = file.text();
    const std::size_t begin = context_start(text, changes.front().begin);
    const std::size_t end = context_end(text, changes.back().end);
    const std::ptrdiff_t old_count = count_lines(text.substr(begin, end - begin));
    std::ptrdiff_t new_count = old_count;
    std::string body;
    std::size_t at = begin;
    for (const LineChange& change : changes) {
        const std::string_view old_lines = text.substr(change.begin, change.end - change.begin);
        append_lines(body, ' ', text.substr(at, change.begin - at));
        append_lines(body, '-', old_lines);
        append_lines(body, '+', change.text);
        new_count += count_lines(change.text) - count_lines(old_lines);
        at = change.end;
    }
    append_lines(body, ' ', text.substr(at, end - at));
    const std::ptrdiff_t line = file.position(begin).line;
    out += fmt::format("@@ -{},{} +{},{} @@\n{}", line, old_count, line + growth, new_count, body);
    growth += new_count - old_count;
}

}  // namespace

std::vector<LineChange> line_changes(std::string_view original, const syntax::Edits& edits) {
    std::vector<LineChange> changes;
    const std::vector<syntax::Edits::Edit> ordered = edits.ordered();
    for (auto edit = ordered.begin(); edit != ordered.end();) {
        LineChange change{start_of_line(original, edit->offset), edit->offset};
        std::size_t copied = change.begin;
        for (; edit != ordered.end() && edit->offset <= change.end; ++edit) {
            change.text += original.substr(copied, edit->offset - copied);
            change.text += edit->text;
            copied = edit->offset + edit->length;
            if (copied >= change.end) change.end = end_of_line(original, copied);
        }
        change.text += original.substr(copied, change.end - copied);
        trim_last_line(original, change);
        changes.push_back(std::move(change));
    }
    return changes;
}

std::size_t count_lines(std::string_view text) {
    return std::count(text.begin(), text.end(), '\n') +
           (text.empty() || text.ends_with('\n') ? 0 : 1);
}

std::string unified_diff(const syntax::SourceFile& file, const syntax::Edits& edits) {
    const std::vector<LineChange> changes = line_changes(file.text(), edits);
    if (changes.empty()) return {};
    // The tab tells patch where a name with spaces ends.
    std::string out = fmt::format("--- {0}\t\n+++ {0}\t\n", file.name());
    std::ptrdiff_t growth = 0;
    for (auto first = changes.begin(); first != changes.end();) {
        auto last = first + 1;
        while (last != changes.end() &&
               context_start(file.text(), last->begin) <= context_end(file.text(), last[-1].end)) {
            ++last;
        }
        append_hunk(out, file, {first, last}, growth);
        first = last;
    }
    return out;
}

}  // namespace freshet::hipify
