#include <algorithm>
#include <utility>

#include "ir/passes/list.h"
#include "ir/passes/rewriter.h"

namespace freshet::ir {
namespace {

/// The cost, in simple operations, up to which running both sides beats a branch.
constexpr int kCheapBranch = 24;
constexpr int kNeverSpeculated = kCheapBranch + 1;

int speculation_cost(const Inst& inst) {
    switch (inst.op) {
        case Op::Literal:
        case Op::Constant:
        case Op::Else: return 0;
        case Op::Div:
        case Op::Sqrt: return 6;
        case Op::Rem: return 16;
        case Op::Gather:
            // An absolute coordinate from a float can fault.
            return inst.from_float != 0 ? kNeverSpeculated : inst.relative[0] == 0 ? 1 : 8;
        default: return is_pure(inst.op) && !is_approximate(inst.op) ? 1 : kNeverSpeculated;
    }
}

class Flattener : public Rewriter {
public:
    using Rewriter::Rewriter;

private:
    Value visit(Value value) override {
        const Inst& inst = from_.code[value];
        switch (inst.op) {
            case Op::If: return visit_if(structure_.region(value));
            case Op::Exit: return visit_exit(value);
            case Op::Phi:
            case Op::Result:
                copy(value);
                if (const std::optional<Value> only = only_source(value))
                    map_[value] = mapped(*only);
                return value + 1;
            default: return copy(value);
        }
    }

    Value visit_if(const Region& region) {
        const Value condition = mapped(from_.code[region.begin].args[0]);
        const std::optional<double> known = b_.number(condition);
        if (!known && !is_cheap(region)) {
            copy(region.begin);
            b_.add({.op = Op::Else, .args = visit_side(region, true)});
            map_[region.end] = b_.add({.op = Op::EndIf, .args = visit_side(region, false)});
            return region.end + 1;
        }
        const std::vector<Value> yes = visit_side(region, known != 0);
        const std::vector<Value> no = known ? yes : visit_side(region, false);
        for (size_t k = 0; k < yes.size(); k++) {
            map_[region.results[k]] = b_.op(Op::Select, {condition, yes[k], no[k]});
        }
        return after(region);
    }

    /// Copies one side of an If, in which the condition is known, and gives its values.
    std::vector<Value> visit_side(const Region& region, bool side) {
        const Value condition = from_.code[region.begin].args[0];
        const Value outside = std::exchange(map_[condition], b_.literal(Type::Bool, side ? 1 : 0));
        const Value last = side ? region.middle : region.end;
        visit_range((side ? region.begin : region.middle) + 1, last);
        std::vector<Value> values = mapped(from_.code[last].args);
        map_[condition] = outside;
        return values;
    }

    Value visit_exit(Value exit) {
        const Region& loop = structure_.region(exit);
        const Value condition = from_.code[exit].args[0];
        if (b_.number(mapped(condition)) == 0 && exit != loop.exits.front()) return exit + 1;
        copy(exit);
        if (condition > loop.begin) map_[condition] = b_.literal(Type::Bool, 0);
        return exit + 1;
    }

    bool is_cheap(const Region& region) const {
        int cost = 0;
        for (Value value = region.begin + 1; value < region.end && cost <= kCheapBranch; value++) {
            cost += speculation_cost(from_.code[value]);
        }
        return cost <= kCheapBranch;
    }

    /// The one value from outside its region that a Phi or Result can take, if there is only one.
    std::optional<Value> only_source(Value value) const {
        const Region& region = structure_.region(value);
        std::vector<Value> found = sources(from_, structure_, value);
        std::erase(found, value);
        std::erase(found, region.begin);
        const Value first = found.front();
        const bool is_outside = first < region.begin || from_.code[first].op == Op::Literal;
        if (!is_outside || std::count(found.begin(), found.end(), first) != std::ssize(found)) {
            return std::nullopt;
        }
        return first;
    }
};

}  // namespace

Kernel flatten_branches(const Kernel& kernel) { return Flattener(kernel).run(); }

}  // namespace freshet::ir
