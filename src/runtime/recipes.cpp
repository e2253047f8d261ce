#include "runtime/recipes.h"

#include "runtime/queue.h"

// A temporary is still in scope when its chain's result is read, but is usually overwritten unread.
// Rather than store it, we keep the calls that made it. That is free if their inputs are still held
// by streams. Otherwise the inputs must be *pinned*, which costs as much as storing a temporary.

namespace freshet::runtime {
namespace {

constexpr uint8_t kDeepestRecipe = 24;
constexpr uint8_t kNotReplayable = UINT8_MAX;
constexpr size_t kMostRecipeCalls = 128;

bool is_temporary(const Value& value) {
    return value.is_current && !value.is_wanted && value.uses_in_plan > 0 &&
           value.references == value.uses_in_plan + 1;
}

bool may_replay(const Call& call) {
    return call.kernel->is_map() && call.kernel->is_cheap &&
           std::none_of(call.writes().begin(), call.writes().end(),
                        [](const Operand& written) { return written.base != nullptr; });
}

/// How many calls it takes to get `value` back after the plan.
uint8_t depth_of(const Value& value) {
    if (value.is_pinned) return 0;
    if (value.buffer) return value.is_current ? 0 : kNotReplayable;
    const bool is_stored =
        value.is_current && (!is_temporary(value) || value.replay_depth == kNotReplayable);
    return is_stored ? 0 : value.replay_depth;
}

struct Balance {
    size_t saved = 0;
    size_t pinned = 0;
};

/// Sets Value::replay_depth and is_pinned.
Balance find_replayable(Batch plan, bool may_pin) {
    Balance balance;
    for (const Call* call : plan) {
        for (const Operand& operand : call->operands) operand.value->is_pinned = false;
    }
    for (const Call* call : plan) {
        size_t temporaries = 0;
        for (const Operand& written : call->writes()) {
            temporaries += is_temporary(*written.value) ? written.value->bytes() : 0;
        }
        int depth = may_replay(*call) ? 0 : kNotReplayable;
        for (const Operand& read : call->reads()) {
            if (depth == kNotReplayable) break;
            if (may_pin && temporaries > 0 && depth_of(*read.value) == kNotReplayable) {
                read.value->is_pinned = true;
                balance.pinned += read.value->bytes();
            }
            depth = std::max<int>(depth, depth_of(*read.value));
        }
        depth = depth < kDeepestRecipe ? depth + 1 : kNotReplayable;
        if (depth != kNotReplayable) balance.saved += temporaries;
        for (const Operand& written : call->writes()) written.value->replay_depth = depth;
    }
    return balance;
}

}  // namespace

void choose_recipes(Batch plan) {
    const Balance with_pins = find_replayable(plan, true);
    if (with_pins.saved == 0) return;
    if (with_pins.pinned > 0) {
        const size_t for_free = find_replayable(plan, false).saved;
        if (with_pins.saved >= for_free + 2 * with_pins.pinned) find_replayable(plan, true);
    }
    for (auto at = plan.rbegin(); at != plan.rend(); ++at) {
        bool is_kept = false;
        for (const Operand& written : (*at)->writes()) {
            Value& value = *written.value;
            if (is_temporary(value) && depth_of(value) != 0) value.is_in_recipe = true;
            is_kept = is_kept || value.is_in_recipe;
        }
        if (!is_kept) continue;
        for (const Operand& read : (*at)->reads()) {
            if (depth_of(*read.value) == 0) {
                read.value->last_use = Value::kOutlivesPlan;
            } else {
                read.value->is_in_recipe = true;
            }
        }
    }
    for (const Call* call : plan) {
        for (const Operand& read : call->reads()) {
            if (read.value->is_in_recipe && read.value->is_current)
                read.value->last_use = call->order;
        }
    }
}

bool recipes_cost_too_much(Batch calls) {
    size_t recipes = 0;
    size_t saved = 0;
    std::vector<const Value*> pinned;
    for (const Call* call : calls) {
        if (!call->is_recipe) continue;
        recipes++;
        for (const Operand& written : call->writes()) {
            saved += written.value->is_current ? written.value->bytes() : 0;
        }
        for (const Operand& read : call->reads()) {
            if (read.value->buffer && !read.value->is_current) pinned.push_back(read.value);
        }
    }
    std::sort(pinned.begin(), pinned.end());
    pinned.erase(std::unique(pinned.begin(), pinned.end()), pinned.end());
    size_t kept = 0;
    for (const Value* value : pinned) kept += value->bytes();
    return recipes > kMostRecipeCalls || kept > saved;
}

}  // namespace freshet::runtime
