#include <fmt/core.h>

#include <algorithm>

#include "brook/builtins.h"
#include "brook/checker.h"

namespace freshet::brook {
namespace {

std::string signature_of(const Function& kernel) {
    std::string list;
    for (const Parameter& parameter : kernel.parameters)
        list += (list.empty() ? "" : ", ") + parameter.name;
    return fmt::format("{}({})", kernel.name->text, list);
}

/// The width of the narrowest vector among `operands`, or 1.
int narrowest_vector(std::span<Expr* const> operands) {
    int width = 1;
    for (const Expr* operand : operands) {
        const int own = operand->type.width();
        if (own > 1 && (width == 1 || own < width)) width = own;
    }
    return width;
}

}  // namespace

Type Checker::check_call(Expr& call, bool is_statement) {
    const std::string_view name = call.token->text;
    const auto found = scope_.kernels.find(name);
    Function* kernel = found == scope_.kernels.end() ? nullptr : found->second;
    const Builtin* builtin = find_builtin(name);
    // A kernel hides the built-in of its name only from calls that the kernel could serve.
    if (kernel && builtin &&
        (kernel == kernel_ || (kernel->result.kind == Type::Kind::Void && !is_statement) ||
         (kernel->parameters.size() != call.operands.size() &&
          builtin->arity() == call.operands.size()))) {
        kernel = nullptr;
    }
    if (!kernel && !builtin) {
        std::vector<std::string_view> names;
        for (const Builtin& other : builtins()) names.push_back(other.name);
        for (const auto& other : scope_.kernels) names.push_back(other.first);
        std::string hint = did_you_mean(name, names);
        if (hint.empty()) hint = "; a kernel can call only built-ins and kernels declared above it";
        return fail(call.token, fmt::format("call to unknown function '{}'{}", name, hint));
    }
    for (const Expr* argument : call.operands) {
        if (!argument->type.is_valid()) return {};
    }
    call.callee = kernel;
    call.builtin = kernel ? nullptr : builtin;
    return kernel ? check_kernel_call(call) : check_builtin_call(call);
}

Type Checker::wrong_argument_count(const Expr& call, size_t wanted, const std::string& signature) {
    const size_t given = call.operands.size();
    return fail(
        given > wanted ? call[wanted].first : call.token,
        fmt::format("too {} arguments to '{}': {} takes {}, not {}",
                    given > wanted ? "many" : "few", call.token->text, signature, wanted, given));
}

Type Checker::check_kernel_call(Expr& call) {
    Function& callee = *call.callee;
    callee.is_called = true;
    if (callee.variables.size() < callee.parameters.size() || !callee.result.is_valid()) return {};
    if (call.operands.size() != callee.parameters.size())
        return wrong_argument_count(call, callee.parameters.size(), signature_of(callee));
    bool sound = true;
    for (size_t i = 0; i < call.operands.size(); ++i) {
        const Variable& parameter = *callee.variables[i];
        const size_t errors = reporter_.errors();
        sound &= parameter.type.is_valid() && check_argument(call[i], parameter);
        if (reporter_.errors() > errors)
            reporter_.note(parameter.token, fmt::format("passed for {}", describe(parameter)));
    }
    return sound ? callee.result : Type{};
}

bool Checker::check_argument(Expr& argument, const Variable& parameter) {
    const Type& wanted = parameter.type;
    const Type& given = argument.type;
    if (parameter.is(ir::ParamKind::Output) || parameter.is(ir::ParamKind::Reduce))
        return require_writable(argument) && convert(argument, wanted);
    if (wanted.kind != Type::Kind::Stream && !parameter.is(ir::ParamKind::Vout))
        return convert(argument, wanted);

    if (!argument.variable || argument.variable->kind != parameter.kind) {
        fail(argument.first,
             fmt::format("{} takes the name of a parameter of the same kind", describe(parameter)));
        return false;
    }
    const bool is_leading_part = parameter.is(ir::ParamKind::Gather) && !given.element.record &&
                                 !wanted.element.record && given.base() == wanted.base() &&
                                 given.width() > wanted.width();
    if (given.extents == wanted.extents &&
        (is_leading_part || same_type(given.element, wanted.element))) {
        return true;
    }
    fail(argument.first, fmt::format("cannot pass '{}' of type '{}' as '{}'",
                                     argument.variable->name, spell(given), spell(wanted)));
    return false;
}

Type Checker::check_builtin_call(Expr& call) {
    const Builtin& builtin = *call.builtin;
    if (call.operands.size() != builtin.arity()) {
        return wrong_argument_count(call, builtin.arity(),
                                    fmt::format("{}({})", builtin.name, builtin.parameters));
    }
    switch (builtin.form) {
        case Builtin::Form::Instance:
        case Builtin::Form::InstanceInGroup: return Type::of(Base::Int, 4);
        case Builtin::Form::SyncGroup: return Type::none();
        case Builtin::Form::Push:
            if (call[0].variable && call[0].variable->is(ir::ParamKind::Vout)) return Type::none();
            return fail(call[0].first, fmt::format("push needs the name of a 'vout' parameter, not "
                                                   "'{}'",
                                                   call[0].first->text));
        default: return check_math_call(call);
    }
}

Type Checker::check_math_call(Expr& call) {
    using Form = Builtin::Form;
    const Form form = call.builtin->form;
    for (const Expr* argument : call.operands) {
        if (!require_numeric(*argument)) return {};
    }
    if (form == Form::Split && !require_writable(call[1])) return {};
    const auto inputs =
        std::span(call.operands).first(form == Form::Split ? 1 : call.operands.size());
    const int width = form == Form::Cross    ? 3
                      : form == Form::Pack   ? 4
                      : form == Form::Unpack ? 1
                                             : narrowest_vector(inputs);
    Base base = mix(call, inputs, width).base();
    if (form == Form::Pack || form == Form::Unpack) {
        base = Base::Float;
        call.widens = false;
    } else if (is_integer(base) && form != Form::Any && form != Form::AnyFold &&
               form != Form::TestFold) {
        base = Base::Float;
        call.widens = true;
    }
    call.operand_type = Type::of(base, width);
    switch (form) {
        case Form::Test:
        case Form::TestFold:
            call.widens = false;
            return Type::of(Base::Int, form == Form::Test ? width : 1);
        case Form::RealFold:
        case Form::AnyFold:
        case Form::Pack: return Type::of(base);
        case Form::Unpack: return Type::of(base, 4);
        default: return call.operand_type;
    }
}

}  // namespace freshet::brook
