#include "ir/widen.h"

#include "ir/passes/rewriter.h"

namespace freshet::ir {
namespace {

class Widener : public Rewriter {
public:
    Widener(const Kernel& kernel, const Placement& placement)
        : Rewriter(kernel), place_(placement), reads_(placement.reads.size()) {
        to_.guards.reset();
        to_.folds_approximations = false;
        to_.slots.clear();
        // Each slot gets a parameter of its own, since their views may differ.
        for (uint32_t slot = 0; slot < reads_; slot++) {
            const bool is_loaded = param_of(slot).rank == 0 && is_in_place(place_.reads[slot]);
            add_slot(slot, is_loaded ? ParamKind::Input : ParamKind::Gather);
        }
        for (const ParamKind kind : {ParamKind::Input, ParamKind::Output}) {
            if (kind == ParamKind::Input && !place_.keeps_the_rest) continue;
            for (uint32_t slot = reads_; slot < kernel.slots.size(); slot++) add_slot(slot, kind);
        }
    }

private:
    const Param& param_of(uint32_t slot) const { return from_.params[from_.slots[slot].param]; }
    bool is_in_place(const Placement::Part& read) const {
        return read.extents == place_.written.extents && read.lo == place_.origin;
    }

    void add_slot(uint32_t like, ParamKind kind) {
        to_.slots.push_back(
            {static_cast<uint32_t>(to_.params.size()), 0, kind == ParamKind::Output});
        Param& param =
            to_.params.emplace_back(Param{param_of(like).name, kind, {from_.scalar(like)}});
        if (kind != ParamKind::Gather) return;
        param.rank = kAxes;
        while (param.rank > 1 && place_.reads[like].extents[param.rank - 1] == 1) param.rank--;
    }

    Value integer(int64_t number) { return b_.literal(Type::I32, static_cast<double>(number)); }
    Value plus(Value value, int64_t number) { return b_.op(Op::Add, {value, integer(number)}); }
    Value position(int axis) { return b_.position(Type::I32, axis); }
    Value clamp(Value value, int64_t lo, int64_t hi) {
        return b_.op(Op::Min, {b_.op(Op::Max, {value, integer(lo)}), integer(hi)});
    }

    Value visit(Value value) override {
        const Inst& inst = from_.code[value];
        if (inst.op == Op::Position && place_.origin[inst.index] != 0) {
            map_[value] =
                b_.convert(inst.type, plus(position(inst.index), -place_.origin[inst.index]));
        } else if (inst.op == Op::Gather ||
                   (inst.op == Op::Load && !is_in_place(place_.reads[inst.index]))) {
            Inst gather = {.op = Op::Gather, .type = inst.type, .index = inst.index};
            for (uint32_t axis = 0; axis < to_.params[to_.slots[inst.index].param].rank; axis++)
                gather.args.push_back(inst.op == Op::Load ? follow(gather, axis)
                                                          : locate(inst, gather, axis));
            map_[value] = b_.add(std::move(gather));
        } else if (inst.op == Op::Store && place_.keeps_the_rest) {
            const Value stored = mapped(inst.args[0]);
            const Value old =
                b_.add({.op = Op::Load, .type = b_.type(stored), .index = inst.index});
            b_.add({.op = Op::Store,
                    .index = static_cast<uint32_t>(inst.index + from_.slots.size() - reads_),
                    .args = {b_.op(Op::Select, {is_written(), stored, old})}});
        } else {
            copy(value);
        }
        return value + 1;
    }

    /// A coordinate for a Load. A view at the far end is taken to lie just past the near one, as it
    /// does when a periodic border is copied.
    Value follow(Inst& gather, int axis) {
        const Placement::Part& read = place_.reads[gather.index];
        const int64_t extent = read.extents[axis];
        const int64_t offset = read.lo[axis] - place_.origin[axis];
        if (extent == place_.domain[axis] && 2 * std::abs(offset) > extent) {
            return b_.op(Op::Rem, {plus(position(axis), offset < 0 ? offset + extent : offset),
                                   integer(extent)});
        }
        gather.relative[axis] = static_cast<int8_t>(axis);
        return integer(offset);
    }

    /// A coordinate for a Gather.
    Value locate(const Inst& old, Inst& gather, size_t axis) {
        const Placement::Part& read = place_.reads[gather.index];
        if (axis >= old.args.size()) return integer(read.lo[axis]);
        Value at = mapped(old.args[axis]);
        const int8_t follows = old.relative[axis];
        const bool is_whole = read.lo[axis] == 0 && read.hi[axis] == read.extents[axis] &&
                              (read.extents[axis] == place_.domain[axis] ||
                               !falls_short(read.extents, place_.domain));
        if (follows >= 0 && (!is_whole || place_.origin[follows] != 0))
            at = plus(clamp(at, -2 * kLongestWidenedAxis, 2 * kLongestWidenedAxis),
                      -place_.origin[follows]);
        if (is_whole) {
            gather.relative[axis] = follows;
            return at;
        }
        if (follows >= 0) at = b_.op(Op::Add, {position(follows), at});
        return plus(clamp(at, 0, read.hi[axis] - read.lo[axis] - 1), read.lo[axis]);
    }

    Value is_written() {
        const Placement::Part& part = place_.written;
        Value holds = b_.literal(Type::Bool, 1);
        for (int axis = 0; axis < kAxes; axis++) {
            const int64_t length = part.hi[axis] - part.lo[axis];
            if (length == part.extents[axis]) continue;
            const Value within = b_.convert(Type::U32, plus(position(axis), -part.lo[axis]));
            holds = b_.op(
                Op::And,
                {holds,
                 b_.op(Op::Lt, {within, b_.literal(Type::U32, static_cast<double>(length))})});
        }
        return holds;
    }

    const Placement& place_;
    uint32_t reads_;
};

}  // namespace

Kernel widen(const Kernel& kernel, const Placement& placement) {
    return Widener(kernel, placement).run();
}

}  // namespace freshet::ir
