// Decides when queued calls run, in which batches, and which of their results are stored.
#pragma once

#include "runtime/cone.h"
#include "runtime/device.h"
#include "runtime/profile.h"
#include "runtime/queue.h"
#include "runtime/settings.h"
#include "runtime/stream.h"

namespace freshet::runtime {

class Planner {
public:
    Planner(Device& device, Queue& queue, const Settings& settings);

    /// To follow each call that is queued, with the number of its positions.
    void note_call(int64_t work);
    /// To precede an allocation outside the queue, which may replace what queued calls still need.
    void note_allocation(size_t bytes);

    /// Runs the queue, or with `values` the part that bears on them. Afterwards `values` have
    /// buffers; temporaries may be left as recipes.
    void compute(std::span<Value* const> values, std::string_view cause);
    /// Runs the queue and every recipe.
    void compute_all(std::string_view cause);
    /// Copies to the host, running no more than is worthwhile.
    void download(const Transfer& read, void* host, const Origin& stream);
    /// Device::upload, which the profile sees.
    void upload(const Transfer& write, const void* host, const Origin& stream);
    /// Runs the queue, which ends with a call that pushes, and gives what that call pushed.
    std::vector<Pushed> compact();

    /// The profile so far, which then starts again; empty without FRESHET_PROFILE.
    std::string take_report();

private:
    enum class Goal : uint8_t { FullBatches, Queue, QueueAndRecipes };

    void flush(Goal goal, std::string_view cause, std::span<Value* const> wanted = {});
    void make_plan(Goal goal, std::span<Value* const> wanted);
    /// The end of the longest batch that starts at `first`, and why it ends there.
    std::pair<size_t, const char*> find_batch(size_t first) const;
    Progress run_batch(Batch batch, bool may_wait);
    void refuse_if_interrupted() const;
    void retire(Batch done);
    bool run_cone(const Cone& cone);
    void adopt(Value& value, const Cone& cone);
    void settle_probes();
    bool download_from_cone(const Transfer& read, void* host);
    double time() const { return profile_ ? Profile::now() : 0; }

    Device& device_;
    Queue& queue_;
    const bool eager_;
    const size_t queue_limit_;
    std::optional<Profile> profile_;

    std::vector<Call*> plan_;
    bool is_whole_plan_ = true;
    /// The start of a batch that stopped half way. It may have overwritten its inputs.
    const Kernel* interrupted_ = nullptr;
    std::vector<Pushed> pushed_;
    size_t next_flush_;            // a size of the queue
    int64_t work_since_read_ = 0;  // in element updates
    int64_t calls_since_read_ = 0;
    size_t bytes_since_flush_ = 0;
};

}  // namespace freshet::runtime
