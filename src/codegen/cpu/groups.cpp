#include "codegen/cpu/groups.h"

#include <algorithm>
#include <utility>

#include "codegen/cpu/phases.h"
#include "codegen/cpu/trips.h"

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

namespace {

const Term kGroupStart = {"start", Level::Phase};
const Term kGroupStop = {"stop", Level::Phase};

/// Writes the bodies of one phase at a time.
class PhaseWriter : public TripWriter {
public:
    PhaseWriter(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out)
        : TripWriter(facts, tiling, hoisted, out, "v") {}

    void choose_phase(Value first, Value last) { std::tie(first_, last_) = std::pair(first, last); }

protected:
    /// The vote that ends the phase, if any.
    std::optional<Value> vote() const {
        const bool votes = last_ < kernel_.code.size() && kernel_.code[last_].type == Type::Bool;
        return votes ? std::optional(last_) : std::nullopt;
    }

    void write_body() override {
        walk_level(Level::Trip, first_, last_);
        write_stores(first_, last_);
        if (last_ == kernel_.code.size()) replay_logs();
        if (!vote()) return;
        each_copy([&] {
            out_.line("{} |= fr_any({} & {});", name(last_), full_mask(),
                      name(kernel_.code[last_].bits));
        });
    }

    Value first_ = 0;
    Value last_ = 0;
};

/// In the interior, a test such as `instanceInGroup().x >= distance` has the answer that it has in
/// the middle of the group, and so is a scalar.
class MiddleWriter : public PhaseWriter {
public:
    /// `facts` are those of `decide`.
    using PhaseWriter::PhaseWriter;

    static Facts decide(const Facts& facts) {
        Facts decided = facts;
        for (Value value = 0; value < facts.kernel.code.size(); value++) {
            const ir::Inst& inst = facts.kernel.code[value];
            const auto is_known = [&](Value arg) { return is_decided(decided, arg); };
            const bool is_logic =
                inst.op >= Op::And && inst.op <= Op::Not && inst.type == Type::Bool;
            const bool is_test = inst.op >= Op::Eq && inst.op <= Op::Le;
            if ((is_logic && std::ranges::all_of(inst.args, is_known)) ||
                (is_test && ((is_steady(facts, inst.args[0]) && is_scalar(facts, inst.args[1])) ||
                             (is_steady(facts, inst.args[1]) && is_scalar(facts, inst.args[0]))))) {
                if (facts.varies(value)) decided.dependences[value] = kDecided;
            }
        }
        return decided;
    }

private:
    /// In place of a value's dependences.
    static constexpr uint8_t kDecided = 128;

    static bool is_scalar(const Facts& facts, Value value) {
        return facts.levels[value] != Level::Trip;
    }
    static bool is_decided(const Facts& facts, Value value) {
        return is_scalar(facts, value) || facts.dependences[value] == kDecided;
    }
    /// Whether it is x plus something that is known before the phase.
    static bool is_steady(const Facts& facts, Value value) {
        const std::optional<LaneCount> count = count_lanes(facts, value);
        return count && std::ranges::all_of(count->addends, [&](const LaneCount::Addend& addend) {
                   return is_scalar(facts, addend.value);
               });
    }

    void visit(Value value) override {
        if (facts_.dependences[value] != kDecided) return PhaseWriter::visit(value);
        const ir::Inst& inst = kernel_.code[value];
        answers_[value] = inst.op >= Op::Eq ? test(inst) : combine(inst);
        set(value, answers_[value].text);
    }

    Term answer(Value value) const {
        return is_scalar(facts_, value) ? term(value) : answers_.at(value);
    }

    Term combine(const ir::Inst& inst) {
        if (inst.op == Op::Not) return let("bool", "holds", "!{}", answer(inst.args[0]));
        return let("bool", "holds", "fr_{}({}, {})", ir::name(inst.op), answer(inst.args[0]),
                   answer(inst.args[1]));
    }

    Term test(const ir::Inst& inst) {
        const bool is_left = facts_.varies(inst.args[0]);
        const Value moving = inst.args[is_left ? 0 : 1];
        const Term offset = lane_offset(moving).value_or(Term{});
        // It must not have wrapped.
        const bool is_signed = kernel_.code[moving].type == Type::I32;
        starts_.push_back(
            let("Index", "first", "{} - {}", is_signed ? "-2147483648LL" : "0LL", offset));
        ends_.push_back(let("Index", "end", "2147483648LL - {}", offset));

        // The x at which the two sides are equal, and the first x on the far side of the test.
        const Term equal =
            let("Index", "equal", "(Index){} - {}", term(inst.args[is_left ? 1 : 0]), offset);
        const Term after = let("Index", "after", "{} + 1", equal);
        const bool is_order = inst.op == Op::Lt || inst.op == Op::Le;
        const Term& turn = is_order && (inst.op == Op::Le) == is_left ? after : equal;
        const Term is_below =
            let("bool", "is_below", "{} < {}", Term{"middle", Level::Phase}, turn);
        starts_.push_back(
            let("Index", "first", "{} ? {} : {}", is_below, kGroupStart, is_order ? turn : after));
        ends_.push_back(let("Index", "end", "{} ? {} : {}", is_below, turn, kGroupStop));
        if (!is_order) return {inst.op == Op::Ne ? "true" : "false"};
        return is_left ? is_below : let("bool", "holds", "!{}", is_below);
    }

