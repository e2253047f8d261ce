#include "codegen/gpu/map.h"

#include <algorithm>
#include <bit>

#include "codegen/gpu/cells.h"

namespace freshet::codegen::gpu {
namespace {

using ir::Op;

/// For one thread. More at once only crowd the cache.
constexpr int kMostScatteredLoads = 16;

enum MapNumber : uint32_t {
    kMapShift = 1,  // log2 of the threads along x
    kMapAcross,     // blocks along x
    kMapStart,      // the first x of the first block
    kMapEnd,
    kMapRows,
    kMapCorner,
    kMapSpan = kMapCorner + kAxes,
};

/// The rank up to which a Scatter sends distinct positions to distinct elements.
int distinct_rank(const ir::Kernel& kernel, const ir::Inst& scatter) {
    int followed = 0;
    for (size_t axis = 0; axis + 1 < scatter.args.size(); axis++) {
        if (scatter.relative[axis] >= 0 && literal_of(kernel, scatter.args[axis + 1])) {
            followed |= 1 << scatter.relative[axis];
        }
    }
    return std::countr_one(static_cast<unsigned>(followed));
}

/// Whether threads in different rows are likely to read the same memory.
bool prefers_squares(const Stage& stage) {
    const ir::Kernel& kernel = *stage.kernel;
    return std::any_of(kernel.code.begin(), kernel.code.end(), [&](const ir::Inst& inst) {
        return inst.op == Op::Gather && inst.args.size() > 1 &&
               (inst.relative[1] != 1 || literal_of(kernel, inst.args[1]) != 0);
    });
}

/// Whether a gather moves from row to row as x advances.
bool transposes(const Stage& stage) {
    return std::ranges::any_of(stage.kernel->code, [](const ir::Inst& inst) {
        return inst.op == Op::Gather && inst.relative[0] > 0 && inst.relative[1] == 0;
    });
}

void place_flat_cells(Source& source, const MapLayout& layout) {
    Text& out = source.out;
    const std::string end = source.number(kMapEnd, "end");
    const int step = layout.is_packed ? 1 : layout.threads;
    out.line("const fr_int first = {} + (fr_int)FR_BLOCK * {} + thread * {};",
             source.number(kMapStart, "start"), layout.threads * layout.cells,
             layout.is_packed ? layout.cells : 1);
    out.line("if (first >= {}) return;", end);
    out.line("bool on[{0}];", layout.cells);
    out.line("fr_int at[{0}];", layout.cells);
    source.for_cells(layout.cells);
    out.line("on[e] = first + e * {} < end;", step);
    out.line("at[e] = on[e] ? first + e * {} : first;", step);
    out.add("}");
}

/// A block covers a few rows, so that it reads most of a stencil's neighbours from its own cache.
void place_grid_cells(Source& source, const MapLayout& layout, const Cells& cells) {
    Text& out = source.out;
    const int rank = source.chain.rank;
    const bool has_rows = rank > 1;
    const auto corner = [&](int axis) {
        return source.number(kMapCorner + axis, fmt::format("corner_{}", kAxisNames[axis]));
    };
    if (has_rows) {
        out.line(
            "const unsigned column = FR_BLOCK % (unsigned){0}, band = FR_BLOCK / (unsigned){0};",
            source.number(kMapAcross, "across"));
    } else {
        out.add("const unsigned column = FR_BLOCK, band = 0;");
    }
    if (has_rows && layout.group_size == 0) {
        out.line("const int width = 1 << {}, lane = thread & (width - 1);",
                 source.number(kMapShift, "shift"));
        out.line("fr_uint row = (fr_uint)band * ({} >> shift) + (thread >> shift);",
                 layout.threads);
    } else {
        out.line("const int width = {}, lane = thread;", layout.threads);
        out.add("fr_uint row = band;");
    }
    out.line("const fr_int first = {} + (fr_int)column * width * {} + lane * {};",
             source.number(kMapStart, "start"), layout.cells, layout.is_packed ? layout.cells : 1);
    source.number(kMapEnd, "end");
    if (layout.group_size == 0) {
        out.line("if (first >= end || row >= (fr_uint){}) return;",
                 source.number(kMapRows, "rows"));
    }
    for (int axis = 1; axis < rank; axis++) {
        const char name = kAxisNames[axis];
        if (axis + 1 == rank) {
            out.line("const fr_int row_{} = {} + row;", name, corner(axis));
        } else {
            out.line("const fr_int row_{0} = {1} + row % (fr_uint){2}; row /= (fr_uint){2};", name,
                     corner(axis), source.number(kMapSpan + axis, fmt::format("span_{}", name)));
        }
    }
    out.line("bool on[{0}];", layout.cells);
    out.line("fr_int at[{0}], x[{0}], y[{0}], z[{0}], w[{0}];", layout.cells);
    source.for_cells(layout.cells);
    if (layout.is_packed) {
        out.add("on[e] = true;");
        out.add("x[e] = first + e;");
    } else if (layout.group_size > 0) {
        out.line("on[e] = first >= {} && first < end;", corner(0));
        out.line("x[e] = fr_max(fr_min(first, end - 1), {});", corner(0));
    } else {
        out.add("on[e] = first + e * width < end;");
        out.add("x[e] = on[e] ? first + e * width : first;");
    }
    for (int axis = 1; axis < rank; axis++) out.line("{0}[e] = row_{0};", kAxisNames[axis]);
    out.line("at[e] = {};", source.domain_index(cells.position()));
    out.add("}");
}

void write_scatter(Source& source, ScatterPass pass, uint32_t plane, int owners,
                   const Coordinates& at, const std::string& value) {
    Text& out = source.out;
    out.line("const fr_uint to = {};", source.index(plane, at));
    if (pass == ScatterPass::Direct) return out.line("{}[to] = {};", source.plane(plane), value);
    const bool is_wide = source.chain.is_wide;
    const std::string owner =
        source.own_buffer(kFirstOwnersBuffer + owners, fmt::format("owners{}", owners),
                          is_wide ? "fr_ulong" : "unsigned");
    if (pass == ScatterPass::Claim) {
        return out.line("fr_atomic_max{}({} + to, (fr_uint)at[e] + 1);", is_wide ? 64 : 32, owner);
    }
    out.line("if ({}[to] == (fr_uint)at[e] + 1) {}[to] = {};", owner, source.plane(plane), value);
    out.line("else if (*{0} == 0) *{0} = 1;",
             source.own_buffer(kCollisionBuffer, "collided", "unsigned"));
}

}  // namespace

Scatters analyse_scatters(const ir::Kernel& kernel) {
    Scatters found{.owners = std::vector<int>(kernel.slots.size(), -1), .distinct_rank = kAxes};
    // For each slot, where its Scatters stand and what they write to.
    std::map<uint32_t, std::vector<std::vector<int64_t>>> targets;
    std::vector<ir::Value> roots;
    std::vector<ir::Value> open;
    int64_t block = 0;
    for (ir::Value value = 0; value < kernel.code.size(); value++) {
        const ir::Inst& inst = kernel.code[value];
        if (inst.op >= Op::If) block++;
        if (inst.op == Op::If || inst.op == Op::Loop) open.push_back(value);
        if (inst.op == Op::EndIf || inst.op == Op::EndLoop) open.pop_back();
        if (inst.op != Op::Scatter) continue;
        std::vector<int64_t> target = {block, kernel.slots[inst.index].param};
        target.insert(target.end(), inst.relative.begin(), inst.relative.end());
        target.insert(target.end(), inst.args.begin() + 1, inst.args.end());
        auto& list = targets[inst.index];
        if (!list.empty() && !std::equal(target.begin() + 1, target.end(), list[0].begin() + 1)) {
            found.distinct_rank = 0;
        }
        list.push_back(std::move(target));
        found.distinct_rank = std::min(found.distinct_rank, distinct_rank(kernel, inst));
        roots.insert(roots.end(), inst.args.begin() + 1, inst.args.end());
        roots.insert(roots.end(), open.begin(), open.end());
    }
    std::map<std::vector<std::vector<int64_t>>, int> numbers;
    for (const auto& [slot, list] : targets) {
        found.owners[slot] = numbers.emplace(list, numbers.size()).first->second;
    }
    const std::vector<bool> decides = ir::slice(kernel, ir::Structure(kernel), std::move(roots));
    for (ir::Value value = 0; value < kernel.code.size(); value++) {
        const ir::Inst& inst = kernel.code[value];
        if (!decides[value]) continue;
        if (inst.op == Op::Load || inst.op == Op::Gather || inst.op == Op::LocalLoad) {
            found.is_static = false;
        } else if (inst.op == Op::Constant) {
            found.words.push_back(inst.index);
            if (inst.type == ir::Type::F64) found.words.push_back(inst.index + 1);
        }
    }
    return found;
}

MapLayout choose_map_layout(const Chain& chain, bool has_plenty) {
    const ir::Kernel& last = *chain.stages.back().kernel;
    if (last.group_size > 0) {
        const int size = static_cast<int>(last.group_size);
        return {.threads = size, .group_size = size};
    }
    int instructions = 0;
    bool is_simple = true;
    for (const Stage& stage : chain.stages) {
        instructions += instruction_count(*stage.kernel);
        is_simple = is_simple && !stage.kernel->has(Op::Loop) && stage.kernel->locals.empty() &&
                    !may_fault(chain, stage);
    }
    const auto in_memory = std::count_if(
        chain.planes.begin(), chain.planes.end(),
        [](const Plane& p) { return p.spans_domain && p.is_computed == p.is_stored; });
    // More cells keep more loads in flight, but cost registers and instruction cache.
    MapLayout layout;
    if (is_simple)
        layout.cells = instructions <= 200 && in_memory <= 16 ? 4 : instructions <= 400 ? 2 : 1;
    const int scattered = count_scattered_gathers(chain);
    if (layout.cells > 2 && layout.cells * scattered > kMostScatteredLoads) layout.cells = 2;
    if (!is_simple) layout.threads = 128;
    if (has_plenty && chain.stages.size() == 1 && runs_in_lockstep(chain, chain.stages[0])) {
        layout.cells = last.code.size() <= 150 ? 4 : last.code.size() <= 300 ? 2 : 1;
    }
    if (std::any_of(chain.stages.begin(), chain.stages.end(), prefers_squares)) layout.widest = 32;
    // A warp then reads whole sectors down the columns, as well as writing them along the rows.
    if (std::ranges::any_of(chain.stages, transposes)) layout.widest = 8;
    // Loops of unequal length waste the least in warps that are nearly square.
    if (last.has(Op::Loop) && !runs_in_lockstep(chain, chain.stages.back())) layout.widest = 8;
    layout.widest = std::min(layout.widest, layout.threads);
    const bool is_whole = !chain.is_partial && !has_views(chain);
    layout.is_flat = is_whole && !uses_position(chain);
    layout.is_packed = is_whole && (layout.is_flat || chain.alignment >= layout.cells) &&
                       !last.has(Op::Scatter) && (layout.cells == 1 || scattered == 0);
    return layout;
}

Program emit_map(const Chain& chain, const Target& target, const MapLayout& layout,
                 ScatterPass pass) {
    Source source(chain, target);
    Cells cells(source,
                {layout.cells, layout.is_packed, layout.is_packed && !layout.is_flat, true});
    if (layout.is_flat) {
        place_flat_cells(source, layout);
    } else {
        place_grid_cells(source, layout, cells);
    }
    cells.load(chain.stages.size());
    const Stage& last = chain.stages.back();
    const std::vector<int> owners = analyse_scatters(*last.kernel).owners;
    Bindings bindings;
    bindings.scatter = [&](uint32_t slot, const Coordinates& at, const std::string& value) {
        write_scatter(source, pass, last.planes[slot], owners[slot], at, value);
    };
    for (uint32_t stage = 0; stage < chain.stages.size(); stage++) cells.compute(stage, bindings);
    if (pass != ScatterPass::Claim) cells.store(chain.stages.size());
    const std::string name = (pass == ScatterPass::Claim ? "claim_" : "") + last.kernel->name;
    return source.finish({.name = name, .threads = layout.threads});
}

Grid map_grid(const MapLayout& layout, const Extents& domain, Extents corner, Extents span) {
    Grid grid;
    if (layout.is_flat) {
        int64_t first = 0;
        int64_t last = 0;
        for (int axis = kAxes - 1; axis >= 0; axis--) {
            first = first * domain[axis] + corner[axis];
            last = last * domain[axis] + corner[axis] + span[axis] - 1;
        }
        first -= first % layout.cells;
        grid.numbers[kMapStart] = first;
        grid.numbers[kMapEnd] = last + 1;
        grid.blocks = divide_up(last + 1 - first, layout.threads * layout.cells);
        return grid;
    }
    if (layout.is_packed) {
        span[0] += corner[0] % layout.cells;
        corner[0] -= corner[0] % layout.cells;
    }
    const int64_t rows = span[1] * span[2] * span[3];
    int64_t start = corner[0];
    int64_t width = layout.threads;
    if (layout.group_size > 0) {
        start -= start % layout.group_size;
    } else {
        const auto fitting = [](int64_t n) { return std::bit_ceil<uint64_t>(n); };
        width = std::min<int64_t>(fitting(divide_up(span[0], layout.cells)), layout.widest);
        width = std::max<int64_t>(width, layout.threads / fitting(rows));
    }
    const int64_t across = divide_up(corner[0] + span[0] - start, width * layout.cells);
    grid.blocks = across * divide_up(rows, layout.threads / width);
    grid.numbers[kMapShift] = std::countr_zero<uint64_t>(width);
    grid.numbers[kMapAcross] = across;
    grid.numbers[kMapStart] = start;
    grid.numbers[kMapEnd] = corner[0] + span[0];
    grid.numbers[kMapRows] = rows;
    std::copy(corner.begin(), corner.end(), grid.numbers.begin() + kMapCorner);
    std::copy(span.begin(), span.end(), grid.numbers.begin() + kMapSpan);
    return grid;
}

}  // namespace freshet::codegen::gpu
