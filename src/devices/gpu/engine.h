// What the parts of the GPU scheduler share: the card, its memory, its kernels, and how to launch
// one.
#pragma once

#include "devices/gpu/device.h"
#include "devices/gpu/modules.h"
#include "devices/gpu/pool.h"
#include "devices/gpu/traits.h"

namespace freshet::devices::gpu {

using codegen::gpu::Chain;
using codegen::gpu::Grid;
using codegen::gpu::Program;
using runtime::Batch;
using runtime::Call;
using runtime::Extents;
using runtime::Operand;
using runtime::Value;

/// What one launch is given.
struct Arguments {
    Extents domain = runtime::kOneElement;
    Batch calls;                  ///< By stage.
    std::vector<Operand> planes;  ///< For their sizes.
    /// For the planes, and then for the emitter's own buffers. The fault buffer is filled in.
    std::vector<Memory> memory;

    void set_own(uint32_t number, const BufferPtr& buffer);
};

/// Sets the facts of a chain that follow from the domain alone, and empties it.
void start_chain(Chain& chain, const Extents& domain);
/// Adds the plane that `operand` is to a chain over `domain`.
codegen::gpu::Plane& add_plane(Chain& chain, const Extents& domain, const Operand& operand);
/// A few bits that tell all that add_plane would, given the scalar type.
uint32_t plane_traits(const Extents& domain, const Operand& operand);
/// Appends all that a chain's text depends on, apart from its stages.
void append_key(std::string& key, const Chain& chain);

class Engine {
public:
    Engine(std::unique_ptr<Driver> card, const Options& options);

    const Target& target() const { return driver->facts().target; }
    /// Whether the card can take a kernel with so many arguments and so much shared memory.
    bool fits(const Program& program) const;

    /// Whether the card would still be full if each thread took several of a call's elements.
    bool has_plenty(const Call& call) const {
        return runtime::count(call.region.extents()) >= int64_t{4096} * target().processors;
    }

    void launch(const Module& module, Arguments& arguments, const Grid& grid);

    /// Waits for all work, and throws if a kernel met a fault.
    void wait();
    /// Waits for all work, and gives the first `count` 64-bit words of a buffer.
    std::vector<uint64_t> read_words(const BufferPtr& buffer, size_t count);

    const Options options;
    const std::shared_ptr<Driver> driver;
    const std::shared_ptr<Pool> pool;
    Modules modules;
    KernelTraits traits;

private:
    int64_t watch_for_fault(Arguments& arguments);
    double guess_length(const Module& module, Batch calls);

    std::vector<Memory> buffers_;
    std::vector<uint32_t> words_;
    void* mailbox_ = nullptr;
    size_t mailbox_bytes_ = 0;
    BufferPtr fault_;  // while launches that may fault are unchecked
    std::vector<const runtime::Kernel*> suspects_;
};

}  // namespace freshet::devices::gpu
