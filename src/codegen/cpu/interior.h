// A simpler form of a kernel for the middle of each row.
#pragma once

#include "codegen/cpu/facts.h"

namespace freshet::codegen::cpu {

/// How the x coordinate of a Gather that is relative to x follows it, in an Interior only.
struct Stride {
    int slope = 1;
    bool is_halved = false;  ///< The coordinate is (slope * x + offset) / 2.

    static Stride of(const ir::Inst& gather);
    /// For Inst::bits; 0 if it is the usual one.
    uint64_t bits() const;
};

/// A kernel that computes the same as another for x from `start` up to but excluding `end`, which
/// are I32 values that are the same along a row. Its F64 Constant just past the call's own stands
/// for an x in the middle of the box.
struct Interior {
    ir::Kernel kernel;
    ir::Value start = 0;
    ir::Value end = 0;
};

Facts facts_of(const Interior& interior);

/// Stencils wrap, clamp and test their coordinates in many ways, but over most of a row each is
/// still a straight line in x. This follows the lines that pass through the middle of the box, so
/// that `g[(x + 1) % width]` and `g[min(x + 1, last)]` become relative gathers and `x < width - 1`
/// a scalar. It gives nothing if there is no such gain.
std::optional<Interior> find_interior(const Facts& facts);

}  // namespace freshet::codegen::cpu
