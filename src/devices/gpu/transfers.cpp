#include "devices/gpu/transfers.h"

#include <omp.h>

#include <cstring>

#include "codegen/gpu/transfer.h"
#include "runtime/error.h"

namespace freshet::devices::gpu {
namespace {

using runtime::Box;
using runtime::Transfer;

constexpr size_t kBytesPerThread = size_t{256} << 10;
constexpr int kMostCopyThreads = 16;

std::vector<BufferPtr> planes_of(const Transfer& transfer) {
    std::vector<BufferPtr> planes;
    planes.reserve(transfer.components.size());
    for (const Transfer::Component& component : transfer.components)
        planes.push_back(component.value->buffer);
    return planes;
}

/// The element at which a box starts, if it is one run of its plane.
std::optional<int64_t> start_of_run(const Box& box, const Extents& extents) {
    int64_t start = 0;
    int64_t stride = 1;
    bool is_cut = false;
    for (int axis = 0; axis < runtime::kAxes; axis++) {
        const int64_t length = box.hi[axis] - box.lo[axis];
        if (is_cut && length > 1) return std::nullopt;
        is_cut = is_cut || length < extents[axis];
        start += box.lo[axis] * stride;
        stride *= extents[axis];
    }
    return start;
}

}  // namespace

void Transfers::copy_on_host(void* to, const void* from, size_t bytes) const {
    if (bytes < 4 * kBytesPerThread) {
        std::memcpy(to, from, bytes);
        return;
    }
    const int allowed =
        engine_.options.threads > 0 ? engine_.options.threads : omp_get_max_threads();
#pragma omp parallel for schedule(dynamic) num_threads(std::min(allowed, kMostCopyThreads))
    for (size_t at = 0; at < bytes; at += kBytesPerThread) {
        std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at,
                    std::min(kBytesPerThread, bytes - at));
    }
}

Transfers::Route Transfers::plan(const Transfer& transfer) {
    Route route{.elements = runtime::count(transfer.box.extents())};
    const size_t bytes = route.elements * transfer.element_bytes;
    const bool is_small =
        bytes <= kPieces * small_.piece_bytes && transfer.element_bytes <= small_.piece_bytes;
    Staging& staging = *(route.staging = is_small ? &small_ : &large_);
    if (transfer.element_bytes > staging.piece_bytes)
        throw runtime::Error("an element is too large for the GPU");
    if (staging.memory == nullptr) {
        staging.memory =
            static_cast<char*>(engine_.driver->allocate_pinned(kPieces * staging.piece_bytes));
    }
    route.step = std::min<int64_t>(route.elements, staging.piece_bytes / transfer.element_bytes);
    const Value& first = *transfer.components[0].value;
    const std::optional<int64_t> start = start_of_run(transfer.box, first.extents);
    if (start && transfer.components.size() == 1 &&
        transfer.element_bytes == ir::size_of(first.scalar)) {
        route.offset = *start * transfer.element_bytes;
    } else {
        route.interleaved = engine_.pool->take(route.step * transfer.element_bytes);
    }
    return route;
}

void Transfers::interleave(const Transfer& transfer, std::span<const BufferPtr> planes,
                           bool is_upload, const Route& route, int64_t first) {
    for (size_t done = 0; done < planes.size(); done += codegen::gpu::kTransferPlanes) {
        Arguments arguments{transfer.box.extents()};
        Chain chain;
        start_chain(chain, arguments.domain);
        std::vector<size_t> offsets;
        bool is_aligned = true;
        for (size_t k = done; k < std::min(planes.size(), done + codegen::gpu::kTransferPlanes);
             k++) {
            const Transfer::Component& component = transfer.components[k];
            const bool is_whole = transfer.box == Box::of(component.value->extents);
            arguments.planes.push_back({component.value, is_whole ? nullptr : &transfer.box});
            arguments.memory.push_back(memory_of(planes[k]));
            codegen::gpu::Plane& plane =
                add_plane(chain, arguments.domain, arguments.planes.back());
            plane.is_computed = plane.is_stored = is_upload;
            offsets.push_back(component.offset);
            is_aligned =
                is_aligned &&
                (component.offset | transfer.element_bytes) % ir::size_of(plane.scalar) == 0;
        }
        // What the kernel does not use must not make it a new one.
        chain.alignment = 1;
        if (!chain.planes[0].is_view) chain.rank = 1;
        std::string key(1, static_cast<char>(is_aligned));
        append_key(key, chain);
        Module*& module = kernels_[key];
        if (module == nullptr)
            module = &engine_.modules.find(emit_transfer(chain, engine_.target(), is_aligned));
        engine_.modules.require(*module);
        arguments.set_own(codegen::gpu::kInterleavedBuffer, route.interleaved);
        engine_.launch(
            *module, arguments,
            codegen::gpu::transfer_grid(first, std::min(route.step, route.elements - first),
                                        transfer.element_bytes, offsets));
    }
}

