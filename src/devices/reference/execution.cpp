#include "devices/reference/execution.h"

#include <map>

#include "devices/reference/interpreter.h"
#include "devices/reference/plane.h"

namespace freshet::reference {
namespace {

using runtime::Box;
using runtime::Call;
using runtime::kAxes;
using runtime::Operand;

constexpr int64_t kFirstInexactIndex = 1 << 24;

Extents offset_by(Extents position, const Extents& origin) {
    for (int axis = 0; axis < kAxes; axis++) position[axis] += origin[axis];
    return position;
}

class Execution : public Environment {
public:
    Execution(const Call& call, Checker* checker)
        : call_(call),
          checker_(checker),
          kernel_(call.kernel->ir),
          structure_(kernel_),
          outputs_(kernel_.slots.size()) {
        for (uint32_t slot = call.kernel->reads; slot < kernel_.slots.size(); slot++) {
            const Operand& written = call.operands[slot];
            outputs_[slot] =
                std::make_shared<DensePlane>(written.value->scalar, written.value->extents);
            if (written.base == nullptr) continue;
            std::memcpy(outputs_[slot]->at({}), DensePlane::of(*written.base).at({}),
                        written.base->bytes());
        }
    }

    Outcome run() {
        if (call_.kernel->reduces) {
            reduce();
        } else {
            run_groups();
        }
        for (uint32_t param = 0; param < kernel_.params.size(); param++) {
            if (kernel_.params[param].kind == ir::ParamKind::Vout) collect(param);
        }
        for (uint32_t slot = call_.kernel->reads; slot < kernel_.slots.size(); slot++) {
            call_.operands[slot].value->buffer = outputs_[slot];
        }
        return std::move(outcome_);
    }

private:
    using Element = std::vector<Bits>;

    /// A write or a push, held back so that those of a group take effect in order of position.
    struct Effect {
        const ir::Inst* write;  // null for a push
        Extents at;
        uint32_t param;
        Element bits;
    };

    Bits read(const ir::Inst& inst, const Extents& at) override {
        const ir::Slot& slot = kernel_.slots[inst.index];
        if (call_.kernel->reduces && inst.op == ir::Op::Load) {
            const bool is_accumulator = kernel_.params[slot.param].kind == ir::ParamKind::Reduce;
            return (is_accumulator ? earlier_ : later_)[slot.component];
        }
        const Extents within = clamped(inst, at);
        if (checker_ != nullptr) {
            const Operand& operand = call_.operands[inst.index];
            const Extents& position = running_->position();
            if (within != at)
                checker_->clamped(kernel_, inst, position, at, operand.box().extents());
            // An output that is only partly written reads its old contents too.
            const bool is_input = kernel_.params[slot.param].kind < ir::ParamKind::Output;
            if (is_input && DensePlane::of(*operand.value).is_unwritten)
                checker_->unwritten(kernel_, inst, position);
        }
        return element(inst.index, within);
    }

    void write(const ir::Inst& inst, const Extents& at, Bits bits) override {
        const ir::Inst* source =
            checker_ != nullptr ? running_->source_of_nan(inst.args[0]) : nullptr;
        if (source != nullptr) checker_->stored_nan(kernel_, *source, running_->position());
        if (call_.kernel->reduces) {
            folded_[kernel_.slots[inst.index].component] = bits;
        } else {
            effects_->push_back({&inst, at, 0, {bits}});
        }
    }

    void push(uint32_t param, const Element& components) override {
        effects_->push_back({nullptr, {}, param, components});
    }

    Bits element(uint32_t slot, const Extents& at) const {
        const Operand& operand = call_.operands[slot];
        return DensePlane::of(*operand.value)
            .get(offset_by(at, operand.box().lo), kernel_.scalar(slot));
    }

    Extents clamped(const ir::Inst& inst, Extents at) {
        const Extents extents = call_.operands[inst.index].box().extents();
        for (int axis = 0; axis < kAxes; axis++) {
            at[axis] = std::clamp<int64_t>(at[axis], 0, extents[axis] - 1);
            if ((inst.from_float >> axis & 1) != 0 && at[axis] >= kFirstInexactIndex) {
                outcome_.has_inexact_index = true;
            }
        }
        return at;
    }

