// The inside of a Runtime, for the files that implement streams and calls.
#pragma once

#include <map>
#include <mutex>
#include <unordered_set>

#include "runtime/planner.h"
#include "runtime/runtime.h"

namespace freshet::runtime {

struct Runtime::State {
    State(std::unique_ptr<Device> opened, const Settings& settings)
        : device(std::move(opened)), planner(*device, queue, settings) {}

    /// The current version of a plane, made if the stream has never been written.
    Value* current(Storage& storage, size_t component) {
        Value* value = storage.planes[component];
        return value != nullptr ? value : make_first_version(storage, component);
    }
    /// Makes `value` the current version; the stream takes over one reference.
    void replace(Storage& storage, size_t component, Value* value);

    /// Turns an iterator into a plain stream, before it is written.
    void stop_iterating(Storage& storage);

    /// Runs `allocate`, which fills values outside the queue; again, after emptying the queue, if
    /// memory is short.
    template <class Allocate>
    void with_memory(size_t bytes, const Allocate& allocate) {
        planner.note_allocation(bytes);
        try {
            allocate();
        } catch (const OutOfMemory&) {
            planner.compute_all("want of memory");
            allocate();
        }
    }

    /// Guards all of this, and the planes of every stream.
    std::recursive_mutex mutex;
    std::unique_ptr<Device> device;
    Queue queue;
    Planner planner;
    std::unordered_set<Storage*> streams;
    /// For resizing: the position read for each position written, by the two extents.
    std::map<std::pair<int64_t, int64_t>, HeldValue> resize_tables;
    /// Reused by every call, to spare it allocations.
    std::vector<Operand> scratch_operands;
    std::vector<uint32_t> scratch_constants;

private:
    Value* make_first_version(Storage& storage, size_t component);
};

}  // namespace freshet::runtime
