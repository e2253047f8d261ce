// Runs compiled kernels: the part of the CPU device that knows what the generated code expects.
#pragma once

#include <memory>

#include "brook/detail/cpu_abi.hpp"
#include "runtime/collisions.h"
#include "runtime/device.h"

namespace freshet::cpu {

/// A call with memory bound to its slots.
struct BoundCall {
    const runtime::Call* call = nullptr;
    Entry entry = nullptr;
    /// If it reduces: the same two or, for a compound, those of its last member.
    const runtime::Call* reducer = nullptr;
    Entry reducer_entry = nullptr;
    std::vector<Plane> planes;  ///< By slot. A written plane already holds its base.
    int* fault = nullptr;
    int threads = 1;

    Launch launch(const runtime::Box& box, void* context = nullptr) const {
        return {planes.data(),
                call->constants.data(),
                {box.lo[0], box.lo[1], box.lo[2], box.lo[3]},
                {box.hi[0], box.hi[1], box.hi[2], box.hi[3]},
                fault,
                context};
    }
};

/// Rows shorter than this are stored with no padding, so such a plane is also one long row.
constexpr int64_t kShortRow = 64;

/// A reduction that is fed its input box by box, so that it can end a fused batch. The result
/// depends on the shape alone, not on the boxes, their order or the threads.
class Reduction {
public:
    /// `bound` must outlive this; its planes may change between calls of `add`.
    explicit Reduction(const BoundCall& bound);
    ~Reduction();

    /// Whether `add` may be used for this call. If not, `run_reduction` must.
    static bool takes_pieces(const runtime::Call& call);

    /// Folds a box of the input, read through `planes`. Any thread may call this, and each element
    /// is given once. A box starts and ends on x at multiples of kPiece, or at the row's end.
    void add(const Plane* planes, const runtime::Box& box);
    static constexpr int64_t kPiece = 1024;

    /// Writes the output.
    void finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

// These run a whole call on `bound.threads` threads, under the caller's floating-point mode, which
// every thread of the OpenMP team already has.
void run_reduction(const BoundCall& bound);
/// For a kernel that scatters or has groups.
void run_scatter(const BoundCall& bound, runtime::CollisionLog& log);
/// `allocate` gives the memory of a rank-1 plane of the given type and length, and its buffer.
using AllocateLine = std::pair<char*, std::shared_ptr<runtime::Buffer>> (*)(ir::Scalar, int64_t);
std::vector<runtime::Pushed> run_compaction(const BoundCall& bound, AllocateLine allocate);

}  // namespace freshet::cpu
