#include "codegen/gpu/body.h"

#include <algorithm>

#include "codegen/gpu/dialect.h"
#include "codegen/gpu/extremes.h"

namespace freshet::codegen::gpu {
namespace {

using ir::Op;
using ir::Value;

constexpr int kExactFloats = 1 << 24;
constexpr Value kLongestUnrolled = 48;

/// The runtime copies planes of any type with kernels for unsigned integers of their size.
std::string recast(ir::Scalar from, ir::Scalar to, std::string value) {
    if (from == to) return value;
    if (from == ir::Scalar::F32) value = fmt::format("fr_bits({})", value);
    return fmt::format("{}({})", to == ir::Scalar::F32 ? "fr_f32" : fmt::format("({})", c_type(to)),
                       value);
}

class BodyWalker : public Walker {
public:
    BodyWalker(Source& source, uint32_t stage, const Bindings& bindings)
        : Walker(*source.chain.stages[stage].kernel, source.out),
          source_(source),
          stage_(stage),
          planes_(source.chain.stages[stage].planes),
          bindings_(bindings) {
        if (bindings.cells > 0) dependences_ = ir::find_dependences(kernel_);
    }

    void write() {
        for (size_t k = 0; k < kernel_.locals.size(); k++) {
            const ir::Local& local = kernel_.locals[k];
            if (local.shared) {
                source_.shared(fmt::format("local{}", k), c_type(local.type),
                               local.length * (local.type == ir::Type::F64 ? 8 : 4));
            } else {
                out_.line("{} local{}[{}] = {{0}};", c_type(local.type), k, local.length);
            }
        }
        walk();
    }

private:
    /// Whether a value is an array, with an element for each cell.
    bool varies(Value value) const {
        return !dependences_.empty() && (dependences_[value] & ir::kOnX) != 0;
    }

    std::string name(Value value) const override {
        return Walker::name(value) + (varies(value) ? "[e]" : "");
    }

    std::string each_cell(bool is_needed) const {
        return is_needed ? fmt::format("for (int e = 0; e < {}; e++) ", bindings_.cells) : "";
    }

    void visit(Value value) override {
        const ir::Inst& inst = kernel_.code[value];
        if (source_.target.has_nan_extremes && dependences_.empty() && extremes_.is_test(value)) {
            return extremes_.write(value, out_);
        }
        if (!varies(value) || !ir::is_arithmetic(inst.op)) return Walker::visit(value);
        define_each(value, expression(inst, names(inst.args)));
    }

    std::vector<std::string> names(const std::vector<Value>& values) const {
        std::vector<std::string> list;
        list.reserve(values.size());
        for (const Value value : values) list.push_back(name(value));
        return list;
    }

    void define_each(Value value, std::string_view expression) {
        if (!varies(value)) return define(value, expression);
        declare(value, Walker::name(value));
        out_.line("{}{} = {};", each_cell(true), name(value), expression);
    }

    void declare(Value value, const std::string& variable) {
        out_.line("{} {}{};", type_of(value), variable,
                  varies(value) ? fmt::format("[{}]", bindings_.cells) : "");
    }

    void assign_each(const std::vector<Value>& targets, const ir::Inst& from, size_t first,
                     std::string_view prefix) {
        for (size_t k = 0; k < targets.size(); k++) {
            out_.line("{}{}{} = {};", each_cell(varies(targets[k])), prefix, name(targets[k]),
                      name(from.args[first + k]));
        }
    }

    void visit_control(Value value) override {
        if (dependences_.empty()) return Walker::visit_control(value);
        const ir::Inst& inst = kernel_.code[value];
        const ir::Region& region = structure_.region(value);
        if (value == region.begin) {
            for (const Value result : region.results) declare(result, Walker::name(result));
        }
        if (inst.op == Op::If || inst.op == Op::Exit) out_.line("if ({}) {{", name(inst.args[0]));
        if (inst.op == Op::Loop || inst.op == Op::EndLoop) {
            if (inst.op == Op::EndLoop) assign_each(region.phis, inst, 0, "next_");
            for (const Value phi : region.phis) {
                if (inst.op == Op::Loop) {
                    declare(phi, Walker::name(phi));
                    declare(phi, "next_" + Walker::name(phi));
                }
                out_.line(
                    "{}{} = {};", each_cell(varies(phi)), name(phi),
                    inst.op == Op::Loop ? name(kernel_.code[phi].args[0]) : "next_" + name(phi));
            }
            if (inst.op == Op::Loop && region.end - region.begin <= kLongestUnrolled)
                out_.line("#pragma unroll {}", bindings_.cells == 1 ? 32 : 4);
            out_.add(inst.op == Op::Loop ? "for (;;) {" : "}");
        } else if (inst.op != Op::If) {
            assign_each(region.results, inst, inst.op == Op::Exit ? 1 : 0, "");
            if (inst.op == Op::Exit) out_.add("break;");
            out_.add(inst.op == Op::Else ? "} else {" : "}");
        }
    }

