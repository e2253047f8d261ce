// Small questions about strings.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string_view>

namespace freshet::hipify {

using Texts = std::initializer_list<std::string_view>;

inline bool is_one_of(std::string_view text, Texts choices) {
    // Most choices differ in size or first byte, which saves a call to memcmp.
    for (const std::string_view choice : choices) {
        if (choice.size() == text.size() &&
            (text.empty() || (choice[0] == text[0] && choice == text)))
            return true;
    }
    return false;
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

inline bool contains_any(std::string_view text, Texts parts) {
    return std::any_of(parts.begin(), parts.end(), [&](auto part) { return contains(text, part); });
}

inline bool starts_with_any(std::string_view text, Texts starts) {
    return std::any_of(starts.begin(), starts.end(),
                       [&](auto start) { return text.starts_with(start); });
}

inline bool ends_with_any(std::string_view text, Texts ends) {
    return std::any_of(ends.begin(), ends.end(), [&](auto end) { return text.ends_with(end); });
}

inline bool has_lower_case(std::string_view text) {
    return std::any_of(text.begin(), text.end(), [](char c) { return c >= 'a' && c <= 'z'; });
}

/// Hashes a name by its size and three words of it, which tell the toolkit's names apart.
struct NameHash {
    std::size_t operator()(std::string_view name) const noexcept {
        std::uint64_t hash = name.size();
        const auto mix = [&](std::uint64_t word) {
            hash = (hash ^ word) * 0x9E3779B97F4A7C15;
            hash ^= hash >> 32;
        };
        if (name.size() < sizeof hash) {
            for (const char c : name) hash = hash << 8 | static_cast<unsigned char>(c);
        } else {
            const std::size_t last = name.size() - sizeof hash;
            for (const std::size_t at : {std::size_t{0}, last / 2, last}) {
                std::uint64_t word = 0;
                std::memcpy(&word, name.data() + at, sizeof word);
                mix(word);
            }
        }
        mix(0);
        return hash;
    }
};

/// Removes and returns the text before the first `separator`, which it removes too.
inline std::string_view take_field(std::string_view& text, char separator) {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
}

}  // namespace freshet::hipify
