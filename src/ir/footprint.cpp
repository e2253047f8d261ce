#include "ir/footprint.h"

#include <algorithm>
#include <cmath>

#include "ir/analysis.h"
#include "ir/evaluate.h"
#include "ir/interval.h"

// The kernel's address arithmetic is run once on intervals, for all positions together. Where that
// leaves a coordinate loose, it is run again for the middle of an axis and for each position near
// its ends. There, tests such as `x == 0` and remainders are decided, which reveals the offsets of
// periodic and mirrored borders.

namespace freshet::ir {
namespace {

constexpr int kMostAbstractTrips = 130;
constexpr int64_t kMostAbstractSteps = 50'000;
constexpr int64_t kBorder = 8;
constexpr double kFarthest = 0x1p60;

using Positions = std::array<Interval, kAxes>;

/// One coordinate of one Gather.
struct Coordinate {
    Value gather;
    int axis;
};

/// What does not change from run to run.
struct Problem {
    const Kernel& kernel;
    std::span<const uint32_t> constants;
    Structure structure;
    std::vector<bool> matters;
};

/// One run of the address arithmetic.
class AbstractRun {
public:
    AbstractRun(const Problem& problem, const Positions& positions)
        : problem_(problem),
          code_(problem.kernel.code),
          arithmetic_(positions),
          values_(code_.size()),
          seen_(code_.size() * kAxes) {
        run(0, code_.size());
    }

    /// The values that a coordinate takes; nothing if its Gather is never reached.
    const std::optional<Interval>& seen(const Coordinate& at) const {
        return seen_[at.gather * kAxes + at.axis];
    }
    const IntervalArithmetic& arithmetic() const { return arithmetic_; }

private:
    using Outcome = std::optional<std::vector<Interval>>;

    void run(Value first, Value last) {
        for (Value value = first; value < last; value++) {
            const Inst& inst = code_[value];
            if (inst.op == Op::If || inst.op == Op::Loop) {
                const Region& region = problem_.structure.region(value);
                if (problem_.matters[value]) {
                    const Outcome results = inst.op == Op::If ? run_if(region) : run_loop(region);
                    for (size_t k = 0; k < region.results.size(); k++) {
                        values_[region.results[k]] = results ? (*results)[k] : Interval();
                    }
                }
                value = region.end + region.results.size();
            } else if (problem_.matters[value] && inst.op != Op::Literal) {
                values_[value] = compute(value);
                steps_++;
            }
        }
    }

    Interval get(Value value) const {
        const Inst& inst = code_[value];
        return inst.op == Op::Literal ? Interval::exactly(to_number(inst.type, inst.bits))
                                      : values_[value];
    }

    Interval compute(Value value) {
        const Inst& inst = code_[value];
        std::array<Interval, kAxes> args;
        for (size_t k = 0; k < inst.args.size(); k++) args[k] = get(inst.args[k]);
        if (is_arithmetic(inst.op)) {
            return arithmetic_.apply(inst, code_[inst.args[0]].type,
                                     {args.data(), inst.args.size()});
        }
        if (inst.op == Op::Position) {
            return arithmetic_.fit(inst.type, Interval::whole(0, 0, static_cast<int>(inst.index)));
        }
        if (inst.op == Op::Constant) {
            const Bits high = inst.type == Type::F64 ? problem_.constants[inst.index + 1] : 0;
            return Interval::exactly(
                to_number(inst.type, high << 32 | problem_.constants[inst.index]));
        }
        for (size_t axis = 0; inst.op == Op::Gather && axis < inst.args.size(); axis++) {
            const Interval at =
                arithmetic_.add(Interval::whole(0, 0, inst.relative[axis]), args[axis]);
            std::optional<Interval>& seen = seen_[size_t{value} * kAxes + axis];
            seen = seen ? arithmetic_.join(*seen, at) : at;
        }
        return Interval::any(inst.type);
    }

