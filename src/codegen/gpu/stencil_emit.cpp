// The stages of a stencil kernel, and how each gets its neighbours.
//
// The reader applies a tap's edges, at every stage: clamping only the loads would be wrong from the
// second stage on. Cells outside the domain, and the halo as it goes stale, hold junk that reaches
// no stored cell.
#include <algorithm>

#include "codegen/gpu/body.h"
#include "codegen/gpu/tile.h"

namespace freshet::codegen::gpu {
namespace {

/// A cell of a plane's layer, counted from the thread's first. It may be another thread's.
struct Cell {
    uint32_t plane;
    int age;
    int row;
    int column;
    bool operator<(const Cell& other) const {
        return std::tie(plane, age, row, column) <
               std::tie(other.plane, other.age, other.row, other.column);
    }
};

int floor_divide(int a, int b) { return (a - (a % b + b) % b) / b; }

class StencilWriter {
public:
    StencilWriter(const Stencil& stencil, const Target& target, const StencilLayout& layout)
        : stencil_(stencil),
          layout_(layout),
          source_(stencil.chain, target),
          out_(source_.out),
          tile_(source_, stencil, layout),
          shuffles_(layout.lanes <= target.lanes) {}

    Program write() {
        tile_.begin();
        const std::vector<int> variants = list_variants();
        Phases phases;
        for (const int edges : variants) {
            const Phases own = plan_phases(edges);
            phases.insert(phases.end(), own.begin(), own.end());
        }
        reserve_mail(phases);
        for (const int edges : variants) {
            out_.line("{}if ({}) {{", edges == variants[0] ? "" : "} else ",
                      tile_.is_interior(variants.back() & ~edges));
            write_walk(edges);
        }
        out_.add("}");
        return source_.finish({.name = fmt::format("{}_x{}", stencil_.chain.stages[0].kernel->name,
                                                   stencil_.steps.size()),
                               .threads = layout_.threads(),
                               .blocks = layout_.blocks,
                               .is_disjoint = true});
    }

private:
    /// By stage, the cells that every thread posts to shared memory just before it.
    using Phases = std::vector<std::set<Cell>>;

    /// For each copy of the code, the axes on which it heeds edges; the last heeds all. Those of x
    /// are cheap, since few of a thread's cells can be there, but many tiles have them.
    std::vector<int> list_variants() const {
        int all = 0;
        for (int axis = 0; axis < kStencilAxes; axis++)
            all |= stencil_.margin[axis] > 0 ? 1 << axis : 0;
        if (!layout_.splits || all <= 1) return {all};
        if (stencil_.row_axis < 0 && (all & 1) != 0) return {0, 1, all};
        return {all & 1, all};
    }

    ir::Type type_of(const Cell& cell) const {
        return ir::value_type(stencil_.chain.planes[cell.plane].scalar);
    }

    /// The same cell as its own thread numbers it, and how many threads on that one is.
    std::pair<Cell, int> owner(Cell cell) const {
        const int groups = floor_divide(cell.row, layout_.rows);
        const int lanes = floor_divide(cell.column, layout_.cells);
        cell.row -= groups * layout_.rows;
        cell.column -= lanes * layout_.cells;
        return {cell, groups * layout_.lanes + lanes};
    }

    Cell shifted(Cell cell, int axis, int offset) const {
        if (axis == stencil_.walk_axis) {
            cell.age -= offset;
        } else {
            (axis == 0 ? cell.column : cell.row) += offset;
        }
        return cell;
    }

    Cell centre(const Stencil::Step& step, const Stencil::Read& read, int e) const {
        return {read.plane, step.lag - stencil_.flows[read.plane].lag, e / layout_.cells,
                e % layout_.cells};
    }

    bool is_mailed(const Cell& cell) const {
        const bool is_beside = cell.column < 0 || cell.column >= layout_.cells;
        return cell.row < 0 || cell.row >= layout_.rows || (is_beside && !shuffles_);
    }

    void find_mail(const Tap& tap, const Cell& cell, int axis, std::set<Cell>& mail) {
        if (axis == stencil_.chain.rank) {
            if (!is_mailed(cell)) return;
            mail.insert(owner(cell).first);
            reach_ = std::max(reach_, std::abs(owner(cell).second));
            return;
        }
        find_mail(tap, shifted(cell, axis, tap[axis].offset), axis + 1, mail);
        if ((edges_ >> axis & 1) == 0) return;
        for (const Shift::Edge& edge : tap[axis].edges)
            find_mail(tap, shifted(cell, axis, edge.offset), axis + 1, mail);
    }

    /// One barrier serves all the following stages whose mail is ready by then.
    Phases plan_phases(int edges) {
        edges_ = edges;
        Phases phases(stencil_.steps.size());
        std::vector<int> ready(stencil_.flows.size(), 0);
        int open = -1;
        for (size_t index = 0; index < phases.size(); index++) {
            const Stencil::Step& step = stencil_.steps[index];
            std::set<Cell> mail;
            for (const Stencil::Read& read : step.reads) {
                if (!stencil_.flows[read.plane].is_shifted || (shuffles_ && stencil_.row_axis < 0))
                    continue;
                for (int e = 0; e < tile_.count; e++)
                    find_mail(*read.tap, centre(step, read, e), 0, mail);
            }
            const auto is_late = [&](const Cell& cell) {
                return open < (cell.age > 0 ? 0 : ready[cell.plane]);
            };
            if (std::any_of(mail.begin(), mail.end(), is_late)) open = static_cast<int>(index);
            if (!mail.empty()) phases[open].merge(mail);
            for (const uint32_t plane : step.writes) ready[plane] = static_cast<int>(index) + 1;
        }
        return phases;
    }

