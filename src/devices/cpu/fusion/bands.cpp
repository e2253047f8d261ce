#include "devices/cpu/fusion/bands.h"

#include <cstring>
#include <numeric>

#include "devices/cpu/fusion/layout.h"
#include "devices/cpu/fusion/sameness.h"
#include "devices/cpu/team.h"

namespace freshet::cpu {
namespace {

/// Looking for equal data costs up to one pass over it, so the batch must make many.
constexpr double kReuseToSeekSameness = 6;
constexpr int64_t kBandsForUnevenWork = 4;

/// Moves the front through one band or seam, tile by tile.
class Sweeper {
public:
    Sweeper(const Engine& engine, const Schedule& schedule, const Binding& binding)
        : schedule_(schedule), binding_(binding), axis_(schedule.axis), tile_(schedule.extents) {
        double excess =
            static_cast<double>(schedule.front_bytes()) / static_cast<double>(engine.cache);
        for (int inner = axis_ - 1; inner >= 0 && excess > 1.5; inner--) {
            const int64_t extent = schedule.extents[inner];
            const int64_t tiles =
                std::min(static_cast<int64_t>(excess + 0.75), extent / schedule.least_tile(inner));
            const int64_t grain = inner == 0 ? 64 : 4;
            if (tiles > 1) tile_[inner] = (extent / tiles / grain + 1) * grain;
            excess /= static_cast<double>(tiles);
        }
    }

    bool has_whole_rows() const { return axis_ == 0 || tile_[0] == schedule_.extents[0]; }
    bool is_tiled() const { return tile_ != schedule_.extents; }

    /// `rows_of` gives the range of the axis that a step computes.
    template <class RowsOf>
    void sweep(const RowsOf& rows_of) const {
        std::vector<Box> boxes;
        boxes.reserve(schedule_.steps.size());
        Box fronts;  // where the front finds work
        for (const Step& step : schedule_.steps) {
            Box& box = boxes.emplace_back(step.call->region);
            const Range rows = rows_of(step);
            box.lo[axis_] = std::max(box.lo[axis_], rows.lo);
            box.hi[axis_] = std::min(box.hi[axis_], rows.hi);
            if (!box.empty())
                fronts = hull(fronts, box.from({-step.lag[0], -step.lag[1], -step.lag[2], 0}));
        }
        if (fronts.empty()) return;
        Extents size = fronts.extents();
        for (int inner = 0; inner < axis_; inner++) {
            if (tile_[inner] < schedule_.extents[inner]) size[inner] = tile_[inner];
        }
        size[axis_] = schedule_.stride;
        if (axis_ == 0) fronts.lo[0] -= (fronts.lo[0] % size[0] + size[0]) % size[0];
        // The band's own axis is the innermost loop.
        const int second = axis_ == 0 ? 1 : 0;
        const int third = axis_ == 2 ? 1 : 2;
        Box front = fronts;
        const auto each = [&](int axis, const auto& body) {
            for (int64_t at = fronts.lo[axis]; at < fronts.hi[axis]; at += size[axis]) {
                front.lo[axis] = at;
                front.hi[axis] = at + size[axis];
                body();
            }
        };
        each(third, [&] { each(second, [&] { each(axis_, [&] { advance(front, boxes); }); }); });
    }

    /// The seam at which the two ends of the axis meet.
    void close_ends() const {
        const int64_t extent = schedule_.extents[axis_];
        for (size_t k = 0; k < schedule_.steps.size(); k++) {
            const Step& step = schedule_.steps[k];
            Box low = step.call->region;
            Box high = low;
            low.hi[axis_] = std::min(low.hi[axis_], step.trail);
            high.lo[axis_] = std::max({high.lo[axis_], extent - step.lag[axis_], step.trail});
            run(k, low);
            run(k, high);
        }
    }

private:
    void advance(const Box& front, const std::vector<Box>& boxes) const {
        for (size_t k = 0; k < boxes.size(); k++) {
            const Extents& lag = schedule_.steps[k].lag;
            const Box& whole = boxes[k];
            const auto lo = [&](int a) { return std::max(whole.lo[a], front.lo[a] - lag[a]); };
            const auto hi = [&](int a) { return std::min(whole.hi[a], front.hi[a] - lag[a]); };
            if (hi(axis_) <= lo(axis_)) continue;
            run(k, {{lo(0), lo(1), lo(2), whole.lo[3]}, {hi(0), hi(1), hi(2), whole.hi[3]}});
        }
    }

    // Inlined, so that the box stays in registers.
    [[gnu::always_inline]] void run(size_t step, const Box& box) const {
        if (box.empty()) return;
        const auto ahead = [&](int a) {
            return box.lo[a] + (a == axis_ ? binding_.prefetch(step).lead : 0);
        };
        const Extents next = {ahead(0), ahead(1), ahead(2), box.lo[3]};
        binding_.run(step, binding_.planes(step).data(), box, next);
    }

