#include "ir/interval.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/evaluate.h"

namespace freshet::ir {
namespace {

constexpr double kLargestExactFloat = 1 << 24;

bool is_bounded(const Interval& a) { return std::isfinite(a.lo) && std::isfinite(a.hi); }

Interval shifted(Interval a, double amount) {
    a.lo += amount;
    a.hi += amount;
    return a;
}

Interval floored(const Interval& a) {
    return {std::floor(a.lo), std::floor(a.hi), a.axis, true, a.may_be_nan};
}

/// Flipping bits moves a number by no more than their value.
Interval flipped(const Interval& a, const Interval& bits) {
    if (!bits.is_exact() || bits.lo < 0 || a.axis < 0) return {};
    return Interval::whole(a.lo - bits.lo, a.hi + bits.lo, a.axis);
}

Interval truth(bool can_fail, bool can_hold) { return Interval::whole(!can_fail, can_hold); }

Interval hull(Interval a, const Interval& b) {
    return {std::min(a.lo, b.lo), std::max(a.hi, b.hi), a.axis, a.is_whole && b.is_whole,
            a.may_be_nan || b.may_be_nan};
}

// Min and Max give their second operand when either is NaN.
Interval lesser(Interval a, const Interval& b) {
    const double hi = a.may_be_nan ? b.hi : std::min(a.hi, b.hi);
    return {std::min(a.lo, b.lo), hi, a.axis, a.is_whole && b.is_whole, b.may_be_nan};
}

Interval greater(Interval a, const Interval& b) {
    const double lo = a.may_be_nan ? b.lo : std::max(a.lo, b.lo);
    return {lo, std::max(a.hi, b.hi), a.axis, a.is_whole && b.is_whole, b.may_be_nan};
}

}  // namespace

Interval Interval::exactly(double number) {
    if (!std::isfinite(number)) return {};
    return {number, number, -1, number == std::floor(number), false};
}

Interval Interval::any(Type type) {
    switch (type) {
        case Type::Bool: return whole(0, 1);
        case Type::I32: return whole(INT32_MIN, INT32_MAX);
        case Type::U32: return whole(0, UINT32_MAX);
        default: return {};
    }
}

Interval IntervalArithmetic::relative_to(int axis, Interval value) const {
    if (value.axis == axis) return value;
    if (value.axis >= 0) {
        value.lo += positions_[value.axis].lo;
        value.hi += positions_[value.axis].hi;
    }
    if (axis >= 0) {
        value.lo -= positions_[axis].hi;
        value.hi -= positions_[axis].lo;
    }
    value.axis = axis;
    return value;
}

Interval IntervalArithmetic::combine(const Interval& a, const Interval& b,
                                     Interval (*pick)(Interval, const Interval&)) const {
    Interval best = pick(absolute(a), absolute(b));
    for (const int axis : {a.axis, b.axis}) {
        const Interval other = pick(relative_to(axis, a), relative_to(axis, b));
        if (other.width() < best.width()) best = other;
    }
    return best;
}

Interval IntervalArithmetic::join(const Interval& a, const Interval& b) const {
    return combine(a, b, hull);
}

Interval IntervalArithmetic::add(const Interval& a, const Interval& b) const {
    if (a.axis >= 0 && b.axis >= 0) return add(a, absolute(b));
    if (!is_bounded(a) || !is_bounded(b)) return {};
    return {a.lo + b.lo, a.hi + b.hi, std::max(a.axis, b.axis), a.is_whole && b.is_whole,
            a.may_be_nan || b.may_be_nan};
}

Interval IntervalArithmetic::subtract(const Interval& a, const Interval& b) const {
    const bool cancels = a.axis == b.axis;
    Interval minus = cancels ? b : absolute(b);
    minus = {-minus.hi, -minus.lo, -1, minus.is_whole, minus.may_be_nan};
    Interval difference = add(a, minus);
    if (cancels) difference.axis = -1;
    return difference;
}

Interval IntervalArithmetic::multiply(const Interval& a, const Interval& b) const {
    if (b == Interval::exactly(1)) return a;
    if (a == Interval::exactly(1)) return b;
    if (!is_bounded(a) || !is_bounded(b)) return {};
    const Interval x = absolute(a);
    const Interval y = absolute(b);
    const auto [lo, hi] = std::minmax({x.lo * y.lo, x.lo * y.hi, x.hi * y.lo, x.hi * y.hi});
    return {lo, hi, -1, a.is_whole && b.is_whole, a.may_be_nan || b.may_be_nan};
}

Interval IntervalArithmetic::divide(Type type, const Interval& a, const Interval& b) const {
    if (!b.is_exact() || b.lo <= 0) return Interval::any(type);
    const Interval x = absolute(a);
    const Interval quotient = {x.lo / b.lo, x.hi / b.lo, -1, false, x.may_be_nan};
    return is_float(type) ? quotient : truncate(quotient);
}

Interval IntervalArithmetic::remainder(const Interval& a, const Interval& b) const {
    const Interval x = absolute(a);
    if (!b.is_exact() || !b.is_whole || b.lo <= 0 || !is_bounded(x)) return {};
    const double periods = std::trunc(x.lo / b.lo);
    if (periods == std::trunc(x.hi / b.lo)) return shifted(a, -periods * b.lo);
    const double most = x.is_whole ? b.lo - 1 : b.lo;
    return {x.lo >= 0 ? 0 : -most, most, -1, x.is_whole, x.may_be_nan};
}

Interval IntervalArithmetic::mask(const Interval& a, const Interval& b) const {
    if (!b.is_exact() || b.lo < 0) return {};
    const Interval x = absolute(a);
    const double period = b.lo + 1;
    const double periods = std::floor(x.lo / period);
    if (std::has_single_bit(static_cast<uint64_t>(period)) &&
        periods == std::floor(x.hi / period)) {
        return shifted(a, -periods * period);
    }
    return Interval::whole(0, b.lo);
}

Interval IntervalArithmetic::truncate(const Interval& a) const {
    const Interval x = absolute(a);
    return {x.hi <= 0 ? std::ceil(a.lo) : std::floor(a.lo),
            x.lo >= 0 ? std::floor(a.hi) : std::ceil(a.hi), a.axis, true, a.may_be_nan};
}

Interval IntervalArithmetic::to_integer(Interval a) const {
    if (!a.may_be_nan) return a;
    a.may_be_nan = false;
    return join(a, Interval::exactly(0));
}

Interval IntervalArithmetic::compare(Op op, const Interval& a, const Interval& b) const {
    const Interval d = absolute(subtract(a, b));
    if (d.may_be_nan) return Interval::any(Type::Bool);
    const bool can_equal = d.lo <= 0 && d.hi >= 0;
    const bool can_differ = d.lo != 0 || d.hi != 0;
    switch (op) {
        case Op::Eq: return truth(can_differ, can_equal);
        case Op::Ne: return truth(can_equal, can_differ);
        case Op::Lt: return truth(d.hi >= 0, d.lo < 0);
        default: return truth(d.hi > 0, d.lo <= 0);
    }
}

Interval IntervalArithmetic::fit(Type type, Interval value) const {
    const Interval x = absolute(value);
    if (!is_float(type)) {
        const Interval all = Interval::any(type);
        return x.lo >= all.lo && x.hi <= all.hi && !x.may_be_nan ? value : all;
    }
    const double largest = std::max(-x.lo, x.hi);
    if (value.is_whole && largest <= kLargestExactFloat) return value;
    if (largest > std::numeric_limits<float>::max()) return {.may_be_nan = value.may_be_nan};
    // Rounding moves a value by less than this, and never past a small whole number.
    const double error = largest / (kLargestExactFloat / 4) + std::numeric_limits<float>::min();
    const bool is_small = largest < kLargestExactFloat;
    value.lo = is_small ? std::max(value.lo - error, std::floor(value.lo)) : value.lo - error;
    value.hi = is_small ? std::min(value.hi + error, std::ceil(value.hi)) : value.hi + error;
    return value;
}

Interval IntervalArithmetic::exact_result(const Inst& inst, std::span<const Interval> args) const {
    const Interval& a = args[0];
    const Interval& b = args[args.size() > 1 ? 1 : 0];
    const bool is_logic = inst.type == Type::Bool;
    switch (inst.op) {
        case Op::Add: return add(a, b);
        case Op::Sub: return subtract(a, b);
        case Op::Mul: return multiply(a, b);
        case Op::Fma: return add(multiply(a, b), args[2]);
        case Op::Div: return divide(inst.type, a, b);
        case Op::Rem: return remainder(a, b);
        case Op::Neg: return subtract(Interval::exactly(0), a);
        case Op::Abs: {
            const Interval x = absolute(a);
            if (x.lo >= 0) return a;
            return {std::max(-x.hi, 0.0), std::max(-x.lo, x.hi), -1, x.is_whole, x.may_be_nan};
        }
        case Op::CopySign: {
            const Interval x = absolute(a);
            const Interval sign = absolute(b);
            if (x.lo >= 0 && sign.lo > 0 && !sign.may_be_nan) return a;
            const double most = std::max(-x.lo, x.hi);
            return {-most, most, -1, x.is_whole, x.may_be_nan};
        }
        case Op::Min: return combine(a, b, lesser);
        case Op::Max: return combine(a, b, greater);
        case Op::Floor: return floored(a);
        case Op::Ceil: return {std::ceil(a.lo), std::ceil(a.hi), a.axis, true, a.may_be_nan};
        case Op::Trunc: return truncate(a);
        case Op::Index:
            return to_integer(a.is_whole ? floored(a) : floored(fit(Type::F32, shifted(a, 0.25))));
        case Op::Convert: return is_float(inst.type) ? a : to_integer(truncate(a));
        case Op::Select: return !a.is_exact() ? join(b, args[2]) : a.lo != 0 ? b : args[2];
        case Op::And: return is_logic ? lesser(a, b) : mask(a, b);
        case Op::Or: return is_logic ? greater(a, b) : Interval();
        case Op::Xor: return is_logic ? Interval() : a.is_exact() ? flipped(b, a) : flipped(a, b);
        case Op::Not: return is_logic ? Interval::whole(1 - a.hi, 1 - a.lo) : Interval();
        case Op::Eq:
        case Op::Ne:
        case Op::Lt:
        case Op::Le: return compare(inst.op, a, b);
        default: return {};
    }
}

Interval IntervalArithmetic::apply(const Inst& inst, Type operand,
                                   std::span<const Interval> args) const {
    // An interval does not know the sign of a zero, which only these can reveal as a finite number.
    const bool sees_sign = inst.op == Op::CopySign || inst.op == Op::Bitcast;
    // Denormals may or may not be flushed.
    const auto is_known = [&](const Interval& arg) {
        return arg.is_exact() && (arg.lo == 0 ? !sees_sign : std::abs(arg.lo) > 1e-30);
    };
    const bool only_chooses = inst.op == Op::Select || inst.op == Op::Min || inst.op == Op::Max;
    if (only_chooses) return exact_result(inst, args);
    if (is_approximate(inst.op) || !std::all_of(args.begin(), args.end(), is_known)) {
        return fit(inst.type, exact_result(inst, args));
    }
    Bits bits[3] = {};
    for (size_t k = 0; k < args.size(); k++) {
        bits[k] = from_number(inst.op == Op::Ldexp && k == 1 ? Type::I32 : operand, args[k].lo);
    }
    const Bits result = evaluate(inst.op, inst.type, operand, bits[0], bits[1], bits[2]);
    return Interval::exactly(to_number(inst.type, result));
}

}  // namespace freshet::ir
