#include "devices/cpu/fusion/binding.h"

#include "devices/cpu/machine.h"
#include "devices/cpu/transfer.h"

namespace freshet::cpu {
namespace {

constexpr size_t kLongestPeriod = 12;

bool have_same_planes(const Schedule& schedule, const Step& a, const Step& b) {
    const std::span<const uint32_t> stores = schedule.stores_of(a);
    return a.call->kernel == b.call->kernel && a.call->views.empty() && b.call->views.empty() &&
           std::equal(stores.begin(), stores.end(), schedule.stores_of(b).begin());
}

}  // namespace

Binding::Binding(Engine& engine, const Schedule& schedule)
    : calls_(schedule.steps.size()),
      engine_(engine),
      schedule_(schedule),
      tables_(schedule.stores.size()),
      planes_(schedule.steps.size()),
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

std::vector<Plane> Binding::planes_of(const Step& step) const {
    std::vector<Plane> planes;
    planes.reserve(step.call->operands.size());
    for (const uint32_t store : schedule_.stores_of(step)) {
        const runtime::Operand& operand = step.call->operands[planes.size()];
        Plane& plane = planes.emplace_back();
        if (buffers_[store]) buffers_[store]->describe(plane, operand.view);
        if (tables_[store].empty()) continue;
        const Box view = operand.box();
        plane.base -= view.lo[schedule_.axis] * plane.stride[schedule_.axis];
        plane.rows[schedule_.axis] = tables_[store].data() + view.lo[schedule_.axis];
    }
    return planes;
}

void Binding::bind(bool has_whole_rows) {
    const std::vector<Step>& steps = schedule_.steps;
    for (size_t k = 0; k < steps.size(); k++) {
        const Step& step = steps[k];
        engine_.prepare(calls_[k], *step.call);
        // Time steps use the same stores again and again, so they can share their planes.
        size_t twin = k > kLongestPeriod ? k - kLongestPeriod : 0;
        while (twin < k && !have_same_planes(schedule_, steps[twin], step)) twin++;
        if (twin == k) calls_[k].planes = planes_of(step);
        planes_[k] = twin == k ? calls_[k].planes.data() : planes_[twin];
        if (step.call->kernel->reduces) reductions_[k] = std::make_unique<Reduction>(calls_[k]);
    }
    std::vector<const PlaneBuffer*> streamed(buffers_.size());
    size_t streamed_bytes = 0;
    for (size_t store = 0; store < buffers_.size(); store++) {
        if (!buffers_[store]) continue;
        if (schedule_.stores[store].is_written) buffers_[store]->forget_contents();
        if (!tables_[store].empty()) continue;
        streamed[store] = buffers_[store].get();
        streamed_bytes += buffers_[store]->bytes();
    }
    const bool is_cached = streamed_bytes < this_machine().shared_cache / 2;
    prefetches_ = has_whole_rows && !is_cached ? share_prefetches(schedule_, streamed)
                                               : std::vector<Prefetch>(steps.size());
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
