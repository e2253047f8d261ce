// Old makefiles give -D and -I only to the C++ step, when the kernels are already compiled. These
// checks stop that step if a kernel would have come out differently there.
#pragma once

#include "host/reading.h"

namespace freshet::host {

class Guards {
public:
    /// `unit` tells this file's checks from those of others.
    explicit Guards(std::string unit) : unit_(std::move(unit)) {}

    /// The checks to put where `kernel` is written. `names` are the names that it may use, macros
    /// included, and `tested` those in its own #if lines. With `is_unconditional`, later kernels
    /// may count on these checks.
    std::string check(const Reading& reading, const FoundKernel& kernel,
                      const std::set<std::string_view>& names,
                      const std::set<std::string_view>& tested, bool is_unconditional);

private:
    std::string check_macro(const Reading& reading, const Directive& definition,
                            const brook::KernelDeclaration& kernel);
    std::string presence_macro(const brook::KernelDeclaration& kernel) const;

    std::string unit_;
    std::set<std::string> checked_;
    size_t count_ = 0;
};

/// Stops the C++ step, if it gets here, because this kernel was not compiled.
std::string refuse_skipped_kernel(std::string_view name);

}  // namespace freshet::host
