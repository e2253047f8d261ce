#include <algorithm>

#include "ir/evaluate.h"
#include "ir/passes/list.h"
#include "ir/passes/rewriter.h"

namespace freshet::ir {
namespace {

// Unrolling pays most where it turns coordinates and subscripts into literals.
constexpr size_t kUnrolledArithmetic = 400;
constexpr size_t kUnrolledAccesses = 1200;
constexpr size_t kMostTrips = 64;
constexpr size_t kLargestUnrolledKernel = 8000;

class Unroller : public Rewriter {
public:
    explicit Unroller(const Kernel& kernel)
        : Rewriter(kernel), known_(kernel.code.size()), size_(kernel.code.size()) {}

private:
    /// A loop ends at `exit`, after `trips` whole trips.
    struct Ending {
        size_t trips;
        Value exit;
    };

    Value visit(Value value) override {
        if (from_.code[value].op != Op::Loop) return copy(value);
        const Region& loop = structure_.region(value);
        const std::optional<Ending> ending = find_ending(loop, most_trips(loop));
        if (!ending) return copy(value);
        size_ += ending->trips * (loop.end - loop.begin);

        std::vector<Value> carried;
        for (const Value phi : loop.phis) carried.push_back(mapped(from_.code[phi].args[0]));
        for (size_t trip = 0; trip < ending->trips; trip++) {
            copy_trip(loop, carried, loop.end);
            carried = mapped(from_.code[loop.end].args);
        }
        copy_trip(loop, carried, ending->exit);
        const std::vector<Value> results = mapped(from_.code[ending->exit].args, 1);
        for (size_t k = 0; k < results.size(); k++) map_[loop.results[k]] = results[k];
        return after(loop);
    }

    void copy_trip(const Region& loop, const std::vector<Value>& carried, Value last) {
        for (size_t k = 0; k < carried.size(); k++) map_[loop.phis[k]] = carried[k];
        Value next = loop.begin + 1 + loop.phis.size();
        for (const Value exit : loop.exits) {
            if (exit >= last) break;
            visit_range(next, exit);
            next = exit + 1;
        }
        visit_range(next, last);
    }

    size_t most_trips(const Region& loop) const {
        size_t budget = kUnrolledArithmetic;
        size_t size = 1;
        for (Value value = loop.begin + 1; value < loop.end; value++) {
            const Op op = from_.code[value].op;
            if (op == Op::Loop) return 0;
            if (op >= Op::Gather && op <= Op::LocalStore) budget = kUnrolledAccesses;
            if (op != Op::Literal && op < Op::If) size++;
        }
        if (size_ > kLargestUnrolledKernel) return 1;
        return std::clamp<size_t>(budget / size, 1, kMostTrips);
    }

    std::optional<Bits> known(Value value) const {
        const Inst& inst = from_.code[value];
        return inst.op == Op::Literal ? inst.bits : known_[value];
    }

    void evaluate_if_known(Value value) {
        const Inst& inst = from_.code[value];
        known_[value].reset();
        Bits operands[3] = {};
        for (size_t k = 0; k < inst.args.size(); k++) {
            const std::optional<Bits> operand = known(inst.args[k]);
            if (!operand) return;
            operands[k] = *operand;
        }
        known_[value] = evaluate(inst.op, inst.type, from_.code[inst.args[0]].type, operands[0],
                                 operands[1], operands[2]);
    }

    /// Runs the part of the loop that literals decide.
    std::optional<Ending> find_ending(const Region& loop, size_t most) {
        std::vector<std::optional<Bits>> carried;
        for (const Value phi : loop.phis) carried.push_back(known(from_.code[phi].args[0]));
        for (size_t trip = 0; trip <= most; trip++) {
            for (size_t k = 0; k < carried.size(); k++) known_[loop.phis[k]] = carried[k];
            for (Value value = loop.begin + 1; value < loop.end; value++) {
                const Inst& inst = from_.code[value];
                if (inst.op == Op::Loop) return std::nullopt;
                if (is_arithmetic(inst.op)) evaluate_if_known(value);
                if (inst.op != Op::Exit) continue;
                const std::optional<Bits> leaves = known(inst.args[0]);
                if (!leaves) return std::nullopt;
                if (*leaves != 0) return Ending{trip, value};
            }
            for (size_t k = 0; k < carried.size(); k++) {
                carried[k] = known(from_.code[loop.end].args[k]);
            }
        }
        return std::nullopt;
    }

    std::vector<std::optional<Bits>> known_;
    size_t size_;
};

}  // namespace

Kernel unroll_loops(const Kernel& kernel) { return Unroller(kernel).run(); }

}  // namespace freshet::ir
