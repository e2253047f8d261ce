#include "host/stubs.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "brook/types.h"
#include "cache/cache.h"

namespace freshet::host {
namespace {

using brook::KernelDeclaration;
using brook::Parameter;
using ir::ParamKind;

/// One C++ function of a kernel.
struct Form {
    bool reduces_to_variable = false;
    std::string_view constant;  ///< A constant's type, with {} for its element's.
    bool takes_tables = false;  ///< Sized gathers take host arrays too.
    /// An element's type, and that of a stream of it.
    std::function<std::string(const Parameter&)> element = [](const Parameter& parameter) {
        return parameter.type.record ? parameter.type_name : brook::spell(parameter.type);
    };
    std::function<std::string(const Parameter&)> stream = [](const Parameter&) {
        return "::brook::stream";
    };
};

bool has_kind(const KernelDeclaration& kernel, ParamKind kind) {
    return std::any_of(kernel.parameters.begin(), kernel.parameters.end(),
                       [&](const Parameter& parameter) { return parameter.kind == kind; });
}

bool is_table(const Parameter& parameter, const Form& form) {
    return form.takes_tables && !parameter.sizes.empty() && !form.element(parameter).empty();
}

std::string parameter_type(const Parameter& parameter, const Form& form) {
    if (is_table(parameter, form)) return "::freshet::api::Table";
    switch (parameter.kind) {
        case ParamKind::Constant:
            return fmt::format(fmt::runtime(form.constant), form.element(parameter));
        case ParamKind::Iterator: return "const ::brook::iter&";
        case ParamKind::Vout: return "::brook::stream&";
        case ParamKind::Reduce:
            if (form.reduces_to_variable) return form.element(parameter) + "&";
            [[fallthrough]];
        default: return form.stream(parameter);
    }
}

// Parameters are numbered, since the kernel's own names may be C++ keywords or macros.
std::string parameter_list(const KernelDeclaration& kernel, const Form& form) {
    std::vector<std::string> list;
    for (const Parameter& parameter : kernel.parameters) {
        list.push_back(fmt::format("{} freshet_{}", parameter_type(parameter, form), list.size()));
    }
    return fmt::format("({})", fmt::join(list, ", "));
}

std::string function_body(const KernelDeclaration& kernel, const Form& form) {
    std::string locals;
    std::string more;
    std::vector<std::string> arguments;
    std::vector<std::string> vouts;
    for (const Parameter& parameter : kernel.parameters) {
        const std::string name = fmt::format("freshet_{}", arguments.size());
        const std::string element = form.element(parameter);
        const std::string fields = fmt::format("::brook::getStreamType<{}>()", element);
        std::string argument = fmt::format("{{nullptr, {}}}", name);
        if (is_table(parameter, form)) {
            locals += fmt::format("const ::brook::stream {0}_table = {0}.as<{1}>({2}); ", name,
                                  element, fmt::join(parameter.sizes, ", "));
            argument = fmt::format("{{nullptr, {}_table}}", name);
        } else if (parameter.kind == ParamKind::Constant && parameter.type.record) {
            locals +=
                fmt::format("const ::freshet::api::Packed<{1}> {0}_packed({0}); ", name, element);
            argument = fmt::format("{{&{}_packed, nullptr}}", name);
        } else if (parameter.kind == ParamKind::Constant) {
            argument = fmt::format("{{&{}, nullptr}}", name);
        } else if (parameter.kind == ParamKind::Reduce && form.reduces_to_variable) {
            argument = "{nullptr, nullptr}";
            more = fmt::format(", &{}, {}", name, fields);
        } else if (parameter.kind == ParamKind::Vout) {
            vouts.push_back(fmt::format("{{&{}, {}}}", name, fields));
        }
        arguments.push_back(argument);
    }
    if (!vouts.empty()) {
        locals += fmt::format("const ::freshet::api::Vout freshet_vouts[] = {{{}}}; ",
                              fmt::join(vouts, ", "));
        more = ", freshet_vouts";
    }
    return fmt::format(
        " {{ {}::freshet::api::Argument freshet_all[] = {{{}}}; "
        "::freshet::api::{}({}, freshet_all, {}{}); }}",
        locals, fmt::join(arguments, ", "), kernel.is_reduction ? "reduce" : "call",
        image_name(kernel), arguments.size(), more);
}

/// A map kernel has one function, and a reduction two. Each is `before`, its parameters, and then
/// its body or a semicolon.
std::string functions(const KernelDeclaration& kernel, Form form, std::string_view before,
                      bool with_body, std::string_view after_parameters = "") {
    std::string text;
    for (int i = 0; i <= int{kernel.is_reduction}; i++) {
        form.reduces_to_variable = i == 1;
        text += fmt::format("{}{}{}{} ", before, parameter_list(kernel, form), after_parameters,
                            with_body ? function_body(kernel, form) : ";");
    }
    return text;
}

// Note: constants by value or by reference
// Programs declare kernels by hand, those for 0.4 with `T` and those for 0.5 with `const T&`. Both
// functions must exist, yet a call that saw both would be ambiguous. So one is declared as usual
// and the other is a friend, which no call sees unless the program declares it.
std::string_view seen_constant(const StubStyle& style) {
    if (style.in_header) return "const {}&";
    return style.usage.is_declared_by_value ? "{}" : "FRESHET_SEEN_CONSTANT({})";
}

std::string unseen_functions(const KernelDeclaration& kernel, const StubStyle& style) {
    if (style.is_static || style.in_header || !has_kind(kernel, ParamKind::Constant)) return "";
    const Form form{.constant = style.usage.is_declared_by_value ? "const {}&"
                                                                 : "FRESHET_UNSEEN_CONSTANT({})"};
    return fmt::format(
        "extern \"C++\" {{ struct {}_friends {{ {}}}; }}", image_name(kernel),
        functions(kernel, form, "friend __attribute__((used)) void " + kernel.name, true));
}

/// The overload that takes host arrays, once in a file.
std::string table_functions(const KernelDeclaration& kernel, const StubStyle& style) {
    const Form form{.constant = "const {}&", .takes_tables = true};
    if (style.in_header || style.usage.is_taken_as_value || !style.usage.is_named ||
        std::none_of(kernel.parameters.begin(), kernel.parameters.end(),
                     [&](const Parameter& parameter) { return is_table(parameter, form); })) {
        return "";
    }
    return fmt::format("\n#ifndef {0}_tables\n#define {0}_tables{1}extern \"C++\" {{ {2}}}\n#endif",
                       image_name(kernel), line_directive(kernel.first_line, kernel.file),
                       functions(kernel, form, "static inline void " + kernel.name, true));
}

std::string function_head(const KernelDeclaration& kernel, const StubStyle& style) {
    return fmt::format("{}void {}", style.is_static ? "__attribute__((unused)) static " : "",
                       kernel.name);
}

}  // namespace

bool is_callable(const KernelDeclaration& kernel) {
    if (kernel.is_definition) return kernel.ir.has_value();
    return !kernel.returns_value &&
           (kernel.is_reduction || has_kind(kernel, ParamKind::Output) ||
            has_kind(kernel, ParamKind::Scatter) || has_kind(kernel, ParamKind::Vout));
}

// Two files may each have a kernel of one name, as overloads.
std::string image_name(const KernelDeclaration& kernel) {
    std::string signature;
    for (const Parameter& parameter : kernel.parameters) {
        signature += fmt::format("{} {},", ir::name(parameter.kind), brook::spell(parameter.type));
    }
    return fmt::format("freshet_{}_{:.8}", kernel.name, cache::hash({signature}));
}

// A generated .cpp file that is #included belongs to a program that declares its kernels as 0.4
// did, unless a generated header has declared them.
std::string stub_preamble(bool in_header) {
    if (in_header) return "#define FRESHET_HAS_PROTOTYPES\n";
    return R"(#undef FRESHET_SEEN_CONSTANT
#undef FRESHET_UNSEEN_CONSTANT
#if __INCLUDE_LEVEL__ > 0 && !defined(FRESHET_HAS_PROTOTYPES)
#define FRESHET_SEEN_CONSTANT(T) T
#define FRESHET_UNSEEN_CONSTANT(T) const T&
#else
#define FRESHET_SEEN_CONSTANT(T) const T&
#define FRESHET_UNSEEN_CONSTANT(T) T
#endif
)";
}

