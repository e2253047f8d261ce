// Which of a program's files include which, and so whose declarations each can see.
#pragma once

#include <string>
#include <vector>

#include "hipify/project.h"

namespace freshet::hipify {

/// Finds the program's headers as a compiler would. Folders of the CUDA toolkit are left out.
class HeaderSearch {
public:
    explicit HeaderSearch(const std::vector<std::string>& folders);

    /// The path of what `includer` includes; empty if it is not found.
    std::string find(const std::string& includer, const Include& include) const;

private:
    std::vector<std::string> folders_;
};

/// For each unit, the declarations in other files that bear on the toolkit names in it.
std::vector<std::vector<OwnName>> find_imports(const std::vector<Unit>& units,
                                               const HeaderSearch& search, const NameTable& names);

}  // namespace freshet::hipify
