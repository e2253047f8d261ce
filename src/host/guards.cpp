#include "host/guards.h"

#include <fmt/format.h>

#include "brook/types.h"

namespace freshet::host {
namespace {

constexpr std::string_view kAdvice = "give brcc the same -D and -I flags as the C++ compiler";

std::string complaint(const brook::KernelDeclaration& kernel, std::string_view kind,
                      std::string_view name) {
    return quote(fmt::format("{} '{}' has changed since brcc compiled kernel '{}'; {}", kind, name,
                             kernel.name, kAdvice));
}

std::string at(const brook::KernelDeclaration& kernel) {
    return line_directive(kernel.first_line, kernel.file);
}

/// A use of the macro, with numbers for arguments since those can be pasted to nearly anything.
/// Empty if its expansion could not be the argument of another.
std::string sample_use(const Directive& definition) {
    int depth = 0;
    for (const Word& word : definition.words) {
        depth += int{word.is("(")} - int{word.is(")")};
        if (depth < 0 || word.is("_Pragma")) return "";
    }
    if (depth != 0) return "";
    const Word* name = &definition.words[2];
    if (!name[1].is("(") || name[1].text.data() != name->text.end()) return std::string(name->text);
    std::vector<size_t> arguments;
    for (const Word* word = name + 2; !word->is(")"); word++) {
        if (word[1].is(",") || word[1].is(")")) arguments.push_back(arguments.size() + 1);
    }
    return fmt::format("{}({})", name->text, fmt::join(arguments, ", "));
}

}  // namespace

// One compiler spells both expansions, so they differ only if the definitions do.
std::string Guards::check_macro(const Reading& reading, const Directive& definition,
                                const brook::KernelDeclaration& kernel) {
    const std::string use = sample_use(definition);
    if (use.empty()) return "";
    const std::string_view name = definition.words[2].text;
    return fmt::format(
        R"({at}static constexpr char freshet_now_{unit}_{n}[] = FRESHET_EXPANSION({use});
#pragma push_macro("{name}")
#undef {name}
{definition}{at}static_assert(!__builtin_strcmp(freshet_now_{unit}_{n}, FRESHET_EXPANSION({use})), {complaint});
#pragma pop_macro("{name}"))",
        fmt::arg("unit", unit_), fmt::arg("n", count_++), fmt::arg("use", use),
        fmt::arg("name", name), fmt::arg("at", at(kernel)),
        fmt::arg("definition", reading.text().source().substr(definition.begin,
                                                              definition.end - definition.begin)),
        fmt::arg("complaint", complaint(kernel, "macro", name)));
}

std::string Guards::presence_macro(const brook::KernelDeclaration& kernel) const {
    return fmt::format("freshet_has_{}_{}_{}", unit_, kernel.name, kernel.first_line);
}

std::string Guards::check(const Reading& reading, const FoundKernel& found,
                          const std::set<std::string_view>& names,
                          const std::set<std::string_view>& tested, bool is_unconditional) {
    const brook::KernelDeclaration& kernel = *found.declaration;
    std::string text;
    for (const std::string_view name : names) {
        const Directive* definition = reading.macro_at(name, *found.begin);
        if (!definition && tested.contains(name) && name != "defined" && !name.starts_with("__")) {
            text += fmt::format("\n#ifdef {}{}#error {}\n#endif", name, at(kernel),
                                complaint(kernel, "macro", name));
        }
        if (!definition || !reading.is_users(*definition)) continue;
        std::string spelling = join_words(&definition->words.front(), &definition->words.back());
        if (checked_.contains(spelling)) continue;
        if (is_unconditional) checked_.insert(std::move(spelling));
        text += check_macro(reading, *definition, kernel);
    }

    std::set<std::string_view> used;
    for (const Word* word = found.begin; word != found.end; word++) used.insert(word->text);
    for (const std::string_view name : used) {
        const FoundKernel* callee = reading.definition_of(name);
        if (callee && callee < &found) {
            text +=
                fmt::format("\n#ifndef {}{}#error {}\n#endif", presence_macro(*callee->declaration),
                            at(kernel), complaint(kernel, "kernel", name));
        }
        const brook::ElementType* alias = reading.alias_before(name, *found.begin);
        if (alias) {
            text += fmt::format("{}static_assert(::freshet::api::is_element<{}, {}>(), {});",
                                at(kernel), name, brook::spell(*alias),
                                complaint(kernel, "type", name));
        }
    }
    if (kernel.is_definition) text += fmt::format("\n#define {}", presence_macro(kernel));
    return text;
}

std::string refuse_skipped_kernel(std::string_view name) {
    return "#error " +
           quote(fmt::format("brcc skipped kernel '{}', because of the #if around it; {}", name,
                             kAdvice));
}

}  // namespace freshet::host
