// A vendor's shared library, loaded at run time.
#pragma once

#include <string>
#include <vector>

namespace freshet::devices::gpu {

/// It is never unloaded. Both the constructor and `bind` throw runtime::Error.
class Library {
public:
    /// Loads the first of `names` that exists.
    explicit Library(const std::vector<std::string>& names);

    template <class Function>
    void bind(Function*& function, const std::string& name) const {
        function = reinterpret_cast<Function*>(find(name));
    }

private:
    void* find(const std::string& name) const;

    void* handle_ = nullptr;
    std::string name_;
};

}  // namespace freshet::devices::gpu
