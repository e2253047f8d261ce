#include "host/reading.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "syntax/diagnostics.h"

namespace freshet::host {
namespace {

bool has_flag(const Directive& marker, std::string_view flag) {
    return std::any_of(marker.words.begin() + 3, marker.words.end(),
                       [&](const Word& word) { return word.is(flag); });
}

}  // namespace

bool FoundKernel::is_static() const {
    const Word* word = begin;
    while (!word->is("static") && !word->is(declaration->name)) word++;
    return word->is("static");
}

Reading::Reading(Preprocessed preprocessed, syntax::Diagnostics& diagnostics)
    : preprocessed_(std::move(preprocessed)),
      text_(preprocessed_.text, "<input>"),
      module_(brook::compile_module(preprocessed_.text, diagnostics)) {
    for (const Directive& directive : text_.directives()) {
        if (directive.name() == "define" || directive.name() == "undef") {
            macros_[directive.words[2].text].push_back(&directive);
        }
    }
    find_kernels();
    find_types();
    find_inclusions();
    if (!diagnostics.has_errors()) return;
    for (const Inclusion& inclusion : inclusions_) {
        const Word& header = inclusion.directive->words[2];
        const std::string_view name = header.text.substr(1, header.text.size() - 2);
        if (std::count(missing_includes().begin(), missing_includes().end(), name) == 0) continue;
        diagnostics.warning(
            {text_.file_of(header), header.line},
            fmt::format("cannot find {}; if kernels need it, name its folder with -I",
                        header.text));
    }
}

void Reading::find_kernels() {
    const Word* word = text_.begin();
    for (const brook::KernelDeclaration& kernel : module_.kernels) {
        while (!word->is_end() &&
               (word->line != kernel.first_line || text_.file_of(*word) != kernel.file)) {
            word++;
        }
        const Word* begin = word;
        for (; !word->is_end(); word++) {
            if (word->is(";") || word->is("}")) begin = word + 1;
            if (!word->is(kernel.name) || !word[1].is("(")) continue;
            if (std::any_of(begin, word, [](auto& w) { return is_any_of(w, "kernel reduce"); }))
                break;
        }
        if (word->is_end()) return;
        word = after_brackets(after_brackets(word + 1));
        if (kernel.is_definition) definitions_[kernel.name] = kernels_.size();
        kernels_.push_back({&kernel, begin, word});
    }
}

void Reading::find_types() {
    std::map<std::string_view, const brook::TypeName*> by_name;
    for (const brook::TypeName& type : module_.types) by_name.emplace(type.name, &type);
    for (const Word* word = text_.begin(); !word->is_end();) {
        const Word* const begin = word;
        const bool is_typedef = word->is("typedef");
        word = after_brackets(word);
        if (begin->in_system_header || !(is_typedef || (begin->is("struct") && word[1].is("{")))) {
            continue;
        }
        while (!word->is_end() && !word->is(";")) word = after_brackets(word);
        if (!is_typedef && !word[-1].is("}")) continue;
        const auto type = by_name.find(is_typedef ? word[-1].text : begin[1].text);
        if (word->is_end() || type == by_name.end()) continue;
        const bool is_enum = std::any_of(begin, word, [](const Word& w) { return w.is("enum"); });
        if (!type->second->type.record && !is_enum) aliases_.emplace(type->first, types_.size());
        types_.push_back({type->second, begin, word + 1});
    }
}

const FoundKernel* Reading::definition_of(std::string_view name) const {
    const auto found = definitions_.find(name);
    return found == definitions_.end() ? nullptr : &kernels_[found->second];
}

const brook::ElementType* Reading::alias_before(std::string_view name, const Word& word) const {
    const auto found = aliases_.find(name);
    const bool is_before = found != aliases_.end() && types_[found->second].begin < &word;
    return is_before ? &types_[found->second].type->type : nullptr;
}

// The marker that enters a file comes between its #include and any other directive. Markers that
// were already in the source enter files too, with no #include before them.
void Reading::find_inclusions() {
    constexpr size_t kNone = -1;
    std::vector<size_t> open;
    size_t latest = kNone;
    auto kernel = kernels_.begin();
    for (const Directive& directive : text_.directives()) {
        for (; kernel != kernels_.end() && text_.offset_of(*kernel->begin) < directive.begin;
             ++kernel) {
            for (const size_t index : open) {
                if (index != kNone) inclusions_[index].holds_kernels = true;
            }
        }
        if (directive.is_include()) {
            latest = inclusions_.size();
            inclusions_.push_back({&directive});
        } else if (!directive.is_marker()) {
            latest = kNone;
        } else if (has_flag(directive, "1")) {
            if (latest != kNone) {
                const std::string_view marker =
                    text_.between(directive.words[0], directive.words[2]);
                inclusions_[latest].path = brook::read_tokens(marker).files.back();
                inclusions_[latest].is_system = has_flag(directive, "3");
            }
            open.push_back(std::exchange(latest, kNone));
        } else if (has_flag(directive, "2") && !open.empty()) {
            open.pop_back();
            latest = kNone;
        }
    }
}

const Directive* Reading::macro_at(std::string_view name, const Word& word) const {
    const auto found = macros_.find(name);
    if (found == macros_.end()) return nullptr;
    const auto& history = found->second;
    const auto later =
        std::partition_point(history.begin(), history.end(),
                             [&](const Directive* d) { return d->begin < text_.offset_of(word); });
    return later != history.begin() && later[-1]->name() == "define" ? later[-1] : nullptr;
}

bool Reading::is_users(const Directive& definition) const {
    const Word& name = definition.words[2];
    return !name.in_system_header && text_.file_of(name) != "<built-in>";
}

std::set<std::string_view> Reading::expand_names(std::set<std::string_view> names,
                                                 const Word& word) const {
    std::vector<std::string_view> pending(names.begin(), names.end());
    const auto add = [&](std::string_view name) {
        if (names.insert(name).second) pending.push_back(name);
    };
    bool pastes = false;
    while (!pending.empty()) {
        const Directive* macro = macro_at(pending.back(), word);
        pending.pop_back();
        if (!macro || !is_users(*macro)) continue;
        for (const Word* part = &macro->words[3]; !part->is_end(); part++) {
            if (part->is_name()) add(part->text);
            pastes |= part->is("##");
        }
    }
    if (!pastes) return names;
    // A pasted name starts with one that is in sight.
    const std::set<std::string_view> starts = names;
    for (const std::string_view start : starts) {
        for (auto macro = macros_.upper_bound(start);
             macro != macros_.end() && macro->first.starts_with(start); ++macro) {
            const Directive* definition = macro_at(macro->first, word);
            if (definition && is_users(*definition)) names.insert(macro->first);
        }
    }
    return names.size() > starts.size() ? expand_names(std::move(names), word) : names;
}

}  // namespace freshet::host
