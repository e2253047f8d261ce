// streamGatherOp and streamScatterOp. Both run in order and check each index, so the host moves
// the elements; the operation itself is the user's kernel, reducing each row of a stream of pairs.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "api/context.h"

namespace freshet::api {
namespace {

using Operation = void (*)(::brook::stream, ::brook::stream);

/// The contents of a stream, on the host.
struct Elements {
    const State& state;
    size_t bytes = state.layout.element.bytes;
    std::vector<char> data = state.download();

    char* operator[](size_t i) { return &data[i * bytes]; }
    void upload() const {
        if (!data.empty()) state.stream.read_from_host(data.data());
    }
};

class IndexedOperation {
public:
    IndexedOperation(const char* name, const ::brook::stream& dst, const ::brook::stream& index,
                     const ::brook::stream& src, Operation op)
        : name_(name), dst_{state_of(dst, name)}, src_{state_of(src, name)} {
        if (&dst_.state.layout != &src_.state.layout) {
            fail(fmt::format("{} and {} have different elements", dst_.state.stream.describe(),
                             src_.state.stream.describe()));
        }
        find_places(state_of(index, name));
        Context& mine = Context::mine();
        mine.captured = &image_;
        if (op) op({}, {});
        mine.captured = nullptr;
        if (!image_) fail("the operation is not a reduce kernel");
    }

    void scatter() {
        std::vector<Pair> pairs;
        pairs.reserve(places_.size());
        for (size_t i = 0; i < places_.size(); i++) pairs.push_back({dst_[i], src_[places_[i]]});
        fold(pairs);
        dst_.upload();
    }

    // Positions that read different elements are independent, so round r serves the r-th reader
    // of every element at once.
    void gather() {
        std::vector<size_t> readers(src_.data.size() / src_.bytes);
        std::vector<std::vector<size_t>> rounds;
        for (size_t i = 0; i < places_.size(); i++) {
            const size_t round = readers[places_[i]]++;
            if (round == rounds.size()) rounds.emplace_back();
            rounds[round].push_back(i);
        }
        for (const std::vector<size_t>& round : rounds) {
            std::vector<Pair> pairs;
            for (const size_t i : round) {
                char* element = src_[places_[i]];
                std::memcpy(dst_[i], element, dst_.bytes);
                pairs.push_back({element, element});
            }
            fold(pairs);
        }
        src_.upload();
        dst_.upload();
    }

private:
    struct Pair {
        char* accumulator;
        const char* value;
    };

    [[noreturn]] void fail(const std::string& message) const {
        throw runtime::Error(fmt::format("{}: {}", name_, message));
    }

    void find_places(const State& index) {
        const runtime::Stream& source = src_.state.stream;
        if (index.stream.extents() != dst_.state.stream.extents()) {
            fail(fmt::format("{} and {} differ in shape", index.stream.describe(),
                             dst_.state.stream.describe()));
        }
        Elements indices{index};
        const int lanes = static_cast<int>(index.layout.units.size());
        places_.resize(runtime::count(index.stream.extents()));
        for (size_t i = 0; i < places_.size(); i++) {
            for (int axis = source.rank() - 1; axis >= 0; axis--) {
                const int64_t extent = source.extents()[axis];
                if (axis >= lanes && extent == 1) continue;
                if (axis >= lanes) {
                    fail(fmt::format("{} needs indices of {} components", source.describe(),
                                     source.rank()));
                }
                const double given = read_component(index.layout, indices[i], axis);
                const double at = std::floor(given + 0.5);
                if (!(at >= 0 && at < static_cast<double>(extent))) {
                    fail(fmt::format("index {} is outside {}, whose extent on {} is {}", given,
                                     source.describe(), "xyzw"[axis], extent));
                }
                places_[i] = places_[i] * extent + static_cast<size_t>(at);
            }
        }
    }

    void fold(const std::vector<Pair>& pairs) const {
        if (pairs.empty()) return;
        const size_t bytes = dst_.bytes;
        std::vector<char> host;
        host.reserve(2 * pairs.size() * bytes);
        for (const Pair& pair : pairs) {
            host.insert(host.end(), pair.accumulator, pair.accumulator + bytes);
            host.insert(host.end(), pair.value, pair.value + bytes);
        }
        const runtime::Storage& model = dst_.state.stream.storage();
        const auto rows = static_cast<int64_t>(pairs.size());
        const runtime::Stream both(model.runtime, model.element, 2, {2, rows, 1, 1});
        const runtime::Stream folded(model.runtime, model.element, 2, {1, rows, 1, 1});
        both.read_from_host(host.data());
        runtime::Argument arguments[] = {{nullptr, &both}, {nullptr, &folded}};
        if (runtime::kernel_of(*image_).ir.params[0].kind == ir::ParamKind::Reduce) {
            std::swap(arguments[0], arguments[1]);
        }
        runtime::call(*image_, arguments);
        folded.write_to_host(host.data());
        for (size_t i = 0; i < pairs.size(); i++) {
            std::memcpy(pairs[i].accumulator, &host[i * bytes], bytes);
        }
    }

    const char* name_;
    Elements dst_;
    Elements src_;
    std::vector<size_t> places_;  ///< For each position of `dst_`, an element of `src_`.
    const KernelImage* image_ = nullptr;
};

}  // namespace
}  // namespace freshet::api

void streamGatherOp(const brook::stream& dst, const brook::stream& index, const brook::stream& src,
                    freshet::api::Operation op) {
    freshet::api::IndexedOperation("streamGatherOp", dst, index, src, op).gather();
}

void streamScatterOp(const brook::stream& dst, const brook::stream& index, const brook::stream& src,
                     freshet::api::Operation op) {
    freshet::api::IndexedOperation("streamScatterOp", dst, index, src, op).scatter();
}
