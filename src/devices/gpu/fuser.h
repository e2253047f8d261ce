// Runs the first calls of a batch, fused if that pays and their kernel is ready.
//
// Choices are kept in a tree with a level for each call, whose branches are told apart by all that
// a choice depends on. So a time loop finds its kernel at the cost of a few words for each
// argument.
#pragma once

#include "devices/gpu/plans.h"
#include "devices/gpu/pointwise.h"
#include "devices/gpu/readings.h"
#include "devices/gpu/widening.h"

namespace freshet::devices::gpu {

class Fuser {
public:
    Fuser(Engine& engine, Pointwise& pointwise);

    /// As in runtime::Device.
    runtime::Progress run(Batch batch, bool may_wait);

private:
    /// A plan, and what has become of it.
    struct Step : Plan {
        std::string key;
        double forgone_seconds = 0;  ///< What it would have saved so far.
        Module* module = nullptr;
        int rests = 0;  ///< Turns to stay unfused, since memory was short.
    };

    struct Node {
        std::vector<uint32_t> words;
        std::vector<std::unique_ptr<Node>> children;  ///< The latest first.
        std::unique_ptr<Step> whatever_follows;
        std::unique_ptr<Step> if_nothing_joins;
    };

    Node& descend(Node& node, const Call& call);
    std::unique_ptr<Step>* find_step(bool may_wait);
    std::unique_ptr<Step> make_step(Batch calls, bool is_complete);
    Window window(Batch calls, bool is_complete);
    codegen::gpu::StencilChoices stencil_choices(const Call& first);
    void make_module(Step& step, Batch calls);
    bool is_ready(Step& step, Batch calls);
    bool has_spilled(const Step& step, Batch calls) const;
    void run_stencil(const Step& step, Batch calls);
    runtime::Progress run_unfused(Batch calls, const char* reason);

    Engine& engine_;
    Pointwise& pointwise_;
    Readings readings_;
    Plans plans_;
    Node root_;
    size_t nodes_ = 0;
    size_t last_seen_ = 0;  // calls, to find the latest step that is not at an end
    std::optional<codegen::gpu::StencilLayout> only_layout_;
    /// By a chain's first kernel: the registers that its stencils may plan for, once one has
    /// spilled.
    std::unordered_map<uint32_t, double> most_pressure_;
    /// The seconds that may yet go into choosing and writing kernels. Running calls earns more.
    double allowance_;
    runtime::Progress unfused_;  ///< The rest of a chain that is running call by call.

    // The calls that have been looked at; kept for their capacity.
    Batch given_;
    WidenedCalls calls_;
    Numbering numbering_;
    std::vector<Node*> path_;
    std::vector<KnownReading*> known_;
    std::vector<const codegen::gpu::Reading*> read_;
    std::vector<uint32_t> words_;
    Arguments arguments_;
    std::vector<BufferPtr> outputs_;
};

}  // namespace freshet::devices::gpu
