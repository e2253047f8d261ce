#include "devices/gpu/pointwise.h"

#include <fmt/format.h>

#include <list>

#include "codegen/gpu/body.h"
#include "runtime/error.h"

namespace freshet::devices::gpu {
namespace {

using codegen::gpu::Fold;
using runtime::Collisions;

/// A scatter's owners are slow once they take this fraction of the card's cache.
constexpr int64_t kOwnersCacheShare = 4;

template <class T>
void append_bytes(std::string& key, const T& value) {
    static_assert(std::has_unique_object_representations_v<T>);
    key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Whether it does no harm to run a call at more positions than those of its region.
bool may_overrun(const Call& call, const Chain& chain) {
    const auto has_base = [](const Operand& written) { return written.base != nullptr; };
    return call.kernel->is_map() && codegen::gpu::tolerates_junk(chain, chain.stages[0]) &&
           std::none_of(call.writes().begin(), call.writes().end(), has_base);
}

/// One launch of a reduction, with all that it needs.
struct FoldPass {
    const Module* module;
    Arguments arguments;
    Grid grid;
};

}  // namespace

void Pointwise::bind(Batch calls) {
    numbering_.clear();
    // Which of a single call's arguments are the same must not make it a new kernel.
    for (const Call* call : calls) numbering_.add(*call, calls.size() > 1);
    numbering_.describe(calls, chain_);
    for (size_t k = 0; k < calls.size(); k++)
        chain_.stages[k].kernel = &traits(*calls[k]->kernel).code(*calls[k]);
    // The few positions that a small read needs should not cost the compiling of another kernel.
    if (chain_.is_partial && may_overrun(*calls[0], chain_)) chain_.is_partial = false;
    arguments_.domain = calls[0]->domain;
    arguments_.calls = calls;
    arguments_.planes.assign(numbering_.planes().begin(), numbering_.planes().end());
    arguments_.memory.clear();
    for (const Operand& plane : arguments_.planes)
        arguments_.memory.push_back(memory_of(plane.value->buffer));
}

template <class Emit>
Pointwise::Entry& Pointwise::find_entry(std::string_view variant, Emit emit) {
    key_ = variant;
    append_bytes(key_, arguments_.calls.size());
    for (const codegen::gpu::Stage& stage : chain_.stages)
        append_bytes(key_, reinterpret_cast<uintptr_t>(stage.kernel));
    key_.append(reinterpret_cast<const char*>(numbering_.slots().data()),
                numbering_.slots().size_bytes());
    append_key(key_, chain_);
    Entry& entry = entries_[key_];
    if (entry.module == nullptr) entry.module = &engine_.modules.find(emit(entry));
    return entry;
}

Pointwise::Entry& Pointwise::map_entry(ScatterPass pass) {
    const bool has_plenty = engine_.has_plenty(*arguments_.calls[0]);
    const char variant[] = {'m', static_cast<char>(pass), static_cast<char>(has_plenty)};
    return find_entry({variant, sizeof variant}, [&](Entry& entry) {
        entry.map = choose_map_layout(chain_, has_plenty);
        return emit_map(chain_, engine_.target(), entry.map, pass);
    });
}

Pointwise::Entry& Pointwise::reduce_entry(const Fold& fold) {
    std::string variant = "r";
    append_bytes(variant, fold.form);
    return find_entry(variant,
                      [&](Entry&) { return emit_reduce(chain_, engine_.target(), fold.form); });
}

Fold Pointwise::plan_fold(const Call& call) {
    return codegen::gpu::plan_fold(call.domain, call.writes()[0].box().extents(),
                                   traits(*call.kernel).commutes);
}

Module& Pointwise::module_for(Batch calls) {
    bind(calls);
    const Call& last = *calls.back();
    return *(last.kernel->reduces ? reduce_entry(plan_fold(last)) : map_entry(ScatterPass::Direct))
                .module;
}

void Pointwise::require(const Entry& entry) {
    if (entry.module->state == Module::State::Ready) return;
    const std::string kernel = arguments_.calls.back()->kernel->describe();
    if (!engine_.fits(entry.module->program)) {
        throw runtime::Error(
            fmt::format("{} has more arguments, shared memory or group members than {} allows",
                        kernel, engine_.driver->facts().name));
    }
    try {
        engine_.modules.require(*entry.module);
    } catch (const runtime::OutOfMemory&) {
        throw;
    } catch (const runtime::Error& error) {
        throw runtime::Error(fmt::format("{}: {}", kernel, error.what()));
    }
}

void Pointwise::acquire_outputs(Batch calls) {
    const Call& call = *calls[0];
    donors_.clear();
    if (calls.size() == 1) find_donors(call, donors_);
    for (size_t plane = 0; plane < chain_.planes.size(); plane++) {
        if (!chain_.planes[plane].is_stored) continue;
        const Operand& written = arguments_.planes[plane];
        Value* donor = donors_.empty() ? nullptr : donors_[outputs_.size()];
        outputs_.push_back({written.value,
                            donor ? donor->buffer : engine_.pool->take(written.value->bytes()),
                            donor});
        arguments_.memory[plane] = memory_of(outputs_.back().buffer);
        if (written.base != nullptr && donor != written.base) {
            engine_.driver->copy(arguments_.memory[plane], memory_of(written.base->buffer),
                                 written.value->bytes());
        }
    }
}

void Pointwise::commit_outputs() {
    for (Output& output : outputs_) {
        if (output.donor != nullptr) output.donor->buffer.reset();
        output.value->buffer = std::move(output.buffer);
    }
    outputs_.clear();
}

void Pointwise::run(Batch calls) {
    const Call& last = *calls.back();
    bind(calls);
    std::vector<BufferPtr> records;
    if (calls.size() == 1) {
        for (const Traits::Count& count : traits(*last.kernel).counts) {
            if (count.stays_inside(last)) chain_.planes[count.slot].safe_axes |= 1 << count.axis;
        }
        records = records_.bind(last, chain_, arguments_);
    }
    try {
        if (last.kernel->reduces) {
            run_reduction(calls);
        } else if (last.kernel->scattering.may_collide(runtime::spanned_axes(last))) {
            run_scatter(last);
        } else {
            run_map(calls);
        }
    } catch (...) {
        outputs_.clear();
        throw;
    }
    commit_outputs();
}

void Pointwise::run_map(Batch calls) {
    const Call& last = *calls.back();
    const Entry& entry = map_entry(ScatterPass::Direct);
    require(entry);
    acquire_outputs(calls);
    if (outputs_.empty()) return;
    engine_.launch(*entry.module, arguments_,
                   map_grid(entry.map, last.domain, last.region.lo, last.region.extents()));
}

void Pointwise::run_scatter(const Call& call) {
    Collisions& known = collisions_.find(call);
    if (known == Collisions::None) return run_map(arguments_.calls);
    const bool is_large = runtime::count(call.region.extents()) * 4 * kOwnersCacheShare >
                          static_cast<int64_t>(engine_.target().cache_bytes);
    if (is_large && !collisions_.tangled.contains(call.kernel)) {
        if (!launch_scatter(call, {ScatterPass::Trial}, true)) {
            known = Collisions::None;
            return;
        }
        collisions_.tangled.insert(call.kernel);
    }
    // Once the indices have come twice, it is worth waiting to learn whether one launch would do.
    const bool asks = known == Collisions::Unknown;
    const bool has_collided = launch_scatter(call, {ScatterPass::Claim, ScatterPass::Write}, asks);
    if (asks) known = has_collided ? Collisions::Some : Collisions::None;
}

/// If it `asks`, it waits, and returns whether writes collided. Should memory run out after a
/// Trial, the call can still start again: it overwrites nothing that it reads, and the same
/// elements each time.
bool Pointwise::launch_scatter(const Call& call, std::initializer_list<ScatterPass> passes,
                               bool asks) {
    for (const ScatterPass pass : passes) require(map_entry(pass));
    const Owners::Lease owners = *passes.begin() == ScatterPass::Trial
                                     ? owners_.for_trial(call)
                                     : owners_.for_claims(call, chain_.is_wide);
    for (size_t k = 0; k < owners.planes.size(); k++)
        arguments_.set_own(codegen::gpu::kFirstOwnersBuffer + k, owners.planes[k]);
    const BufferPtr collided = asks ? engine_.pool->take_zeros(8) : engine_.pool->take(8);
    arguments_.set_own(codegen::gpu::kCollisionBuffer, collided);
    if (outputs_.empty()) acquire_outputs(arguments_.calls);
    for (const ScatterPass pass : passes) {
        const Entry& entry = map_entry(pass);
        Grid grid = map_grid(entry.map, call.domain, call.region.lo, call.region.extents());
        grid.numbers[codegen::gpu::kFirstTicketNumber] = owners.first_ticket;
        engine_.launch(*entry.module, arguments_, grid);
    }
    return asks && engine_.read_words(collided, 1)[0] != 0;
}

void Pointwise::run_reduction(Batch calls) {
    // Each further pass is a call of its own on the partial results. Nothing is launched until all
    // have their memory.
    std::list<Call> further;
    std::list<Value> partials;
    std::list<Call*> stages;
    std::vector<FoldPass> passes;
    acquire_outputs(calls);
    const Call& reduction = *calls.back();
    const runtime::Kernel& kernel = *reduction.kernel;
    const size_t results = reduction.writes().size();
    for (Fold fold = plan_fold(reduction);;) {
        const Entry& entry = reduce_entry(fold);
        require(entry);
        const size_t first_result = arguments_.planes.size() - results;
        if (fold.parts == 1) {
            for (size_t k = 0; k < results; k++) {
                arguments_.memory[first_result + k] =
                    memory_of(outputs_[outputs_.size() - results + k].buffer);
            }
            for (FoldPass& pass : passes) engine_.launch(*pass.module, pass.arguments, pass.grid);
            return engine_.launch(*entry.module, arguments_, fold.grid);
        }
        Arguments& arguments =
            passes.emplace_back(FoldPass{entry.module, arguments_, fold.grid}).arguments;
        Call& next = further.emplace_back(reduction);
        next.domain = fold.next_domain;
        next.region = runtime::Box::of(next.domain);
        for (size_t k = 0; k < results; k++) {
            Value& partial =
                partials.emplace_back(Value{reduction.writes()[k].value->scalar, next.domain});
            partial.buffer = engine_.pool->take(partial.bytes());
            arguments.memory[first_result + k] = memory_of(partial.buffer);
            for (uint32_t slot = 0; slot < kernel.reads; slot++) {
                const bool is_same =
                    kernel.ir.slots[slot].component == kernel.ir.slots[kernel.reads + k].component;
                if (is_same && codegen::gpu::is_folded(kernel.ir, slot))
                    next.operands[slot] = {&partial};
            }
        }
        bind({&stages.emplace_back(&next), 1});
        fold = codegen::gpu::plan_fold(fold.next_domain, fold.next_target, traits(kernel).commutes);
    }
}

std::vector<runtime::Pushed> Pointwise::compact(Call& call) {
    Call* const stage = &call;
    bind({&stage, 1});
    const Entry& entry = find_entry("c", [&](Entry& added) {
        added.compact = choose_compact_layout(chain_);
        return emit_compact(chain_, engine_.target(), added.compact);
    });
    require(entry);
    const std::vector<codegen::gpu::Vout>& vouts = entry.compact.vouts;
    std::vector<runtime::Pushed> pushed(vouts.size());
    const int64_t elements = runtime::count(call.domain);
    const auto collect = [&](int64_t capacity) {
        uint32_t buffer = codegen::gpu::kFirstPushedBuffer;
        for (runtime::Pushed& vout : pushed) vout.planes.clear();
        for (size_t k = 0; k < vouts.size(); k++) {
            for (const ir::Scalar scalar : call.kernel->ir.params[vouts[k].param].components) {
                arguments_.set_own(buffer++, pushed[k].planes.emplace_back(engine_.pool->take(
                                                 capacity * ir::size_of(scalar))));
            }
        }
        const Grid grid = compact_grid(entry.compact, elements, capacity);
        const BufferPtr progress = engine_.pool->take_zeros(progress_bytes(entry.compact, grid));
        arguments_.set_own(codegen::gpu::kProgressBuffer, progress);
        engine_.launch(*entry.module, arguments_, grid);
        const std::vector<uint64_t> totals = engine_.read_words(progress, 1 + vouts.size());
        for (size_t k = 0; k < vouts.size(); k++)
            pushed[k].count = static_cast<int64_t>(totals[1 + k]);
        return static_cast<int64_t>(*std::max_element(totals.begin() + 1, totals.end()));
    };

    // Guess the room, and run again if that was too little.
    int64_t capacity = 0;
    for (const codegen::gpu::Vout& vout : vouts)
        capacity = std::max(capacity, elements * vout.pushes);
    int64_t most = 0;
    try {
        most = collect(capacity);
    } catch (const runtime::OutOfMemory&) {
        most = collect(capacity = 0);
    }
    if (most > capacity) collect(capacity = most);
    for (size_t k = 0; k < vouts.size(); k++) {
        if (pushed[k].count >= capacity / 8) continue;
        // A small result should not keep all that room.
        const std::vector<ir::Scalar>& components =
            call.kernel->ir.params[vouts[k].param].components;
        for (size_t c = 0; c < components.size(); c++) {
            const size_t bytes = (pushed[k].count + 1) * ir::size_of(components[c]);
            BufferPtr smaller = engine_.pool->take(bytes);
            engine_.driver->copy(memory_of(smaller), memory_of(pushed[k].planes[c]), bytes);
            pushed[k].planes[c] = std::move(smaller);
        }
    }
    if (!call.writes().empty()) run({&stage, 1});
    return pushed;
}

}  // namespace freshet::devices::gpu
