// A schedule with memory.
#pragma once

#include "devices/cpu/fusion/schedule.h"

namespace freshet::cpu {

/// Allocates all that a schedule needs, and changes nothing else until it is told to.
class Binding {
public:
    Binding(Engine& engine, const Schedule& schedule);

    /// Null for a temporary of an element-wise schedule, which lives in the threads' scratch.
    PlaneBuffer* buffer(size_t store) const { return buffers_[store].get(); }
    /// Reads a store from another buffer with the same contents.
    void redirect(size_t store, size_t twin) { buffers_[store] = buffers_[twin]; }
    /// Makes coordinate c on the schedule's axis stand for `table[c]`.
    void set_row_table(size_t store, std::vector<int> table) { tables_[store] = std::move(table); }

    /// Makes `calls`. From here on the batch must run.
    void bind();
    /// Runs a box of one step through `planes`.
    void run(size_t step, const Plane* planes, const Box& box) const;
    /// Finishes the reductions, and gives the values that outlive the batch their buffers.
    void commit();

    std::vector<BoundCall> calls;  ///< By step.

private:
    Engine& engine_;
    const Schedule& schedule_;
    std::vector<std::shared_ptr<PlaneBuffer>> buffers_;
    std::vector<std::vector<int>> tables_;
    std::vector<std::unique_ptr<Reduction>> reductions_;  // by step
};

}  // namespace freshet::cpu
