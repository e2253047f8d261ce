#include <algorithm>
#include <tuple>

#include "ir/passes/list.h"
#include "ir/passes/rewriter.h"

namespace freshet::ir {
namespace {

std::vector<Value> find_effects(const Kernel& kernel) {
    std::vector<bool> is_read(kernel.locals.size());
    for (const Inst& inst : kernel.code) {
        if (inst.op == Op::LocalLoad) is_read[inst.index] = true;
    }
    std::vector<Value> effects;
    for (Value value = 0; value < kernel.code.size(); value++) {
        const Inst& inst = kernel.code[value];
        const bool writes = inst.op >= Op::Store && inst.op <= Op::Push;
        if (writes || inst.op == Op::Barrier ||
            (inst.op == Op::LocalStore && is_read[inst.index])) {
            effects.push_back(value);
        }
    }
    return effects;
}

class Pruner : public Rewriter {
public:
    explicit Pruner(const Kernel& kernel)
        : Rewriter(kernel),
          live_(slice(kernel, structure_, find_effects(kernel))),
          new_local_(kernel.locals.size()) {
        to_.locals.clear();
    }

private:
    Value visit(Value value) override {
        Inst inst = from_.code[value];
        const bool is_inner_marker =
            inst.op == Op::Else || inst.op == Op::EndIf || inst.op == Op::EndLoop;
        if (!live_[value] && !is_inner_marker) {
            const bool opens = inst.op == Op::If || inst.op == Op::Loop;
            return opens ? after(structure_.region(value)) : value + 1;
        }
        if (is_inner_marker || inst.op == Op::Exit) {
            const Region& region = structure_.region(value);
            keep_live(inst, inst.op == Op::EndLoop ? region.phis : region.results);
        } else if (inst.op == Op::Phi || inst.op == Op::Result) {
            inst.index = to_.code.back().op == inst.op ? to_.code.back().index + 1 : 0;
        } else if (inst.op == Op::LocalLoad || inst.op == Op::LocalStore) {
            std::optional<uint32_t>& local = new_local_[inst.index];
            if (!local) local = b_.add_local(from_.locals[inst.index]);
            inst.index = *local;
        }
        inst.args = mapped(inst.args);
        map_[value] = b_.add(std::move(inst));
        return value + 1;
    }

    /// Drops the last operands of `inst` that go to dead `targets`.
    void keep_live(Inst& inst, const std::vector<Value>& targets) const {
        const size_t first = inst.args.size() - targets.size();
        size_t kept = first;
        for (size_t k = 0; k < targets.size(); k++) {
            if (live_[targets[k]]) inst.args[kept++] = inst.args[first + k];
        }
        inst.args.resize(kept);
    }

    std::vector<bool> live_;
    std::vector<std::optional<uint32_t>> new_local_;
};

class IdleStoreRemover : public Rewriter {
public:
    using Rewriter::Rewriter;

private:
    Value visit(Value value) override {
        const Inst& store = from_.code[value];
        if (store.op != Op::Store) return copy(value);
        const Inst& source = from_.code[store.args[0]];
        const Slot& slot = from_.slots[store.index];
        const bool is_idle = from_.params[slot.param].kind == ParamKind::Output &&
                             source.op == Op::Load &&
                             from_.slots[source.index] == Slot{slot.param, slot.component, false};
        return is_idle ? value + 1 : copy(value);
    }
};

bool uses_slot(const Inst& inst) { return inst.op >= Op::Load && inst.op <= Op::Scatter; }

bool comes_before(const Slot& a, const Slot& b) {
    return std::tie(a.written, a.param, a.component) < std::tie(b.written, b.param, b.component);
}

}  // namespace

Kernel prune_code(const Kernel& kernel) { return Pruner(kernel).run(); }

Kernel prune_slots(const Kernel& kernel) {
    Kernel pruned = prune_code(IdleStoreRemover(kernel).run());
    std::vector<Slot> slots;
    for (const Inst& inst : pruned.code) {
        if (uses_slot(inst)) slots.push_back(pruned.slots[inst.index]);
    }
    for (uint32_t param = 0; kernel.has(ParamKind::Reduce) && param < kernel.params.size();
         param++) {
        const ParamKind kind = kernel.params[param].kind;
        if (kind != ParamKind::Input && kind != ParamKind::Reduce) continue;
        for (uint32_t k = 0; k < kernel.params[param].components.size(); k++) {
            slots.push_back({param, k, false});
        }
    }
    std::sort(slots.begin(), slots.end(), comes_before);
    slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
    for (Inst& inst : pruned.code) {
        if (!uses_slot(inst)) continue;
        inst.index =
            std::lower_bound(slots.begin(), slots.end(), pruned.slots[inst.index], comes_before) -
            slots.begin();
    }
    pruned.slots = std::move(slots);
    return pruned;
}

}  // namespace freshet::ir
