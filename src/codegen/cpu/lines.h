// Which values are straight lines in x over most of a row.
#pragma once

#include "codegen/cpu/facts.h"

namespace freshet::codegen::cpu {

/// The shape of a value that is made from the whole number `slope * x + intercept`. The intercept,
/// and the stretch of the row over which this holds, are known only at run time.
struct Line {
    enum Form : uint8_t { Whole, Half, FlooredHalf };

    int slope = 0;
    Form form = Whole;
    bool operator==(const Line&) const = default;
};

/// By value. One that can be computed before the row starts has slope 0, and so has a Bool that
/// compares lines.
std::vector<std::optional<Line>> find_lines(const Facts& facts);

/// The factor that `value` is known to be, from a literal or a guard.
std::optional<double> known_factor(const ir::Kernel& kernel, ir::Value value);

}  // namespace freshet::codegen::cpu
