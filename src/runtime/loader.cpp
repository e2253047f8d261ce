#include "runtime/loader.h"

#include <atomic>
#include <deque>
#include <mutex>

#include "brook/detail/cpu_abi.hpp"
#include "ir/analysis.h"
#include "ir/text.h"
#include "runtime/runtime.h"

namespace freshet::runtime {
namespace {

constexpr size_t kLongestCheapKernel = 400;

Kernel prepare(ir::Kernel code, const KernelImage& image, uint32_t variant, uint32_t id) {
    Kernel kernel{.ir = std::move(code), .id = id};
    const ir::Kernel& ir = kernel.ir;
    kernel.compiled = image.variants != nullptr ? image.variants + variant : nullptr;
    for (const ir::Slot& slot : ir.slots) {
        if (!slot.written) kernel.is_loaded.push_back(ir.params[slot.param].rank == 0);
    }
    kernel.reads = kernel.is_loaded.size();
    kernel.reduces = ir.has(ir::ParamKind::Reduce);
    kernel.scatters = ir.has(ir::ParamKind::Scatter);
    kernel.scattering = ir::analyse_scatters(ir);
    kernel.pushes = ir.has(ir::ParamKind::Vout);
    kernel.is_cheap = !ir.has(ir::Op::Loop) && ir.code.size() <= kLongestCheapKernel;
    const std::vector<bool> addressing = ir::find_addressing_words(ir);
    for (uint32_t word = 0; word < addressing.size(); word++) {
        if (addressing[word]) kernel.addressing_words.push_back(word);
    }
    return kernel;
}

void index_params(LoadedKernel& loaded) {
    using ir::ParamKind;
    const std::vector<ir::Param>& params = loaded.general.ir.params;
    for (uint32_t index = 0; index < params.size(); index++) {
        const ParamKind kind = params[index].kind;
        const std::vector<ir::Scalar>& components = params[index].components;
        if (kind == ParamKind::Constant || kind == ParamKind::Iterator ||
            kind == ParamKind::IndexOf) {
            loaded.deciders.push_back(index);
        }
        if (kind != ParamKind::Constant && kind < ParamKind::IndexOf) {
            loaded.streams.push_back({index, kind, components.at(0), components.size() == 1});
        }
    }
}

struct Registry {
    std::mutex mutex;
    std::deque<LoadedKernel> kernels;  // by half their id
};

Registry& registry() {
    // Never destroyed, because calls may run during exit.
    static auto* const instance = new Registry;
    return *instance;
}

/// The registry must be locked.
void add_compounds(LoadedKernel& loaded, std::vector<ir::Kernel>& variants,
                   const KernelImage& image) {
    std::vector<const Kernel*>& compounds =
        (loaded.guarded ? *loaded.guarded : loaded.general).compounds;
    for (uint32_t k = loaded.guarded ? 2 : 1; k < variants.size(); k++) {
        const auto id = static_cast<uint32_t>(2 * registry().kernels.size());
        Kernel& compound = registry().kernels.emplace_back().general;
        compound = prepare(std::move(variants[k]), image, k, id);
        compounds.push_back(&compound);
    }
    std::ranges::stable_sort(compounds, std::greater(),
                             [](const Kernel* compound) { return compound->ir.members.size(); });
}

const LoadedKernel& load_once(const KernelImage& image) {
    const std::lock_guard lock(registry().mutex);
    if (image.loaded == nullptr) {
        std::vector<ir::Kernel> variants = ir::parse(image.ir);
        const auto id = static_cast<uint32_t>(2 * registry().kernels.size());
        LoadedKernel& loaded = registry().kernels.emplace_back();
        loaded.general = prepare(std::move(variants.at(0)), image, 0, id);
        if (variants.size() > 1 && variants[1].members.empty())
            loaded.guarded = prepare(std::move(variants[1]), image, 1, id + 1);
        add_compounds(loaded, variants, image);
        loaded.image = &image;
        index_params(loaded);
        loaded.only_indexes = ir::find_index_iterators(loaded.general.ir);
        std::atomic_ref(image.loaded).store(&loaded, std::memory_order_release);
    }
    return *static_cast<const LoadedKernel*>(image.loaded);
}

}  // namespace

const LoadedKernel& load(const KernelImage& image) {
    const void* loaded = std::atomic_ref(image.loaded).load(std::memory_order_acquire);
    return loaded != nullptr ? *static_cast<const LoadedKernel*>(loaded) : load_once(image);
}

const Kernel& add_kernel(ir::Kernel code) {
    const std::lock_guard lock(registry().mutex);
    const auto id = static_cast<uint32_t>(2 * registry().kernels.size());
    return registry().kernels.emplace_back().general = prepare(std::move(code), {}, 0, id);
}

const KernelImage& image_of(const Kernel& kernel) {
    const std::lock_guard lock(registry().mutex);
    return *registry().kernels[kernel.id / 2].image;
}

const Kernel& kernel_of(const KernelImage& image) { return load(image).general; }

}  // namespace freshet::runtime
