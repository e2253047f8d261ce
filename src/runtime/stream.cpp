#include "runtime/stream.h"

#include <fmt/format.h>

#include "runtime/builtins.h"
#include "runtime/state.h"

namespace freshet::runtime {
namespace {

/// More than any machine holds, and far from overflowing a count of bytes.
constexpr double kMostElements = 0x1p48;

/// Copies `contents`, which has the stream's extents, to the stream's part of one plane.
void store_plane(Runtime::State& state, const Stream& stream, size_t component,
                 const Operand& contents) {
    Value* base = stream.is_view() ? state.current(stream.storage(), component) : nullptr;
    state.replace(stream.storage(), component,
                  copy_plane(state, contents, base, stream.box()).release());
}

void copy_component(const Stream& from, size_t source, const Stream& to, size_t target) {
    if (to.is_empty()) return;
    Runtime::State& state = to.runtime().state();
    const std::lock_guard lock(state.mutex);
    state.stop_iterating(to.storage());
    const Operand contents = {state.current(from.storage(), source), from.view()};
    store_plane(state, to, target, contents);
}

}  // namespace

std::string describe(const Origin& origin) {
    std::string text =
        origin.name != nullptr ? fmt::format("stream '{}'", origin.name) : "a stream";
    if (origin.file != nullptr) text += fmt::format(" ({}:{})", origin.file, origin.line);
    return text;
}

std::string describe(int rank, const Extents& extents) {
    return fmt::format("<{}>", fmt::join(extents.rend() - rank, extents.rend(), ", "));
}

void Runtime::State::stop_iterating(Storage& storage) {
    if (storage.ramps.empty()) return;
    for (size_t k = 0; k < storage.planes.size(); k++) current(storage, k);
    storage.ramps.clear();
}

Storage::~Storage() {
    if (!runtime) return;
    Runtime::State& state = runtime->state();
    const std::lock_guard lock(state.mutex);
    state.streams.erase(this);
    for (size_t k = 0; k < planes.size(); k++) state.replace(*this, k, nullptr);
}

Stream::Stream(std::shared_ptr<Runtime> runtime, Element element, int rank, const Extents& extents,
               Origin origin)
    : runtime_(runtime.get()),
      extents_(extents),
      storage_(std::make_shared<Storage>()),
      box_(Box::of(extents)) {
    if (rank < 1 || rank > kAxes) {
        throw Error(
            fmt::format("{} has rank {}, but must have 1 to 4", runtime::describe(origin), rank));
    }
    double elements = 1;
    for (const int64_t extent : extents)
        elements *= static_cast<double>(std::max<int64_t>(extent, 1));
    const bool is_negative = *std::min_element(extents.begin(), extents.end()) < 0;
    if (is_negative || elements > kMostElements) {
        throw Error(fmt::format("{} cannot have the shape {}: {}", runtime::describe(origin),
                                runtime::describe(rank, extents),
                                is_negative ? "an extent is negative" : "it is too large"));
    }
    storage_->planes.resize(element.components.size());
    is_empty_ = count(extents) == 0;
    planes_ = storage_->planes.data();
    first_scalar_ = element.components.at(0).scalar;
    storage_->element = std::move(element);
    storage_->extents = extents;
    storage_->rank = rank;
    storage_->origin = origin;
    storage_->runtime = std::move(runtime);
    Runtime::State& state = storage_->runtime->state();
    const std::lock_guard lock(state.mutex);
    state.streams.insert(storage_.get());
}

Stream Stream::iterator(std::shared_ptr<Runtime> runtime, std::vector<Ramp> ramps, int rank,
                        const Extents& extents, Origin origin) {
    Element element;
    for (; element.components.size() < ramps.size(); element.bytes += sizeof(float)) {
        element.components.push_back({ir::Scalar::F32, element.bytes});
    }
    Stream stream(std::move(runtime), std::move(element), rank, extents, origin);
    for (size_t k = 0; k < ramps.size(); k++) {
        ramps[k].axis = rank == 1 ? 0 : static_cast<int>(k);
        ramps[k].step = (ramps[k].hi - ramps[k].lo) / static_cast<float>(extents[ramps[k].axis]);
    }
    const std::lock_guard lock(stream.runtime().state().mutex);
    stream.storage_->ramps = std::move(ramps);
    return stream;
}

std::string Stream::describe() const { return runtime::describe(storage_->origin); }

Stream Stream::domain(const Box& box) const {
    Stream view = *this;
    for (int axis = 0; axis < kAxes; axis++) {
        if (box.lo[axis] < 0 || box.lo[axis] > box.hi[axis] || box.hi[axis] > extents_[axis]) {
            throw Error(
                fmt::format("a domain from {} to {} on axis {} does not lie within {}, of shape {}",
                            box.lo[axis], box.hi[axis], "xyzw"[axis], describe(),
                            runtime::describe(rank(), extents_)));
        }
        view.box_.lo[axis] = box_.lo[axis] + box.lo[axis];
        view.box_.hi[axis] = box_.lo[axis] + box.hi[axis];
    }
    view.extents_ = box.extents();
    view.is_empty_ = box.empty();
    view.is_view_ = view.box_ != Box::of(storage_->extents);
    return view;
}

void Stream::read_from_host(const void* host) const {
    if (is_empty_) return;
    if (host == nullptr) throw Error(fmt::format("{} is read from a null pointer", describe()));
    Runtime::State& state = runtime().state();
    const std::lock_guard lock(state.mutex);
    state.stop_iterating(*storage_);
    std::vector<HeldValue> fresh;
    Transfer transfer{{}, element().bytes, Box::of(extents_)};
    for (const Element::Component& component : element().components) {
        fresh.push_back(state.queue.make_value(component.scalar, extents_));
        transfer.components.push_back({fresh.back().get(), component.offset});
    }
    for (size_t k = 0; k < fresh.size() && !is_view_; k++) {
        // The old contents go first, so that their memory can take the new.
        fresh[k]->is_wanted = storage_->planes[k] != nullptr && storage_->planes[k]->is_wanted;
        state.replace(*storage_, k, nullptr);
    }
    try {
        state.with_memory(count(extents_) * element().bytes,
                          [&] { state.planner.upload(transfer, host, storage_->origin); });
    } catch (const OutOfMemory& error) {
        throw OutOfMemory(fmt::format("{}: {}", describe(), error.what()));
    }
    for (size_t k = 0; k < fresh.size(); k++) {
        if (is_view_) {
            store_plane(state, *this, k, {fresh[k].get()});
        } else {
            state.replace(*storage_, k, fresh[k].release());
        }
    }
}

void Stream::write_to_host(void* host) const {
    if (is_empty_) return;
    if (host == nullptr) throw Error(fmt::format("{} is written to a null pointer", describe()));
    Runtime::State& state = runtime().state();
    const std::lock_guard lock(state.mutex);
    Transfer transfer{{}, element().bytes, box_};
    for (size_t k = 0; k < storage_->planes.size(); k++) {
        transfer.components.push_back(
            {state.current(*storage_, k), element().components[k].offset});
    }
    state.planner.download(transfer, host, storage_->origin);
}

void Stream::assign(const Stream& from) const {
    const auto is_alike = [](const Element::Component& a, const Element::Component& b) {
        return a.scalar == b.scalar && a.offset == b.offset;
    };
    const std::vector<Element::Component>& ours = element().components;
    const std::vector<Element::Component>& theirs = from.element().components;
    if (from.extents_ != extents_ ||
        !std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), is_alike)) {
        throw Error(fmt::format("{} cannot be copied to {}: their shapes or elements differ",
                                from.describe(), describe()));
    }
    if (is_empty_) return;
    if (&from.runtime() != &runtime()) {
        std::vector<char> host(count(extents_) * std::max(element().bytes, from.element().bytes));
        from.write_to_host(host.data());
        return read_from_host(host.data());
    }
    for (size_t k = 0; k < ours.size(); k++) copy_component(from, k, *this, k);
}

Stream Stream::component(size_t index) const {
    const ir::Scalar scalar = element().components[index].scalar;
    Stream single(storage_->runtime, {{{scalar, 0}}, ir::size_of(scalar)}, rank(), extents_,
                  storage_->origin);
    copy_component(*this, index, single, 0);
    return single;
}

void Stream::assign_component(size_t index, const Stream& from) const {
    copy_component(from, 0, *this, index);
}

}  // namespace freshet::runtime
