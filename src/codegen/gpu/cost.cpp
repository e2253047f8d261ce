// The constants here were fitted on an H100; docs/gpu.md says how to check them on another card.
#include "codegen/gpu/cost.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>

namespace freshet::codegen::gpu {
namespace {

constexpr double kHostLaunchSeconds = 3e-6;
constexpr double kRampSeconds = 2e-6;
constexpr double kLoadLatencySeconds = 0.6e-6;
constexpr double kLanesIssued = 128 * 0.88;  // by a processor, in one cycle
constexpr double kCacheSpeedUp = 1.7;        // of the shared cache over memory
constexpr double kBarrierCycles = 60;
constexpr int kMostRegisters = 255;
constexpr int kTileRegisters = 24;  // beside those for data
constexpr int kWalkRegisters = 38;
constexpr double kSharedShare = 0.86;       // the rest must stay a cache
constexpr double kSolidSharedShare = 0.71;  // in rank 3
constexpr int kLongestLoop = 2500;          // instructions
constexpr int kLongestTile = 6000;
constexpr int kLongestSolidWalk = 96;        // in rank 3, so that neighbouring tiles keep abreast
constexpr double kBytesInFlight = 28 << 10;  // for each processor

double memory_seconds(const Target& target, double bytes, double distinct_bytes) {
    const bool is_cached = distinct_bytes < 0.6 * static_cast<double>(target.cache_bytes);
    return bytes / (target.bandwidth * (is_cached ? kCacheSpeedUp : 1));
}

/// Two limits never overlap perfectly.
double overlap(double a, double b) { return std::sqrt(std::sqrt(a * a * a * a + b * b * b * b)); }

int words_of(const Plane& plane) { return plane.scalar == ir::Scalar::F64 ? 2 : 1; }

/// What a stencil needs for each cell, whatever the layout.
struct Demand {
    explicit Demand(const Stencil& stencil) {
        count_planes(stencil);
        for (const Stencil::Step& step : stencil.steps) {
            if (step.is_needed) count_step(stencil, step);
        }
        for (const Stencil::Line& line : stencil.lines)
            lines[line.axis == stencil.walk_axis ? 2 : line.axis]++;
    }

    void count_planes(const Stencil& stencil) {
        // By stage, the change in the words that are alive within one iteration.
        std::vector<int> change(stencil.steps.size() + 2);
        std::vector<int> born(stencil.flows.size());
        for (size_t index = 0; index < stencil.steps.size(); index++) {
            for (const uint32_t plane : stencil.steps[index].writes)
                born[plane] = static_cast<int>(index);
        }
        for (uint32_t plane = 0; plane < stencil.flows.size(); plane++) {
            const Stencil::Flow& flow = stencil.flows[plane];
            const Plane& facts = stencil.chain.planes[plane];
            const int size = static_cast<int>(ir::size_of(facts.scalar));
            if (!flow.is_held) continue;
            if (!facts.is_computed) bytes_in += size;
            if (facts.is_stored) bytes_out += size;
            if (facts.is_computed == facts.is_stored) accesses++;
            (stencil.can_park(plane) ? parkable_words : window_words) += flow.age * words_of(facts);
            if (stencil.can_park(plane)) parkable_bytes += flow.age * size;
            if (!stencil.can_park(plane)) longest_window = std::max(longest_window, flow.age + 1);
            change[born[plane]] += words_of(facts);
            change[std::max(flow.last_reader, born[plane] + 1)] -= words_of(facts);
        }
        int alive = 0;
        for (const int step : change) fresh_words = std::max(fresh_words, alive += step);
    }

