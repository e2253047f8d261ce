#include "devices/cpu/engine.h"

#include <omp.h>

#include <utility>

#include "devices/cpu/machine.h"
#include "ir/analysis.h"
#include "ir/compound.h"
#include "runtime/error.h"

namespace freshet::cpu {
namespace {

constexpr int64_t kLeastThreadedWork = 100'000;
constexpr int64_t kAssumedTrips = 64;
constexpr int64_t kMathCost = 20;

Isa capped_isa(std::string_view cap) {
    Isa isa = this_machine().isa;
    for (int lower = kBaseline; lower < isa; lower++) {
        if (cap == name(static_cast<Isa>(lower))) isa = static_cast<Isa>(lower);
    }
    return isa;
}

Traits find_traits(const runtime::Kernel& kernel, Isa isa) {
    const ir::Kernel& code = kernel.ir;
    const std::vector<uint8_t> dependences = ir::find_dependences(code);
    Traits traits{.reads = std::vector<Traits::Read>(kernel.reads)};
    for (const ir::Inst& inst : code.code) {
        traits.cost += ir::is_approximate(inst.op) ? kMathCost : inst.op == ir::Op::Literal ? 0 : 1;
        if (inst.op == ir::Op::Position) traits.positions |= 1 << inst.index;
        if (inst.op == ir::Op::Load) traits.reads[inst.index].followers = {1, 2, 4, 8};
        if (inst.op != ir::Op::Gather) continue;
        traits.has_gathers = true;
        traits.has_float_indices |= inst.from_float != 0;
        Traits::Read& read = traits.reads[inst.index];
        for (size_t axis = 0; axis < inst.args.size(); axis++) {
            if (inst.relative[axis] >= 0) read.followers[inst.relative[axis]] |= 1 << axis;
            const bool varies =
                inst.relative[axis] == 0 || (dependences[inst.args[axis]] & ir::kOnX) != 0;
            if (axis > 0 && varies) read.takes_row_table = false;
            if (axis > 0 && inst.relative[axis] == 0) traits.transposes = true;
        }
    }
    traits.has_loops = code.has(ir::Op::Loop);
    if (traits.has_loops) traits.cost *= kAssumedTrips;
    for (int best = isa; kernel.compiled != nullptr && best >= 0 && traits.entry == nullptr;
         best--) {
        traits.entry = kernel.compiled->entry[best];
        traits.rows = std::max(kernel.compiled->rows, 1);
    }
    if (traits.entry == nullptr) {
        throw runtime::Error(kernel.describe() + " was not compiled for this processor");
    }
    return traits;
}

}  // namespace

Engine::Engine(const runtime::Settings& settings)
    : isa(capped_isa(settings.isa)),
      threads(settings.threads > 0 ? settings.threads : omp_get_max_threads()),
      cache(settings.tile_bytes > 0 ? settings.tile_bytes : cache_per_thread(threads)),
      core_cache(static_cast<int64_t>(this_machine().core_cache)) {}

const Traits& Engine::traits(const runtime::Kernel& kernel) {
    if (kernel.id >= traits_.size()) {
        traits_.resize(kernel.id + 1);
        faults_.resize(kernel.id + 1);
    }
    Traits& traits = traits_[kernel.id];
    if (traits.entry == nullptr) traits = find_traits(kernel, isa);
    return traits;
}

uint64_t Engine::fingerprint(const runtime::Kernel& kernel) {
    if (const std::optional<uint64_t>& known = traits(kernel).fingerprint) return *known;
    return traits_[kernel.id].fingerprint.emplace(ir::fingerprint(kernel.ir));
}

int Engine::threads_for(int64_t work) const { return work < kLeastThreadedWork ? 1 : threads; }

void Engine::prepare(BoundCall& bound, const runtime::Call& call) {
    bound.call = &call;
    bound.entry = traits(*call.kernel).entry;
    bound.reducer = call.last_member != nullptr ? call.last_member : &call;
    bound.reducer_entry =
        bound.reducer == &call ? bound.entry : traits(*bound.reducer->kernel).entry;
    bound.threads = threads_for(work(call));
    faults_[call.kernel->id].first = call.kernel;
    bound.fault = &faults_[call.kernel->id].second;
}

const runtime::Kernel* Engine::take_fault() {
    const runtime::Kernel* first = nullptr;
    for (auto& [kernel, flag] : faults_) {
        if (std::exchange(flag, 0) != 0 && first == nullptr) first = kernel;
    }
    return first;
}

}  // namespace freshet::cpu
