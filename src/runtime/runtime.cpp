#include "runtime/runtime.h"

#include <fmt/format.h>

#include "runtime/builtins.h"
#include "runtime/state.h"

namespace freshet::runtime {

Runtime::Runtime(std::unique_ptr<Device> device, const Settings& settings)
    : state_(std::make_unique<State>(std::move(device), settings)) {}

Runtime::~Runtime() { report(); }

Device& Runtime::device() const { return *state_->device; }

void Runtime::finish() {
    const std::lock_guard lock(state_->mutex);
    state_->planner.compute_all("finish()");
    for (Storage* storage : state_->streams) {
        if (!storage->ramps.empty() || count(storage->extents) == 0) continue;
        for (size_t k = 0; k < storage->planes.size(); k++) state_->current(*storage, k);
    }
    state_->device->wait();
}

void Runtime::wait() {
    const std::lock_guard lock(state_->mutex);
    state_->planner.compute({}, "a wait");
    state_->device->wait();
}

void Runtime::report() {
    const std::lock_guard lock(state_->mutex);
    std::fputs(state_->planner.take_report().c_str(), stderr);
}

void Runtime::State::replace(Storage& storage, size_t component, Value* value) {
    Value* old = storage.planes[component];
    storage.planes[component] = value;
    if (value != nullptr) value->is_current = true;
    if (old == nullptr) return;
    if (value != nullptr) value->is_wanted = old->is_wanted;
    old->is_current = false;
    queue.release(old);
}

Value* Runtime::State::make_first_version(Storage& storage, size_t component) {
    try {
        if (storage.ramps.empty()) {
            HeldValue zeros =
                queue.make_value(storage.element.components[component].scalar, storage.extents);
            with_memory(zeros->bytes(), [&] { device->clear(*zeros); });
            replace(storage, component, zeros.release());
        } else {
            replace(storage, component, iterator_plane(*this, storage, component).release());
        }
    } catch (const OutOfMemory& error) {
        throw OutOfMemory(fmt::format("{}: {}", describe(storage.origin), error.what()));
    }
    return storage.planes[component];
}

}  // namespace freshet::runtime