    void count_step(const Stencil& stencil, const Stencil::Step& step) {
        struct Reach {
            uint32_t plane;
            int layer;
            std::array<int, 4> far{};  // below and above, on x and across rows
            bool is_diagonal = false;
        };
        std::vector<Reach> reaches;
        bool is_waiting = false;
        for (const Stencil::Read& read : step.reads) {
            const Tap& tap = *read.tap;
            const int layer = stencil.walk_axis < 0 ? 0 : tap[stencil.walk_axis].offset;
            auto reach = std::find_if(reaches.begin(), reaches.end(), [&](const Reach& r) {
                return r.plane == read.plane && r.layer == layer;
            });
            if (reach == reaches.end()) {
                reach = reaches.insert(reach, {read.plane, layer});
                if (stencil.can_park(read.plane)) parked_reads++;
            }
            for (int axis = 0; axis < stencil.chain.rank; axis++) {
                if (axis == 0 || tap[0].is_zero())
                    selects[axis == 0 ? 0 : 1] += static_cast<int>(tap[axis].edges.size());
                if (axis == stencil.walk_axis) continue;
                reach->far[2 * axis] = std::max(reach->far[2 * axis], tap[axis].below);
                reach->far[2 * axis + 1] = std::max(reach->far[2 * axis + 1], tap[axis].above);
                is_waiting = is_waiting || (!tap[axis].is_zero() &&
                                            step.lag - layer == stencil.flows[read.plane].lag);
            }
            reach->is_diagonal = reach->is_diagonal ||
                                 (stencil.row_axis > 0 && !tap[0].is_zero() && !tap[1].is_zero());
        }
        std::array<int, 3> own{};
        for (const Reach& reach : reaches) {
            const int words = words_of(stencil.chain.planes[reach.plane]);
            const int x = reach.far[0] + reach.far[1];
            const int y = reach.far[2] + reach.far[3];
            own = {own[0] + x * words, own[1] + y * words,
                   own[2] + (reach.is_diagonal ? x * y * words : 0)};
        }
        for (size_t k = 0; k < own.size(); k++) {
            foreign[k] += own[k];
            most_foreign[k] = std::max(most_foreign[k], own[k]);
        }
        instructions += step.reading->instructions;
        body_registers = std::max(body_registers, step.reading->registers);
        steps++;
        if (is_waiting) barriers++;
    }

    int bytes_in = 0;
    int bytes_out = 0;
    int accesses = 0;
    int window_words = 0;
    int parkable_words = 0;
    int parkable_bytes = 0;
    int parked_reads = 0;
    int fresh_words = 0;
    int longest_window = 1;
    int instructions = 0;
    int body_registers = 0;
    int steps = 0;
    int barriers = 0;
    std::array<int, 2> selects{};  // on x, and on other axes
    std::array<int, 3> foreign{};  // neighbours' words for each row, each column and the corners
    std::array<int, 3> most_foreign{};  // the same, in any one stage
    std::array<int, 3> lines{};         // along x, across rows and along the walk
};

class Estimator {
public:
    Estimator(const Stencil& stencil, const Target& target, const Extents& domain)
        : stencil_(stencil), target_(target), domain_(domain), demand_(stencil) {}

    std::optional<StencilPlan> estimate(StencilLayout layout, bool is_asked_for) const {
        const bool is_tuned = is_asked_for && layout.blocks > 0;
        if (tile_span(stencil_, layout, 0).stored <= 0 ||
            layout.threads() > target_.threads_per_block ||
            (stencil_.row_axis > 0 && tile_span(stencil_, layout, 1).stored <= 0) ||
            (layout.parks && !is_asked_for && demand_.parkable_words == 0)) {
            return std::nullopt;
        }
        const int needed = registers(layout);
        const auto allowed = [&](int blocks) {
            return std::min(kMostRegisters,
                            target_.registers_per_processor / (blocks * layout.threads()) / 8 * 8);
        };
        if (!is_tuned) {
            layout.blocks = std::clamp(target_.threads_per_processor / layout.threads(), 1, 8);
            for (; layout.blocks > 0; layout.blocks--) {
                if (needed <= allowed(layout.blocks) && tune_prefetch(layout)) break;
            }
            if (layout.blocks == 0) return std::nullopt;
            tune_code(layout);
        }
        const double each = instructions(layout);
        if (each > (layout.walks ? kLongestLoop : kLongestTile)) return std::nullopt;
        StencilPlan best{layout, 1, INFINITY, static_cast<double>(needed) / allowed(layout.blocks)};
        const auto consider = [&](int64_t layers) {
            const double time = seconds(layout, each, static_cast<int>(layers));
            if (time >= best.seconds) return;
            best.seconds = time;
            best.layers = static_cast<int>(layers);
        };
        if (!layout.walks) {
            consider(1);
            return best;
        }
        // Try walks that just fill a whole number of waves of blocks.
        const int64_t length = domain_[stencil_.walk_axis];
        const int64_t tiles = stencil_grid(stencil_, layout, domain_, 1).blocks / length;
        const int64_t resident = target_.processors * layout.blocks;
        const int longest = stencil_.chain.rank == 3 ? kLongestSolidWalk : kLongestWalk;
        const int64_t fewest = divide_up(tiles * divide_up(length, longest), resident);
        for (int64_t waves = fewest; waves < fewest + 6; waves++) {
            consider(divide_up(length, std::clamp<int64_t>(waves * resident / tiles, 1, length)));
        }
        return best;
    }

private:
    static int count(const StencilLayout& layout) { return layout.rows * layout.cells; }
    bool shuffles(const StencilLayout& layout) const { return layout.lanes <= target_.lanes; }

