// streamGatherOp and streamScatterOp. Where positions can see one another's updates, the host
// takes them in order; the rest stays on the device.
#include <fmt/core.h>

#include <cstring>

#include "api/context.h"
#include "api/places.h"

namespace freshet::api {
namespace {

using runtime::Stream;
using Operation = void (*)(::brook::stream, ::brook::stream);

/// The contents of a stream, on the host.
struct Elements {
    const State& state;
    size_t bytes = state.layout.element.bytes;
    std::vector<char> data = state.download();

    char* operator[](size_t i) { return &data[i * bytes]; }
    void upload() const { state.stream.read_from_host(data.data()); }
};

const KernelImage& kernel_behind(Operation op) {
    const KernelImage* image = nullptr;
    Context& mine = Context::mine();
    mine.captured = &image;
    if (op) op({}, {});
    mine.captured = nullptr;
    if (!image) throw runtime::Error("the operation is not a reduce kernel");
    return *image;
}

/// Folds each of `values` into the same position of `into`, by reducing a stack of the two.
void fold(const KernelImage& op, const Stream& into, const Stream& values) {
    const auto layer = [](const Stream& stream, int64_t w) {
        runtime::Box box = runtime::Box::of(stream.extents());
        box.lo[3] = w;
        box.hi[3] = w + 1;
        return stream.domain(box);
    };
    runtime::Extents extents = into.extents();
    extents[3] = 2;
    const bool is_target_first = runtime::kernel_of(op).ir.params[0].kind == ir::ParamKind::Reduce;
    for (int64_t w = 0; w < into.extents()[3]; w++) {
        const Stream stack(into.storage().runtime, into.element(), runtime::kAxes, extents);
        const Stream target = layer(into, w);
        layer(stack, 0).assign(target);
        layer(stack, 1).assign(layer(values, w));
        is_target_first ? call_on(op, target, stack) : call_on(op, stack, target);
    }
}

// Positions that read different elements are independent, so round r serves the r-th reader of
// every element at once.
void gather_and_fold(Elements dst, const Places& places, Elements src, const KernelImage& op) {
    const std::vector<size_t> offsets = places.offsets();
    std::vector<size_t> readers(src.data.size() / src.bytes);
    std::vector<std::vector<size_t>> rounds;
    for (size_t i = 0; i < offsets.size(); i++) {
        const size_t round = readers[offsets[i]]++;
        if (round == rounds.size()) rounds.emplace_back();
        rounds[round].push_back(i);
    }
    const runtime::Storage& model = dst.state.stream.storage();
    std::vector<char> packed;
    for (const std::vector<size_t>& round : rounds) {
        packed.resize(round.size() * src.bytes);
        for (size_t k = 0; k < round.size(); k++) {
            std::memcpy(dst[round[k]], src[offsets[round[k]]], src.bytes);
            std::memcpy(&packed[k * src.bytes], dst[round[k]], src.bytes);
        }
        const Stream read(model.runtime, model.element, 1, {std::ssize(round), 1, 1, 1});
        read.read_from_host(packed.data());
        fold(op, read, read);
        read.write_to_host(packed.data());
        for (size_t k = 0; k < round.size(); k++) {
            std::memcpy(src[offsets[round[k]]], &packed[k * src.bytes], src.bytes);
        }
    }
    src.upload();
    dst.upload();
}

/// Sets each component of `element` to `combine` of it and the same component of `other`.
template <class Combine>
void update(const Layout& layout, char* element, const char* other, const Combine& combine) {
    for (size_t k = 0; k < layout.units.size(); k++) {
        if (layout.units[k] != 1) throw runtime::Error("fixed-point streams take no arithmetic");
        const runtime::Element::Component& part = layout.element.components[k];
        with_type(part.scalar, [&]<class T>(T own) {
            T operand{};
            std::memcpy(&own, element + part.offset, sizeof own);
            std::memcpy(&operand, other + part.offset, sizeof operand);
            using Wrapping = std::conditional_t<std::is_integral_v<T>, uint32_t, T>;
            own =
                static_cast<T>(combine(static_cast<Wrapping>(own), static_cast<Wrapping>(operand)));
            std::memcpy(element + part.offset, &own, sizeof own);
        });
    }
}

void gather_and_count(Elements dst, const Places& places, Elements src) {
    const std::vector<size_t> offsets = places.offsets();
    for (size_t i = 0; i < offsets.size(); i++) {
        std::memcpy(dst[i], src[offsets[i]], src.bytes);
        update(src.state.layout, src[offsets[i]], dst[i], [](auto a, auto) { return a + 1; });
    }
    src.upload();
    dst.upload();
}

void scatter(Elements data, const Places& places, Elements target, ScatterOp op) {
    const std::vector<size_t> offsets = places.offsets();
    for (size_t i = 0; i < offsets.size(); i++) {
        char* element = target[offsets[i]];
        switch (op) {
            case ScatterOp::Assign: std::memcpy(element, data[i], data.bytes); break;
            case ScatterOp::Add: update(data.state.layout, element, data[i], std::plus()); break;
            case ScatterOp::Multiply:
                update(data.state.layout, element, data[i], std::multiplies());
                break;
        }
    }
    target.upload();
}

/// Checks the arguments, and calls `work(walked, places, indexed)`. Faults get the call's name.
template <class Work>
void run_indexed(const char* name, const ::brook::stream& first, const ::brook::stream& second,
                 const ::brook::stream& third, const Work& work) {
    const State& walked = state_of(first, name);
    const Stream& index = state_of(second, name).stream;
    const State& indexed = state_of(third, name);
    try {
        if (&walked.layout != &indexed.layout) {
            throw runtime::Error(fmt::format("{} and {} have different elements",
                                             walked.stream.describe(), indexed.stream.describe()));
        }
        if (index.extents() != walked.stream.extents()) {
            throw runtime::Error(fmt::format("{} and {} differ in shape", index.describe(),
                                             walked.stream.describe()));
        }
        work(walked, Places(index, indexed.stream), indexed);
    } catch (const runtime::Error& error) {
        throw runtime::Error(fmt::format("{}: {}", name, error.what()));
    }
}

}  // namespace
}  // namespace freshet::api

namespace api = freshet::api;
using api::Places;
using api::run_indexed;
using api::State;

void streamGatherOp(const brook::stream& dst, const brook::stream& index, const brook::stream& src,
                    api::Operation op) {
    run_indexed("streamGatherOp", dst, index, src,
                [&](const State& to, const Places& places, const State& from) {
                    api::gather_and_fold({to}, places, {from}, api::kernel_behind(op));
                });
}

void streamScatterOp(const brook::stream& dst, const brook::stream& index, const brook::stream& src,
                     api::Operation op) {
    run_indexed("streamScatterOp", dst, index, src,
                [&](const State& to, const Places& places, const State& /*from*/) {
                    api::fold(api::kernel_behind(op), to.stream, places.fetch());
                });
}

void streamGatherOp(const brook::stream& dst, const brook::stream& index, const brook::stream& src,
                    api::GatherOp op) {
    run_indexed("streamGatherOp", dst, index, src,
                [&](const State& to, const Places& places, const State& from) {
                    if (op == STREAM_GATHER_FETCH) return to.stream.assign(places.fetch());
                    api::gather_and_count({to}, places, {from});
                });
}

void streamScatterOp(const brook::stream& data, const brook::stream& index,
                     const brook::stream& target, api::ScatterOp op) {
    run_indexed("streamScatterOp", data, index, target,
                [&](const State& from, const Places& places, const State& to) {
                    api::scatter({from}, places, {to}, op);
                });
}
