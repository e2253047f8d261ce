#include "devices/cpu/fusion/compounds.h"

namespace freshet::cpu {

using runtime::Batch;
using runtime::Call;
using runtime::Operand;

void JoinedCalls::start(Batch batch) {
    batch_ = batch;
    calls_.clear();
    joined_in_use_ = 0;
}

const Call* JoinedCalls::at(size_t index) {
    if (index < calls_.size()) return calls_[index].first;
    const size_t first = members(index);
    if (first == batch_.size()) return nullptr;
    const Batch rest = batch_.subspan(first);
    for (const runtime::Kernel* compound : rest[0]->kernel->compounds) {
        const size_t count = compound->ir.members.size();
        if (count > rest.size()) continue;
        const Batch calls = rest.first(count);
        if (match(*compound, calls) && is_safe(*compound, calls))
            return calls_.emplace_back(&join(*compound, calls), first + count).first;
    }
    return calls_.emplace_back(rest[0], first + 1).first;
}

/// Whether the calls are the members, wired as they are. It sets `wires_`.
bool JoinedCalls::match(const runtime::Kernel& compound, Batch calls) {
    wires_.assign(compound.ir.slots.size(), nullptr);
    for (size_t k = 0; k < calls.size(); k++) {
        const Call& call = *calls[k];
        const ir::Member& member = compound.ir.members[k];
        if (call.domain != calls[0]->domain || call.region != calls[0]->region ||
            engine_.fingerprint(*call.kernel) != member.fingerprint) {
            return false;
        }
        for (size_t slot = 0; slot < member.wires.size(); slot++) {
            const Operand& operand = call.operands[slot];
            if (member.wires[slot] >= wires_.size()) wires_.resize(member.wires[slot] + 1);
            const Operand*& known = wires_[member.wires[slot]];
            if (known == nullptr) {
                known = &operand;
            } else if (known->value != operand.value ||
                       ((known->view || operand.view) && known->box() != operand.box())) {
                return false;
            }
        }
    }
    return true;
}

/// Whether the compound, wired by `match`, does all that the calls would.
bool JoinedCalls::is_safe(const runtime::Kernel& compound, Batch calls) const {
    const auto is_made_here = [&](const runtime::Value* value) {
        return value != nullptr && !value->buffer &&
               std::any_of(wires_.begin() + compound.reads, wires_.end(),
                           [&](const Operand* written) {
                               return written != nullptr && written->value == value;
                           });
    };
    const bool has_float_indices = engine_.traits(compound).has_float_indices;
    for (size_t wire = 0; wire < wires_.size(); wire++) {
        const Operand* operand = wires_[wire];
        if (operand == nullptr) continue;
        if (is_made_here(wire < compound.reads ? operand->value : operand->base)) return false;
        if (wire >= compound.ir.slots.size() && runtime::outlives(*operand->value, calls))
            return false;
        // A fault must name the member.
        if (has_float_indices && std::ranges::max(operand->value->extents) > 1 << 24) return false;
    }
    return !compound.reduces || (wires_[0] != nullptr && Reduction::takes_pieces(*calls.back()));
}

const Call& JoinedCalls::join(const runtime::Kernel& compound, Batch calls) {
    if (joined_in_use_ == joined_.size()) joined_.emplace_back();
    Call& call = joined_[joined_in_use_++];
    call.kernel = &compound;
    call.domain = calls[0]->domain;
    call.region = calls[0]->region;
    call.order = calls.back()->order;
    call.last_member = calls.back();
    call.known_footprints.reset();
    call.constants.clear();
    for (const Call* member : calls)
        call.constants.insert(call.constants.end(), member->constants.begin(),
                              member->constants.end());
    call.operands.clear();
    call.views.clear();
    for (size_t slot = 0; slot < compound.ir.slots.size(); slot++) {
        // An accumulator has no plane of its own.
        call.operands.push_back(*wires_[wires_[slot] != nullptr ? slot : 0]);
        if (const Box* view = call.operands.back().view) call.views.push_back(*view);
    }
    return call;
}

}  // namespace freshet::cpu
