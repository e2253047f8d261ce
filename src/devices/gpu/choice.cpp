#include "devices/gpu/choice.h"

#include <cmath>
#include <set>

#include "codegen/gpu/body.h"

namespace freshet::devices::gpu {
namespace {

using codegen::gpu::Reading;
using codegen::gpu::Stage;

/// Estimates are rough, so a stencil kernel must promise this much to be tried.
constexpr double kWorthwhile = 0.85;
/// Beyond these, a pointwise kernel is too slow to compile, or short of registers.
constexpr int kMostInstructions = 4000;
constexpr size_t kMostStreamedPlanes = 96;
constexpr size_t kLongestPeriod = 3;

/// How a stage reads what earlier stages compute.
enum class Link : uint8_t { Pointwise, Taps, Anywhere };

Link link_of(const Chain& chain, const Stage& stage, const Reading& reading, bool reduces) {
    Link link = Link::Pointwise;
    for (const Reading::Read& read : reading.reads) {
        if (!chain.planes[stage.planes[read.slot]].is_computed) continue;
        if (!read.tap || (reduces && reading.kernel->code[read.value].op == ir::Op::Gather))
            return Link::Anywhere;
        const auto is_zero = [](const codegen::gpu::Shift& shift) { return shift.is_zero(); };
        if (!std::all_of(read.tap->begin(), read.tap->end(), is_zero)) link = Link::Taps;
    }
    return link;
}

/// The bytes that a launch moves if it reads each of these operands once.
double bytes_of(std::span<const Operand> operands, int64_t elements) {
    double bytes = 0;
    for (size_t k = 0; k < operands.size(); k++) {
        const Value& value = *operands[k].value;
        if (k > 0 && operands[k - 1].value == &value) continue;
        bytes += static_cast<double>(std::min(runtime::count(value.extents), 8 * elements) *
                                     ir::size_of(value.scalar));
    }
    return bytes;
}

/// The length of the time step that the calls repeat, if it is short; else 1. Chains of whole steps
/// all start alike, and so need one kernel.
size_t find_period(Batch calls) {
    const auto are_alike = [](const Call* a, const Call* b) { return a->kernel == b->kernel; };
    for (size_t period = 1; period <= kLongestPeriod && 2 * period <= calls.size(); period++) {
        if (std::equal(calls.begin() + period, calls.end(), calls.begin(), are_alike))
            return period;
    }
    return 1;
}

class Chooser {
public:
    Chooser(const Window& window, const Target& target,
            const codegen::gpu::StencilChoices& stencils)
        : window_(window),
          target_(target),
          stencils_(stencils),
          domain_(window.calls[0]->domain),
          elements_(runtime::count(domain_)) {}

    Choice choose() {
        list_options();
        double best_share = 1;
        for (const Choice& option : options_)
            best_share = std::min(best_share, seconds(option) / option.unfused_seconds);
        // The calls that are left over will do no better than the best here, and need a launch.
        const auto total = [&](const Choice& option) {
            const double rest = best_share * (unfused_.back() - option.unfused_seconds);
            const bool is_last = window_.is_complete && option.calls < window_.calls.size();
            return seconds(option) + (is_last ? seconds_after(option.calls, rest) : rest);
        };
        // A layout that was asked for takes as many calls as fit it.
        Choice best = options_[0];
        double least = INFINITY;
        for (const Choice& option : options_) {
            const double time = total(option);
            if (time > least * (1 + 1e-9) && !stencils_.only) continue;
            best = option;
            least = time;
        }
        if (best.calls < window_.calls.size()) {
            best.cut = best.calls == limit_ ? obstacle_ : Cut::NoGain;
        }
        return best;
    }

private:
    static double seconds(const Choice& option) {
        return option.unfused_seconds - option.saved_seconds;
    }

    /// What the later calls take as one pointwise kernel; if they cannot be that, at least `guess`.
    double seconds_after(size_t calls, double guess) const {
        std::vector<Operand> streamed;
        bool is_pointwise = true;
        int instructions = 0;
        std::set<const Value*> seen;
        for (const Call* call : window_.calls.subspan(calls)) {
            instructions += codegen::gpu::instruction_count(call->kernel->ir);
            for (uint32_t slot = 0; slot < call->kernel->reads; slot++) {
                const Operand& read = call->operands[slot];
                if (seen.insert(read.value).second) streamed.push_back(read);
                const Call* producer = read.value->buffer ? nullptr : read.value->producer;
                if (producer != nullptr && producer->order >= window_.calls[calls]->order &&
                    !call->kernel->is_loaded[slot])
                    is_pointwise = false;
            }
            for (const Operand& written : call->writes()) {
                seen.insert(written.value);
                if (outlives(*written.value, window_.calls)) streamed.push_back(written);
            }
        }
        const double bytes = bytes_of(streamed, elements_);
        return is_pointwise ? pointwise_seconds(target_, elements_, bytes, instructions)
                            : std::max(guess, pointwise_seconds(target_, elements_, bytes, 0));
    }

