#include "ir/passes/list.h"
#include "ir/passes/rewriter.h"

namespace freshet::ir {
namespace {

class ShapeAssumer : public Rewriter {
public:
    explicit ShapeAssumer(const Kernel& kernel) : Rewriter(kernel) {
        to_.guards.emplace();
        for (Param& param : to_.params) {
            if (param.kind != ParamKind::Iterator) continue;
            param.first_word = to_.constant_words;
            to_.constant_words += 2 * param.components.size();
        }
    }

private:
    Value visit(Value value) override {
        const Inst& inst = from_.code[value];
        if (inst.op != Op::Load) return copy(value);
        const Slot& slot = to_.slots[inst.index];
        const Param& param = to_.params[slot.param];
        if (param.kind != ParamKind::Iterator && param.kind != ParamKind::IndexOf)
            return copy(value);
        map_[value] = b_.position(Type::F32, static_cast<int>(slot.component));
        if (param.kind == ParamKind::Iterator) {
            const uint32_t word = param.first_word + 2 * slot.component;
            const Value advance = b_.op(Op::Mul, {map_[value], b_.constant(Type::F32, word + 1)});
            map_[value] = b_.op(Op::Add, {advance, b_.constant(Type::F32, word)});
        }
        return value + 1;
    }
};

}  // namespace

Kernel assume_equal_shapes(const Kernel& kernel) { return ShapeAssumer(kernel).run(); }

}  // namespace freshet::ir
