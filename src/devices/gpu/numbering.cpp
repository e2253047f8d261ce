#include "devices/gpu/numbering.h"

namespace freshet::devices::gpu {

void Numbering::add(const Call& call, bool shares) {
    const size_t room = slot_count_ + call.operands.size();
    if (slots_.size() < room) {
        slots_.resize(2 * room);
        planes_.resize(2 * room);
    }
    Operand* const planes = planes_.data();
    uint32_t* slot = slots_.data() + slot_count_;
    auto count = static_cast<uint32_t>(plane_count_);
    for (const Operand& operand : call.operands) {
        uint32_t number = operand.value->scratch;
        if (!shares || number >= count || planes[number].value != operand.value) {
            operand.value->scratch = number = count++;
            planes[number] = operand;
        }
        *slot++ = number;
    }
    plane_count_ = count;
    slot_count_ = room;
}

void Numbering::describe(Batch calls, Chain& chain) const {
    const Call& first = *calls[0];
    start_chain(chain, first.domain);
    chain.is_partial = first.region != runtime::Box::of(first.domain);
    chain.stages.resize(calls.size());
    const uint32_t* next = slots_.data();
    for (size_t k = 0; k < calls.size(); k++) {
        const runtime::Kernel& kernel = *calls[k]->kernel;
        codegen::gpu::Stage& stage = chain.stages[k];
        stage.kernel = &kernel.ir;
        stage.planes.assign(next, next + kernel.ir.slots.size());
        next += stage.planes.size();
        for (uint32_t slot = 0; slot < stage.planes.size(); slot++) {
            if (stage.planes[slot] < chain.planes.size()) continue;
            const Operand& operand = planes_[stage.planes[slot]];
            codegen::gpu::Plane& plane = add_plane(chain, first.domain, operand);
            plane.is_computed = slot >= kernel.reads;
            plane.is_stored = plane.is_computed && (calls.size() == 1 || kernel.reduces ||
                                                    outlives(*operand.value, calls));
        }
    }
}

}  // namespace freshet::devices::gpu
