#include "runtime/cone.h"

#include "runtime/queue.h"

namespace freshet::runtime {

namespace {

/// A probe reads a stream that has this many elements for each that it writes.
constexpr int64_t kProbeRatio = 256;

bool is_last_probe(const Call& call) {
    if (call.is_recipe || call.writes().empty() || !call.kernel->is_map()) return false;
    const Operand& first = call.writes()[0];
    const auto is_unread = [&](const Operand& written) {
        const Value& value = *written.value;
        return value.is_current && value.references == 1 && value.extents == first.value->extents;
    };
    const auto is_probed = [&](const Operand& read) {
        const bool follows_others = first.base != nullptr && !first.base->buffer;
        return !read.value->buffer && (!read.value->is_current || follows_others) &&
               count(read.value->extents) >= kProbeRatio * count(call.domain);
    };
    return std::ranges::all_of(call.writes(), is_unread) &&
           std::ranges::any_of(call.reads(), is_probed);
}

}  // namespace

std::vector<Transfer> find_probe_records(Batch queued) {
    std::vector<Transfer> records;
    for (const Call* call : queued) {
        if (!is_last_probe(*call)) continue;
        Transfer& record =
            records.emplace_back(Transfer{.box = Box::of(call->writes()[0].value->extents)});
        for (const Operand& written : call->writes())
            record.components.push_back({written.value, 0});
    }
    return records;
}

std::optional<Cone> Cone::find(Batch queued, const Transfer& read, int64_t launch_cost,
                               int64_t budget) {
    std::unordered_map<const Value*, Box> needed;
    const auto need = [&](const Value* value, const Box& box) {
        if (!value->buffer) needed[value] = hull(needed[value], box);
    };
    for (const Transfer::Component& component : read.components) need(component.value, read.box);

    Regions regions;
    for (auto at = queued.rbegin(); at != queued.rend(); ++at) {
        const Call& call = **at;
        Box region;
        bool is_needed = false;
        for (const Operand& written : call.writes()) {
            const auto found = needed.find(written.value);
            if (found == needed.end()) continue;
            is_needed = true;
            const Box box = found->second;
            region = hull(region, intersect(box.from(written.box().lo), call.region));
            if (written.base != nullptr) need(written.base, box);
        }
        if (!is_needed) continue;
        if (!call.kernel->is_map()) return std::nullopt;
        regions.emplace_back(&call, region);
        if (region.empty()) continue;
        budget -= launch_cost + count(region.extents());
        for (const Operand& written : call.writes()) {
            // A base that the queue still needs is copied whole.
            if (written.base != nullptr && written.base->buffer)
                budget -= count(written.base->extents);
        }
        if (budget < 0) return std::nullopt;
        for (uint32_t slot = 0; slot < call.kernel->reads; slot++) {
            const Value* value = call.operands[slot].value;
            if (!value->buffer) need(value, box_read(call, slot, region));
        }
    }
    return Cone(regions, read);
}

Cone::Cone(const Regions& last_first, const Transfer& read) {
    for (auto at = last_first.rbegin(); at != last_first.rend(); ++at) add(*at->first, at->second);
    for (const Transfer::Component& component : read.components) {
        stand_in(component.value)->last_use = Value::kOutlivesPlan;
    }
}

Value* Cone::stand_in(Value* value) const {
    if (value == nullptr || value->buffer) return value;
    const auto found = stand_ins_.find(value);
    return found != stand_ins_.end() ? found->second : nullptr;
}

void Cone::add(const Call& original, const Box& region) {
    if (region.empty()) {
        for (const Operand& written : original.writes()) {
            stand_ins_[written.value] = stand_in(written.base);
        }
        return;
    }
    Call& call = calls_.emplace_back(original);
    call.region = region;
    order_.push_back(&call);
    call.order = order_.size();
    for (uint32_t slot = 0; slot < call.operands.size(); slot++) {
        Operand& operand = call.operands[slot];
        operand.base = stand_in(operand.base);
        if (slot < call.kernel->reads) {
            operand.value = stand_in(operand.value);
        } else {
            Value* copy =
                &values_.emplace_back(Value{operand.value->scalar, operand.value->extents});
            copy->producer = &call;
            operand.value = stand_ins_[operand.value] = copy;
        }
    }
    for_each_input(call, [&](Value& value) {
        value.last_use = value.buffer ? Value::kOutlivesPlan : call.order;
    });
}

}  // namespace freshet::runtime
