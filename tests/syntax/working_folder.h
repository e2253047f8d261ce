// A folder for one test's files.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "syntax/files.h"

namespace freshet::testing {

/// A new folder, which is the working directory while this object lives.
class WorkingFolder {
public:
    WorkingFolder() : previous_(std::filesystem::current_path()) {
        std::string pattern = std::filesystem::temp_directory_path() / "freshet test XXXXXX";
        path_ = mkdtemp(pattern.data());
        std::filesystem::current_path(path_);
    }
    WorkingFolder(const WorkingFolder&) = delete;
    WorkingFolder& operator=(const WorkingFolder&) = delete;
    ~WorkingFolder() {
        std::error_code ignored;
        std::filesystem::current_path(previous_, ignored);
        std::filesystem::remove_all(path_, ignored);
    }

    void put(const std::string& name, std::string_view text) const {
        std::filesystem::create_directories((path_ / name).parent_path());
        syntax::write_file(path_ / name, text);
    }

private:
    std::filesystem::path previous_;
    std::filesystem::path path_;
};

}  // namespace freshet::testing
