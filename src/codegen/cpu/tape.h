// A stencil in a loop whose length is a constant of the call, as in a blur of any radius, spends
// most of each tap on its offsets, its row and its weight. Those are the same all along a row. So
// they are worked out once, onto a *tape*, which each trip of the interior plays back.
#pragma once

#include "codegen/cpu/trips.h"

namespace freshet::codegen::cpu {

class TapePlayer : public TripWriter {
public:
    /// Writes the recording too, before the row.
    TapePlayer(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out);

private:
    void visit(ir::Value value) override;
    void write_body() override;

    std::vector<Taping> taping_;
};

}  // namespace freshet::codegen::cpu
