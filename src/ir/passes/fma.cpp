#include "ir/passes/list.h"
#include "ir/passes/rewriter.h"

namespace freshet::ir {
namespace {

bool is_float_sum(const Inst& inst) {
    return (inst.op == Op::Add || inst.op == Op::Sub) && is_float(inst.type) &&
           inst.args[0] != inst.args[1];
}

class FmaPlacer : public Rewriter {
public:
    explicit FmaPlacer(const Kernel& kernel) : Rewriter(kernel) {
        for (const Inst& inst : kernel.code) {
            fusable_.push_back(inst.op == Op::Mul);
            if (is_float_sum(inst)) continue;
            for (const Value arg : inst.args) fusable_[arg] = false;
        }
    }

private:
    Value visit(Value value) override {
        const Inst& sum = from_.code[value];
        if (!is_float_sum(sum) || (!fusable_[sum.args[0]] && !fusable_[sum.args[1]])) {
            return copy(value);
        }
        const size_t side = fusable_[sum.args[0]] ? 0 : 1;
        std::vector<Value> factors = mapped(from_.code[sum.args[side]].args);
        Value addend = mapped(sum.args[1 - side]);
        if (sum.op == Op::Sub) {
            Value& subtracted = side == 0 ? addend : factors[1];
            subtracted = b_.op(Op::Neg, {subtracted});
        }
        map_[value] = b_.op(Op::Fma, {factors[0], factors[1], addend});
        return value + 1;
    }

    std::vector<bool> fusable_;
};

}  // namespace

Kernel place_fmas(const Kernel& kernel) { return FmaPlacer(kernel).run(); }

}  // namespace freshet::ir
