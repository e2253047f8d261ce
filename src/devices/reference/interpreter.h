// Runs a kernel at one position, one instruction at a time.
#pragma once

#include "ir/analysis.h"
#include "ir/evaluate.h"
#include "runtime/shape.h"

namespace freshet::reference {

using ir::Bits;
using runtime::Extents;

/// What a kernel sees outside itself.
class Environment {
public:
    virtual ~Environment() = default;

    /// For a Load or a Gather; `at` is not yet clamped.
    virtual Bits read(const ir::Inst& inst, const Extents& at) = 0;
    /// For a Store or a Scatter; `at` may be out of range.
    virtual void write(const ir::Inst& inst, const Extents& at, Bits bits) = 0;
    virtual void push(uint32_t param, const std::vector<Bits>& components) = 0;
};

using Arrays = std::vector<std::vector<Bits>>;

/// Zeros for each Local of `kernel` that is shared, or for each that is not.
Arrays make_arrays(const ir::Kernel& kernel, bool shared);

class Interpreter {
public:
    Interpreter(const ir::Kernel& kernel, const ir::Structure& structure,
                std::span<const uint32_t> constants, Environment& environment);

    void start(const Extents& position);
    /// Runs to the next Barrier, and gives true, or to the end.
    bool resume(Arrays& shared);

    const Extents& position() const { return position_; }
    /// The earliest instruction that a NaN in `value` can be traced to; null if it holds none.
    const ir::Inst* source_of_nan(ir::Value value) const;

private:
    void access(const ir::Inst& inst, Arrays& shared);
    void jump(const ir::Inst& inst);
    /// Gives `targets` the last operands of `from`.
    void assign(const std::vector<ir::Value>& targets, const ir::Inst& from);
    Extents coordinates(const ir::Inst& inst, size_t first) const;

    const ir::Kernel& kernel_;
    const ir::Structure& structure_;
    std::span<const uint32_t> constants_;
    Environment& environment_;

    Extents position_{};
    ir::Value at_ = 0;
    std::vector<Bits> values_;
    Arrays private_;
    std::vector<Bits> moving_;
};

}  // namespace freshet::reference
