#include "ir/passes.h"

#include <algorithm>

#include "ir/passes/list.h"
#include "ir/passes/rewriter.h"
#include "ir/verify.h"

namespace freshet::ir {
namespace {

/// Each round peels one level of nested loops or branches.
constexpr int kMostRounds = 8;

void apply(Kernel& kernel, Kernel (*pass)(const Kernel&), std::string_view name) {
    kernel = pass(kernel);
    verify(kernel, name);
}

void settle(Kernel& kernel) {
    for (int round = 0; round < kMostRounds; round++) {
        const size_t size = kernel.code.size();
        if (!kernel.locals.empty()) apply(kernel, promote_locals, "promote_locals");
        apply(kernel, prune_code, "prune_code");
        if (!kernel.has(Op::If) && !kernel.has(Op::Loop)) break;
        apply(kernel, flatten_branches, "flatten_branches");
        if (kernel.has(Op::Loop)) apply(kernel, unroll_loops, "unroll_loops");
        if (kernel.code.size() == size) break;
    }
    apply(kernel, prune_code, "prune_code");
}

Kernel finish_variant(Kernel kernel) {
    apply(kernel, find_taps, "find_taps");
    settle(kernel);
    apply(kernel, prune_slots, "prune_slots");
    return kernel;
}

bool loads_positions(const Kernel& kernel) {
    return std::any_of(kernel.slots.begin(), kernel.slots.end(), [&](const Slot& slot) {
        const ParamKind kind = kernel.params[slot.param].kind;
        return kind == ParamKind::Iterator || kind == ParamKind::IndexOf;
    });
}

class ConstantBinder : public Rewriter {
public:
    ConstantBinder(const Kernel& kernel, std::span<const uint32_t> constants,
                   const std::function<bool(uint32_t)>& is_known)
        : Rewriter(kernel), constants_(constants), is_known_(is_known) {
        to_.folds_approximations = false;
    }

private:
    Value visit(Value value) override {
        const Inst& inst = from_.code[value];
        if (inst.op != Op::Constant || !is_known_(inst.index)) return copy(value);
        const uint64_t high = inst.type == Type::F64 ? constants_[inst.index + 1] : 0;
        map_[value] = b_.literal_bits(inst.type, high << 32 | constants_[inst.index]);
        return value + 1;
    }

    std::span<const uint32_t> constants_;
    const std::function<bool(uint32_t)>& is_known_;
};

}  // namespace

Variants optimise(const Kernel& kernel) {
    verify(kernel, "the front end");
    Kernel plain = kernel;
    settle(plain);
    apply(plain, place_fmas, "place_fmas");

    Variants variants = {finish_variant(plain)};
    apply(plain, assume_equal_shapes, "assume_equal_shapes");
    Kernel guarded = finish_variant(std::move(plain));
    if (loads_positions(variants[0]) || (guarded.guards && !guarded.guards->whole.empty())) {
        variants.push_back(std::move(guarded));
    }
    return variants;
}

Kernel bind_constants(const Kernel& kernel, std::span<const uint32_t> constants,
                      const std::function<bool(uint32_t word)>& is_known) {
    Kernel bound = ConstantBinder(kernel, constants, is_known).run();
    settle(bound);
    return bound;
}

}  // namespace freshet::ir
