#include "runtime/planner.h"

#include <fmt/format.h>

#include <utility>

#include "runtime/error.h"
#include "runtime/recipes.h"

namespace freshet::runtime {
namespace {

/// A small read may cost this fraction of the work queued since the read before it.
constexpr int64_t kConeShare = 16;
/// Probes may cost this fraction of the queued work, which they let fuse.
constexpr int64_t kProbeShare = 4;
constexpr size_t kLeastProbedCalls = 8;
/// Queued calls may keep this fraction of the device's memory alive, or kMostPinnedBytes.
constexpr size_t kPinnedShare = 32;
constexpr size_t kMostPinnedBytes = size_t{256} << 20;

constexpr size_t kMostCallsToSort = 16;

bool is_fusable(const Kernel& kernel) { return kernel.is_map() || kernel.reduces; }

/// Takes out of `plan` the calls that share no value, even through others, with those that make
/// `wanted`. They could save no memory traffic now, and may fuse with calls that are yet to come.
void drop_unrelated(std::vector<Call*>& plan, std::span<Value* const> wanted) {
    const auto for_each_value = [](const Call& call, const auto& visit) {
        for_each_input(call, visit);
        for (const Operand& written : call.writes()) visit(*written.value);
    };
    const auto is_related = [&](const Call* call) {
        bool found = false;
        for_each_value(*call, [&](const Value& value) { found = found || value.scratch != 0; });
        return found;
    };
    for (const Call* call : plan)
        for_each_value(*call, [](const Value& value) { value.scratch = 0; });
    for (const Value* value : wanted) value->scratch = 1;
    for (size_t related = 0, before = SIZE_MAX; related != before && related < plan.size();) {
        before = std::exchange(related, 0);
        for (auto at = plan.rbegin(); at != plan.rend(); ++at) {
            if (!is_related(*at)) continue;
            for_each_value(**at, [](const Value& value) { value.scratch = 1; });
            related++;
        }
    }
    std::erase_if(plan, [&](const Call* call) { return !is_related(call); });
}

bool is_computed(const Transfer& read) {
    return std::all_of(
        read.components.begin(), read.components.end(),
        [](const Transfer::Component& part) { return part.value->buffer != nullptr; });
}

}  // namespace

Planner::Planner(Device& device, Queue& queue, const Settings& settings)
    : device_(device),
      queue_(queue),
      eager_(settings.eager),
      queue_limit_(device.queue_limit()),
      next_flush_(queue_limit_) {
    if (settings.profile) profile_.emplace();
}

void Planner::note_call(int64_t work) {
    work_since_read_ += work;
    calls_since_read_++;
    if (eager_) return flush(Goal::QueueAndRecipes, "FRESHET_EAGER");
    if (queue_.size() < next_flush_) return;
    settle_probes();
    // A device cannot wait for ever for a longer batch.
    flush(queue_.calls().size() < 4 * queue_limit_ ? Goal::FullBatches : Goal::Queue, "its length");
}

void Planner::note_allocation(size_t bytes) {
    if (queue_.size() == 0) return;
    bytes_since_flush_ += bytes;
    if (bytes_since_flush_ > std::min(device_.memory() / kPinnedShare, kMostPinnedBytes)) {
        flush(Goal::Queue, "the memory that it kept alive");
    }
}

void Planner::compute(std::span<Value* const> values, std::string_view cause) {
    // The extra reference tells these from temporaries.
    std::vector<HeldValue> held;
    held.reserve(values.size());
    for (Value* value : values) {
        held.push_back(queue_.hold(value));
        if (value->buffer || !value->producer->is_recipe) continue;
        value->is_wanted = true;
        value->producer->is_recipe = false;
    }
    settle_probes();
    flush(Goal::Queue, cause, values);
}

void Planner::compute_all(std::string_view cause) {
    settle_probes();
    flush(Goal::QueueAndRecipes, cause);
}

std::vector<Pushed> Planner::compact() {
    flush(Goal::Queue, "a vout");
    return std::move(pushed_);
}

void Planner::download(const Transfer& read, void* host, const Origin& stream) {
    if (!is_computed(read)) {
        const bool is_served = download_from_cone(read, host);
        work_since_read_ = calls_since_read_ = 0;
        if (is_served) return;
        std::vector<Value*> values;
        values.reserve(read.components.size());
        for (const Transfer::Component& component : read.components)
            values.push_back(component.value);
        compute(values, profile_ ? "a read of " + describe(stream) : "");
    }
    const double start = time();
    device_.download(read, host);
    if (profile_) profile_->add_transfer("streamWrite", describe(stream), start);
}

void Planner::upload(const Transfer& write, const void* host, const Origin& stream) {
    const double start = time();
    device_.upload(write, host);
    if (profile_) profile_->add_transfer("streamRead", describe(stream), start);
}

/// Returns whether there was enough memory.
bool Planner::run_cone(const Cone& cone) try {
    for (size_t k = 0; k < cone.calls().size(); k++) {
        const Call& call = *cone.calls()[k];
        device_.run(cone.calls().subspan(k, 1), false);
        for_each_input(call, [&](Value& value) {
            if (value.last_use == call.order) value.buffer.reset();
        });
    }
    return true;
} catch (const OutOfMemory&) {
    return false;
}

/// Gives a value what a cone has computed of it, which must be all.
void Planner::adopt(Value& value, const Cone& cone) {
    if (value.buffer) return;
    Call& producer = *value.producer;
    const bool was_recipe = producer.is_recipe;
    value.buffer = cone.stand_in(&value)->buffer;
    queue_.retire(producer);
    producer.is_recipe = was_recipe;
}

/// Computes ahead of the queue the streams into which small calls record a little of large ones.
void Planner::settle_probes() {
    if (queue_.size() < kLeastProbedCalls || !device_.is_cut_by_probes()) return;
    refuse_if_interrupted();
    const std::vector<Transfer> records = find_probe_records(queue_.calls());
    if (records.empty()) return;
    int64_t work = 0;
    for (const Call* call : queue_.calls())
        work += call->is_recipe ? 0 : count(call->region.extents());
    std::vector<HeldValue> held;
    for (const Transfer& record : records) {
        for (const Transfer::Component& part : record.components)
            held.push_back(queue_.hold(part.value));
    }
    for (const Transfer& record : records) {
        const double start = time();
        const int64_t budget = work / kProbeShare / std::ssize(records);
        const std::optional<Cone> cone =
            Cone::find(queue_.calls(), record, device_.launch_cost(), budget);
        if (!cone || !run_cone(*cone)) continue;
        for (const Transfer::Component& part : record.components) adopt(*part.value, *cone);
        if (profile_) profile_->add_cone(start);
    }
}

bool Planner::download_from_cone(const Transfer& read, void* host) {
    const int64_t budget = work_since_read_ / kConeShare;
    const int64_t launch_cost = device_.launch_cost();
    if (count(read.box.extents()) + calls_since_read_ * launch_cost > budget) return false;
    const Call* last = read.components.front().value->producer;
    if (last != nullptr && !last->kernel->is_map()) return false;

    flush(Goal::FullBatches, "its length");
    const double start = time();
    const std::optional<Cone> cone = Cone::find(queue_.calls(), read, launch_cost, budget);
    if (!cone || !run_cone(*cone)) return false;
    Transfer served = read;
    for (Transfer::Component& part : served.components) part.value = cone->stand_in(part.value);
    device_.download(served, host);

    // A value that is now known whole need not be computed again.
    for (const Transfer::Component& part : read.components) {
        if (read.box == Box::of(part.value->extents)) adopt(*part.value, *cone);
    }
    if (profile_) profile_->add_cone(start);
    return true;
}

void Planner::make_plan(Goal goal, std::span<Value* const> wanted) {
    const Batch calls = queue_.calls();
    const bool follows_recipes = goal == Goal::QueueAndRecipes || recipes_cost_too_much(calls);
    plan_.clear();
    for (auto at = calls.rbegin(); at != calls.rend(); ++at) {
        Call& call = **at;
        if (call.is_recipe && !follows_recipes) continue;
        plan_.push_back(&call);
        const auto reset = [](Value& value) {
            value.last_use = value.uses_in_plan = 0;
            value.is_in_recipe = false;
        };
        for (const Operand& written : call.writes()) {
            reset(*written.value);
            if (call.is_recipe) written.value->is_wanted = true;
        }
        call.is_recipe = false;
        for_each_input(call, [&](Value& value) {
            reset(value);
            if (value.producer == nullptr || !value.producer->is_recipe) return;
            value.is_wanted = true;
            value.producer->is_recipe = false;
        });
    }
    std::reverse(plan_.begin(), plan_.end());
    const size_t queued = plan_.size();
    if (!wanted.empty() && !follows_recipes && queued <= kMostCallsToSort)
        drop_unrelated(plan_, wanted);
    is_whole_plan_ = plan_.size() == queued;

    uint32_t order = 0;
    for (Call* call : plan_) {
        call->order = ++order;
        for_each_input(*call, [&](Value& value) {
            value.last_use = ++value.uses_in_plan < value.references ? Value::kOutlivesPlan : order;
        });
        for (const Operand& written : call->writes()) {
            if (written.value->references > 0) written.value->last_use = Value::kOutlivesPlan;
        }
    }
    if (goal == Goal::Queue && !follows_recipes) choose_recipes(plan_);
}

std::pair<size_t, const char*> Planner::find_batch(size_t first) const {
    if (eager_) return {first + 1, nullptr};
    bool has_reduction = false;
    for (size_t end = first; end < plan_.size(); end++) {
        const Call& call = *plan_[end];
        if (!is_fusable(*call.kernel)) {
            return {std::max(end, first + 1),
                    "a kernel with a scatter, a vout or groups runs alone"};
        }
        bool needs_reduction = false;
        if (has_reduction) {
            for_each_input(call, [&](const Value& value) {
                needs_reduction =
                    needs_reduction || (value.producer && value.producer->kernel->reduces);
            });
        }
        if (needs_reduction) return {end, "it reads the result of a reduction"};
        has_reduction = has_reduction || call.kernel->reduces;
    }
    return {plan_.size(), nullptr};
}

Progress Planner::run_batch(Batch batch, bool may_wait) {
    const Kernel& kernel = *batch[0]->kernel;
    try {
        if (!kernel.pushes) return device_.run(batch, may_wait);
        pushed_ = device_.compact(*batch[0]);
        return {1};
    } catch (const OutOfMemory& error) {
        if (batch.size() == 1)
            throw OutOfMemory(fmt::format("{}: {}", kernel.describe(), error.what()));
    } catch (const std::bad_alloc&) {
        interrupted_ = &kernel;
        refuse_if_interrupted();
    }
    return {run_batch(batch.first(1), false).calls, "memory is short"};
}

void Planner::refuse_if_interrupted() const {
    if (interrupted_ == nullptr) return;
    throw Error(interrupted_->describe() +
                ": the host ran out of memory in the middle of a batch, so no more calls can run");
}

void Planner::retire(Batch done) {
    for (const Call* call : done) {
        for (const Operand& written : call->writes()) {
            // It was to be a recipe, but had to be stored for a later batch; so it stays.
            Value& value = *written.value;
            if (value.buffer && value.is_in_recipe) value.last_use = Value::kOutlivesPlan;
        }
    }
    // Last first, so that a call's fate is known when its turn comes.
    for (auto at = done.rbegin(); at != done.rend(); ++at) queue_.retire(**at);
}

void Planner::flush(Goal goal, std::string_view cause, std::span<Value* const> wanted) {
    refuse_if_interrupted();
    const double flush_start = time();
    make_plan(goal, wanted);
    size_t first = 0;
    std::pair<size_t, const char*> limit;
    while (first < plan_.size()) {
        if (first == limit.first) limit = find_batch(first);
        const Batch offered = Batch(plan_).subspan(first, limit.first - first);
        if (profile_) device_.take_denormal_flag();
        const double start = time();
        const Progress progress =
            run_batch(offered, goal == Goal::FullBatches && limit.first == plan_.size());
        if (progress.calls == 0) break;
        first += progress.calls;
        if (profile_) {
            device_.wait();
            const double end = time();
            profile_->add_batch(offered.first(progress.calls), start, end,
                                device_.take_denormal_flag());
            const char* reason = first < limit.first ? progress.reason : limit.second;
            if (reason != nullptr && first < plan_.size())
                profile_->add_break(*plan_[first], reason);
        }
        retire(offered.first(progress.calls));
    }
    if (profile_ && first > 0) profile_->add_flush(cause, flush_start);
    if (first == plan_.size() && is_whole_plan_) bytes_since_flush_ = 0;
    next_flush_ = queue_.calls().size() + queue_limit_;
}

std::string Planner::take_report() {
    return profile_ ? std::exchange(*profile_, {}).report(device_.name()) : "";
}

}  // namespace freshet::runtime
