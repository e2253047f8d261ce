#include "syntax/source.h"

#include <fmt/core.h>

#include <algorithm>

#include "syntax/files.h"

namespace freshet::syntax {
namespace {

/// In GBK and Shift JIS a character can end in the byte of a backslash. At the end of a `//`
/// comment, compilers that read UTF-8 then take the next line for part of the comment.
void refuse_swallowed_code(const SourceFile& file) {
    const std::string_view text = file.text();
    for (std::size_t at = 0; (at = text.find('\\', at + 1)) != text.npos;) {
        const std::string_view after = text.substr(at + 1);
        const bool ends_line = after.starts_with('\n') || after.starts_with("\r\n");
        if (!ends_line || static_cast<unsigned char>(text[at - 1]) < 0x80) continue;
        const std::uint32_t line = file.position(at).line;
        const std::string_view next = file.line(line + 1);
        const std::size_t code = next.find_first_not_of(" \t");
        if (file.line(line).find("//") == text.npos || code == text.npos ||
            next.substr(code).starts_with("//")) {
            continue;
        }
        throw FileError(fmt::format(
            "{}:{}: the comment's last byte is a backslash to the compiler, which would hide the "
            "next line; save the file as UTF-8",
            file.name(), line));
    }
}

}  // namespace

SourceFile::SourceFile(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)) {}

SourceFile SourceFile::read(const std::string& path) {
    std::string text = read_file(path);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw FileError(fmt::format("cannot read '{}': it is UTF-16; save it as UTF-8", path));
    }
    SourceFile file(path, std::move(text));
    refuse_swallowed_code(file);
    return file;
}

const std::vector<std::uint32_t>& SourceFile::line_starts() const {
    if (line_starts_.empty()) {
        line_starts_.push_back(byte_order_mark_size(text_));
        for (std::size_t at = 0; (at = text_.find('\n', at)) != std::string::npos;) {
            line_starts_.push_back(++at);
        }
    }
    return line_starts_;
}

Position SourceFile::position(std::size_t offset) const {
    const auto& starts = line_starts();
    offset = std::clamp<std::size_t>(offset, starts.front(), text_.size());
    const auto next = std::upper_bound(starts.begin(), starts.end(), offset);
    return {static_cast<std::uint32_t>(next - starts.begin()),
            static_cast<std::uint32_t>(offset - next[-1] + 1)};
}

std::string_view SourceFile::line(std::uint32_t number) const {
    const auto& starts = line_starts();
    if (number == 0 || number > starts.size()) return {};
    const std::size_t end = number < starts.size() ? starts[number] - 1 : text_.size();
    std::string_view line = text().substr(starts[number - 1], end - starts[number - 1]);
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
}

}  // namespace freshet::syntax
