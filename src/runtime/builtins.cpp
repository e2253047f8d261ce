#include "runtime/builtins.h"

#include <bit>
#include <limits>

#include "runtime/loader.h"

namespace freshet::images {
// From kernels/builtins.br.
extern const KernelImage copy1, copy2, copy4, copy8;
extern const KernelImage resize1, resize2, resize4, resize8;
extern const KernelImage resize_rows1, resize_rows2, resize_rows4, resize_rows8;
extern const KernelImage repeat1, repeat2, repeat4, repeat8;
extern const KernelImage spread1, spread2, spread4, spread8;
extern const KernelImage widen1, widen2, widen4, widen8;
extern const KernelImage narrow1, narrow2, narrow4, narrow8;
extern const KernelImage fold_rows;
}  // namespace freshet::images

namespace freshet::runtime {
namespace {

using State = Runtime::State;
using BySize = std::array<const KernelImage*, 4>;

constexpr BySize kCopy = {&images::copy1, &images::copy2, &images::copy4, &images::copy8};
constexpr BySize kResize = {&images::resize1, &images::resize2, &images::resize4, &images::resize8};
constexpr BySize kResizeRows = {&images::resize_rows1, &images::resize_rows2, &images::resize_rows4,
                                &images::resize_rows8};
constexpr BySize kRepeat = {&images::repeat1, &images::repeat2, &images::repeat4, &images::repeat8};
constexpr BySize kSpread = {&images::spread1, &images::spread2, &images::spread4, &images::spread8};
constexpr BySize kWiden = {&images::widen1, &images::widen2, &images::widen4, &images::widen8};
constexpr BySize kNarrow = {&images::narrow1, &images::narrow2, &images::narrow4, &images::narrow8};

constexpr size_t kMostResizeTables = 256;

const KernelImage& for_size(const BySize& images, const Value& value) {
    return *images[std::countr_zero(ir::size_of(value.scalar))];
}

const BySize& resize_kernels(int64_t from_width, int64_t to_width) {
    if (from_width == to_width) return kResizeRows;
    if (from_width == 1) return kSpread;
    if (std::max(from_width, to_width) > INT32_MAX) return kResize;
    return to_width == 2 * from_width ? kWiden : from_width == 2 * to_width ? kNarrow : kResize;
}

/// Queues a kernel whose reads are `reads`, in order, and that has one output.
HeldValue queue_builtin(State& state, const KernelImage& image, std::span<const Operand> reads,
                        const Extents& domain, const Operand& target = {},
                        std::vector<uint32_t> constants = {}) {
    const Extents& extents = target.base != nullptr ? target.base->extents : domain;
    HeldValue result = state.queue.make_value(reads[0].value->scalar, extents);
    Call* call = state.queue.make_call(load(image).general, domain);
    call->operands.assign(reads.begin(), reads.end());
    call->operands.push_back({result.get(), target.view, target.base});
    for (Operand& operand : call->operands) {
        if (operand.view != nullptr) operand.view = &call->views.emplace_back(*operand.view);
    }
    call->constants = std::move(constants);
    state.queue.push(call);
    state.planner.note_call(count(domain));
    return result;
}

/// A plane that is `length` long on `axis` and 1 on the others.
template <class Element>
HeldValue upload_line(State& state, int axis, int64_t length, const Element& element) {
    using T = decltype(element(0));
    std::vector<T> host(length);
    for (int64_t at = 0; at < length; at++) host[at] = element(at);
    Extents extents = kOneElement;
    extents[axis] = length;
    const ir::Scalar scalar = std::is_integral_v<T> ? ir::Scalar::I32 : ir::Scalar::F32;
    HeldValue line = state.queue.make_value(scalar, extents);
    const Transfer transfer{{{line.get(), 0}}, sizeof(T), Box::of(extents)};
    state.with_memory(line->bytes(), [&] { state.device->upload(transfer, host.data()); });
    return line;
}

int64_t resized_position(int64_t position, int64_t from, int64_t to) {
    return static_cast<int64_t>(static_cast<__int128>(position) * from / to);
}

Value* resize_table(State& state, int64_t from, int64_t to) {
    if (from > INT32_MAX) throw Error("an axis of more than 2^31 elements cannot be resized");
    if (from == 1) to = 1;  // gathers clamp
    auto found = state.resize_tables.find({from, to});
    if (found == state.resize_tables.end()) {
        HeldValue table = upload_line(state, 0, to, [&](int64_t at) {
            return static_cast<int32_t>(resized_position(at, from, to));
        });
        found = state.resize_tables.emplace(std::pair(from, to), std::move(table)).first;
    }
    return found->second.get();
}

HeldValue spread_line(State& state, HeldValue line, const Extents& to) {
    return line->extents == to ? std::move(line) : resize_plane(state, {line.get()}, to);
}

}  // namespace

HeldValue copy_plane(State& state, const Operand& from, Value* base, const Box& into) {
    return queue_builtin(state, for_size(kCopy, *from.value), {&from, 1}, from.box().extents(),
                         {nullptr, base != nullptr ? &into : nullptr, base});
}

HeldValue resize_plane(State& state, const Operand& from, const Extents& to) {
    const Extents extents = from.box().extents();
    if (extents == Extents{to[0], 1, 1, 1})
        return queue_builtin(state, for_size(kRepeat, *from.value), {&from, 1}, to);
    if (state.resize_tables.size() > kMostResizeTables) state.resize_tables.clear();
    const BySize& kernels = resize_kernels(extents[0], to[0]);
    std::array<Operand, 1 + kAxes> reads = {from};
    size_t count = 1;
    for (const int axis : {1, 2, 3, 0}) {
        if (axis == 0 && &kernels != &kResize) break;
        reads[count++] = {resize_table(state, extents[axis], to[axis])};
    }
    return queue_builtin(state, for_size(kernels, *from.value), {reads.data(), count}, to);
}

HeldValue position_plane(State& state, int axis, const Extents& from, const Extents& to) {
    const auto position = [&](int64_t at) {
        return static_cast<float>(resized_position(at, from[axis], to[axis]));
    };
    return spread_line(state, upload_line(state, axis, to[axis], position), to);
}

HeldValue iterator_plane(State& state, const Storage& iterator, size_t component) {
    const Ramp& ramp = iterator.ramps[component];
    const auto element = [&](int64_t at) { return ramp.lo + static_cast<float>(at) * ramp.step; };
    return spread_line(state, upload_line(state, ramp.axis, iterator.extents[ramp.axis], element),
                       iterator.extents);
}

HeldValue fold_into_rows(State& state, Value* line, const Extents& to) {
    if (ir::size_of(line->scalar) != sizeof(float) || count(to) > INT32_MAX) {
        throw Error("a vout of rank 2 needs 32-bit components and fewer than 2^31 elements");
    }
    const float padding =
        line->scalar == ir::Scalar::F32 ? std::numeric_limits<float>::infinity() : 0;
    const Operand from = {line};
    return queue_builtin(state, images::fold_rows, {&from, 1}, to, {},
                         {static_cast<uint32_t>(line->extents[0]), static_cast<uint32_t>(to[0]),
                          std::bit_cast<uint32_t>(padding)});
}

}  // namespace freshet::runtime
