#include "cluster/script.h"

#include <link.h>

#include "runtime/error.h"
#include "runtime/loader.h"

namespace freshet::cluster {
namespace {

/// The address at which each module is loaded.
const std::vector<uintptr_t>& module_bases() {
    static const auto* const bases = [] {
        auto* found = new std::vector<uintptr_t>;
        dl_iterate_phdr(
            [](dl_phdr_info* module, size_t /*size*/, void* list) {
                static_cast<std::vector<uintptr_t>*>(list)->push_back(module->dlpi_addr);
                return 0;
            },
            found);
        return found;
    }();
    return *bases;
}

}  // namespace

void list_modules() { module_bases(); }

KernelName name_of(const runtime::Kernel& kernel) {
    const KernelImage* image = &runtime::image_of(kernel);
    Dl_info info;
    link_map* module = nullptr;
    dladdr1(image, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
    const std::vector<uintptr_t>& bases = module_bases();
    const auto found = std::find(bases.begin(), bases.end(), module->l_addr);
    if (found == bases.end()) {
        throw runtime::Error(kernel.describe() +
                             " was loaded with dlopen, so other ranks do not have it");
    }
    return {static_cast<size_t>(found - bases.begin()), reinterpret_cast<uintptr_t>(image) - *found,
            kernel.ir.guards.has_value()};
}

const runtime::Kernel& kernel_named(const KernelName& name) {
    const runtime::LoadedKernel& loaded = runtime::load(
        *reinterpret_cast<const KernelImage*>(module_bases()[name.module] + name.offset));
    return name.is_guarded && loaded.guarded ? *loaded.guarded : loaded.general;
}

}  // namespace freshet::cluster
