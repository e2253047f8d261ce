#include "gpu/scenes.h"

#include <array>
#include <climits>
#include <cmath>
#include <cstring>

namespace freshet::gpu_test {
namespace {

using ir::Scalar;
using Int3 = std::array<int, 3>;

Extents line(int64_t length) { return {length, 1, 1, 1}; }

/// Every pair of `values`, as two streams.
template <class T>
std::pair<Stream, Stream> all_pairs(Stage& stage, Scalar scalar, const std::vector<T>& values) {
    std::vector<T> first;
    std::vector<T> second;
    for (const T a : values) {
        first.insert(first.end(), values.size(), a);
        second.insert(second.end(), values.begin(), values.end());
    }
    std::pair streams = {stage.zeros(line(std::ssize(first)), scalar),
                         stage.zeros(line(std::ssize(first)), scalar)};
    streams.first.read_from_host(first.data());
    streams.second.read_from_host(second.data());
    return streams;
}

}  // namespace

Stream Stage::zeros(const Extents& extents, Scalar scalar, size_t width) const {
    runtime::Element element{.bytes = width * ir::size_of(scalar)};
    for (size_t k = 0; k < width; k++)
        element.components.push_back({scalar, k * ir::size_of(scalar)});
    return {runtime, element, extents[2] > 1 ? 3 : extents[1] > 1 ? 2 : 1, extents};
}

Stream Stage::noise(const Extents& extents, Scalar scalar, size_t width) {
    Stream stream = zeros(extents, scalar, width);
    std::vector<uint32_t> words(runtime::count(extents) * stream.element().bytes / 4 + 1);
    for (uint32_t& word : words) {
        word = random_();
        const float real = static_cast<float>(word >> 8) / (1 << 23) - 1;
        if (scalar == Scalar::F32) std::memcpy(&word, &real, sizeof real);
    }
    stream.read_from_host(words.data());
    return stream;
}

void Stage::record(const Stream& stream) {
    const size_t start = transcript.size();
    transcript.resize(start + runtime::count(stream.extents()) * stream.element().bytes);
    stream.write_to_host(transcript.data() + start);
}

void clamped_stencils(Stage& stage, const Extents& extents) {
    const Stream u = stage.noise(extents);
    const Stream gain = stage.noise(extents);
    const Stream profile = stage.noise(line(40));
    const Stream other = stage.noise(line(50));
    for (int step = 0; step < 4; step++) {
        Stage::call(images::gpu_star, u, gain, profile, other, profile,
                    0.1F * static_cast<float>(step + 1), u);
    }
    stage.record(u);
}

void periodic_stencils(Stage& stage, const Extents& extents) {
    Stream u = stage.noise(extents);
    Stream before = stage.noise(extents);
    const Int3 size = {static_cast<int>(extents[0]), static_cast<int>(extents[1]),
                       static_cast<int>(extents[2])};
    for (int step = 0; step < 4; step++) {
        Stage::call(images::gpu_ring, u, before, size, before);
        std::swap(u, before);
    }
    stage.runtime->finish();
    stage.record(u);
    stage.record(before);
}

void mixed_stencils(Stage& stage, const Extents& extents) {
    const Stream u = stage.noise(extents);
    const Stream bytes = stage.noise(extents, Scalar::U8);
    {
        const Stream exact = stage.zeros(extents, Scalar::F64);
        Stage::call(images::gpu_blur, u, 2, Int3{1, 0, 0}, u);
        Stage::call(images::gpu_split, u, bytes, bytes, exact);
        Stage::call(images::gpu_join, bytes, exact, u);
        Stage::call(images::gpu_blur, u, 1, Int3{1, 1, 1}, u);
    }
    stage.runtime->finish();
    stage.record(u);
    stage.record(bytes);
}

void steps_on_views(Stage& stage, const Extents& extents) {
    const Stream u = stage.noise(extents), gain = stage.noise(extents);
    const Stream profile = stage.noise(line(40));
    const int64_t nx = extents[0], ny = extents[1];
    const auto part = [](const Stream& stream, int64_t x, int64_t y, int64_t width,
                         int64_t height) {
        return stream.domain({{x, y, 0, 0}, {x + width, y + height, 1, 1}});
    };
    for (int step = 0; step < 2; step++) {
        Stage::call(images::gpu_star, part(u, 1, 0, nx - 2, ny - 1),
                    part(gain, 2, 1, nx - 3, ny - 2), part(profile, 3, 0, 30, 1), profile, profile,
                    0.3F, part(u, 1, 1, nx - 3, ny - 2));
        part(u, 0, 0, nx, 1).assign(part(u, 0, ny - 2, nx, 1));
        part(u, nx - 1, 0, 1, ny).assign(part(u, 1, 0, 1, ny));
        const Stream source = part(u, 17, 9, 1, 1);
        Stage::call(images::gpu_axpy, 0.5F, source, source, source);
    }
    stage.record(u);
}

void staggered_steps(Stage& stage, const Extents& extents) {
    const auto shortened = [&](int64_t x, int64_t y, int64_t z) {
        return stage.noise(
            {extents[0] - x, extents[1] - y, std::max<int64_t>(extents[2] - z, 1), 1});
    };
    const Stream whole = stage.noise(extents), profile = stage.noise(line(40));
    const Stream narrow = shortened(extents[0] % 4 == 0 ? 0 : 1, 0, 1), low = shortened(0, 2, 0);
    const Int3 size = {static_cast<int>(extents[0]), static_cast<int>(extents[1] - 2),
                       static_cast<int>(extents[2])};
    for (int step = 0; step < 2; step++) {
        Stage::call(images::gpu_star, whole, narrow, profile, profile, profile, 0.3F, narrow);
        Stage::call(images::gpu_star, narrow, low, profile, profile, profile, 0.2F, low);
        const Stream source = low.domain({{17, 9, 0, 0}, {18, 10, 1, 1}});
        Stage::call(images::gpu_axpy, 0.5F, source, source, source);
        Stage::call(images::gpu_ring, low, whole, size, whole);
    }
    stage.runtime->finish();
    for (const Stream& stream : {whole, narrow, low}) stage.record(stream);
}

void probed_stencils(Stage& stage, const Extents& extents) {
    const Stream u = stage.noise(extents);
    const Stream gain = stage.noise(extents);
    const Stream profile = stage.noise(line(40));
    for (int step = 0; step < 2; step++) {
        Stage::call(images::gpu_star, u, gain, profile, profile, profile, 0.5F, u);
        Stage::call(images::gpu_axpy, 0.5F, u, gain, u);
    }
    stage.record(u.domain({{301, 203, 0, 0}, {302, 204, 1, 1}}));
}

void recorded_stencils(Stage& stage, const Extents& extents) {
    const Stream u = stage.noise(extents), gain = stage.noise(extents);
    const Stream profile = stage.noise(line(40));
    const Stream record = stage.noise({5, 13, 1, 1});
    for (int step = 0; step < 12; step++) {
        Stage::call(images::gpu_star, u, gain, profile, profile, profile, 0.5F, u);
        record.domain({{0, step, 0, 0}, {5, step + 1, 1, 1}})
            .assign(u.domain({{301, 203, 0, 0}, {306, 204, 1, 1}}));
    }
    stage.runtime->finish();
    stage.record(record);
    stage.record(u);
}

void arithmetic_corners(Stage& stage, const Extents& /*extents*/) {
    const auto [a, b] = all_pairs<float>(
        stage, Scalar::F32, {0, -0.0F, 1e-40F, 0.1F, -3, 7.7F, 3e9F, -5e9F, INFINITY, NAN});
    const auto [i, j] =
        all_pairs<int>(stage, Scalar::I32, {0, 1, -1, 7, -7, 31, 33, 1 << 20, INT_MAX, INT_MIN});
    const Stream reals = stage.zeros(a.extents(), Scalar::F32, 4);
    const Stream wholes = stage.zeros(a.extents(), Scalar::I32, 4);
    Stage::call(images::gpu_corners, a, b, i, j, reals, wholes);
    std::vector<float> host(4 * a.extents()[0]);
    reals.write_to_host(host.data());
    for (float& value : host) value = std::isnan(value) ? NAN : value;
    reals.read_from_host(host.data());
    stage.record(reals);
    stage.record(wholes);
    const Stream hits = stage.zeros(a.extents(), Scalar::I32, 3);
    for (const float c : {0.0F, 1.0F, -4.0F, NAN}) {
        Stage::call(images::gpu_slabs, a, b, c, hits);
        stage.record(hits);
    }
}

void loops_over_records(Stage& stage, const Extents& extents) {
    const Stream bodies = stage.noise(line(30), Scalar::F32, 4);
    const Stream pull = stage.zeros(extents, Scalar::F32, 2);
    // The input is stretched, by a kernel that takes floats for integers.
    Stage::call(images::gpu_attract, stage.noise({extents[0] / 2, 7, 1, 1}), bodies, 25, pull);
    stage.record(pull);
    const Stream twisted = stage.noise(extents);
    // A table's interleaved copy serves again, but only until the table changes.
    const Stream table = stage.noise(line(90), Scalar::F32, 2);
    for (int turn = 0; turn < 3; turn++) {
        if (turn == 2) table.assign(stage.noise(line(90), Scalar::F32, 2));
        Stage::call(images::gpu_twist, twisted, table, 3, twisted);
        stage.record(twisted);
    }
}

void ordered_reductions(Stage& stage, const Extents& extents) {
    const Stream maps = stage.noise(extents, Scalar::I32, 2);
    std::vector<Extents> targets = {runtime::kOneElement};
    for (int axis = 0; axis < 3; axis++) {
        if (extents[axis] == 1 || extents[axis] == runtime::count(extents)) continue;
        targets.push_back(extents);
        targets.back()[axis] = 1;
    }
    if (extents[0] % 8 == 0 && extents[1] % 2 == 0) targets.push_back({2, 2, 1, 1});
    for (const Extents& target : targets) {
        const Stream result = stage.zeros(target, Scalar::I32, 2);
        Stage::call(images::gpu_compose, maps, result);
        stage.record(result);
    }
}

void scatters(Stage& stage, const Extents& extents) {
    const int length = static_cast<int>(runtime::count(extents) / 32 * 32);
    const Stream table = stage.noise(line(length), Scalar::I32);
    Stage::call(images::gpu_place, stage.noise(line(length), Scalar::I32), length / 3, table);
    stage.record(table);
    // From its third time on, a call that has no collisions is run as such.
    for (int turn = 0; turn < 8; turn++) {
        Stage::call(images::gpu_fold, turn % 2 == 0 ? 7 * length : 5, table);
        stage.record(table);
    }
    const Stream reversed = stage.zeros(line(length));
    Stage::call(images::gpu_reverse, stage.noise(line(length)), reversed);
    stage.record(reversed);
}

void repeated_scatters(Stage& stage, const Extents& extents) {
    const int length = static_cast<int>(extents[0]);
    const Stream slots = stage.zeros(extents, Scalar::I32);
    const Stream table = stage.zeros(extents, Scalar::I32);
    const auto place = [&](int modulus) {
        for (int turn = 0; turn < 3; turn++) {
            Stage::call(images::gpu_place, slots, modulus, table);
            stage.runtime->finish();
        }
        stage.record(table);
    };
    Stage::call(images::gpu_fold, length, slots);
    place(length);
    // The same memory, with indices that now collide.
    Stage::call(images::gpu_fold, length / 2, slots);
    place(length);
    Stage::call(images::gpu_fold, length, slots);
    place(length);
    place(length / 3);
}

void many_small_calls(Stage& stage, const Extents& extents) {
    const Stream x = stage.noise(extents), y = stage.noise(extents);
    const Stream shorter = stage.noise(line(extents[0] / 3));
    for (int step = 0; step < 300; step++) {
        for (int k = 0; k < (step % 3 == 0 ? 20 : 2); k++) {
            const Stream& target = (step + k) % 5 == 0 ? shorter : y;
            Stage::call(images::gpu_axpy, step * -0.001F, target, &target == &y ? x : shorter,
                        target);
        }
        stage.record(step % 2 == 0 ? y : shorter);
    }
}

void vouts(Stage& stage, const Extents& extents) {
    const Stream values = stage.noise(line(runtime::count(extents)));
    const Stream kept = stage.zeros(line(1));
    const Stream pairs = stage.zeros(line(1), Scalar::F32, 2);
    std::vector<Stream> results;
    for (const float floor : {0.0F, 0.99F, 2.0F}) {
        const runtime::Argument arguments[] = {
            {.stream = &values}, {.constant = &floor}, {.stream = &kept}, {.stream = &pairs}};
        runtime::call(images::gpu_keep, arguments, {.vouts = &results});
    }
    const runtime::Argument arguments[] = {{.stream = &values}, {.stream = &kept}};
    runtime::call(images::gpu_repeat, arguments, {.vouts = &results});
    for (const Stream& result : results) stage.record(result);
}

void views_of_structs(Stage& stage, const Extents& extents) {
    runtime::Box inner = runtime::Box::of(extents);
    inner.lo[0] = 1;
    inner.hi[1] = (extents[1] + 1) / 2;
    const Stream wide = stage.noise(extents, Scalar::I16, 9);
    const std::vector<short> sevens(9 * runtime::count(inner.extents()), 7);
    stage.record(wide.domain(inner));
    wide.domain(inner).read_from_host(sevens.data());
    stage.record(wide);

    const Stream x = stage.noise(extents);
    runtime::Box shifted = inner;
    shifted.lo[0]--;
    shifted.hi[0]--;
    Stage::call(images::gpu_axpy, 2.0F, x.domain(shifted), x.domain(inner), x.domain(inner));
    stage.record(x);
}

void chain_into_sum(Stage& stage, const Extents& extents) {
    const Stream x = stage.noise(extents);
    const Stream y = stage.noise(extents);
    const Stream profile = stage.noise(line(40));
    const Stream t = stage.zeros(extents);
    const Stream sum = stage.zeros(runtime::kOneElement);
    Stage::call(images::gpu_star, x, y, profile, profile, profile, 0.5F, t);
    Stage::call(images::gpu_axpy, 3.0F, t, y, y);
    Stage::call(images::gpu_axpy, 0.7F, y, t, t);
    Stage::call(images::gpu_sum, t, sum);
    stage.record(sum);
    stage.record(y);
}

}  // namespace freshet::gpu_test
