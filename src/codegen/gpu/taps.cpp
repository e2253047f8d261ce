// An index is evaluated at each position near the ends of its axis. Between them it is evaluated
// only at the first and the last, while keeping track of why nothing in between can differ.
#include "codegen/gpu/taps.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "ir/evaluate.h"

namespace freshet::codegen::gpu {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

constexpr size_t kLongestIndex = 100;

/// How a value changes over a range of positions.
enum class Trend : uint8_t {
    Fixed,
    Line,  // by exactly 1, or exactly -1, from each to the next
    Monotone,
    Unknown,
};

struct Sample {
    Trend trend = Trend::Unknown;
    std::array<ir::Bits, 2> bits{};  // at the first position and the last
    std::array<double, 2> number{};

    double change() const { return number[1] - number[0]; }
    bool keeps_sign() const { return number[0] * number[1] >= 0; }

    /// Whether floats can count in steps of 1 from here without rounding.
    bool is_exact() const {
        return std::all_of(number.begin(), number.end(), [](double n) {
            const double units = std::abs(n) <= 1 << 21 ? 4 * n : n;
            return units == std::floor(units) && std::abs(units) <= 1 << 24;
        });
    }
};

Trend ordered_trend(Op op, const Sample& a, const Sample& b, const Sample& result) {
    const bool has_fixed = a.trend == Trend::Fixed || b.trend == Trend::Fixed;
    if (!has_fixed && (a.trend != Trend::Line || b.trend != Trend::Line)) return Trend::Unknown;
    if (op == Op::Min || op == Op::Max) {
        return result.bits == a.bits ? a.trend : result.bits == b.bits ? b.trend : Trend::Unknown;
    }
    const bool is_settled = op == Op::Lt || op == Op::Le
                                ? result.bits[0] == result.bits[1]
                                : (a.number[0] <=> b.number[0]) == (a.number[1] <=> b.number[1]);
    return is_settled ? Trend::Fixed : Trend::Unknown;
}

/// The trend of an operation of which only operand `k` changes.
Trend one_operand_trend(const ir::Inst& inst, const std::vector<Sample>& args, size_t k,
                        const Sample& result) {
    const Op op = inst.op;
    const Sample& from = args[k];
    const double other = args.size() > 1 ? args[k == 0 ? 1 : 0].number[0] : 0;
    const bool is_parallel =
        from.trend == Trend::Line && std::abs(result.change()) == std::abs(from.change());
    if (op == Op::Rem || op == Op::And) {
        const auto mask = static_cast<uint32_t>(args[1 - k].bits[0]);
        const bool is_remainder =
            op == Op::Rem ? k == 0 && from.keeps_sign() : (mask & (mask + 1)) == 0;
        return is_remainder && is_parallel && result.change() == from.change() ? Trend::Line
                                                                               : Trend::Unknown;
    }
    const bool scales = (op == Op::Mul || (op == Op::Fma && k < 2)) && std::abs(other) != 1;
    const bool rounds = op == Op::Floor || op == Op::Ceil || op == Op::Trunc || op == Op::Index ||
                        (op == Op::Convert && inst.type != Type::Bool);
    const bool divides = op == Op::Div && k == 0;
    const bool is_linear = op == Op::Add || op == Op::Sub || op == Op::Neg || op == Op::Mul ||
                           op == Op::Fma || (op == Op::Abs && from.keeps_sign());
    if (!rounds && !divides && !is_linear) return Trend::Unknown;
    const bool is_exact =
        (ir::is_integer(inst.type) && op != Op::Convert && op != Op::Index) ||
        (result.is_exact() &&
         std::all_of(args.begin(), args.end(), [](const Sample& arg) { return arg.is_exact(); }));
    if (is_parallel && is_exact && !scales && !divides && op != Op::Fma) return Trend::Line;
    if (op == Op::Fma && is_parallel && is_exact && !scales &&
        (k < 2 || other == std::floor(other)))
        return Trend::Line;
    // Integers may have wrapped on the way.
    if (ir::is_integer(inst.type) && (is_linear || !from.keeps_sign())) return Trend::Unknown;
    return result.bits[0] == result.bits[1] ? Trend::Fixed : Trend::Monotone;
}

Trend trend_of(const ir::Inst& inst, const std::vector<Sample>& args, const Sample& result) {
    if (inst.op == Op::Select && args[0].trend == Trend::Fixed)
        return args[args[0].bits[0] != 0 ? 1 : 2].trend;
    size_t changing = 0;
    size_t last = 0;
    for (size_t k = 0; k < args.size(); k++) {
        if (args[k].trend == Trend::Unknown) return Trend::Unknown;
        if (args[k].trend == Trend::Fixed) continue;
        changing++;
        last = k;
    }
    if (changing == 0) return Trend::Fixed;
    const auto is_finite = [](const Sample& sample) { return std::isfinite(sample.change()); };
    if (!is_finite(result) || !std::all_of(args.begin(), args.end(), is_finite))
        return Trend::Unknown;
    if (inst.op == Op::Min || inst.op == Op::Max || (inst.op >= Op::Eq && inst.op <= Op::Le)) {
        return ordered_trend(inst.op, args[0], args[1], result);
    }
    return changing == 1 ? one_operand_trend(inst, args, last, result) : Trend::Unknown;
}

/// One coordinate of a gather.
class Index {
public:
    Index(const ir::Kernel& kernel, std::span<const uint32_t> constants, int axis, int64_t extent)
        : kernel_(kernel), constants_(constants), axis_(axis), extent_(extent) {}

