// The command line of `freshet`.
#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/report.h"
#include "hipify/command.h"

namespace freshet::cli {
namespace {

using host::Command;

constexpr const char* kVariables = R"(Environment:
  BRT_RUNTIME        The device: cpu, cuda, hip, opencl (each with an optional :N) or reference
  FRESHET_THREADS    CPU threads; by default all that the process may use
  FRESHET_PROFILE=1  At exit, print the time of each kernel, and what fused
  FRESHET_EAGER=1    Run each kernel call at once
  FRESHET_CACHE_DIR  Where compiled programs and GPU kernels are kept
  CXX                The C++ compiler; by default g++)";

/// An option that the compiler takes too, added to `flags` as one word in the order given.
void pass_on(CLI::App& command, const std::string& flag, const char* value, const char* help,
             Command& flags) {
    command
        .add_option_function<std::string>(
            flag, [&flags, flag](const std::string& given) { flags.push_back(flag + given); }, help)
        ->type_name(value)
        ->trigger_on_parse();
}

void add_preprocessor_options(CLI::App& command, BuildRequest& request) {
    pass_on(command, "-I", "DIR", "Search DIR for includes", request.preprocessor_flags);
    pass_on(command, "-D", "NAME[=VALUE]", "Define a macro", request.preprocessor_flags);
}

void add_build_options(CLI::App& command, BuildRequest& request) {
    add_preprocessor_options(command, request);
    pass_on(command, "-l", "NAME", "Link with a library", request.linker_flags);
    pass_on(command, "-L", "DIR", "Search DIR for libraries", request.linker_flags);
    command.add_flag_callback(
        "-g", [&] { request.compiler_flags.emplace_back("-g"); },
        "Keep debugging information for the host's code");
}

/// Takes out the words that the parser is not to see: the arguments of a program to run, and flags
/// that are only the compiler's.
Command set_aside(Command& words, BuildRequest& request) {
    if (words.empty() || (words[0] != "run" && words[0] != "build")) return {};
    Command kept = {words[0]};
    for (auto word = words.begin() + 1; word != words.end(); ++word) {
        const auto starts_with_any = [&](std::initializer_list<const char*> starts) {
            return std::any_of(starts.begin(), starts.end(),
                               [&](const char* start) { return word->starts_with(start); });
        };
        const bool is_value = word[-1].size() == 2 && word[-1][0] == '-' &&
                              std::string_view("IDlLo").find(word[-1][1]) != std::string::npos;
        if (!is_value && starts_with_any({"-O", "-W", "-f", "-m", "-std=", "-pthread", "-w"})) {
            (word->starts_with("-Wl,") ? request.linker_flags : request.compiler_flags)
                .push_back(*word);
            continue;
        }
        kept.push_back(*word);
        if (words[0] == "run" && !is_value && !word->starts_with('-')) {
            Command arguments(word + 1, words.end());
            words = kept;
            return arguments;
        }
    }
    words = kept;
    return {};
}

int dispatch(Command words) {
    BuildRequest request;
    std::string target;
    std::string file;
    const Command arguments = set_aside(words, request);

    CLI::App app("Compiles Brook programs for CPUs and GPUs, and translates CUDA to HIP.",
                 "freshet");
    app.set_version_flag("--version", "freshet " FRESHET_VERSION);
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(26);

    CLI::App& run_command =
        *app.add_subcommand("run", "Build a Brook program, or reuse it, and run it");
    run_command.add_option("FILE", file, "A .br file. The words after it are the program's")
        ->required();
    add_build_options(run_command, request);
    run_command.footer(std::string("Example:\n  freshet run fdtd.br 2048 2048\n\n") + kVariables);

    CLI::App& build_command =
        *app.add_subcommand("build", "Build a program that runs with no set-up");
    build_command.add_option("FILE", request.files, ".br, .brh, .cpp, .c, .o, .a or .so files")
        ->required();
    build_command
        .add_option("-o", request.output, "The output; by default named after the first file")
        ->type_name("PATH");
    build_command.add_flag("-c", request.only_compiles, "Make object files, and do not link");
    add_build_options(build_command, request);
    build_command.footer(
        "Flags that start with -O, -W, -f, -m or -std= go to the C++ compiler, for the host's "
        "code.\n"
        "C++ files can include \"x.h\" for the kernels of x.br, and \"x.hpp\" for those of "
        "x.brh.\n\n"
        "Example:\n  freshet build kernels.br main.cpp -o app -lpng");

    CLI::App& emit_command =
        *app.add_subcommand("emit", "Print the code that a Brook file becomes");
    emit_command.add_option("FILE", file, "A .br file")->required();
    emit_command.add_option("--target", target, "What to print")
        ->required()
        ->check(CLI::IsMember({"ir", "cpp", "cuda", "hip", "opencl"}));
    add_preprocessor_options(emit_command, request);

    const CLI::App& devices_command =
        *app.add_subcommand("devices", "List the devices, and say why any is unavailable");
    app.add_subcommand("hipify", "Translate CUDA sources to HIP");
    app.footer(std::string("Run 'freshet COMMAND --help' for a command's options.\n\n") +
               kVariables);

    try {
        app.parse(Command(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (run_command) {
        request.files = {file};
        return run(request, arguments);
    }
    if (build_command) return build(host::Toolchain::find(), request) ? 0 : 1;
    if (emit_command) return emit(target, file, request.preprocessor_flags);
    if (devices_command) return list_devices();
    std::cerr << app.help();
    return 2;
}

}  // namespace
}  // namespace freshet::cli

int main(int argc, char** argv) {
    // It has a command line of its own.
    if (argc > 1 && std::string_view(argv[1]) == "hipify") {
        return freshet::hipify::run_command(argc - 1, argv + 1);
    }
    return freshet::cli::report_failures([&] {
        return freshet::cli::dispatch({argv + 1, argv + argc});
    });
}