void Transfers::interleave(const Transfer& transfer, const BufferPtr& into) {
    const int64_t elements = runtime::count(transfer.box.extents());
    interleave(transfer, planes_of(transfer), false,
               {.elements = elements, .step = elements, .interleaved = into}, 0);
}

void Transfers::upload(const Transfer& transfer, const void* host) {
    Driver& driver = *engine_.driver;
    const Route route = plan(transfer);
    Staging& staging = *route.staging;
    std::vector<BufferPtr> planes;
    planes.reserve(transfer.components.size());
    for (const Transfer::Component& component : transfer.components) {
        planes.push_back(engine_.pool->take(component.value->bytes()));
    }
    for (int64_t first = 0; first < route.elements; first += route.step) {
        const size_t offset = first * transfer.element_bytes;
        const size_t bytes = std::min(route.step, route.elements - first) * transfer.element_bytes;
        const size_t turn = staging.turn++;
        driver.await(staging.mark(turn));
        copy_on_host(staging.piece(turn), static_cast<const char*>(host) + offset, bytes);
        driver.write(memory_of(route.interleaved ? route.interleaved : planes[0]),
                     route.interleaved ? 0 : offset, staging.piece(turn), bytes);
        driver.mark(staging.mark(turn));
        if (route.interleaved) interleave(transfer, planes, true, route, first);
    }
    for (size_t k = 0; k < planes.size(); k++)
        transfer.components[k].value->buffer = std::move(planes[k]);
}

void Transfers::download(const Transfer& transfer, void* host) {
    Driver& driver = *engine_.driver;
    const Route route = plan(transfer);
    const Staging& staging = *route.staging;
    const std::vector<BufferPtr> planes = planes_of(transfer);
    size_t covered = 0;
    for (const Transfer::Component& component : transfer.components) {
        covered += ir::size_of(component.value->scalar);
    }
    const size_t step_bytes = route.step * transfer.element_bytes;
    const size_t all_bytes = route.elements * transfer.element_bytes;
    // A struct's padding reaches the host as zeros.
    if (covered < transfer.element_bytes) driver.clear(memory_of(route.interleaved), step_bytes);

    const int64_t pieces = divide_up(route.elements, route.step);
    const auto bytes_of = [&](int64_t piece) {
        return std::min(step_bytes, all_bytes - piece * step_bytes);
    };
    for (int64_t asked = 0, taken = 0; taken < pieces; taken++) {
        for (; asked < std::min(pieces, taken + kPieces); asked++) {
            if (route.interleaved) interleave(transfer, planes, false, route, asked * route.step);
            driver.read(staging.piece(asked),
                        memory_of(route.interleaved ? route.interleaved : planes[0]),
                        route.interleaved ? 0 : route.offset + asked * step_bytes, bytes_of(asked));
            if (asked + 1 < pieces) driver.mark(staging.mark(asked));
        }
        if (taken + 1 < pieces) {
            driver.await(staging.mark(taken));
        } else {
            engine_.wait();
        }
        copy_on_host(static_cast<char*>(host) + taken * step_bytes, staging.piece(taken),
                     bytes_of(taken));
    }
}

}  // namespace freshet::devices::gpu
