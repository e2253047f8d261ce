#include "api/state.h"

#include <fmt/core.h>

#include "api/context.h"

namespace freshet::api {
namespace {

size_t fault_log_size() {
    const char* size = std::getenv("BRT_ERROR_LOG_SIZE");
    return size ? std::max(std::atoi(size), 1) : 5;
}

const State& as_state(const classic::StreamInterface* interface) {
    return *static_cast<const State*>(interface);
}

}  // namespace

FaultLog::~FaultLog() {
    if (!is_seen) std::fprintf(stderr, "error: %s\n", messages.front().c_str());
}

void FaultLog::record(::brook::BRerror fault, const std::string& message) {
    if (code == ::brook::BR_NO_ERROR) code = fault;
    const bool is_new = std::find(messages.begin(), messages.end(), message) == messages.end();
    if (is_new && messages.size() < fault_log_size()) messages.push_back(message);
    is_seen = false;
}

State::State(runtime::Stream contents, const Layout& element, std::shared_ptr<FaultLog> log)
    : faults(std::move(log)), stream(std::move(contents)), layout(element) {
    std::reverse_copy(stream.extents().begin(), stream.extents().begin() + stream.rank(),
                      declared_extents.begin());
}

std::vector<char> State::download() const {
    std::vector<char> host(runtime::count(stream.extents()) * layout.element.bytes);
    if (!host.empty()) stream.write_to_host(host.data());
    return host;
}

State& state_of(const ::brook::stream& handle, const char* use) {
    classic::Stream* state = handle;
    if (!state) throw runtime::Error(fmt::format("{}: the handle holds no stream", use));
    return *static_cast<State*>(state);
}

runtime::Stream stream_like(const runtime::Stream& model, const runtime::Element& element) {
    return {model.storage().runtime, element, model.rank(), model.extents()};
}

void refuse_graphics(const std::string& feature) {
    throw runtime::Error(fmt::format(
        "{} is for sharing streams with OpenGL or Direct3D, which Freshet does not do; copy the "
        "data with streamWrite and draw from that",
        feature));
}

}  // namespace freshet::api

namespace freshet::classic {

using api::as_state;

const unsigned* StreamInterface::getExtents() const {
    return as_state(this).declared_extents.data();
}
unsigned StreamInterface::getDimension() const { return as_state(this).stream.rank(); }
unsigned StreamInterface::getTotalSize() const {
    return runtime::count(as_state(this).stream.extents());
}
unsigned StreamInterface::getElementSize() const { return as_state(this).layout.element.bytes; }
int StreamInterface::getFieldCount() const { return as_state(this).layout.fields.size() - 1; }

::brook::StreamType StreamInterface::getIndexedFieldType(int index) const {
    const bool exists = index >= 0 && index < getFieldCount();
    return exists ? as_state(this).layout.fields[index] : ::brook::__BRTNONE;
}

void StreamInterface::Read(const void* host) { as_state(this).stream.read_from_host(host); }
void StreamInterface::Write(void* host) { as_state(this).stream.write_to_host(host); }

void* StreamInterface::getIndexedFieldRenderData(int /*index*/) {
    api::refuse_graphics("getIndexedFieldRenderData on " + as_state(this).stream.describe());
}
void StreamInterface::synchronizeRenderData() { api::refuse_graphics("synchronizeRenderData"); }

void StreamInterface::destroy() noexcept { delete &as_state(this); }

}  // namespace freshet::classic
