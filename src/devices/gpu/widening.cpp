#include "devices/gpu/widening.h"

#include <map>
#include <mutex>

#include "runtime/loader.h"

namespace freshet::devices::gpu {
namespace {

/// For one kernel. Views that keep moving are not worth a kernel each.
constexpr size_t kMostPlacements = 64;
constexpr size_t kLongestStaggeredStep = 8;

/// Null if there have been too many, or the kernel has a loop, which might never end on junk.
const runtime::Kernel* find_widened(const runtime::Kernel& kernel, const ir::Placement& placement) {
    // Never destroyed, because calls may run during exit.
    static auto& mutex = *new std::mutex;
    static auto& known = *new std::map<uint32_t, std::map<ir::Placement, const runtime::Kernel*>>;
    const std::lock_guard lock(mutex);
    auto& own = known[kernel.id];
    if (const auto found = own.find(placement); found != own.end()) return found->second;
    if (own.size() == kMostPlacements) return nullptr;
    return own[placement] = kernel.ir.has(ir::Op::Loop)
                                ? nullptr
                                : &runtime::add_kernel(ir::widen(kernel.ir, placement));
}

ir::Placement::Part part_of(const Operand& operand) {
    const runtime::Box box = operand.box();
    return {operand.value->extents, box.lo, box.hi};
}

/// In a cluster, a view may reach past its plane.
bool can_widen(const ir::Placement::Part& part) {
    for (int axis = 0; axis < runtime::kAxes; axis++) {
        if (part.lo[axis] < 0 || part.hi[axis] > part.extents[axis] ||
            part.extents[axis] > ir::kLongestWidenedAxis)
            return false;
    }
    return true;
}

bool is_plain(const Call& call) {
    if (!call.kernel->is_map() && !call.kernel->reduces) return false;
    int64_t cut = 0;
    for (int axis = 0; axis < runtime::kAxes; axis++)
        cut |= call.region.lo[axis] | (call.region.hi[axis] ^ call.domain[axis]);
    for (const Operand& operand : call.operands) {
        cut |= reinterpret_cast<intptr_t>(operand.view) | reinterpret_cast<intptr_t>(operand.base);
    }
    return cut == 0;
}

/// The least that holds the outputs of the first calls, if those differ by a little.
std::optional<Extents> find_staggered_domain(Batch batch) {
    const Extents* first = nullptr;
    std::optional<Extents> domain;
    for (const Call* call : batch.first(std::min(batch.size(), kLongestStaggeredStep))) {
        if (!call->kernel->is_map() || call->writes().empty()) break;
        const Extents& own = call->writes()[0].value->extents;
        if (first == nullptr) first = &own;
        if (own == *first) continue;
        const Extents both =
            hull(runtime::Box::of(domain.value_or(*first)), runtime::Box::of(own)).hi;
        const auto fits = [&](const Extents& extents) {
            return extents == both || ir::falls_short(extents, both);
        };
        if (!fits(own) || !fits(*first)) break;
        domain = both;
    }
    return domain;
}

}  // namespace

void WidenedCalls::start(Batch batch) {
    batch_ = batch;
    staggered_domain_ = find_staggered_domain(batch);
    calls_.clear();
    are_whole_.clear();
    made_count_ = 0;
}

void WidenedCalls::add_next() {
    Call* given = batch_[calls_.size()];
    Call* whole = !is_staggered() && is_plain(*given) ? given : widen(*given);
    calls_.push_back(whole != nullptr ? whole : given);
    are_whole_.push_back(whole != nullptr ? 1 : 0);
}

bool WidenedCalls::find_placement(const Call& call) {
    if (!call.kernel->is_map() || call.writes().empty()) return false;
    const ir::Placement::Part view = part_of(call.writes()[0]);
    placement_.origin = view.lo;
    placement_.written = view;
    placement_.keeps_the_rest = call.writes()[0].base != nullptr;
    placement_.domain = staggered_domain_.value_or(view.extents);
    if (view.extents != placement_.domain && !ir::falls_short(view.extents, placement_.domain))
        return false;
    // A call that keeps nothing is widened only for its shape.
    if (!placement_.keeps_the_rest &&
        (!is_staggered() || call.region != runtime::Box::of(view.extents)))
        return false;
    for (int axis = 0; axis < runtime::kAxes; axis++) {
        placement_.written.lo[axis] = view.lo[axis] + call.region.lo[axis];
        placement_.written.hi[axis] = view.lo[axis] + call.region.hi[axis];
    }
    placement_.reads.clear();
    for (const Operand& read : call.reads()) placement_.reads.push_back(part_of(read));
    const auto is_alike = [&](const Operand& written) {
        return (written.base != nullptr) == placement_.keeps_the_rest && part_of(written) == view;
    };
    return std::ranges::all_of(call.writes(), is_alike) && can_widen(view) &&
           std::ranges::all_of(placement_.reads, can_widen);
}

Call* WidenedCalls::widen(const Call& call) {
    const runtime::Kernel* kernel =
        find_placement(call) ? find_widened(*call.kernel, placement_) : nullptr;
    if (kernel == nullptr) return nullptr;
    if (made_count_ == made_.size()) made_.emplace_back();
    Call& whole = made_[made_count_++];
    whole.kernel = kernel;
    whole.domain = placement_.domain;
    whole.region = runtime::Box::of(whole.domain);
    whole.constants = call.constants;
    whole.order = call.order;
    whole.operands.clear();
    for (const Operand& read : call.reads()) whole.operands.push_back({read.value});
    for (const Operand& written : call.writes()) {
        if (written.base != nullptr) whole.operands.push_back({written.base});
    }
    for (const Operand& written : call.writes()) whole.operands.push_back({written.value});
    return &whole;
}

}  // namespace freshet::devices::gpu
