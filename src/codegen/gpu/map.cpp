#include "codegen/gpu/map.h"

#include <algorithm>
#include <bit>

#include "codegen/gpu/cells.h"
#include "ir/scatters.h"

namespace freshet::codegen::gpu {
namespace {

using ir::Op;

/// For one thread. More at once only crowd the cache.
constexpr int kMostScatteredLoads = 16;
constexpr size_t kMostWarmedBytes = 128 << 10;

enum MapNumber : uint32_t {
    kMapShift = 1,  // log2 of the threads along x
    kMapAcross,     // blocks along x
    kMapStart,      // the first x of the first block
    kMapEnd,
    kMapRows,
    kMapCorner,
    kMapSpan = kMapCorner + kAxes,
};
static_assert(kMapSpan + kAxes <= kFirstTicketNumber);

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

/// The planes of rank 1 that a single stage gathers only at loop counters.
std::vector<uint32_t> find_swept(const Chain& chain) {
    const Stage& stage = chain.stages[0];
    std::vector<uint32_t> swept;
    for (size_t slot = 0; slot < stage.planes.size(); slot++) {
        const Plane& plane = chain.planes[stage.planes[slot]];
        if (plane.safe_axes == 1 && !plane.is_view && plane.record_words == 0 &&
            stage.kernel->params[stage.kernel->slots[slot].param].rank == 1) {
            swept.push_back(stage.planes[slot]);
        }
    }
    return swept;
}

/// Has the block fetch those into its cache all at once, if they fit.
void warm_tables(Source& source, int threads) {
    const std::vector<uint32_t> swept = find_swept(source.chain);
    Text& out = source.out;
    out.add("unsigned warmth = 0;");
    for (const uint32_t plane : swept) {
        const Plane& facts = source.chain.planes[plane];
        const size_t size = ir::size_of(facts.scalar);
        out.line("{0} = FR_ALIGNED({0});", source.plane(plane));
        out.line("if ({} <= {}) {{", source.extent(plane, 0),
                 kMostWarmedBytes / swept.size() / size);
        out.line("for (int k = 32 * thread; k < {} * {}; k += {})", source.extent(plane, 0), size,
                 32 * threads);
        out.line("warmth |= ((const FR_GLOBAL unsigned char*){})[k];", source.plane(plane));
        out.add("}");
    }
    out.add("if (warmth & zero) return;");
}

/// Of the slots that have one pattern, only the one that `leads` notes its writes.
void write_scatter(Source& source, ScatterPass pass, uint32_t plane, int pattern, bool leads,
                   const Coordinates& at, const std::string& value) {
    Text& out = source.out;
    out.line("const fr_uint to = {};", source.index(plane, at));
    const bool is_wide = source.chain.is_wide && pass != ScatterPass::Trial;
    const auto owners = [&] {
        return source.own_buffer(kFirstOwnersBuffer + pattern, fmt::format("owners{}", pattern),
                                 is_wide ? "fr_ulong" : "unsigned");
    };
    const auto ticket = [&] {
        return fmt::format("(fr_uint)at[e] + {}",
                           source.number(kFirstTicketNumber, "first_ticket"));
    };
    const auto collided = [&] {
        return fmt::format("if (*{0} == 0) *{0} = 1;",
                           source.own_buffer(kCollisionBuffer, "collided", "unsigned"));
    };
    if (pass == ScatterPass::Write) {
        out.line("if ({}[to] == {}) {}[to] = {};", owners(), ticket(), source.plane(plane), value);
        return out.line("else {}", collided());
    }
    if (pass != ScatterPass::Claim) out.line("{}[to] = {};", source.plane(plane), value);
    if (pass == ScatterPass::Direct || !leads) return;
    if (pass == ScatterPass::Claim) {
        return out.line("fr_atomic_max{}({} + to, {});", is_wide ? 64 : 32, owners(), ticket());
    }
    // Neighbours have their bits in neighbouring words, because atomics on one word take turns.
    out.add("const unsigned bit = 1u << (to >> 5 & 31);");
    out.line("if (fr_atomic_or({} + (to >> 10 << 5 | (to & 31)), bit) & bit) {}", owners(),
             collided());
}

}  // namespace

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
    if (chain.stages.size() == 1 && runs_in_lockstep(chain, chain.stages[0])) {
        if (has_plenty)
            layout.cells = last.code.size() <= 150 ? 4 : last.code.size() <= 300 ? 2 : 1;
        layout.sweeps = !has_plenty && !find_swept(chain).empty();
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
    Cells cells(source, {layout.cells, layout.is_packed, layout.is_packed && !layout.is_flat,
                         layout.cells > 1 || layout.sweeps});
    if (layout.sweeps) warm_tables(source, layout.threads);
    if (layout.is_flat) {
        place_flat_cells(source, layout);
    } else {
        place_grid_cells(source, layout, cells);
    }
    cells.load(chain.stages.size());
    const Stage& last = chain.stages.back();
    const auto targets = ir::analyse_scatters(*last.kernel).targets;
    Bindings bindings;
    bindings.scatter = [&](uint32_t slot, const Coordinates& at, const std::string& value) {
        const int pattern = targets[slot].pattern;
        const auto leader = std::ranges::find(targets, pattern, &ir::Scatters::Target::pattern);
        write_scatter(source, pass, last.planes[slot], pattern, leader == targets.begin() + slot,
                      at, value);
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
