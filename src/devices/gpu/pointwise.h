// Runs any single call, and chains of calls that read each other only at their own position.
#pragma once

#include "codegen/gpu/compact.h"
#include "codegen/gpu/map.h"
#include "codegen/gpu/reduce.h"
#include "devices/gpu/numbering.h"
#include "devices/gpu/owners.h"
#include "devices/gpu/records.h"
#include "runtime/collisions.h"

namespace freshet::devices::gpu {

class Pointwise {
public:
    Pointwise(Engine& engine, Transfers& transfers)
        : engine_(engine), records_(engine, transfers), owners_(*engine.pool) {}

    /// The kernel for a chain, which need not be compiled yet. Its calls are maps over one whole
    /// domain, with no views, but the last may be a reduction.
    Module& module_for(Batch calls);

    /// Runs a single call, leaving out its pushes, or a chain.
    void run(Batch calls);

    /// As in runtime::Device.
    std::vector<runtime::Pushed> compact(Call& call);

private:
    using ScatterPass = codegen::gpu::ScatterPass;

    struct Entry {
        Module* module = nullptr;
        codegen::gpu::MapLayout map;
        codegen::gpu::CompactLayout compact;
    };

    const Traits& traits(const runtime::Kernel& kernel) { return engine_.traits.of(kernel); }
    void bind(Batch calls);
    template <class Emit>
    Entry& find_entry(std::string_view variant, Emit emit);
    Entry& map_entry(ScatterPass pass);
    Entry& reduce_entry(const codegen::gpu::Fold& fold);
    codegen::gpu::Fold plan_fold(const Call& call);
    void require(const Entry& entry);

    void acquire_outputs(Batch calls);
    void commit_outputs();
    void run_map(Batch calls);
    void run_scatter(const Call& call);
    bool launch_scatter(const Call& call, std::initializer_list<ScatterPass> passes, bool asks);
    void run_reduction(Batch calls);

    Engine& engine_;
    Records records_;
    Owners owners_;
    std::unordered_map<std::string, Entry> entries_;
    runtime::CollisionLog collisions_;

    // The calls that are bound; kept for their capacity.
    Numbering numbering_;
    Chain chain_;
    Arguments arguments_;
    std::string key_;
    std::vector<Value*> donors_;
    struct Output {
        Value* value;
        BufferPtr buffer;
        Value* donor;
    };
    std::vector<Output> outputs_;
};

}  // namespace freshet::devices::gpu
