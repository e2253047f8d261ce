#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "ir/evaluate.h"
#include "ir/passes/list.h"
#include "ir/passes/rewriter.h"

namespace freshet::ir {
namespace {

constexpr double kLargestOffset = 1 << 30;
constexpr double kLargestLiteralTerm = 1 << 22;
constexpr double kLargestFraction = 1 << 10;
constexpr int kLongestSum = 200;

/// Whether a float instruction gives a whole number when its float sources are whole.
bool keeps_whole(const Inst& inst, bool constants_are_whole) {
    switch (inst.op) {
        case Op::Literal: return std::fmod(to_number(inst.type, inst.bits), 1) == 0;
        case Op::Constant: return constants_are_whole && inst.type == Type::F32;
        case Op::Position:
        case Op::Add:
        case Op::Sub:
        case Op::Mul:
        case Op::Fma:
        case Op::Neg:
        case Op::Abs:
        case Op::Min:
        case Op::Max:
        case Op::Select:
        case Op::Convert:
        case Op::Phi:
        case Op::Result: return true;
        default: return false;
    }
}

class TapFinder : public Rewriter {
public:
    explicit TapFinder(const Kernel& kernel)
        : Rewriter(kernel), dependences_(find_dependences(kernel)) {}

    Kernel finish() {
        Kernel kernel = run();
        if (kernel.guards) {
            kernel.guards = {{whole_.begin(), whole_.end()}, {one_.begin(), one_.end()}};
        }
        return kernel;
    }

private:
    /// An old value, or the product of two, to be added or subtracted.
    struct Term {
        Value value;
        std::optional<Value> factor;
        bool negated = false;
        bool is_rounded_last = false;  ///< Only the final Index rounds it, so it may be a fraction.
    };

    /// The position on `axis` plus `terms`, provided that the words in `one` hold 1.
    struct Sum {
        int axis = 0;
        std::vector<Term> terms;
        std::vector<uint32_t> one;
    };

    Value visit(Value value) override {
        Inst inst = from_.code[value];
        if (inst.op != Op::Gather && inst.op != Op::Scatter) return copy(value);
        const size_t first = inst.op == Op::Scatter ? 1 : 0;
        const std::vector<Value> old = std::exchange(inst.args, mapped(inst.args));
        for (size_t axis = 0; first + axis < old.size(); axis++) {
            if (inst.relative[axis] >= 0) continue;
            const std::optional<Sum> sum = split(old[first + axis]);
            if (!sum || !assume_whole(*sum)) continue;
            inst.args[first + axis] = offset(*sum);
            inst.relative[axis] = static_cast<int8_t>(sum->axis);
            inst.from_float &= ~(1 << axis);
        }
        map_[value] = b_.add(std::move(inst));
        return value + 1;
    }

    bool is_fixed(Value value) const { return (dependences_[value] & kOnPosition) == 0; }

    bool is_iterator_step(const Inst& inst) const {
        return from_.guards && inst.op == Op::Constant &&
               std::any_of(from_.params.begin(), from_.params.end(), [&](const Param& param) {
                   return param.kind == ParamKind::Iterator && inst.index >= param.first_word;
               });
    }

    /// Follows the one operand that depends on the position, down to the position itself.
    std::optional<Sum> split(Value value) const {
        Sum sum;
        bool is_last = from_.code[value].op == Op::Index;
        for (int length = 0; length < kLongestSum; length++) {
            const Inst& inst = from_.code[value];
            const std::vector<Value>& args = inst.args;
            const Op op = inst.op;
            if (op == Op::Position) {
                sum.axis = static_cast<int>(inst.index);
                return sum;
            }
            size_t next = 0;
            if (op == Op::Add && is_fixed(args[0])) {
                sum.terms.push_back({args[0], {}, false, is_last});
                next = 1;
            } else if ((op == Op::Add || op == Op::Sub) && is_fixed(args[1])) {
                sum.terms.push_back({args[1], {}, op == Op::Sub, is_last});
            } else if (op == Op::Fma && is_fixed(args[0]) && is_fixed(args[1])) {
                sum.terms.push_back({args[0], args[1]});
                next = 2;
            } else if (op == Op::Mul && is_iterator_step(from_.code[args[1]])) {
                sum.one.push_back(from_.code[args[1]].index);
            } else if (op == Op::Convert) {
                if (inst.type == Type::U32 || inst.type == Type::Bool) break;
            } else if (op != Op::Index && op != Op::Floor && op != Op::Ceil && op != Op::Trunc) {
                break;
            }
            if (length > 0 && op != Op::Add && op != Op::Sub) is_last = false;
            value = args[next];
        }
        return std::nullopt;
    }

