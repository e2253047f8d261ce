#include "devices/gpu/cuda_launcher.h"

#include <climits>
#include <utility>

#include "runtime/error.h"

namespace freshet::devices::gpu::cuda {
namespace {

constexpr size_t kLongestRun = 16;
/// With more than this, the card had better start while the host goes on.
constexpr double kMostHeldLength = 0.45;
constexpr size_t kMostRuns = 512;
/// What building a graph costs, in the launches that it takes to win that back.
constexpr size_t kLaunchesForAGraph = 40;
constexpr size_t kLaunchesForANode = 4;

}  // namespace

void Launcher::launch(const Launch& launch) {
    if (launch.blocks > INT_MAX) throw runtime::Error("a call has too many elements for the card");
    const bool holds = launch.length < 1 && api_.dialect == Dialect::Cuda;
    if (!holds) flush();
    if (held_count_ == held_.size()) held_.emplace_back();
    Node& node = held_[held_count_];
    node.function = launch.function;
    node.blocks = launch.blocks;
    node.threads = launch.threads;
    node.shared_bytes = launch.shared_bytes;
    node.buffers.assign(launch.buffers.begin(), launch.buffers.end());
    node.words.assign(launch.words.begin(), launch.words.end());
    if (!holds) return start(node);
    held_length_ += launch.length;
    if (++held_count_ == kLongestRun || held_length_ > kMostHeldLength) flush();
}

void Launcher::flush() {
    if (held_count_ == 0) return;
    const std::span<Node> run = std::span(held_).first(std::exchange(held_count_, 0));
    held_length_ = 0;
    Graph& graph = find_graph(run);
    if (graph.forgone >= kLaunchesForAGraph + kLaunchesForANode * run.size()) {
        if ((graph.executable != nullptr || build(graph, run)) && replay(graph, run)) return;
        destroy(graph);  // Memory is short, or else the fault shows again below.
    }
    graph.forgone += run.size();
    try {
        for (Node& node : run) start(node);
    } catch (const runtime::OutOfMemory& error) {
        throw runtime::Error(error.what());  // It is too late to try the calls again.
    }
}

/// The result lasts until the next use.
KernelNode Launcher::describe(Node& node) {
    arguments_.clear();
    for (Memory& buffer : node.buffers) arguments_.push_back(&buffer);
    arguments_.push_back(node.words.data());
    return {node.function,     {node.blocks, 1, 1}, {node.threads, 1, 1},
            node.shared_bytes, arguments_.data(),   nullptr};
}

void Launcher::start(Node& node) {
    api_.check(api_.launch(node.function, node.blocks, 1, 1, node.threads, 1, 1, node.shared_bytes,
                           stream_, describe(node).arguments, nullptr),
               "start a kernel");
}

Launcher::Graph& Launcher::find_graph(std::span<const Node> run) {
    functions_.clear();
    for (const Node& node : run) functions_.push_back(node.function);
    if (graphs_.size() == kMostRuns && !graphs_.contains(functions_)) forget_graphs();
    return graphs_[functions_];
}

bool Launcher::build(Graph& graph, std::span<Node> run) {
    if (api_.create_graph(&graph.model, 0) != 0) return false;
    for (Node& node : run) {
        const KernelNode description = describe(node);
        const bool follows = !graph.nodes.empty();
        Handle added = nullptr;
        if (api_.add_node(&added, graph.model, follows ? &graph.nodes.back().first : nullptr,
                          follows ? 1 : 0, &description) != 0) {
            return false;
        }
        graph.nodes.emplace_back(added, node);
    }
    return api_.instantiate(&graph.executable, graph.model, nullptr, nullptr, 0) == 0;
}

bool Launcher::replay(Graph& graph, std::span<Node> run) {
    for (size_t k = 0; k < run.size(); k++) {
        auto& [handle, known] = graph.nodes[k];
        if (known == run[k]) continue;
        known = run[k];
        const KernelNode description = describe(known);
        if (api_.update_node(graph.executable, handle, &description) != 0) return false;
    }
    return api_.launch_graph(graph.executable, stream_) == 0;
}

// The driver keeps an executable until its launches have ended.
void Launcher::destroy(Graph& graph) const {
    if (graph.executable != nullptr) api_.destroy_executable(graph.executable);
    if (graph.model != nullptr) api_.destroy_graph(graph.model);
    graph = {};
}

void Launcher::forget_graphs() {
    for (auto& [functions, graph] : graphs_) destroy(graph);
    graphs_.clear();
}

}  // namespace freshet::devices::gpu::cuda
