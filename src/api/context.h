// What each thread keeps: its runtime, and the settings that change its kernel calls.
#pragma once

#include <map>
#include <optional>

#include "api/state.h"
#include "brook/brook.hpp"
#include "runtime/runtime.h"

namespace freshet::api {

using RuntimePointer = std::shared_ptr<runtime::Runtime>;

/// From domainOffset and domainSize.
struct Restriction {
    uint4 offset;
    std::optional<uint4> size;
};

/// A host array that was passed for a gather.
struct UploadedTable {
    std::string bytes;
    ::brook::stream stream;
};

struct Context {
    RuntimePointer runtime;  ///< Null until it is first needed.
    /// Every runtime that this thread has used, by the name of its device.
    std::map<std::string, RuntimePointer> opened;
    /// In a forked child: the queued calls are the parent's, so exit does not run them.
    bool is_inherited = false;

    std::map<const KernelImage*, Restriction> restrictions;
    std::vector<UploadedTable> tables;  ///< The latest first.
    std::array<::brook::stream, runtime::kAxes> sentinels;
    Mask* mask = nullptr;
    bool obeys_set_mask = false;  ///< From streamEnableWriteMask.
    ::brook::write_query own_query =
        ::brook::write_query::create();  ///< That of streamBeginWriteQuery.
    std::vector<Query*> queries;         ///< Those that are counting.
    /// While this is set, a reduction only stores its kernel here: streamGatherOp gets a function.
    const KernelImage** captured = nullptr;

    Context() = default;
    Context(const Context&) = delete;
    ~Context();

    /// Made on first use. That of the main thread outlasts static destructors.
    static Context& mine();

    /// Starts it if need be.
    const RuntimePointer& current_runtime();
    /// This thread's runtime on the device that `name` means in BRT_RUNTIME.
    const RuntimePointer& open(std::string_view name);
};

}  // namespace freshet::api