    const Schedule& schedule_;
    const Binding& binding_;
    int axis_;
    Extents tile_;
};

/// Folds the rows that only one band touches onto a few, so that temporaries stay in the cache.
void put_temporaries_in_rings(const Schedule& schedule, const Layout& layout, Binding& binding) {
    for (size_t index = 0; index < schedule.stores.size(); index++) {
        const Store& store = schedule.stores[index];
        if (!store.is_temporary() || !store.is_written || !store.takes_row_table) continue;
        const Timing& timing = store.timing[schedule.axis];
        const int64_t length = timing.last_use - timing.first_use + schedule.stride;
        std::vector<int> table(store.like->extents[schedule.axis]);
        std::iota(table.begin(), table.end(), 0);
        for (const Layout::Band& band : layout.bands) {
            const int64_t lo = std::max<int64_t>(band.range.lo + timing.touch_trail, 0);
            const int64_t hi = std::min(band.range.hi - timing.touch_lag, std::ssize(table));
            for (int64_t row = lo + length; row < hi; row++) table[row] = table[row - length];
        }
        binding.set_row_table(index, std::move(table));
    }
}

void fill_gap(const Schedule& schedule, const Store& store, PlaneBuffer& buffer,
              const Layout::Gap& gap) {
    const Timing& timing = store.timing[schedule.axis];
    // No call has written within the gap, so the slabs there still equal each other.
    const bool is_filled =
        store.origin != nullptr && buffer.has_equal_slab(gap.range.lo, buffer, gap.model);
    for (int64_t slab = gap.range.lo - timing.write_lag; slab < gap.range.hi + timing.write_trail;
         slab++) {
        if (is_filled && slab >= gap.range.lo && slab < gap.range.hi) continue;
        std::memcpy(buffer.slab(slab), buffer.slab(gap.model), buffer.strides[schedule.axis]);
    }
}

void fill_gaps(const Schedule& schedule, const Layout& layout, const Binding& binding) {
    for_each_task(layout.gaps.empty() ? 1 : schedule.threads, std::ssize(schedule.stores),
                  [&](int64_t index, int /*thread*/) {
                      const Store& store = schedule.stores[index];
                      if (!store.is_written || store.holder == nullptr) return;
                      PlaneBuffer& buffer = *binding.buffer(index);
                      Ranges& known = buffer.equal_slabs.emplace();
                      for (const Layout::Gap& gap : layout.gaps) {
                          fill_gap(schedule, store, buffer, gap);
                          known.push_back(gap.zone);
                      }
                  });
}

int64_t count_tasks(Engine& engine, const Schedule& schedule) {
    int64_t work = 0;
    bool is_uneven = false;
    for (const Step& step : schedule.steps) {
        work += engine.work(*step.call);
        is_uneven = is_uneven || engine.traits(*step.call->kernel).has_loops;
    }
    const int64_t threads = std::min<int64_t>(engine.threads_for(work), schedule.bands);
    const int64_t room =
        schedule.extents[schedule.axis] / (4 * schedule.thickness + schedule.stride);
    return threads * std::clamp<int64_t>(room / threads, 1, is_uneven ? kBandsForUnevenWork : 1);
}

}  // namespace

void run_bands(Engine& engine, const Schedule& schedule, Binding& binding) {
    const int axis = schedule.axis;
    const bool has_tables = axis > 0 && schedule.extents[axis] <= INT32_MAX;
    const bool seeks_sameness = has_tables && schedule.reuse() >= kReuseToSeekSameness;
    if (seeks_sameness) share_equal_inputs(schedule, binding);
    const Layout layout =
        lay_out(schedule, seeks_sameness ? find_quiet_zones(engine, schedule, binding) : Ranges(),
                count_tasks(engine, schedule));
    const Sweeper sweeper(engine, schedule, binding);
    if (has_tables && !sweeper.is_tiled()) put_temporaries_in_rings(schedule, layout, binding);
    binding.bind(sweeper.has_whole_rows());

    const int threads = layout.tasks > 1 ? schedule.threads : 1;
    for_each_task(threads, layout.tasks, [&](int64_t task, int /*thread*/) {
        for (const Layout::Band& band : layout.bands) {
            if (band.task != task) continue;
            sweeper.sweep([&](const Step& step) {
                return Range{band.range.lo + step.trail, band.range.hi - step.lag[axis]};
            });
        }
    });
    const int64_t seams = std::ssize(layout.seams);
    for_each_task(threads, seams + (schedule.wraps ? 1 : 0), [&](int64_t seam, int /*thread*/) {
        if (seam == seams) return sweeper.close_ends();
        sweeper.sweep([&](const Step& step) {
            return Range{layout.seams[seam] - step.lag[axis], layout.seams[seam] + step.trail};
        });
    });
    if (seeks_sameness) fill_gaps(schedule, layout, binding);
}

}  // namespace freshet::cpu
