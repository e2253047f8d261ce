#include "devices/gpu/library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "runtime/error.h"

namespace freshet::devices::gpu {

Library::Library(const std::vector<std::string>& names, Scope scope) {
    std::string first_fault;
    for (const std::string& name : names) {
        handle_ =
            dlopen(name.c_str(), RTLD_NOW | (scope == Scope::Global ? RTLD_GLOBAL : RTLD_LOCAL));
        name_ = name;
        if (handle_ != nullptr) return;
        if (first_fault.empty()) first_fault = dlerror();
    }
    throw runtime::Error(first_fault);
}

void* Library::find(const std::string& name) const {
    void* address = dlsym(handle_, name.c_str());
    if (address == nullptr)
        throw runtime::Error(fmt::format("{} is too old to have {}", name_, name));
    return address;
}

}  // namespace freshet::devices::gpu
