#include "devices/gpu/owners.h"

#include <bit>

#include "codegen/gpu/map.h"

namespace freshet::devices::gpu {
namespace {

/// For each pattern, the elements of its planes.
std::vector<int64_t> sizes_of(const runtime::Call& call) {
    std::vector<int64_t> sizes;
    for (size_t slot = 0; slot < call.operands.size(); slot++) {
        if (call.kernel->scattering.targets[slot].pattern == std::ssize(sizes))
            sizes.push_back(runtime::count(call.operands[slot].value->extents));
    }
    return sizes;
}

}  // namespace

Owners::Lease Owners::for_trial(const runtime::Call& call) {
    Lease lease;
    for (const int64_t elements : sizes_of(call))
        lease.planes.push_back(pool_.take_zeros(codegen::gpu::trial_bytes(elements)));
    return lease;
}

Owners::Lease Owners::for_claims(const runtime::Call& call, bool is_wide) {
    const std::vector<int64_t> sizes = sizes_of(call);
    const auto most =
        std::max<int64_t>(std::bit_ceil<uint64_t>(std::ranges::max(sizes)), kept_elements_);
    Lease lease;
    if (is_wide || 4 * most * sizes.size() > pool_.spare_room()) {
        for (const int64_t elements : sizes)
            lease.planes.push_back(pool_.take_zeros(elements * (is_wide ? 8 : 4)));
        return lease;
    }
    const int64_t tickets = runtime::count(call.domain);
    if (most > kept_elements_ || kept_.first_ticket + tickets > INT32_MAX) kept_ = {};
    kept_elements_ = most;
    while (kept_.planes.size() < sizes.size()) kept_.planes.push_back(pool_.take_zeros(4 * most));
    lease = kept_;
    kept_.first_ticket += tickets;
    return lease;
}

}  // namespace freshet::devices::gpu
