// What a translation leaves for a human to do.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace freshet::hipify {

enum class Concern : std::uint8_t {
    WarpWidth,
    VersionTest,
    DeviceImage,
    InlinePtx,
    DeviceCall,
    MissingHeader,
    MissingName,
    Arguments,
    Overload,
    PointerArithmetic,
    PastedName,
    Deprecated,
    Redundant,
};

/// What happens if a concern is ignored, the worst first.
enum class Risk : std::uint8_t { WrongResults, FailsAtRunTime, DoesNotCompile, None };

struct ConcernInfo {
    std::string_view id;  // As printed after a warning.
    Risk risk;
};

constexpr ConcernInfo describe(Concern concern) {
    constexpr ConcernInfo kInfo[] = {
        {"warp-width", Risk::WrongResults},
        {"version-test", Risk::WrongResults},
        {"device-image", Risk::FailsAtRunTime},
        {"inline-ptx", Risk::DoesNotCompile},
        {"device-call", Risk::DoesNotCompile},
        {"missing-header", Risk::DoesNotCompile},
        {"missing-name", Risk::DoesNotCompile},
        {"arguments", Risk::DoesNotCompile},
        {"overload", Risk::DoesNotCompile},
        {"pointer-arithmetic", Risk::DoesNotCompile},
        {"pasted-name", Risk::DoesNotCompile},
        {"deprecated", Risk::None},
        {"redundant", Risk::None},
    };
    return kInfo[static_cast<std::size_t>(concern)];
}

constexpr std::string_view label(Risk risk) {
    constexpr std::string_view kLabels[] = {"may compute wrong results", "fails at run time",
                                            "does not compile", "works for now"};
    return kLabels[static_cast<std::size_t>(risk)];
}

struct Finding {
    Concern concern = Concern::MissingName;
    std::uint32_t offset = 0;  // In the input.
    std::uint32_t length = 0;
    std::string subject;  // The name or construct concerned.
    std::string message;  // What is wrong, then what to do.
};

}  // namespace freshet::hipify
