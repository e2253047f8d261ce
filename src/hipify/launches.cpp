// Kernel launches: kernel<<<grid, block, shared, stream>>>(arguments)

#include <fmt/core.h>

#include "hipify/rewriter.h"

namespace freshet::hipify {
namespace {

/// The closing chevrons, which lex as `>>` `>`, or as `>>` `>>` after a template; 0 if none.
Index closing_chevrons(const Outline& code, Index first) {
    for (Index at = first, steps = 0; at != 0 && steps < kLookLimit; at = code.after(at), ++steps) {
        if (code.is(at, ">>") && code[at + 1].is('>')) return at;
        if (code[at].is(';')) break;
        if (const Index close = code.partner(at)) {
            if (close < at) break;
            at = close;
        }
    }
    return 0;
}

/// The `<` of the template arguments that end at `at`, or 0.
Index template_start(const Outline& code, Index at) {
    int depth = 0;
    for (Index steps = 0; at != 0 && steps < kLookLimit; at = code.before(at), ++steps) {
        if (code[at].is(')') || code[at].is(']')) {
            at = code.partner(at);
        } else if (code[at].is('>') || code.is(at, ">>")) {
            depth += static_cast<int>(code[at].length);
        } else if (code[at].is('<') && --depth == 0) {
            return at;
        }
    }
    return 0;
}

/// Whether the token can end the part of an expression that a `(`, `[` or `::` continues.
bool ends_operand(const Outline& code, Index at) {
    if (!code.is_word(at)) return code[at].is(']') || code[at].is('>') || code.is(at, ">>");
    const Directive* directive = code.directive_at(at);
    return !is_leading_keyword(code.text(at)) &&
           !is_one_of(code.text(at), {"if", "for", "while"}) &&
           (directive == nullptr || at > directive->operands.begin);
}

/// The first token of the kernel expression that ends at `at`, or 0: `ns::k<T>`, `(*k)`, `ks[i]`.
Index kernel_start(const Outline& code, Index at) {
    for (Index steps = 0; at != 0 && steps < kLookLimit; ++steps) {
        if (!code.is_word(at)) {
            const bool bracketed = code[at].is(')') || code[at].is(']');
            at = bracketed ? code.partner(at) : template_start(code, at);
            if (!ends_operand(code, code.before(at))) return at;
            --at;
            continue;
        }
        if (code.is(at - 1, "template")) --at;
        const Index joint = code.before(at);
        if (!is_one_of(code.text(joint), {"::", ".", "->", "##"})) return at;
        if (code.is(joint, "::") && !ends_operand(code, code.before(joint))) return joint;
        at = code.before(joint);
    }
    return 0;
}

void wrap_in_dim3(Rewriter& rewriter, Span size) {
    const Outline& code = rewriter.code;
    const Index open = size.begin + (code.is(size.begin, "dim3") ? 1 : 0);
    const bool whole = code.partner(open) + 1 == size.end;
    if (whole && code[open].is('{')) {  // Braces would not shield their commas from the macro.
        rewriter.replace(open, open == size.begin ? "dim3(" : "(");
        rewriter.replace(size.end - 1, ")");
    } else if (!whole || open == size.begin) {
        rewriter.wrap(size, "dim3(", ")");
    }
}

/// Replaces a span together with the blanks around it, if they are on its line.
void replace_widely(Rewriter& rewriter, Span span, std::string_view text) {
    const std::string_view source = rewriter.code.source();
    std::size_t begin = source.find_last_not_of(" \t", rewriter.code[span.begin].offset - 1) + 1;
    if (source[begin - 1] == '\n') begin = rewriter.code[span.begin].offset;
    const std::size_t end =
        std::min(source.find_first_not_of(" \t", rewriter.code[span.end - 1].end()), source.size());
    if (text.ends_with(' ') && end < source.size() &&
        (source[end] == '\n' || source[end] == '\r')) {
        text.remove_suffix(1);
    }
    rewriter.result.edits.replace(begin, end - begin, text);
}

bool rewrite_as_call(Rewriter& rewriter, Index opening, Index closing) {
    const Outline& code = rewriter.code;
    const Span kernel{kernel_start(code, code.before(opening)), opening};
    const Arguments shape = code.split({opening + 2, closing});
    const Index open = closing + 2;
    if (kernel.begin == 0 || !shape.complete || shape.size() < 2 || shape.size() > 4 ||
        shape[0].empty() || shape[1].empty() || !code[open].is('(') || code.partner(open) == 0) {
        return false;
    }
    rewriter.insert_before(kernel.begin, "hipLaunchKernelGGL(");
    if (!code[kernel.begin].is('(') && code.find(kernel, {"<"}) != 0) {
        rewriter.wrap(kernel, "HIP_KERNEL_NAME(", ")");
    }
    replace_widely(rewriter, {opening, opening + 2}, ", ");
    wrap_in_dim3(rewriter, shape[0]);
    wrap_in_dim3(rewriter, shape[1]);
    constexpr std::string_view kDefaults[] = {", 0, 0", ", 0", ""};
    replace_widely(rewriter, {closing, closing + 2}, kDefaults[shape.size() - 2]);
    const bool spaced = code[open + 1].offset > code[open].end();
    rewriter.replace(open, code[open + 1].is(')') ? "" : spaced ? "," : ", ");
    return true;
}

/// nvcc takes `<< <` and `>> >`, as some editors write them; clang does not.
void join_chevrons(Rewriter& rewriter, Index first) {
    const std::uint32_t end = rewriter.code[first].end();
    const std::uint32_t gap = rewriter.code[first + 1].offset - end;
    if (gap > 0) rewriter.result.edits.erase(end, gap);
}

}  // namespace

void rewrite_launch(Rewriter& rewriter, const Mark& mark) {
    const Outline& code = rewriter.code;
    if (code.is(mark.token - 1, "operator")) return;
    const Index closing = closing_chevrons(code, mark.token + 2);
    if (closing == 0) return;
    rewriter.need_runtime(mark, RuntimeNeed::Everything);
    if (code.group(mark.group).on_device) {
        rewriter.warn(Concern::DeviceCall, {mark.token, mark.token + 2}, "<<<",
                      "a kernel is launched from device code, which HIP does not allow; launch it "
                      "from the host");
    }
    if (!rewriter.setting.launch_as_call || !rewrite_as_call(rewriter, mark.token, closing)) {
        join_chevrons(rewriter, mark.token);
        join_chevrons(rewriter, closing);
    }
}

}  // namespace freshet::hipify