    /// See the note on `zero` in dialect.cpp.
    bool is_clamp_to_zero(const ir::Inst& inst) const {
        if (inst.type != ir::Type::I32 || (inst.op != Op::Max && inst.op != Op::Select))
            return false;
        return std::any_of(inst.args.begin(), inst.args.end(), [&](Value arg) {
            const Op op = kernel_.code[arg].op;
            return op == Op::Min || op == Op::Select || op == Op::Result;
        });
    }

    std::string expression(const ir::Inst& inst,
                           const std::vector<std::string>& operands) const override {
        const auto plainly = [](const std::string& literal) { return literal; };
        if (const auto quick = quick_remainder(inst, operands[0], plainly)) return *quick;
        const ir::Type from = kernel_.code[inst.args[0]].type;
        if (is_clamp_to_zero(inst) && std::count(operands.begin(), operands.end(), "0") > 0) {
            std::vector<std::string> hidden = operands;
            std::replace(hidden.begin(), hidden.end(), std::string("0"), std::string("(int)zero"));
            return expression(inst, hidden);
        }
        std::string text = spell(source_.target.dialect, inst, from, operands);
        return text.empty() ? Walker::expression(inst, operands) : text;
    }

    void visit_access(Value value) override {
        const ir::Inst& inst = kernel_.code[value];
        switch (inst.op) {
            case Op::Constant:
                return define(value, source_.constant(stage_, inst.index, inst.type));
            case Op::Position:
                return define_each(value, fmt::format("({}){}", c_type(inst.type),
                                                      bindings_.position[inst.index]));
            case Op::Load:
            case Op::Gather: {
                std::string read = bindings_.read(value);
                if (read.empty()) read = gather(inst);
                return define_each(value,
                                   recast(plane_of(inst).scalar, kernel_.scalar(inst.index), read));
            }
            case Op::Store:
                if (!bindings_.result) return;
                return out_.line("{}{} = {};", each_cell(bindings_.cells > 0),
                                 bindings_.result(inst.index), written(inst));
            case Op::Scatter: return scatter(inst);
            case Op::Push:
                if (bindings_.push) bindings_.push(inst.index, names(inst.args));
                return;
            case Op::LocalLoad: return define(value, element(inst));
            case Op::LocalStore: {
                const bool is_shared = kernel_.locals[inst.index].shared;
                return out_.line("{}{} = {};",
                                 is_shared ? fmt::format("if ({}) ", bindings_.is_member) : "",
                                 element(inst), name(inst.args[1]));
            }
            default: return out_.add("fr_barrier();");
        }
    }

    const Plane& plane_of(const ir::Inst& inst) const {
        return source_.chain.planes[planes_[inst.index]];
    }

    std::string written(const ir::Inst& inst) const {
        return recast(kernel_.scalar(inst.index), plane_of(inst).scalar, name(inst.args[0]));
    }

    /// The first plane of the same argument. Using its sizes lets the components share an index.
    uint32_t leading_plane(uint32_t slot) const {
        const auto first = std::find_if(
            kernel_.slots.begin(), kernel_.slots.end(),
            [&](const ir::Slot& other) { return other.param == kernel_.slots[slot].param; });
        return planes_[first - kernel_.slots.begin()];
    }

    std::string element(const ir::Inst& inst) const {
        return fmt::format("local{}[max(min({}, {}), 0)]", inst.index, name(inst.args[0]),
                           kernel_.locals[inst.index].length - 1);
    }

    /// The coordinate on one axis of a Gather or Scatter, not yet clamped.
    std::string coordinate(const ir::Inst& inst, int axis, Value given) {
        if (inst.relative[axis] < 0) {
            const uint8_t is_long = plane_of(inst).long_axes;
            if ((inst.from_float & is_long & (1 << axis)) != 0) {
                out_.line("if ({} >= {}) *{} = {};", name(given), kExactFloats,
                          source_.own_buffer(kFaultBuffer, "fault", "unsigned"),
                          source_.number(kFaultNumber, "culprit"));
            }
            return name(given);
        }
        const std::string& position = bindings_.position[inst.relative[axis]];
        const std::optional<int> literal = literal_of(kernel_, given);
        if (literal == 0) return position;
        if (source_.chain.is_wide) return fmt::format("(fr_int){} + {}", position, name(given));
        // Positions are below kNarrowLimit, so a greater offset reads the same and might overflow.
        if (literal && *literal <= kNarrowLimit)
            return fmt::format("{} + {}", position, name(given));
        return fmt::format("{} + min({}, {})", position, name(given), kNarrowLimit);
    }

