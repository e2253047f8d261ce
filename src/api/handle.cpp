// What a program does with a stream, other than pass it to a kernel.
#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "api/context.h"
#include "brook/Stream.h"

namespace freshet::api {
namespace {

template <class Coordinate>
::brook::stream make_view(const ::brook::stream& parent, const Coordinate* start,
                          const Coordinate* end, int axes) {
    const State& state = state_of(parent, "domain");
    runtime::Box box = runtime::Box::of(state.stream.extents());
    std::copy_n(start, axes, box.lo.begin());
    std::copy_n(end, axes, box.hi.begin());
    runtime::Stream view = state.stream;
    bool is_made = false;
    state.attempt(::brook::BR_ERROR_DOMAIN, [&] {
        if (axes < state.stream.rank()) {
            throw runtime::Error(fmt::format("the corners of a domain of {} need {} coordinates",
                                             state.stream.describe(), state.stream.rank()));
        }
        view = view.domain(box);
        is_made = true;
    });
    if (!is_made) view = view.domain({{}, {0, 1, 1, 1}});
    return new State(std::move(view), state.layout, state.faults);
}

std::string spell_number(double value) {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return "inf";
    return fmt::format("{:3.2f}", std::abs(value) < 1e-6 ? 0.0 : value);
}

}  // namespace

bool refuse_property(const ::brook::stream& stream) {
    state_of(stream, "setProperty").attempt(::brook::BR_ERROR_NOT_SUPPORTED, [] {
        refuse_graphics("setProperty");
    });
    return false;
}

}  // namespace freshet::api

namespace brook {

using freshet::api::make_view;
using freshet::api::state_of;

void stream::read(const void* host, const char* /*flags*/) const {
    const auto& state = state_of(*this, "streamRead");
    state.attempt(BR_ERROR_READ, [&] { state.stream.read_from_host(host); });
}

void stream::write(void* host, const char* /*flags*/) const {
    const auto& state = state_of(*this, "streamWrite");
    state.attempt(BR_ERROR_WRITE, [&] { state.stream.write_to_host(host); });
}

stream stream::domain(Extent start, Extent end) const { return make_view(*this, &start, &end, 1); }
stream stream::domain(const int2& start, const int2& end) const {
    return make_view<int>(*this, start, end, 2);
}
stream stream::domain(const int3& start, const int3& end) const {
    return make_view<int>(*this, start, end, 3);
}
stream stream::domain(const int4& start, const int4& end) const {
    return make_view<int>(*this, start, end, 4);
}
stream stream::view_between(const unsigned* start, const unsigned* end) const {
    return make_view(*this, start, end, state_of(*this, "domain").stream.rank());
}

stream stream::execDomain(int instances) const {
    const auto& state = state_of(*this, "execDomain");
    auto* limited = new freshet::api::State(state.stream, state.layout, state.faults);
    limited->instances = std::max(instances, 0);
    return limited;
}

void stream::assign(const stream& from) const {
    const auto& state = state_of(*this, "assign");
    state.attempt(BR_ERROR_ASSIGN, [&] { state.stream.assign(state_of(from, "assign").stream); });
}

void stream::finish() const {
    const auto& state = state_of(*this, "finish");
    state.attempt(BR_ERROR_KERNEL, [&] { state.stream.runtime().finish(); });
}

// Queued calls start only when something waits for them, so a poll has to.
bool stream::isSync() const {
    finish();
    return true;
}

BRerror stream::error() const {
    const auto& state = state_of(*this, "error");
    state.attempt(BR_ERROR_KERNEL, [&] { state.stream.runtime().wait(); });
    if (!state.faults) return BR_NO_ERROR;
    state.faults->is_seen = true;
    return std::exchange(state.faults->code, BR_NO_ERROR);
}

const char* stream::errorLog() const {
    freshet::api::FaultLog* log = state_of(*this, "errorLog").faults.get();
    if (!log) return "";
    log->is_seen = true;
    log->returned.clear();
    for (const std::string& message : std::exchange(log->messages, {})) {
        log->returned.append(message).append("\n");
    }
    return log->returned.c_str();
}

stream::State* stream::operator->() const { return &state_of(*this, "operator->"); }

}  // namespace brook

float4 streamSize(const brook::stream& s) {
    const auto& stream = freshet::api::state_of(s, "streamSize").stream;
    float lanes[4] = {};
    std::copy_n(stream.extents().begin(), stream.rank(), lanes);
    return {lanes[0], lanes[1], lanes[2], lanes[3]};
}

void streamPrint(const brook::stream& s, bool /*ignored*/) {
    const auto& state = freshet::api::state_of(s, "streamPrint");
    const std::vector<char> host = state.download();
    const size_t components = state.layout.units.size();
    std::string row;
    int64_t column = 0;
    for (size_t offset = 0; offset < host.size(); offset += state.layout.element.bytes) {
        for (size_t i = 0; i < components; i++) {
            if (components > 1) row += i == 0 ? "{" : ", ";
            row += freshet::api::spell_number(read_component(state.layout, &host[offset], i));
        }
        row += components > 1 ? '}' : ' ';
        if (++column % state.stream.extents()[0] == 0) {
            std::puts(row.c_str());
            row.clear();
        }
    }
}
