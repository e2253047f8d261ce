#include "host/preprocess.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <sstream>

#include "syntax/files.h"

namespace freshet::host {
namespace {

constexpr size_t kMaxMissingIncludes = 200;
constexpr size_t kMaxMessageBytes = 4000;

/// The header at which g++ or clang++ gave up.
std::optional<std::string> missing_header(std::string_view messages) {
    const std::pair<std::string_view, std::string_view> wordings[] = {
        {"fatal error: ", ": No such file or directory"}, {"fatal error: '", "' file not found"}};
    for (const auto& [before, after] : wordings) {
        const size_t start = messages.rfind(before);
        const size_t end = messages.find(after, start);
        if (end == std::string_view::npos) continue;
        return std::string(messages.substr(start + before.size(), end - start - before.size()));
    }
    return std::nullopt;
}

/// Puts an empty header where the search ends. False if its name leads out of `scratch`.
bool add_stand_in(const Scratch& scratch, const std::filesystem::path& folder,
                  const std::string& name) {
    const std::filesystem::path path = (folder / name).lexically_normal();
    if (!path.native().starts_with(scratch / "") || std::filesystem::exists(path)) return false;
    std::filesystem::create_directories(folder);
    std::filesystem::create_directories(path.parent_path());
    syntax::write_file(path, "");
    return true;
}

bool only_error_directives(const std::string& messages) {
    size_t errors = 0;
    size_t directives = 0;
    std::istringstream lines(messages);
    std::string earlier;
    for (std::string line; std::getline(lines, line); earlier = line) {
        errors += line.find("error: ") != std::string::npos;
        // The line after a message shows the source.
        directives += earlier.find("error: ") != std::string::npos &&
                      line.find('#') != std::string::npos &&
                      line.find("error", line.find('#')) != std::string::npos;
    }
    return errors > 0 && errors == directives;
}

/// Leaves out the chain of includes before it, which may be hundreds of lines long.
std::string_view from_first_error(std::string_view messages) {
    const size_t error = messages.find("error");
    const size_t start = error == std::string_view::npos ? 0 : messages.rfind('\n', error) + 1;
    return messages.substr(start, kMaxMessageBytes);
}

bool hit_a_bound(std::string_view messages) {
    for (const char* words : {"limit exceeded", "out of memory", "memory exhausted", "bad_alloc"}) {
        if (messages.find(words) != std::string_view::npos) return true;
    }
    return false;
}

}  // namespace

Preprocessed preprocess(const Toolchain& toolchain, const std::string& path, const Command& flags) {
    const Scratch scratch;
    // Deep enough for names that start with "../".
    const std::string stand_ins = scratch / "missing/1/2/3/4/5/6/7/8";
    const std::string output = scratch / "output";
    const Command command =
        toolchain.compiler + Command{"-E", "-dD", "-dI", "-w", "-DFRESHET_WITHOUT_STD"} + flags +
        Command{"-isystem", toolchain.include_folder(), "-idirafter", stand_ins, "-include"} +
        Command{toolchain.include_folder() + "/brook/brook.hpp", "-x", "c++", path};
    Preprocessed result;
    while (true) {
        const Outcome outcome = run_bounded(command, output, kMaxPreprocessedBytes);
        if (!outcome.succeeded) {
            if (hit_a_bound(outcome.messages)) {
                throw Failure(fmt::format(
                    "{}: its macros and includes expand past the limit of {} MiB or 10 seconds",
                    path, kMaxPreprocessedBytes >> 20));
            }
            const std::optional<std::string> missing = missing_header(outcome.messages);
            if (missing && result.missing.size() < kMaxMissingIncludes &&
                add_stand_in(scratch, stand_ins, *missing)) {
                result.missing.push_back(*missing);
                continue;
            }
            if (missing || (result.missing.empty() && !only_error_directives(outcome.messages))) {
                throw Failure(fmt::format("cannot preprocess '{}':\n{}", path,
                                          from_first_error(outcome.messages)));
            }
        }
        result.text = syntax::read_file(output);
        return result;
    }
}

}  // namespace freshet::host
