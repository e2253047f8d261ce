// compile_commands.json
#pragma once

#include <string>
#include <vector>

namespace freshet::hipify {

struct CompileDatabase {
    std::vector<std::string> files;
    std::vector<std::string> include_folders;  // Of all the commands, without repeats.
};

/// `path` is the file or its folder. Throws UsageError.
CompileDatabase read_compile_database(const std::string& path);

}  // namespace freshet::hipify
