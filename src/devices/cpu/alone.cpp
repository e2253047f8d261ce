#include "devices/cpu/alone.h"

#include <utility>

#include "devices/cpu/team.h"
#include "devices/cpu/transfer.h"
#include "runtime/error.h"
#include "runtime/queue.h"

namespace freshet::cpu {
namespace {

using runtime::Call;
using runtime::Operand;

/// Threads take small parts of a call whose elements may differ in cost, or that is long.
constexpr int64_t kWorkOfAPart = 4'000'000;
constexpr int64_t kMostPartsPerThread = 64;
/// Then the cache lines that one row of a part reads are still there for the next.
constexpr int64_t kTransposedWidth = 128;
constexpr int64_t kLeastAlignedLength = 2048;
constexpr int64_t kWordsInALine = 16;

std::pair<char*, std::shared_ptr<runtime::Buffer>> allocate_line(ir::Scalar scalar,
                                                                 int64_t length) {
    auto buffer = std::make_shared<PlaneBuffer>(scalar, Extents{length, 1, 1, 1});
    return {buffer->at({}), buffer};
}

/// Vectors that straddle cache lines are slow to store. So where a call writes a long view of one
/// row, the elements before a line's start go first, by themselves.
int64_t unaligned_lead(const Call& call) {
    const Extents size = call.region.extents();
    if (call.writes().empty() || size[0] < kLeastAlignedLength || runtime::count(size) != size[0])
        return 0;
    const int64_t offset = (call.writes()[0].box().lo[0] + call.region.lo[0]) % kWordsInALine;
    return offset > 0 ? kWordsInALine - offset : 0;
}

}  // namespace

bool can_flatten(const Call& call, const Traits& traits) {
    return call.domain[0] < kShortRow && call.kernel->is_map() && traits.positions == 0 &&
           !traits.has_gathers && call.views.empty() && call.region == Box::of(call.domain);
}

void flatten(std::span<Plane> planes) {
    for (Plane& plane : planes) {
        for (int axis = 1; axis < kAxes; axis++)
            plane.extent[0] *= std::exchange(plane.extent[axis], 1);
    }
}

Box slice_of(Box box, int64_t index, int64_t parts) {
    // The outermost axis that divides evenly enough, or else the longest.
    const Extents size = box.extents();
    int axis = kAxes - 1;
    while (axis >= 0 && size[axis] < 4 * parts && size[axis] % parts != 0) axis--;
    if (axis < 0)
        axis = static_cast<int>(std::max_element(size.begin(), size.end()) - size.begin());
    const int64_t grain = axis == 0 ? 64 : size[axis] >= 16 * parts ? 4 : 1;
    const int64_t grains = (size[axis] + grain - 1) / grain;
    const int64_t lo = box.lo[axis];
    box.lo[axis] = lo + grains * index / parts * grain;
    box.hi[axis] = std::min(box.hi[axis], lo + grains * (index + 1) / parts * grain);
    return box;
}

void LoneRunner::bind(const Call& call) {
    engine_.prepare(bound_, call);
    runtime::find_donors(call, donors_);
    // It takes memory as it goes, so it must be able to start again.
    if (call.kernel->pushes) donors_.assign(donors_.size(), nullptr);
    outputs_.clear();
    for (size_t k = 0; k < donors_.size(); k++) {
        const runtime::Value& value = *call.writes()[k].value;
        outputs_.push_back(donors_[k] != nullptr
                               ? donors_[k]->buffer
                               : std::make_shared<PlaneBuffer>(value.scalar, value.extents));
    }
    bound_.planes.resize(call.operands.size());
    Plane* plane = bound_.planes.data();
    for (const Operand& read : call.reads())
        PlaneBuffer::of(*read.value).describe(*plane++, read.view);
    for (size_t k = 0; k < donors_.size(); k++) {
        const Operand& written = call.writes()[k];
        auto& buffer = static_cast<PlaneBuffer&>(*outputs_[k]);
        buffer.forget_contents();
        if (written.base != nullptr && donors_[k] == nullptr) {
            copy_buffer(buffer, &PlaneBuffer::of(*written.base), engine_.threads);
        }
        buffer.describe(*plane++, written.view);
    }
}

void LoneRunner::run_map(const Call& call) {
    const Traits& traits = engine_.traits(*call.kernel);
    Box box = call.region;
    if (can_flatten(call, traits)) {
        flatten(bound_.planes);
        box.hi = {runtime::count(call.domain), 1, 1, 1};
    }
    const int64_t width = traits.transposes ? kTransposedWidth : box.hi[0];
    const int64_t lead = unaligned_lead(call);
    const auto run = [&](Box part) {
        if (lead > 0 && part.hi[0] - part.lo[0] > lead) {
            Box head = part;
            head.hi[0] = part.lo[0] += lead;
            bound_.entry(bound_.launch(head));
        }
        for (const int64_t end = part.hi[0]; part.lo[0] < end; part.lo[0] = part.hi[0]) {
            part.hi[0] = std::min(part.lo[0] + width, end);
            bound_.entry(bound_.launch(part));
        }
    };
    if (bound_.threads == 1) return run(box);
    const int64_t most = traits.has_loops ? kMostPartsPerThread : 4;
    const int64_t parts =
        bound_.threads *
        std::clamp<int64_t>(engine_.work(call) / bound_.threads / kWorkOfAPart, 1, most);
    for_each_task(bound_.threads, parts, [&](int64_t part, int /*thread*/) {
        const Box slice = slice_of(box, part, parts);
        if (!slice.empty()) run(slice);
    });
}

std::vector<runtime::Pushed> LoneRunner::run(const Call& call) {
    std::vector<runtime::Pushed> pushed;
    try {
        bind(call);
        if (call.kernel->is_map()) {
            run_map(call);
        } else if (call.kernel->reduces) {
            run_reduction(bound_);
        } else if (call.kernel->pushes) {
            pushed = run_compaction(bound_, allocate_line);
        } else {
            run_scatter(bound_, collisions_);
        }
    } catch (const std::bad_alloc&) {
        outputs_.clear();
        if (std::ranges::count(donors_, nullptr) < std::ssize(donors_)) throw;
        throw runtime::OutOfMemory("the host is out of memory");
    } catch (...) {
        outputs_.clear();
        throw;
    }
    for (size_t k = 0; k < outputs_.size(); k++)
        call.writes()[k].value->buffer = std::move(outputs_[k]);
    runtime::for_each_input(call, [&](runtime::Value& value) {
        if (value.last_use <= call.order) value.buffer.reset();
    });
    return pushed;
}

}  // namespace freshet::cpu
