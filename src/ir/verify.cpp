#include "ir/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace freshet::ir {
namespace {

size_t arity(Op op) {
    switch (op) {
        case Op::Fma:
        case Op::Select: return 3;
        case Op::CopySign:
        case Op::Pow:
        case Op::Atan2:
        case Op::Ldexp:
        case Op::Min:
        case Op::Max: return 2;
        case Op::Not: return 1;
        default: return (op >= Op::Add && op <= Op::Rem) || (op >= Op::And && op <= Op::Le) ? 2 : 1;
    }
}

class Verifier {
public:
    Verifier(const Kernel& kernel, std::string_view stage)
        : kernel_(kernel),
          stage_(stage),
          visible_(kernel.code.size()),
          stored_(kernel.slots.size()) {}

    void run() {
        for (at_ = 0; at_ < kernel_.code.size(); at_++) {
            const Inst& inst = kernel_.code[at_];
            if (inst.op == Op::Result) {
                check_result(inst);
            } else {
                for (const Value arg : inst.args) {
                    require(arg < at_ && visible_[arg], "an operand is out of scope");
                }
                if (is_arithmetic(inst.op)) check_arithmetic(inst);
                if (inst.op >= Op::If) check_control(inst);
                if (inst.op < Op::If) check_access(inst);
            }
            visible_[at_] = inst.type != Type::None;
            if (!open_.empty() && inst.op != Op::Literal) open_.back().defined.push_back(at_);
        }
        require(open_.empty(), "a block is not closed");
    }

private:
    using Types = std::vector<Type>;

    struct Block {
        Op op;
        std::vector<Value> defined;
        Types phis;
        std::optional<Types> results;
    };

    void require(bool condition, std::string_view rule) const {
        if (condition) return;
        throw std::logic_error(fmt::format("invalid IR after {}: kernel '{}', %{}: {}", stage_,
                                           kernel_.name, at_, rule));
    }

    Types types_of(const Inst& inst, size_t first = 0) const {
        Types types;
        for (size_t k = first; k < inst.args.size(); k++) {
            types.push_back(kernel_.code[inst.args[k]].type);
        }
        return types;
    }

    void check_arithmetic(const Inst& inst) const {
        const Op op = inst.op;
        require(inst.args.size() == arity(op), "wrong number of operands");
        const Types types = types_of(inst);
        if (op == Op::Convert || op == Op::Bitcast) return;
        const Type type = types[op == Op::Select ? 1 : 0];
        Types wanted(types.size(), type);
        if (op == Op::Select) wanted[0] = Type::Bool;
        if (op == Op::Ldexp) wanted[1] = Type::I32;
        require(types == wanted, "operand types differ");
        const bool compares = op >= Op::Eq && op <= Op::Le;
        const bool gives_int = op == Op::Index || op == Op::Exponent;
        require(inst.type == (compares ? Type::Bool : gives_int ? Type::I32 : type), "wrong type");
        if ((op >= Op::Fma && op <= Op::CopySign) || op >= Op::Index) {
            require(is_float(type), "needs floats");
        } else if (op >= Op::And && op <= Op::Not) {
            require(!is_float(type), "needs integers or Bool");
        } else if (op == Op::Shl || op == Op::Shr) {
            require(is_integer(type), "needs integers");
        } else if (op != Op::Select) {
            require(type != Type::Bool, "needs numbers");
        }
    }

    void check_access(const Inst& inst) {
        Types wanted;
        if (inst.op >= Op::Load && inst.op <= Op::Scatter) {
            require(inst.index < kernel_.slots.size(), "no such slot");
            const Slot& slot = kernel_.slots[inst.index];
            require(slot.written == (inst.op >= Op::Store), "wrong kind of slot");
            if (slot.written) wanted.push_back(value_type(kernel_.scalar(inst.index)));
            if (inst.op == Op::Gather || inst.op == Op::Scatter) {
                wanted.insert(wanted.end(), kernel_.params[slot.param].rank, Type::I32);
            } else if (inst.op == Op::Store) {
                require(open_.empty() && !stored_[inst.index], "a store must be single and last");
                stored_[inst.index] = true;
            }
        } else if (inst.op == Op::Push) {
            for (const Scalar scalar : kernel_.params.at(inst.index).components) {
                wanted.push_back(value_type(scalar));
            }
        } else if (inst.op == Op::LocalLoad || inst.op == Op::LocalStore) {
            require(inst.index < kernel_.locals.size(), "no such local");
            wanted.push_back(Type::I32);
            if (inst.op == Op::LocalStore) wanted.push_back(kernel_.locals[inst.index].type);
        } else if (inst.op == Op::Constant) {
            require(inst.index + (inst.type == Type::F64 ? 1 : 0) < kernel_.constant_words,
                    "no such constant");
        } else {
            return;
        }
        require(types_of(inst) == wanted, "wrong operands");
    }

    void check_control(const Inst& inst) {
        if (inst.op == Op::If || inst.op == Op::Exit) {
            require(!inst.args.empty() && types_of(inst)[0] == Type::Bool, "needs a condition");
        }
        if (inst.op == Op::If || inst.op == Op::Loop) return open_.push_back({inst.op});
        const Op opener = inst.op == Op::Else ? Op::If : inst.op == Op::EndIf ? Op::Else : Op::Loop;
        require(!open_.empty() && open_.back().op == opener, "misplaced");
        Block& block = open_.back();
        if (inst.op == Op::Phi) {
            require(inst.index == block.phis.size() && types_of(inst) == Types{inst.type},
                    "bad phi");
            return block.phis.push_back(inst.type);
        }
        if (inst.op == Op::EndLoop) {
            require(types_of(inst) == block.phis, "next values differ from the phis");
        } else {
            const Types results = types_of(inst, inst.op == Op::Exit ? 1 : 0);
            require(block.results.value_or(results) == results, "results differ");
            block.results = results;
            if (inst.op == Op::Exit) return;
        }
        require(block.results.has_value(), "a loop has no exit");
        for (const Value value : block.defined) visible_[value] = false;
        block.op = Op::Else;
        if (inst.op == Op::Else) return;
        results_ = block.results.value_or(Types());
        open_.pop_back();
        require(at_ + results_.size() < kernel_.code.size(), "a result is missing");
        for (size_t k = 1; k <= results_.size(); k++) {
            require(kernel_.code[at_ + k].op == Op::Result, "a result is missing");
        }
    }

    void check_result(const Inst& inst) const {
        require(inst.args == std::vector<Value>{at_ - inst.index - 1} &&
                    inst.index < results_.size() && inst.type == results_[inst.index],
                "bad result");
    }

    const Kernel& kernel_;
    std::string_view stage_;
    std::vector<bool> visible_;
    std::vector<bool> stored_;
    std::vector<Block> open_;
    Types results_;  // of the block that closed last
    Value at_ = 0;
};

}  // namespace

void verify(const Kernel& kernel, std::string_view stage) { Verifier(kernel, stage).run(); }

}  // namespace freshet::ir
