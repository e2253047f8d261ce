// The commands of `freshet`. Each returns an exit status, or throws with a message for the user.
#pragma once

#include "host/translate.h"

namespace freshet::cli {

struct BuildRequest {
    std::vector<std::string> files;
    std::string output;
    host::Command preprocessor_flags;  ///< Each is one word.
    host::Command compiler_flags;      ///< For the host's code, and the link.
    host::Command linker_flags;
    bool only_compiles = false;
    std::vector<codegen::cpu::Isa> isas = codegen::cpu::Options().isas;
};

/// The files that the Brook sources read, or nothing if the build failed; errors are on stderr.
std::optional<std::vector<std::string>> build(const host::Toolchain& toolchain,
                                              const BuildRequest& request);

/// Replaces this process by the program in `request.files[0]`, built or taken from the cache.
int run(BuildRequest request, const host::Command& arguments);

int emit(const std::string& target, const std::string& file, const host::Command& flags);

int list_devices();

}  // namespace freshet::cli