    std::optional<Shift> shift(Value root, bool is_relative) {
        if (!collect(root)) return std::nullopt;
        const int64_t margin = std::min<int64_t>(kLongestShift, (extent_ - 1) / 2);
        Shift shift;
        const auto note = [&](int64_t first, int64_t last) -> std::optional<int> {
            std::optional<int64_t> offset = offset_over(first, last, is_relative);
            if (offset && std::abs(*offset) > kLongestShift) {
                *offset -= *offset > 0 ? extent_ : -extent_;
                shift.wraps = true;
            }
            if (!offset || std::abs(*offset) > kLongestShift) return std::nullopt;
            shift.below = std::max<int>(shift.below, -*offset);
            shift.above = std::max<int>(shift.above, *offset);
            return *offset;
        };
        const std::optional<int> middle = note(margin, extent_ - 1 - margin);
        if (!middle) return std::nullopt;
        shift.offset = *middle;
        for (int at = -margin; at < margin; at++) {
            const int64_t position = at < 0 ? extent_ + at : at;
            const std::optional<int> offset = note(position, position);
            if (!offset) return std::nullopt;
            if (*offset != shift.offset) shift.edges.push_back({at, *offset});
        }
        return shift;
    }

private:
    /// Lists what `root` is made of, if that is arithmetic on this axis's position and constants.
    bool collect(Value root) {
        std::set<Value> seen;
        for (std::vector<Value> pending = {root}; !pending.empty();) {
            const Value value = pending.back();
            pending.pop_back();
            if (!seen.insert(value).second) continue;
            const ir::Inst& inst = kernel_.code[value];
            const bool is_known =
                inst.op == Op::Literal || (inst.op == Op::Constant && !constants_.empty()) ||
                (inst.op == Op::Position && static_cast<int>(inst.index) == axis_) ||
                (ir::is_arithmetic(inst.op) && !ir::is_approximate(inst.op));
            if (!is_known || seen.size() > kLongestIndex) return false;
            pending.insert(pending.end(), inst.args.begin(), inst.args.end());
        }
        values_.assign(seen.begin(), seen.end());
        samples_.resize(values_.size());
        return true;
    }

    Sample evaluate(const ir::Inst& inst, const std::array<int64_t, 2>& ends) {
        args_.clear();
        for (const Value arg : inst.args) {
            args_.push_back(
                samples_[std::lower_bound(values_.begin(), values_.end(), arg) - values_.begin()]);
        }
        Sample sample;
        for (int end = 0; end < 2; end++) {
            ir::Bits& bits = sample.bits[end] = inst.bits;
            if (inst.op == Op::Position) {
                bits = ir::from_number(inst.type, static_cast<double>(ends[end]));
            } else if (inst.op == Op::Constant) {
                bits = constants_[inst.index];
                if (inst.type == Type::F64) bits |= ir::Bits{constants_[inst.index + 1]} << 32;
            } else if (!args_.empty()) {
                bits = ir::evaluate(inst.op, inst.type, kernel_.code[inst.args[0]].type,
                                    args_[0].bits[end], args_[1 % args_.size()].bits[end],
                                    args_.back().bits[end]);
            }
            sample.number[end] = ir::to_number(inst.type, bits);
        }
        sample.trend = trend_of(inst, args_, sample);
        if (inst.op == Op::Position && ends[0] != ends[1]) {
            sample.trend =
                ir::is_integer(inst.type) || sample.is_exact() ? Trend::Line : Trend::Unknown;
        }
        return sample;
    }

    /// The one offset, after clamping, at which all positions from `first` to `last` read.
    std::optional<int64_t> offset_over(int64_t first, int64_t last, bool is_relative) {
        for (size_t k = 0; k < values_.size(); k++)
            samples_[k] = evaluate(kernel_.code[values_[k]], {first, last});
        const Sample& index = samples_.back();
        if (index.trend != (is_relative || first == last ? Trend::Fixed : Trend::Line))
            return std::nullopt;
        const auto read = [&](int end, int64_t position) {
            const auto wanted =
                static_cast<int64_t>(index.number[end]) + (is_relative ? position : 0);
            return std::clamp<int64_t>(wanted, 0, extent_ - 1) - position;
        };
        return read(0, first) == read(1, last) ? std::optional(read(0, first)) : std::nullopt;
    }

    const ir::Kernel& kernel_;
    std::span<const uint32_t> constants_;
    int axis_;
    int64_t extent_;
    std::vector<Value> values_;  // in order, so the root is last
    std::vector<Sample> samples_;
    std::vector<Sample> args_;
};

}  // namespace

std::map<Value, Tap> find_taps(const ir::Kernel& kernel, std::span<const uint32_t> constants,
                               const ir::Extents& domain) {
    std::map<Value, Tap> taps;
    if (domain[kStencilAxes] > 1 || *std::max_element(domain.begin(), domain.end()) > INT32_MAX)
        return taps;
    std::map<std::tuple<int, Value, bool>, std::optional<Shift>> shifts;
    for (Value value = 0; value < kernel.code.size(); value++) {
        const ir::Inst& inst = kernel.code[value];
        if (inst.op != Op::Gather) continue;
        Tap tap;
        int axis = 0;
        for (; axis < kStencilAxes; axis++) {
            if (domain[axis] == 1) continue;
            const bool is_relative = inst.relative[axis] >= 0;
            if (axis >= static_cast<int>(inst.args.size()) ||
                (is_relative && inst.relative[axis] != axis))
                break;
            const auto [at, is_new] = shifts.try_emplace({axis, inst.args[axis], is_relative});
            if (is_new)
                at->second = Index(kernel, constants, axis, domain[axis])
                                 .shift(inst.args[axis], is_relative);
            if (!at->second) break;
            tap[axis] = *at->second;
        }
        if (axis == kStencilAxes) taps.emplace(value, std::move(tap));
    }
    return taps;
}

}  // namespace freshet::codegen::gpu
