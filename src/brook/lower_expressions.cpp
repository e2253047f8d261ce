#include "brook/lowering.h"

namespace freshet::brook {
namespace {

ir::Op operation(Operator op) {
    switch (op) {
        case Operator::Add: return ir::Op::Add;
        case Operator::Subtract: return ir::Op::Sub;
        case Operator::Multiply: return ir::Op::Mul;
        case Operator::Divide: return ir::Op::Div;
        case Operator::Remainder: return ir::Op::Rem;
        case Operator::And:
        case Operator::BitAnd: return ir::Op::And;
        case Operator::Or:
        case Operator::BitOr: return ir::Op::Or;
        case Operator::BitXor: return ir::Op::Xor;
        case Operator::ShiftLeft: return ir::Op::Shl;
        case Operator::ShiftRight: return ir::Op::Shr;
        case Operator::Equal: return ir::Op::Eq;
        case Operator::NotEqual: return ir::Op::Ne;
        case Operator::Less:
        case Operator::Greater: return ir::Op::Lt;
        case Operator::LessEqual:
        case Operator::GreaterEqual: return ir::Op::Le;
        case Operator::Negate: return ir::Op::Neg;
        default: return ir::Op::Not;
    }
}

/// Whether running `expr` for nothing could change a result, or never end.
bool needs_guard(const Expr& expr) { return expr.effects & (kWrites | kDiscards | kLoops); }

}  // namespace

Lowering::Values Lowering::evaluate(const Expr& expr) {
    switch (expr.kind) {
        case Expr::Kind::Literal:
            return {builder_.literal(register_type(expr.type.base()), expr.number)};
        case Expr::Kind::Unary: return lower_unary(expr);
        case Expr::Kind::Binary: {
            if (is_logical(expr.op)) return lower_logical(expr);
            const Values left = evaluate_as(expr[0], expr.operand_type);
            return apply(expr.op, left, evaluate_as(expr[1], expr.operand_type));
        }
        case Expr::Kind::Conditional: return lower_conditional(expr);
        case Expr::Kind::Assign:
        case Expr::Kind::Postfix: return lower_assignment(expr);
        case Expr::Kind::Comma: evaluate(expr[0]); return evaluate(expr[1]);
        case Expr::Kind::Construct: return lower_construction(expr);
        case Expr::Kind::Call: return expr.callee ? inline_call(expr) : lower_builtin(expr);
        case Expr::Kind::IndexOf: return index_of(*expr[0].variable);
        default: return read(place_of(expr));
    }
}

Lowering::Values Lowering::evaluate_as(const Expr& expr, const Type& type) {
    return convert(evaluate(expr), expr.type, type);
}

Lowering::Values Lowering::convert(Values values, const Type& from, const Type& to) {
    if (to.is_record()) return values;
    values.resize(to.width(), ir::Value{values.back()});
    for (ir::Value& value : values) value = convert(value, from.base(), to.base());
    return values;
}

ir::Value Lowering::convert(ir::Value value, Base from, Base to) {
    value = builder_.convert(register_type(to), value);
    if (to >= Base::Int || from == to) return value;
    const int bits = 8 * ir::size_of(plane_scalar(to));
    if (to == Base::UChar || to == Base::UShort)
        return op(ir::Op::And, {value, integer((1 << bits) - 1)});
    return op(ir::Op::Shr, {op(ir::Op::Shl, {value, integer(32 - bits)}), integer(32 - bits)});
}

Lowering::Values Lowering::truths(const Expr& expr, int width) {
    Values values = evaluate(expr);
    values.resize(width, ir::Value{values.back()});
    for (ir::Value& value : values) value = builder_.convert(ir::Type::Bool, value);
    return values;
}

ir::Value Lowering::condition(const Expr& expr) {
    const Values values = truths(expr, expr.type.width());
    ir::Value any = values[0];
    for (size_t i = 1; i < values.size(); ++i) any = op(ir::Op::Or, {any, values[i]});
    return any;
}

Lowering::Values Lowering::apply(Operator op, const Values& left, const Values& right) {
    const bool is_swapped = op == Operator::Greater || op == Operator::GreaterEqual;
    Values values(left.size());
    for (size_t i = 0; i < values.size(); ++i) {
        values[i] = is_swapped ? builder_.op(operation(op), {right[i], left[i]})
                               : builder_.op(operation(op), {left[i], right[i]});
    }
    return values;
}

Lowering::Values Lowering::lower_unary(const Expr& expr) {
    Values values = expr.op == Operator::Not ? truths(expr[0], expr.type.width())
                                             : evaluate_as(expr[0], expr.type);
    if (expr.op == Operator::Plus) return values;
    for (ir::Value& value : values) value = op(operation(expr.op), {value});
    return values;
}

Lowering::Values Lowering::lower_logical(const Expr& expr) {
    const Values left = truths(expr[0], expr.type.width());
    if (expr.type.width() > 1 || !needs_guard(expr[1]))
        return apply(expr.op, left, truths(expr[1], expr.type.width()));
    const uint32_t result = make_flag();
    set(result, left[0]);
    branch(expr.op == Operator::And ? left[0] : op(ir::Op::Not, {left[0]}),
           [&] { set(result, condition(expr[1])); });
    return {get(result)};
}

Lowering::Values Lowering::lower_conditional(const Expr& expr) {
    const Values conditions = truths(expr[0], expr.type.scalars());
    if (expr[0].type.width() == 1 && (needs_guard(expr[1]) || needs_guard(expr[2]))) {
        const Locals result = make_locals(expr.type);
        branch(
            conditions[0], [&] { set(result, evaluate_as(expr[1], expr.type)); },
            [&] { set(result, evaluate_as(expr[2], expr.type)); });
        return get(result);
    }
    Values values = evaluate_as(expr[1], expr.type);
    const Values others = evaluate_as(expr[2], expr.type);
    for (size_t i = 0; i < values.size(); ++i)
        values[i] = op(ir::Op::Select, {conditions[i], values[i], others[i]});
    return values;
}

Lowering::Values Lowering::lower_assignment(const Expr& expr) {
    const bool is_compound = expr.op != Operator::None;
    Values values = evaluate_as(expr[1], is_compound ? expr.operand_type : expr.type);
    const Place place = place_of(expr[0]);
    Values before;
    if (is_compound) {
        before = read(place);
        values = convert(apply(expr.op, convert(before, expr.type, expr.operand_type), values),
                         expr.operand_type, expr.type);
    }
    write(place, values);
    return expr.kind == Expr::Kind::Postfix ? before : values;
}

Lowering::Values Lowering::lower_construction(const Expr& expr) {
    if (expr.operands.size() == 1) return evaluate_as(expr[0], expr.type);
    Values values;
    for (const Expr* operand : expr.operands) {
        const Values part =
            evaluate_as(*operand, Type::of(expr.type.base(), operand->type.width()));
        values.insert(values.end(), part.begin(), part.end());
    }
    return values;
}

}  // namespace freshet::brook
