// The ways to make a stream.
#include <fmt/core.h>

#include <cstdarg>
#include <limits>

#include "api/context.h"
#include "brook/Stream.h"
#include "brook/detail/generated.hpp"

namespace freshet::api {
namespace {

constexpr size_t kTablesKept = 32;

runtime::Origin runtime_origin(const Origin& origin) {
    return {origin.name, origin.file, origin.line};
}

/// From declaration order to x first.
runtime::Extents reverse_extents(const Extent* declared, int rank) {
    if (rank < 1 || rank > runtime::kAxes) {
        throw runtime::Error(fmt::format("a stream has 1 to 4 extents, not {}", rank));
    }
    runtime::Extents extents = runtime::kOneElement;
    std::reverse_copy(declared, declared + rank, extents.begin());
    return extents;
}

}  // namespace

classic::Stream* make_stream(const ::brook::StreamType* fields, const Extent* extents, int rank,
                             const Origin& origin, Faults faults) {
    const Layout& layout = layout_of(fields);
    const RuntimePointer& owner = Context::mine().current_runtime();
    const auto log = faults == Faults::Record ? std::make_shared<FaultLog>() : nullptr;
    const auto make = [&](int axes, const runtime::Extents& shape) {
        return new State({owner, layout.element, axes, shape, runtime_origin(origin)}, layout, log);
    };
    try {
        return make(rank, reverse_extents(extents, rank));
    } catch (const runtime::Error& error) {
        if (!log) throw;
        log->record(::brook::BR_ERROR_DECLARATION, error.what());
        return make(1, {0, 1, 1, 1});
    }
}

classic::Stream* make_typed_stream(const ::brook::StreamType* fields, const unsigned* dimensions,
                                   int rank, const char* binding, const Origin& origin) {
    std::array<Extent, runtime::kAxes> declared{};
    if (!dimensions) rank = 0;
    if (rank <= runtime::kAxes) std::reverse_copy(dimensions, dimensions + rank, declared.begin());
    auto* made = make_stream(fields, declared.data(), rank, origin, Faults::Record);
    if (binding && *binding) {
        static_cast<State*>(made)->attempt(::brook::BR_ERROR_NOT_SUPPORTED,
                                           [] { refuse_graphics("a stream's binding"); });
    }
    return made;
}

::brook::stream Table::upload(const ::brook::StreamType* fields, const Extent* extents,
                              int rank) const {
    if (!host_) throw runtime::Error("a kernel's constant array is null");
    Context& mine = Context::mine();
    const Layout& layout = layout_of(fields);
    const runtime::Extents shape = reverse_extents(extents, rank);
    const std::string_view bytes(static_cast<const char*>(host_),
                                 runtime::count(shape) * layout.element.bytes);
    auto& tables = mine.tables;
    auto found = std::find_if(tables.begin(), tables.end(), [&](const UploadedTable& table) {
        const State& state = state_of(table.stream, "");
        return &state.layout == &layout && state.stream.rank() == rank &&
               state.stream.extents() == shape && &state.stream.runtime() == mine.runtime.get() &&
               table.bytes == bytes;
    });
    if (found == tables.end()) {
        const ::brook::stream made = make_stream(fields, extents, rank, {}, Faults::Throw);
        made.read(host_);
        if (tables.size() == kTablesKept) tables.pop_back();
        found = tables.insert(tables.end(), {std::string(bytes), made});
    }
    std::rotate(tables.begin(), found, found + 1);
    return tables.front().stream;
}

}  // namespace freshet::api

namespace brook {

namespace api = freshet::api;

stream::stream(const StreamType* fields, int extent, ...) : state_(nullptr) {
    std::vector<Extent> extents;
    va_list rest;
    va_start(rest, extent);
    for (; extent != -1 && extents.size() <= freshet::ir::kAxes; extent = va_arg(rest, int)) {
        extents.push_back(extent);
    }
    va_end(rest);
    *this = api::make_stream(fields, extents.data(), extents.size(), {}, Faults::Throw);
}

stream::stream(const unsigned* extents, unsigned rank, const StreamType* fields)
    : stream(api::make_stream(fields, std::vector<Extent>(extents, extents + rank).data(), rank, {},
                              Faults::Throw)) {}

iter::iter(const api::Origin& origin, StreamType type, const double* numbers, size_t count) {
    const double* const end = numbers + count;
    const double* const separator = std::find(numbers, end, -1);
    const int lanes = type;
    if (type < __BRTFLOAT || type > __BRTFLOAT4 || end - separator <= 2 * lanes) {
        throw freshet::runtime::Error(
            "an iterator needs a type from float to float4, its extents, -1 and two bounds");
    }
    std::vector<freshet::runtime::Ramp> ramps;
    for (int lane = 1; lane <= lanes; lane++) {
        ramps.push_back({float(separator[lane]), float(separator[lane + lanes])});
    }
    const std::vector<api::Extent> extents(numbers, separator);
    const int rank = static_cast<int>(extents.size());
    const StreamType fields[] = {type, __BRTNONE};
    stream::operator=(new api::State(
        freshet::runtime::Stream::iterator(api::Context::mine().current_runtime(), std::move(ramps),
                                           rank, api::reverse_extents(extents.data(), rank),
                                           api::runtime_origin(origin)),
        api::layout_of(fields)));
}

stream* sentinelStream(int rank) {
    const api::Extent ones[] = {1, 1, 1, 1};
    api::reverse_extents(ones, rank);
    api::Context& mine = api::Context::mine();
    stream& sentinel = mine.sentinels[rank - 1];
    if (!sentinel || &api::state_of(sentinel, "").stream.runtime() != mine.runtime.get()) {
        const float infinity = std::numeric_limits<float>::infinity();
        sentinel = api::make_stream(getStreamType<float>(), ones, rank, {}, api::Faults::Throw);
        sentinel.read(&infinity);
    }
    return &sentinel;
}

}  // namespace brook
