// Brook's `min` is a comparison and a selection: two instructions, where the card's own takes one.
// The two differ only for NaNs and in the sign of zero. So a test of nested extremes, as in that of
// a ray against a box, can use the card's, and fall back on Brook's if a NaN comes out.
#pragma once

#include <functional>

#include "codegen/walker.h"

namespace freshet::codegen::gpu {

class ExtremeTests {
public:
    using Namer = std::function<std::string(ir::Value)>;

    ExtremeTests(const ir::Kernel& kernel, Namer name) : kernel_(kernel), name_(std::move(name)) {}

    /// Whether `value` is a comparison with enough extremes that serve nothing else.
    bool is_test(ir::Value value);
    /// Defines it, for a card that has Target::has_nan_extremes.
    void write(ir::Value value, Text& out) const;

private:
    bool is_nested(ir::Value value, int depth) const;
    int count_nested(ir::Value value, int depth) const;
    std::string spell(ir::Value value, bool is_exact, int depth = 0) const;

    const ir::Kernel& kernel_;
    Namer name_;
    std::vector<uint32_t> uses_;  // counted at the first comparison
};

}  // namespace freshet::codegen::gpu
