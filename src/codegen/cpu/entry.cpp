#include "codegen/cpu/entry.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "brook/detail/cpu_abi.hpp"
#include "codegen/cpu/access_walker.h"

namespace freshet::codegen::cpu {

using ir::Op;

namespace {

/// Adds the lines of `from` at the indentation of `to`.
void append(Text& to, const Text& from) {
    std::istringstream lines(from.str());
    for (std::string line; std::getline(lines >> std::ws, line);) to.add(line);
}

bool prefetches(const Facts& facts) {
    return !facts.reduces && !facts.kernel.has(Op::Scatter) && !facts.kernel.has(Op::Push) &&
           facts.kernel.slots.size() <= freshet::cpu::kMostPrefetchingSlots;
}

/// Writes the loop along x, and hoists what it can.
class RowWriter : AccessWalker {
public:
    RowWriter(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out,
              std::string prefix)
        : AccessWalker(facts, tiling, hoisted, out, std::move(prefix)) {
        for (const Level level : {Level::Call, Level::Sheet, Level::Row}) walk_level(level);
    }

    /// Returns the bytes of workspace that it needs.
    int64_t write(const Interior* interior) {
        if (facts_.has_groups) return write_groups();
        out_.line("for (Index x = launch.lo[0]; x < stop; x += {}) {{",
                  tiling_.general_columns * tiling_.lanes);
        if (private_bytes_ != 0) out_.add("char* const frame = workspace.bytes;");
        if (tiling_.uses_interior_kernel) {
            const Facts facts = facts_of(*interior);
            RowWriter writer(facts, tiling_, hoisted_, out_, "u");
            writer.starts_.push_back(
                {"(Index)" + writer.name(interior->start), facts.levels[interior->start]});
            writer.ends_.push_back(
                {"(Index)" + writer.name(interior->end), facts.levels[interior->end]});
            writer.write_interior();
        } else if (tiling_.interior_columns != 0) {
            write_interior();
        }
        open("{");
        write_trip(tiling_.general_columns);
        close();
        out_.add("}");
        return private_bytes_ * std::max(tiling_.interior_columns, tiling_.general_columns);
    }

private:
    void write_interior() {
        const int width = tiling_.interior_columns * tiling_.lanes;
        Text trip;
        std::swap(out_, trip);
        is_interior_ = true;
        if (steps_positions()) out_.add("Ints xs = fr_position(x);");
        open("do {");
        write_trip(tiling_.interior_columns);
        if (prefetches(facts_)) write_prefetches(width * tiling_.rows);
        out_.line("x += {};", width);
        if (steps_positions()) out_.line("xs = fr_add(xs, fr_splat({}));", width);
        ends_.push_back({"stop"});
        const Term last = let("Index", "last_inside", "{} - {}", extreme("min", ends_), width);
        close(fmt::format("}} while (x <= {});", last));
        is_interior_ = false;
        std::swap(out_, trip);

        const std::string has_started =
            starts_.empty() ? "" : fmt::format("x >= {} && ", extreme("max", starts_));
        out_.line("if ({}x <= {}) {{", has_started, last);
        append(out_, trip);
        out_.add("if (x >= stop) break;");
        out_.add("}");
    }

    void write_prefetches(int positions) {
        for (int done = 0; done < positions; done += 16)
            out_.line("__builtin_prefetch(ahead + {}, 0, 2);", 4 * done);
        out_.line("ahead += pace * {} / 16;", positions);
    }

    Term extreme(std::string_view which, std::vector<Term>& terms) {
        const auto key = [](const Term& term) { return std::tie(term.level, term.text); };
        std::ranges::sort(terms, {}, key);
        Term result = terms[0];
        for (size_t k = 1; k < terms.size(); k++) {
            if (terms[k].text == terms[k - 1].text) continue;
            result = let("Index", "bound", "fr_{}({}, {})", which, result, terms[k]);
        }
        return result;
    }

    void write_trip(int columns) {
        columns_ = columns;
        if (!is_interior_) write_tail();
        if (private_bytes_ != 0)
            out_.line("__builtin_memset(frame, 0, {});", private_bytes_ * columns);
        if (facts_.reduces) return write_fold();
        walk_level(Level::Trip);
        finish_trip();
    }

    void write_tail() {
        tail_ = "in_row";
        each_copy([&] {
            if (row() != 0) return;
            declare("Mask", mask(),
                    fmt::format("fr_leading(stop - x - {})", column() * tiling_.lanes),
                    kernel_.code.size(), true);
        });
    }

    /// Starts a compound's fold. The compiler drops the reduction's own code.
    void write_first_row() {
        open("{");
        walk_level(Level::Trip);
        for (size_t component = 0; component < kernel_.folded.size(); component++) {
            each_copy([&] {
                out_.line("{} = {};", copy_name(fmt::format("folded{}", component)),
                          vector(kernel_.folded[component]));
            });
        }
        close();
    }

