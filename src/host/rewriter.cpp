#include "host/rewriter.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "host/habits.h"
#include "host/stubs.h"

namespace freshet::host {
namespace {

constexpr size_t kMaxOtherBranches = 32;
constexpr size_t kMaxKeptColumn = 200;

void add_names(const Word* begin, const Word* end, std::set<std::string_view>& names) {
    for (const Word* word = begin; word < end; word++) {
        if (word->is_name()) names.insert(word->text);
    }
}

std::span<const Directive> directives_in(const Text& text, const Span& span) {
    return text.directives(text.offset_of(*span.begin), text.end_of(span.end[-1]));
}

std::string_view spelling(const Text& text, const Directive& directive) {
    return text.source().substr(directive.begin, directive.end - directive.begin);
}

/// The source with its conditions changed so that `branch` is taken. Nothing for `#if 0`.
std::optional<std::string> take_branch(const Text& text, int branch) {
    syntax::Edits edits;
    for (; branch >= 0; branch = text.directives()[branch].outer) {
        for (int index = branch; index >= 0; index = text.directives()[index].earlier) {
            const Directive& directive = text.directives()[index];
            const bool is_literal = directive.words[3].is_end();
            if (is_literal && directive.words[2].is(index == branch ? "0" : "1"))
                return std::nullopt;
            if (directive.name() == "else") continue;
            edits.replace(
                directive.begin, directive.end - directive.begin,
                fmt::format("#{} {}{}", directive.earlier < 0 ? "if" : "elif", int{index == branch},
                            std::string(directive.last_line - directive.words[0].line, '\n')));
        }
    }
    return edits.apply(text.source()).substr(syntax::byte_order_mark_size(text.source()));
}

/// Applies the edits, and after each puts the rest of the line back in its own columns, so that the
/// C++ compiler's carets point at the right words.
std::string apply_keeping_columns(const Text& text, const syntax::Edits& edits) {
    const std::string_view source = text.source();
    std::string result;
    size_t done = 0;
    const Word* next = text.begin();
    for (const syntax::Edits::Edit& edit : edits.ordered()) {
        result.append(source.substr(done, edit.offset - done)).append(edit.text);
        done = edit.offset + edit.length;
        while (!next->is_end() && text.offset_of(*next) < done) next++;
        const size_t gap = text.offset_of(*next) - done;
        if (next->is_end() || gap >= next->column || next->column > kMaxKeptColumn) continue;
        result += line_directive(next->line, text.file_of(*next));
        result.append(next->column - 1 - gap, ' ');
    }
    return result.append(source.substr(done));
}

}  // namespace

std::string image_macro(std::string_view unit, size_t index) {
    return fmt::format("FRESHET_IMAGE_{}_{}", unit, index);
}

Rewriter::Rewriter(const Reading& reading, const Usage& usage, Settings settings,
                   syntax::Diagnostics& diagnostics)
    : reading_(reading),
      usage_(usage),
      settings_(std::move(settings)),
      diagnostics_(diagnostics),
      unclaimed_(reading),
      guards_(settings_.unit) {
    for (const Inclusion& inclusion : reading.inclusions()) {
        const Word& hash = inclusion.directive->words[0];
        inclusions_[{hash.line, reading.text().file_of(hash)}].push_back(&inclusion);
    }
}

std::string Rewriter::rewrite(const Text& main) {
    main_ = &main;
    std::string text = rewrite_file(main);
    if (const FoundKernel* lost = unclaimed_.any()) {
        diagnostics_.error({lost->declaration->file, lost->declaration->first_line},
                           fmt::format("cannot tell which text makes kernel '{}'; write it out, or "
                                       "run the file through the preprocessor first",
                                       lost->declaration->name));
    }
    return text;
}

std::string Rewriter::rewrite_file(const Text& text) {
    syntax::Edits edits;
    edits.erase(0, syntax::byte_order_mark_size(text.source()));
    const Word* host = text.begin();
    std::vector<const Directive*> outside_kernels;
    size_t offset = 0;
    while (true) {
        const std::optional<Span> span = find_span(text, host, unclaimed_);
        const Word* const host_end = span ? span->begin : text.end();
        rewrite_host_code(text, host, host_end, edits);
        for (const Directive& directive : text.directives(offset, text.offset_of(*host_end))) {
            outside_kernels.push_back(&directive);
        }
        if (!span) break;
        host = span->end;
        offset = text.end_of(host[-1]);
        const size_t begin = text.offset_of(*span->begin);
        edits.replace(begin, offset - begin, replace_span(text, *span));
    }
    for (const Directive* directive : outside_kernels) rewrite_directive(text, *directive, edits);
    // People read brcc's output, but not what `freshet build` hands to the compiler.
    return line_directive(1, text.files()[0]) +
           (settings_.read_again ? edits.apply(text.source())
                                 : apply_keeping_columns(text, edits)) +
           "\n";
}

void Rewriter::rewrite_host_code(const Text& text, const Word* begin, const Word* end,
                                 syntax::Edits& edits) {
    if (settings_.has_c_linkage) give_c_linkage(text, begin, end, edits);
    // Where both change a word, the first edit stands.
    rewrite_declarators(text, begin, end, stream_style(), edits, diagnostics_);
    rewrite_habits(text, begin, end, edits, diagnostics_);
    for (const Word* word = begin; word < end; word++) {
        if (!word[1].is(".") || !is_any_of(word[2], "domainOffset domainSize")) continue;
        for (const brook::KernelDeclaration& kernel : reading_.module().kernels) {
            if (!word->is(kernel.name)) continue;
            edits.replace(text.offset_of(*word), word->text.size(),
                          fmt::format("::freshet::api::NextCall({})", image_name(kernel)));
        }
    }
}

void Rewriter::rewrite_directive(const Text& text, const Directive& directive,
                                 syntax::Edits& edits) {
    const size_t length = directive.end - directive.begin;
    const std::string resume =
        line_directive(directive.last_line, text.file_of(directive.words[0]));
    if (directive.is_include()) {
        if (const auto replacement = replace_include(text, directive)) {
            edits.replace(directive.begin, length, *replacement + resume);
        }
    } else if (directive.earlier >= 0 && !edits.empty()) {
        // The compiler ignores a #line in a branch that it skips, and so would lose count.
        edits.insert(directive.end, resume);
    } else if (directive.name() == "pragma" && directive.words[2].is("once") && &text != main_) {
        edits.erase(directive.begin, length);
    } else if (directive.name() == "define" && !in_kernels_.contains(directive.words[2].text)) {
        const Word* body = &directive.words[3];
        if (body->is("(") && body->text.data() == body[-1].text.end()) body = after_brackets(body);
        const Word* end = &directive.words.back();
        if (std::none_of(body, end, [](auto& w) { return is_any_of(w, "kernel reduce out ##"); })) {
            syntax::Diagnostics ignored;
            rewrite_declarators(text, body, end, stream_style(), edits, ignored);
        }
    }
}

std::optional<std::string> Rewriter::replace_include(const Text& text, const Directive& directive) {
    auto& pending = inclusions_[{directive.words[0].line, text.file_of(directive.words[0])}];
    if (pending.empty()) return std::nullopt;
    const Inclusion& inclusion = *pending.front();
    pending.pop_front();
    const std::filesystem::path path = inclusion.path;
    if (inclusion.holds_kernels || path.extension() == ".br" || path.extension() == ".brh") {
        inlined_.insert(path.filename());
        const syntax::SourceFile file = read_source(path);
        return rewrite_file(Text(file.text(), file.name()));
    }
    const std::string_view header = inclusion.directive->words[2].text;
    const std::filesystem::path name = header.substr(1, header.size() - 2);
    if (path.empty() && inlined_.contains(name.filename())) return "";
    // An inlined file's neighbours are no longer beside the text that names them.
    if (&text == main_ || !header.starts_with('"') || inclusion.is_system) return std::nullopt;
    if (path.empty()) return "";
    return fmt::format("#include \"{}\"", std::filesystem::absolute(path).native());
}

std::string Rewriter::replace_span(const Text& text, const Span& span) {
    std::string replacement;
    for (const FoundKernel* kernel : span.kernels) {
        replacement += replace_kernel(text, span, reading_, *kernel);
    }
    if (span.kernels.empty()) {
        UnclaimedKernels* other = read_branch(text, text.branch_of(span.begin));
        if (const FoundKernel* kernel = other ? other->next_at(text, *span.begin) : nullptr) {
            other->claim(*kernel);
            replacement = replace_kernel(text, span, other->reading(), *kernel);
        } else {
            replacement = line_directive(span.begin->line, text.file_of(*span.begin)) +
                          refuse_skipped_kernel(span.name->text);
        }
    }
    for (const Directive& directive : directives_in(text, span)) {
        if (directive.is_marker() || directive.is_include() || directive.name() == "pragma")
            continue;
        replacement += line_directive(directive.words[0].line, text.file_of(directive.words[0]));
        replacement += spelling(text, directive);
    }
    return replacement + line_directive(span.end[-1].line, text.file_of(span.end[-1]));
}

std::string Rewriter::replace_kernel(const Text& text, const Span& span, const Reading& reading,
                                     const FoundKernel& found) {
    std::set<std::string_view> names;
    std::set<std::string_view> tested;
    add_names(span.begin, span.end, names);
    for (const Directive& directive : directives_in(text, span)) {
        add_names(&directive.words[2], &directive.words.back(), names);
        if (directive.opens_branch())
            add_names(&directive.words[2], &directive.words.back(), tested);
    }
    names = reading.expand_names(std::move(names), *found.begin);
    for (const std::string_view name : names) in_kernels_.emplace(name);

    const brook::KernelDeclaration& kernel = *found.declaration;
    std::string replacement;
    if (settings_.read_again) {
        const bool is_unconditional = &text == main_ && text.branch_of(span.begin) < 0;
        replacement = guards_.check(reading, found, names, tested, is_unconditional);
    }
    const auto usage = usage_.kernels.find(kernel.name);
    const StubStyle style{
        usage == usage_.kernels.end() ? KernelUsage{.is_named = true} : usage->second,
        found.is_static(), settings_.in_header};
    if (!is_callable(kernel) || (settings_.is_whole_program && !style.usage.is_named)) {
        return replacement;
    }
    replacement += line_directive(kernel.first_line, kernel.file);
    if (!kernel.ir) return replacement + declare_stub(kernel, style);
    kernels_.push_back(ir::optimise(*kernel.ir));
    return replacement +
           define_stub(kernel, style, image_macro(settings_.unit, kernels_.size() - 1));
}

// BrookGPU compiled both sides of every #if, so its makefiles may choose at the C++ step.
UnclaimedKernels* Rewriter::read_branch(const Text& text, int branch) {
    if (!settings_.read_again || &text != main_) return nullptr;
    if (!other_branches_.contains(branch) && other_branches_.size() < kMaxOtherBranches) {
        if (const std::optional<std::string> source = take_branch(text, branch)) {
            OtherBranch& other = other_branches_[branch];
            other.reading = settings_.read_again(*source);
            if (other.reading) other.unclaimed = std::make_unique<UnclaimedKernels>(*other.reading);
        }
    }
    const auto found = other_branches_.find(branch);
    return found == other_branches_.end() ? nullptr : found->second.unclaimed.get();
}

}  // namespace freshet::host