    /// Phases use two halves in turn, so that a thread can post while others still read. Reads past
    /// the first or last thread land in the gaps around them.
    void reserve_mail(const Phases& phases) {
        std::map<ir::Type, int> slots;
        for (const std::set<Cell>& phase : phases) {
            std::map<ir::Type, int> used;
            for (const Cell& cell : phase)
                slots[type_of(cell)] = std::max(slots[type_of(cell)], ++used[type_of(cell)]);
        }
        for (const auto& [type, count] : slots) {
            const int half = halves_[type] = count * layout_.threads() + reach_;
            source_.shared(fmt::format("mail_{}", ir::name(type)), c_type(type),
                           (2 * half + reach_) * (type == ir::Type::F64 ? 8 : 4));
        }
        if (!slots.empty()) out_.add("int side = 0;");
    }

    std::string mail(const Cell& own, int threads_on) const {
        const ir::Type type = type_of(own);
        return fmt::format("mail_{}[side * {} + thread + {}]", ir::name(type), halves_.at(type),
                           reach_ + slots_.at(own) * layout_.threads() + threads_on);
    }

    std::string held(const Cell& own) {
        return fmt::format("{}[{}]", tile_.layer(own.plane, own.age),
                           own.row * layout_.cells + own.column);
    }

    void post(const std::set<Cell>& cells) {
        out_.add("side = 1 - side;");
        slots_.clear();
        std::map<ir::Type, int> used;
        for (const Cell& cell : cells) {
            slots_[cell] = used[type_of(cell)]++;
            out_.line("{} = {};", mail(cell, 0), held(cell));
        }
        out_.add("fr_barrier();");
    }

    /// Names an expression, once a stage.
    std::string named(const Cell& cell, const std::string& expression) {
        const auto [at, is_new] = names_.try_emplace(expression, fmt::format("n{}", names_.size()));
        if (is_new) out_.line("const {} {} = {};", c_type(type_of(cell)), at->second, expression);
        return at->second;
    }

    std::string fetch(const Cell& cell) {
        const auto [own, threads_on] = owner(cell);
        if (is_mailed(cell)) return named(cell, mail(own, threads_on));
        if (threads_on == 0) return held(own);
        return named(cell, fmt::format("fr_shuffle_{}({}, {}, {})", threads_on > 0 ? "down" : "up",
                                       held(own), std::abs(threads_on), source_.target.lanes));
    }

    std::string tap_value(const Tap& tap, const Cell& cell, int e, int lag, int axis) {
        if (axis == stencil_.chain.rank) return fetch(cell);
        std::string value = tap_value(tap, shifted(cell, axis, tap[axis].offset), e, lag, axis + 1);
        if ((edges_ >> axis & 1) == 0) return value;
        for (const Shift::Edge& edge : tap[axis].edges) {
            const std::string is_there = tile_.is_at(axis, edge.at, e, lag);
            if (is_there.empty()) continue;
            const std::string other =
                tap_value(tap, shifted(cell, axis, edge.offset), e, lag, axis + 1);
            value = named(cell, fmt::format("{} ? {} : {}", is_there, other, value));
        }
        return value;
    }

    /// The expression for cell `e` of a read.
    std::string gather(const Stencil::Step& step, const Stencil::Read& read) {
        const Tap& tap = *read.tap;
        if (std::all_of(tap.begin(), tap.end(),
                        [](const Shift& shift) { return shift.is_zero(); })) {
            return tile_.layer(read.plane, centre(step, read, 0).age) + "[e]";
        }
        std::vector<std::string> values(tile_.count);
        for (int e = 0; e < tile_.count; e++)
            values[e] = tap_value(tap, centre(step, read, e), e, step.lag, 0);
        out_.line("const {} tap{}[{}] = {{{}}};", value_type(stencil_.chain.planes[read.plane]),
                  read.value, tile_.count, fmt::join(values, ", "));
        return fmt::format("tap{}[e]", read.value);
    }

    void write_stage(uint32_t index) {
        const Stencil::Step& step = stencil_.steps[index];
        out_.add("{");
        names_.clear();
        tile_.forget();
        std::map<ir::Value, std::string> reads;
        for (const Stencil::Read& read : step.reads) reads[read.value] = gather(step, read);
        for (const auto& [value, line] : step.lines) reads[value] = tile_.line(line, step.lag);
        const std::vector<uint32_t>& planes = stencil_.chain.stages[index].planes;
        source_.for_cells(tile_.count);
        write_body(source_, index,
                   {.position = tile_.position(step.lag),
                    .read = [&](ir::Value value) { return reads[value]; },
                    .result = [&](uint32_t slot) { return tile_.layer(planes[slot], 0) + "[e]"; }});
        out_.add("}");
        for (const uint32_t plane : step.writes) {
            if (stencil_.chain.planes[plane].is_stored) tile_.store(plane);
        }
        out_.add("}");
    }

    void write_walk(int edges) {
        const Phases phases = plan_phases(edges);
        tile_.open_walk();
        for (uint32_t index = 0; index < phases.size(); index++) {
            if (!phases[index].empty()) post(phases[index]);
            if (stencil_.steps[index].is_needed) write_stage(index);
        }
        tile_.close_walk();
    }

    const Stencil& stencil_;
    const StencilLayout& layout_;
    Source source_;
    Text& out_;
    Tile tile_;
    const bool shuffles_;
    int edges_ = 0;  // a bit for each axis on which the code must heed them
    int reach_ = 0;  // in threads, of any mail
    std::map<ir::Type, int> halves_;
    std::map<Cell, int> slots_;
    std::map<std::string, std::string> names_;
};

}  // namespace

Program emit_stencil(const Stencil& stencil, const Target& target, const StencilLayout& layout) {
    return StencilWriter(stencil, target, layout).write();
}

}  // namespace freshet::codegen::gpu
