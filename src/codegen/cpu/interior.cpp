#include "codegen/cpu/interior.h"

#include <algorithm>
#include <cmath>

#include "codegen/cpu/lines.h"
#include "ir/passes/list.h"
#include "ir/passes/rewriter.h"

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

Stride Stride::of(const ir::Inst& gather) {
    return {static_cast<int8_t>(gather.bits + 1), (gather.bits >> 8) != 0};
}

uint64_t Stride::bits() const { return static_cast<uint8_t>(slope - 1) | (is_halved ? 256 : 0); }

namespace {

constexpr double kIntegerLimit = 2147483647;
constexpr double kFloatLimit = (1 << 23) - 1;  // halves up to here are exact too

/// Works out intercepts and bounds before the kernel's own code, in doubles, which are exact.
class InteriorBuilder : public ir::Rewriter {
public:
    explicit InteriorBuilder(const Facts& facts)
        : Rewriter(facts.kernel),
          facts_(facts),
          lines_(find_lines(facts)),
          intercepts_(lines_.size()) {}

    std::optional<Interior> build() {
        const std::vector<bool> needed = find_needed();
        if (std::ranges::count(needed, true) == 0) return std::nullopt;
        middle_ = b_.constant(Type::F64, from_.constant_words);
        to_.constant_words += 2;
        for (Value value = 0; value < needed.size(); value++) {
            if (!needed[value]) continue;
            if (!facts_.varies(value)) {
                copy(value);
            } else if (from_.code[value].type == Type::Bool) {
                map_[value] = decide(from_.code[value]);
            } else {
                intercepts_[value] = follow(from_.code[value], line(value));
                const Type type = from_.code[value].type;
                const double limit = type == Type::F32 ? kFloatLimit : kIntegerLimit;
                // Rounding down and towards zero agree on halves that are not negative.
                const bool is_signed = type != Type::U32 && line(value).form == Line::Whole;
                at_least(value, number(is_signed ? -limit : 0));
                at_most(value, number(limit));
            }
        }
        for (const ir::Inst& inst : from_.code) {
            if (!is_straightened(inst)) continue;
            require(b_.op(Op::Le,
                          {b_.op(Op::Abs, {intercepts_[inst.args[0]]}), number(kIntegerLimit)}));
        }
        // Two more stores keep the bounds from being pruned.
        const Value start = b_.convert(Type::I32, b_.op(Op::Ceil, {fold(Op::Max, lows_, 0)}));
        const Value end = b_.convert(
            Type::I32, add(b_.op(Op::Floor, {fold(Op::Min, highs_, kIntegerLimit)}), number(1)));
        visit_range(0, from_.code.size());
        for (const Value bound : {start, end}) b_.add({.op = Op::Store, .args = {bound}});

        Interior interior = {ir::prune_code(to_)};
        std::vector<ir::Inst>& code = interior.kernel.code;
        for (Value* bound : {&interior.end, &interior.start}) {
            const auto store =
                std::ranges::find(code.rbegin(), code.rend(), Op::Store, &ir::Inst::op);
            *bound = store->args[0];
            *store = {.op = Op::Literal, .type = Type::Bool};
        }
        return interior;
    }

private:
    Line line(Value value) const { return lines_[value].value_or(Line{}); }

    bool is_decided(Value value) const {
        return lines_[value] && facts_.varies(value) && from_.code[value].type == Type::Bool;
    }

    bool is_straightened(const ir::Inst& inst) const {
        if (inst.op != Op::Gather || inst.relative[0] >= 0) return false;
        for (size_t axis = 1; axis < inst.args.size(); axis++) {
            if (facts_.varies(inst, axis)) return false;
        }
        return line(inst.args[0]).slope > 0 || line(inst.args[0]).slope == -1;
    }

    std::vector<bool> find_needed() const {
        std::vector<bool> needed(lines_.size());
        for (Value value = lines_.size(); value-- > 0;) {
            const ir::Inst& inst = from_.code[value];
            if (is_straightened(inst)) needed[inst.args[0]] = true;
            if (is_decided(value)) needed[value] = true;
            if (!needed[value]) continue;
            for (const Value arg : inst.args) needed[arg] = true;
        }
        return needed;
    }