    /// Joins the last `count` operands of `marker` into `outcome`.
    void yield(Outcome& outcome, Value marker, size_t count) const {
        const std::vector<Value>& args = code_[marker].args;
        std::vector<Interval> values;
        for (size_t k = 0; k < count; k++) {
            const Interval value = get(args[args.size() - count + k]);
            values.push_back(outcome ? arithmetic_.join((*outcome)[k], value) : value);
        }
        outcome = std::move(values);
    }

    Outcome run_if(const Region& region) {
        const Interval condition = get(code_[region.begin].args[0]);
        Outcome outcome;
        if (condition.hi != 0) {
            run(region.begin + 1, region.middle);
            yield(outcome, region.middle, region.results.size());
        }
        if (condition.lo <= 0) {
            run(region.middle + 1, region.end);
            yield(outcome, region.end, region.results.size());
        }
        return outcome;
    }

    /// Whether any position may go on to another trip.
    bool run_trip(const Region& loop, Outcome& outcome) {
        Value next = loop.begin + 1 + loop.phis.size();
        for (const Value exit : loop.exits) {
            run(next, exit);
            const Interval leaves = get(code_[exit].args[0]);
            if (leaves.hi != 0) yield(outcome, exit, loop.results.size());
            if (leaves.lo > 0) return false;
            next = exit + 1;
        }
        run(next, loop.end);
        return true;
    }

    Outcome run_loop(const Region& loop) {
        Outcome outcome;
        for (const Value phi : loop.phis) values_[phi] = get(code_[phi].args[0]);
        for (int trip = 0; trip < kMostAbstractTrips && steps_ < kMostAbstractSteps; trip++) {
            if (!run_trip(loop, outcome)) return outcome;
            Outcome next;
            yield(next, loop.end, loop.phis.size());
            for (size_t k = 0; next && k < loop.phis.size(); k++)
                values_[loop.phis[k]] = (*next)[k];
        }
        for (const Value phi : loop.phis) values_[phi] = Interval::any(code_[phi].type);
        run_trip(loop, outcome);
        return outcome;
    }

    const Problem& problem_;
    const std::vector<Inst>& code_;
    IntervalArithmetic arithmetic_;
    std::vector<Interval> values_;
    std::vector<std::optional<Interval>> seen_;
    int64_t steps_ = 0;
};

Reach to_reach(const Interval& interval) {
    const auto limit = [](double end) {
        return static_cast<int64_t>(std::clamp(end, -kFarthest, kFarthest));
    };
    return {interval.axis, limit(std::floor(interval.lo)), limit(std::ceil(interval.hi))};
}

Reach absolute(const Reach& reach, const Extents& domain) {
    if (reach.follows < 0) return reach;
    const int64_t extent = domain[reach.follows];
    const int64_t round = reach.wraps ? extent : 0;
    return {-1, reach.lo - round, reach.hi + extent - 1 + round};
}

Reach unite(const Reach& a, const Reach& b, const Extents& domain) {
    if (a.follows != b.follows) return unite(absolute(a, domain), absolute(b, domain), domain);
    return {a.follows, std::min(a.lo, b.lo), std::max(a.hi, b.hi), a.wraps || b.wraps};
}

class FootprintFinder {
public:
    FootprintFinder(const Kernel& kernel, std::span<const uint32_t> constants,
                    const Extents& domain)
        : problem_{kernel, constants, Structure(kernel), {}}, domain_(domain) {
        std::vector<Value> gathers;
        for (Value value = 0; value < kernel.code.size(); value++) {
            if (kernel.code[value].op == Op::Gather) gathers.push_back(value);
        }
        problem_.matters = slice(kernel, problem_.structure, gathers);
        for (int axis = 0; axis < kAxes; axis++) {
            everywhere_[axis] = Interval::whole(0, static_cast<double>(domain[axis] - 1));
        }
        const AbstractRun run(problem_, everywhere_);
        for (const Value gather : gathers) {
            for (int axis = 0; axis < std::ssize(kernel.code[gather].args); axis++) {
                if (const auto& seen = run.seen({gather, axis})) {
                    found_.push_back({{gather, axis}, to_reach(*seen)});
                }
            }
        }
    }

