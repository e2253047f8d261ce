#include "codegen/gpu/stencil.h"

#include <algorithm>
#include <climits>

#include "codegen/gpu/body.h"

namespace freshet::codegen::gpu {
namespace {

using ir::Op;
using ir::Value;

Reading::Line line_of(const ir::Kernel& kernel, const ir::Inst& gather) {
    Reading::Line line;
    for (size_t k = 0; k < gather.args.size(); k++) {
        const std::optional<int> literal = literal_of(kernel, gather.args[k]);
        const int8_t axis = gather.relative[k];
        if (!literal || std::abs(int64_t{*literal}) > kNarrowLimit) return {};
        if (axis >= 0 && line.axis >= 0 && axis != line.axis) return {};
        line.axis = std::max<int>(line.axis, axis);
        line.relative |= axis >= 0 ? 1 << k : 0;
        line.literals[k] = *literal;
    }
    return line;
}

void add_line(Stencil& stencil, Stencil::Step& step, const Reading::Read& read, uint32_t plane) {
    const bool is_word = stencil.chain.planes[plane].scalar != ir::Scalar::F64;
    if (read.line.axis < 0 || read.line.axis >= stencil.chain.rank || !is_word) return;
    const Stencil::Line line = {read.line, plane};
    const auto known = std::find(stencil.lines.begin(), stencil.lines.end(), line);
    step.lines.emplace_back(read.value, known - stencil.lines.begin());
    if (known == stencil.lines.end()) stencil.lines.push_back(line);
}

/// Notes that `flow` is read through `tap` by a stage whose results are needed as far as `need`.
void add_tap(Stencil& stencil, Stencil::Flow& flow, const Tap& tap, const Stencil::Flow& need) {
    flow.is_held = true;
    for (int axis = 0; axis < stencil.chain.rank; axis++) {
        flow.below[axis] = std::max(flow.below[axis], need.below[axis] + tap[axis].below);
        flow.above[axis] = std::max(flow.above[axis], need.above[axis] + tap[axis].above);
        stencil.below[axis] = std::max(stencil.below[axis], flow.below[axis]);
        stencil.above[axis] = std::max(stencil.above[axis], flow.above[axis]);
        if (tap[axis].is_zero()) continue;
        flow.is_shifted = flow.is_shifted || axis != stencil.walk_axis;
        stencil.wraps[axis] = stencil.wraps[axis] || tap[axis].wraps;
        for (const Shift::Edge& edge : tap[axis].edges) {
            stencil.margin[axis] =
                std::max(stencil.margin[axis], edge.at < 0 ? -edge.at : edge.at + 1);
        }
    }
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
        step.reads.reserve(step.reading->reads.size());
        for (const Reading::Read& read : step.reading->reads) {
            const uint32_t plane = stage.planes[read.slot];
            if (!read.tap ||
                !(chain.planes[plane].spans_domain || chain.planes[plane].falls_short)) {
                add_line(stencil, step, read, plane);
                continue;
            }
            step.reads.push_back({read.value, plane, &*read.tap});
            Stencil::Flow& flow = stencil.flows[plane];
            flow.last_reader = std::max(flow.last_reader, static_cast<int>(index));
            add_tap(stencil, flow, *read.tap, need);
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
    Reading reading{.kernel = &kernel, .has_loop = kernel.has(Op::Loop)};
    std::map<Value, Tap> taps = find_taps(kernel, constants, domain);
    const auto takes_register = [&](Value value) {
        const Op op = kernel.code[value].op;
        return op > Op::Constant && op != Op::Load && op != Op::Gather;
    };
    // Backwards, so that each value is known to be alive when its instruction is reached.
    std::vector<bool> is_alive(kernel.code.size());
    int alive = 0;
    for (Value value = kernel.code.size(); value-- > 0;) {
        const ir::Inst& inst = kernel.code[value];
        if (inst.op == Op::Load || inst.op == Op::Gather) {
            Reading::Read& read = reading.reads.emplace_back(Reading::Read{value, inst.index});
            if (inst.op == Op::Load || taps.contains(value)) read.tap = taps[value];
            if (inst.op == Op::Gather) read.line = line_of(kernel, inst);
            if (read.tap || read.line.axis >= 0) continue;
        }
        if (is_alive[value] && takes_register(value)) alive--;
        if (ir::is_pure(inst.op) && !is_alive[value]) continue;
        reading.instructions += instruction_count(kernel, inst);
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
    const int before = round_up(stencil.below[0], layout.cells);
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
