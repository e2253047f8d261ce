// Changes to a text, gathered in any order and applied at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::syntax {

/// All offsets are those of the original text.
class Edits {
public:
    struct Edit {
        std::uint32_t offset;
        std::uint32_t length;
        std::string_view text;
    };

    void replace(std::size_t offset, std::size_t length, std::string_view text);
    void insert(std::size_t offset, std::string_view text) { replace(offset, 0, text); }
    /// Inserts ahead of whatever else is inserted at `offset`. Takes time linear in the edits.
    void insert_first(std::size_t offset, std::string_view text);
    void erase(std::size_t offset, std::size_t length) { replace(offset, length, {}); }
    bool empty() const { return entries_.empty(); }

    /// The edits that take effect, by offset. At one offset insertions come first, in the order
    /// they were made, then the longest replacement. An edit that starts inside a replaced range
    /// is dropped. The texts last until this object next changes.
    std::vector<Edit> ordered() const;

    /// `original` with the ordered edits made.
    std::string apply(std::string_view original) const;

private:
    struct Entry {
        std::uint32_t offset;
        std::uint32_t length;
        std::size_t text_offset;
        std::size_t text_length;
    };

    std::vector<Entry> entries_;
    std::string texts_;
};

}  // namespace freshet::syntax
