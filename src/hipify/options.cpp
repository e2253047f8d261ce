#include "hipify/options.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "hipify/text.h"

namespace freshet::hipify {
namespace {

/// Flags that only matter to a translator that parses, or that ask for what is always done.
constexpr const char* kIgnoredFlags =
    "-v,--no-backup,--save-temps,--use-hip-data-types,--no-undocumented-features,"
    "--no-warnings-on-undocumented-features,--experimental,--amap,--default-preprocessor,"
    "--skip-excluded-preprocessor-conditional-blocks,--cuda-kernel-execution-syntax";
constexpr const char* kIgnoredOptions =
    "-D,-U,-x,--std,--cuda-gpu-arch,--temp-dir,--clang-resource-directory,--extra-arg,"
    "--extra-arg-before";

constexpr const char* kFooter = R"(
With no output flag, x.cu is translated to x.cu.hip, and a single file is also printed if standard
output is redirected. Long flags take one dash or two. The other flags of hipify-clang and
hipify-perl (-D, --cuda-gpu-arch, -- ARGS, ...) are accepted and not needed.)";

void add_inputs(CLI::App& app, Options& options) {
    const auto add_list = [&](const char* name, auto& values, const char* help) {
        return app.add_option(name, values, help)->allow_extra_args(false);
    };
    app.add_option("inputs", options.inputs, "Files and folders; - is standard input")
        ->type_name("PATH");
    app.add_option("-p", options.database, "Take files and -I flags from DIR/compile_commands.json")
        ->type_name("DIR");
    add_list("-I,--isystem", options.include_folders, "Look here for the program's own headers")
        ->type_name("DIR");
    add_list("--exclude-dirs", options.excluded_folders, "Skip these folders")
        ->delimiter(',')
        ->type_name("A,B");
    add_list("--exclude-files", options.excluded_files, "Skip these files")
        ->delimiter(',')
        ->type_name("A,B");
    add_list("--whitelist", options.allowed_names, "Do not warn about these names")
        ->delimiter(',')
        ->type_name("A,B");
    app.add_option("--cuda-path", options.cuda_path, "Also warn about this toolkit's newer names")
        ->type_name("DIR");
}

void add_outputs(CLI::App& app, Options& options) {
    auto* output = app.add_option("-o,--o", options.output, "Write here; - is standard output");
    auto* folder = app.add_option("--o-dir", options.output_folder,
                                  "Write into DIR; an input folder keeps its layout and names");
    auto* in_place =
        app.add_flag("--inplace", options.in_place, "Replace each file, keeping FILE.prehip");
    auto* diff = app.add_flag("--diff", options.diff, "Print a unified diff and write nothing");
    auto* nothing = app.add_flag("--no-output", options.no_output, "Write nothing");
    auto* examine = app.add_flag_callback(
        "--examine", [&] { options.no_output = options.print_statistics = true; },
        "--no-output and --print-stats");
    output->type_name("FILE");
    folder->type_name("DIR");
    in_place->excludes(output, folder);
    for (CLI::Option* dry_run : {diff, nothing, examine}) dry_run->excludes(output, in_place);
    app.add_flag("--hip-kernel-execution-syntax", options.launch_as_call,
                 "Write launches as hipLaunchKernelGGL");
}

void add_reports(CLI::App& app, Options& options) {
    app.add_flag("--quiet-warnings", options.quiet, "Print no warnings");
    app.add_flag("--print-stats", options.print_statistics, "Print statistics on standard error");
    app.add_flag("--print-stats-csv", options.statistics_csv,
                 "Write statistics to FILE.csv, or sum_stat.csv for several inputs");
    app.add_option("--o-stats", options.statistics_file, "Write those statistics here")
        ->type_name("FILE");
    app.add_option("--report", options.report,
                   "Rank what still needs a human; - is standard output")
        ->type_name("FILE");
    app.add_option("--report-format", options.report_format, "By default, the report's extension")
        ->check(CLI::IsMember({"text", "csv", "json"}));
    app.add_option("-j,--jobs", options.jobs, "Files to translate at once")
        ->check(CLI::Range(1, 1024));
}

/// Gives a long flag two dashes, and splits `-o=F`, so that CLI11 reads them.
void normalize(const CLI::App& app, const std::string& word, std::vector<std::string>& words) {
    const std::string name = word.substr(0, word.find('='));
    if (is_one_of(name, {"-roc", "--roc", "-miopen", "--miopen"})) {
        throw UsageError(fmt::format(
            "{} is not supported: Freshet translates to the hip libraries, which run on both "
            "platforms",
            name));
    }
    if (is_one_of(name, {"-o", "-p", "-I", "-j"}) && name != word) {
        words.insert(words.end(), {name, word.substr(name.size() + 1)});
    } else if (name.size() > 2 && name[0] == '-' && name[1] != '-' &&
               app.get_option_no_throw("-" + name) != nullptr) {
        words.push_back("-" + word);
    } else if (word.starts_with("-isystem/")) {
        words.push_back("-I" + word.substr(word.find('/')));
    } else {
        words.push_back(word);
    }
}

void settle_report(Options& options) {
    if (options.report.empty() && !options.report_format.empty()) options.report = kStandardStream;
    if (!options.report_format.empty()) return;
    options.report_format = options.report.ends_with(".json")  ? "json"
                            : options.report.ends_with(".csv") ? "csv"
                                                               : "text";
}

}  // namespace

std::optional<Options> parse_options(const std::vector<std::string>& arguments) {
    Options options;
    CLI::App app("Translates CUDA sources to HIP.", "freshet hipify");
    app.footer(kFooter);
    app.set_version_flag("--version", "freshet hipify " FRESHET_HIPIFY_VERSION ", for HIP 6.4");
    add_inputs(app, options);
    add_outputs(app, options);
    add_reports(app, options);
    app.add_flag(kIgnoredFlags)->group("");
    app.add_option(kIgnoredOptions)
        ->group("")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);

    const auto separator = std::find(arguments.begin(), arguments.end(), "--");
    std::vector<std::string> words;
    std::for_each(arguments.begin(), separator,
                  [&](const std::string& word) { normalize(app, word, words); });
    std::reverse(words.begin(), words.end());  // As CLI11 wants them.
    try {
        app.parse(words);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw UsageError(fmt::format("{}; see 'freshet hipify --help'", error.what()));
    }
    for (std::string& folder : include_folders_of({separator, arguments.end()})) {
        options.include_folders.push_back(std::move(folder));
    }
    if (options.inputs.empty() && options.database.empty()) {
        throw UsageError("no input files; see 'freshet hipify --help'");
    }
    settle_report(options);
    return options;
}

std::vector<std::string> include_folders_of(const std::vector<std::string>& arguments) {
    std::vector<std::string> folders;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        for (const std::string_view flag : {"-I", "-isystem", "-iquote"}) {
            if (!arguments[at].starts_with(flag)) continue;
            const bool separate = arguments[at] == flag && at + 1 < arguments.size();
            const std::string folder =
                separate ? arguments[at + 1] : arguments[at].substr(flag.size());
            folders.push_back(folder.starts_with('=') ? folder.substr(1) : folder);
        }
    }
    return folders;
}

}  // namespace freshet::hipify