    /// Such as the half that takes an old program to the centre of a texel.
    bool is_quarters(const Term& term) const {
        const Inst& inst = from_.code[term.value];
        const double number = to_number(inst.type, inst.bits);
        return term.is_rounded_last && inst.op == Op::Literal &&
               std::abs(number) <= kLargestFraction && std::fmod(number, 0.25) == 0;
    }

    /// Whether every other term is whole, given guards, which it then adds.
    bool assume_whole(const Sum& sum) {
        std::vector<Value> pending;
        for (const Term& term : sum.terms) {
            if (is_quarters(term)) continue;
            pending.push_back(term.value);
            if (term.factor) pending.push_back(*term.factor);
        }
        std::set<Value> seen;
        std::vector<uint32_t> words;
        while (!pending.empty()) {
            const Value value = pending.back();
            pending.pop_back();
            const Inst& inst = from_.code[value];
            if (!is_float(inst.type) || !seen.insert(value).second) continue;
            if ((dependences_[value] & kOnMemory) != 0 || seen.size() > kLongestSum) return false;
            if (inst.op == Op::Floor || inst.op == Op::Ceil || inst.op == Op::Trunc) continue;
            if (!keeps_whole(inst, from_.guards.has_value())) return false;
            if (inst.op == Op::Constant) words.push_back(inst.index);
            for (const Value source : sources(from_, structure_, value)) pending.push_back(source);
        }
        whole_.insert(words.begin(), words.end());
        one_.insert(sum.one.begin(), sum.one.end());
        return true;
    }

    /// The terms as an I32: whatever is known only at run time, plus a literal.
    Value offset(const Sum& sum) {
        double literal = 0;
        std::optional<Value> integer;
        std::optional<Value> real;
        for (const Term& term : sum.terms) {
            Value value = mapped(term.value);
            if (term.factor) value = b_.op(Op::Mul, {value, mapped(*term.factor)});
            if (term.negated) value = b_.op(Op::Neg, {value});
            const std::optional<double> number = b_.number(value);
            if (number && std::abs(*number) <= kLargestLiteralTerm) {
                literal += *number;
                continue;
            }
            const bool is_real = is_float(b_.type(value));
            std::optional<Value>& total = is_real ? real : integer;
            value = b_.convert(is_real ? Type::F32 : Type::I32, value);
            total = total ? b_.op(Op::Add, {*total, value}) : value;
        }
        Value total = integer.value_or(b_.literal(Type::I32, 0));
        if (real) total = b_.op(Op::Add, {total, b_.convert(Type::I32, limited(*real))});
        return b_.op(Op::Add, {total, b_.literal(Type::I32, std::floor(literal + 0.25))});
    }

    /// Keeps a huge offset from wrapping when the literal is added. A guard limits a Constant.
    Value limited(Value real) {
        if (b_[real].op == Op::Constant) return real;
        real = b_.op(Op::Max, {real, b_.literal(Type::F32, -kLargestOffset)});
        return b_.op(Op::Min, {real, b_.literal(Type::F32, kLargestOffset)});
    }

    std::vector<uint8_t> dependences_;
    std::set<uint32_t> whole_;
    std::set<uint32_t> one_;
};

}  // namespace

Kernel find_taps(const Kernel& kernel) { return TapFinder(kernel).finish(); }

}  // namespace freshet::ir