    static int foreign(const StencilLayout& layout, const std::array<int, 3>& words) {
        return words[0] * layout.rows + words[1] * layout.cells + words[2];
    }

    int mailed(const StencilLayout& layout, const std::array<int, 3>& words) const {
        return words[1] * layout.cells + (shuffles(layout) ? 0 : words[0] * layout.rows);
    }

    int registers(const StencilLayout& layout) const {
        int words = demand_.fresh_words;
        if (layout.walks) {
            // A layer that is new in this iteration takes the place of the oldest.
            words = demand_.window_words + (layout.parks ? 0 : demand_.parkable_words) +
                    std::min(words, demand_.bytes_in / 4 + 1);
            if (!target_.copies_async) words += demand_.bytes_in / 4;
        }
        return (layout.walks ? kWalkRegisters : kTileRegisters) + words * count(layout) +
               demand_.lines[0] * layout.cells + demand_.lines[1] * layout.rows +
               foreign(layout, demand_.most_foreign) + demand_.body_registers + 2 * layout.rows +
               (stencil_.chain.alignment < layout.cells ? count(layout) : 0);
    }

    double shared_bytes(const StencilLayout& layout) const {
        int own = 8 * mailed(layout, layout.walks ? demand_.foreign : demand_.most_foreign);
        if (!layout.walks) return (layout.threads() + 2.0 * layout.lanes) * own;
        if (layout.parks) own += demand_.parkable_bytes * count(layout);
        if (target_.copies_async || layout.parks)
            own += demand_.bytes_in * count(layout) * (target_.copies_async ? layout.ahead + 1 : 1);
        return 1024.0 + layout.threads() * own +
               6 * demand_.lines[2] * (kLongestWalk + 3 * stencil_.last);
    }

    /// Sets how far to load ahead, and says whether the blocks then have enough shared memory.
    bool tune_prefetch(StencilLayout& layout) const {
        const double layer =
            std::max(demand_.bytes_in, 1) * count(layout) * layout.threads() * layout.blocks;
        const double room =
            std::min<double>(target_.shared_per_block,
                             (stencil_.chain.rank == 3 ? kSolidSharedShare : kSharedShare) *
                                 target_.shared_per_processor / layout.blocks);
        layout.ahead = layout.walks && target_.copies_async ? (layer < kBytesInFlight ? 2 : 1) : 1;
        while (layout.ahead > 1 && shared_bytes(layout) > room) layout.ahead--;
        return shared_bytes(layout) <= room;
    }

    void tune_code(StencilLayout& layout) const {
        const double plain = instructions(layout);
        const int window = demand_.longest_window;
        if (layout.walks && window <= 5 && plain * window <= kLongestLoop) layout.unroll = window;
        // OpenCL compilers do badly with barriers under conditions.
        layout.splits = target_.lanes > 0 && demand_.selects[1] * count(layout) > 0.06 * plain;
    }

