#include "devices/cpu/fusion/strips.h"

#include <utility>

#include "devices/cpu/alone.h"
#include "devices/cpu/team.h"

namespace freshet::cpu {
namespace {

/// Strips are long if they then still fit the first-level cache.
constexpr int64_t kShortStrip = Reduction::kPiece;
constexpr int64_t kLongStrip = 2 * kShortStrip;
/// For a single step, which has nothing to keep in the cache.
constexpr int64_t kLoneStrip = 16 * kShortStrip;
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
        bool carries = true;
#pragma GCC unroll 4
        for (int axis = 0; axis < kAxes; axis++) {
            if (carries) box.lo[axis] = box.hi[axis] < domain_[axis] ? box.hi[axis] : 0;
            carries = carries && box.lo[axis] == 0;
        }
        return completed(box);
    }

private:
    int64_t along(int axis) const { return (domain_[axis] + size_[axis] - 1) / size_[axis]; }

    Box completed(Box box) const {
#pragma GCC unroll 4
        for (int axis = 0; axis < kAxes; axis++)
            box.hi[axis] = std::min(box.lo[axis] + size_[axis], domain_[axis]);
        return box;
    }

    Extents domain_;
    Extents size_;
};

/// Whether a call only copies the one row of its first slot to each row of its output, as an
/// implicit resize of a row vector does.
bool repeats_a_row(const runtime::Call& call) {
    const ir::Kernel& kernel = call.kernel->ir;
    if (!call.kernel->is_map() || call.writes().size() != 1 || call.reads().empty() ||
        call.kernel->is_loaded[0] ||
        call.reads()[0].value->extents != Extents{call.domain[0], 1, 1, 1} ||
        kernel.scalar(0) != kernel.scalar(call.kernel->reads) ||
        std::ranges::any_of(kernel.code, &ir::Inst::from_float)) {
        return false;
    }
    const auto store = std::ranges::find(kernel.code, ir::Op::Store, &ir::Inst::op);
    if (store == kernel.code.end()) return false;
    const ir::Inst& read = kernel.code[store->args[0]];
    if (read.op != ir::Op::Gather || read.index != 0 || read.relative[0] != 0) return false;
    const ir::Inst& offset = kernel.code[read.args[0]];
    return offset.op == ir::Op::Literal && offset.bits == 0;
}

/// The steps to run and their planes. One that repeats a row is left out if its result is only
/// used here, and those that read the result read the row itself.
struct Program {
    Program(const Schedule& schedule, const Binding& binding, const Extents& domain) {
        std::vector<const Plane*> rows(schedule.stores.size());  // what each store stands for
        planes.reserve(schedule.slots.size());
        for (size_t k = 0; k < schedule.steps.size(); k++) {
            const runtime::Call& call = *schedule.steps[k].call;
            const std::span<const uint32_t> stores = schedule.stores_of(schedule.steps[k]);
            const size_t earlier_temporaries = temporaries.size();
            for (size_t slot = 0; slot < stores.size(); slot++) {
                const uint32_t store = stores[slot];
                if (slot >= call.kernel->reads) rows[store] = nullptr;
                Plane& plane = planes.emplace_back(binding.planes(k)[slot]);
                const auto size =
                    static_cast<int64_t>(ir::size_of(schedule.stores[store].like->scalar));
                const auto [nx, ny, nz, nw] = domain;
                if (rows[store] != nullptr) {
                    plane = {rows[store]->base, {size}, {nx, ny, nz, nw}, {}};
                } else if (binding.buffer(store) == nullptr) {
                    plane = {nullptr, {size, size * nx}, {nx, ny, nz, nw}, {}};
                    temporaries.emplace_back(planes.size() - 1, store * kScratchBytes);
                }
            }
            if (repeats_a_row(call) && !schedule.stores[stores[0]].is_written &&
                schedule.stores[stores.back()].holder != call.writes()[0].value) {
                rows[stores.back()] = binding.planes(k).data();
                temporaries.resize(earlier_temporaries);
            } else {
                steps.emplace_back(k, schedule.steps[k].first_slot);
            }
        }
        if (domain != schedule.extents) flatten(planes);
    }

    std::vector<std::pair<size_t, size_t>> steps;  ///< Each one's number and first slot.
    std::vector<Plane> planes;
    std::vector<std::pair<size_t, int64_t>> temporaries;  ///< A slot, and its place in the scratch.
};

}  // namespace

void run_strips(Engine& engine, const Schedule& schedule, Binding& binding) {
    const int64_t scratch_bytes = std::ssize(schedule.stores) * kScratchBytes;
    const Block memory(scratch_bytes * engine.threads);
    binding.bind(true);

    bool is_flat = true;
    for (const Step& step : schedule.steps) {
        is_flat = is_flat && can_flatten(*step.call, engine.traits(*step.call->kernel));
    }
    const Extents domain =
        is_flat ? Extents{runtime::count(schedule.extents), 1, 1, 1} : schedule.extents;

    const Program program(schedule, binding, domain);

    int64_t element_bytes = 0;
    for (const Store& store : schedule.stores) {
        if (store.like->extents == schedule.extents)
            element_bytes += static_cast<int64_t>(ir::size_of(store.like->scalar));
    }
    const bool fits_long = element_bytes * kLongStrip <= kMostStripBytes;
    const bool is_lone = program.steps.size() == 1 && program.temporaries.empty();
    const int64_t lone_length = std::min(
        kLoneStrip, (runtime::count(domain) / engine.threads / kLongStrip + 1) * kLongStrip);
    const Strips strips(domain, is_lone ? lone_length : fits_long ? kLongStrip : kShortStrip);
    int64_t work = 0;
    for (const auto& [step, slot] : program.steps) work += engine.work(*schedule.steps[step].call);
    const int threads = engine.threads_for(work);
    const int64_t tasks = threads * std::clamp<int64_t>(work / threads / kWorkOfATask, 1, 16);
    for_each_task(threads, tasks, [&](int64_t task, int thread) {
        std::vector<Plane> planes = program.planes;
        char* const scratch = memory.data() + thread * scratch_bytes;
        const int64_t first = strips.count() * task / tasks;
        Box next = strips.at(first);
        for (int64_t left = strips.count() * (task + 1) / tasks - first; left > 0; left--) {
            const Box strip = std::exchange(next, strips.after(next));
            for (const auto& [slot, place] : program.temporaries) {
                Plane& plane = planes[slot];
                plane.base =
                    scratch + place - strip.lo[0] * plane.stride[0] - strip.lo[1] * plane.stride[1];
            }
            for (const auto& [step, slot] : program.steps)
                binding.run(step, &planes[slot], strip, next.lo);
        }
    });
}

}  // namespace freshet::cpu
