#include "devices/gpu/fuser.h"

#include <fmt/format.h>

#include <chrono>

#include "runtime/bytes.h"
#include "runtime/error.h"

namespace freshet::devices::gpu {
namespace {

constexpr size_t kMostCalls = 32;
/// A queue's last calls seem to have outputs that must be stored, until more calls come.
constexpr size_t kUnsettledCalls = 6;
constexpr size_t kMostChildren = 256;
constexpr size_t kMostNodes = 1 << 16;

/// A chain must stand to save this much before its kernel is written and loaded.
constexpr double kLoadSeconds = 100e-6;
/// A choice that took longer than this goes into the cache.
constexpr double kLeastStoredSeconds = 100e-6;
constexpr double kFirstAllowanceSeconds = 50e-3;
constexpr double kPlanningShare = 0.03;
constexpr double kLeastCallSeconds = 3e-6;
/// Less private memory than this is the stack of a math function, or a harmless spill.
constexpr size_t kSpillBytes = 96;
constexpr int kRestsAfterShortage = 32;

/// Why a call cannot follow the one before it in a chain, or null.
const char* obstacle_before(WidenedCalls& calls, size_t index) {
    const Call& last = calls[index - 1];
    if (last.kernel->reduces) return "it follows a reduction";
    if (calls[index].domain != last.domain) return "its shape differs from that of the call before";
    return calls.is_whole(index) ? nullptr : "it works on part of a stream, or of a staggered grid";
}

void log_choice(const Choice& choice, const Module& module, const Extents& domain) {
    std::string scheme = "pointwise";
    if (const auto& plan = choice.stencil) {
        scheme = fmt::format("layout {}, {} layers, {:.0f}% of registers",
                             print_layout(plan->layout), plan->layers, 100 * plan->pressure);
    }
    fmt::print(
        stderr,
        "freshet: {}-{:.8}: {} calls over {}, {}, {} bytes shared; expect {:.1f} us for {:.1f}\n",
        module.program.entry, module.key, choice.calls, fmt::join(domain, "x"), scheme,
        module.program.shared_bytes, 1e6 * (choice.unfused_seconds - choice.saved_seconds),
        1e6 * choice.unfused_seconds);
}

class Stopwatch {
public:
    double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Takes the time that it lives from an allowance.
class Charge {
public:
    explicit Charge(double& allowance) : allowance_(allowance) {}
    Charge(const Charge&) = delete;
    ~Charge() { allowance_ -= watch_.seconds(); }

private:
    double& allowance_;
    Stopwatch watch_;
};

}  // namespace

Fuser::Fuser(Engine& engine, Pointwise& pointwise)
    : engine_(engine),
      pointwise_(pointwise),
      plans_(engine),
      allowance_(engine.options.waits_for_fusion ? INFINITY : kFirstAllowanceSeconds) {
    if (engine.options.layout.empty()) return;
    only_layout_ = codegen::gpu::parse_layout(engine.options.layout);
    if (!only_layout_) {
        throw runtime::Error(
            fmt::format("FRESHET_GPU_LAYOUT is '{}', but should be like '32,4,4,1,1,0'",
                        engine.options.layout));
    }
}

Fuser::Node& Fuser::descend(Node& node, const Call& call) {
    // A reading stands for the kernel, the domain and the constants that matter.
    known_.push_back(readings_.find(call).get());
    words_.resize(1 + call.operands.size());
    uint32_t* word = words_.data();
    *word++ = known_.back()->id;
    size_t next = numbering_.planes().size();
    numbering_.add(call, true);
    const uint32_t* number = numbering_.slots().last(call.operands.size()).data();

    for (const Operand& read : call.reads()) {
        const bool is_new = *number == next;
        *word++ = is_new ? ~plane_traits(call.domain, read) : *number;
        next += is_new ? 1 : 0;
        number++;
    }
    for (const Operand& written : call.writes()) {
        const uint32_t last_use = std::max(written.value->last_use, call.order);
        *word++ = std::min<uint32_t>(last_use - call.order, kMostCalls);
    }
    // A reduction's kernel also depends on the shape of its result.
    if (call.kernel->reduces)
        words_.insert(words_.end(), call.writes()[0].value->extents.begin(),
                      call.writes()[0].value->extents.end());

    std::vector<std::unique_ptr<Node>>& children = node.children;
    auto at = std::find_if(children.begin(), children.end(),
                           [&](const auto& child) { return child->words == words_; });
    if (at == children.end()) {
        if (children.size() == kMostChildren) children.pop_back();
        children.push_back(std::make_unique<Node>(Node{words_}));
        at = children.end() - 1;
        nodes_++;
    }
    std::rotate(children.begin(), at, at + 1);
    return *path_.emplace_back(children.front().get());
}

Window Fuser::window(Batch calls, bool is_complete) {
    read_.clear();
    for (size_t k = 0; k < calls.size(); k++)
        read_.push_back(&known_[k]->get(*calls[k], engine_.traits.of(*calls[k]->kernel)));
    return {calls,       given_.first(calls.size()), numbering_, read_,
            is_complete, calls_.is_staggered()};
}

codegen::gpu::StencilChoices Fuser::stencil_choices(const Call& first) {
    return {engine_.options.most_calls,
            most_pressure_.try_emplace(first.kernel->id, 1.0).first->second, only_layout_};
}

std::unique_ptr<Fuser::Step> Fuser::make_step(Batch calls, bool is_complete) {
    const codegen::gpu::StencilChoices stencils = stencil_choices(*calls[0]);
    // The path, with what each reading's number stands for.
    runtime::Bytes path;
    path.add(is_complete, calls_.is_staggered(), stencils.most_pressure, calls[0]->domain);
    for (size_t k = 0; k < calls.size(); k++) {
        path.add(engine_.traits.of(*calls[k]->kernel).fingerprint, known_[k]->words,
                 plane_traits(calls[k]->domain, calls[k]->operands.back()),
                 std::vector(path_[k]->words.begin() + 1, path_[k]->words.end()));
    }
    const std::string key = plans_.key(path.bytes);
    if (std::optional<Plan> plan = plans_.load(key))
        return std::make_unique<Step>(Step{std::move(*plan), key});
    const Stopwatch watch;
    const Plan plan{choose_fusion(window(calls, is_complete), engine_.target(), stencils)};
    if (watch.seconds() > kLeastStoredSeconds) plans_.store(key, plan);
    return std::make_unique<Step>(Step{plan, key});
}

/// Null to wait for more calls. The step is missing if there is no time to choose one.
std::unique_ptr<Fuser::Step>* Fuser::find_step(bool may_wait) {
    // In a time loop, the next chain is as long as the last.
    if (may_wait && given_.size() < last_seen_ + kUnsettledCalls) return nullptr;
    if (nodes_ > kMostNodes) {
        root_.children.clear();
        nodes_ = 0;
    }
    numbering_.clear();
    known_.clear();
    path_.clear();
    Node* node = &root_;
    const char* obstacle = nullptr;
    size_t seen = 0;
    while (seen < std::min(given_.size(), kMostCalls)) {
        if (seen > 0 && (obstacle = obstacle_before(calls_, seen)) != nullptr) break;
        node = &descend(*node, calls_[seen++]);
        if (!node->whatever_follows) continue;
        last_seen_ = seen;
        return may_wait && seen + kUnsettledCalls > given_.size() ? nullptr
                                                                  : &node->whatever_follows;
    }
    if (may_wait && seen + kUnsettledCalls > given_.size()) return nullptr;
    const bool is_complete = obstacle != nullptr || seen == given_.size();
    if ((is_complete && node->if_nothing_joins) || allowance_ < 0) return &node->if_nothing_joins;

    const Charge charge(allowance_);
    std::unique_ptr<Step> step = make_step(calls_.first(seen), is_complete);
    // Next time, look only a little further than the calls that are taken.
    std::unique_ptr<Step>& place =
        is_complete ? node->if_nothing_joins
                    : path_[std::min(step->choice.calls + 2, seen) - 1]->whatever_follows;
    place = std::move(step);
    return &place;
}

void Fuser::make_module(Step& step, Batch calls) {
    if (!step.choice.stencil) {
        step.module = &pointwise_.module_for(calls);
        return;
    }
    if (!step.module_key.empty()) {
        step.module = engine_.modules.recall(step.program, step.module_key);
        if (step.module != nullptr) return;
    }
    const codegen::gpu::StencilPlan& plan = *step.choice.stencil;
    const Window taken = window(calls, true);
    Chain chain;
    describe_stencil(taken, calls.size(), chain);
    const codegen::gpu::Stencil stencil(chain, taken.readings, plan.layout.walks);
    step.module = &engine_.modules.find(emit_stencil(stencil, engine_.target(), plan.layout));
    step.grid = stencil_grid(stencil, plan.layout, calls[0]->domain, plan.layers);
    step.planes = chain.planes.size();
    step.stored.clear();
    for (uint32_t plane = 0; plane < step.planes; plane++) {
        if (chain.planes[plane].is_stored) step.stored.push_back(plane);
    }
    step.module_key = step.module->key;
    step.program = step.module->program;
    step.program.source = {};
    plans_.store(step.key, step);
}

bool Fuser::is_ready(Step& step, Batch calls) {
    if (step.module != nullptr && step.module->state == Module::State::Ready) return true;
    const bool waits = engine_.options.waits_for_fusion;
    step.forgone_seconds += step.choice.saved_seconds;
    if (step.module == nullptr && !waits && (step.forgone_seconds < kLoadSeconds || allowance_ < 0))
        return false;
    const Charge charge(allowance_);
    if (step.module == nullptr) {
        make_module(step, calls);
        if (!engine_.options.dump.empty()) log_choice(step.choice, *step.module, calls[0]->domain);
    }
    if (!engine_.fits(step.module->program)) step.module->state = Module::State::Failed;
    if (waits && step.module->state != Module::State::Failed) engine_.modules.require(*step.module);
    return engine_.modules.request(*step.module, step.choice.unfused_seconds);
}

bool Fuser::has_spilled(const Step& step, Batch calls) const {
    if (!step.choice.stencil || step.module == nullptr || only_layout_) return false;
    if (step.module->state == Module::State::Failed) return true;
    return step.module->function.private_bytes > kSpillBytes &&
           std::all_of(calls.begin(), calls.end(),
                       [](const Call* call) { return call->kernel->ir.locals.empty(); });
}

void Fuser::run_stencil(const Step& step, Batch calls) {
    arguments_.domain = calls[0]->domain;
    arguments_.calls = calls;
    arguments_.planes.assign(numbering_.planes().begin(),
                             numbering_.planes().begin() + step.planes);
    arguments_.memory.resize(step.planes);
    for (const uint32_t plane : step.module->program.buffers) {
        arguments_.memory[plane] = memory_of(arguments_.planes[plane].value->buffer);
    }
    // Other blocks still need the old halo, so nothing is written in place.
    for (const uint32_t plane : step.stored) {
        arguments_.memory[plane] = memory_of(
            outputs_.emplace_back(engine_.pool->take(arguments_.planes[plane].value->bytes())));
    }
    if (!step.stored.empty()) engine_.launch(*step.module, arguments_, step.grid);
    for (size_t k = 0; k < outputs_.size(); k++)
        arguments_.planes[step.stored[k]].value->buffer = std::move(outputs_[k]);
    outputs_.clear();
}

/// The next chain then starts where it would have anyway, so a time loop needs few kernels.
runtime::Progress Fuser::run_unfused(Batch calls, const char* reason) {
    unfused_ = {};
    pointwise_.run(calls.first(1));
    unfused_ = {calls.size() - 1, reason};
    return {1, reason};
}

runtime::Progress Fuser::run(Batch batch, bool may_wait) {
    if (unfused_.calls > 0)
        return run_unfused(batch.first(std::min(unfused_.calls, batch.size())), unfused_.reason);
    given_ = batch;
    calls_.start(batch);
    if ((batch.size() == 1 && !may_wait) || runtime::writes_a_sliver(*batch[0]) ||
        !calls_.is_whole(0)) {
        return run_unfused(batch.first(1), "the call before it works on part of a stream");
    }
    std::unique_ptr<Step>* found = find_step(may_wait);
    if (found == nullptr) return {};
    if (!*found) {
        allowance_ += kPlanningShare * kLeastCallSeconds * static_cast<double>(path_.size());
        return run_unfused(batch.first(path_.size()),
                           "the calls do not repeat enough to be worth planning");
    }
    Step& step = **found;
    const size_t count = step.choice.calls;
    allowance_ += kPlanningShare * step.choice.unfused_seconds;
    const char* reason = describe(step.choice.cut);
    if (reason == nullptr && count < batch.size()) reason = obstacle_before(calls_, count);
    if (reason == nullptr) reason = "the chain is as long as chains may be";
    const Batch given = batch.first(count);
    if (count == 1) return run_unfused(given, reason);
    const Batch calls = calls_.first(count);
    const bool is_fused = is_ready(step, calls);
    if (has_spilled(step, calls)) {
        most_pressure_[calls[0]->kernel->id] = 0.9 * step.choice.stencil->pressure;
        found->reset();
        return run(batch, may_wait);
    }
    if (!is_fused) {
        return run_unfused(given, step.module ? "the fused kernel is not compiled yet"
                                              : "fusing would not yet repay loading a kernel");
    }
    if (step.rests == 0) {
        try {
            step.choice.stencil ? run_stencil(step, calls) : pointwise_.run(calls);
            return {calls.size(), reason};
        } catch (const runtime::OutOfMemory&) {
            outputs_.clear();
            step.rests = kRestsAfterShortage;
        }
    }
    step.rests--;
    return run_unfused(given, "memory is short");
}

}  // namespace freshet::devices::gpu
