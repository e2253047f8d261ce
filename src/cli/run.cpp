// freshet run: builds a program, or finds it in the cache, and becomes it.
//
// The cache holds two kinds of entry. Under the hash of the request lie the names of the files that
// its last build read. Under the hash of the request and those files' contents lies the program.
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <sstream>

#include "cache/cache.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "devices/cpu/machine.h"
#include "runtime/settings.h"
#include "syntax/files.h"

namespace freshet::cli {
namespace {

namespace fs = std::filesystem;
using host::Command;
using host::operator+;  // NOLINT(misc-unused-using-decls): it misses uses of operators.

/// The widest that this processor has and FRESHET_ISA allows.
codegen::cpu::Isa usable_isa() {
    const std::string cap = runtime::Settings::from_environment().isa;
    int isa = cpu::kBaseline;
    while (isa < cpu::this_machine().isa && cap != cpu::name(cpu::Isa(isa))) isa++;
    return cpu::Isa(isa);
}

/// Changes whenever the file does, or comes or goes.
std::string stamp(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return path;
    return fmt::format("{} {} {} {}.{}", path, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
}

std::string join_parts(const Command& parts) {
    return fmt::format("{}", fmt::join(parts, std::string_view("\0", 1)));
}

/// Covers all that the compiler sees, except the sources' contents.
std::string hash_request(const host::Toolchain& toolchain, const BuildRequest& request) {
    Command parts = toolchain.compiler + request.files + request.preprocessor_flags +
                    request.compiler_flags + request.linker_flags;
    parts.push_back(fmt::format("{} {}", fs::current_path().native(), int{request.isas[0]}));
    for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
        parts.emplace_back(std::getenv(name) ? std::getenv(name) : "");
    }
    Command stamped = {"/proc/self/exe", toolchain.compiler[0],
                       toolchain.library_folder() + "/libfreshet.a"};
    for (const auto& header :
         fs::recursive_directory_iterator(toolchain.include_folder() + "/brook")) {
        stamped.push_back(header.path());
    }
    for (const std::string& folder : request.linker_flags) {
        for (const std::string& library : request.linker_flags) {
            if (!folder.starts_with("-L") || !library.starts_with("-l")) continue;
            stamped.push_back(fmt::format("{}/lib{}.a", folder.substr(2), library.substr(2)));
        }
    }
    for (const std::string& path : stamped) parts.push_back(stamp(path));
    return cache::hash({join_parts(parts)});
}

/// Also covers each place where a new header of the same name would be found first.
std::string hash_files(const std::string& request_hash, const BuildRequest& request,
                       const std::string& names) {
    Command folders = {fs::path(request.files[0]).parent_path()};
    for (const std::string& flag : request.preprocessor_flags) {
        if (flag.starts_with("-I")) folders.push_back(flag.substr(2));
    }
    Command hashes;
    std::istringstream list(names);
    for (std::string name; std::getline(list, name, '\0');) {
        hashes.push_back(fs::exists(name) ? cache::hash({syntax::read_file(name)}) : "");
        for (const fs::path folder : folders) {
            hashes.back() += fs::exists(folder / fs::path(name).filename()) ? '+' : '-';
        }
    }
    return cache::hash({request_hash, names, join_parts(hashes)});
}

/// Nothing if the build fails.
std::optional<std::string> obtain_program(BuildRequest& request) {
    const auto toolchain = host::Toolchain::find();
    const cache::Cache cache("programs");
    if (!cache.problem().empty()) warn(cache.problem());
    const std::string request_hash = hash_request(toolchain, request);
    if (const auto names = cache.load(request_hash)) {
        if (auto program = cache.load(hash_files(request_hash, request, *names))) return program;
    }

    const host::Scratch scratch;
    const auto started = fs::last_write_time(scratch.path());
    request.output = scratch / "program";
    const auto files = build(toolchain, request);
    if (!files) return std::nullopt;
    std::string program = syntax::read_file(request.output);
    const std::string names = join_parts(*files);
    const std::string key = hash_files(request_hash, request, names);
    // A file that was saved during the build may not be what the compiler read.
    const bool is_current = std::all_of(files->begin(), files->end(), [&](const std::string& file) {
        const auto saved = fs::last_write_time(file);
        return saved <= started || saved > fs::file_time_type::clock::now();
    });
    if (is_current && cache.store(key, program)) cache.store(request_hash, names);
    return program;
}

}  // namespace

// The program runs from memory: these very bytes passed the checksum, no other process can evict
// them, and the cache may lie on a noexec mount.
int run(BuildRequest request, const Command& arguments) {
    const fs::path source = request.files[0];
    if (source.extension() != ".br") {
        throw host::Failure(fmt::format("'{}' is not a .br file", source.native()));
    }
    request.isas = {usable_isa()};
    const std::optional<std::string> program = obtain_program(request);
    if (!program) return 1;
    const int memory = memfd_create(source.stem().native().substr(0, 200).c_str(), MFD_CLOEXEC);
    if (write(memory, program->data(), program->size()) == static_cast<ssize_t>(program->size())) {
        const Command command = Command{fs::path(source).replace_extension()} + arguments;
        fexecve(memory, host::argument_vector(command).data(), environ);
    }
    throw host::Failure(fmt::format("cannot start the program: {}", std::strerror(errno)));
}

}  // namespace freshet::cli
