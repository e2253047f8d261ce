// The code of one stage for one element.
#pragma once

#include <functional>

#include "codegen/gpu/source.h"

namespace freshet::codegen::gpu {

/// How a scheme connects a stage to its surroundings.
struct Bindings {
    Coordinates position = {"0", "0", "0", "0"};
    /// The expression for a Load or a Gather. For a Gather, "" has it read from memory.
    std::function<std::string(ir::Value)> read;
    /// The variable that takes what a slot stores; if this is empty, Stores are left out.
    std::function<std::string(uint32_t slot)> result;
    /// Writes a Scatter that is in range, given its coordinates and value. May be empty.
    std::function<void(uint32_t slot, const Coordinates&, const std::string&)> scatter;
    /// Writes a Push, given its parameter and values. May be empty.
    std::function<void(uint32_t param, const std::vector<std::string>&)> push;
    /// In a group: false for a thread that is there only to reach the barriers.
    std::string is_member = "true";
    /// If not 0, the body runs for all these cells of one row at once; see runs_in_lockstep.
    int cells = 0;
};

void write_body(Source& source, uint32_t stage, const Bindings& bindings);

/// Whether a stage can raise the fault for float coordinates; see ir::Inst::from_float.
bool may_fault(const Chain& chain, const Stage& stage);

/// Whether a stage may run on arbitrary data whose results are dropped: it always ends, and has no
/// effect but its Stores.
bool tolerates_junk(const Chain& chain, const Stage& stage);

/// Whether a kernel has loops, and neighbours in a row take the same way through them. A thread can
/// then run several in step, and do once what they have in common, as in a matrix product.
bool runs_in_lockstep(const ir::Kernel& kernel);
/// The same, provided that it cannot fault.
bool runs_in_lockstep(const Chain& chain, const Stage& stage);

/// About how many machine instructions one operation takes, and a whole kernel with each loop
/// counted a few times.
int instruction_count(const ir::Kernel& kernel, const ir::Inst& inst);
int instruction_count(const ir::Kernel& kernel);

/// The value of an I32 literal.
std::optional<int> literal_of(const ir::Kernel& kernel, ir::Value value);

/// The type of the variables that hold a plane's elements.
inline std::string_view value_type(const Plane& plane) {
    return c_type(ir::value_type(plane.scalar));
}

}  // namespace freshet::codegen::gpu
