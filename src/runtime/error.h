#pragma once

#include <stdexcept>

namespace freshet::runtime {

/// A fault of the running program, with a message for its user.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A device could not allocate. Nothing has changed, so the work can be tried another way.
struct OutOfMemory : Error {
    using Error::Error;
};

struct Kernel;

/// The fault that ir::Inst::from_float describes. A device throws it at the next download or wait,
/// so that the batch can finish and leave the queue in order.
Error inexact_index(const Kernel& kernel);

}  // namespace freshet::runtime
