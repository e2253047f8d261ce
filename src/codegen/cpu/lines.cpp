#include "codegen/cpu/lines.h"

#include <algorithm>
#include <cmath>

#include "ir/evaluate.h"

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

std::optional<double> known_factor(const ir::Kernel& kernel, Value value) {
    const ir::Inst& inst = kernel.code[value];
    if (inst.op == Op::Literal) return ir::to_number(inst.type, inst.bits);
    if (inst.op == Op::Constant && kernel.guards &&
        std::ranges::count(kernel.guards->one, inst.index) != 0)
        return 1;
    return std::nullopt;
}

namespace {

constexpr double kSteepest = 4;
constexpr double kShortestPeriod = 63;

using MaybeLine = std::optional<Line>;

class LineFinder {
public:
    explicit LineFinder(const Facts& facts) : facts_(facts), kernel_(facts.kernel) {}

    std::vector<MaybeLine> run() {
        for (Value value = 0; value < kernel_.code.size(); value++) {
            const ir::Inst& inst = kernel_.code[value];
            MaybeLine line;
            if (ir::is_pure(inst.op) && std::ranges::all_of(inst.args, [&](Value arg) {
                    return lines_[arg].has_value();
                })) {
                if (facts_.levels[value] != Level::Trip) {
                    line = Line{};
                } else if (facts_.varies(value) && inst.type != Type::F64) {
                    line = inst.type == Type::Bool ? decide(inst) : follow(inst);
                    if (line && line->slope == 0 && inst.type != Type::Bool) line.reset();
                }
            }
            lines_.push_back(line);
        }
        return std::move(lines_);
    }

private:
    Line arg(const ir::Inst& inst, size_t k) const { return lines_[inst.args[k]].value_or(Line{}); }

    MaybeLine decide(const ir::Inst& inst) const {
        if (inst.op >= Op::And && inst.op <= Op::Not) return Line{};
        if (inst.op < Op::Eq || inst.op > Op::Le) return {};
        const Line a = arg(inst, 0);
        const Line b = arg(inst, 1);
        return (a.slope == 0) != (b.slope == 0) && a.form == Line::Whole && b.form == Line::Whole
                   ? Line{}
                   : MaybeLine();
    }

    MaybeLine follow(const ir::Inst& inst) const {
        if (inst.op == Op::Position) return Line{1};
        if (!ir::is_arithmetic(inst.op)) return {};
        const Line a = arg(inst, 0);
        const std::optional<double> number =
            inst.args.size() > 1 ? known_factor(kernel_, inst.args[1]) : std::nullopt;
        const Line rounded = {a.slope, a.form == Line::Whole ? a.form : Line::FlooredHalf};
        switch (inst.op) {
            case Op::Add: return add(a, inst.args[1], 1, inst.args[0]);
            case Op::Sub: return add(a, inst.args[1], -1, inst.args[0]);
            case Op::Neg: return scale(a, -1);
            case Op::Mul: return scale(a, number);
            case Op::Fma: {
                const MaybeLine product =
                    a.slope == 0 && arg(inst, 1).slope == 0 ? Line{} : scale(a, number);
                return product ? add(*product, inst.args[2], 1, inst.args[0]) : product;
            }
            case Op::Shl: return scale(a, 1U << (static_cast<int64_t>(number.value_or(31)) & 31));
            case Op::Shr:
            case Op::Div:
                return a == Line{1} && ir::is_integer(inst.type) &&
                               number == (inst.op == Op::Div ? 2 : 1)
                           ? Line{1, Line::FlooredHalf}
                           : MaybeLine();
            case Op::And:
                if (!looks_like_mask(kernel_.code[inst.args[1]])) return {};
                [[fallthrough]];
            case Op::Rem:
                return a.form == Line::Whole && arg(inst, 1).slope == 0 &&
                               number.value_or(INFINITY) >= kShortestPeriod
                           ? a
                           : MaybeLine();
            case Op::Min:
            case Op::Max:
                return a.slope == 0 || arg(inst, 1).slope == 0 ? choose(a, arg(inst, 1))
                                                               : MaybeLine();
            case Op::Select: return choose(arg(inst, 1), arg(inst, 2));
            case Op::Convert: return inst.type == Type::F32 ? a : rounded;
            case Op::Floor:
            case Op::Trunc:
            case Op::Index: return rounded;
            default: return {};
        }
    }

    bool looks_like_mask(const ir::Inst& inst) const {
        if (inst.op == Op::Literal) return (inst.bits & (inst.bits + 1)) == 0;
        return inst.op == Op::Add && literal_offset(kernel_, inst.args[1]) == -1;
    }

    bool is_fraction(Value value) const {
        return std::fmod(known_factor(kernel_, value).value_or(0), 1) != 0;
    }

    MaybeLine add(Line a, Value second, int sign, Value first) const {
        const Line b = lines_[second].value_or(Line{});
        if (is_fraction(first) || is_fraction(second)) return {};
        if (b.form != Line::Whole) return a.slope == 0 && sign > 0 ? b : MaybeLine();
        if (a.form != Line::Whole) return b.slope == 0 ? a : MaybeLine();
        return scale(Line{a.slope + sign * b.slope}, 1);
    }

    static MaybeLine scale(Line a, std::optional<double> factor) {
        if (!factor || a.form != Line::Whole || a.slope == 0) return {};
        if (factor == 0.5 && a.slope == 1) return Line{1, Line::Half};
        if (std::fmod(*factor, 1) != 0 || std::abs(*factor * a.slope) > kSteepest) return {};
        return Line{static_cast<int>(*factor * a.slope)};
    }

    /// Of a line and a constant, the line is what holds over a long stretch.
    static MaybeLine choose(Line a, Line b) {
        if (a.slope == 0 || b.slope == 0) return a.slope == 0 ? b : a;
        return a == b ? a : MaybeLine();
    }

    const Facts& facts_;
    const ir::Kernel& kernel_;
    std::vector<MaybeLine> lines_;
};

}  // namespace

std::vector<MaybeLine> find_lines(const Facts& facts) { return LineFinder(facts).run(); }

}  // namespace freshet::codegen::cpu
