#include "runtime/collisions.h"

namespace freshet::runtime {
namespace {

constexpr size_t kMostKnownScatters = 4096;

}  // namespace

Collisions& CollisionLog::find(const Call& call) {
    const ir::Scatters& scatters = call.kernel->scattering;
    const auto add = [&](const Box& box) {
        key_.insert(key_.end(), box.lo.begin(), box.lo.end());
        key_.insert(key_.end(), box.hi.begin(), box.hi.end());
    };
    key_.assign({call.kernel->id});
    add(call.region);
    for (const Operand& written : call.writes()) add(written.box());
    for (const uint32_t word : scatters.deciding_words) key_.push_back(call.constants[word]);
    for (const uint32_t slot : scatters.deciding_slots) {
        const Operand& read = call.operands[slot];
        if (read.value->serial == 0) return unnamed_ = Collisions::New;
        key_.push_back(read.value->serial);
        add(read.box());
    }
    if (known_.size() == kMostKnownScatters) known_.clear();
    const auto [at, is_new] = known_.try_emplace(key_, Collisions::New);
    if (!is_new && at->second == Collisions::New) at->second = Collisions::Unknown;
    return at->second;
}

uint8_t spanned_axes(const Call& call) {
    uint8_t axes = 0;
    for (int axis = 0; axis < kAxes; axis++)
        axes |= call.region.hi[axis] - call.region.lo[axis] > 1 ? 1 << axis : 0;
    return axes;
}

}  // namespace freshet::runtime