    Value visit(Value value) override {
        if (is_decided(value)) return value + 1;
        ir::Inst inst = from_.code[value];
        if (!is_straightened(inst)) return copy(value);
        const Value coordinate = inst.args[0];
        inst.args = mapped(inst.args);
        inst.args[0] = b_.convert(Type::I32, intercepts_[coordinate]);
        inst.relative[0] = 0;
        inst.from_float &= ~1;
        inst.bits = Stride{line(coordinate).slope, line(coordinate).form != Line::Whole}.bits();
        map_[value] = b_.add(std::move(inst));
        return value + 1;
    }

    // Arithmetic on doubles

    Value number(double value) { return b_.literal(Type::F64, value); }
    Value add(Value a, Value b) { return b_.op(Op::Add, {a, b}); }
    Value subtract(Value a, Value b) { return b_.op(Op::Sub, {a, b}); }
    Value times(Value a, double factor) { return b_.op(Op::Mul, {a, number(factor)}); }
    Value real(Value fixed) { return b_.convert(Type::F64, mapped(fixed)); }
    Value at_middle(Value value) {
        return add(times(middle_, line(value).slope), intercepts_[value]);
    }

    /// The greatest or least of `bounds`, NaNs aside, with those of the whole call combined first.
    Value fold(Op op, std::vector<Value>& bounds, double first) {
        const std::vector<uint8_t> dependences = ir::find_dependences(to_);
        std::ranges::stable_sort(bounds, {}, [&](Value bound) {
            return b_.number(bound) ? -1 : dependences[bound] & ir::kOnY;
        });
        Value result = number(first);
        for (const Value bound : bounds) result = b_.op(op, {bound, result});
        return result;
    }

    // Conditions under which the interior holds

    void require(Value condition) {
        highs_.push_back(b_.op(Op::Select, {condition, number(INFINITY), number(-1)}));
    }

    /// Keeps `slope * x + intercept` on one side of `limit`.
    void bound(int slope, Value intercept, Value limit, bool is_upper) {
        const Value x = b_.op(Op::Div, {subtract(limit, intercept), number(slope)});
        (is_upper == (slope > 0) ? highs_ : lows_).push_back(x);
    }
    void at_least(Value value, Value limit) {
        bound(line(value).slope, intercepts_[value], limit, false);
    }
    void at_most(Value value, Value limit) {
        bound(line(value).slope, intercepts_[value], limit, true);
    }

    /// Keeps a line at or below `limit` if `is_low` holds, and else at or above `next`.
    void stay(Value value, Value is_low, Value limit, Value next) {
        at_most(value, b_.op(Op::Select, {is_low, limit, number(INFINITY)}));
        at_least(value, b_.op(Op::Select, {is_low, number(-INFINITY), next}));
    }

    /// A whole number that is the same along the row, or the intercept of a line, in the units of
    /// `shape`.
    Value term(Value value, Line shape) {
        if (facts_.varies(value)) return intercepts_[value];
        return whole(real(value), from_.code[value].type, shape);
    }
    Value whole(Value fixed, Type type, Line shape) {
        if (ir::is_float(type))
            require(b_.op(Op::Eq, {subtract(fixed, b_.op(Op::Floor, {fixed})), number(0)}));
        return shape.form == Line::Whole ? fixed : times(fixed, 2);
    }

    // Values

    Value decide(const ir::Inst& inst) {
        if (inst.op <= Op::Not)
            return b_.add({.op = inst.op, .type = Type::Bool, .args = mapped(inst.args)});
        const bool is_left = facts_.varies(inst.args[0]);
        const Value moving = inst.args[is_left ? 0 : 1];
        const Value fixed = real(inst.args[is_left ? 1 : 0]);
        const Value below = subtract(b_.op(Op::Ceil, {fixed}), number(1));
        const Value floor = b_.op(Op::Floor, {fixed});
        if (inst.op == Op::Eq || inst.op == Op::Ne) {
            stay(moving, b_.op(Op::Le, {at_middle(moving), below}), below, add(floor, number(1)));
            return b_.literal(Type::Bool, inst.op == Op::Ne ? 1 : 0);
        }
        const Value limit = (inst.op == Op::Lt) == is_left ? below : floor;
        const Value is_low = b_.op(Op::Le, {at_middle(moving), limit});
        stay(moving, is_low, limit, add(limit, number(1)));
        return is_left ? is_low : b_.op(Op::Lt, {limit, at_middle(moving)});
    }

