#include "codegen/gpu/stencil.h"

#include <algorithm>
#include <climits>

#include "codegen/gpu/body.h"

namespace freshet::codegen::gpu {
namespace {

using ir::Op;
using ir::Value;

const Tap& own_position() {
    static const auto* const tap = new Tap;
    return *tap;
}

std::optional<Stencil::Line> line_of(const Chain& chain, const Stage& stage,
                                     const ir::Kernel& kernel, const ir::Inst& gather) {
    Stencil::Line line{stage.planes[gather.index], -1};
    for (size_t k = 0; k < gather.args.size(); k++) {
        const std::optional<int> literal = literal_of(kernel, gather.args[k]);
        const int axis = gather.relative[k];
        if (!literal || std::abs(int64_t{*literal}) > kNarrowLimit) return std::nullopt;
        if (axis >= chain.rank || (axis >= 0 && line.axis >= 0 && axis != line.axis))
            return std::nullopt;
        line.axis = std::max(line.axis, axis);
        line.coordinates.emplace_back(axis >= 0, *literal);
    }
    if (line.axis < 0 || chain.planes[line.plane].scalar == ir::Scalar::F64) return std::nullopt;
    return line;
}

/// Works backwards from what is stored, to find what is needed and how far around.
void trace_needs(Stencil& stencil) {
    const Chain& chain = stencil.chain;
    for (size_t index = chain.stages.size(); index-- > 0;) {
        const Stage& stage = chain.stages[index];
        Stencil::Step& step = stencil.steps[index];
        const ir::Kernel& kernel = *step.reading->kernel;
        Stencil::Flow need;
        for (uint32_t slot = 0; slot < stage.planes.size(); slot++) {
            if (!kernel.slots[slot].written) continue;
            const Stencil::Flow& flow = stencil.flows[stage.planes[slot]];
            step.writes.push_back(stage.planes[slot]);
            step.is_needed =
                step.is_needed || flow.is_held || chain.planes[stage.planes[slot]].is_stored;
            for (int axis = 0; axis < kStencilAxes; axis++) {
                need.below[axis] = std::max(need.below[axis], flow.below[axis]);
                need.above[axis] = std::max(need.above[axis], flow.above[axis]);
            }
        }
        if (!step.is_needed) continue;
        for (const uint32_t plane : step.writes) stencil.flows[plane].is_held = true;
        for (const Value value : step.reading->reads) {
            const ir::Inst& inst = kernel.code[value];
            const uint32_t plane = stage.planes[inst.index];
            const auto found = step.reading->taps.find(value);
            if (inst.op == Op::Gather &&
                (found == step.reading->taps.end() || !chain.planes[plane].spans_domain)) {
                if (const std::optional<Stencil::Line> line = line_of(chain, stage, kernel, inst)) {
                    const auto known = std::find(stencil.lines.begin(), stencil.lines.end(), *line);
                    step.lines.emplace_back(value, known - stencil.lines.begin());
                    if (known == stencil.lines.end()) stencil.lines.push_back(*line);
                }
                continue;
            }
            const Tap& tap = inst.op == Op::Load ? own_position() : found->second;
            step.reads.push_back({value, plane, &tap});
            Stencil::Flow& flow = stencil.flows[plane];
            flow.is_held = true;
            flow.last_reader = std::max<int>(flow.last_reader, index);
            for (int axis = 0; axis < chain.rank; axis++) {
                flow.below[axis] = std::max(flow.below[axis], need.below[axis] + tap[axis].below);
                flow.above[axis] = std::max(flow.above[axis], need.above[axis] + tap[axis].above);
                flow.is_shifted =
                    flow.is_shifted || (axis != stencil.walk_axis && !tap[axis].is_zero());
                stencil.below[axis] = std::max(stencil.below[axis], flow.below[axis]);
                stencil.above[axis] = std::max(stencil.above[axis], flow.above[axis]);
                stencil.wraps[axis] = stencil.wraps[axis] || tap[axis].wraps;
                for (const Shift::Edge& edge : tap[axis].edges) {
                    stencil.margin[axis] =
                        std::max(stencil.margin[axis], edge.at < 0 ? -edge.at : edge.at + 1);
                }
            }
        }
    }
}

/// Stages run as early as they can, but inputs, and stages that read only inputs, as late.
void schedule_walk(Stencil& stencil) {
    const int axis = stencil.walk_axis;
    const auto is_computed = [&](const Stencil::Read& read) {
        return stencil.chain.planes[read.plane].is_computed;
    };
    for (Stencil::Step& step : stencil.steps) {
        for (const Stencil::Read& read : step.reads) {
            step.lag = std::max(step.lag, stencil.flows[read.plane].lag + (*read.tap)[axis].above);
        }
        for (const uint32_t plane : step.writes) stencil.flows[plane].lag = step.lag;
    }
    std::vector<int> latest(stencil.flows.size(), INT_MAX);
    for (auto step = stencil.steps.rbegin(); step != stencil.steps.rend(); ++step) {
        if (std::none_of(step->reads.begin(), step->reads.end(), is_computed)) {
            int lag = INT_MAX;
            for (const uint32_t plane : step->writes) lag = std::min(lag, latest[plane]);
            if (lag != INT_MAX) step->lag = lag;
            for (const uint32_t plane : step->writes) stencil.flows[plane].lag = step->lag;
        }
        for (const Stencil::Read& read : step->reads) {
            latest[read.plane] = std::min(latest[read.plane], step->lag - (*read.tap)[axis].above);
            if (!is_computed(read)) stencil.flows[read.plane].lag = latest[read.plane];
        }
    }
    for (const Stencil::Step& step : stencil.steps) {
        stencil.last = std::max(stencil.last, step.lag);
        for (const Stencil::Read& read : step.reads) {
            Stencil::Flow& flow = stencil.flows[read.plane];
            flow.age = std::max(flow.age, step.lag + (*read.tap)[axis].below - flow.lag);
            stencil.first = std::min(stencil.first, flow.lag - flow.below[axis]);
        }
    }
}

}  // namespace

Reading read_kernel(const ir::Kernel& kernel, std::span<const uint32_t> constants,
                    const Extents& domain) {
    Reading reading{.kernel = &kernel,
                    .taps = find_taps(kernel, constants, domain),
                    .has_loop = kernel.has(Op::Loop)};
    // Backwards, so that each value is known to be alive when its instruction is reached.
    std::vector<bool> is_alive(kernel.code.size());
    int alive = 0;
    for (Value value = kernel.code.size(); value-- > 0;) {
        const ir::Inst& inst = kernel.code[value];
        if (inst.op == Op::Load || inst.op == Op::Gather) reading.reads.push_back(value);
        const auto takes_register = [&](Value v) {
            return kernel.code[v].op > Op::Constant && kernel.code[v].op != Op::Load &&
                   kernel.code[v].op != Op::Gather;
        };
        if (is_alive[value] && takes_register(value)) alive--;
        if ((ir::is_pure(inst.op) && !is_alive[value]) || reading.taps.contains(value)) continue;
        const bool is_line = inst.op == Op::Gather &&
                             std::all_of(inst.args.begin(), inst.args.end(), [&](Value arg) {
                                 return kernel.code[arg].op == Op::Literal;
                             });
        reading.instructions += is_line ? 0 : instruction_count(inst);
        for (const Value arg : inst.args) {
            if (!is_alive[arg] && takes_register(arg) && inst.op != Op::Store) alive++;
            is_alive[arg] = true;
        }
        reading.registers = std::max(reading.registers, alive);
    }
    std::reverse(reading.reads.begin(), reading.reads.end());
    return reading;
}

Stencil::Stencil(const Chain& chain, std::span<const Reading* const> readings, bool walks)
    : chain(chain), steps(chain.stages.size()), flows(chain.planes.size()) {
    if (walks) walk_axis = chain.rank - 1;
    if (chain.rank - (walks ? 1 : 0) > 1) row_axis = 1;
    for (size_t index = 0; index < steps.size(); index++) steps[index].reading = readings[index];
    trace_needs(*this);
    if (walks) schedule_walk(*this);
}

TileSpan tile_span(const Stencil& stencil, const StencilLayout& layout, int axis) {
    if (axis > 0) {
        return {stencil.below[axis],
                layout.groups * layout.rows - stencil.below[axis] - stencil.above[axis]};
    }
    // Stores start at whole sectors of 32 bytes, unless that wastes much of a narrow tile.
    const int width = layout.lanes * layout.cells;
    const int step = std::max(layout.cells, width >= 64 ? 8 : 2);
    const int before = static_cast<int>(round_up(stencil.below[0], layout.cells));
    return {before, (width - before - stencil.above[0]) / step * step};
}

Grid stencil_grid(const Stencil& stencil, const StencilLayout& layout, const Extents& domain,
                  int layers) {
    Grid grid;
    const bool has_rows = stencil.row_axis >= 0;
    const int64_t across =
        divide_up(domain[0], tile_span(stencil, layout, 0).stored * (has_rows ? 1 : layout.groups));
    const int64_t down = has_rows ? divide_up(domain[1], tile_span(stencil, layout, 1).stored) : 1;
    grid.blocks = across * down * (layout.walks ? divide_up(domain[stencil.walk_axis], layers) : 1);
    grid.numbers[kTilesAcross] = across;
    grid.numbers[kTilesDown] = down;
    grid.numbers[kLayersEach] = layers;
    return grid;
}

}  // namespace freshet::codegen::gpu
