// From a .br or .brh file to C++: kernels become compiled code and stubs, stream declarators become
// handles, and all other text passes through, in place.
#pragma once

#include <optional>

#include "codegen/cpu/emit.h"
#include "host/toolchain.h"

namespace freshet::syntax {
class Diagnostics;
}

namespace freshet::host {

struct Options {
    Command flags;  ///< For the preprocessor. A definition is one word: "-DNAME=1".
    /// Whether the C++ step will have these same flags. If not, the result checks the macros that
    /// kernels used, and also has the kernels of other #if branches.
    bool has_all_flags = false;
    /// Whether no other file can call its kernels, so that those it never names can be left out.
    bool is_whole_program = false;
    bool has_c_linkage = false;                  ///< For the host's functions.
    std::string plus_header_name = "kernels.h";  ///< Without its folder.
    codegen::cpu::Options cpu;
};

struct Translation {
    std::string text;                ///< A .cpp file, or for a .brh file a .hpp file.
    std::vector<std::string> units;  ///< See codegen::cpu::Code::units.
    /// Empty if a header that the source reads has its name, be it only one of the C library's.
    std::string plus_header;
    bool has_main = false;
    std::vector<std::string> user_files;  ///< The source and the headers that it read.
    std::vector<std::string> system_files;
};

// Each of these gives nothing after an error in `diagnostics`, and throws Failure or
// syntax::FileError if the file cannot be read or preprocessed.

std::optional<Translation> translate(const Toolchain& toolchain, const std::string& path,
                                     const Options& options, syntax::Diagnostics& diagnostics);

/// The optimised kernels that the host can call.
std::optional<std::vector<ir::Variants>> compile_kernels(const Toolchain& toolchain,
                                                         const std::string& path,
                                                         const Options& options,
                                                         syntax::Diagnostics& diagnostics);

/// C++ that defines only `freshet::images::NAME` for each kernel: for libbrook's own kernels.
std::string define_images(std::span<const ir::Variants> kernels);

}  // namespace freshet::host
