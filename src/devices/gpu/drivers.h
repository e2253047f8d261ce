// The cards that each vendor's driver finds.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "devices/gpu/driver.h"

namespace freshet::devices::gpu {

struct Card {
    std::string description;
    int merit = 0;  ///< As in Offer.
    /// Empty if the card cannot be used, which `description` then explains.
    std::function<std::unique_ptr<Driver>(bool flush_denormals)> open;
};

/// By device number. These throw runtime::Error if the driver or its compiler is missing.
std::vector<Card> find_cuda_cards(Dialect cuda_or_hip);
std::vector<Card> find_opencl_cards();

std::string compile_opencl(const Toolchain& toolchain, const std::string& source);

/// As BRT_RUNTIME spells it.
inline std::string_view driver_name(Dialect dialect) {
    return dialect == Dialect::Cuda ? "cuda" : dialect == Dialect::Hip ? "hip" : "opencl";
}

}  // namespace freshet::devices::gpu