    /// For each thread, and each iteration of a walk.
    double instructions(const StencilLayout& layout) const {
        const int cells = count(layout);
        const int pieces = stencil_.chain.alignment < layout.cells ? cells : layout.rows;
        double sum = demand_.instructions * cells + 1.5 * foreign(layout, demand_.foreign) +
                     mailed(layout, demand_.foreign);
        sum +=
            (demand_.selects[1] * cells + demand_.selects[0] * pieces) * (layout.splits ? 0.3 : 1);
        sum += demand_.accesses * (2 + 3 * pieces) + 2 * demand_.steps;
        if (!layout.walks)
            return sum + 60 +
                   4 * (demand_.lines[0] * layout.cells + demand_.lines[1] * layout.rows);
        if (layout.parks) sum += demand_.parked_reads * (layout.rows + 0.5);
        const int moved = (layout.unroll > 1 ? 0 : demand_.window_words) +
                          (layout.parks ? 0 : demand_.parkable_words);
        return sum + 12 + moved * cells / static_cast<double>(layout.unroll);
    }

    double seconds(const StencilLayout& layout, double instructions, int layers) const {
        const int64_t blocks = stencil_grid(stencil_, layout, domain_, layers).blocks;
        const double iterations = layout.walks ? layers + stencil_.last - stencil_.first : 1;
        const bool has_mail = mailed(layout, demand_.foreign) > 0;
        const double barriers = has_mail ? std::max(demand_.barriers, 1) : 0;
        // A thread's next instruction waits for its processor, or else for its own last one.
        const auto wave = [&](int64_t resident) {
            const double interval =
                std::max(resident * layout.threads() / kLanesIssued, 2 + 2.4 / count(layout));
            const double time =
                (instructions * interval + barriers * kBarrierCycles) / target_.clock;
            return layout.walks ? iterations * overlap(time, kLoadLatencySeconds / layout.ahead)
                                : time + kLoadLatencySeconds;
        };
        const int64_t each = divide_up(blocks, target_.processors);
        const int64_t waves = each / layout.blocks;
        const double compute = waves * wave(layout.blocks) +
                               (each % layout.blocks > 0 ? wave(each % layout.blocks) : 0);

        const auto elements = static_cast<double>(domain_[0] * domain_[1] * domain_[2]);
        // Memory is read 64 bytes at a time, and a tile's rows do not start at such a place.
        const double ragged = stencil_.row_axis < 0 ? 1 : 1 + 12.0 / (layout.lanes * layout.cells);
        const double touched =
            std::max(elements, ragged * blocks * iterations * layout.threads() * count(layout));
        // Neighbouring tiles run at about the same time, so most of a halo comes from the cache.
        // But
        // that holds only a few layers of rank 3, and the tiles drift further apart.
        const double again =
            layout.walks && domain_[stencil_.walk_axis] > layers ? iterations / layers : 1;
        const double loaded = elements * again + (stencil_.chain.rank == 3 ? 0.6 : 0.15) *
                                                     std::max(touched - elements * again, 0.0);
        const double distinct = elements * (demand_.bytes_in + demand_.bytes_out);
        const double stored = elements * demand_.bytes_out;
        const double memory =
            std::max(memory_seconds(target_, loaded * demand_.bytes_in + stored, distinct) / 0.94,
                     memory_seconds(target_, touched * demand_.bytes_in + stored, 0));
        // Measured: in rank 3, accesses of less than 16 bytes cost a third more.
        const double narrow = stencil_.chain.rank == 3 && layout.cells < 4 ? 1.35 : 1;
        const bool overlaps = layout.walks || std::min<int64_t>(each, layout.blocks) > 1;
        return std::max(
            kHostLaunchSeconds,
            kRampSeconds + narrow * (overlaps ? overlap(compute, memory) : compute + 0.7 * memory));
    }

