// Small questions about strings.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace freshet::hipify {

using Texts = std::initializer_list<std::string_view>;

inline bool is_one_of(std::string_view text, Texts choices) {
    return std::find(choices.begin(), choices.end(), text) != choices.end();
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

/// Removes and returns the text before the first `separator`, which it removes too.
inline std::string_view take_field(std::string_view& text, char separator) {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
}

}  // namespace freshet::hipify
