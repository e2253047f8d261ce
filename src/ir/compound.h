// A *compound* is one kernel that does the work of several consecutive calls, its *members*, and
// keeps what they pass to each other in registers. It gives the same bits as they do.
#pragma once

#include <set>
#include <span>

#include "ir/ir.h"

namespace freshet::ir {

/// A call, with a number for the plane that it binds to each slot. Each write makes a new one.
struct WiredCall {
    const Kernel* kernel = nullptr;
    std::vector<uint32_t> wires;
};

/// The calls are maps without locals, none of which gathers what another writes, and then perhaps a
/// reduction of what they write. Of the maps' outputs only the `stored` wires get a slot.
Kernel compose(std::span<const WiredCall> calls, const std::set<uint32_t>& stored);

/// Tells an optimised kernel from all others, in any process.
uint64_t fingerprint(const Kernel& kernel);

}  // namespace freshet::ir
