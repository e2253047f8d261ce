// Facts about an optimised kernel that hold for every call.
#pragma once

#include "ir/ir.h"

namespace freshet::ir {

/// An If or a Loop, taken apart.
struct Region {
    Value begin = 0;
    Value middle = 0;  ///< An If's Else.
    Value end = 0;
    std::vector<Value> phis;
    std::vector<Value> exits;
    std::vector<Value> results;  ///< In the order of their `index`; none is missing.
};

/// The nesting of a kernel's control flow.
class Structure {
public:
    explicit Structure(const Kernel& kernel);

    /// The region that an If, Else, EndIf, Loop, Phi, Exit, EndLoop or Result belongs to.
    const Region& region(Value marker) const { return regions_[owner_[marker]]; }
    /// How many regions enclose an instruction. If, Loop and their Results count as outside.
    uint32_t depth(Value value) const { return depth_[value]; }

private:
    std::vector<Region> regions_;
    std::vector<uint32_t> owner_;
    std::vector<uint32_t> depth_;
};

/// The values that decide `value`: its operands, or for a Phi or Result all that can become it and
/// the If or Exits that choose among them.
std::vector<Value> sources(const Kernel& kernel, const Structure& structure, Value value);

/// Marks `roots` and all that decides them.
std::vector<bool> slice(const Kernel& kernel, const Structure& structure, std::vector<Value> roots);

/// What a value may change with.
enum Dependence : uint8_t {
    kOnX = 1,  // bit `axis` for each axis of the position
    kOnY = 2,
    kOnZ = 4,
    kOnW = 8,
    kOnPosition = 15,
    kOnMemory = 16,  // the contents of a plane or an array
    kOnTrip = 32,    // a loop's Phi
};

/// The Dependence bits of each value. A value without kOnX is the same for all elements of a row
/// that reach it on the same trip of its loops, so vector code may hold it in a scalar: a Phi does
/// not depend on the loop's Exits, but a Result depends on the conditions that choose it. If, Exit
/// and Loop have the bits of their conditions. Load and LocalLoad depend on every axis.
std::vector<uint8_t> find_dependences(const Kernel& kernel);

/// Marks what decides the coordinates of Gathers and Scatters, and how often they run.
std::vector<bool> find_addressing(const Kernel& kernel, const Structure& structure);

/// For each constant word, whether it can change a coordinate of a Gather or Scatter.
std::vector<bool> find_addressing_words(const Kernel& kernel);

/// By parameter, whether it is an iterator of which only Index is taken, perhaps after adding one
/// whole literal of up to kLargestIndexShift.
std::vector<bool> find_index_iterators(const Kernel& kernel);
constexpr int kLargestIndexShift = 1 << 20;

/// Whether a reduction's body is known to give the same result with its two operands exchanged.
bool commutes(const Kernel& kernel);

}  // namespace freshet::ir
