#include "cluster/shares.h"

#include "ir/analysis.h"
#include "runtime/queue.h"

namespace freshet::cluster {
namespace {

using runtime::Batch;
using runtime::Box;
using runtime::Call;
using runtime::Operand;
using runtime::Value;

/// Lanes past the end of a row, or outside a branch, still load. They stay within the stream, but
/// only some coordinates are sure to stay near the position.
std::vector<uint8_t> find_strays(const runtime::Kernel& kernel) {
    const ir::Structure structure(kernel.ir);
    const std::vector<uint8_t> dependences = ir::find_dependences(kernel.ir);
    std::vector<uint8_t> strays(kernel.reads);
    for (ir::Value value = 0; value < kernel.ir.code.size(); value++) {
        const ir::Inst& inst = kernel.ir.code[value];
        for (size_t axis = 0; inst.op == ir::Op::Gather && axis < inst.args.size(); axis++) {
            const bool may_stray =
                structure.depth(value) > 0 || (dependences[inst.args[axis]] & ir::kOnX) != 0;
            if (may_stray && inst.relative[axis] < 0) strays[inst.index] |= 1 << axis;
        }
    }
    return strays;
}

}  // namespace

std::vector<Share> Sharer::divide(Batch batch) {
    size_t fails = 1;
    while (fails <= batch.size() && batch[fails - 1]->kernel->is_map()) fails++;
    // A time loop's batches tend to have one length, so that is tried first, and then one more.
    std::vector<Share> best;
    size_t fits = 0;
    for (int attempt = 0; fits + 1 < fails; attempt++) {
        const size_t guess = attempt == 0   ? last_length_
                             : attempt == 1 ? fits + 1
                                            : (fits + fails) / 2;
        const size_t length = std::clamp(guess, fits + 1, fails - 1);
        std::vector<Share> shares = try_dividing(batch.first(length));
        (shares.empty() ? fails : fits) = length;
        if (!shares.empty()) best = std::move(shares);
    }
    if (fits > 1) last_length_ = fits;
    return best;
}

std::vector<Share> Sharer::try_dividing(Batch batch) {
    std::vector<Share> shares;
    for (int rank = 0; rank < spread_.ranks; rank++) {
        std::optional<Share> share = find_share(batch, rank);
        if (!share) return {};
        shares.push_back(std::move(*share));
    }
    return shares;
}

Span Sharer::span_read(const Call& call, uint32_t slot, const Box& region) {
    auto [known, is_new] = strays_.try_emplace(call.kernel);
    if (is_new) known->second = find_strays(*call.kernel);
    const Operand& read = call.operands[slot];
    const Placement placement(read.value->extents, spread_);
    const bool strays = (known->second[slot] >> placement.axis() & 1) != 0;
    return placement.span_of(strays ? read.box() : runtime::box_read(call, slot, region));
}

std::optional<Share> Sharer::find_share(Batch batch, int rank) {
    std::vector<Share::Need> needs;
    const auto need_of = [&](Value* value) -> Share::Need& {
        if (value->scratch >= needs.size() || needs[value->scratch].value != value) {
            value->scratch = needs.size();
            needs.push_back({value});
        }
        return needs[value->scratch];
    };
    Share share{.regions = std::vector<Box>(batch.size())};
    for (size_t k = batch.size(); k-- > 0;) {
        const Call& call = *batch[k];
        Box& region = share.regions[k];
        for (const Operand& written : call.writes()) {
            const Placement placement(written.value->extents, spread_);
            Span span = need_of(written.value).read | need_of(written.value).kept;
            if (runtime::outlives(*written.value, batch)) span = span | placement.owned(rank);
            if (!placement.window(rank).contains(span)) return std::nullopt;
            region =
                hull(region, intersect(placement.box_of(span).from(written.box().lo), call.region));
            if (written.base != nullptr)
                need_of(written.base).kept = need_of(written.base).kept | span;
        }
        if (region.empty()) continue;
        for (const Operand& written : call.writes()) {
            const Placement placement(written.value->extents, spread_);
            const Box window = placement.box_of(placement.window(rank)).from(written.box().lo);
            if (intersect(window, region) != region) return std::nullopt;
        }
        for (uint32_t slot = 0; slot < call.kernel->reads; slot++) {
            Share::Need& need = need_of(call.operands[slot].value);
            need.read = need.read | span_read(call, slot, region);
            // A read far outside the window costs a copy in any batch; one just outside, only in
            // a batch that is too long.
            const Placement placement(need.value->extents, spread_);
            if (batch.size() > 1 && !placement.window(rank).contains(need.read) &&
                placement.window(rank, 2).contains(need.read)) {
                return std::nullopt;
            }
        }
    }
    std::erase_if(needs, [](const Share::Need& need) { return !need.value->buffer; });
    share.needs = std::move(needs);
    return share;
}

}  // namespace freshet::cluster
