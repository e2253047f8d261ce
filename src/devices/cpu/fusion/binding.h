// A schedule with memory.
#pragma once

#include "devices/cpu/fusion/prefetch.h"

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

    /// Makes the planes. From here on the batch must run. Only whole rows can be prefetched.
    void bind(bool has_whole_rows);
    std::span<const Plane> planes(size_t step) const {
        return {planes_[step], calls_[step].call->operands.size()};
    }
    const Prefetch& prefetch(size_t step) const { return prefetches_[step]; }
    /// Runs a box of one step through `planes`. `next` is the corner of what it should prefetch.
    [[gnu::always_inline]] void run(size_t step, const Plane* planes, const Box& box,
                                    const Extents& next) const {
        if (reductions_[step]) return reductions_[step]->add(planes, Box(box));
        Launch launch = calls_[step].launch(box);
        launch.planes = planes;
        if (prefetches_[step].buffer != nullptr)
            prefetches_[step].aim(launch, next, runtime::count(box.extents()));
        calls_[step].entry(launch);
    }
    /// Finishes the reductions, and gives the values that outlive the batch their buffers.
    void commit();

private:
    std::vector<Plane> planes_of(const Step& step) const;

    std::vector<BoundCall> calls_;  // by step
    Engine& engine_;
    const Schedule& schedule_;
    std::vector<std::shared_ptr<PlaneBuffer>> buffers_;
    std::vector<std::vector<int>> tables_;
    std::vector<const Plane*> planes_;                    // by step
    std::vector<Prefetch> prefetches_;                    // by step
    std::vector<std::unique_ptr<Reduction>> reductions_;  // by step
};

}  // namespace freshet::cpu
