// What a brook::stream points to.
#pragma once

#include <memory>
#include <string>

#include "api/layout.h"
#include "brook/detail/handle.hpp"
#include "runtime/runtime.h"

namespace freshet::api {

/// The faults of a Brook+ stream and its views, until the program asks for them.
struct FaultLog {
    ::brook::BRerror code = ::brook::BR_NO_ERROR;
    std::vector<std::string> messages;
    std::string returned;  ///< The last result of errorLog().
    bool is_seen = true;   ///< Whether the program has asked since the last fault.

    FaultLog() = default;
    FaultLog(const FaultLog&) = delete;
    /// Prints a fault that the program never asked about.
    ~FaultLog();

    void record(::brook::BRerror fault, const std::string& message);
};

struct State final : classic::Stream {
    int64_t instances = -1;            ///< From execDomain.
    std::shared_ptr<FaultLog> faults;  ///< Null if faults are thrown.
    runtime::Stream stream;
    const Layout& layout;
    std::array<unsigned, runtime::kAxes> declared_extents{};

    State(runtime::Stream contents, const Layout& element, std::shared_ptr<FaultLog> log = {});

    /// Does `work`. If it fails, records `code` or else throws, as this stream prefers.
    template <class Work>
    void attempt(::brook::BRerror code, const Work& work) const {
        try {
            work();
        } catch (const runtime::Error& error) {
            if (!faults) throw;
            faults->record(code, error.what());
        }
    }

    /// The elements, as the host lays them out.
    std::vector<char> download() const;
};

/// Throws if the handle is null; `use` says what it was for.
State& state_of(const ::brook::stream& handle, const char* use);

/// A stream of zeros with the shape and the runtime of `model`.
runtime::Stream stream_like(const runtime::Stream& model, const runtime::Element& element);

/// Calls one of the runtime's own kernels, whose parameters are all streams.
template <class... Streams>
void call_on(const KernelImage& image, const Streams&... streams) {
    const runtime::Argument arguments[] = {{nullptr, &streams}...};
    runtime::call(image, arguments);
}

[[noreturn]] void refuse_graphics(const std::string& feature);

}  // namespace freshet::api
