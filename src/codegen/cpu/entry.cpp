#include "codegen/cpu/entry.h"

#include <algorithm>
#include <map>

#include "codegen/cpu/groups.h"
#include "codegen/cpu/tape.h"

namespace freshet::codegen::cpu {

using ir::Op;

namespace {

/// Writes a row of a kernel without groups.
class RowWriter : TripWriter {
public:
    RowWriter(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out,
              std::string prefix)
        : TripWriter(facts, tiling, hoisted, out, std::move(prefix)) {
        hoist();
    }

    /// Returns the bytes of workspace that it needs.
    int64_t write(const Interior* interior) {
        if (tiling_.uses_tape) {
            TapePlayer player(facts_, tiling_, hoisted_, out_);
            write_row(&player);
            return array_bytes_;
        }
        if (!tiling_.uses_interior_kernel) {
            write_row(tiling_.interior_columns != 0 ? this : nullptr);
            return array_bytes_;
        }
        const Facts facts = facts_of(*interior);
        RowWriter writer(facts, tiling_, hoisted_, out_, "u");
        writer.starts_.push_back(
            {"(Index)" + writer.name(interior->start), facts.levels[interior->start]});
        writer.ends_.push_back(
            {"(Index)" + writer.name(interior->end), facts.levels[interior->end]});
        write_row(&writer);
        return array_bytes_;
    }

private:
    void write_row(TripWriter* interior) {
        write_loop({"launch.lo[0]"}, {"stop"}, interior, tiling_.interior_columns);
    }

    void walk_trip() { walk_level(Level::Trip, 0, kernel_.code.size()); }

    void write_body() override {
        if (!facts_.reduces) return TripWriter::write_body();
        clear_arrays();
        write_fold();
    }

    /// Starts a compound's fold. The compiler drops the reduction's own code.
    void write_first_row() {
        open("{");
        walk_trip();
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
        walk_trip();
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
};

}  // namespace

void write_entry(const Facts& facts, const Interior* interior, const Tiling& tiling, Text& out) {
    Hoisted hoisted;
    Text row;
    const int64_t workspace_bytes =
        facts.has_groups ? write_groups(facts, tiling, hoisted, row)
                         : RowWriter(facts, tiling, hoisted, row, "v").write(interior);

    out.add("const Plane* const planes = launch.planes;");
    if (facts.kernel.has(Op::Scatter) || facts.kernel.has(Op::Push))
        out.add("Sink* const sinks = (Sink*)launch.context;");
    out.add("const Index stop = launch.hi[0];");
    if (prefetches(facts) && (tiling.interior_columns != 0 || tiling.uses_interior_kernel)) {
        out.add("const char* ahead = launch.ahead ? launch.ahead : (const char*)planes;");
        out.add("const Index pace = launch.pace;");
    }
    if (workspace_bytes != 0) out.line("Workspace<{}> workspace;", workspace_bytes);
    // What idle lanes find in a group's cells should not be denormal.
    if (workspace_bytes != 0 && facts.has_groups)
        out.line("fr_clear(workspace.bytes, {});", workspace_bytes);
    out.append(hoisted.sections[0]);
    if (facts.reduces) {
        out.add("for (Index z = 0; z < launch.hi[2]; z++)");
        return out.append(row);
    }
    out.add("for (Index w = launch.lo[3]; w < launch.hi[3]; w++)");
    out.add("for (Index z = launch.lo[2]; z < launch.hi[2]; z++) {");
    out.append(hoisted.sections[1]);
    out.line("for (Index y = launch.lo[1]; y < launch.hi[1]; y += {}) {{", tiling.rows);
    out.append(hoisted.sections[2]);
    out.append(row);
    out.add("}");
    out.add("}");
}

}  // namespace freshet::codegen::cpu
