// What every way of running calls on the CPU needs.
#pragma once

#include <deque>

#include "devices/cpu/buffer.h"
#include "devices/cpu/launch.h"
#include "runtime/settings.h"

namespace freshet::cpu {

/// What the scheduler wants to know of a kernel's code.
struct Traits {
    Entry entry = nullptr;
    int rows = 1;      ///< See CompiledKernel::rows.
    int64_t cost = 1;  ///< Roughly the instructions for one element.
    bool has_loops = false;
    uint8_t positions = 0;  ///< A bit for each axis whose position it uses as a number.
    bool has_gathers = false;
    bool has_float_indices = false;
    bool transposes = false;              ///< As x advances, a gather moves from row to row.
    std::optional<uint64_t> fingerprint;  ///< See Engine::fingerprint.

    struct Read {
        bool takes_row_table = true;  ///< See Plane::rows.
        /// For each axis of the position, a bit for each axis of the plane that is offset from it.
        std::array<uint8_t, kAxes> followers{};
    };
    std::vector<Read> reads;
};

class Engine {
public:
    explicit Engine(const runtime::Settings& settings);

    const Traits& traits(const runtime::Kernel& kernel);
    /// ir::fingerprint, worked out once.
    uint64_t fingerprint(const runtime::Kernel& kernel);
    /// Roughly the instructions of a whole call.
    int64_t work(const runtime::Call& call) {
        return runtime::count(call.region.extents()) * traits(*call.kernel).cost;
    }
    /// All the threads, or one if the work would not repay waking them.
    int threads_for(int64_t work) const;

    /// Sets all of `bound` but its planes.
    void prepare(BoundCall& bound, const runtime::Call& call);
    /// A kernel whose float index was inexact since the last time that this was asked.
    const runtime::Kernel* take_fault();

    const Isa isa;
    const int threads;
    /// The bytes that each thread can keep in its caches, and in those that it has to itself.
    const int64_t cache;
    const int64_t core_cache;

private:
    std::deque<Traits> traits_;  // by Kernel::id
    std::deque<std::pair<const runtime::Kernel*, int>> faults_;
};

}  // namespace freshet::cpu
