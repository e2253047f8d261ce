#include <algorithm>
#include <map>

#include "ir/evaluate.h"
#include "ir/passes/list.h"
#include "ir/passes/rewriter.h"

namespace freshet::ir {
namespace {

class Promoter : public Rewriter {
public:
    explicit Promoter(const Kernel& kernel) : Rewriter(kernel) {
        for (const Local& local : kernel.locals) promotable_.push_back(!local.shared);
        for (const Inst& inst : kernel.code) {
            const bool accesses = inst.op == Op::LocalLoad || inst.op == Op::LocalStore;
            if (accesses && kernel.locals[inst.index].length > 1 &&
                kernel.code[inst.args[0]].op != Op::Literal) {
                promotable_[inst.index] = false;
            }
        }
    }

private:
    using Cell = std::pair<uint32_t, uint32_t>;  // a Local and a subscript
    using Cells = std::vector<Cell>;

    Value visit(Value value) override {
        const Inst& inst = from_.code[value];
        if (inst.op == Op::If) return visit_if(structure_.region(value));
        if (inst.op == Op::Loop) return visit_loop(structure_.region(value));
        const std::optional<Cell> cell = cell_of(inst);
        if (!cell) return copy(value);
        if (inst.op == Op::LocalLoad) map_[value] = read(*cell);
        if (inst.op == Op::LocalStore) contents_[*cell] = mapped(inst.args[1]);
        return value + 1;
    }

    Value visit_if(const Region& region) {
        const Cells cells = stored_in(region);
        const std::vector<Value> before = with_cells({}, cells);
        copy(region.begin);
        visit_range(region.begin + 1, region.middle);
        b_.add({.op = Op::Else, .args = with_cells(from_.code[region.middle].args, cells)});
        assign({}, cells, before);
        visit_range(region.middle + 1, region.end);
        const std::vector<Value> yielded = with_cells(from_.code[region.end].args, cells);
        assign(region.results, cells, close(Op::EndIf, yielded, yielded));
        return after(region);
    }

    Value visit_loop(const Region& region) {
        const Cells cells = stored_in(region);
        std::vector<Value> firsts;
        for (const Value phi : region.phis) firsts.push_back(from_.code[phi].args[0]);
        std::vector<Value> phis = with_cells(firsts, cells);
        copy(region.begin);
        for (uint32_t k = 0; k < phis.size(); k++) {
            phis[k] =
                b_.add({.op = Op::Phi, .type = b_.type(phis[k]), .index = k, .args = {phis[k]}});
        }
        assign(region.phis, cells, phis);
        Value next = region.begin + 1 + region.phis.size();
        std::vector<Value> yielded;
        for (const Value exit : region.exits) {
            visit_range(next, exit);
            yielded = with_cells(from_.code[exit].args, cells);
            b_.add({.op = Op::Exit, .args = yielded});
            yielded.erase(yielded.begin());
            next = exit + 1;
        }
        visit_range(next, region.end);
        assign(region.results, cells,
               close(Op::EndLoop, with_cells(from_.code[region.end].args, cells), yielded));
        return after(region);
    }

    std::optional<Cell> cell_of(const Inst& inst) const {
        if (inst.op != Op::LocalLoad && inst.op != Op::LocalStore) return std::nullopt;
        if (!promotable_[inst.index]) return std::nullopt;
        const double subscript = to_number(Type::I32, from_.code[inst.args[0]].bits);
        return Cell(inst.index,
                    std::clamp<double>(subscript, 0, from_.locals[inst.index].length - 1));
    }

    Cells stored_in(const Region& region) const {
        Cells cells;
        for (Value value = region.begin; value < region.end; value++) {
            if (from_.code[value].op != Op::LocalStore) continue;
            if (const std::optional<Cell> cell = cell_of(from_.code[value])) cells.push_back(*cell);
        }
        std::sort(cells.begin(), cells.end());
        cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
        return cells;
    }

    Value read(const Cell& cell) {
        const auto found = contents_.find(cell);
        return found != contents_.end() ? found->second
                                        : b_.literal(from_.locals[cell.first].type, 0);
    }

    /// The new values of `old`, then the contents of `cells`.
    std::vector<Value> with_cells(const std::vector<Value>& old, const Cells& cells) {
        std::vector<Value> values = mapped(old);
        for (const Cell& cell : cells) values.push_back(read(cell));
        return values;
    }

    /// The reverse of with_cells.
    void assign(const std::vector<Value>& old, const Cells& cells,
                const std::vector<Value>& values) {
        for (size_t k = 0; k < old.size(); k++) map_[old[k]] = values[k];
        for (size_t k = 0; k < cells.size(); k++) contents_[cells[k]] = values[old.size() + k];
    }

    std::vector<bool> promotable_;
    std::map<Cell, Value> contents_;
};

}  // namespace

Kernel promote_locals(const Kernel& kernel) { return Promoter(kernel).run(); }

}  // namespace freshet::ir