    std::string gather(const ir::Inst& inst) {
        const uint32_t plane = leading_plane(inst.index);
        const bool spans_domain = source_.chain.planes[plane].spans_domain;
        Coordinates at = {"0", "0", "0", "0"};
        for (size_t axis = 0; axis < inst.args.size(); axis++) {
            const std::string wanted = coordinate(inst, axis, inst.args[axis]);
            const bool is_inside = wanted == "0" || (plane_of(inst).safe_axes >> axis & 1) != 0 ||
                                   (spans_domain && wanted == bindings_.position[axis]);
            at[axis] = is_inside
                           ? wanted
                           : fmt::format("fr_clamp({}, {})", wanted, source_.extent(plane, axis));
        }
        // Signed arithmetic cannot wrap, so the compiler may follow it through a loop.
        const std::string index =
            fmt::format("({})({})", plane_of(inst).safe_axes != 0 ? "fr_int" : "fr_uint",
                        source_.index(plane, at));
        const Plane& facts = plane_of(inst);
        if (facts.record_words == 0)
            return fmt::format("{}[{}]", source_.plane(planes_[inst.index]), index);
        const int width = std::min<int>(facts.record_words, 4);
        return recast(
            ir::Scalar::U32, facts.scalar,
            fmt::format("((const FR_GLOBAL uint{}*){})[{} * {} + {}].{}", width,
                        source_.plane(plane), index, facts.record_words / width,
                        facts.record_word / width, kAxisNames[facts.record_word % width]));
    }

    void scatter(const ir::Inst& inst) {
        if (!bindings_.scatter) return;
        Coordinates at = {"0", "0", "0", "0"};
        std::string is_inside = bindings_.is_member;
        out_.add("{");
        for (size_t axis = 0; axis + 1 < inst.args.size(); axis++) {
            at[axis] = fmt::format("to_{}", kAxisNames[axis]);
            out_.line("const fr_int {} = {};", at[axis],
                      coordinate(inst, axis, inst.args[axis + 1]));
            is_inside += fmt::format(" && (fr_uint){} < (fr_uint){}", at[axis],
                                     source_.extent(planes_[inst.index], axis));
        }
        out_.line("if ({}) {{", is_inside);
        bindings_.scatter(inst.index, at, written(inst));
        out_.add("}");
        out_.add("}");
    }

    Source& source_;
    uint32_t stage_;
    const std::vector<uint32_t>& planes_;
    const Bindings& bindings_;
    std::vector<uint8_t> dependences_;  // only in lockstep
    ExtremeTests extremes_{kernel_, [this](Value value) { return name(value); }};
};

}  // namespace

void write_body(Source& source, uint32_t stage, const Bindings& bindings) {
    BodyWalker(source, stage, bindings).write();
}

bool may_fault(const Chain& chain, const Stage& stage) {
    const std::vector<ir::Inst>& code = stage.kernel->code;
    return std::any_of(code.begin(), code.end(), [&](const ir::Inst& inst) {
        return inst.from_float != 0 &&
               (inst.from_float & chain.planes[stage.planes[inst.index]].long_axes) != 0;
    });
}

bool tolerates_junk(const Chain& chain, const Stage& stage) {
    const ir::Kernel& kernel = *stage.kernel;
    return !kernel.has(Op::Loop) && !kernel.has(Op::Scatter) && !kernel.has(Op::Push) &&
           !may_fault(chain, stage);
}

bool runs_in_lockstep(const Chain& chain, const Stage& stage) {
    return runs_in_lockstep(*stage.kernel) && !may_fault(chain, stage);
}

bool runs_in_lockstep(const ir::Kernel& kernel) {
    if (!kernel.has(Op::Loop) || !kernel.locals.empty() || kernel.has(Op::Scatter) ||
        kernel.has(Op::Push) || kernel.has(Op::Barrier)) {
        return false;
    }
    const std::vector<uint8_t> dependences = ir::find_dependences(kernel);
    for (Value value = 0; value < kernel.code.size(); value++) {
        const Op op = kernel.code[value].op;
        if ((op == Op::If || op == Op::Exit) && (dependences[value] & ir::kOnX) != 0) return false;
    }
    return true;
}

int instruction_count(const ir::Kernel& kernel, const ir::Inst& inst) {
    const int precision = inst.type == ir::Type::F64 ? 2 : 1;
    if (inst.op == Op::Rsqrt) return 4 * precision;
    if (ir::is_approximate(inst.op)) return (inst.op == Op::Pow ? 60 : 24) * precision;
    switch (inst.op) {
        case Op::Literal:
        case Op::Constant:
        case Op::Load:
        case Op::Store:
        case Op::Neg:
        case Op::Abs:
        case Op::Bitcast:
        case Op::Phi:
        case Op::Result: return 0;
        case Op::Div:
        case Op::Sqrt: return 10 * precision;
        case Op::Rem: return divides_by_power_of_two(kernel, inst) ? 5 * precision : 24;
        case Op::Gather:
        case Op::Scatter: return 2 + 2 * static_cast<int>(inst.args.size());
        case Op::Min:
        case Op::Max: return 2;
        default: return precision;
    }
}

int instruction_count(const ir::Kernel& kernel) {
    constexpr int kTrips = 8;
    int total = 0;
    int loops = 0;
    for (const ir::Inst& inst : kernel.code) {
        loops += (inst.op == Op::Loop ? 1 : 0) - (inst.op == Op::EndLoop ? 1 : 0);
        total += instruction_count(kernel, inst) * (loops > 0 ? kTrips : 1);
    }
    return total;
}

std::optional<int> literal_of(const ir::Kernel& kernel, Value value) {
    const ir::Inst& inst = kernel.code[value];
    if (inst.op != Op::Literal) return std::nullopt;
    return static_cast<int32_t>(inst.bits);
}

}  // namespace freshet::codegen::gpu