    /// Tries to tighten the loose coordinates that depend on the position on `axis` and no other.
    void refine(int axis, const std::vector<uint8_t>& dependences) {
        const int64_t extent = domain_[axis];
        if (extent < 8 * kBorder) return;
        std::vector<std::pair<Found*, std::optional<Reach>>> loose;
        for (Found& found : found_) {
            const Value index = problem_.kernel.code[found.at.gather].args[found.at.axis];
            if ((dependences[index] & kOnPosition) == 1 << axis && !is_tight(found.reach, extent)) {
                loose.emplace_back(&found, std::nullopt);
            }
        }
        for (int64_t piece = 0; piece <= 2 * kBorder && !loose.empty(); piece++) {
            const int64_t single =
                piece <= kBorder ? piece - 1 : extent - 1 - (2 * kBorder - piece);
            Positions positions = everywhere_;
            positions[axis] =
                piece == 0 ? Interval::whole(kBorder, static_cast<double>(extent - 1 - kBorder))
                           : Interval::exactly(static_cast<double>(single));
            const AbstractRun run(problem_, positions);
            for (auto& [found, tight] : loose) {
                const std::optional<Interval>& seen = run.seen(found->at);
                if (!seen) continue;
                const Interval reached = run.arithmetic().relative_to(-1, *seen);
                Reach reach = to_reach(run.arithmetic().relative_to(axis, *seen));
                if (reached.lo >= 0 && reached.hi <= everywhere_[axis].hi)
                    reach = nearest(reach, extent);
                tight = unite(tight.value_or(reach), reach, domain_);
            }
            std::erase_if(loose, [&](const auto& entry) {
                return entry.second && !is_tight(*entry.second, extent);
            });
        }
        for (const auto& [found, tight] : loose) found->reach = tight.value_or(found->reach);
    }

    std::vector<Footprint> by_slot() const {
        const Kernel& kernel = problem_.kernel;
        std::vector<std::array<std::optional<Reach>, kAxes>> reaches(kernel.slots.size());
        for (const Found& found : found_) {
            std::optional<Reach>& reach =
                reaches[kernel.code[found.at.gather].index][found.at.axis];
            reach = unite(reach.value_or(found.reach), found.reach, domain_);
        }
        std::vector<Footprint> footprints;
        for (size_t slot = 0; slot < kernel.slots.size() && !kernel.slots[slot].written; slot++) {
            const auto rank = static_cast<int>(kernel.params[kernel.slots[slot].param].rank);
            Footprint& footprint = footprints.emplace_back();
            for (int axis = 0; axis < kAxes; axis++) {
                const bool reads_first = rank > 0 && axis >= rank;
                footprint[axis] = reaches[slot][axis].value_or(Reach{reads_first ? -1 : axis});
            }
        }
        return footprints;
    }

private:
    struct Found {
        Coordinate at;
        Reach reach;
    };

    static bool is_tight(const Reach& reach, int64_t extent) {
        return reach.hi - reach.lo < extent / 2;
    }

    /// An offset of nearly the whole extent is a short one the other way round.
    static Reach nearest(const Reach& reach, int64_t extent) {
        const int64_t shift = reach.lo > extent / 2 ? -extent : reach.hi < -extent / 2 ? extent : 0;
        return {reach.follows, reach.lo + shift, reach.hi + shift, shift != 0};
    }

    Problem problem_;
    Extents domain_;
    Positions everywhere_;
    std::vector<Found> found_;
};

}  // namespace

std::vector<Footprint> find_footprints(const Kernel& kernel, std::span<const uint32_t> constants,
                                       const Extents& domain) {
    FootprintFinder finder(kernel, constants, domain);
    const std::vector<uint8_t> dependences = find_dependences(kernel);
    for (int axis = 0; axis < kAxes; axis++) finder.refine(axis, dependences);
    return finder.by_slot();
}

}  // namespace freshet::ir
