#include "devices/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "devices/cpu/device.h"
#include "devices/gpu/offers.h"
#include "devices/reference/device.h"
#include "runtime/error.h"

namespace freshet::devices {
namespace {

std::vector<Offer> cpu_offers() {
    return {{"cpu", cpu::describe_device(runtime::Settings::from_environment()), cpu::open_device}};
}

std::vector<Offer> reference_offers() {
    return {{"reference", "a slow scalar interpreter, for checking", reference::open_device, -2}};
}

struct Kind {
    std::string_view name;
    std::vector<Offer> (*offers)();
};

/// In order of preference.
constexpr Kind kKinds[] = {{"cuda", gpu::cuda_offers},
                           {"hip", gpu::hip_offers},
                           {"opencl", gpu::opencl_offers},
                           {"cpu", cpu_offers},
                           {"reference", reference_offers}};

/// The back ends of BrookGPU and Brook+, which all mean the best device.
constexpr std::string_view kOldNames[] = {"ogl",    "dx9", "ctm", "cal",
                                          "nv30gl", "arb", "gpu", "ati"};

std::string_view without_number(std::string_view name) { return name.substr(0, name.find(':')); }

const Kind* find_kind(std::string_view name) {
    for (const Kind& kind : kKinds) {
        if (kind.name == without_number(name)) return &kind;
    }
    return nullptr;
}

Offer best_offer() {
    if (!gpu::may_have_gpu()) return cpu_offers().front();
    const char* adapter = std::getenv("BRT_ADAPTER");
    for (const Kind& kind : kKinds) {
        std::vector<Offer> offers = kind.offers();
        std::erase_if(offers, [](const Offer& offer) { return !offer.open || offer.merit < 0; });
        if (offers.empty()) continue;
        for (const Offer& offer : offers) {
            if (adapter != nullptr && offer.name == fmt::format("{}:{}", kind.name, adapter))
                return offer;
        }
        return *std::max_element(offers.begin(), offers.end(),
                                 [](const Offer& a, const Offer& b) { return a.merit < b.merit; });
    }
    return cpu_offers().front();
}

Offer named_offer(const Kind& kind, std::string_view name) {
    const std::vector<Offer> offers = kind.offers();
    std::string reason = "there is no such device; `freshet devices` lists them";
    for (const Offer& offer : offers) {
        const bool is_meant = name == kind.name || offer.name == name || offer.name + ":0" == name;
        if (is_meant && offer.open) return offer;
        if (!offer.open && (is_meant || offer.name == kind.name)) reason = offer.description;
    }
    throw runtime::Error(fmt::format("the device '{}' is unavailable: {}", name, reason));
}

}  // namespace

std::vector<Offer> list_offers() {
    std::vector<Offer> all;
    for (const Kind& kind : kKinds) {
        for (Offer& offer : kind.offers()) all.push_back(std::move(offer));
    }
    return all;
}

std::string_view name_from_environment() {
    const char* name = std::getenv("BRT_RUNTIME");
    return name != nullptr ? name : "";
}

bool is_own_name(std::string_view name) { return find_kind(name) != nullptr; }

Offer choose(std::string_view name) {
    if (const Kind* kind = find_kind(name)) return named_offer(*kind, name);
    if (name.empty() ||
        std::count(std::begin(kOldNames), std::end(kOldNames), without_number(name)) > 0) {
        return best_offer();
    }
    throw runtime::Error(fmt::format(
        "there is no device '{}'; BRT_RUNTIME takes cpu, cuda, hip, opencl or reference", name));
}

}  // namespace freshet::devices
