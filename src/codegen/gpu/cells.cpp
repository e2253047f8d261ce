#include "codegen/gpu/cells.h"

#include <algorithm>

namespace freshet::codegen::gpu {
namespace {

using ir::Op;

constexpr int kLongestRowReach = 16;

/// Whether a gather reads along a row of its plane, near the position's x.
bool follows_row(const Chain& chain, const Stage& stage, const ir::Inst& gather) {
    const Plane& plane = chain.planes[stage.planes[gather.index]];
    if (gather.relative[0] != 0 || !plane.spans_x || plane.record_words != 0) return false;
    for (size_t axis = 0; axis < gather.args.size(); axis++) {
        const std::optional<int> offset = literal_of(*stage.kernel, gather.args[axis]);
        const int limit = axis == 0 ? kLongestRowReach : 1 << 23;
        if (!offset || *offset < -limit || *offset > limit) return false;
        if (axis > 0 && gather.relative[axis] == 0) return false;
    }
    return true;
}

bool is_relative(const ir::Inst& inst) {
    return std::any_of(inst.relative.begin(), inst.relative.end(),
                       [](int axis) { return axis >= 0; });
}

}  // namespace

bool uses_position(const Chain& chain) {
    return std::any_of(chain.stages.begin(), chain.stages.end(), [](const Stage& stage) {
        const std::vector<ir::Inst>& code = stage.kernel->code;
        return stage.kernel->has(Op::Position) ||
               std::any_of(code.begin(), code.end(), is_relative);
    });
}

bool has_views(const Chain& chain) {
    return std::any_of(chain.planes.begin(), chain.planes.end(),
                       [](const Plane& plane) { return plane.is_view; });
}

int count_scattered_gathers(const Chain& chain) {
    int count = 0;
    for (const Stage& stage : chain.stages) {
        const std::vector<uint8_t> dependences = ir::find_dependences(*stage.kernel);
        for (ir::Value value = 0; value < dependences.size(); value++) {
            const ir::Inst& inst = stage.kernel->code[value];
            if (inst.op != Op::Gather || (dependences[value] & ir::kOnX) == 0) continue;
            if (!follows_row(chain, stage, inst)) count++;
        }
    }
    return count;
}

Coordinates Cells::position(std::string_view cell) const {
    Coordinates at = {"0", "0", "0", "0"};
    for (int axis = 0; axis < source_.chain.rank; axis++) {
        at[axis] = fmt::format("{}[{}]", kAxisNames[axis], cell);
    }
    return at;
}

void Cells::locate(const std::string& first, const std::string& end, int gap) {
    Text& out = source_.out;
    const int rank = source_.chain.rank;
    out.line("bool on[{0}];", shape_.count);
    out.line("fr_int at[{0}], x[{0}], y[{0}], z[{0}], w[{0}];", shape_.count);
    source_.for_cells(shape_.count);
    out.line("at[e] = {} + {};", first,
             gap == kRun ? "e" : fmt::format("e / {0} * {1} + e % {0}", kRun, gap));
    out.line("on[e] = at[e] < {};", end);
    out.line("if (!on[e]) at[e] = {};", first);
    out.line("fr_uint rest = {};", shape_.is_in_row ? first : "at[e]");
    for (int axis = 0; axis + 1 < rank; axis++) {
        out.line("{0}[e] = rest % (fr_uint){1}; rest /= (fr_uint){1};", kAxisNames[axis],
                 source_.domain(axis));
    }
    out.line("{}[e] = rest;", kAxisNames[rank - 1]);
    if (shape_.is_in_row) out.add("x[e] += e;");
    out.add("}");
}

std::optional<Cells::RowKey> Cells::row_of(const Stage& stage, const ir::Inst& gather) const {
    if (!shape_.is_in_row || !follows_row(source_.chain, stage, gather)) return std::nullopt;
    const uint32_t plane = stage.planes[gather.index];
    const Coordinates here = position("0");
    Coordinates at = {"0", "0", "0", "0"};
    for (size_t axis = 1; axis < gather.args.size(); axis++) {
        const int8_t from = gather.relative[axis];
        at[axis] =
            fmt::format("fr_clamp({} + {}, {})", from < 0 ? "0" : here[from],
                        *literal_of(*stage.kernel, gather.args[axis]), source_.extent(plane, axis));
    }
    return RowKey{plane, at};
}

void Cells::load(size_t stages, std::set<uint32_t> planes) {
    for (const Stage& stage : std::span(source_.chain.stages).first(stages)) {
        for (const ir::Inst& inst : stage.kernel->code) {
            if (inst.op != Op::Load && inst.op != Op::Gather) continue;
            const uint32_t plane = stage.planes[inst.index];
            if (source_.chain.planes[plane].is_computed) continue;
            if (inst.op == Op::Load) {
                planes.insert(plane);
            } else if (const std::optional<RowKey> key = row_of(stage, inst)) {
                Row& row =
                    rows_.try_emplace(*key, Row{fmt::format("row{}", rows_.size())}).first->second;
                row.lo = std::max(row.lo, -*literal_of(*stage.kernel, inst.args[0]));
                row.hi = std::max(row.hi, *literal_of(*stage.kernel, inst.args[0]));
            }
        }
    }
    for (const uint32_t plane : planes) {
        if (!source_.chain.planes[plane].is_computed) load_plane(plane);
    }
    for (const auto& [key, row] : rows_) load_row(key, row);
}

std::string Cells::element(uint32_t plane) {
    const bool is_view = source_.chain.planes[plane].is_view;
    return fmt::format("{}[(fr_uint)({})]", source_.plane(plane),
                       is_view ? source_.index(plane, position()) : "at[e]");
}

void Cells::load_plane(uint32_t plane) {
    const Plane& facts = source_.chain.planes[plane];
    source_.out.line("{} r{}[{}];", value_type(facts), plane, shape_.count);
    if (shape_.is_packed) {
        for (int cell = 0; cell < shape_.count; cell += kRun) {
            source_.load_vector(fmt::format("r{}", plane), cell, std::min(shape_.count, kRun),
                                facts.scalar,
                                fmt::format("{} + (fr_uint)at[{}]", source_.plane(plane), cell));
        }
        return;
    }
    source_.for_cells(shape_.count);
    source_.out.line("{} = {};", held(plane), element(plane));
    source_.out.add("}");
}

void Cells::load_row(const RowKey& key, const Row& row) {
    const Plane& facts = source_.chain.planes[key.first];
    Coordinates at = key.second;
    const auto pointer = [&](std::string x) {
        at[0] = std::move(x);
        return fmt::format("{} + (fr_uint)({})", source_.plane(key.first),
                           source_.index(key.first, at));
    };
    source_.out.line("{} {}[{}];", value_type(facts), row.name, row.lo + shape_.count + row.hi);
    source_.load_vector(row.name, row.lo, shape_.count, facts.scalar, pointer("x[0]"));
    for (int k = 1; k <= row.lo; k++) {
        source_.load_vector(row.name, row.lo - k, 1, facts.scalar,
                            pointer(fmt::format("fr_max(x[0] - {}, 0)", k)));
    }
    for (int k = shape_.count; k < shape_.count + row.hi; k++) {
        source_.load_vector(
            row.name, row.lo + k, 1, facts.scalar,
            pointer(fmt::format("fr_min(x[0] + {}, {} - 1)", k, source_.domain(0))));
    }
}

std::string Cells::read(const Stage& stage, const ir::Inst& inst) const {
    const uint32_t plane = stage.planes[inst.index];
    if (inst.op == Op::Load || source_.chain.planes[plane].is_computed) return held(plane);
    const std::optional<RowKey> key = row_of(stage, inst);
    if (!key) return "";
    const Row& row = rows_.at(*key);
    return fmt::format("{}[e + {}]", row.name, row.lo + *literal_of(*stage.kernel, inst.args[0]));
}

void Cells::compute(uint32_t index, Bindings bindings) {
    const Chain& chain = source_.chain;
    const Stage& stage = chain.stages[index];
    Text& out = source_.out;
    bindings.position = position();
    bindings.read = [&](ir::Value value) { return read(stage, stage.kernel->code[value]); };
    if (!bindings.push) {
        bindings.result = [&](uint32_t slot) { return held(stage.planes[slot]); };
        for (const ir::Inst& inst : stage.kernel->code) {
            if (inst.op != Op::Store) continue;
            const uint32_t plane = stage.planes[inst.index];
            out.line("{} r{}[{}] = {{0}};", value_type(chain.planes[plane]), plane, shape_.count);
        }
    }
    if (shape_.is_in_step && runs_in_lockstep(chain, stage)) {
        bindings.cells = shape_.count;
        out.add("{");
        out.add("const int e = 0;");
        write_body(source_, index, bindings);
        return out.add("}");
    }
    const bool is_grouped = stage.kernel->group_size > 0;
    const bool is_guarded = !is_grouped && !tolerates_junk(chain, stage);
    if (is_grouped) bindings.is_member = "on[e]";
    source_.for_cells(shape_.count);
    if (is_guarded) out.add("if (on[e]) {");
    write_body(source_, index, bindings);
    if (is_guarded) out.add("}");
    out.add("}");
}

void Cells::store(size_t stages) {
    const Chain& chain = source_.chain;
    for (size_t index = 0; index < stages; index++) {
        const Stage& stage = chain.stages[index];
        for (const ir::Inst& inst : stage.kernel->code) {
            if (inst.op != Op::Store) continue;
            const uint32_t plane = stage.planes[inst.index];
            if (!chain.planes[plane].is_stored) continue;
            if (shape_.is_packed) {
                source_.store_vector(fmt::format("r{}", plane), 0, shape_.count,
                                     chain.planes[plane].scalar,
                                     source_.plane(plane) + " + (fr_uint)at[0]");
                continue;
            }
            source_.for_cells(shape_.count);
            source_.out.line("if (on[e]) {} = {};", element(plane), held(plane));
            source_.out.add("}");
        }
    }
}

}  // namespace freshet::codegen::gpu
