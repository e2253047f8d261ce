#include "devices/gpu/records.h"

#include "runtime/error.h"

namespace freshet::devices::gpu {
namespace {

constexpr int64_t kLeastRecordReads = 1 << 16;
constexpr int64_t kLongestRecordStream = 1 << 26;
constexpr size_t kMostKeptCopies = 16;

bool repays_copy(const Traits::Record& record, int64_t positions, int64_t elements) {
    // Regular reads may well be neighbours, so only a small table is worth the copy.
    const int64_t reads = record.is_in_loop   ? 16 * positions
                          : record.is_regular ? positions / 64
                                              : positions;
    return reads >= std::max(4 * elements, kLeastRecordReads) && elements <= kLongestRecordStream;
}

}  // namespace

std::vector<BufferPtr> Records::bind(const Call& call, Chain& chain, Arguments& arguments) {
    std::vector<BufferPtr> copies;
    const Traits& traits = engine_.traits.of(*call.kernel);
    for (const Traits::Record& record : traits.records) {
        // Such a loop reads several elements of a plane at once; see MapLayout::sweeps.
        if (traits.runs_in_lockstep && !engine_.has_plenty(call) &&
            chain.planes[record.slots[0]].safe_axes == 1)
            continue;
        const Extents& extents = call.operands[record.slots[0]].value->extents;
        if (!repays_copy(record, runtime::count(call.region.extents()), runtime::count(extents)))
            continue;
        const size_t words = record.slots.size() == 2 ? 2 : round_up(record.slots.size(), 4);
        runtime::Transfer transfer{.element_bytes = 4 * words, .box = runtime::Box::of(extents)};
        for (size_t k = 0; k < record.slots.size(); k++)
            transfer.components.push_back({call.operands[record.slots[k]].value, 4 * k});
        try {
            copies.push_back(copy_of(transfer));
        } catch (const runtime::OutOfMemory&) {
            break;
        }
        for (size_t k = 0; k < record.slots.size(); k++) {
            const uint32_t slot = record.slots[k];
            chain.planes[slot].record_words = words;
            chain.planes[slot].record_word = k;
            arguments.memory[slot] = memory_of(copies.back());
        }
    }
    return copies;
}

BufferPtr Records::copy_of(const runtime::Transfer& transfer) {
    Copy copy{.bytes = runtime::count(transfer.box.extents()) * transfer.element_bytes};
    for (const runtime::Transfer::Component& component : transfer.components)
        copy.serials.push_back(component.value->serial);
    if (const auto known = std::ranges::find(kept_, copy.serials, &Copy::serials);
        known != kept_.end()) {
        std::rotate(known, known + 1, kept_.end());
        return kept_.back().buffer;
    }
    copy.buffer = engine_.pool->take(copy.bytes);
    transfers_.interleave(transfer, copy.buffer);
    const size_t room = engine_.pool->spare_room();
    if (copy.bytes > room || std::ranges::count(copy.serials, 0) > 0) return copy.buffer;
    for (kept_bytes_ += copy.bytes; kept_bytes_ > room || kept_.size() == kMostKeptCopies;) {
        kept_bytes_ -= kept_.front().bytes;
        kept_.erase(kept_.begin());
    }
    return kept_.emplace_back(std::move(copy)).buffer;
}

}  // namespace freshet::devices::gpu
