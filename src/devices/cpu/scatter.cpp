// Scatters on several threads, with the result of running the positions in order.
//
// Each thread runs its own stretch of positions in order, writes straight to the plane, and marks
// what it wrote. If no element has two marks, that is the result. Otherwise the call runs again,
// and each thread leaves alone what a later stretch marked.
#include <algorithm>
#include <utility>

#include "devices/cpu/sinks.h"
#include "devices/cpu/team.h"
#include "ir/analysis.h"

namespace freshet::cpu {

namespace {

/// Whether no two positions can write to one element of `slot`: on each axis that the call spans,
/// all its scatters have one coordinate that is the position plus the same constant.
bool is_one_to_one(const runtime::Call& call, uint32_t slot,
                   const std::vector<uint8_t>& dependences) {
    const std::vector<ir::Inst>& code = call.kernel->ir.code;
    const auto writes = [&](const ir::Inst& inst) {
        return inst.op == ir::Op::Scatter && inst.index == slot;
    };
    const auto first = std::ranges::find_if(code, writes);
    if (first == code.end()) return true;
    for (int axis = 0; axis < ir::kAxes; axis++) {
        if (call.region.extents()[axis] == 1) continue;
        const size_t k = std::ranges::find(first->relative, axis) - first->relative.begin();
        if (k == ir::kAxes || (dependences[first->args[k + 1]] & (ir::kOnPosition | ir::kOnTrip)))
            return false;
        const auto differs = [&](const ir::Inst& inst) {
            return writes(inst) &&
                   (inst.relative[k] != axis || inst.args[k + 1] != first->args[k + 1]);
        };
        if (std::ranges::any_of(code, differs)) return false;
    }
    return true;
}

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
};

class Scatter {
public:
    explicit Scatter(const BoundCall& bound) : bound_(bound), units_(bound) {}

    void run() {
        if (!is_worth_threads(bound_) || !find_contested()) {
            Sinks sinks(bound_);
            return units_.run(0, units_.count(), sinks);
        }
        // Without marks, more stretches than threads even out the load.
        marks_.resize(
            std::min<int64_t>(units_.count(), bound_.threads * (contested_.empty() ? 8 : 1)));
        run_stretches(false);
        if (hand_down_marks()) run_stretches(true);
    }

private:
    /// Returns whether threads can pay for the marks that they need.
    bool find_contested() {
        const runtime::Call& call = *bound_.call;
        const std::vector<uint8_t> dependences = ir::find_dependences(call.kernel->ir);
        for (uint32_t slot = call.kernel->reads; slot < bound_.planes.size(); slot++) {
            if (is_one_to_one(call, slot, dependences)) continue;
            const Plane& plane = bound_.planes[slot];
            int64_t bytes = 0;
            for (int axis = 1; axis < ir::kAxes; axis++)
                bytes += (plane.extent[axis] - 1) * plane.stride[axis];
            contested_.push_back({slot, words_});
            words_ +=
                (bytes / ir::size_of(call.kernel->ir.scalar(slot)) + plane.extent[0]) / 64 + 1;
        }
        if (contested_.empty()) return true;
        const int64_t positions = runtime::count(call.region.extents());
        return !runs_in_place(bound_) &&
               words_ <= positions * static_cast<int64_t>(call.kernel->ir.code.size());
    }

    void run_stretches(bool yields) {
        const auto stretches = static_cast<int64_t>(marks_.size());
        for_each_task(bound_.threads, stretches, [&](int64_t k, int /*thread*/) {
            marks_[k].resize(words_);
            Sinks sinks(bound_);
            for (const Contested& contested : contested_) {
                sinks[contested.slot].marks = marks_[k].data() + contested.first_word;
                sinks[contested.slot].yields = yields;
            }
            units_.run(units_.count() * k / stretches, units_.count() * (k + 1) / stretches, sinks);
        });
    }

    /// Replaces each stretch's marks by those of all later ones, and returns whether any clashed.
    bool hand_down_marks() {
        constexpr int64_t kStep = 8192;
        std::atomic<Marks> all_clashes = 0;
        for_each_task(bound_.threads, (words_ + kStep - 1) / kStep, [&](int64_t task, int /*thread*/) {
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
    const Units units_;
    std::vector<Contested> contested_;
    int64_t words_ = 0;
    std::vector<std::vector<Marks>> marks_;  // by stretch
};

}  // namespace

void run_scatter(const BoundCall& bound) { Scatter(bound).run(); }

}  // namespace freshet::cpu
