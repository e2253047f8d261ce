#include "codegen/cpu/tiling.h"

#include <algorithm>
#include <bit>
#include <set>

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Value;

namespace {

/// Roughly what one vector instruction costs a recent x86 core.
struct Cost {
    double latency = 1;  ///< Cycles until its result is ready.
    double work = 0.3;   ///< Cycles of the core's throughput.
    int size = 1;        ///< In machine instructions.
};

Cost cost_of(const Facts& facts, const ir::Inst& inst) {
    if (ir::is_approximate(inst.op)) return {25, 12, 4};
    switch (inst.op) {
        case Op::Add:
        case Op::Sub: return ir::is_float(inst.type) ? Cost{3, 0.3, 1} : Cost{};
        case Op::Mul:
        case Op::Fma: return {4, 0.5, 1};
        case Op::Div:
        case Op::Sqrt: return ir::is_float(inst.type) ? Cost{13, 4, 1} : Cost{25, 10, 10};
        case Op::Rem: return {30, 10, 12};
        case Op::Convert: return {4, 1, 3};
        case Op::Gather:
            if (facts.is_shifted(inst)) return {0, 0.5, 2};
            return find_flips(facts, inst) ? Cost{3, 1, 3} : Cost{20, 8, 25};
        case Op::Load: return {0, 0.5, 1};
        case Op::Scatter:
        case Op::Push: return {0, 6, 25};
        case Op::LocalLoad:
        case Op::LocalStore: {
            const bool is_run =
                facts.kernel.locals[inst.index].shared && count_lanes(facts, inst.args[0]);
            return facts.varies(inst.args[0]) && !is_run ? Cost{20, 8, 20} : Cost{5, 1, 2};
        }
        case Op::Phi:
        case Op::Result: return {0, 0, 1};
        default: return {};
    }
}

/// What a stretch of code asks of the core, for one vector.
struct Demand {
    double latency = 0;  ///< Of its longest chain.
    double work = 0;
    int size = 0;
    int registers = 0;  ///< The most that its own values fill at once.
};

Demand measure(const Facts& facts, Value first, Value last) {
    Demand demand;
    std::vector<double> ready(last - first);
    std::vector<int> freed(last - first + 1);
    int live = 0;
    for (Value value = first; value < last; value++) {
        const ir::Inst& inst = facts.kernel.code[value];
        live -= freed[value - first];
        if (!facts.varies(value) && inst.op != Op::Store) continue;
        const Cost cost = cost_of(facts, inst);
        const int parts = inst.type == ir::Type::F64 ? 2 : 1;
        double start = 0;
        for (const Value arg : inst.args) {
            if (arg >= first) start = std::max(start, ready[arg - first]);
        }
        ready[value - first] = start + cost.latency;
        demand.latency = std::max(demand.latency, start + cost.latency);
        demand.work += cost.work * parts;
        demand.size += cost.size * parts;
        if (inst.type == ir::Type::None || inst.op == Op::Load) continue;
        live += parts;
        freed[std::clamp(facts.last_use[value], value + 1, last) - first] += parts;
        demand.registers = std::max(demand.registers, live);
    }
    return demand;
}

/// The loop in which a trip probably spends most of its time: the largest of the deepest.
const ir::Region* find_hot_loop(const Facts& facts, Value first, Value last) {
    const ir::Region* hot = nullptr;
    std::pair<int, Value> heat;
    int depth = 0;
    for (Value value = first; value < last; value++) {
        const Op op = facts.kernel.code[value].op;
        if (facts.levels[value] != Level::Trip) continue;
        if (op == Op::EndLoop) depth--;
        if (op != Op::Loop) continue;
        const ir::Region& loop = facts.structure.region(value);
        const std::pair<int, Value> own = {++depth, loop.end - loop.begin};
        if (own <= heat) continue;
        heat = own;
        hot = &loop;
    }
    return hot;
}

/// Whether several rows can go through the kernel together, with no masks.
bool can_share_rows(const Facts& facts) {
    if (facts.reduces || facts.kernel.group_size != 0) return false;
    bool has_rows = false;
    for (Value value = 0; value < facts.kernel.code.size(); value++) {
        const ir::Inst& inst = facts.kernel.code[value];
        const auto depends_on = [&](uint8_t bits) {
            return std::ranges::any_of(inst.args,
                                       [&](Value arg) { return facts.dependences[arg] & bits; });
        };
        if (inst.op > Op::Store && inst.op < Op::If) return false;
        if ((inst.op == Op::If || inst.op == Op::Exit) &&
            (facts.dependences[value] & (ir::kOnX | ir::kOnY)))
            return false;
        // A row past the box computes nonsense, which must not fault.
        if (inst.from_float != 0 && depends_on(ir::kOnMemory)) return false;
        has_rows |= inst.op == Op::Gather && (facts.dependences[value] & ir::kOnY);
    }
    return has_rows;
}

/// How many different vectors `rows` rows load and store between `first` and `last`.
int count_accesses(const Facts& facts, Value first, Value last, int rows) {
    std::set<std::vector<int64_t>> accesses;
    for (Value value = first; value < last; value++) {
        const ir::Inst& inst = facts.kernel.code[value];
        const bool is_gather = inst.op == Op::Gather && facts.varies(value);
        if (!is_gather && inst.op != Op::Load && inst.op != Op::Store) continue;
        for (int row = 0; row < rows; row++) {
            std::vector<int64_t> key = {inst.index};
            key.insert(key.end(), inst.args.begin(), inst.args.end());
            const auto offset = is_gather && inst.relative[1] == 1
                                    ? literal_offset(facts.kernel, inst.args[1])
                                    : std::nullopt;
            if (offset) {
                key[2] = *offset + row;
            } else if (!is_gather || (facts.dependences[value] & ir::kOnY)) {
                key.push_back(row);
            }
            accesses.insert(key);
        }
    }
    return static_cast<int>(accesses.size());
}

int choose_columns(const Facts& facts, const Demand& demand, const ir::Region* loop,
                   int registers) {
    // The core overlaps short trips by itself, so they need only outweigh the loop's overhead.
    const bool is_short =
        demand.size <= 30 || (demand.size <= 60 && demand.latency < 3 * demand.work);
    if (!loop && !facts.reduces && is_short)
        return demand.size <= 6 ? 4 : demand.size <= 16 ? 2 : 1;
    const bool diverges = loop && facts.diverges(*loop);
    const bool has_overhead = facts.reduces || (loop && demand.work < 12);
    int columns = 1;
    while (columns < (diverges ? 2 : 4) &&
           (has_overhead || columns * demand.work < demand.latency) &&
           2 * columns * demand.registers <= registers + registers / 2) {
        columns *= 2;
    }
    if (!diverges || columns == 1) return columns;
    // More lanes wait longer for the last, so a third vector pays only if nothing spills.
    size_t held = 1;  // the mask
    for (const std::vector<Value>* values : {&loop->phis, &loop->results}) {
        for (const Value value : *values) {
            if (facts.varies(value)) held += facts.kernel.code[value].type == ir::Type::F64 ? 2 : 1;
        }
    }
    return 3 * held + 3 <= static_cast<size_t>(registers) && 2 * demand.work < demand.latency ? 3
                                                                                              : 2;
}

constexpr int kMostSize = 5000;  // in machine instructions, for all of a body
constexpr int kMostPhaseSize = 600;
constexpr int kMostInlinedEdges = 32;

/// The work of a trip over several rows, which share what does not depend on y and some loads.
double work_of_rows(const Facts& facts, Value first, Value last, int rows) {
    double work = 0.5 * count_accesses(facts, first, last, rows);
    for (Value value = first; value < last; value++) {
        const ir::Inst& inst = facts.kernel.code[value];
        if (!facts.varies(value) || inst.op == Op::Load || inst.op == Op::Store) continue;
        bool is_shared = (facts.dependences[value] & ir::kOnY) == 0;
        if (inst.op == Op::Gather) {
            if (facts.is_shifted(inst)) continue;
            const bool shares_offsets = find_spread(facts, inst) >= Spread::Close &&
                                        (facts.dependences[inst.args[0]] & ir::kOnY) == 0;
            if (shares_offsets && !is_shared) work += rows;
            is_shared |= shares_offsets;
        }
        work += cost_of(facts, inst).work * (is_shared ? 1 : rows);
    }
    return work;
}

int choose_rows(const Facts& facts, Value first, Value last) {
    if (!can_share_rows(facts)) return 1;
    const auto work = [&](int rows) { return work_of_rows(facts, first, last, rows) / rows; };
    if (work(4) <= 0.75 * work(2)) return 4;
    return work(2) <= 0.93 * work(1) ? 2 : 1;
}

/// Whether a loop reads neighbours of the position, rather than whole rows or columns.
bool has_stencil_in_loop(const Facts& facts) {
    const std::vector<Taping> taping = find_taping(facts);
    for (Value value = 0; value < taping.size() && !facts.reduces; value++) {
        const ir::Inst& inst = facts.kernel.code[value];
        if (taping[value] == Taping::Pointer && (facts.dependences[value] & ir::kOnTrip) != 0 &&
            std::count(inst.relative.begin(), inst.relative.begin() + inst.args.size(), -1) == 0)
            return true;
    }
    return false;
}

struct Shape {
    int rows = 1;
    int columns = 1;
    int size = 0;  ///< Of the code for one vector.
};

Shape choose_shape(const Facts& facts, int lanes, bool may_share_rows = true) {
    const Value end = facts.kernel.code.size();
    const ir::Region* loop = find_hot_loop(facts, 0, end);
    const Value first = loop ? loop->begin : 0;
    const Value last = loop ? loop->end : end;
    Shape shape = {.size = estimate_size(facts)};
    shape.columns = choose_columns(facts, measure(facts, first, last), loop, lanes == 16 ? 32 : 16);
    if (may_share_rows && shape.size <= 300) shape.rows = choose_rows(facts, first, last);
    if (shape.rows > 1) shape.columns = loop ? std::min(shape.columns, 8 / shape.rows) : 1;
    while (shape.columns > 1 && shape.columns * shape.size > kMostSize) shape.columns /= 2;
    // A piece of a reduction is folded 32 elements at a time.
    if (facts.reduces) shape.columns = std::min(shape.columns, 32 / lanes);
    return shape;
}

}  // namespace