    void list_options() {
        std::vector<int> instructions = {0};
        for (size_t k = 0; k < window_.calls.size(); k++) {
            const int own = codegen::gpu::instruction_count(*window_.readings[k]->kernel);
            instructions.push_back(instructions.back() + own);
            const Call& given = *window_.given[k];
            const int64_t positions = runtime::count(given.region.extents());
            unfused_.push_back(
                unfused_.back() +
                pointwise_seconds(target_, positions, bytes_of(given.operands, positions), own));
        }
        bool is_pointwise = true;
        bool suits_stencils = true;
        size_t misses = 0;
        const size_t period = find_period(window_.calls);
        for (size_t calls = 1; calls <= window_.calls.size(); calls++) {
            describe_stencil(window_, calls, chain_);
            const Stage& stage = chain_.stages.back();
            const Reading& reading = *window_.readings[calls - 1];
            const bool reduces = window_.calls[calls - 1]->kernel->reduces;
            const bool may_fault = codegen::gpu::may_fault(chain_, stage);
            const Link link = link_of(chain_, stage, reading, reduces);
            is_pointwise = is_pointwise && link == Link::Pointwise && !window_.is_staggered;
            suits_stencils = suits_stencils && !reduces && !reading.has_loop && !may_fault &&
                             chain_.rank <= codegen::gpu::kStencilAxes;
            if (link == Link::Anywhere) {
                obstacle_ = Cut::FarGather;
            } else if (!is_pointwise && !suits_stencils) {
                obstacle_ = reduces ? Cut::Reduction : Cut::Loop;
            }
            if (obstacle_ != Cut::NoMoreCalls) return;
            limit_ = calls;
            if (calls == 1) {
                options_.push_back({1, {}, unfused_[1]});
            } else if (is_pointwise) {
                add_pointwise(calls, instructions[calls]);
            } else if (calls % period == 0 || calls == window_.calls.size() || stencils_.only) {
                misses = add_stencil(calls) ? 0 : misses + period;
            }
            if (misses >= 6) obstacle_ = Cut::NoGain;
            if (may_fault) obstacle_ = Cut::FloatIndex;
        }
    }

    void add_pointwise(size_t calls, int instructions) {
        std::vector<Operand> streamed;
        for (size_t plane = 0; plane < chain_.planes.size(); plane++) {
            if (chain_.planes[plane].is_computed == chain_.planes[plane].is_stored)
                streamed.push_back(window_.numbering.planes()[plane]);
        }
        if (instructions > kMostInstructions || streamed.size() > kMostStreamedPlanes) return;
        const double time =
            pointwise_seconds(target_, elements_, bytes_of(streamed, elements_), instructions);
        // A kernel that is busy computing gains nothing, and may lose by holding more in registers.
        if (time < 0.97 * unfused_[calls])
            options_.push_back({calls, {}, unfused_[calls], unfused_[calls] - time});
    }

    /// Returns whether it is about as good as any shorter chain.
    bool add_stencil(size_t calls) {
        if (calls > stencils_.most_calls) return false;
        std::optional<codegen::gpu::StencilPlan> best;
        for (const bool walks : {false, true}) {
            if (chain_.rank == (walks ? 1 : 3)) continue;
            const codegen::gpu::Stencil stencil(chain_, window_.readings, walks);
            const auto plan = plan_stencil(stencil, target_, domain_, stencils_);
            if (plan && (!best || plan->seconds < best->seconds)) best = plan;
        }
        if (!best) return false;
        if (stencils_.only || best->seconds < kWorthwhile * unfused_[calls]) {
            options_.push_back({calls, best, unfused_[calls], unfused_[calls] - best->seconds});
        }
        const double share = best->seconds / unfused_[calls];
        best_stencil_share_ = std::min(best_stencil_share_, share);
        return stencils_.only || share < 1.1 * best_stencil_share_;
    }

    const Window& window_;
    const Target& target_;
    const codegen::gpu::StencilChoices& stencils_;
    const Extents& domain_;
    int64_t elements_;
    Chain chain_;
    std::vector<double> unfused_ = {0};  // seconds, by number of calls
    std::vector<Choice> options_;
    double best_stencil_share_ = INFINITY;
    size_t limit_ = 1;
    Cut obstacle_ = Cut::NoMoreCalls;
};

}  // namespace

const char* describe(Cut cut) {
    switch (cut) {
        case Cut::NoGain: return "a longer chain would not be faster";
        case Cut::FarGather: return "it gathers from further than the neighbours of its position";
        case Cut::Reduction: return "a reduction cannot close a chain of stencils";
        case Cut::Loop: return "a chain of stencils takes no loop of unknown length";
        case Cut::FloatIndex: return "the call before it must check its float indices";
        default: return nullptr;
    }
}

void describe_stencil(const Window& window, size_t calls, Chain& chain) {
    window.numbering.describe(window.calls.first(calls), chain);
    for (size_t k = 0; k < calls; k++) chain.stages[k].kernel = window.readings[k]->kernel;
    for (const codegen::gpu::Plane& plane : chain.planes) {
        if (plane.falls_short && !plane.spans_x) chain.alignment = 1;
    }
}

Choice choose_fusion(const Window& window, const Target& target,
                     const codegen::gpu::StencilChoices& stencils) {
    return Chooser(window, target, stencils).choose();
}

}  // namespace freshet::devices::gpu