    /// What an arm needs of the interior counts only if that arm is taken.
    void visit_control(Value value) override {
        const Op op = kernel_.code[value].op;
        const Value condition =
            op <= Op::EndIf ? kernel_.code[structure_.region(value).begin].args[0] : 0;
        if (op <= Op::EndIf && is_decided(facts_, condition)) {
            if (op != Op::If) {
                const Term holds = answer(condition);
                const auto guard = [&](std::span<Term> terms, const Term& otherwise) {
                    for (Term& bound : terms) {
                        bound = let("Index", "bound", "{}{} ? {} : {}", op == Op::Else ? "" : "!",
                                    holds, bound, otherwise);
                    }
                };
                guard(std::span(starts_).subspan(arms_.back().first), kGroupStart);
                guard(std::span(ends_).subspan(arms_.back().second), kGroupStop);
                arms_.pop_back();
            }
            if (op != Op::EndIf) arms_.emplace_back(starts_.size(), ends_.size());
        }
        PhaseWriter::visit_control(value);
    }

    std::unordered_map<Value, Term> answers_;
    std::vector<std::pair<size_t, size_t>> arms_;  // the starts and ends before each open one
};

class GroupWriter : PhaseWriter {
public:
    GroupWriter(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out)
        : PhaseWriter(facts, tiling, hoisted, out),
          decided_(MiddleWriter::decide(facts)),
          middle_(decided_, tiling, hoisted, out) {}

    int64_t write(size_t first_cell) {
        hoist();
        const int64_t size = std::max<int64_t>(kernel_.group_size, 1);
        out_.add("const Index row_stop = stop;");
        out_.line(
            "for (Index base = launch.lo[0] - launch.lo[0] % {0}; base < row_stop; base += {0}) {{",
            size);
        out_.add("const Index start = fr_max(base, launch.lo[0]);");
        out_.line("const Index middle = base + {}, stop = fr_min(base + {}, row_stop);", size / 2,
                  size);
        const int64_t zeros =
            first_cell < array_offsets_.size() ? array_offsets_[first_cell] : array_bytes_;
        if (array_bytes_ != 0)
            out_.line("fr_clear(workspace.bytes, stop - start == {} ? {} : {});", size, zeros,
                      array_bytes_);
        prefetch_next_group(size);
        for (Value first = 0, last = 0; last <= kernel_.code.size(); last++) {
            if (last < kernel_.code.size() && !facts_.ends_phase(last)) continue;
            write_phase(std::exchange(first, last + 1), last);
            if (last == kernel_.code.size() || kernel_.code[last].op == Op::Barrier) continue;
            columns_ = 1;
            visit_control(last);
        }
        out_.add("}");
        return array_bytes_;
    }

private:
    /// Memory is idle between a group's first phase and its last.
    void prefetch_next_group(int64_t size) {
        if (facts_.barriers.empty() || tiling_.interior_columns == 0) return;
        std::set<uint32_t> slots;
        for (const ir::Inst& inst : kernel_.code) {
            if (inst.op == Op::Load || inst.op == Op::Store) slots.insert(inst.index);
        }
        out_.add("{");
        out_.add("const Index x = stop;");
        for (const uint32_t slot : slots) out_.line("fr_prefetch({}, {});", here(slot), size);
        out_.add("}");
    }

    void write_phase(Value first, Value last) {
        choose_phase(first, last);
        middle_.choose_phase(first, last);
        columns_ = 1;
        walk_level(Level::Phase, first, last);
        const auto levels = std::span(facts_.levels).subspan(first, last - first);
        Text loop;
        if (std::ranges::count(levels, Level::Trip) > 0 || last == kernel_.code.size()) {
            std::swap(out_, loop);
            if (vote()) out_.line("bool {} = false;", name(last));
            write_loop(kGroupStart, kGroupStop, tiling_.interior_columns > 0 ? &middle_ : nullptr,
                       choose_phase_columns(facts_, first, last, tiling_.lanes));
            std::swap(out_, loop);
        }
        out_.append(hoisted_.take_phase());
        out_.append(loop);
    }

    const Facts decided_;
    MiddleWriter middle_;
};

}  // namespace

int64_t write_groups(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out) {
    const Phases phases = split_phases(facts);
    const Facts phased(phases.kernel);
    return GroupWriter(phased, tiling, hoisted, out).write(phases.first_cell);
}

}  // namespace freshet::codegen::cpu