    /// Folds the rows of a reduction's input. Any slot that is read for a component is that input,
    /// unless a compound computes it.
    void write_fold() {
        const bool is_compound = !kernel_.members.empty();
        std::vector<const ir::Inst*> stores;
        std::map<uint32_t, uint32_t> first_rows;  // for each component, a slot to start from
        std::vector<uint32_t> inputs;
        for (const ir::Inst& inst : kernel_.code) {
            if (inst.op == Op::Store) stores.push_back(&inst);
            if (inst.op != Op::Load) continue;
            if (!is_compound) first_rows.emplace(kernel_.slots[inst.index].component, inst.index);
            if (std::ranges::find(inputs, inst.index) == inputs.end()) inputs.push_back(inst.index);
        }
        for (const ir::Inst* store : stores)
            first_rows.emplace(kernel_.slots[store->index].component, store->index);
        const auto start_of = [&](uint32_t slot) {
            const Term base = let("char*", "base", "planes[{}].base", slot);
            const Term stride = let("Index", "stride", "planes[{}].stride[2]", slot);
            return Term{fmt::format("({})({} + z * {})", pointer_type(slot), base, stride)};
        };
        const auto folded = [&](uint32_t slot) {
            return copy_name(fmt::format("folded{}", kernel_.slots[slot].component));
        };

        for (const uint32_t slot : inputs) {
            const Term base = start_of(slot);
            out_.line("{} input{} = {};", pointer_type(slot), slot, base);
        }
        for (const auto& entry : first_rows) {
            const uint32_t slot = entry.second;
            const std::string_view type = vector_type(ir::value_type(kernel_.scalar(slot)));
            each_copy([&] {
                out_.line(
                    "{} {} = {};", type, folded(slot),
                    kernel_.slots[slot].written ? "{}" : fmt::format("fr_load({})", here(slot)));
            });
        }
        if (is_compound) write_first_row();
        open("for (Index rows = launch.hi[1] - 1; rows > 0; rows--) {");
        for (const uint32_t slot : inputs) {
            const Term stride = let("Index", "stride", "planes[{}].stride[1]", slot);
            out_.line("input{0} = ({1})((const char*)input{0} + {2});", slot, pointer_type(slot),
                      stride);
        }
        walk_level(Level::Trip);
        for (const ir::Inst* store : stores) {
            each_copy([&] { out_.line("{} = {};", folded(store->index), vector(store->args[0])); });
        }
        close();
        for (const ir::Inst* inst : stores) {
            const uint32_t slot = inst->index;
            const Term base = start_of(slot);
            each_copy([&] {
                store(fmt::format("{} + x + {}", base, column() * tiling_.lanes), folded(slot));
            });
        }
    }

    /// The vectors of a group take turns, each running from one barrier to the next.
    int64_t write_groups() {
        Text trip;
        std::swap(out_, trip);
        open("{");
        write_trip(1);
        close();
        std::swap(out_, trip);

        const int64_t size = std::max<int64_t>(kernel_.group_size, 1);
        const int64_t vectors = (size + tiling_.lanes - 1) / tiling_.lanes;
        const int64_t frame_bytes = private_bytes_ + held_bytes_;
        const int64_t workspace_bytes = shared_bytes_ + vectors * frame_bytes;
        out_.add("for (Index start = launch.lo[0], stop; start < row_stop; start = stop) {");
        out_.line("stop = fr_min(start - start % {0} + {0}, row_stop);", size);
        if (shared_bytes_ != 0)
            out_.line("__builtin_memset(workspace.bytes, 0, {});", shared_bytes_);
        out_.line("int resume_points[{}] = {{}};", vectors);
        out_.add("for (bool is_waiting = true; is_waiting;) {");
        out_.add("is_waiting = false;");
        out_.add("for (Index x = start, k = 0; x < stop; x += kLanes, k++) {");
        if (workspace_bytes != 0) {
            out_.line("const Index kFrameBytes = {};", frame_bytes);
            out_.line("char* frame = workspace.bytes + {} + k * kFrameBytes;", shared_bytes_);
        }
        out_.add("switch (resume_points[k]) {");
        out_.add("case 0: goto barrier0;");
        out_.add("case -1: goto next_vector;");
        for (size_t k = 1; k <= barriers_.size(); k++) out_.line("case {0}: goto barrier{0};", k);
        out_.add("}");
        out_.add("barrier0:;");
        append(out_, trip);
        out_.add("resume_points[k] = -1;");
        out_.add("next_vector:;");
        for (int k = 0; k < 3; k++) out_.add("}");
        return workspace_bytes;
    }
};

}  // namespace

void write_entry(const Facts& facts, const Interior* interior, const Tiling& tiling, Text& out) {
    Hoisted hoisted;
    Text row;
    const int64_t workspace_bytes = RowWriter(facts, tiling, hoisted, row, "v").write(interior);

    out.add("const Plane* const planes = launch.planes;");
    if (facts.kernel.has(Op::Scatter) || facts.kernel.has(Op::Push))
        out.add("Sink* const sinks = (Sink*)launch.context;");
    out.line("const Index {} = launch.hi[0];", facts.has_groups ? "row_stop" : "stop");
    if (prefetches(facts) && (tiling.interior_columns != 0 || tiling.uses_interior_kernel)) {
        out.add("const char* ahead = launch.ahead ? launch.ahead : (const char*)planes;");
        out.add("const Index pace = launch.pace;");
    }
    if (workspace_bytes != 0) out.line("Workspace<{}> workspace;", workspace_bytes);
    append(out, hoisted.sections[0]);
    if (facts.reduces) {
        out.add("for (Index z = 0; z < launch.hi[2]; z++)");
        return append(out, row);
    }
    out.add("for (Index w = launch.lo[3]; w < launch.hi[3]; w++)");
    out.add("for (Index z = launch.lo[2]; z < launch.hi[2]; z++) {");
    append(out, hoisted.sections[1]);
    out.line("for (Index y = launch.lo[1]; y < launch.hi[1]; y += {}) {{", tiling.rows);
    append(out, hoisted.sections[2]);
    append(out, row);
    out.add("}");
    out.add("}");
}

}  // namespace freshet::codegen::cpu
