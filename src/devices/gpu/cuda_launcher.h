// Starts kernels on a CUDA or HIP stream.
//
// Starting a kernel takes the host 3 µs or more, but a fifth of that as a node of a CUDA graph,
// even with new arguments. So brief launches are held back, and a run of functions that keeps
// coming is given a graph.
#pragma once

#include <map>
#include <vector>

#include "devices/gpu/cuda_api.h"

namespace freshet::devices::gpu::cuda {

/// The card must be current for each method.
class Launcher {
public:
    Launcher(const Api& api, Handle stream) : api_(api), stream_(stream) {}
    Launcher(const Launcher&) = delete;
    ~Launcher() { forget_graphs(); }

    void launch(const Launch& launch);
    /// Starts those that were held back. It must precede any other use of the stream.
    void flush();

private:
    /// A launch that owns its arguments.
    struct Node {
        Handle function = nullptr;
        unsigned blocks = 0;
        unsigned threads = 0;
        unsigned shared_bytes = 0;
        std::vector<Memory> buffers;
        std::vector<uint32_t> words;

        bool operator==(const Node&) const = default;
    };

    struct Graph {
        size_t forgone = 0;  ///< The launches that have gone without it.
        Handle model = nullptr;
        Handle executable = nullptr;
        std::vector<std::pair<Handle, Node>> nodes;  ///< As the executable has them.
    };

    KernelNode describe(Node& node);
    void start(Node& node);
    Graph& find_graph(std::span<const Node> run);
    bool build(Graph& graph, std::span<Node> run);
    bool replay(Graph& graph, std::span<Node> run);
    void destroy(Graph& graph) const;
    void forget_graphs();

    const Api& api_;
    Handle stream_;
    std::vector<Node> held_;  // the first `held_count_`; the rest are kept for their capacity
    size_t held_count_ = 0;
    double held_length_ = 0;
    std::map<std::vector<Handle>, Graph> graphs_;  // by their functions
    std::vector<Handle> functions_;
    std::vector<void*> arguments_;
};

}  // namespace freshet::devices::gpu::cuda
