#include "runtime/graph.h"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "runtime/error.h"

namespace freshet::runtime {
namespace {

/// In elements. More might not stay in a core's cache from call to call.
constexpr int64_t kLargestSliver = 1 << 16;

using Footprints = std::shared_ptr<const std::vector<ir::Footprint>>;

/// Remembers the footprints of recent calls, by all that they depend on.
class FootprintCache {
public:
    Footprints find(const Call& call) {
        const Kernel& kernel = *call.kernel;
        const std::lock_guard lock(mutex_);
        key_.assign(call.domain.begin(), call.domain.end());
        key_.push_back(kernel.id);
        for (const uint32_t word : kernel.addressing_words) key_.push_back(call.constants[word]);
        if (known_.size() == kCapacity) known_.clear();
        Footprints& found = known_[key_];
        if (!found) {
            found = std::make_shared<const std::vector<ir::Footprint>>(
                ir::find_footprints(kernel.ir, call.constants, call.domain));
        }
        return found;
    }

private:
    static constexpr size_t kCapacity = 4096;

    std::mutex mutex_;
    std::vector<int64_t> key_;
    std::map<std::vector<int64_t>, Footprints> known_;
};

/// Whether `call` reads `value` only at the element that `written` stores, or else, as when one row
/// is copied to the border, only where it stores nothing.
bool is_read_in_place(const Call& call, const Value* value, const Operand& written) {
    for (uint32_t slot = 0; slot < call.kernel->reads; slot++) {
        const Operand& read = call.operands[slot];
        if (read.value != value) continue;
        if (!call.kernel->is_map()) return false;
        const bool has_same_view = (!read.view && !written.view) || read.box() == written.box();
        if (call.kernel->is_loaded[slot] && has_same_view) continue;
        if (value != written.base) return false;
        const Box box = box_read(call, slot, call.region).from(written.box().lo);
        if (!intersect(box, call.region).empty()) return false;
    }
    return true;
}

bool is_only_base_of(const Call& call, const Value* value, const Operand& written) {
    return std::none_of(call.writes().begin(), call.writes().end(), [&](const Operand& other) {
        return other.base == value && &other != &written;
    });
}

}  // namespace

std::string Kernel::describe() const {
    return fmt::format("kernel '{}' ({}:{})", ir.name, ir.file, ir.line);
}

Error inexact_index(const Kernel& kernel) {
    return Error{kernel.describe() +
                 ": a float index reached 2^24, past which floats cannot count; compute the index "
                 "in integers, from instance()"};
}

const std::vector<ir::Footprint>& Call::footprints() const {
    // Never destroyed, because calls may run during exit.
    static auto* const cache = new FootprintCache;
    if (!known_footprints) known_footprints = cache->find(*this);
    return *known_footprints;
}

Box box_read(const Call& call, uint32_t slot, const Box& region) {
    const Box view = call.operands[slot].box();
    Box box;
    for (int axis = 0; axis < kAxes; axis++) {
        const ir::Reach& reach = call.footprints()[slot][axis];
        const int64_t last = view.hi[axis] - view.lo[axis] - 1;
        int64_t lo = reach.lo + (reach.follows < 0 ? 0 : region.lo[reach.follows]);
        int64_t hi = reach.hi + (reach.follows < 0 ? 0 : region.hi[reach.follows] - 1);
        if (reach.wraps && (lo < 0 || hi >= last || call.domain[reach.follows] != last + 1)) {
            lo = 0;
            hi = last;
        }
        box.lo[axis] = view.lo[axis] + std::clamp<int64_t>(lo, 0, last);
        box.hi[axis] = view.lo[axis] + std::clamp<int64_t>(hi, 0, last) + 1;
    }
    return box;
}

bool writes_a_sliver(const Call& call) {
    if (call.writes().empty() || call.writes()[0].base == nullptr) return false;
    return count(call.region.extents()) <=
           std::min(kLargestSliver, count(call.writes()[0].value->extents) / 16);
}

void find_donors(const Call& call, std::vector<Value*>& donors) {
    donors.clear();
    uint32_t first_free = 0;  // the reads before it are taken, or of no use to any output
    for (const Operand& written : call.writes()) {
        const auto can_give = [&](const Value* value) {
            return dies_at(*value, call) && value->extents == written.value->extents &&
                   ir::size_of(value->scalar) == ir::size_of(written.value->scalar) &&
                   std::find(donors.begin(), donors.end(), value) == donors.end() &&
                   is_read_in_place(call, value, written) && is_only_base_of(call, value, written);
        };
        Value* donor = written.base && can_give(written.base) ? written.base : nullptr;
        for (uint32_t slot = first_free; !written.base && !donor && slot < call.kernel->reads;
             slot++) {
            Value* read = call.operands[slot].value;
            const bool may_give = read->last_use <= call.order && call.kernel->is_loaded[slot];
            if (may_give && can_give(read)) donor = read;
            if (slot == first_free && (!may_give || donor)) first_free++;
        }
        donors.push_back(donor);
    }
}

}  // namespace freshet::runtime
