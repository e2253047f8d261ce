// Divides a batch among the ranks. Each computes its own slab of every result, and so also the
// edges of its neighbours' slabs in the earlier steps. Thus one exchange serves the whole batch.
#pragma once

#include <unordered_map>

#include "cluster/placement.h"
#include "runtime/graph.h"

namespace freshet::cluster {

/// One rank's part in a batch.
struct Share {
    /// What it needs of a value that exists before the batch.
    struct Need {
        runtime::Value* value;
        Span read;  ///< It may reach past the rank's window.
        Span kept;  ///< As the base of a partial write; within the window.
    };

    std::vector<runtime::Box> regions;  ///< By call; empty where it computes nothing.
    std::vector<Need> needs;
};

class Sharer {
public:
    explicit Sharer(const Spread& spread) : spread_(spread) {}

    /// The shares, by rank, of the longest run of first calls that fits the ranks' windows. If even
    /// the first call cannot be divided, there are none.
    std::vector<Share> divide(runtime::Batch batch);

private:
    std::vector<Share> try_dividing(runtime::Batch batch);
    std::optional<Share> find_share(runtime::Batch batch, int rank);
    Span span_read(const runtime::Call& call, uint32_t slot, const runtime::Box& region);

    Spread spread_;
    size_t last_length_ = 1;
    /// By read slot, a bit for each axis on which idle vector lanes may read outside the footprint.
    std::unordered_map<const runtime::Kernel*, std::vector<uint8_t>> strays_;
};

}  // namespace freshet::cluster
