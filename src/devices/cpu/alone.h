// Runs one call by itself.
#pragma once

#include "devices/cpu/engine.h"

namespace freshet::cpu {

class LoneRunner {
public:
    explicit LoneRunner(Engine& engine) : engine_(engine) {}

    /// Gives what the call pushed, if it has vouts. Values that die at it lose their buffers.
    std::vector<runtime::Pushed> run(const runtime::Call& call);

private:
    void bind(const runtime::Call& call);
    void run_map(const runtime::Call& call);

    Engine& engine_;
    BoundCall bound_;
    runtime::CollisionLog collisions_;
    std::vector<runtime::Value*> donors_;
    std::vector<std::shared_ptr<runtime::Buffer>> outputs_;
};

/// Whether the call can treat its domain as one long row: its rows are short, so they are stored
/// without padding, and it cannot tell.
bool can_flatten(const runtime::Call& call, const Traits& traits);
/// Makes the planes of such a call one long row.
void flatten(std::span<Plane> planes);

/// Part `index` of `box`, cut along one axis into `parts` nearly equal parts.
Box slice_of(Box box, int64_t index, int64_t parts);

}  // namespace freshet::cpu
