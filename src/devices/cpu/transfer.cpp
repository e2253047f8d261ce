#include "devices/cpu/transfer.h"

#include <cstring>

#include "devices/cpu/team.h"

namespace freshet::cpu {
namespace {

using runtime::Transfer;

constexpr int64_t kTaskBytes = 256 << 10;
/// Interleaved elements are taken in runs that stay in the first-level cache.
constexpr int64_t kRunBytes = 8 << 10;

using Mover = void (*)(char* plane, char* host, int64_t count, int64_t stride);

/// With a `kComponents` other than 0 the stride is known, and the compiler can use vectors.
template <bool kToPlane, size_t kSize, size_t kComponents>
void move_scalars(char* __restrict plane, char* __restrict host, int64_t count, int64_t stride) {
    if constexpr (kComponents == 1) {
        std::memcpy(kToPlane ? plane : host, kToPlane ? host : plane, count * kSize);
    } else {
        if (kComponents != 0) stride = kComponents * kSize;
#pragma omp simd
        for (int64_t k = 0; k < count; k++) {
            char* ours = plane + k * kSize;
            char* theirs = host + k * stride;
            std::memcpy(kToPlane ? ours : theirs, kToPlane ? theirs : ours, kSize);
        }
    }
}

template <bool kToPlane, size_t kSize>
Mover mover_for_size(size_t stride) {
    if (stride == kSize) return move_scalars<kToPlane, kSize, 1>;
    if (stride == 2 * kSize) return move_scalars<kToPlane, kSize, 2>;
    if (stride == 4 * kSize) return move_scalars<kToPlane, kSize, 4>;
    return move_scalars<kToPlane, kSize, 0>;
}

template <bool kToPlane>
Mover mover_for(size_t size, size_t stride) {
    switch (size) {
        case 1: return mover_for_size<kToPlane, 1>(stride);
        case 2: return mover_for_size<kToPlane, 2>(stride);
        case 4: return mover_for_size<kToPlane, 4>(stride);
        default: return mover_for_size<kToPlane, 8>(stride);
    }
}

/// How many elements of the box, in row-major order, follow each other in every plane.
int64_t contiguous_elements(const Transfer& transfer) {
    const Extents size = transfer.box.extents();
    int64_t elements = size[0];
    for (int axis = 1; axis < kAxes; elements *= size[axis++]) {
        for (const Transfer::Component& part : transfer.components) {
            const Extents& strides = PlaneBuffer::of(*part.value).strides;
            if (strides[axis] != elements * strides[0]) return elements;
        }
    }
    return elements;
}

template <bool kToPlane>
void move_elements(const Transfer& transfer, char* host, int threads) {
    const Extents size = transfer.box.extents();
    const auto stride = static_cast<int64_t>(transfer.element_bytes);
    const int64_t total = runtime::count(size);
    const int64_t contiguous = contiguous_elements(transfer);
    const int64_t share = std::max(kTaskBytes / stride, total / (int64_t{4} * threads)) + 1;
    const int64_t longest = transfer.components.size() == 1 ? share : kRunBytes / stride + 1;
    for_each_task(threads, (total + share - 1) / share, [&](int64_t task, int /*thread*/) {
        const int64_t end = std::min(total, (task + 1) * share);
        for (int64_t first = task * share, count = 0; first < end; first += count) {
            count = std::min({longest, end - first, contiguous - first % contiguous});
            Extents at = transfer.box.lo;
            int64_t rest = first;
            for (int axis = 0; rest > 0; rest /= size[axis++]) at[axis] += rest % size[axis];
            for (const Transfer::Component& part : transfer.components) {
                mover_for<kToPlane>(ir::size_of(part.value->scalar), stride)(
                    PlaneBuffer::of(*part.value).at(at), host + first * stride + part.offset, count,
                    stride);
            }
        }
    });
}

}  // namespace

void copy_to_planes(const Transfer& transfer, const void* host, int threads) {
    move_elements<true>(transfer, const_cast<char*>(static_cast<const char*>(host)), threads);
}

void copy_from_planes(const Transfer& transfer, void* host, int threads) {
    move_elements<false>(transfer, static_cast<char*>(host), threads);
}

void copy_buffer(PlaneBuffer& to, const PlaneBuffer* from, int threads) {
    const auto total = static_cast<int64_t>(to.bytes());
    const int64_t share = std::max(kTaskBytes, total / threads + 1);
    for_each_task(threads, (total + share - 1) / share, [&](int64_t task, int /*thread*/) {
        const int64_t first = task * share;
        const int64_t bytes = std::min(share, total - first);
        if (from != nullptr) {
            std::memcpy(to.at({}) + first, from->at({}) + first, bytes);
        } else {
            std::memset(to.at({}) + first, 0, bytes);
        }
    });
}

}  // namespace freshet::cpu
