#include "devices/gpu/offers.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "devices/gpu/cuda_api.h"
#include "devices/gpu/device.h"
#include "devices/gpu/drivers.h"
#include "runtime/error.h"

namespace freshet::devices::gpu {
namespace {

std::vector<Offer> offers_of(Dialect dialect) {
    const std::string kind(driver_name(dialect));
    std::vector<Card> cards;
    try {
        cards = dialect == Dialect::OpenCl ? find_opencl_cards() : find_cuda_cards(dialect);
    } catch (const runtime::Error& error) {
        return {{kind, error.what()}};
    }
    if (cards.empty()) return {{kind, "its driver finds no device"}};
    std::vector<Offer> offers;
    for (const Card& card : cards) {
        Offer offer{fmt::format("{}:{}", kind, offers.size()), card.description, nullptr,
                    card.merit};
        if (card.open) {
            offer.open = [open = card.open](const runtime::Settings& settings) {
                return make_device(open(settings.flush_denormals), Options::from(settings));
            };
        }
        offers.push_back(std::move(offer));
    }
    return offers;
}

}  // namespace

std::vector<Offer> cuda_offers() { return offers_of(Dialect::Cuda); }
std::vector<Offer> hip_offers() { return offers_of(Dialect::Hip); }
std::vector<Offer> opencl_offers() { return offers_of(Dialect::OpenCl); }

bool may_have_gpu() {
    // NVIDIA, its Tegra, AMD, most others, Arm's Mali, Qualcomm's Adreno, and any under Windows.
    constexpr const char* kFiles[] = {
        "/dev/nvidiactl", "/proc/driver/nvidia", "/dev/nvmap",    "/dev/kfd",
        "/dev/dri",       "/dev/mali0",          "/dev/kgsl-3d0", "/dev/dxg"};
    return std::any_of(std::begin(kFiles), std::end(kFiles),
                       [](const char* file) { return access(file, F_OK) == 0; });
}

std::string compile(const Toolchain& toolchain, const std::string& source) {
    if (toolchain.dialect == Dialect::OpenCl) return compile_opencl(toolchain, source);
    return cuda::compile(toolchain, source);
}

}  // namespace freshet::devices::gpu
