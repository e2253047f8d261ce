#include "host/toolchain.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>

namespace freshet::host {
namespace {

Command split_variable(const char* name, char separator) {
    const char* value = std::getenv(name);
    std::istringstream text(value ? value : "");
    Command parts;
    for (std::string part; std::getline(text, part, separator);) {
        if (!part.empty()) parts.push_back(part);
    }
    return parts;
}

/// Empty if there is no such program.
std::string find_program(const std::string& name) {
    if (name.find('/') != std::string::npos) return access(name.c_str(), X_OK) == 0 ? name : "";
    for (const std::string& folder : split_variable("PATH", ':')) {
        std::string path = fmt::format("{}/{}", folder, name);
        if (access(path.c_str(), X_OK) == 0) return path;
    }
    return "";
}

Command find_compiler() {
    if (Command given = split_variable("CXX", ' '); !given.empty()) {
        if (const std::string whole = find_program(std::getenv("CXX")); !whole.empty()) {
            return {whole};
        }
        const std::string path = find_program(given[0]);
        if (path.empty()) {
            throw Failure(fmt::format("cannot find '{}', the C++ compiler in CXX", given[0]));
        }
        given[0] = path;
        return given;
    }
    for (const char* name : {"g++", "c++", "clang++"}) {
        if (const std::string path = find_program(name); !path.empty()) return {path};
    }
    throw Failure("cannot find a C++ compiler; install g++, or name one in CXX");
}

}  // namespace

Toolchain Toolchain::find() {
    const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
    Toolchain toolchain{find_compiler(), self.parent_path().parent_path()};
    if (!std::filesystem::exists(toolchain.include_folder() + "/brook/brook.hpp")) {
        throw Failure(
            fmt::format("Freshet's headers are not in '{}'; keep bin, include and lib "
                        "together, or link to the program rather than copy it",
                        toolchain.include_folder()));
    }
    return toolchain;
}

}  // namespace freshet::host
