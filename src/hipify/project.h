// Translating many files as one program.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hipify/plan.h"
#include "hipify/translate.h"
#include "syntax/source.h"

namespace freshet::hipify {

/// One input, and what became of it.
struct Unit {
    Job job;
    std::optional<syntax::SourceFile> source;
    Translation translation;
    std::string failure;  // Why it could not be read or written.

    bool translated() const { return source && !translation.flaw; }
};

/// Reads and translates the plan's inputs in parallel; writes nothing. A name that the program
/// declares in a header stays its own in every file that includes that header, whether or not the
/// header is among the inputs.
std::vector<Unit> translate_project(const Plan& plan, const NameTable& names,
                                    const Options& options);

/// Calls `work` with each number below `count`, on up to `threads` threads (0: one for each core).
void for_each_in_parallel(std::size_t count, unsigned threads,
                          const std::function<void(std::size_t)>& work);

}  // namespace freshet::hipify
