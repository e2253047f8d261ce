// The command line of `freshet hipify`, which takes the flags of hipify-clang and hipify-perl.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace freshet::hipify {

/// A request that cannot be carried out. Thrown before anything is written.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The name of standard input or output.
inline constexpr const char* kStandardStream = "-";

struct Options {
    std::vector<std::string> inputs;
    std::string database;  // compile_commands.json, or its folder.
    std::vector<std::string> excluded_folders;
    std::vector<std::string> excluded_files;
    std::vector<std::string> include_folders;
    std::string cuda_path;

    std::string output;
    std::string output_folder;
    bool in_place = false;
    bool no_output = false;
    bool diff = false;
    bool launch_as_call = false;

    bool quiet = false;
    std::vector<std::string> allowed_names;  // Not to be warned about.
    bool print_statistics = false;
    bool statistics_csv = false;
    std::string statistics_file;
    std::string report;
    std::string report_format;  // text, csv or json.

    unsigned jobs = 0;  // 0 means one for each core.
};

/// Nothing if the command line only asked for help, which is then printed. Throws UsageError.
std::optional<Options> parse_options(const std::vector<std::string>& arguments);

/// The folders that -I, -isystem and -iquote name among a compiler's arguments.
std::vector<std::string> include_folders_of(const std::vector<std::string>& arguments);

}  // namespace freshet::hipify
