#include "ir/compound.h"

#include <map>

#include "ir/text.h"
#include "ir/verify.h"

namespace freshet::ir {
namespace {

/// Copies the members' code as it is: simplifying across them could change a flushed denormal.
class Composer {
public:
    Composer(std::span<const WiredCall> calls, const std::set<uint32_t>& stored) : calls_(calls) {
        for (const WiredCall& call : calls) {
            const Kernel& member = *call.kernel;
            to_.name += (to_.name.empty() ? "" : " + ") + member.name;
            first_params_.push_back(to_.params.size());
            to_.params.insert(to_.params.end(), member.params.begin(), member.params.end());
        }
        to_.file = calls[0].kernel->file;
        to_.line = calls[0].kernel->line;
        to_.folds_approximations = false;
        lay_out_slots(stored);
    }

    Kernel run() {
        for (size_t k = 0; k < calls_.size(); k++) append(k);
        verify(to_, "compose");
        return std::move(to_);
    }

private:
    bool is_accumulator(size_t k, uint32_t slot) const {
        const Kernel& member = *calls_[k].kernel;
        return member.params[member.slots[slot].param].kind == ParamKind::Reduce;
    }

    uint32_t add_slot(size_t k, uint32_t slot) {
        to_.slots.push_back(calls_[k].kernel->slots[slot]);
        to_.slots.back().param += first_params_[k];
        return to_.slots.size() - 1;
    }

    template <class Visit>
    void each_slot(bool written, const Visit& visit) const {
        for (size_t k = 0; k < calls_.size(); k++) {
            for (uint32_t slot = 0; slot < calls_[k].wires.size(); slot++) {
                if (calls_[k].kernel->slots[slot].written == written)
                    visit(k, slot, calls_[k].wires[slot]);
            }
        }
    }

    void lay_out_slots(const std::set<uint32_t>& stored) {
        std::set<uint32_t> made;
        each_slot(true, [&](size_t, uint32_t, uint32_t wire) { made.insert(wire); });
        each_slot(false, [&](size_t k, uint32_t slot, uint32_t wire) {
            if (is_accumulator(k, slot)) {
                accumulators_[slot] = add_slot(k, slot);
            } else if (!made.contains(wire) && !numbers_.contains(wire)) {
                numbers_[wire] = add_slot(k, slot);
            }
        });
        each_slot(true, [&](size_t k, uint32_t slot, uint32_t wire) {
            if (stored.contains(wire) || is_accumulator(k, slot))
                numbers_[wire] = add_slot(k, slot);
        });
        uint32_t next = to_.slots.size();
        for (const uint32_t wire : made) {
            if (!numbers_.contains(wire)) numbers_[wire] = next++;
        }
    }

    void append(size_t k) {
        const Kernel& kernel = *calls_[k].kernel;
        Member member{fingerprint(kernel), {}};
        for (const uint32_t wire : calls_[k].wires) member.wires.push_back(numbers_.at(wire));
        std::vector<Value> renamed;
        for (Inst inst : kernel.code) {
            for (Value& arg : inst.args) arg = renamed[arg];
            renamed.push_back(add(k, member, std::move(inst)));
        }
        for (uint32_t slot = 0; kernel.has(ParamKind::Reduce) && slot < kernel.slots.size();
             slot++) {
            if (!kernel.slots[slot].written && !is_accumulator(k, slot))
                to_.folded.push_back(passed_.at(member.wires[slot]));
        }
        if (kernel.guards) inherit(*kernel.guards);
        to_.constant_words += kernel.constant_words;
        to_.members.push_back(std::move(member));
    }

    /// They hold wherever the member's variant was chosen, and code generators rely on them.
    void inherit(const Guards& guards) {
        Guards& own = to_.guards ? *to_.guards : to_.guards.emplace();
        for (const uint32_t word : guards.whole) own.whole.push_back(to_.constant_words + word);
        for (const uint32_t word : guards.one) own.one.push_back(to_.constant_words + word);
    }

    Value add(size_t k, const Member& member, Inst inst) {
        if (inst.op == Op::Constant) inst.index += to_.constant_words;
        if (inst.op == Op::Load && is_accumulator(k, inst.index)) {
            inst.index = accumulators_.at(inst.index);
        } else if (inst.op >= Op::Load && inst.op <= Op::Store) {
            inst.index = member.wires[inst.index];
            if (inst.op == Op::Store) passed_[inst.index] = inst.args[0];
            const bool is_dropped = inst.op != Op::Store || inst.index >= to_.slots.size();
            if (passed_.contains(inst.index) && is_dropped) return passed_[inst.index];
        }
        to_.code.push_back(std::move(inst));
        return to_.code.size() - 1;
    }

    std::span<const WiredCall> calls_;
    Kernel to_;
    std::vector<uint32_t> first_params_;         // by member
    std::map<uint32_t, uint32_t> numbers_;       // for each of the caller's wires: Member::wires
    std::map<uint32_t, uint32_t> accumulators_;  // for each slot of the reduction that reads one
    std::map<uint32_t, Value> passed_;           // what each of Member::wires holds
};

}  // namespace

Kernel compose(std::span<const WiredCall> calls, const std::set<uint32_t>& stored) {
    return Composer(calls, stored).run();
}

uint64_t fingerprint(const Kernel& kernel) { return std::hash<std::string>()(print(kernel)); }

}  // namespace freshet::ir
