#include "host/plus_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "brook/types.h"
#include "cache/cache.h"
#include "host/stubs.h"

namespace freshet::host {
namespace {

/// Defines each type of these files that needs no other, and adds its names to `defined`.
std::string define_types(const Reading& reading, const std::vector<std::string>& files,
                         std::set<std::string_view>& defined) {
    std::set<std::string_view> all;
    for (const brook::TypeName& type : reading.module().types) all.insert(type.name);
    std::string text;
    for (const FoundType& type : reading.types()) {
        if (std::count(files.begin(), files.end(), reading.text().file_of(*type.begin)) == 0)
            continue;
        std::set<std::string_view> own = {type.type->name};
        bool is_complete = true;
        for (const Word* word = type.begin; word != type.end; word++) {
            if (word[-1].is("struct") && word[1].is("{")) own.insert(word->text);
            const auto builtin = brook::builtin_type(word->text);
            const bool is_known = builtin ? !brook::is_fixed(builtin->base)
                                          : !all.contains(word->text) || own.contains(word->text) ||
                                                defined.contains(word->text);
            is_complete &= is_known || !word[1].is_name();
        }
        if (!is_complete) continue;
        defined.merge(own);
        std::string words;
        for (const Word* word = type.begin; word != type.end; word++) {
            const bool is_prefix = word->is("unsigned") && brook::builtin_type(word[1].text) &&
                                   brook::builtin_type(word[1].text)->width > 1;
            words += is_prefix ? "u" : fmt::format("{} ", word->text);
        }
        text +=
            fmt::format("#ifndef freshet_type_{0:.16}\n#define freshet_type_{0:.16}\n{1}\n#endif\n",
                        cache::hash({words}), words);
    }
    return text;
}

}  // namespace

std::string plus_header_guard(std::string_view unit) {
    return fmt::format("FRESHET_OBJECTS_{}", unit);
}

// Note: never shadowing a header
// BrookGPU wrote no x.h, so a program may have its own, anywhere on its include path. This one
// therefore gives way to any that comes after it. If that is the system's, as with search.h, there
// is no telling which is meant, so both are included.
std::string make_plus_header(const Reading& reading, const std::vector<std::string>& files,
                             std::string_view unit, const std::string& name) {
    std::set<std::string_view> types;
    std::string body = define_types(reading, files, types);
    std::set<std::string_view> done;
    for (const FoundKernel& kernel : reading.kernels()) {
        if (is_callable(*kernel.declaration) && done.insert(kernel.declaration->name).second &&
            !kernel.is_static()) {
            body += define_object(*kernel.declaration, types);
        }
    }
    const bool can_be_included = name.find_first_of("<>\"'\\\n") == std::string::npos;
    const bool is_systems = std::filesystem::exists("/usr/include/" + name);
    const std::string next = can_be_included ? fmt::format("<{}>", name) : "<none>";
    return fmt::format(
        R"({mark}#pragma GCC system_header
#if {has_next}
#include_next {next}
{otherwise}
#ifndef {guard}
#define {guard}
#include <brook/Stream.h>
#include <brook/detail/generated.hpp>
{body}namespace freshet_objects {{}}
using namespace freshet_objects;
#endif
#endif
)",
        fmt::arg("mark", kGeneratedMark), fmt::arg("next", next),
        fmt::arg("has_next", can_be_included ? fmt::format("__has_include_next({})", next) : "0"),
        fmt::arg("otherwise", is_systems ? "#endif\n#ifdef __cplusplus" : "#else"),
        fmt::arg("guard", plus_header_guard(unit)), fmt::arg("body", body));
}

bool is_generated(std::string_view text) { return text.starts_with(kGeneratedMark); }

}  // namespace freshet::host