    Value follow(const ir::Inst& inst, Line shape) {
        const auto operand = [&](size_t k) { return term(inst.args[k], shape); };
        const auto addend = [&](size_t k) {
            if (inst.type != Type::U32 || facts_.varies(inst.args[k])) return operand(k);
            // Adding a huge unsigned number is how one subtracts.
            return whole(b_.convert(Type::F64, b_.convert(Type::I32, mapped(inst.args[k]))),
                         inst.type, shape);
        };
        switch (inst.op) {
            case Op::Position: return number(0);
            case Op::Add: return add(addend(0), addend(1));
            case Op::Sub: return subtract(addend(0), addend(1));
            case Op::Fma: return add(product(inst, shape), operand(2));
            case Op::Rem:
            case Op::And: return wrap(inst, shape);
            case Op::Min:
            case Op::Max: {
                const size_t moving = facts_.varies(inst.args[0]) ? 0 : 1;
                bound(shape.slope, operand(moving), operand(1 - moving), inst.op == Op::Min);
                return operand(moving);
            }
            case Op::Select: return select(inst);
            default:
                return times(operand(0),
                             static_cast<double>(shape.slope) / line(inst.args[0]).slope);
        }
    }

    Value product(const ir::Inst& fma, Line shape) {
        if (!facts_.varies(fma.args[0])) {
            return whole(b_.op(Op::Mul, {real(fma.args[0]), real(fma.args[1])}), Type::F64, shape);
        }
        const double factor = known_factor(from_, fma.args[1]).value_or(1);
        return times(intercepts_[fma.args[0]], factor == 0.5 ? 1 : factor);
    }

    Value wrap(const ir::Inst& inst, Line shape) {
        const Value moving = inst.args[0];
        Value period = term(inst.args[1], shape);
        if (inst.op == Op::And) {
            const Value mask = mapped(inst.args[1]);
            const Value carried =
                b_.op(Op::And, {mask, b_.op(Op::Add, {mask, b_.literal(inst.type, 1)})});
            require(b_.op(Op::Eq, {carried, b_.literal(inst.type, 0)}));
            period = add(period, number(1));
        } else {
            at_least(moving, number(0));
        }
        require(b_.op(Op::Lt, {number(0), period}));
        const Value taken = b_.op(
            Op::Mul, {b_.op(Op::Floor, {b_.op(Op::Div, {at_middle(moving), period})}), period});
        at_least(moving, taken);
        at_most(moving, add(taken, subtract(period, number(1))));
        return subtract(intercepts_[moving], taken);
    }

    Value select(const ir::Inst& inst) {
        const Value condition = mapped(inst.args[0]);
        const bool first_moves = facts_.varies(inst.args[1]);
        if (first_moves && facts_.varies(inst.args[2])) {
            return b_.op(Op::Select,
                         {condition, intercepts_[inst.args[1]], intercepts_[inst.args[2]]});
        }
        require(first_moves ? condition : b_.op(Op::Not, {condition}));
        return intercepts_[inst.args[first_moves ? 1 : 2]];
    }

    const Facts& facts_;
    const std::vector<std::optional<Line>> lines_;
    std::vector<Value> intercepts_;
    Value middle_ = 0;
    std::vector<Value> lows_;  // of x
    std::vector<Value> highs_;
};

}  // namespace

Facts facts_of(const Interior& interior) {
    Facts facts(interior.kernel);
    facts.middle_word = interior.kernel.constant_words - 2;
    return facts;
}

std::optional<Interior> find_interior(const Facts& facts) {
    if (facts.reduces || facts.has_groups || !facts.kernel.locals.empty()) return std::nullopt;
    return InteriorBuilder(facts).build();
}

}  // namespace freshet::codegen::cpu
