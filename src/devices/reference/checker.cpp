#include "devices/reference/checker.h"

#include <fmt/format.h>

#include <utility>

namespace freshet::reference {
namespace {

const ir::Param& param_read_by(const ir::Kernel& kernel, const ir::Inst& inst) {
    return kernel.params[kernel.slots[inst.index].param];
}

/// "(x, y)", with at least `rank` coordinates.
std::string spell_position(const runtime::Extents& at, size_t rank = 1) {
    size_t length = at.size();
    while (length > rank && at[length - 1] == 0) length--;
    return fmt::format("({})", fmt::join(at.begin(), at.begin() + length, ", "));
}

}  // namespace

void Checker::clamped(const ir::Kernel& kernel, const ir::Inst& gather, const runtime::Extents& at,
                      const runtime::Extents& wanted, const runtime::Extents& extents) {
    const ir::Param& param = param_read_by(kernel, gather);
    warn(kernel, gather, at, fmt::format("a gather from '{}' is clamped", param.name),
         fmt::format(": the index is {} and the size is ({})", spell_position(wanted, param.rank),
                     fmt::join(extents.begin(), extents.begin() + param.rank, ", ")));
}

void Checker::unwritten(const ir::Kernel& kernel, const ir::Inst& read,
                        const runtime::Extents& at) {
    warn(kernel, read, at,
         fmt::format("'{}' is read, but its stream was never written",
                     param_read_by(kernel, read).name));
}

void Checker::stored_nan(const ir::Kernel& kernel, const ir::Inst& source,
                         const runtime::Extents& at) {
    if (std::exchange(has_seen_nan_, true)) return;
    const bool is_read = source.op == ir::Op::Load || source.op == ir::Op::Gather;
    warn(kernel, source, at,
         is_read
             ? fmt::format("the first NaN is read from '{}'", param_read_by(kernel, source).name)
             : fmt::format("the first NaN comes from the operation '{}'", ir::name(source.op)));
}

void Checker::warn(const ir::Kernel& kernel, const ir::Inst& inst, const runtime::Extents& at,
                   const std::string& problem, const std::string& detail) {
    const std::string head = fmt::format("{}:{}: warning: {}", kernel.file,
                                         inst.line != 0 ? inst.line : kernel.line, problem);
    if (!given_.insert(head).second) return;
    fmt::print(stderr, "{}, at element {} of kernel '{}'{}\n", head, spell_position(at),
               kernel.name, detail);
}

}  // namespace freshet::reference
