// Which calls run together on the CPU, in which memory, and how far each lags behind the others.
//
// A *front* moves along each axis. When it stands at w, a call computes position w - lag. The grid
// is cut into *bands* along one axis, for the threads: in the band from Y0 to Y1 a call computes
// from Y0 + trail to Y1 - lag, which needs nothing from other bands. The *seams* between the bands
// follow. Lags and trails are the least that respect every dependence, so no work is repeated.
#pragma once

#include "devices/cpu/fusion/compounds.h"

namespace freshet::cpu {

/// When one axis of a store is touched, over the calls so far.
struct Timing {
    static constexpr int64_t kNever = INT64_MIN / 4;

    /// Coordinate s has been written, or touched at all, once the front has passed s + lag.
    int64_t write_lag = kNever;
    int64_t touch_lag = kNever;
    /// The same for trails: a seam at Y writes, or touches, coordinates below Y + trail.
    int64_t write_trail = kNever;
    int64_t touch_trail = kNever;
    /// Neighbourhoods of s are in use while the front is from s + first_use to s + last_use.
    int64_t first_use = -kNever;
    int64_t last_use = kNever;
};

/// Memory that holds one value after another.
struct Store {
    const runtime::Value* like = nullptr;  ///< Gives the extents and the element's size.
    runtime::Value* origin = nullptr;      ///< The value that held it before the batch, if any.
    runtime::Value* copied = nullptr;      ///< Otherwise, the value that it starts as a copy of.
    runtime::Value* holder = nullptr;      ///< The latest value in it; null once that is dead.
    std::array<Timing, kAxes> timing;
    bool is_written = false;
    bool is_gathered = false;
    bool takes_row_table = true;
    bool is_reduced_to = false;

    /// Whether it is only used within the batch, so that it need not have a place for each element.
    bool is_temporary() const {
        return origin == nullptr && copied == nullptr && holder == nullptr;
    }
};

struct Step {
    const runtime::Call* call = nullptr;
    Extents lag{};
    int64_t trail = 0;      ///< On the axis of the bands.
    size_t first_slot = 0;  ///< In Schedule::slots.
};

class Schedule {
public:
    explicit Schedule(Engine& engine) : engine_(engine) {}

    /// Takes the first of `calls`. It gives no reason if it would have taken more. Unless it
    /// takes just one, the members below describe them.
    runtime::Progress plan(JoinedCalls& calls);

    std::span<const uint32_t> stores_of(const Step& step) const {
        return {slots.data() + step.first_slot, step.call->operands.size()};
    }
    /// The bytes that one thread's front keeps in use, if tiles span the inner axes.
    int64_t front_bytes() const;
    /// The shortest tile that is worth having on an inner axis.
    int64_t least_tile(int inner_axis) const;
    /// How many times, on average, the calls touch each byte of the stores.
    double reuse() const { return touched_bytes_ / stored_bytes_; }

    std::vector<Step> steps;
    std::vector<Store> stores;
    std::vector<uint32_t> slots;  ///< The store of each slot of each step.

    Extents extents{};      ///< Of the first call's output.
    int axis = 0;           ///< Of the bands. Axes outside it are never cut.
    int64_t stride = 0;     ///< How far the front moves at a time.
    int64_t thickness = 0;  ///< Of the widest seam; no band may be thinner.
    int threads = 1;
    int64_t bands = 1;   ///< How many of the threads get one.
    bool wraps = false;  ///< A call reads round the ends of the axis, so they form a seam too.
    bool is_elementwise = true;  ///< Nothing that is written is read at another position.
    bool has_reduction = false;

private:
    /// The least and the most by which a store's coordinate exceeds the call's.
    struct Offsets {
        int64_t lo = 0;
        int64_t hi = 0;
        bool is_near = true;
    };
    using Access = std::array<Offsets, kAxes>;

    void start(const runtime::Call& first);
    /// Null, or why the call cannot join.
    const char* add(const runtime::Call& call);
    const char* find_refusal(const runtime::Call& call) const;
    int64_t count_bands(const runtime::Call& call) const;
    /// Null, or why no more calls should join.
    const char* find_limit() const;

    Access find_access(const runtime::Call& call, uint32_t slot, Step& step,
                       bool& wraps_around) const;
    const Store* find_store(const runtime::Value& value) const;
    uint32_t store_of(runtime::Value& value);
    uint32_t add_store(const runtime::Value& like);
    uint32_t choose_store(const runtime::Operand& written, const runtime::Value* donor,
                          const Step& step);
    /// Delays `step` until it may overwrite `store` through a view whose corner is `origin`.
    void wait_to_write(Step& step, const Store& store, const Extents& origin) const;
    void settle(Step& step) const;
    void record(const Step& step, uint32_t slot, const Access& access);

    Engine& engine_;
    int64_t thickest_ = 0;  // the most that `thickness` may grow to
    Extents inner_lag_{};
    double touched_bytes_ = 0;
    double stored_bytes_ = 0;
    std::vector<Access> accesses_;
    std::vector<runtime::Value*> donors_;
};

}  // namespace freshet::cpu
