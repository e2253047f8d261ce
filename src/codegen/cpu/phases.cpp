// Where members might differ on the way to a barrier, the group takes every way that any member
// does, and each phase there runs under a mask that is kept in a cell.
//
// A shared array that the group only ever overwrites whole gets a new cell for each *version*. The
// value that is written is kept in that cell from the start, so the write itself costs nothing.
#include "codegen/cpu/phases.h"

#include <algorithm>
#include <map>

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

namespace {

/// A value that takes no more instructions than this is computed again in each phase.
constexpr int kMostRepeatedSteps = 8;

class Splitter {
public:
    explicit Splitter(const Facts& facts)
        : facts_(facts), code_(facts.kernel.code), to_(facts.kernel), states_(code_.size() + 1) {
        to_.code.clear();
        survey();
        find_versions();
    }

    Phases split() {
        zero_ = add({.op = Op::Literal, .type = Type::I32});
        write(0, code_.size());
        return {std::move(to_), facts_.kernel.locals.size()};
    }

private:
    using Cell = uint32_t;
    static constexpr uint32_t kNowhere = UINT32_MAX;

    struct State {
        uint32_t phase = 0;  ///< For a marker, the one that it ends.
        int steps = kMostRepeatedSteps + 1;
        bool is_used_later = false;
        Value copy = 0;
        uint32_t copied_in = kNowhere;
        std::optional<Cell> cell;
        Value version_end =
            0;  ///< If it becomes a version, or writes one: when the next replaces it.

        bool is_repeated() const { return steps <= kMostRepeatedSteps; }
    };

    bool is_scalar(Value value) const { return facts_.levels[value] != Level::Trip; }

    void survey() {
        for (Value value = 0; value < code_.size(); value++) {
            const ir::Inst& inst = code_[value];
            State& state = states_[value];
            states_[value + 1].phase = state.phase + (facts_.ends_phase(value) ? 1 : 0);
            const bool is_simple = inst.op == Op::Position || inst.op == Op::Load ||
                                   (ir::is_arithmetic(inst.op) && !ir::is_float(inst.type) &&
                                    (inst.op != Op::Div && inst.op != Op::Rem)) ||
                                   is_lane_number(facts_, value);
            if (is_simple) state.steps = 1;
            const Value user = inst.op == Op::Phi ? facts_.structure.region(value).begin : value;
            for (const Value arg : inst.args) {
                if (is_scalar(arg)) continue;
                if (is_simple) state.steps += states_[arg].steps;
                if (states_[arg].phase != states_[user].phase) states_[arg].is_used_later = true;
            }
            state.steps = std::min(state.steps, kMostRepeatedSteps + 1);
        }
    }

    void find_versions() {
        std::vector<Value> ends(to_.locals.size(), code_.size());
        for (Cell local = 0; local < to_.locals.size(); local++) {
            if (to_.locals[local].shared && to_.locals[local].length == to_.group_size)
                versions_[local] = local;
        }
        for (Value value = 0; value < code_.size(); value++) {
            const ir::Inst& inst = code_[value];
            if (inst.op == Op::LocalStore &&
                (facts_.structure.depth(value) > 0 || !is_lane_number(facts_, inst.args[0])))
                versions_.erase(inst.index);
        }
        for (Value value = code_.size(); value-- > 0;) {
            const ir::Inst& inst = code_[value];
            if (inst.op != Op::LocalStore || !versions_.contains(inst.index)) continue;
            lane_number_ = inst.args[0];
            Value& end = states_[inst.args[1]].version_end;
            end =
                std::max(end, states_[value].version_end = std::exchange(ends[inst.index], value));
            // What it starts with is all zeros, and subscripts are clamped.
            to_.locals[inst.index].length = 1;
        }
    }

    // Values and cells

    Value add(ir::Inst inst) {
        to_.code.push_back(std::move(inst));
        return to_.code.size() - 1;
    }
    Value truth(bool holds) { return add({.type = Type::Bool, .bits = holds ? 1U : 0U}); }
    Value negate(Value value) { return add({.op = Op::Not, .type = Type::Bool, .args = {value}}); }

    Cell add_cell(Type type, bool is_shared = false) {
        to_.locals.push_back({type, is_shared ? to_.group_size : 1, is_shared});
        return to_.locals.size() - 1;
    }
    /// A cell that is spare again after the phase of `last_use`.
    Cell borrow_cell(Type type, bool is_shared, Value last_use) {
        const auto spare = spare_cells_.extract({type, is_shared});
        const Cell cell = spare ? spare.mapped() : add_cell(type, is_shared);
        busy_cells_.emplace(states_[last_use].phase, cell);
        return cell;
    }
    Value own_subscript(Cell cell) {
        if (!to_.locals[cell].shared) return zero_;
        ir::Inst lane = code_[lane_number_];
        for (Value& arg : lane.args) arg = add(code_[arg]);
        return add(std::move(lane));
    }
    Value load(Cell cell) {
        return add({.op = Op::LocalLoad,
                    .type = to_.locals[cell].type,
                    .index = cell,
                    .args = {own_subscript(cell)}});
    }
    void store(Cell cell, Value value) {
        add({.op = Op::LocalStore, .index = cell, .args = {own_subscript(cell), value}});
    }

