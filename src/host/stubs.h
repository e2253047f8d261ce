// The C++ that stands for a kernel: BrookGPU's functions and Brook+'s objects.
#pragma once

#include <set>

#include "brook/module.h"
#include "host/usage.h"

namespace freshet::host {

/// Whether the host can call it.
bool is_callable(const brook::KernelDeclaration& kernel);

/// The name of its KernelImage, the same in every file that declares the kernel.
std::string image_name(const brook::KernelDeclaration& kernel);

struct StubStyle {
    KernelUsage usage;
    bool is_static = false;
    bool in_header = false;
};

/// What a generated .cpp or .hpp file needs before its first stub.
std::string stub_preamble(bool in_header);

/// Declares the kernel's functions.
std::string declare_stub(const brook::KernelDeclaration& kernel, const StubStyle& style);

/// Defines the kernel's image, from the initialiser `image`, and its functions.
std::string define_stub(const brook::KernelDeclaration& kernel, const StubStyle& style,
                        std::string_view image);

/// Defines the kernel's object, for a header that has the structs named in `types`.
std::string define_object(const brook::KernelDeclaration& kernel,
                          const std::set<std::string_view>& types);

}  // namespace freshet::host
