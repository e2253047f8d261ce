#include "syntax/edits.h"

#include <algorithm>

#include "syntax/large_buffer.h"

namespace freshet::syntax {

void Edits::replace(std::size_t offset, std::size_t length, std::string_view text) {
    entries_.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(length),
                        texts_.size(), text.size()});
    texts_ += text;
}

void Edits::insert_first(std::size_t offset, std::string_view text) {
    insert(offset, text);
    std::rotate(entries_.begin(), entries_.end() - 1, entries_.end());
}

std::vector<Edits::Edit> Edits::ordered() const {
    std::vector<Edit> edits;
    reserve_large(edits, entries_.size());
    for (const Entry& entry : entries_) {
        edits.push_back(
            {entry.offset, entry.length, {texts_.data() + entry.text_offset, entry.text_length}});
    }
    // Negating the length puts 0 first and then the longest.
    const auto key = [](const Edit& edit) {
        return std::uint64_t{edit.offset} << 32 | -edit.length;
    };
    const auto before = [&](const Edit& a, const Edit& b) { return key(a) < key(b); };
    if (!std::is_sorted(edits.begin(), edits.end(), before)) {
        std::stable_sort(edits.begin(), edits.end(), before);
    }
    std::size_t kept = 0;
    std::uint32_t free_from = 0;
    for (const Edit& edit : edits) {
        if (edit.offset < free_from) continue;
        free_from = edit.offset + edit.length;
        edits[kept++] = edit;
    }
    edits.resize(kept);
    return edits;
}

std::string Edits::apply(std::string_view original) const {
    std::string result;
    reserve_large(result, original.size() + texts_.size());
    std::size_t copied = 0;
    for (const Edit& edit : ordered()) {
        result += original.substr(copied, edit.offset - copied);
        result += edit.text;
        copied = edit.offset + edit.length;
    }
    result += original.substr(copied);
    return result;
}

}  // namespace freshet::syntax
