#include "hipify/compile_database.h"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "hipify/options.h"
#include "syntax/files.h"

namespace freshet::hipify {
namespace {

/// The words of a command, with a shell's quotes and backslashes but none of its expansions.
std::vector<std::string> split_command(std::string_view command) {
    std::vector<std::string> words(1);
    char quote = 0;
    for (size_t at = 0; at < command.size(); at++) {
        const char c = command[at];
        if (c == '\\' && quote != '\'' && at + 1 < command.size()) {
            words.back() += command[++at];
        } else if (quote != 0 ? c == quote : c == '"' || c == '\'') {
            quote = quote != 0 ? '\0' : c;
        } else if (quote != 0 || (c != ' ' && c != '\t')) {
            words.back() += c;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    return words;
}

}  // namespace

CompileDatabase read_compile_database(const std::string& path) {
    std::filesystem::path file = path;
    if (file.extension() != ".json") file /= "compile_commands.json";
    CompileDatabase database;
    std::set<std::string> seen;
    try {
        for (const nlohmann::json& entry : nlohmann::json::parse(syntax::read_file(file))) {
            const auto folder = file.parent_path() / entry.value("directory", "");
            database.files.push_back(
                (folder / entry.at("file").get<std::string>()).lexically_normal());
            const auto arguments = entry.contains("arguments")
                                       ? entry.at("arguments").get<std::vector<std::string>>()
                                       : split_command(entry.value("command", ""));
            for (const std::string& included : include_folders_of(arguments)) {
                const std::string full = folder / included;
                if (seen.insert(full).second) database.include_folders.push_back(full);
            }
        }
    } catch (const nlohmann::json::exception& error) {
        throw UsageError(
            fmt::format("'{}' is not a compilation database: {}", file.native(), error.what()));
    }
    return database;
}

}  // namespace freshet::hipify
