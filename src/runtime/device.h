// All that the runtime knows of a device.
#pragma once

#include <string>

#include "runtime/graph.h"

namespace freshet::runtime {

/// How a box of a stream lies in host memory: dense and row-major, its components interleaved.
struct Transfer {
    struct Component {
        Value* value;
        size_t offset;  ///< In bytes from the start of an element.
    };
    std::vector<Component> components;
    size_t element_bytes = 0;
    Box box;  ///< Never empty.
};

/// What one vout collected: a rank-1 plane for each component, of at least `count` elements.
struct Pushed {
    int64_t count = 0;
    std::vector<std::shared_ptr<Buffer>> planes;
};

/// What Device::run did.
struct Progress {
    size_t calls = 0;  ///< At least 1.
    /// If that is fewer than were offered, why, for the profile: a literal such as "the tile fills
    /// the cache".
    const char* reason = nullptr;
};

/// One thread uses a device at a time. Work may be asynchronous but happens in order. Faults are
/// thrown as Error; a method that throws OutOfMemory has changed nothing.
class Device {
public:
    virtual ~Device() = default;

    /// As BRT_RUNTIME spells it, such as "cuda:0".
    virtual std::string name() const = 0;
    /// Bytes of memory, to bound what queued work may pin.
    virtual size_t memory() const = 0;
    /// How many calls to let wait before running some.
    virtual size_t queue_limit() const = 0;
    /// About how many element updates take as long as starting one call does.
    virtual int64_t launch_cost() const = 0;

    /// Whether a small call that reads a large result cuts a batch short.
    virtual bool is_cut_by_probes() const { return false; }

    /// Gives `value` a buffer of zeros.
    virtual void clear(Value& value) = 0;
    /// Gives each value a buffer that holds the host's data; the box is all of each value. `host`
    /// needs no alignment and may be changed on return.
    virtual void upload(const Transfer& transfer, const void* host) = 0;
    /// Complete on return.
    virtual void download(const Transfer& transfer, void* host) = 0;

    /// Runs the first calls of `batch`, as many as it pays to fuse. Every value that they read
    /// has a buffer or is written earlier in the batch. Afterwards each value that `outlives` the
    /// calls that ran has a buffer; memory may have been taken from any that `dies_at` one of them.
    /// A written operand without a base is unspecified outside the call's region.
    ///
    /// With `may_wait`, more calls are likely to follow, and a device that would gladly fuse all
    /// of these and more runs nothing and returns 0 calls.
    virtual Progress run(Batch batch, bool may_wait) = 0;

    /// Runs a kernel that pushes; the result has an entry for each Vout parameter, in order. The
    /// kernel's other outputs are written as by `run`.
    virtual std::vector<Pushed> compact(Call& call) = 0;

    /// Returns when all work is done.
    virtual void wait() = 0;

    /// For the profile: whether work since the last call met denormals, on a device that they slow.
    virtual bool take_denormal_flag() { return false; }
};

}  // namespace freshet::runtime
