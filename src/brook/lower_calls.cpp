#include <bit>
#include <utility>

#include "brook/builtins.h"
#include "brook/lowering.h"

namespace freshet::brook {

Lowering::Values Lowering::lower_builtin(const Expr& call) {
    switch (call.builtin->form) {
        case Builtin::Form::Instance: return position(ir::Type::I32);
        case Builtin::Form::InstanceInGroup: {
            const ir::Value x = builder_.position(ir::Type::I32, 0);
            const ir::Value in_group = std::has_single_bit(entry_.group_size)
                                           ? op(ir::Op::And, {x, integer(entry_.group_size - 1)})
                                           : op(ir::Op::Rem, {x, integer(entry_.group_size)});
            return {in_group, integer(0), integer(0), integer(0)};
        }
        case Builtin::Form::SyncGroup: op(ir::Op::Barrier); return {};
        case Builtin::Form::Push: push(*call[0].variable); return {};
        default: return lower_math(call);
    }
}

Lowering::Values Lowering::lower_math(const Expr& call) {
    const Builtin& builtin = *call.builtin;
    std::vector<Vector> arguments(builtin.stored ? 1 : call.operands.size());
    for (size_t i = 0; i < arguments.size(); ++i) {
        for (const ir::Value value : evaluate_as(call[i], call.operand_type))
            arguments[i].push_back({&builder_, value});
    }
    Values result;
    if (builtin.whole) {
        for (const Number number : builtin.whole(arguments)) result.push_back(number.value);
        return result;
    }
    Values stored;
    for (size_t lane = 0; lane < arguments[0].size(); ++lane) {
        Vector across;
        for (const Vector& argument : arguments) across.push_back(argument[lane]);
        result.push_back(builtin.each(across).value);
        if (builtin.stored) stored.push_back(builtin.stored(across[0]).value);
    }
    if (builtin.stored) write_leading(call[1], place_of(call[1]), stored, call.operand_type);
    return result;
}

/// Stores what a call gave back. A wider variable keeps its further components.
void Lowering::write_leading(const Expr& target, Place place, Values values, const Type& type) {
    if (type.is_numeric()) {
        const int width = std::min(type.width(), target.type.width());
        values = convert(std::move(values), type, Type::of(target.type.base(), width));
        for (Place::Choice& choice : place.choices) choice.components.resize(width);
    }
    write(place, values);
}

Lowering::Values Lowering::inline_call(const Expr& call) {
    const Function& callee = *call.callee;
    Frame frame{&callee};
    std::vector<std::pair<uint32_t, Place>> outputs;
    for (uint32_t i = 0; i < call.operands.size(); ++i) {
        const Variable& parameter = *callee.variables[i];
        const Expr& argument = call[i];
        Binding bound;
        if (argument.variable) bound.param = binding(*argument.variable).param;
        if (parameter.is(ir::ParamKind::Vout)) {
            bound.locals = binding(*argument.variable).locals;
        } else if (parameter.type.kind == Type::Kind::Stream) {
            // The parameter's number is all there is to pass.
        } else if (parameter.is_const) {
            bound.values = evaluate_as(argument, parameter.type);
        } else {
            outputs.emplace_back(i, place_of(argument));
            bound.locals = make_locals(parameter.type);
            set(bound.locals, convert(read(outputs.back().second), argument.type, parameter.type));
        }
        frame.bindings[i] = std::move(bound);
    }
    run_body(frame);
    builder_.set_line(call.token->line);
    for (const auto& [i, place] : outputs)
        write_leading(call[i], place, get(frame.bindings[i].locals), callee.variables[i]->type);
    return get(frame.result);
}

void Lowering::run_body(Frame& frame) {
    const Function& function = *frame.function;
    if (function.result.is_element()) frame.result = make_locals(function.result);
    for (const uint32_t local : frame.result)
        set(local, builder_.literal(builder_.kernel().locals[local].type, 0));
    if (function.body->effects & kReturns) frame.returned = make_flag();
    Frame* const caller = std::exchange(frame_, &frame);
    lower_statement(*function.body);
    frame_ = caller;
}

}  // namespace freshet::brook
