// Scatters on several threads, with the result of running the positions in order.
//
// Each thread runs its own stretch of positions in order, and writes straight to the plane. That is
// the result unless two threads wrote one element. The cheap way to rule this out is that their
// writes fall in separate ranges; the sure way is to mark each element written. If one has two
// marks the call runs again, and each thread leaves alone what a later stretch marked. A later
// call with the same indices has the same stretches, and need not look again.
#include <algorithm>
#include <utility>

#include "devices/cpu/sinks.h"
#include "devices/cpu/team.h"

namespace freshet::cpu {

namespace {

using runtime::Collisions;

/// In positions, where stretches are made short only to even out the threads' work.
constexpr int64_t kLeastStretch = 16384;

/// Whether the call overwrites something that it reads, and so can run only once.
bool runs_in_place(const BoundCall& bound) {
    const auto reads = std::span(bound.planes).first(bound.call->kernel->reads);
    return std::ranges::any_of(
        std::span(bound.planes).subspan(reads.size()), [&](const Plane& written) {
            return std::ranges::find(reads, written.base, &Plane::base) != reads.end();
        });
}

/// A slot that several threads may write to at one place, and where its marks are among a thread's.
struct Contested {
    uint32_t slot;
    int64_t first_word;
    std::vector<std::pair<int64_t, int64_t>> ranges;  ///< By stretch: the first and last written.
};

class Scatter {
public:
    Scatter(const BoundCall& bound, runtime::CollisionLog& log)
        : bound_(bound), log_(log), units_(bound) {}

    void run() {
        if (is_worth_threads(bound_)) {
            find_contested();
            if (contested_.empty()) {
                const int64_t each = std::clamp<int64_t>(
                    runtime::count(bound_.call->region.extents()) / bound_.threads / kLeastStretch,
                    1, 8);
                return run_stretches(each * bound_.threads, Tracking::Ranges);
            }
            if (!runs_in_place(bound_) && run_contested()) return;
        }
        Sinks sinks(bound_);
        units_.run(0, units_.count(), sinks);
    }

private:
    enum class Tracking { Ranges, Marks, Yielding };

    /// Returns whether it could finish the call.
    bool run_contested() try {
        const runtime::Call& call = *bound_.call;
        Collisions& known = log_.find(call);
        if (known == Collisions::None) {
            contested_.clear();
            run_stretches(bound_.threads, Tracking::Ranges);
            return true;
        }
        if (!log_.tangled.contains(call.kernel)) {
            run_stretches(bound_.threads, Tracking::Ranges);
            if (are_ranges_apart()) {
                known = Collisions::None;
                return true;
            }
            log_.tangled.insert(call.kernel);
        }
        const auto steps = static_cast<int64_t>(call.kernel->ir.code.size());
        if (words_ > runtime::count(call.region.extents()) * steps) return false;
        marks_.resize(bound_.threads);
        run_stretches(bound_.threads, Tracking::Marks);
        known = hand_down_marks() ? Collisions::Some : Collisions::None;
        if (known == Collisions::Some) run_stretches(bound_.threads, Tracking::Yielding);
        return true;
    } catch (const std::bad_alloc&) {
        return false;  // One thread needs no marks.
    }

    void find_contested() {
        const runtime::Call& call = *bound_.call;
        const uint8_t axes = runtime::spanned_axes(call);
        for (uint32_t slot = call.kernel->reads; slot < bound_.planes.size(); slot++) {
            if ((axes & ~call.kernel->scattering.targets[slot].separating_axes) == 0) continue;
            const Plane& plane = bound_.planes[slot];
            int64_t bytes = 0;
            for (int axis = 1; axis < ir::kAxes; axis++)
                bytes += (plane.extent[axis] - 1) * plane.stride[axis];
            contested_.push_back({slot, words_});
            words_ +=
                (bytes / ir::size_of(call.kernel->ir.scalar(slot)) + plane.extent[0]) / 64 + 1;
        }
    }

    void run_stretches(int64_t stretches, Tracking tracking) {
        for (Contested& contested : contested_) contested.ranges.resize(stretches);
        for_each_task(bound_.threads, stretches, [&](int64_t k, int /*thread*/) {
            if (tracking == Tracking::Marks) marks_[k].resize(words_);
            Sinks sinks(bound_);
            for (const Contested& contested : contested_) {
                Sink& sink = sinks[contested.slot];
                sink.is_contested = true;
                if (tracking != Tracking::Ranges)
                    sink.marks = marks_[k].data() + contested.first_word;
                sink.yields = tracking == Tracking::Yielding;
            }
            units_.run(units_.count() * k / stretches, units_.count() * (k + 1) / stretches, sinks);
            for (Contested& contested : contested_) {
                contested.ranges[k] = {sinks[contested.slot].lowest, sinks[contested.slot].highest};
            }
        });
    }

    bool are_ranges_apart() {
        return std::ranges::all_of(contested_, [](Contested& contested) {
            std::ranges::sort(contested.ranges);
            const auto overlap = [](const auto& a, const auto& b) { return a.second >= b.first; };
            return std::ranges::adjacent_find(contested.ranges, overlap) == contested.ranges.end();
        });
    }

    /// Replaces each stretch's marks by those of all later ones, and returns whether any clashed.
    bool hand_down_marks() {
        constexpr int64_t kStep = 8192;
        std::atomic<Marks> all_clashes = 0;
        for_each_task(bound_.threads, (words_ + kStep - 1) / kStep,
                      [&](int64_t task, int /*thread*/) {
                          Marks clashes = 0;
                          const int64_t end = std::min(words_, (task + 1) * kStep);
                          for (int64_t word = task * kStep; word < end; word++) {
                              Marks later = 0;
                              for (size_t k = marks_.size(); k-- > 0;) {
                                  const Marks own = std::exchange(marks_[k][word], later);
                                  clashes |= own & later;
                                  later |= own;
                              }
                          }
                          all_clashes |= clashes;
                      });
        return all_clashes != 0;
    }

    const BoundCall& bound_;
    runtime::CollisionLog& log_;
    const Units units_;
    std::vector<Contested> contested_;
    int64_t words_ = 0;
    std::vector<std::vector<Marks>> marks_;  // by stretch
};

}  // namespace

void run_scatter(const BoundCall& bound, runtime::CollisionLog& log) { Scatter(bound, log).run(); }

}  // namespace freshet::cpu
