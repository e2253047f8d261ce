// A vendor's shared library, loaded at run time.
#pragma once

#include <string>
#include <vector>

namespace freshet::devices::gpu {

/// It is never unloaded. Each function throws runtime::Error.
class Library {
public:
    /// Whether libraries that are loaded later see this one's symbols.
    enum class Scope { Local, Global };

    /// Loads the first of `names` that exists.
    explicit Library(const std::vector<std::string>& names, Scope scope = Scope::Local);

    template <class T>
    T* get(const std::string& name) const {
        return reinterpret_cast<T*>(find(name));
    }

    template <class Function>
    void bind(Function*& function, const std::string& name) const {
        function = get<Function>(name);
    }

private:
    void* find(const std::string& name) const;

    void* handle_ = nullptr;
    std::string name_;
};

}  // namespace freshet::devices::gpu