    Value copy(Value value) {
        ir::Inst inst = code_[value];
        for (Value& arg : inst.args) arg = read(arg);
        if (inst.op == Op::LocalLoad && versions_.contains(inst.index))
            inst.index = versions_[inst.index];
        states_[value].copied_in = now_;
        return states_[value].copy = add(std::move(inst));
    }

    Value read(Value value) {
        State& state = states_[value];
        if (is_scalar(value) || state.copied_in == now_) return state.copy;
        if (state.is_repeated()) return copy(value);
        state.copied_in = now_;
        return state.copy = load(state.cell.value_or(0));
    }

    void keep(Value value) {
        State& state = states_[value];
        if (is_scalar(value) || !state.is_used_later || state.is_repeated()) return;
        state.cell = borrow_cell(code_[value].type, state.version_end != 0,
                                 std::max(facts_.last_use[value], state.version_end));
        store(*state.cell, state.copy);
    }

    /// Gives the Phis or Results that have cells their values, and returns those for the others.
    std::vector<Value> pass(const std::vector<Value>& targets, std::span<const Value> sources) {
        std::vector<Value> scalars;
        std::vector<std::pair<Cell, Value>> stores;
        for (size_t k = 0; k < targets.size(); k++) {
            const std::optional<Cell>& cell = states_[targets[k]].cell;
            if (!cell) {
                scalars.push_back(read(sources[k]));
            } else if (cell != states_[sources[k]].cell) {
                stores.emplace_back(*cell, read(sources[k]));
            }
        }
        for (const auto& [cell, value] : stores) store(cell, value);
        return scalars;
    }

    void give_cells(const std::vector<Value>& values) {
        for (const Value value : values) {
            if (!is_scalar(value) && !states_[value].cell)
                states_[value].cell = add_cell(code_[value].type);
        }
    }

    /// Adds the Phis or Results that have no cells. `args` has an entry for each, or one for all.
    void add_scalars(const std::vector<Value>& values, const std::vector<Value>& args) {
        uint32_t index = 0;
        for (const Value value : values) {
            if (states_[value].cell) continue;
            states_[value].copy = add({.op = code_[value].op,
                                       .type = code_[value].type,
                                       .index = index,
                                       .args = {args[code_[value].op == Op::Phi ? index : 0]}});
            index++;
        }
    }

    // Phases

    void begin_phase(Value first) {
        now_ = states_[first].phase;
        if (mask_) add({.op = Op::If, .args = {load(*mask_)}});
    }

    /// `masks` are those that the phase has set, which must be clear for the idle members.
    void end_phase(const std::vector<Cell>& masks = {}) {
        if (mask_) {
            add({.op = Op::Else});
            for (const Cell cell : masks) store(cell, truth(false));
            add({.op = Op::EndIf});
        }
        while (!busy_cells_.empty() && busy_cells_.begin()->first <= now_) {
            const Cell cell = busy_cells_.extract(busy_cells_.begin()).mapped();
            spare_cells_.emplace(std::pair(to_.locals[cell].type, to_.locals[cell].shared), cell);
        }
    }

    Value vote(Cell mask) {
        return add({.op = Op::Barrier, .type = Type::Bool, .bits = load(mask)});
    }

    void write(Value first, Value last) {
        for (Value value = first; value < last; value++) {
            const Op op = code_[value].op;
            if (op == Op::Barrier) {
                end_phase();
                add({.op = Op::Barrier});
                begin_phase(value + 1);
            } else if (op == Op::Exit) {
                write_exit(value);
            } else if (op == Op::If || op == Op::Loop) {
                const ir::Region& region = facts_.structure.region(value);
                if (!facts_.ends_phase(value)) {
                    copy_region(region);
                } else {
                    op == Op::If ? write_if(region) : write_loop(region);
                }
                value = region.end;
            } else if (states_[value].version_end != 0 && op == Op::LocalStore) {
                start_version(value);
            } else if (op != Op::Phi && op != Op::Result) {
                copy(value);
                unkept_.push_back(value);
                // The gathers of an element's components do best side by side.
                if (op == Op::Gather && value + 1 < last && code_[value + 1].op == op) continue;
                for (const Value made : std::exchange(unkept_, {})) keep(made);
            }
        }
    }

    void start_version(Value write) {
        const Value source = code_[write].args[1];
        std::optional<Cell> cell = states_[source].cell;
        if (!cell || !to_.locals[*cell].shared) {
            cell = borrow_cell(code_[source].type, true, states_[write].version_end);
            store(*cell, read(source));
        }
        versions_[code_[write].index] = *cell;
    }

