#include "devices/cpu/folder.h"

#include <pthread.h>

#include <bit>
#include <cstring>
#include <map>
#include <mutex>

#include "ir/analysis.h"
#include "ir/rounding.h"

namespace freshet::cpu {

namespace {

constexpr int64_t kWide = 32;     // columns in the first fold of a piece that commutes
constexpr int64_t kLongRun = 16;  // elements in each run of the first fold of one that does not

using Quad = uint32_t __attribute__((vector_size(16), aligned(4), may_alias));

/// Transposes four runs of 32-bit elements whose length is 2 or a multiple of 4.
void transpose_four(const uint32_t* from, int64_t length, uint32_t* to, int64_t pitch) {
    const auto in = [&](int64_t at) -> Quad { return *reinterpret_cast<const Quad*>(from + at); };
    const auto split = [&](int64_t even_row, int64_t odd_row, Quad a, Quad b) {
        *reinterpret_cast<Quad*>(to + even_row * pitch) = __builtin_shufflevector(a, b, 0, 2, 4, 6);
        *reinterpret_cast<Quad*>(to + odd_row * pitch) = __builtin_shufflevector(a, b, 1, 3, 5, 7);
    };
    if (length == 2) return split(0, 1, in(0), in(4));
    for (int64_t k = 0; k < length; k += 4) {
        const Quad a = in(k), b = in(length + k), c = in(2 * length + k), d = in(3 * length + k);
        split(k, k + 1, __builtin_shufflevector(a, b, 0, 1, 4, 5),
              __builtin_shufflevector(c, d, 0, 1, 4, 5));
        split(k + 2, k + 3, __builtin_shufflevector(a, b, 2, 3, 6, 7),
              __builtin_shufflevector(c, d, 2, 3, 6, 7));
    }
}

/// Turns `count` runs of `length` elements into `length` rows of `count`.
template <class Element>
void transpose(const char* source, int64_t length, int64_t count, char* target) {
    const auto* from = reinterpret_cast<const Element*>(source);
    auto* to = reinterpret_cast<Element*>(target);
    int64_t done = 0;
    if constexpr (sizeof(Element) == 4) {
        for (; (length == 2 || length % 4 == 0) && done + 4 <= count; done += 4) {
            transpose_four(from + done * length, length, to + done, count);
        }
    }
    for (int64_t k = 0; k < length && done < count; k++) {
#pragma GCC unroll 4
        for (int64_t run = done; run < count; run++) to[k * count + run] = from[run * length + k];
    }
}

}  // namespace

Fold::Fold(const runtime::Kernel& kernel) : commutes(ir::commutes(kernel.ir)) {
    for (uint32_t index = 0; index < kernel.ir.slots.size(); index++) {
        const ir::Slot& slot = kernel.ir.slots[index];
        const ir::ParamKind kind = kernel.ir.params[slot.param].kind;
        if (kind != ir::ParamKind::Input && kind != ir::ParamKind::Reduce) continue;
        components.resize(std::max<size_t>(components.size(), slot.component + 1));
        Component& component = components[slot.component];
        component.size = static_cast<int64_t>(ir::size_of(kernel.ir.scalar(index)));
        (kind == ir::ParamKind::Input ? component.input
         : slot.written               ? component.output
                                      : component.accumulator) = index;
    }
}

const Fold& Fold::of(const runtime::Kernel& kernel) {
    // Never destroyed, since a reduction may run while the program exits.
    static auto& mutex = *new std::mutex;
    static auto& folds = *new std::map<const runtime::Kernel*, Fold>;
    const std::lock_guard lock(mutex);
    return folds.try_emplace(&kernel, kernel).first->second;
}

Folder& Folder::prepare(const BoundCall& bound, const Fold& fold, const Plane* planes) {
    // Unlike a thread_local, this is freed when its thread ends but not by exit().
    static const pthread_key_t key = [] {
        pthread_key_t made{};
        pthread_key_create(&made, [](void* own) { delete static_cast<Folder*>(own); });
        return made;
    }();
    if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new Folder);
    Folder& folder = *static_cast<Folder*>(pthread_getspecific(key));
    folder.fold_ = &fold;
    folder.bound_ = &bound;
    folder.is_fed = false;
    const size_t slots = bound.reducer->operands.size();
    folder.planes_.resize(slots);
    if (slots > 3 * fold.components.size()) std::copy_n(planes, slots, folder.planes_.begin());
    folder.launch_ = {folder.planes_.data(),
                      bound.reducer->constants.data(),
                      {},
                      {1, 1, 1, 1},
                      bound.fault,
                      nullptr};

    constexpr size_t kRoom = kMostElements * sizeof(double) + kPlaneMargin + 64;
    const size_t count = fold.components.size();
    if (folder.source.size() != count) {
        folder.memory_.resize((4 * count + 1) * kRoom);
        folder.strides.resize(count);
        for (Run* run : {&folder.source, &folder.target, &folder.staging, &folder.transposed_,
                         &folder.halfway_})
            run->resize(count);
    }
    char* next = folder.memory_.data() + kPlaneMargin +
                 (-reinterpret_cast<uintptr_t>(folder.memory_.data()) & 63);
    for (size_t c = 0; c < count; c++, next += 4 * kRoom) {
        folder.target[c] = next;
        folder.staging[c] = next + kRoom;
        folder.transposed_[c] = next + 2 * kRoom;
        folder.halfway_[c] = next + 3 * kRoom;
    }
    return folder;
}

