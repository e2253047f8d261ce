#include "devices/cpu/fusion/sameness.h"

#include <atomic>
#include <numeric>

#include "devices/cpu/team.h"

namespace freshet::cpu {
namespace {

constexpr int64_t kShortestRun = 8;
constexpr int64_t kSlabsOfATask = 256;

/// Whether `test` holds, for each slab of `buffer`.
template <class Test>
std::vector<char> test_slabs(const PlaneBuffer& buffer, int threads, const Test& test) {
    const int64_t slabs = buffer.extents[buffer.slab_axis()];
    std::vector<char> holds(slabs);
    for_each_task(threads, (slabs + kSlabsOfATask - 1) / kSlabsOfATask,
                  [&](int64_t task, int /*thread*/) {
                      const int64_t end = std::min(slabs, (task + 1) * kSlabsOfATask);
                      for (int64_t slab = task * kSlabsOfATask; slab < end; slab++)
                          holds[slab] = test(slab);
                  });
    return holds;
}

const Ranges& equal_slabs(PlaneBuffer& buffer, int threads) {
    if (buffer.equal_slabs) return *buffer.equal_slabs;
    const std::vector<char> repeats = test_slabs(buffer, threads, [&](int64_t slab) {
        return slab > 0 && buffer.has_equal_slab(slab, buffer, slab - 1);
    });
    Ranges& runs = buffer.equal_slabs.emplace();
    for (int64_t lo = 0, hi = 1; hi <= std::ssize(repeats); hi++) {
        if (hi < std::ssize(repeats) && repeats[hi] != 0) continue;
        if (hi - lo >= kShortestRun) runs.push_back({lo, hi});
        lo = hi;
    }
    return runs;
}

bool has_equal_contents(const PlaneBuffer& a, const PlaneBuffer& b, int threads) {
    if (a.extents != b.extents || a.strides != b.strides) return false;
    const int64_t middle = a.extents[a.slab_axis()] / 2;
    std::atomic<bool> is_equal = a.has_equal_slab(middle, b, middle);
    if (!is_equal) return false;
    test_slabs(a, threads, [&](int64_t slab) {
        if (is_equal && !a.has_equal_slab(slab, b, slab)) is_equal = false;
        return true;
    });
    return is_equal;
}

Ranges intersect(const Ranges& a, const Ranges& b) {
    Ranges both;
    for (size_t i = 0, j = 0; i < a.size() && j < b.size(); a[i].hi < b[j].hi ? i++ : j++) {
        const Range common = {std::max(a[i].lo, b[j].lo), std::min(a[i].hi, b[j].hi)};
        if (common.length() >= kShortestRun) both.push_back(common);
    }
    return both;
}

/// How far from its own position a step reads on the axis, if its slabs depend only on the slabs
/// that it reads. Timing the stores whose slabs those are.
std::optional<int64_t> find_reach(const Schedule& schedule, const Step& step, const Traits& traits,
                                  const Binding& binding, std::vector<bool>& matters) {
    const runtime::Call& call = *step.call;
    const int axis = schedule.axis;
    if ((traits.positions >> axis & 1) != 0 || !call.kernel->is_map() || !call.views.empty() ||
        call.region != Box::of(schedule.extents) || call.domain != schedule.extents) {
        return std::nullopt;
    }
    int64_t farthest = 0;
    for (uint32_t slot = 0; slot < call.kernel->reads; slot++) {
        const uint32_t store = schedule.stores_of(step)[slot];
        const uint8_t followers = traits.reads[slot].followers[axis];
        if (followers == 0 && schedule.stores[store].is_written) return std::nullopt;
        if (followers == 0) continue;
        const int slab_axis = binding.buffer(store)->slab_axis();
        const ir::Reach& reach = call.footprints()[slot][slab_axis];
        if (followers != 1 << slab_axis || reach.follows != axis) return std::nullopt;
        farthest = std::max({farthest, -reach.lo, reach.hi});
        matters[store] = true;
    }
    return farthest;
}

}  // namespace

void share_equal_inputs(const Schedule& schedule, Binding& binding) {
    static std::atomic<uint64_t> last_contents = 0;
    std::vector<size_t> distinct;
    for (size_t index = 0; index < schedule.stores.size(); index++) {
        const Store& store = schedule.stores[index];
        PlaneBuffer& buffer = *binding.buffer(index);
        if (store.is_written || store.origin == nullptr || buffer.slab_axis() != schedule.axis)
            continue;
        const auto twin = std::find_if(distinct.begin(), distinct.end(), [&](size_t earlier) {
            const PlaneBuffer& other = *binding.buffer(earlier);
            return buffer.contents != 0 ? buffer.contents == other.contents
                                        : has_equal_contents(buffer, other, schedule.threads);
        });
        if (twin != distinct.end()) {
            buffer.contents = binding.buffer(*twin)->contents;
            binding.redirect(index, *twin);
        } else {
            if (buffer.contents == 0) buffer.contents = ++last_contents;
            distinct.push_back(index);
        }
        const Ranges& runs = equal_slabs(*binding.buffer(index), schedule.threads);
        if (runs.empty() || !store.takes_row_table) continue;
        std::vector<int> table(store.like->extents[schedule.axis]);
        std::iota(table.begin(), table.end(), 0);
        for (const Range& run : runs) std::fill_n(table.begin() + run.lo, run.length(), run.lo);
        binding.set_row_table(index, std::move(table));
    }
}

Ranges find_quiet_zones(Engine& engine, const Schedule& schedule, const Binding& binding) {
    if (binding.buffer(schedule.slots.back())->slab_axis() != schedule.axis) return {};
    std::vector<bool> matters(schedule.stores.size());
    int64_t margin = 0;
    for (const Step& step : schedule.steps) {
        const auto reach =
            find_reach(schedule, step, engine.traits(*step.call->kernel), binding, matters);
        if (!reach) return {};
        margin = std::max(margin, *reach + std::max(step.lag[schedule.axis], step.trail));
    }
    Ranges zones = {{0, schedule.extents[schedule.axis]}};
    for (size_t store = 0; store < matters.size() && !zones.empty(); store++) {
        if (schedule.stores[store].origin == nullptr || !matters[store]) continue;
        zones = intersect(zones, equal_slabs(*binding.buffer(store), schedule.threads));
    }
    for (Range& zone : zones) zone = {zone.lo + margin, zone.hi - margin};
    std::erase_if(zones, [](const Range& zone) { return zone.length() < kShortestRun; });
    return zones;
}

}  // namespace freshet::cpu
