// The devices of this machine, and the choice between them.
#pragma once

#include <functional>

#include "runtime/device.h"
#include "runtime/settings.h"

namespace freshet::devices {

/// One device, or one kind of device that is missing.
struct Offer {
    std::string name;         ///< As BRT_RUNTIME spells it: "cpu", "cuda:0"; "cuda" if missing.
    std::string description;  ///< What it is, or why it is unavailable.
    /// Empty if it is unavailable.
    std::function<std::unique_ptr<runtime::Device>(const runtime::Settings&)> open;
    /// Among the available devices the highest is the default: 0 for the CPU, more for real GPUs.
    int merit = 0;
};

/// Every device and every missing kind. This loads the GPU drivers.
std::vector<Offer> list_offers();

/// The value of BRT_RUNTIME; empty if it has none.
std::string_view name_from_environment();

/// Whether the name is a kind of device of ours, rather than an old GPU's or empty.
bool is_own_name(std::string_view name);

/// The device that a value of BRT_RUNTIME means; empty for the default. Loads only the drivers that
/// it must. Throws runtime::Error if the name is unknown, or is ours and unavailable.
Offer choose(std::string_view name);

}  // namespace freshet::devices
