// A program's own operators on float2 and its kin. CUDA defines none; HIP defines them all,
// component by component.

#include <fmt/core.h>

#include <algorithm>

#include "hipify/rewriter.h"

namespace freshet::hipify {
namespace {

/// The vector type of a parameter, or nothing if it has another type.
std::string_view vector_type(const Outline& code, Span parameter) {
    for (const Mark& mark : code.marks_in(parameter)) {
        const bool is_vector = mark.role == Role::VectorType;
        if (is_vector && mark.name->cuda != "dim3" && code.find(parameter, {"<", "*"}) == 0) {
            return mark.name->cuda;
        }
    }
    return {};
}

bool is_scalar(const Outline& code, Span parameter) {
    return code.find(parameter, {"float", "double", "int", "uint", "unsigned"}) != 0 &&
           code.find(parameter, {"<"}) == 0;
}

/// The one body, without blanks, that is known to do what HIP's own operator does.
std::string component_wise_body(std::string_view type, std::string_view sign, std::string_view a,
                                std::string_view b) {
    const bool assigns = sign.size() == 2;
    std::string body = assigns ? "" : fmt::format("returnmake_{}(", type);
    for (const char part : std::string_view("xyzw").substr(0, type.back() - '0')) {
        body += fmt::format("{0}.{1}{2}{3}.{1}{4}", a, part, sign, b, assigns ? ';' : ',');
    }
    if (!assigns) body.replace(body.size() - 1, 1, ");");
    return body;
}

bool is_component_wise(const Outline& code, Span body, const std::string& wanted,
                       std::string_view first_parameter) {
    if (body.size() > kLookLimit) return false;
    std::string text;
    for (Index at = body.begin; at < body.end; ++at) text += code.text(at);
    return text == wanted || text == fmt::format("{}return{};", wanted, first_parameter);
}

/// Puts a definition that has its lines to itself under #ifndef.
bool hide_from_amd(Rewriter& rewriter, Span definition) {
    const Outline& code = rewriter.code;
    if (!code[definition.begin].first_on_line || !code[definition.end].first_on_line ||
        code.find(definition, {"#", "template", "friend"}) != 0) {
        return false;
    }
    const std::string_view newline = rewriter.newline;
    const std::size_t end = rewriter.line_end(definition.end - 1);
    rewriter.result.edits.insert(rewriter.line_start(definition.begin),
                                 fmt::format("#ifndef __HIP_PLATFORM_AMD__{}", newline));
    rewriter.result.edits.insert(
        end, fmt::format("{}#endif{}", code.source()[end - 1] == '\n' ? "" : newline, newline));
    return true;
}

}  // namespace

void check_vector_operator(Rewriter& rewriter, const Mark& mark) {
    const Outline& code = rewriter.code;
    const std::string_view sign = code.text(mark.token + 1);
    if (!code[mark.token + 2].is('(') ||
        !is_one_of(sign,
                   {"+", "-", "*", "/", "%", "+=", "-=", "*=", "/=", "==", "!=", "&", "|", "^"})) {
        return;
    }
    const auto parameters = code.call_at(mark.token + 1);
    const bool is_member = parameters && parameters->size() == 1 && sign != "-";
    if (!parameters || parameters->spans.empty() || is_member || !rewriter.uses_cuda) return;
    std::string_view type;
    for (const Span parameter : parameters->spans) {
        const std::string_view found = vector_type(code, parameter);
        if (found.empty() && !is_scalar(code, parameter)) return;
        if (!found.empty()) type = found;
    }
    const Index test = code.branch(mark.branch).test;
    if (type.empty() || (test != 0 && code.find(code.directive_at(test)->operands,
                                                {"__HIP_PLATFORM_AMD__", "__HIPCC__"}) != 0)) {
        return;
    }

    // Only these, on two vectors of one type, tie with HIP's; the others are preferred to HIP's.
    const Span first = parameters->spans.front();
    const Span last = parameters->spans.back();
    const Index open = parameters->close + 1;
    const bool ambiguous = is_one_of(sign, {"*", "/", "+=", "-=", "*=", "/="}) &&
                           vector_type(code, first) == vector_type(code, last);
    const std::string_view left = code.text(first.end - 1);
    const bool hidden =
        ambiguous && code[open].is('{') && code.partner(open) != 0 && !code[open].in_directive &&
        is_component_wise(code, {open + 1, code.partner(open)},
                          component_wise_body(type, sign, left, code.text(last.end - 1)), left) &&
        hide_from_amd(rewriter, {mark.statement, code.partner(open) + 1});
    rewriter.warn(
        hidden || !ambiguous ? Concern::Redundant : Concern::Overload, {mark.token, mark.token + 2},
        "vector operators",
        fmt::format("HIP already defines 'operator{}' for {}; {}", sign, type,
                    hidden ? "this one does the same, and is now hidden from AMD's compiler"
                           : "if this one works component by component, put it under #ifndef "
                             "__HIP_PLATFORM_AMD__, and otherwise make it a named function"));
}

}  // namespace freshet::hipify
