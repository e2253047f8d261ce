// FRESHET_CHECK: points at what is legal but is often a mistake.
#pragma once

#include <set>
#include <string>

#include "runtime/graph.h"

namespace freshet::reference {

/// Warns on stderr. `at` is the position that is being computed.
class Checker {
public:
    /// These two warn once for each line and parameter.
    void clamped(const ir::Kernel& kernel, const ir::Inst& gather, const runtime::Extents& at,
                 const runtime::Extents& wanted, const runtime::Extents& extents);
    void unwritten(const ir::Kernel& kernel, const ir::Inst& read, const runtime::Extents& at);
    /// Warns of the first NaN that is stored; `source` made it or read it.
    void stored_nan(const ir::Kernel& kernel, const ir::Inst& source, const runtime::Extents& at);

private:
    void warn(const ir::Kernel& kernel, const ir::Inst& inst, const runtime::Extents& at,
              const std::string& problem, const std::string& detail = "");

    std::set<std::string> given_;
    bool has_seen_nan_ = false;
};

}  // namespace freshet::reference