int estimate_size(const Facts& facts) { return measure(facts, 0, facts.kernel.code.size()).size; }

int choose_phase_columns(const Facts& facts, Value first, Value last, int lanes) {
    const ir::Region* loop = find_hot_loop(facts, first, last);
    const int size = measure(facts, first, last).size;
    if (loop == nullptr) return size <= 20 && facts.kernel.group_size >= 8U * lanes ? 2 : 1;
    const int columns =
        choose_columns(facts, measure(facts, loop->begin, loop->end), loop, lanes == 16 ? 32 : 16);
    const int most =
        std::min<int>(facts.kernel.group_size / lanes, kMostPhaseSize / std::max(size, 1));
    return std::bit_floor<unsigned>(std::max(std::min(columns, most), 1));
}

Tiling choose_tiling(const Facts& facts, const Facts* interior, int lanes, Effort effort) {
    Tiling tiling{.lanes = lanes};
    if (lanes == 4 || effort == Effort::Least) return tiling;
    const Shape shape = choose_shape(facts, lanes);
    tiling.is_compact = shape.size > kMostSize;
    if (effort == Effort::Plain) {
        if (facts.kernel.has(Op::Loop) && !facts.has_groups)
            tiling.general_columns = std::min(shape.columns, 2);
        return tiling;
    }
    tiling.is_general_small = shape.size > kMostSize / 2;
    if (facts.has_groups) {
        tiling.interior_columns = tiling.is_general_small ? 0 : 1;
        return tiling;
    }

    const Shape inner = interior ? choose_shape(*interior, lanes) : shape;
    const int accesses = count_accesses(facts, 0, facts.kernel.code.size(), 1);
    tiling.rows = shape.rows;
    tiling.inlines_edges = accesses * shape.rows <= kMostInlinedEdges;
    if (!tiling.is_general_small && has_stencil_in_loop(facts)) {
        // A long loop does not fit the tape, so the general body must stay fast.
        tiling.uses_tape = true;
        tiling.rows = 1;
        tiling.general_columns = tiling.interior_columns =
            choose_shape(facts, lanes, false).columns;
    } else if (inner.size < shape.size * 0.86 && inner.size <= kMostSize / 4) {
        // Its guesses can fail for a whole call, so the general body must stay fast.
        tiling.uses_interior_kernel = true;
        tiling.rows = can_share_rows(facts) ? inner.rows : 1;
        tiling.interior_columns = inner.columns;
        tiling.general_columns = shape.size > 60 ? shape.columns : 1;
    } else if (tiling.is_general_small || (shape.size > 300 && shape.size > 12 * accesses)) {
        // Where arithmetic outweighs the care that edges need, one body is enough.
        tiling.general_columns = shape.columns;
    } else {
        tiling.interior_columns = shape.columns;
        tiling.is_general_small = true;
    }
    return tiling;
}

}  // namespace freshet::codegen::cpu
