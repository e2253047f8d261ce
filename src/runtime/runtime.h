// Kernel calls, as the public interfaces see them.
#pragma once

#include <span>

#include "brook/detail/kernel.hpp"
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/settings.h"
#include "runtime/stream.h"

namespace freshet::runtime {

/// The argument for one declared parameter of a kernel; only one member is set.
struct Argument {
    /// For a Constant: its components, packed with no padding.
    const void* constant = nullptr;
    const Stream* stream = nullptr;
};

struct CallOptions {
    /// Computes only these positions, and leaves the outputs' others alone. For a kernel whose only
    /// outputs are scatters and that has no inputs, it may reach past the scatter's extents.
    const Box* region = nullptr;
    /// For a kernel that can discard: an I32 stream of the outputs' shape to take ParamKind::Kept.
    const Stream* kept = nullptr;
    /// For a kernel with vouts, whose arguments give only a rank: receives each new stream.
    std::vector<Stream>* vouts = nullptr;
};

/// Queues a call on the runtime of its outputs. A Reduce parameter takes a stream, like an output.
void call(const KernelImage& image, std::span<const Argument> arguments,
          const CallOptions& options = {});

/// The kernel's general variant, loaded on first use.
const Kernel& kernel_of(const KernelImage& image);

/// A device with its queue. Streams keep their runtime alive. Any thread may use it.
class Runtime {
public:
    Runtime(std::unique_ptr<Device> device, const Settings& settings);
    ~Runtime();

    /// Computes every live stream, recipes included, and waits.
    void finish();
    /// Runs the queue, leaving temporaries as recipes, and waits.
    void wait();
    /// Prints the profile so far, if FRESHET_PROFILE is set.
    void report();

    Device& device() const;

    struct State;
    State& state() const { return *state_; }

private:
    std::unique_ptr<State> state_;
};

}  // namespace freshet::runtime
