#include "hipify/compile_database.h"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "hipify/options.h"
#include "syntax/files.h"

namespace freshet::hipify {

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
