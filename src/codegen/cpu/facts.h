// What the CPU's code generator needs to know of a kernel, whatever the instruction set.
#pragma once

#include <span>

#include "ir/analysis.h"

namespace freshet::codegen::cpu {

/// How often something is computed: once a call, once for each z and w, once a row, once for a
/// whole group before one of its phases, or on each trip of the loop along x.
enum class Level : uint8_t { Call, Sheet, Row, Phase, Trip };

struct Facts {
    explicit Facts(const ir::Kernel& kernel);

    /// Whether a value needs a vector.
    bool varies(ir::Value value) const { return (dependences[value] & ir::kOnX) != 0; }
    /// Whether a coordinate of a Gather or Scatter differs from lane to lane.
    bool varies(const ir::Inst& access, size_t axis) const;
    /// Whether a Gather or Scatter reaches consecutive elements of one row, clamping aside.
    bool is_shifted(const ir::Inst& access) const;
    /// Whether lanes can leave a loop on different trips.
    bool diverges(const ir::Region& loop) const;
    /// Whether it is a Barrier, or one of the markers of a region that holds one.
    bool ends_phase(ir::Value value) const;
    /// Whether a region's conditions are known for a whole group at once.
    bool is_agreed(const ir::Region& region) const;

    const ir::Kernel& kernel;
    ir::Structure structure;
    std::vector<uint8_t> dependences;
    std::vector<ir::Value> barriers;
    std::vector<Level> levels;
    /// The last instruction that needs each value, counting the later trips of loops.
    std::vector<ir::Value> last_use;
    /// In an Interior: the constant word that stands for the middle of the box.
    std::optional<uint32_t> middle_word;
    bool reduces;
    bool has_groups;  ///< Whether the members of a group can affect each other.
};

/// A guess at how the elements that the lanes of a Gather read lie.
enum class Spread {
    Apart,     ///< Never side by side.
    Unknown,   ///< As the data has it.
    Close,     ///< Often within a few vectors.
    Shuffled,  ///< Often within one aligned vector.
};
Spread find_spread(const Facts& facts, const ir::Inst& gather);

/// If a Gather reads one row at x ^ flips, as butterflies do, and `flips` is the same along it:
/// that.
std::optional<ir::Value> find_flips(const Facts& facts, const ir::Inst& gather);

/// What an instruction has to do with a tape; see tape.h.
enum class Taping : uint8_t {
    None,
    Masked,   ///< It is part of a region that not all trips go through alike.
    Scalar,   ///< Its value is on the tape.
    Pointer,  ///< It is a shifted Gather, and its address is on the tape.
};
std::vector<Taping> find_taping(const Facts& facts);

/// Whether a value is the position within the group.
bool is_lane_number(const Facts& facts, ir::Value value);

/// An integer that, within a group, is the position or the lane number plus some scalars.
struct LaneCount {
    struct Addend {
        ir::Value value;
        bool is_subtracted;
    };
    bool is_from_group = false;
    std::vector<Addend> addends;
};
std::optional<LaneCount> count_lanes(const Facts& facts, ir::Value value);

/// The coordinates of a Gather or Scatter.
std::span<const ir::Value> coordinates(const ir::Inst& access);

/// The number that an I32 holds, if it is a literal.
std::optional<int64_t> literal_offset(const ir::Kernel& kernel, ir::Value value);

}  // namespace freshet::codegen::cpu
