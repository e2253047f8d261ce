#include "devices/reference/interpreter.h"

#include <cmath>

namespace freshet::reference {

using ir::Op;

Arrays make_arrays(const ir::Kernel& kernel, bool shared) {
    Arrays arrays;
    for (const ir::Local& local : kernel.locals) {
        arrays.emplace_back(local.shared == shared ? local.length : 0);
    }
    return arrays;
}

Interpreter::Interpreter(const ir::Kernel& kernel, const ir::Structure& structure,
                         std::span<const uint32_t> constants, Environment& environment)
    : kernel_(kernel), structure_(structure), constants_(constants), environment_(environment) {
    for (const ir::Inst& inst : kernel.code) values_.push_back(inst.bits);
}

void Interpreter::start(const Extents& position) {
    position_ = position;
    at_ = 0;
    private_ = make_arrays(kernel_, false);
}

bool Interpreter::resume(Arrays& shared) {
    for (; at_ < kernel_.code.size(); at_++) {
        const ir::Inst& inst = kernel_.code[at_];
        if (ir::is_arithmetic(inst.op)) {
            const auto arg = [&](size_t k) {
                return k < inst.args.size() ? values_[inst.args[k]] : 0;
            };
            values_[at_] = ir::evaluate(inst.op, inst.type, kernel_.code[inst.args[0]].type, arg(0),
                                        arg(1), arg(2));
        } else if (inst.op == Op::Barrier) {
            at_++;
            return true;
        } else if (inst.op >= Op::If) {
            jump(inst);
        } else {
            access(inst, shared);
        }
    }
    return false;
}

const ir::Inst* Interpreter::source_of_nan(ir::Value value) const {
    const auto is_nan = [&](ir::Value candidate) {
        const ir::Type type = kernel_.code[candidate].type;
        return ir::is_float(type) && std::isnan(ir::to_number(type, values_[candidate]));
    };
    if (!is_nan(value)) return nullptr;
    for (;;) {
        std::vector<ir::Value> earlier = ir::sources(kernel_, structure_, value);
        if (kernel_.code[value].op == Op::Select)
            earlier = {earlier[values_[earlier[0]] != 0 ? 1 : 2]};
        const auto found = std::find_if(earlier.begin(), earlier.end(), [&](ir::Value source) {
            return source < value && is_nan(source);
        });
        if (found == earlier.end()) return &kernel_.code[value];
        value = *found;
    }
}

void Interpreter::access(const ir::Inst& inst, Arrays& shared) {
    Bits& result = values_[at_];
    const auto cell = [&]() -> Bits& {
        std::vector<Bits>& array =
            (kernel_.locals[inst.index].shared ? shared : private_)[inst.index];
        const auto subscript = static_cast<int32_t>(values_[inst.args[0]]);
        return array[std::clamp<int64_t>(subscript, 0, std::ssize(array) - 1)];
    };
    switch (inst.op) {
        case Op::Constant:
            result = constants_[inst.index];
            if (inst.type == ir::Type::F64) result |= Bits{constants_[inst.index + 1]} << 32;
            break;
        case Op::Position:
            result = ir::is_float(inst.type)
                         ? ir::from_number(inst.type, static_cast<double>(position_[inst.index]))
                         : static_cast<uint32_t>(position_[inst.index]);
            break;
        case Op::Load: result = environment_.read(inst, position_); break;
        case Op::Gather: result = environment_.read(inst, coordinates(inst, 0)); break;
        case Op::Store: environment_.write(inst, position_, values_[inst.args[0]]); break;
        case Op::Scatter:
            environment_.write(inst, coordinates(inst, 1), values_[inst.args[0]]);
            break;
        case Op::Push:
            moving_.clear();
            for (const ir::Value arg : inst.args) moving_.push_back(values_[arg]);
            environment_.push(inst.index, moving_);
            break;
        case Op::LocalLoad: result = cell(); break;
        case Op::LocalStore: cell() = values_[inst.args[1]]; break;
        default: break;
    }
}

void Interpreter::jump(const ir::Inst& inst) {
    const ir::Region& region = structure_.region(at_);
    switch (inst.op) {
        case Op::If:
            if (values_[inst.args[0]] == 0) at_ = region.middle;
            break;
        case Op::Phi: values_[at_] = values_[inst.args[0]]; break;
        case Op::Exit:
            if (values_[inst.args[0]] == 0) break;
            [[fallthrough]];
        case Op::Else:
        case Op::EndIf:
            assign(region.results, inst);
            at_ = region.end;
            break;
        case Op::EndLoop:
            assign(region.phis, inst);
            at_ = region.begin + region.phis.size();
            break;
        default: break;
    }
}

void Interpreter::assign(const std::vector<ir::Value>& targets, const ir::Inst& from) {
    moving_.clear();
    for (size_t k = from.args.size() - targets.size(); k < from.args.size(); k++) {
        moving_.push_back(values_[from.args[k]]);
    }
    for (size_t k = 0; k < targets.size(); k++) values_[targets[k]] = moving_[k];
}

Extents Interpreter::coordinates(const ir::Inst& inst, size_t first) const {
    Extents at{};
    for (size_t axis = 0; first + axis < inst.args.size(); axis++) {
        at[axis] = static_cast<int32_t>(values_[inst.args[first + axis]]);
        if (inst.relative[axis] >= 0) at[axis] += position_[inst.relative[axis]];
    }
    return at;
}

}  // namespace freshet::reference