    void apply(Effect& effect) {
        if (effect.write == nullptr) return pushes_[effect.param].push_back(std::move(effect.bits));
        const uint32_t slot = effect.write->index;
        if (clamped(*effect.write, effect.at) != effect.at) return;
        outputs_[slot]->set(offset_by(effect.at, call_.operands[slot].box().lo), effect.bits[0]);
    }

    /// A kernel without groups has groups of one.
    void run_groups() {
        const int64_t size = std::max<int64_t>(kernel_.group_size, 1);
        std::vector<Interpreter> members(size, {kernel_, structure_, call_.constants, *this});
        std::vector<std::vector<Effect>> effects(size);
        for_each_position(call_.region, [&](const Extents& first) {
            if (first[0] % size != 0 && first[0] != call_.region.lo[0]) return;
            const int64_t count = std::min(size - first[0] % size, call_.region.hi[0] - first[0]);
            Arrays shared = make_arrays(kernel_, true);
            for (int64_t k = 0; k < count; k++) members[k].start(offset_by(first, {k}));
            for (bool waits = true; waits;) {
                waits = false;
                for (int64_t k = 0; k < count; k++) {
                    running_ = &members[k];
                    effects_ = &effects[k];
                    waits = members[k].resume(shared) || waits;
                }
            }
            for (std::vector<Effect>& list : effects) {
                for (Effect& effect : list) apply(effect);
                list.clear();
            }
        });
    }

    void reduce() {
        const Box target = call_.writes()[0].box();
        Extents block;
        for (int axis = 0; axis < kAxes; axis++)
            block[axis] = call_.domain[axis] / target.extents()[axis];
        Interpreter body(kernel_, structure_, call_.constants, *this);
        running_ = &body;
        for_each_position(Box::of(target.extents()), [&](const Extents& at) {
            const Element result = fold(body, block, at, 0, runtime::count(block));
            for (uint32_t slot = call_.kernel->reads; slot < kernel_.slots.size(); slot++) {
                outputs_[slot]->set(offset_by(at, target.lo),
                                    result[kernel_.slots[slot].component]);
            }
        });
    }

    /// Folds the elements from `first` to `last` of the block at `place`, by halves, for accuracy.
    Element fold(Interpreter& body, const Extents& block, const Extents& place, int64_t first,
                 int64_t last) {
        if (last - first > 1) {
            const int64_t middle = first + (last - first) / 2;
            Element earlier = fold(body, block, place, first, middle);
            later_ = fold(body, block, place, middle, last);
            folded_ = earlier_ = std::move(earlier);
            Arrays shared;
            body.start({});
            body.resume(shared);
            return folded_;
        }
        Extents at;
        for (int axis = 0; axis < kAxes; first /= block[axis++]) {
            at[axis] = place[axis] * block[axis] + first % block[axis];
        }
        Element leaf;
        for (uint32_t slot = 0; slot < call_.kernel->reads; slot++) {
            const ir::ParamKind kind = kernel_.params[kernel_.slots[slot].param].kind;
            if (kind == ir::ParamKind::Input) leaf.push_back(element(slot, at));
        }
        return leaf;
    }

    void collect(uint32_t param) {
        const std::vector<Element>& elements = pushes_[param];
        runtime::Pushed& pushed =
            outcome_.pushed.emplace_back(runtime::Pushed{std::ssize(elements)});
        for (const ir::Scalar scalar : kernel_.params[param].components) {
            const auto plane = std::make_shared<DensePlane>(scalar, Extents{pushed.count, 1, 1, 1});
            for (int64_t k = 0; k < pushed.count; k++)
                plane->set({k}, elements[k][pushed.planes.size()]);
            pushed.planes.push_back(plane);
        }
    }

    const Call& call_;
    Checker* checker_;
    const ir::Kernel& kernel_;
    const ir::Structure structure_;
    std::vector<std::shared_ptr<DensePlane>> outputs_;  // by slot
    std::map<uint32_t, std::vector<Element>> pushes_;
    const Interpreter* running_ = nullptr;
    std::vector<Effect>* effects_ = nullptr;  // of the position that is running
    Element earlier_;
    Element later_;
    Element folded_;
    Outcome outcome_;
};

}  // namespace

Outcome execute(const Call& call, Checker* checker) { return Execution(call, checker).run(); }

}  // namespace freshet::reference
