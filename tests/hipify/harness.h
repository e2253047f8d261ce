// Translating a snippet.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "hipify/translate.h"

namespace freshet::hipify {

inline const NameTable& built_in_names() {
    static const NameTable kNames;
    return kNames;
}

/// The translation of a whole file. Also checks that translating it again changes nothing.
inline std::string whole(std::string_view source, const Setting& setting = {}) {
    const Translation first = translate(source, built_in_names(), setting);
    EXPECT_FALSE(first.flaw) << source;
    std::string once = first.edits.apply(source);
    EXPECT_EQ(translate(once, built_in_names(), setting).edits.apply(once), once);
    return once;
}

/// The translation without the runtime header that is added to it.
inline std::string hip(std::string_view source, const Setting& setting = {}) {
    constexpr std::string_view kAdded = "#include <hip/hip_runtime.h>\n";
    std::string text = whole(source, setting);
    if (const std::size_t at = text.find(kAdded); at != text.npos) text.erase(at, kAdded.size());
    return text;
}

/// Each warning as "concern:subject", with spaces between.
inline std::string warnings(std::string_view source, const Setting& setting = {}) {
    std::string list;
    for (const Finding& finding : translate(source, built_in_names(), setting).findings) {
        list += (list.empty() ? "" : " ") + std::string(describe(finding.concern).id);
        list += ":" + finding.subject;
    }
    return list;
}

/// A snippet, and what it should give.
struct Example {
    std::string_view source;
    std::string_view expected;
};

using Examples = std::initializer_list<Example>;

inline void expect_hip(Examples examples, const Setting& setting = {}) {
    for (const Example& example : examples)
        EXPECT_EQ(hip(example.source, setting), example.expected);
}

inline void expect_warnings(Examples examples) {
    for (const Example& example : examples) {
        EXPECT_EQ(warnings(example.source), example.expected) << example.source;
    }
}

/// Neither changed nor warned about.
inline void expect_untouched(Texts sources, const Setting& setting = {}) {
    for (const std::string_view source : sources) {
        EXPECT_EQ(hip(source, setting), source);
        EXPECT_EQ(warnings(source, setting), "") << source;
    }
}

}  // namespace freshet::hipify