void Folder::call(const Stretch& from, int64_t row_stride, int64_t rows, int64_t width,
                  const Stretch& to, int64_t count) {
    if (width == 0) return;
    if (is_fed && &from.run == &source)
        return call_compound(from.offset, row_stride, rows, width, to, count);
    for (size_t c = 0; c < source.size(); c++) {
        const Fold::Component& component = fold_->components[c];
        const auto bytes = [&](int64_t distance) {
            return distance != 0 ? distance * component.size : strides[c];
        };
        for (const uint32_t slot : {component.input, component.accumulator}) {
            planes_[slot].base = from.run[c] + from.offset * component.size;
            planes_[slot].stride[1] = bytes(row_stride);
            planes_[slot].stride[2] = bytes(from.spacing);
        }
        const Plane& input = planes_[component.input];
        Plane& output = planes_[component.output];
        output.base = to.run[c] + to.offset * component.size;
        output.stride[2] = bytes(to.spacing);
        for (int64_t k = 0; rows == 1 && k < count; k++) {
            std::memcpy(output.base + k * output.stride[2], input.base + k * input.stride[2],
                        width * component.size);
        }
    }
    launch_.hi[0] = width;
    launch_.hi[1] = rows;
    launch_.hi[2] = count;
    if (rows > 1) bound_->reducer_entry(launch_);
}

void Folder::call_compound(int64_t offset, int64_t row_stride, int64_t rows, int64_t width,
                           const Stretch& to, int64_t count) {
    const uint32_t reads = bound_->call->kernel->reads;
    for (uint32_t slot = 0; slot < reads; slot++) {
        feeds[slot].base += offset * feeds[slot].stride[0];
        feeds[slot].stride[1] = row_stride * feeds[slot].stride[0];
    }
    for (size_t c = 0; c < source.size(); c++) {
        const Fold::Component& component = fold_->components[c];
        Plane& output = feeds[reads + component.output - bound_->reducer->kernel->reads];
        output.base = to.run[c] + to.offset * component.size;
        output.stride[2] = to.spacing * component.size;
    }
    Launch launch = bound_->launch({{}, {width, rows, count, 1}});
    launch.planes = feeds.data();
    bound_->entry(launch);
    for (uint32_t slot = 0; slot < reads; slot++)
        feeds[slot].base -= offset * feeds[slot].stride[0];
}

/// Folds the elements whose numbers are equal modulo `width`, which is a power of two.
void Folder::fold_across(const Stretch& from, int64_t length, int64_t width, const Stretch& to,
                         int64_t count) {
    const int64_t rows = length >> std::countr_zero<uint64_t>(width);
    const int64_t rest = length - rows * width;
    if (rest > 0) call(from, width, rows + 1, rest, to, count);
    if (rows > 0) call(from + rest, width, rows, width - rest, to + rest, count);
}

/// Folds runs of `length` elements, of which the last may be shorter.
void Folder::fold_along(const Run& from, int64_t total, int64_t length, const Run& to) {
    const int64_t count = total / length;
    for (size_t c = 0; c < from.size(); c++) {
        switch (fold_->components[c].size) {
            case 1: transpose<uint8_t>(from[c], length, count, transposed_[c]); break;
            case 2: transpose<uint16_t>(from[c], length, count, transposed_[c]); break;
            case 4: transpose<uint32_t>(from[c], length, count, transposed_[c]); break;
            default: transpose<uint64_t>(from[c], length, count, transposed_[c]);
        }
    }
    call({transposed_}, count, length, count, {to});
    if (total % length != 0) call({from, count * length}, 1, total % length, 1, {to, count});
}

void Folder::fold_rows(int64_t rows, int64_t width) { call({source}, 0, rows, width, {target}); }

void Folder::fold_runs(int64_t length, int64_t count) {
    fold_along(source, length * count, length, target);
}

void Folder::fold_pieces(int64_t length, int64_t count, int64_t spacing) {
    if (fold_->commutes) {
        const Stretch results = {target, 0, spacing};
        if (length < 4 * kWide) return fold_across({source}, length, kPartials, results, count);
        fold_across({source}, length, kWide, {halfway_, 0, kWide}, count);
        return fold_across({halfway_, 0, kWide}, kWide, kPartials, results, count);
    }
    const bool is_long = length > kLongRun * kPartials;
    for (; count > 0; count--) {
        fold_along(source, length, kLongRun, is_long ? halfway_ : target);
        if (is_long) fold_along(halfway_, divide_up(length, kLongRun), kPartials, target);
        for (size_t c = 0; c < source.size(); c++) {
            source[c] += strides[c];
            target[c] += spacing * fold_->components[c].size;
        }
    }
}

int64_t Folder::partials(const Fold& fold, int64_t length) {
    static_assert(Reduction::kPiece == kLongRun * kPartials * kPartials);
    if (fold.commutes) return std::min(length, kPartials);
    return divide_up(length, length <= kLongRun * kPartials ? kLongRun : kLongRun * kPartials);
}

}  // namespace freshet::cpu
