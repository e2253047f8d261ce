#include "devices/cpu/fusion/schedule.h"

#include "ir/rounding.h"
#include "runtime/queue.h"

namespace freshet::cpu {
namespace {

using runtime::Call;
using runtime::Operand;
using runtime::Value;

/// Smaller calls find their data in the first caches anyway.
constexpr int64_t kLeastFusedElements = 4096;
constexpr int64_t kMostFusedTransposed = 1 << 17;
constexpr int64_t kShortestBandAxis = 24;
/// The elements that a kernel gets at a time, to repay starting it.
constexpr int64_t kElementsOfAStride = 4096;
constexpr int64_t kVector = 16;
constexpr size_t kMostSteps = 256;
/// On a small grid with light calls, a few thick bands gain more from depth than many thin ones do
/// from their threads.
constexpr int64_t kFewBands = 8;
constexpr int64_t kElementsOfABand = 16384;
constexpr int64_t kMostLightCost = 256;
/// Beyond this reuse, main memory no longer matters; beyond the second, tiles are not worth it.
constexpr double kAmpleReuse = 64;
constexpr double kFairReuse = 12;

void raise(int64_t& value, int64_t least) { value = std::max(value, least); }

bool is_alike(const Value& a, const Value& b) {
    return a.extents == b.extents && ir::size_of(a.scalar) == ir::size_of(b.scalar);
}

}  // namespace

runtime::Progress Schedule::plan(JoinedCalls& calls) {
    const Call& first = *calls.at(0);
    if (runtime::count(first.region.extents()) < kLeastFusedElements ||
        runtime::writes_a_sliver(first)) {
        return {1, "the call before it is too small to gain from fusion"};
    }
    if (calls.at(1) == nullptr) return {1};
    start(first);
    const char* reason = nullptr;
    while (reason == nullptr && calls.at(steps.size()) != nullptr) {
        reason = add(*calls.at(steps.size()));
        // A few calls that are left over would be a poor batch of their own.
        if (reason == nullptr && 4 * calls.batch_size() > 5 * calls.members(steps.size()))
            reason = find_limit();
    }
    if (reason == nullptr) reason = find_limit();
    return {std::max<size_t>(steps.size(), 1), reason};
}

void Schedule::start(const Call& first) {
    steps.clear();
    stores.clear();
    slots.clear();
    extents = first.kernel->reduces ? first.domain : first.writes()[0].value->extents;
    axis = 2;
    while (axis > 0 && extents[axis] < kShortestBandAxis) axis--;
    if (extents[axis] < kShortestBandAxis) axis = extents[1] > extents[2] ? 1 : 2;
    const int64_t slab = runtime::count(extents) / extents[axis];
    stride = axis == 0   ? 2 * Reduction::kPiece
             : axis == 1 ? round_up(std::max<int64_t>(kElementsOfAStride / slab, 1), 2)
                         : std::max<int64_t>(kElementsOfAStride / slab, 1);
    threads = engine_.threads;
    bands = 1;
    thickness = 0;
    wraps = has_reduction = false;
    is_elementwise = true;
    inner_lag_ = {};
    touched_bytes_ = stored_bytes_ = 0;
}

const char* Schedule::find_refusal(const Call& call) const {
    if (runtime::count(call.region.extents()) > 4 * runtime::count(extents)) {
        return "it is much larger than the calls before it";
    }
    if (engine_.traits(*call.kernel).transposes && call.kernel->is_map() && call.domain[1] > 1 &&
        runtime::count(call.region.extents()) > kMostFusedTransposed) {
        return "a large transposition runs alone, in tiles";
    }
    if (call.kernel->reduces && (!Reduction::takes_pieces(call) ||
                                 call.writes()[0].base != nullptr || (wraps && axis == 0))) {
        return "a reduction of this shape runs alone";
    }
    for (size_t k = 0; k < donors_.size(); k++) {
        const Value* base = call.writes()[k].base;
        if (base != nullptr && donors_[k] == nullptr && !base->buffer) {
            return "it writes part of a stream whose earlier contents are still needed";
        }
    }
    return nullptr;
}

int64_t Schedule::count_bands(const Call& call) const {
    if (call.kernel->reduces || engine_.traits(*call.kernel).cost > kMostLightCost) return threads;
    const int64_t filled = runtime::count(call.region.extents()) / kElementsOfABand;
    return std::min<int64_t>(std::max({bands, kFewBands, filled}), threads);
}

const char* Schedule::find_limit() const {
    if (steps.size() >= kMostSteps) return "the batch is long enough";
    if (is_elementwise) return nullptr;
    if (reuse() >= kAmpleReuse) return "the batch is long enough";
    double front = static_cast<double>(front_bytes());
    for (int inner = 0; inner < axis && reuse() < kFairReuse; inner++) {
        front *= static_cast<double>(least_tile(inner)) / static_cast<double>(extents[inner]);
    }
    return front > static_cast<double>(engine_.cache) ? "the batch fills the cache" : nullptr;
}

int64_t Schedule::front_bytes() const {
    int64_t bytes = 0;
    for (const Store& store : stores) {
        const Timing& timing = store.timing[axis];
        if (timing.last_use < timing.first_use) continue;
        const int64_t extent = store.like->extents[axis];
        bytes += static_cast<int64_t>(store.like->bytes()) / extent *
                 std::min(extent, timing.last_use - timing.first_use + stride);
    }
    return bytes;
}

int64_t Schedule::least_tile(int inner_axis) const {
    if (inner_axis == 0 && has_reduction) return extents[0];
    // Short rows defeat the prefetcher.
    const int64_t least = inner_axis == 0 ? 1024 : 16;
    return std::min(extents[inner_axis], std::max(least, 2 * inner_lag_[inner_axis]));
}

Schedule::Access Schedule::find_access(const Call& call, uint32_t slot, Step& step,
                                       bool& wraps_around) const {
    const Operand& operand = call.operands[slot];
    Access access;
    if (slot >= call.kernel->reads || call.kernel->is_loaded[slot]) {
        for (int a = 0; operand.view != nullptr && a <= axis; a++) {
            access[a] = {operand.view->lo[a], operand.view->lo[a]};
        }
        // The copying of a periodic border reads round the ends.
        const int64_t extent = extents[axis];
        const int64_t origin =
            call.kernel->reduces ? access[axis].lo : call.writes()[0].box().lo[axis];
        const int64_t ahead = access[axis].lo - origin;
        if (slot < call.kernel->reads && 2 * std::abs(ahead) > extent &&
            operand.value->extents[axis] == extent &&
            call.writes()[0].value->extents[axis] == extent && (axis > 0 || !has_reduction)) {
            access[axis].lo = access[axis].hi += ahead > 0 ? -extent : extent;
            // It runs where the ends meet, so what overwrites its source must wait for that too.
            raise(step.lag[axis], std::max(access[axis].hi, origin));
            raise(step.trail, -std::min(access[axis].lo, origin));
            wraps_around = true;
        }
        return access;
    }
    const Box view = operand.box();
    const ir::Footprint& footprint = call.footprints()[slot];
    for (int a = 0; a <= axis; a++) {
        const ir::Reach& reach = footprint[a];
        const int64_t first = call.region.lo[a];
        const int64_t last = call.region.hi[a] - 1;
        const int64_t end = view.hi[a] - view.lo[a] - 1;
        const auto clamped = [&](int64_t at) {
            return view.lo[a] + std::clamp<int64_t>(at, 0, end);
        };
        if (reach.follows == a && !reach.wraps) {
            access[a] = {clamped(last + reach.lo) - last, clamped(first + reach.hi) - first};
            access[a].is_near = access[a].hi - access[a].lo <= thickest_ / 4 || a < axis;
        } else if (reach.follows == a && a == axis && view.lo[a] == 0 && end + 1 == extents[a] &&
                   call.domain[a] == extents[a] && (a > 0 || !has_reduction)) {
            access[a] = {std::min<int64_t>(reach.lo, 0), std::max<int64_t>(reach.hi, 0)};
            raise(step.lag[a], access[a].hi);
            raise(step.trail, -access[a].lo);
            wraps_around = true;
        } else if (reach.follows < 0) {
            access[a] = {clamped(reach.lo) - last, clamped(reach.hi) - first, false};
        } else {
            access[a] = {clamped(0) - last, clamped(end) - first, false};
        }
    }
    return access;
}

const Store* Schedule::find_store(const Value& value) const {
    const bool is_known = value.scratch < stores.size() && stores[value.scratch].holder == &value;
    return is_known ? &stores[value.scratch] : nullptr;
}

uint32_t Schedule::add_store(const Value& like) {
    stores.push_back({.like = &like});
    stored_bytes_ += static_cast<double>(like.bytes());
    return stores.size() - 1;
}

uint32_t Schedule::store_of(Value& value) {
    if (find_store(value) == nullptr) {
        value.scratch = add_store(value);
        stores.back().origin = stores.back().holder = &value;
    }
    return value.scratch;
}

void Schedule::wait_to_write(Step& step, const Store& store, const Extents& origin) const {
    for (int a = 0; a <= axis; a++) raise(step.lag[a], store.timing[a].touch_lag + origin[a]);
    raise(step.trail, store.timing[axis].touch_trail - origin[axis]);
}

void Schedule::settle(Step& step) const {
    const Call& call = *step.call;
    // A call that waits for nothing keeps pace with the one before it.
    const Step* leader =
        !steps.empty() && steps.back().call->domain == call.domain ? &steps.back() : nullptr;
    const Extents origin = call.kernel->reduces ? Extents{} : call.writes()[0].box().lo;
    if (step.trail < Timing::kNever / 2)
        step.trail = leader != nullptr ? leader->trail : -origin[axis];
    for (int a = 0; a <= axis; a++) {
        if (step.lag[a] < Timing::kNever / 2)
            step.lag[a] = leader != nullptr ? leader->lag[a] : origin[a];
    }
    const int64_t grain = call.kernel->reduces && axis == 0 ? Reduction::kPiece : kVector;
    step.lag[0] = round_up(step.lag[0], grain);
    if (axis == 0) step.trail = round_up(step.trail, grain);
}

uint32_t Schedule::choose_store(const Operand& written, const Value* donor, const Step& step) {
    const Value& value = *written.value;
    if (step.call->kernel->reduces) return add_store(value);
    if (written.base != nullptr) {
        if (donor != nullptr) return donor->scratch;
        const uint32_t index = add_store(value);
        stores[index].copied = written.base;
        return index;
    }
    // A result belongs in memory that has just been read; a temporary, in the smallest memory.
    const bool is_result = value.last_use == Value::kOutlivesPlan;
    const int64_t widest = std::min(thickest_, 2 * (step.lag[axis] + step.trail) + 4 * stride);
    std::optional<uint32_t> best;
    int best_merit = 0;
    for (uint32_t index = 0; index < stores.size(); index++) {
        const Store& store = stores[index];
        if (store.holder != nullptr && store.holder != donor) continue;
        if (store.is_reduced_to || !is_alike(*store.like, value)) continue;
        if (is_elementwise && store.is_gathered) continue;
        Step delayed = step;
        wait_to_write(delayed, store, written.box().lo);
        if (delayed.lag[axis] + delayed.trail > widest) continue;
        const bool is_lasting = store.origin != nullptr || store.copied != nullptr;
        const int merit =
            1 + (store.holder != nullptr ? 2 : 0) + (is_lasting ? (is_result ? 4 : 0) : 1);
        if (merit > best_merit) {
            best = index;
            best_merit = merit;
        }
    }
    return best ? *best : add_store(value);
}

void Schedule::record(const Step& step, uint32_t slot, const Access& access) {
    const Call& call = *step.call;
    Store& store = stores[slots[step.first_slot + slot]];
    const bool writes = slot >= call.kernel->reads;
    if (writes && call.kernel->reduces) {
        store.is_reduced_to = true;
        return;
    }
    for (int a = 0; a <= axis; a++) {
        Timing& timing = store.timing[a];
        raise(timing.touch_lag, step.lag[a] - access[a].lo);
        if (writes) timing.write_lag = timing.touch_lag;
    }
    Timing& timing = store.timing[axis];
    raise(timing.touch_trail, step.trail + access[axis].hi);
    if (writes) timing.write_trail = timing.touch_trail;
    store.is_written = store.is_written || writes;
    if (access[axis].is_near || store.is_written) {
        timing.first_use = std::min(timing.first_use, step.lag[axis] - access[axis].hi);
        raise(timing.last_use, step.lag[axis] - access[axis].lo);
    }
    if (!writes && !call.kernel->is_loaded[slot]) {
        store.is_gathered = true;
        store.takes_row_table =
            store.takes_row_table && engine_.traits(*call.kernel).reads[slot].takes_row_table;
    }
    if (store.is_written) raise(thickness, timing.touch_lag + timing.touch_trail);
    const int64_t elements =
        std::min(runtime::count(store.like->extents), runtime::count(call.region.extents()));
    touched_bytes_ += static_cast<double>(elements * ir::size_of(store.like->scalar));
}

const char* Schedule::add(const Call& call) {
    runtime::find_donors(call, donors_);
    if (const char* refusal = find_refusal(call)) return refusal;
    const int64_t wanted_bands = count_bands(call);
    thickest_ = extents[axis] / std::max<int64_t>(wanted_bands, 2);
    if (wanted_bands > bands && thickness > thickest_)
        return "it needs more threads than the calls before it";

    const uint32_t reads = call.kernel->reads;
    Step step{&call, {}, Timing::kNever, slots.size()};
    std::fill_n(step.lag.begin(), axis + 1, Timing::kNever);
    bool gathers_result = false;
    int64_t spread = 0;  // by which reads can make a store's seam wider than the call's
    bool wraps_around = false;
    accesses_.clear();
    for (uint32_t slot = 0; slot < call.operands.size(); slot++) {
        const Operand& operand = call.operands[slot];
        const Access& access = accesses_.emplace_back(find_access(call, slot, step, wraps_around));
        if (access[axis].is_near) raise(spread, access[axis].hi - access[axis].lo);
        const Value* source = slot < reads ? operand.value : operand.base;
        const Store* store = source != nullptr ? find_store(*source) : nullptr;
        if (store == nullptr) continue;
        if (slot >= reads) {
            if (donors_[slot - reads] != nullptr) wait_to_write(step, *store, operand.box().lo);
        } else if (store->is_written) {
            gathers_result = gathers_result || !call.kernel->is_loaded[slot];
            for (int a = 0; a <= axis; a++)
                raise(step.lag[a], store->timing[a].write_lag + access[a].hi);
            raise(step.trail, store->timing[axis].write_trail - access[axis].lo);
        }
    }
    settle(step);
    if (step.lag[axis] + step.trail + 2 * spread > thickest_) {
        return step.lag[axis] + step.trail > 2 * thickness + 4 * stride
                   ? "it reads an earlier result far from the position that it writes"
                   : "the threads' bands are too thin for a longer batch";
    }

    if (axis == 1) stride = round_up(stride, engine_.traits(*call.kernel).rows);
    bands = wanted_bands;
    wraps = wraps || wraps_around;
    has_reduction = has_reduction || call.kernel->reduces;
    is_elementwise = is_elementwise && !gathers_result && call.domain == extents &&
                     call.views.empty() && call.region == Box::of(extents);
    runtime::for_each_input(call, [&](Value& value) { store_of(value); });
    for (const Operand& read : call.reads()) slots.push_back(read.value->scratch);
    for (uint32_t slot = reads; slot < call.operands.size(); slot++) {
        const Operand& written = call.operands[slot];
        const uint32_t index = choose_store(written, donors_[slot - reads], step);
        wait_to_write(step, stores[index], written.box().lo);
        stores[index].holder = written.value;
        written.value->scratch = index;
        slots.push_back(index);
    }
    settle(step);
    for (uint32_t slot = 0; slot < call.operands.size(); slot++)
        record(step, slot, accesses_[slot]);

    const auto release = [&](const Value& value) {
        const bool is_dead = value.last_use <= call.order && value.buffer.use_count() <= 1;
        if (is_dead && find_store(value) != nullptr) stores[value.scratch].holder = nullptr;
    };
    runtime::for_each_input(call, release);
    for (const Operand& written : call.writes()) release(*written.value);
    for (int a = 0; a < axis; a++) raise(inner_lag_[a], std::abs(step.lag[a]));
    steps.push_back(step);
    return nullptr;
}

}  // namespace freshet::cpu
