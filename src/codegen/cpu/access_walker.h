// The dialect for vectors: everything that touches memory.
#pragma once

#include <set>

#include "codegen/cpu/vector_walker.h"

namespace freshet::codegen::cpu {

class AccessWalker : public VectorWalker {
protected:
    AccessWalker(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out,
                 std::string prefix);

    void visit_access(ir::Value value) override;
    // These two wait for the end of a trip.
    void write_stores(ir::Value first, ir::Value last);
    void replay_logs();

    /// The address of the current copy's elements in a plane that is reached by Load or Store.
    std::string here(uint32_t slot);
    void store(std::string_view address, std::string_view vector);
    /// Whether the lanes' x is kept in the vector `xs` from trip to trip. Loops need the register.
    bool steps_positions() const;
    std::string pointer_type(uint32_t slot) const;
    /// The last coordinate on an axis of a plane.
    Term last(uint32_t slot, size_t axis);
    /// The start of the one row that a Gather reads.
    Term shifted_row(const ir::Inst& gather);
    /// In a group, if count_lanes knows a value: by how much it exceeds x, unless it has wrapped.
    std::optional<Term> lane_offset(ir::Value value);

    /// The interior body may run where x is at least each start and all its lanes are before each
    /// end. Walking it adds to both.
    std::vector<Term> starts_;
    std::vector<Term> ends_;

    /// By local, in the workspace. A private one has a copy for each vector of a trip or a group.
    std::vector<int64_t> array_offsets_;
    int64_t array_bytes_ = 0;

private:
    /// A clamped coordinate: a scalar, plus a vector if it varies.
    struct Coordinate {
        Term origin = {"0"};
        std::optional<Term> lanes;
    };
    using Place = std::array<Coordinate, ir::kAxes>;
    static bool spans_rows(const Place& place) {
        return place[1].lanes || place[2].lanes || place[3].lanes;
    }

    /// Gathers that share their offsets.
    struct LaneReads {
        struct Read {
            std::string variable;
            uint32_t slot;
            std::string pointer;
        };
        std::vector<Read> reads;
        std::set<std::string> far_tests;
        std::string coordinates;
        /// If the coordinate is x ^ flips: those two, and the row's last coordinate.
        std::string partner;
        std::string last;
    };

    Term position(int axis);
    Term position_value(ir::Value value);
    Term row_pointer(uint32_t slot, const Term& y, const Term& z, const Term& w);
    Term unclamped(const ir::Inst& access, size_t axis);
    Term lane_offsets(const ir::Inst& access, size_t axis);
    Coordinate locate(const ir::Inst& access, size_t axis);
    Place locate(const ir::Inst& access, size_t first_axis, size_t end_axis);
    Term flatten(uint32_t slot, const Place& place);
    std::optional<Term> is_far(uint32_t slot, const Place& place);
    std::string far_arguments(const Place& place) const;
    uint32_t model(uint32_t slot, bool of_same_size) const;
    bool keep_inside(const ir::Inst& access, size_t axis);
    void end_interior_if(const Term& condition);

    void gather(ir::Value value);
    void read_lanes(const LaneReads& reads, const std::string& offsets, Spread spread);
    Term origin(uint32_t slot, const Place& place);
    Term gather_shifted(const ir::Inst& inst);
    Term gather_partner(const ir::Inst& inst, const Term& flips);
    Term gather_strided(const ir::Inst& inst, const Term& row);
    std::string gather_by_call(const ir::Inst& inst);

    void find_sinks();
    std::string log_of(size_t sink) const;
    void scatter(ir::Value value);
    void push(ir::Value value);

    void lay_out_arrays();
    void access_array(ir::Value value);
    Term array_start(uint32_t index);
    void access_vector(ir::Value value, const std::string& address);
    std::string to_store(const ir::Inst& store);
    bool access_run(ir::Value value, const Term& array);

    std::set<ir::Value> gathered_;  // with an earlier component
    std::vector<bool> is_logged_;   // by sink
    std::vector<ir::Scalar> sink_scalars_;
    std::vector<uint32_t> first_sink_;    // by parameter, for vouts
    std::vector<int64_t> furthest_rows_;  // by slot: the greatest literal offset from y
};

}  // namespace freshet::codegen::cpu
