#include "api/places.h"

#include <fmt/core.h>

#include "api/state.h"

namespace freshet::images {
extern const KernelImage index_round, index_least, index_most;
extern const KernelImage fetch_uchar, fetch_ushort, fetch_uint, fetch_float, fetch_double;
}  // namespace freshet::images

namespace freshet::api {
namespace {

using runtime::Stream;

/// By ir::Scalar.
constexpr const KernelImage* kFetch[] = {
    &images::fetch_uchar, &images::fetch_uchar, &images::fetch_ushort, &images::fetch_ushort,
    &images::fetch_uint,  &images::fetch_uint,  &images::fetch_float,  &images::fetch_double};

Stream whole_numbers(const Stream& index, size_t axis) {
    const ir::Scalar scalar = index.element().components[axis].scalar;
    if (scalar == ir::Scalar::I32 || scalar == ir::Scalar::U32) return index.component(axis);
    if (scalar != ir::Scalar::F32) {
        throw runtime::Error(fmt::format("{} must hold floats or ints", index.describe()));
    }
    Stream rounded = stream_like(index, layout_of<int>().element);
    call_on(images::index_round, index.component(axis), rounded);
    return rounded;
}

void check_bounds(const Stream& at, const Stream& indexed, int axis) {
    if (at.is_empty()) return;
    const Stream least(at.storage().runtime, at.element(), 1, runtime::kOneElement);
    const Stream most = stream_like(least, at.element());
    call_on(images::index_least, at, least);
    call_on(images::index_most, at, most);
    for (const Stream& extreme : {least, most}) {
        int index = 0;
        extreme.write_to_host(&index);
        if (index >= 0 && index < indexed.extents()[axis]) continue;
        throw runtime::Error(
            fmt::format("{} is outside {}, whose extent on {} is {}",
                        index == INT32_MIN ? "a huge or NaN index" : fmt::format("index {}", index),
                        indexed.describe(), "xyzw"[axis], indexed.extents()[axis]));
    }
}

}  // namespace

Places::Places(const Stream& index, const Stream& indexed) : indexed_(indexed) {
    for (int axis = 0; axis < indexed.rank(); axis++) {
        if (axis < std::ssize(index.element().components)) {
            check_bounds(axes_.emplace_back(whole_numbers(index, axis)), indexed, axis);
        } else if (indexed.extents()[axis] != 1) {
            throw runtime::Error(fmt::format("{} needs indices of {} components",
                                             indexed.describe(), indexed.rank()));
        }
    }
}

Stream Places::fetch() const {
    // A gather clamps, so any index serves for an axis that is missing.
    const auto on = [&](size_t axis) { return axes_[std::min(axis, axes_.size() - 1)]; };
    Stream fetched = stream_like(axes_[0], indexed_.element());
    for (size_t k = 0; k < indexed_.element().components.size(); k++) {
        const Stream from = indexed_.component(k);
        const Stream plane = stream_like(fetched, from.element());
        call_on(*kFetch[static_cast<int>(from.element().components[0].scalar)], from, on(0), on(1),
                on(2), on(3), plane);
        fetched.assign_component(k, plane);
    }
    return fetched;
}

std::vector<size_t> Places::offsets() const {
    std::vector<size_t> offsets(runtime::count(axes_[0].extents()));
    std::vector<int> at(offsets.size());
    for (size_t axis = axes_.size(); axis-- > 0;) {
        axes_[axis].write_to_host(at.data());
        for (size_t i = 0; i < at.size(); i++) {
            offsets[i] = offsets[i] * indexed_.extents()[axis] + at[i];
        }
    }
    return offsets;
}

}  // namespace freshet::api