    void copy_region(const ir::Region& region) {
        for (Value value = region.begin; value <= region.end; value++) {
            for (const Value arg : code_[value].args) {
                if (arg < region.begin) read(arg);
            }
        }
        for (Value value = region.begin; value <= region.end; value++) copy(value);
        for (const Value result : region.results) copy(result);
        for (const Value result : region.results) keep(result);
    }

    // Regions that hold barriers

    std::vector<Value> write_arm(const ir::Region& region, Value first, Value marker) {
        begin_phase(first);
        write(first, marker);
        std::vector<Value> scalars = pass(region.results, code_[marker].args);
        end_phase();
        return scalars;
    }

    void write_masked_arm(const ir::Region& region, Cell mask, Value first, Value marker) {
        const std::optional<Cell> outer = std::exchange(mask_, mask);
        const bool waits = states_[first].phase != states_[marker].phase;
        if (waits) add({.op = Op::If, .args = {vote(mask)}});
        write_arm(region, first, marker);
        if (waits) {
            add({.op = Op::Else});
            add({.op = Op::EndIf});
        }
        mask_ = outer;
    }

    void write_if(const ir::Region& region) {
        give_cells(region.results);
        const Value condition = read(code_[region.begin].args[0]);
        if (facts_.is_agreed(region)) {
            end_phase();
            add({.op = Op::If, .args = {condition}});
            add({.op = Op::Else, .args = write_arm(region, region.begin + 1, region.middle)});
            add_scalars(
                region.results,
                {add({.op = Op::EndIf, .args = write_arm(region, region.middle + 1, region.end)})});
        } else {
            const std::vector<Cell> masks = {add_cell(Type::Bool), add_cell(Type::Bool)};
            store(masks[0], condition);
            store(masks[1], negate(condition));
            end_phase(masks);
            write_masked_arm(region, masks[0], region.begin + 1, region.middle);
            write_masked_arm(region, masks[1], region.middle + 1, region.end);
        }
        begin_phase(region.end + 1);
    }

    /// A Result that is always one Phi can stay in that one's cell.
    void share_cells_with_phis(const ir::Region& loop) {
        for (size_t k = 0; k < loop.results.size(); k++) {
            const Value source = code_[loop.exits[0]].args[1 + k];
            const auto agrees = [&](Value exit) { return code_[exit].args[1 + k] == source; };
            if (std::ranges::count(loop.phis, source) > 0 &&
                std::ranges::all_of(loop.exits, agrees))
                states_[loop.results[k]].cell = states_[source].cell;
        }
    }

    void write_loop(const ir::Region& region) {
        give_cells(region.phis);
        share_cells_with_phis(region);
        give_cells(region.results);
        std::vector<Value> firsts;
        firsts.reserve(region.phis.size());
        for (const Value phi : region.phis) firsts.push_back(code_[phi].args[0]);
        firsts = pass(region.phis, firsts);

        const std::optional<Cell> outer = mask_;
        if (facts_.is_agreed(region)) {
            end_phase();
        } else {
            const Cell running = add_cell(Type::Bool);
            store(running, truth(true));
            end_phase({running});
            mask_ = running;
        }
        add({.op = Op::Loop});
        add_scalars(region.phis, firsts);
        begin_phase(region.begin + 1);
        write(region.begin + 1, region.end);
        const std::vector<Value> nexts = pass(region.phis, code_[region.end].args);
        end_phase();
        add_scalars(region.results, {add({.op = Op::EndLoop, .args = nexts})});
        mask_ = outer;
        begin_phase(region.end + 1);
    }

    void write_exit(Value exit) {
        const ir::Region& loop = facts_.structure.region(exit);
        std::vector<Value> args = pass(loop.results, std::span(code_[exit].args).subspan(1));
        Value leaves = read(code_[exit].args[0]);
        const std::optional<Cell> running = facts_.is_agreed(loop) ? std::nullopt : mask_;
        if (running) store(*running, negate(leaves));
        end_phase();
        if (running) leaves = negate(vote(*running));
        args.insert(args.begin(), leaves);
        add({.op = Op::Exit, .args = std::move(args)});
        begin_phase(exit + 1);
    }

    const Facts& facts_;
    const std::vector<ir::Inst>& code_;
    ir::Kernel to_;
    std::vector<State> states_;
    Value zero_ = 0;
    uint32_t now_ = 0;
    std::optional<Cell> mask_;  // of the members that run this phase, unless all do
    std::vector<Value> unkept_;
    std::multimap<uint32_t, Cell> busy_cells_;  // by the last phase that needs them
    std::multimap<std::pair<Type, bool>, Cell> spare_cells_;
    std::map<Cell, Cell> versions_;  // the present one of each array that has them
    Value lane_number_ = 0;
};

}  // namespace

Phases split_phases(const Facts& facts) { return Splitter(facts).split(); }

}  // namespace freshet::codegen::cpu
