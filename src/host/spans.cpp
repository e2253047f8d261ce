#include "host/spans.h"

#include <utility>

#include "brook/types.h"

namespace freshet::host {
namespace {

bool is_keyword(const Word& word) { return word.is("kernel") || word.is("reduce"); }

bool is_specifier(const Word& word) {
    return is_keyword(word) || is_any_of(word, "void static inline extern const unsigned signed") ||
           brook::builtin_type(word.text);
}

/// kernel: ('Attribute' '[' ... ']')? name+ ('(' ... ')')+ (';' | '{' ... '}'), with `kernel` or
/// `reduce`, a type and the kernel's own among the names. More than one pair of parentheses means
/// that a macro makes the name.
std::optional<Span> read_written_kernel(const Word* begin) {
    const Word* word = begin;
    if (word->is("Attribute") && word[1].is("[")) word = after_brackets(word + 1);
    if (!is_specifier(*word) &&
        !(word->is_name() && is_keyword(word[1]) && word[2].is_name() && word[3].is("("))) {
        return std::nullopt;
    }
    int keywords = 0;
    int types = 0;
    for (; word->is_name() && word[1].is_name() && keywords + types < 8; word++) {
        keywords += is_keyword(*word);
        types += !is_keyword(*word) && !is_any_of(*word, "static inline extern const");
    }
    if (keywords == 0 || types == 0 || !word->is_name() || !word[1].is("(")) return std::nullopt;
    Span span{.begin = begin, .name = word++};
    while (word->is("(")) word = after_brackets(word);
    if (word->is(";") || word->is("{")) span.end = after_brackets(word);
    return span;
}

/// The end of the line on which `kernel` ends, or of the brackets that are still open there.
const Word* end_by_line(const Word* word, const brook::KernelDeclaration& kernel) {
    const uint32_t file = word->file;
    while (!word->is_end() && word->line < kernel.last_line) word++;
    for (int depth = 0; !word->is_end(); word++) {
        if (depth <= 0 && (word->line != kernel.last_line || word->file != file)) break;
        depth = std::max(depth + int{word->opens()} - int{word->closes()}, 0);
    }
    return word;
}

bool expands_to_kernel(const Reading& reading, const Word& word, const FoundKernel& kernel) {
    if (!reading.macro_at(word.text, *kernel.begin)) return false;
    const std::set<std::string_view> names = reading.expand_names({word.text}, *kernel.begin);
    return names.contains("kernel") || names.contains("reduce");
}

}  // namespace

UnclaimedKernels::UnclaimedKernels(const Reading& reading) : reading_(reading) {
    for (const FoundKernel& kernel : reading.kernels()) {
        by_place_[{kernel.declaration->first_line, kernel.declaration->file}].push_back(&kernel);
    }
}

const FoundKernel* UnclaimedKernels::next_at(const Text& text, const Word& word) const {
    const auto found = by_place_.find({word.line, text.file_of(word)});
    return found == by_place_.end() ? nullptr : found->second.front();
}

void UnclaimedKernels::claim(const FoundKernel& kernel) {
    const auto found = by_place_.find({kernel.declaration->first_line, kernel.declaration->file});
    found->second.pop_front();
    if (found->second.empty()) by_place_.erase(found);
}

const FoundKernel* UnclaimedKernels::any() const {
    return by_place_.empty() ? nullptr : by_place_.begin()->second.front();
}

std::optional<Span> find_span(const Text& text, const Word* from, UnclaimedKernels& unclaimed) {
    for (const Word* word = from; !word->is_end(); word++) {
        if (!word->is_name()) continue;
        std::optional<Span> span = read_written_kernel(word);
        const FoundKernel* kernel = unclaimed.next_at(text, *word);
        if (!kernel) {
            const int branch = text.branch_of(word);
            if (span && span->end && branch >= 0 && text.branch_of(span->end - 1) == branch) {
                return span;
            }
            continue;
        }
        const bool is_macro = !span;
        if (is_macro) {
            const Word* keyword = word;
            while (is_specifier(*keyword)) keyword++;
            if (!expands_to_kernel(unclaimed.reading(), *keyword, *kernel)) continue;
            span = Span{.begin = word};
        }
        // Macros and #if can upset the brackets; the compiler's own line then says where it ends.
        const Word* last = span->end ? span->end - 1 : nullptr;
        if (!last || last->line != kernel->declaration->last_line) span->end = nullptr;
        do {
            span->kernels.push_back(kernel);
            unclaimed.claim(*kernel);
            const FoundKernel* previous = std::exchange(kernel, unclaimed.next_at(text, *word));
            // One further on belongs to another inclusion of this file.
            if (!is_macro || (kernel && kernel->begin - previous->end > 1)) break;
        } while (kernel);
        if (!span->end) span->end = end_by_line(word, *span->kernels.back()->declaration);
        return span;
    }
    return std::nullopt;
}

}  // namespace freshet::host
