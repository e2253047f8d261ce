// Source text, and positions in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::syntax {

/// Both count from 1. A column counts bytes, as compilers do.
struct Position {
    std::uint32_t line = 0;
    std::uint32_t column = 0;
};

/// A named text. Indexes its lines on first use, so one thread at a time may ask for positions.
class SourceFile {
public:
    SourceFile(std::string name, std::string text);

    /// Throws FileError if the file is unreadable, 2 GiB or larger, or in an encoding that a
    /// compiler would misread.
    static SourceFile read(const std::string& path);

    const std::string& name() const { return name_; }
    std::string_view text() const { return text_; }

    Position position(std::size_t offset) const;
    /// Line `number` without its line end or a byte order mark; empty if there is no such line.
    std::string_view line(std::uint32_t number) const;

private:
    const std::vector<std::uint32_t>& line_starts() const;

    std::string name_;
    std::string text_;
    mutable std::vector<std::uint32_t> line_starts_;
};

/// The size of the UTF-8 byte order mark that opens `text`: 3 or 0.
inline std::uint32_t byte_order_mark_size(std::string_view text) {
    return text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

}  // namespace freshet::syntax
