#include "devices/cpu/fusion/strips.h"

#include <utility>

#include "devices/cpu/alone.h"
#include "devices/cpu/team.h"

namespace freshet::cpu {
namespace {

/// Strips are long if they then still fit the first-level cache.
constexpr int64_t kShortStrip = Reduction::kPiece;
constexpr int64_t kLongStrip = 2 * kShortStrip;
constexpr int64_t kMostStripBytes = 24 << 10;
constexpr int64_t kLine = 64;
/// Each temporary's scratch holds a strip of doubles, and starts in another cache set.
constexpr int64_t kScratchBytes = kLongStrip * 8 + 5 * kLine;
constexpr int64_t kWorkOfATask = 8'000'000;

/// The strips of a domain, in row-major order: parts of one row, or several whole rows.
class Strips {
public:
    Strips(const Extents& domain, int64_t length)
        : domain_(domain),
          size_{std::min(domain[0], length), std::max<int64_t>(length / domain[0], 1), 1, 1} {}

    int64_t count() const {
        int64_t strips = 1;
        for (int axis = 0; axis < kAxes; axis++) strips *= along(axis);
        return strips;
    }

    Box at(int64_t index) const {
        Box box;
        for (int axis = 0; axis < kAxes; index /= along(axis++))
            box.lo[axis] = index % along(axis) * size_[axis];
        return completed(box);
    }

    /// After the last strip comes the first.
    Box after(Box box) const {
        for (int axis = 0; axis < kAxes; axis++) {
            box.lo[axis] = box.hi[axis] < domain_[axis] ? box.hi[axis] : 0;
            if (box.lo[axis] != 0) break;
        }
        return completed(box);
    }

private:
    int64_t along(int axis) const { return (domain_[axis] + size_[axis] - 1) / size_[axis]; }

    Box completed(Box box) const {
        for (int axis = 0; axis < kAxes; axis++)
            box.hi[axis] = std::min(box.lo[axis] + size_[axis], domain_[axis]);
        return box;
    }

    Extents domain_;
    Extents size_;
};

/// One thread's planes, with the temporaries in its scratch.
class Scratch {
public:
    Scratch(const Schedule& schedule, const Binding& binding, const Extents& domain, char* memory) {
        for (size_t step = 0; step < schedule.steps.size(); step++) {
            planes_.insert(planes_.end(), binding.planes(step).begin(), binding.planes(step).end());
        }
        if (domain != schedule.extents) flatten(planes_);
        for (size_t slot = 0; slot < planes_.size(); slot++) {
            const uint32_t store = schedule.slots[slot];
            if (binding.buffer(store) != nullptr) continue;
            const auto size =
                static_cast<int64_t>(ir::size_of(schedule.stores[store].like->scalar));
            planes_[slot] = {nullptr,
                             {size, size * domain[0]},
                             {domain[0], domain[1], domain[2], domain[3]},
                             {}};
            temporaries_.emplace_back(&planes_[slot], memory + store * kScratchBytes);
        }
    }

    void move_to(const Box& strip) {
        for (const auto& [plane, memory] : temporaries_) {
            plane->base = memory - strip.lo[0] * plane->stride[0] - strip.lo[1] * plane->stride[1];
        }
    }

    const Plane* planes(const Step& step) const { return planes_.data() + step.first_slot; }

private:
    std::vector<Plane> planes_;
    std::vector<std::pair<Plane*, char*>> temporaries_;
};

}  // namespace

void run_strips(Engine& engine, const Schedule& schedule, Binding& binding) {
    const int64_t scratch_bytes = std::ssize(schedule.stores) * kScratchBytes;
    const Block memory(scratch_bytes * engine.threads);
    binding.bind(true);

    int64_t work = 0;
    bool is_flat = true;
    for (const Step& step : schedule.steps) {
        work += engine.work(*step.call);
        is_flat = is_flat && can_flatten(*step.call, engine.traits(*step.call->kernel));
    }
    const Extents domain =
        is_flat ? Extents{runtime::count(schedule.extents), 1, 1, 1} : schedule.extents;

    int64_t element_bytes = 0;
    for (const Store& store : schedule.stores) {
        if (store.like->extents == schedule.extents)
            element_bytes += static_cast<int64_t>(ir::size_of(store.like->scalar));
    }
    const Strips strips(domain,
                        element_bytes * kLongStrip <= kMostStripBytes ? kLongStrip : kShortStrip);
    const int threads = engine.threads_for(work);
    const int64_t tasks = threads * std::clamp<int64_t>(work / threads / kWorkOfATask, 1, 16);
    for_each_task(threads, tasks, [&](int64_t task, int thread) {
        Scratch scratch(schedule, binding, domain, memory.data() + thread * scratch_bytes);
        const int64_t first = strips.count() * task / tasks;
        Box next = strips.at(first);
        for (int64_t left = strips.count() * (task + 1) / tasks - first; left > 0; left--) {
            const Box strip = std::exchange(next, strips.after(next));
            scratch.move_to(strip);
            for (int64_t k = 0; k < std::ssize(schedule.steps); k++) {
                binding.run(k, scratch.planes(schedule.steps[k]), strip, next.lo);
            }
        }
    });
}

}  // namespace freshet::cpu
