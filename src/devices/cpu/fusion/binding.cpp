#include "devices/cpu/fusion/binding.h"

#include "devices/cpu/transfer.h"

namespace freshet::cpu {

Binding::Binding(Engine& engine, const Schedule& schedule)
    : calls(schedule.steps.size()),
      engine_(engine),
      schedule_(schedule),
      tables_(schedule.stores.size()),
      reductions_(schedule.steps.size()) {
    for (const Store& store : schedule.stores) {
        std::shared_ptr<PlaneBuffer>& buffer = buffers_.emplace_back();
        if (store.origin != nullptr) {
            buffer = std::static_pointer_cast<PlaneBuffer>(store.origin->buffer);
        } else if (!schedule.is_elementwise || !store.is_temporary() || store.is_reduced_to) {
            buffer = std::make_shared<PlaneBuffer>(store.like->scalar, store.like->extents);
        }
        if (store.copied != nullptr)
            copy_buffer(*buffer, &PlaneBuffer::of(*store.copied), engine.threads);
    }
}

void Binding::bind() {
    for (size_t k = 0; k < calls.size(); k++) {
        const Step& step = schedule_.steps[k];
        BoundCall& bound = calls[k];
        engine_.prepare(bound, *step.call);
        bound.planes.reserve(step.call->operands.size());
        for (const uint32_t store : schedule_.stores_of(step)) {
            const Box view = step.call->operands[bound.planes.size()].box();
            Plane& plane = bound.planes.emplace_back();
            if (buffers_[store]) plane = buffers_[store]->plane(view);
            if (tables_[store].empty()) continue;
            plane.base -= view.lo[schedule_.axis] * plane.stride[schedule_.axis];
            plane.rows[schedule_.axis] = tables_[store].data() + view.lo[schedule_.axis];
        }
        if (step.call->kernel->reduces) reductions_[k] = std::make_unique<Reduction>(bound);
    }
    for (size_t store = 0; store < buffers_.size(); store++) {
        if (schedule_.stores[store].is_written && buffers_[store])
            buffers_[store]->forget_contents();
    }
}

void Binding::run(size_t step, const Plane* planes, const Box& box) const {
    if (reductions_[step]) return reductions_[step]->add(planes, box);
    Launch launch = calls[step].launch(box);
    launch.planes = planes;
    calls[step].entry(launch);
}

void Binding::commit() {
    for (const std::unique_ptr<Reduction>& reduction : reductions_) {
        if (reduction) reduction->finish();
    }
    for (size_t index = 0; index < buffers_.size(); index++) {
        const Store& store = schedule_.stores[index];
        if (store.holder == store.origin) continue;
        if (store.origin != nullptr) store.origin->buffer.reset();
        if (store.holder != nullptr) store.holder->buffer = buffers_[index];
    }
}

}  // namespace freshet::cpu
