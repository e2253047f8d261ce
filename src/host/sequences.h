// The runs of kernel calls in host code, as far as its words tell. They only suggest what to
// compile, so a misreading costs speed and nothing else.
#pragma once

#include "host/reading.h"

namespace freshet::host {

struct WrittenCall {
    const brook::KernelDeclaration* kernel = nullptr;
    /// By parameter: a number for the argument's text, the same throughout a function.
    std::vector<uint32_t> arguments;
};

struct Sequences {
    /// Calls that follow each other in one block, with no other use of their streams between.
    std::vector<std::vector<WrittenCall>> runs;
    /// The arguments that are not plain names, or whose contents host code may often need.
    std::set<uint32_t> exposed;
};

Sequences find_sequences(const Reading& reading);

}  // namespace freshet::host
