// Queued work as devices see it: calls that read and write versions of planes.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "brook/detail/kernel.hpp"
#include "ir/footprint.h"
#include "ir/scatters.h"
#include "runtime/shape.h"

namespace freshet::runtime {

/// One variant of a loaded kernel. It lives until the process ends, so its address is a key.
struct Kernel {
    ir::Kernel ir;
    const cpu::CompiledKernel* compiled = nullptr;
    uint32_t id = 0;     ///< Counts the process's kernels from 0.
    uint32_t reads = 0;  ///< Slots below this are read, the others written.
    bool reduces = false;
    bool scatters = false;
    bool pushes = false;
    bool is_cheap = false;  ///< Computing an element again costs about as much as storing it.
    std::vector<uint8_t> is_loaded;          ///< By read slot: read only by Load.
    std::vector<uint32_t> addressing_words;  ///< See ir::find_addressing_words.
    ir::Scatters scattering;
    std::vector<const Kernel*> compounds;  ///< Those that start with it, the longest first.

    /// Whether it only writes each output at its own position, with no groups.
    bool is_map() const { return !reduces && !scatters && !pushes && ir.group_size == 0; }
    /// "kernel 'name' (file.br:12)", for messages.
    std::string describe() const;
};

/// A device's memory for one plane. Destroying it returns the memory to the device's pool.
struct Buffer {
    virtual ~Buffer() = default;
};

struct Call;

/// One version of one plane of a stream. Its contents never change.
struct Value {
    ir::Scalar scalar = ir::Scalar::F32;
    Extents extents = kOneElement;
    /// Null until it is computed. Values with equal contents may share one.
    std::shared_ptr<Buffer> buffer;
    Call* producer = nullptr;  ///< While it has no buffer.
    /// No other value of its runtime has had this number; or 0, for one made outside the queue.
    int64_t serial = 0;

    /// The planner's: the `order` of the last call that reads it, or kOutlivesPlan.
    uint32_t last_use = 0;
    static constexpr uint32_t kOutlivesPlan = UINT32_MAX;
    /// For a device to use as it likes within one method; it starts with any number.
    mutable uint32_t scratch = 0;

    // The queue's own.
    uint32_t references = 0;
    uint32_t uses_in_plan = 0;
    uint8_t replay_depth = 0;
    bool is_pinned = false;
    bool is_in_recipe = false;
    bool is_current = false;  ///< A stream holds it.
    bool is_wanted = false;   ///< Its stream's temporaries have been read later, so store it.

    size_t bytes() const { return count(extents) * ir::size_of(scalar); }
};

/// What a call binds to one slot.
struct Operand {
    Value* value = nullptr;
    /// The view that the kernel takes for the whole plane; null if that is all of `value`.
    const Box* view = nullptr;
    /// For a written slot of which the call may leave part alone (a view, a scatter, a call over
    /// part of its domain): the version that supplies the rest.
    Value* base = nullptr;

    Box box() const { return view ? *view : Box::of(value->extents); }
};

/// A kernel call. Every slot that is read by Load or written by Store has the extents of `domain`:
/// resizing and iterators are separate calls. But a reduction's `domain` is that of its input, its
/// output's extents divide those, and its accumulator's read slots are bound to its input.
struct Call {
    const Kernel* kernel = nullptr;
    Extents domain = kOneElement;
    Box region;  ///< The positions to compute: never empty, and usually all of `domain`.
    std::vector<Operand> operands;  ///< By slot.
    std::vector<uint32_t> constants;
    uint32_t order = 0;  ///< The planner's: consecutive within a plan, and above 0.
    /// In a device's own call of a compound, which has this one's `order`.
    const Call* last_member = nullptr;

    std::span<const Operand> reads() const { return {operands.data(), kernel->reads}; }
    std::span<const Operand> writes() const { return std::span(operands).subspan(kernel->reads); }
    /// By read slot, in the coordinates of the operand's view. Calls that are alike share the list.
    const std::vector<ir::Footprint>& footprints() const;

    // The queue's own.
    mutable std::shared_ptr<const std::vector<ir::Footprint>> known_footprints;
    std::vector<Box> views;
    uint32_t references = 0;
    bool is_recipe = false;  ///< It has run, but some of its outputs were not stored.
};

/// The elements of its value that a read slot touches while `region` is computed.
Box box_read(const Call& call, uint32_t slot, const Box& region);

/// Whether a call writes only a sliver of its output, such as a row or a point. That is no reason
/// to start a batch, which passes over all of it.
bool writes_a_sliver(const Call& call);

/// Consecutive calls of a plan. Every call but a batch's only one is a map or a reduction, and none
/// reads the result of a reduction in the same batch.
using Batch = std::span<Call* const>;

/// Whether a value that `batch` writes must have a buffer afterwards.
inline bool outlives(const Value& value, Batch batch) {
    return value.last_use > batch.back()->order;
}

/// Whether nothing needs the memory of `value` once `call` has read it.
inline bool dies_at(const Value& value, const Call& call) {
    return value.last_use <= call.order && value.buffer.use_count() <= 1;
}

/// Sets `donors`, by written slot, to the value whose memory that slot may take over while `call`
/// runs, or null: its base, or else one of the same extents and size. A donor dies here, and is
/// read only at the element being written or, for a base, where nothing is. No two slots get the
/// same one.
void find_donors(const Call& call, std::vector<Value*>& donors);

}  // namespace freshet::runtime
