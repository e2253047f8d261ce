// Each dialect's list of the devices.
#include <fmt/core.h>

#include <span>

#include "api/context.h"
#include "brook/Stream.h"
#include "devices/devices.h"

namespace freshet::api {
namespace {

/// The usable GPUs, the best first.
std::vector<devices::Offer> list_gpus() {
    std::vector<devices::Offer> gpus = devices::list_offers();
    std::erase_if(gpus,
                  [](const devices::Offer& offer) { return !offer.open || offer.merit <= 0; });
    std::stable_sort(gpus.begin(), gpus.end(),
                     [](const auto& a, const auto& b) { return a.merit > b.merit; });
    // One card may be offered through two drivers; keep to the best driver.
    const auto kind = [](const devices::Offer& gpu) {
        return gpu.name.substr(0, gpu.name.find(':'));
    };
    if (!gpus.empty()) {
        std::erase_if(gpus,
                      [&, best = kind(gpus[0])](const auto& gpu) { return kind(gpu) != best; });
    }
    return gpus;
}

/// The "cal" devices, then the CPU. Like the names in it, it lasts for ever.
std::vector<::brook::Device>& plus_devices() {
    static auto* const all = [] {
        std::vector<devices::Offer> cal;
        if (!devices::is_own_name(devices::name_from_environment())) cal = list_gpus();
        if (cal.empty()) cal.push_back(devices::choose(devices::name_from_environment()));
        auto* list = new std::vector<::brook::Device>;
        for (const auto& offer : cal) list->emplace_back("cal", strdup(offer.name.c_str()));
        list->emplace_back("cpu", "cpu");
        return list;
    }();
    return *all;
}

::brook::Device* plus_device_of(const runtime::Runtime& runtime, unsigned* count) {
    if (count) *count = 1;
    auto& all = plus_devices();
    const std::string name = runtime.device().name();
    const auto found = std::find_if(all.rbegin(), all.rend(),
                                    [&](const auto& device) { return device.getName() == name; });
    return found == all.rend() ? all.data() : &*found;
}

}  // namespace

::brook::Device* device_of(const ::brook::stream& stream, unsigned* count) {
    return plus_device_of(state_of(stream, "getDevices").stream.runtime(), count);
}

}  // namespace freshet::api

namespace brook {

Device* getDevices(const char* type, unsigned* count) {
    const std::span<Device> all = freshet::api::plus_devices();
    const std::string_view wanted = type ? type : "all";
    const std::span<Device> found = wanted == "all"   ? all
                                    : wanted == "cal" ? all.first(all.size() - 1)
                                    : wanted == "cpu" ? all.last(1)
                                                      : std::span<Device>();
    if (count) *count = static_cast<unsigned>(found.size());
    return found.data();
}

Device* useDevices(Device* devices, unsigned count, unsigned* old_count) {
    auto& mine = freshet::api::Context::mine();
    Device* old = mine.runtime ? freshet::api::plus_device_of(*mine.runtime, nullptr)
                               : freshet::api::plus_devices().data();
    if (old_count) *old_count = 1;
    if (devices && count > 0) mine.runtime = mine.open(devices->getName());
    return old;
}

const char** runtimeTargets() {
    static std::array<const char*, 3> names = [] {
        const auto gpus = freshet::api::list_gpus();
        return std::array<const char*, 3>{
            "cpu", gpus.empty() ? nullptr : strdup(gpus[0].name.c_str()), nullptr};
    }();
    return names.data();
}

}  // namespace brook

const char** brruntimes() { return brook::runtimeTargets(); }
