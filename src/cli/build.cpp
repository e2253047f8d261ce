// freshet build: translates, compiles in parallel and links.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "syntax/diagnostics.h"
#include "syntax/files.h"

namespace freshet::cli {
namespace {

namespace fs = std::filesystem;
using host::Command;
using host::Failure;
using host::operator+;  // NOLINT(misc-unused-using-decls): it misses uses of operators.

enum class Kind { BrookHeader, Brook, Cpp, C, Linked };

Kind kind_of(const fs::path& file) {
    const std::string suffix = file.extension();
    if (suffix == ".br") return Kind::Brook;
    if (suffix == ".brh") return Kind::BrookHeader;
    if (suffix == ".c") return Kind::C;
    if (suffix == ".cpp" || suffix == ".cc" || suffix == ".cxx") return Kind::Cpp;
    if (suffix == ".o" || suffix == ".a" || suffix == ".so") return Kind::Linked;
    throw Failure(fmt::format(
        "cannot tell what '{}' is; expected .br, .brh, .cpp, .c, .o, .a or .so", file.native()));
}

std::string as_argument(const std::string& path) {
    return path.starts_with('-') ? "./" + path : path;
}

class Builder {
public:
    Builder(const host::Toolchain& toolchain, const BuildRequest& request)
        : toolchain_(toolchain), request_(request) {
        fs::create_directory(headers_);
        // The folders from which BrookGPU's and Brook+'s programs include generated headers.
        fs::create_directory_symlink(".", headers_ + "built");
        fs::create_directory_symlink(".", headers_ + "brookgenfiles");
    }

    std::optional<std::vector<std::string>> build() {
        check_request();
        // Headers first, since the other files may include what they become.
        bool is_translated = true;
        for (const Kind kind : {Kind::BrookHeader, Kind::Brook}) {
            for (const std::string& file : request_.files) {
                if (kind_of(file) == kind) is_translated &= add_brook(file);
            }
        }
        if (!is_translated) return std::nullopt;
        for (const std::string& file : request_.files) add_other(file);
        if (!request_.only_compiles && !may_have_main_) {
            throw Failure(
                fmt::format("'{}' has no main function; to use its kernels, build it "
                            "together with the files that call them",
                            request_.files[0]));
        }
        // The longest first, so that the jobs end together.
        std::stable_sort(jobs_.begin(), jobs_.end(),
                         [](const Job& a, const Job& b) { return a.bytes > b.bytes; });
        std::vector<Command> commands;
        for (const Job& job : jobs_) commands.push_back(job.command);
        if (!host::run_all(commands) || (!request_.only_compiles && !link())) return std::nullopt;
        return read_files_;
    }

private:
    struct Job {
        Command command;
        size_t bytes;
    };

    std::string output() const {
        return request_.output.empty() ? fs::path(request_.files[0]).stem().native()
                                       : request_.output;
    }

    void check_request() const {
        size_t sources = 0;
        for (const std::string& file : request_.files) {
            if (!fs::exists(file)) throw Failure(fmt::format("cannot find '{}'", file));
            sources += kind_of(file) != Kind::BrookHeader && kind_of(file) != Kind::Linked;
        }
        if (request_.only_compiles && !request_.output.empty() && sources != 1) {
            throw Failure("-c with -o takes one source file");
        }
        const std::string suffix = fs::path(output()).extension();
        for (const char* source : {".br", ".brh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"}) {
            if (suffix != source) continue;
            throw Failure(fmt::format("the output '{}' is named like a source file", output()));
        }
    }

    bool add_brook(const fs::path& file) {
        const std::string stem = file.stem();
        const host::Options options{
            .flags =
                Command{"-O2"} + dialect(Kind::Brook) + request_.compiler_flags + search_flags(),
            .has_all_flags = true,
            .is_whole_program = request_.files.size() == 1 && !request_.only_compiles &&
                                request_.linker_flags.empty(),
            .plus_header_name = stem + ".h",
            .cpu = {request_.isas, !request_.only_compiles && kind_of(file) == Kind::Brook}};
        syntax::Diagnostics diagnostics;
        const auto translation = translate(toolchain_, file, options, diagnostics);
        diagnostics.print();
        if (!translation) return false;
        if (!translation->plus_header.empty()) {
            syntax::write_file(headers_ + stem + ".h", translation->plus_header);
            syntax::write_file(headers_ + stem + "_gpu.h", "");
        }
        if (kind_of(file) == Kind::BrookHeader) {
            syntax::write_file(headers_ + stem + ".hpp", translation->text);
            return true;
        }
        may_have_main_ |= translation->has_main;
        read_files_ = read_files_ + translation->user_files + translation->system_files;
        add_job(save(translation->text), file,
                Command{"-iquote", file.parent_path() / "."} + host_flags(Kind::Brook));
        for (const std::string& unit : translation->units) {
            add_job(save(unit), file, {"-O2", "-w", "-I", toolchain_.include_folder()});
        }
        return true;
    }

    void add_other(const std::string& file) {
        const Kind kind = kind_of(file);
        if (kind == Kind::Brook || kind == Kind::BrookHeader) return;
        may_have_main_ = true;
        if (kind == Kind::Linked) return objects_.push_back(as_argument(file));
        add_job(as_argument(file), file, host_flags(kind));
    }

    static Command dialect(Kind kind) {
        if (kind == Kind::C) return {"-x", "c"};
        return {"-std=gnu++17", "-fpermissive", "-Wno-narrowing", "-Wno-write-strings",
                "-Wno-register"};
    }

    Command search_flags() const {
        return request_.preprocessor_flags + Command{"-iquote", headers_};
    }

    // Programs of Brook's day count on integers that wrap and on casts between pointers.
    Command host_flags(Kind kind) const {
        return Command{"-O2", "-fwrapv", "-fno-strict-aliasing"} + dialect(kind) +
               request_.compiler_flags + search_flags() +
               Command{"-isystem", toolchain_.include_folder()};
    }

    /// Each lies alone in a folder, so that an include finds nothing beside it.
    std::string save(const std::string& text) const {
        const std::string folder = scratch_ / std::to_string(jobs_.size());
        fs::create_directory(folder);
        syntax::write_file(folder + "/generated.cpp", text);
        return folder + "/generated.cpp";
    }

    void add_job(const std::string& source, const fs::path& origin, const Command& flags) {
        const std::string object = !request_.only_compiles
                                       ? scratch_ / fmt::format("{}.o", jobs_.size())
                                   : request_.output.empty() ? origin.stem().native() + ".o"
                                                             : request_.output;
        objects_.push_back(object);
        jobs_.push_back({toolchain_.compiler + flags +
                             Command{"-pipe", "-c", source, "-o", as_argument(object)},
                         fs::file_size(source)});
    }

    bool link() const {
        return host::run_all({toolchain_.compiler + request_.compiler_flags + objects_ +
                              Command{"-o", as_argument(output())} + request_.linker_flags +
                              Command{"-L", toolchain_.library_folder(), "-lbrook"}});
    }

    const host::Toolchain& toolchain_;
    const BuildRequest& request_;
    host::Scratch scratch_;
    std::string headers_ = scratch_ / "headers/";
    std::vector<Job> jobs_;
    Command objects_;
    std::vector<std::string> read_files_;
    bool may_have_main_ = false;
};

}  // namespace

std::optional<std::vector<std::string>> build(const host::Toolchain& toolchain,
                                              const BuildRequest& request) {
    return Builder(toolchain, request).build();
}

}  // namespace freshet::cli
