#include "hipify/identities.h"

#include <sys/stat.h>

#include <filesystem>

#include "hipify/text.h"

namespace freshet::hipify {
namespace {

std::string resolved(const std::string& path) {
    std::error_code error;
    const auto full =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    if (error) return path;
    return full.has_filename() ? full : full.parent_path();
}

}  // namespace

std::string Identities::of(const std::string& path) {
    const std::size_t name_start = path.rfind('/') + 1;
    const std::string name = path.substr(name_start);
    struct stat status {};
    if (is_one_of(name, {"", ".", ".."}) ||
        (lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode))) {
        return resolved(path);
    }
    const auto [folder, is_new] = folders_.try_emplace(path.substr(0, name_start));
    if (is_new) folder->second = resolved(folder->first + '.');
    return folder->second + (folder->second.ends_with('/') ? "" : "/") + name;
}

}  // namespace freshet::hipify
