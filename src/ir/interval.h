// Arithmetic on ranges of values that may move with the position.
#pragma once

#include <limits>
#include <span>

#include "ir/ir.h"

namespace freshet::ir {

/// The numbers from `lo` to `hi`, added to the position on `axis` unless that is -1.
struct Interval {
    static constexpr double kInfinity = std::numeric_limits<double>::infinity();

    double lo = -kInfinity;
    double hi = kInfinity;
    int axis = -1;
    bool is_whole = false;
    bool may_be_nan = true;

    static Interval exactly(double number);
    static Interval whole(double lo, double hi, int axis = -1) {
        return {lo, hi, axis, true, false};
    }
    static Interval any(Type type);

    bool is_exact() const { return lo == hi && axis < 0 && !may_be_nan; }
    double width() const { return hi - lo; }
    bool operator==(const Interval&) const = default;
};

/// Evaluates instructions for every position of a box at once. No result is too small.
class IntervalArithmetic {
public:
    /// `positions` holds the absolute range of each axis.
    explicit IntervalArithmetic(const std::array<Interval, kAxes>& positions)
        : positions_(positions) {}

    /// `inst` must be arithmetic; `operand` is its first operand's type.
    Interval apply(const Inst& inst, Type operand, std::span<const Interval> args) const;
    Interval join(const Interval& a, const Interval& b) const;
    /// The same values, counted from the position on `axis`, or from zero.
    Interval relative_to(int axis, Interval value) const;
    /// The exact sum.
    Interval add(const Interval& a, const Interval& b) const;
    /// What becomes of an exact result in a variable of this type.
    Interval fit(Type type, Interval value) const;

private:
    Interval absolute(const Interval& value) const { return relative_to(-1, value); }
    Interval exact_result(const Inst& inst, std::span<const Interval> args) const;
    Interval subtract(const Interval& a, const Interval& b) const;
    Interval multiply(const Interval& a, const Interval& b) const;
    Interval divide(Type type, const Interval& a, const Interval& b) const;
    Interval remainder(const Interval& a, const Interval& b) const;
    Interval mask(const Interval& a, const Interval& b) const;
    Interval truncate(const Interval& a) const;
    Interval to_integer(Interval a) const;
    Interval compare(Op op, const Interval& a, const Interval& b) const;
    /// `pick` applied to the ends, in whichever frame of reference gives the narrowest result.
    Interval combine(const Interval& a, const Interval& b,
                     Interval (*pick)(Interval, const Interval&)) const;

    std::array<Interval, kAxes> positions_;
};

}  // namespace freshet::ir
