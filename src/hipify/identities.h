// Telling whether two paths lead to one file.
#pragma once

#include <string>
#include <unordered_map>

namespace freshet::hipify {

class Identities {
public:
    /// One spelling for each file, whether or not it exists. Resolves each folder only once.
    std::string of(const std::string& path);

private:
    std::unordered_map<std::string, std::string> folders_;
};

}  // namespace freshet::hipify