std::string declare_stub(const KernelDeclaration& kernel, const StubStyle& style) {
    std::string declarations =
        functions(kernel, {.constant = seen_constant(style)}, function_head(kernel, style), false);
    if (style.is_static) return declarations;
    return fmt::format("extern const ::freshet::KernelImage {}; {}{}", image_name(kernel),
                       declarations, table_functions(kernel, style));
}

std::string define_stub(const KernelDeclaration& kernel, const StubStyle& style,
                        std::string_view image) {
    return fmt::format(
        "{} const ::freshet::KernelImage {} = {}; {}{}{}", style.is_static ? "static" : "extern",
        image_name(kernel), image,
        functions(kernel, {.constant = seen_constant(style)}, function_head(kernel, style), true),
        unseen_functions(kernel, style), table_functions(kernel, style));
}

std::string define_object(const KernelDeclaration& kernel,
                          const std::set<std::string_view>& types) {
    // A struct from another header may be unknown here. A stream of it goes untyped, and a constant
    // or a reduction's target has its type deduced.
    std::vector<std::string> deduced;
    std::map<const Parameter*, std::string> elements;
    for (const Parameter& parameter : kernel.parameters) {
        std::string& element = elements[&parameter] = Form().element(parameter);
        const bool is_fixed = !parameter.type.record && brook::is_fixed(parameter.type.base);
        if (!is_fixed && (!parameter.type.record || types.contains(element))) continue;
        element.clear();
        if (parameter.kind == ParamKind::Constant || parameter.kind == ParamKind::Reduce ||
            parameter.kind == ParamKind::Vout) {
            element = fmt::format("Element{}", deduced.size());
            deduced.push_back(fmt::format("class {} = float", element));
        }
    }
    const Form form{.constant = "const {}&",
                    .takes_tables = true,
                    .element = [&](const Parameter& parameter) { return elements[&parameter]; },
                    .stream =
                        [&](const Parameter& parameter) {
                            const std::string& element = elements[&parameter];
                            return element.empty()
                                       ? "const ::brook::stream&"
                                       : fmt::format("const ::brook::Stream<{}>&", element);
                        }};
    const std::string head =
        deduced.empty() ? "" : fmt::format("template <{}> ", fmt::join(deduced, ", "));
    return fmt::format(
        R"(#ifndef {0}_object
#define {0}_object
extern const ::freshet::KernelImage {0};
namespace freshet_objects {{
struct {0}_type : ::freshet::api::NextCall {{
    constexpr {0}_type() : NextCall({0}) {{}}{2}
}};
static {0}_type {1} __attribute__((unused));
}}
#endif
)",
        image_name(kernel), kernel.name,
        functions(kernel, form, "\n    " + head + "void operator()", true, " const"));
}

}  // namespace freshet::host
