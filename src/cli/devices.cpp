// freshet devices: what is present, what is chosen, and why the rest is not.
#include "devices/devices.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "runtime/error.h"

namespace freshet::cli {

int list_devices() {
    const std::string wanted(devices::name_from_environment());
    std::string chosen;
    std::string refusal;
    try {
        chosen = devices::choose(wanted).name;
    } catch (const runtime::Error& error) {
        refusal = error.what();
    }
    for (const devices::Offer& offer : devices::list_offers()) {
        fmt::print("{} {:<10} {}{}\n", offer.name == chosen ? '*' : ' ', offer.name,
                   offer.open ? "" : "unavailable: ", offer.description);
    }
    if (!refusal.empty()) {
        std::fflush(stdout);
        throw host::Failure(refusal);
    }
    fmt::print("\n* is chosen {}\n", wanted.empty()
                                         ? "by default; set BRT_RUNTIME to choose another"
                                         : "by BRT_RUNTIME=" + wanted);
    return 0;
}

}  // namespace freshet::cli
