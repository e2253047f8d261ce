#include "devices/cpu/fusion/prefetch.h"

namespace freshet::cpu {

std::vector<Prefetch> share_prefetches(const Schedule& schedule,
                                       const std::vector<const PlaneBuffer*>& buffers) {
    std::vector<size_t> stores;
    for (size_t index = 0; index < buffers.size(); index++) {
        const Timing& timing = schedule.stores[index].timing[schedule.axis];
        const bool is_streamed = buffers[index] != nullptr &&
                                 buffers[index]->extents == schedule.extents &&
                                 timing.first_use <= timing.last_use;
        if (is_streamed) stores.push_back(index);
    }
    std::vector<size_t> steps;
    for (size_t index = 0; index < schedule.steps.size(); index++) {
        const runtime::Call& call = *schedule.steps[index].call;
        const bool is_large =
            2 * runtime::count(call.region.extents()) > runtime::count(schedule.extents);
        if (call.kernel->is_map() && is_large && call.operands.size() <= kMostPrefetchingSlots)
            steps.push_back(index);
    }
    std::vector<Prefetch> shares(schedule.steps.size());
    // With few steps memory is never idle, and the processor's own prefetcher does better.
    const size_t served = stores.size() < steps.size() ? stores.size() : 0;
    for (size_t k = 0; k < served; k++) {
        const size_t store = stores[k];
        const size_t first = k * steps.size() / served;
        const size_t last = (k + 1) * steps.size() / served;
        for (size_t at = first; at < last; at++) {
            const int64_t lead = schedule.steps[steps[at]].lag[schedule.axis] + schedule.stride -
                                 schedule.stores[store].timing[schedule.axis].first_use;
            const auto parts = static_cast<int64_t>(last - first);
            const int64_t pace = (16 * buffers[store]->strides[0] + parts - 1) / parts;
            shares[steps[at]] = {buffers[store], lead, pace * static_cast<int64_t>(at - first),
                                 std::min<int64_t>(pace, kLongestPace)};
        }
    }
    return shares;
}

}  // namespace freshet::cpu
