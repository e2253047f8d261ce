#include "ir/simplify.h"

#include <algorithm>
#include <cmath>

#include "ir/evaluate.h"

namespace freshet::ir {
namespace {

using Simpler = std::optional<Value>;

Simpler fold(Builder& b, const Inst& inst) {
    if (is_approximate(inst.op) && !b.kernel().folds_approximations) return {};
    Bits bits[3] = {};
    for (size_t k = 0; k < inst.args.size(); k++) {
        if (b[inst.args[k]].op != Op::Literal) return {};
        bits[k] = b[inst.args[k]].bits;
    }
    const Type operand = b.type(inst.args[0]);
    return b.literal_bits(inst.type,
                          evaluate(inst.op, inst.type, operand, bits[0], bits[1], bits[2]));
}

/// The Bool that `value` was converted from.
Simpler truth_behind(const Builder& b, Value value) {
    if (b[value].op != Op::Convert || b.type(b[value].args[0]) != Type::Bool) return {};
    return b[value].args[0];
}

Simpler simplify_conversion(Builder& b, const Inst& inst) {
    const Value from = inst.args[0];
    if (b.type(from) == inst.type) return from;
    if (inst.op == Op::Bitcast) {
        return b[from].op == Op::Bitcast ? b.bitcast(inst.type, b[from].args[0]) : Simpler();
    }
    if (inst.type == Type::Bool) return b.op(Op::Ne, {from, b.literal(b.type(from), 0)});
    if (const Simpler truth = truth_behind(b, from)) return b.convert(inst.type, *truth);
    if (b[from].op == Op::Convert && b.type(b[from].args[0]) == inst.type) {
        const bool keeps_all =
            b.type(from) == Type::F64 || (is_integer(b.type(from)) && is_integer(inst.type));
        if (keeps_all) return b[from].args[0];
    }
    return {};
}

Simpler simplify_select(Builder& b, const Inst& inst) {
    const Value condition = inst.args[0];
    const Value yes = inst.args[1];
    const Value no = inst.args[2];
    if (const auto known = b.number(condition)) return *known != 0 ? yes : no;
    if (yes == no) return yes;
    const Inst test = b[condition];
    if (test.op == Op::Not) return b.op(Op::Select, {test.args[0], no, yes});
    if (test.op == Op::Lt && test.args == std::vector{yes, no}) return b.op(Op::Min, {yes, no});
    if (test.op == Op::Lt && test.args == std::vector{no, yes}) return b.op(Op::Max, {yes, no});
    if (b[no].op == Op::Select && b[no].args[0] == condition) {
        return b.op(Op::Select, {condition, yes, b[no].args[2]});
    }
    if (inst.type != Type::Bool) return {};
    if (b.number(yes) == 1) return b.op(Op::Or, {condition, no});
    if (b.number(no) == 0) return b.op(Op::And, {condition, yes});
    if (b.number(yes) == 0) return b.op(Op::And, {b.op(Op::Not, {condition}), no});
    if (b.number(no) == 1) return b.op(Op::Or, {b.op(Op::Not, {condition}), yes});
    return {};
}

/// `left OP literal` on integers or Bool.
Simpler simplify_bits(Builder& b, const Inst& inst) {
    const Value left = inst.args[0];
    const Value right = inst.args[1];
    const Bits bits = b[right].bits;
    const Bits ones = inst.type == Type::Bool ? 1 : UINT32_MAX;
    const bool is_logic = inst.op == Op::And || inst.op == Op::Or || inst.op == Op::Xor;
    if (inst.op == Op::Sub) return b.op(Op::Add, {left, b.op(Op::Neg, {right})});
    if ((inst.op == Op::Add || inst.op == Op::Mul || is_logic) && b[left].op == inst.op &&
        b.number(b[left].args[1])) {
        const std::vector<Value> inner = b[left].args;
        return b.op(inst.op, {inner[0], b.op(inst.op, {inner[1], right})});
    }
    switch (inst.op) {
        case Op::Add:
        case Op::Xor: return bits == 0 ? left : Simpler();
        case Op::Shl:
        case Op::Shr: return bits % 32 == 0 ? left : Simpler();
        case Op::Mul: return bits == 0 ? right : bits == 1 ? left : Simpler();
        case Op::Div: return bits == 1 ? left : Simpler();
        case Op::And: return bits == 0 ? right : bits == ones ? left : Simpler();
        case Op::Or: return bits == 0 ? left : bits == ones ? right : Simpler();
        default: return {};
    }
}

/// `left OP literal` on floats.
Simpler simplify_real(Builder& b, const Inst& inst, double right) {
    const Value left = inst.args[0];
    int exponent = 0;
    switch (inst.op) {
        case Op::Add: return right == 0 && std::signbit(right) ? left : Simpler();
        case Op::Sub: return right == 0 && !std::signbit(right) ? left : Simpler();
        case Op::Mul: return right == 1 ? left : right == -1 ? b.op(Op::Neg, {left}) : Simpler();
        case Op::Div:
            if (std::abs(std::frexp(right, &exponent)) != 0.5 || std::abs(exponent) > 100)
                return {};
            return b.op(Op::Mul, {left, b.literal(inst.type, 1 / right)});
        default: return {};
    }
}

/// Compares a converted Bool with zero or with another.
Simpler simplify_equality(Builder& b, const Inst& inst) {
    Simpler differs = truth_behind(b, inst.args[0]);
    if (!differs) return {};
    if (const Simpler other = truth_behind(b, inst.args[1])) {
        differs = b.op(Op::Xor, {*differs, *other});
    } else if (b.number(inst.args[1]) != 0) {
        return {};
    }
    return inst.op == Op::Ne ? *differs : b.op(Op::Not, {*differs});
}

Simpler simplify_binary(Builder& b, const Inst& inst) {
    const Value left = inst.args[0];
    const bool is_idempotent =
        inst.op == Op::And || inst.op == Op::Or || inst.op == Op::Min || inst.op == Op::Max;
    if (is_idempotent && left == inst.args[1]) return left;
    if (inst.op == Op::Eq || inst.op == Op::Ne) return simplify_equality(b, inst);
    const std::optional<double> right = b.number(inst.args[1]);
    if (!right || inst.op == Op::Lt || inst.op == Op::Le) return {};
    return is_float(inst.type) ? simplify_real(b, inst, *right) : simplify_bits(b, inst);
}

Simpler simplify_unary(const Builder& b, const Inst& inst) {
    const Inst& operand = b[inst.args[0]];
    const auto rounds = [](Op op) { return op == Op::Floor || op == Op::Ceil || op == Op::Trunc; };
    if ((inst.op == Op::Neg || inst.op == Op::Not) && operand.op == inst.op) return operand.args[0];
    if (rounds(inst.op) && (rounds(operand.op) || operand.op == Op::Position)) return inst.args[0];
    return {};
}

}  // namespace

bool is_commutative(Op op) {
    return op == Op::Add || op == Op::Mul || op == Op::Fma || op == Op::And || op == Op::Or ||
           op == Op::Xor || op == Op::Eq || op == Op::Ne;
}

std::optional<Value> simplify(Builder& builder, Inst& inst) {
    if (const Simpler folded = fold(builder, inst)) return folded;
    if (inst.op == Op::Convert || inst.op == Op::Bitcast) return simplify_conversion(builder, inst);
    if (inst.op == Op::Select) return simplify_select(builder, inst);
    if (is_commutative(inst.op) && builder.number(inst.args[0])) {
        std::swap(inst.args[0], inst.args[1]);
    }
    if (inst.args.size() == 1) return simplify_unary(builder, inst);
    if (inst.args.size() == 2) return simplify_binary(builder, inst);
    return {};
}

}  // namespace freshet::ir