    const Stencil& stencil_;
    const Target& target_;
    const Extents& domain_;
    Demand demand_;
};

std::vector<StencilLayout> candidates(const Stencil& stencil, const Target& target) {
    std::vector<StencilLayout> layouts;
    const bool walks = stencil.walk_axis >= 0;
    const auto add = [&](int lanes, int cells, int threads, int rows) {
        layouts.push_back({lanes, cells, threads / lanes, rows, walks, false});
        if (walks) layouts.push_back({lanes, cells, threads / lanes, rows, walks, true});
    };
    for (const int cells : {1, 2, 4}) {
        if (stencil.row_axis < 0) {
            add(target.lanes > 0 ? target.lanes : 128, cells, 128, 1);
            if (target.lanes == 0) add(64, cells, 64, 1);
            continue;
        }
        for (const int threads : {256, 512}) {
            for (const int rows : {1, 2, 4}) {
                add(32, cells, threads, rows);
                if (cells > 1) add(16, cells, threads, rows);
            }
        }
    }
    return layouts;
}

}  // namespace

double pointwise_seconds(const Target& target, int64_t elements, double bytes, int instructions) {
    const double compute = (instructions + 8.0) * static_cast<double>(elements) /
                           (target.processors * kLanesIssued * target.clock);
    return std::max(kHostLaunchSeconds,
                    kRampSeconds + overlap(compute, memory_seconds(target, bytes, bytes)));
}

std::optional<StencilPlan> plan_stencil(const Stencil& stencil, const Target& target,
                                        const Extents& domain, const StencilChoices& choices) {
    const int axis = stencil.walk_axis;
    if (axis >= 0 && stencil.wraps[axis] &&
        std::max(stencil.below[axis], stencil.above[axis]) > domain[axis]) {
        return std::nullopt;
    }
    const Estimator estimator(stencil, target, domain);
    if (choices.only) {
        StencilLayout layout = *choices.only;
        if (layout.walks != (axis >= 0)) return std::nullopt;
        if (stencil.row_axis < 0) {
            // Each group is then a warp by itself, or the whole block.
            layout.rows = 1;
            if (layout.lanes != target.lanes) layout.groups = 1;
            layout.lanes = std::max(layout.lanes, target.lanes);
        }
        return estimator.estimate(layout, true);
    }
    std::optional<StencilPlan> best;
    for (const StencilLayout& layout : candidates(stencil, target)) {
        const std::optional<StencilPlan> plan = estimator.estimate(layout, false);
        if (plan && plan->pressure <= choices.most_pressure &&
            (!best || plan->seconds < best->seconds))
            best = plan;
    }
    return best;
}

std::string print_layout(const StencilLayout& layout) {
    return fmt::format("{},{},{},{},{:d},{:d},{},{},{:d},{}", layout.lanes, layout.cells,
                       layout.groups, layout.rows, layout.walks, layout.parks, layout.ahead,
                       layout.unroll, layout.splits, layout.blocks);
}

std::optional<StencilLayout> parse_layout(const std::string& text) {
    StencilLayout layout{.blocks = 0};
    int walks = 0;
    int parks = 0;
    int splits = 0;
    const int given =
        std::sscanf(text.c_str(), "%3d,%1d,%2d,%1d,%1d,%1d,%1d,%1d,%1d,%1d", &layout.lanes,
                    &layout.cells, &layout.groups, &layout.rows, &walks, &parks, &layout.ahead,
                    &layout.unroll, &splits, &layout.blocks);
    layout.walks = walks != 0;
    layout.parks = parks != 0 && layout.walks;
    layout.splits = splits != 0;
    const bool is_valid = (given == 6 || given == 10) && layout.lanes >= 8 &&
                          std::has_single_bit<unsigned>(layout.lanes) && layout.cells <= 4 &&
                          std::has_single_bit<unsigned>(layout.cells) && layout.groups > 0 &&
                          layout.rows > 0 && layout.ahead > 0 && layout.unroll > 0 &&
                          layout.threads() % 32 == 0;
    return is_valid ? std::optional(layout) : std::nullopt;
}

}  // namespace freshet::codegen::gpu
