#include "runtime/settings.h"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>

#include "runtime/error.h"

namespace freshet::runtime {
namespace {

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace

int number_from_environment(const char* name, int least, int most) {
    const std::string_view text = variable(name);
    int number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (!text.empty() &&
        (error != std::errc() || end != text.end() || number < least || number > most)) {
        throw Error(fmt::format("{} is '{}', but must be a whole number from {} to {}", name, text,
                                least, most));
    }
    return number;
}

Settings Settings::from_environment() {
    constexpr int kMostThreads = 4096;
    Settings settings;
    settings.eager = number_from_environment("FRESHET_EAGER", 0, 1) != 0;
    settings.profile = number_from_environment("FRESHET_PROFILE", 0, 1) != 0;
    settings.flush_denormals = number_from_environment("FRESHET_FLUSH_DENORMALS", 0, 1) != 0;
    settings.threads = number_from_environment("FRESHET_THREADS", 1, kMostThreads);
    settings.isa = variable("FRESHET_ISA");
    const std::string& isa = settings.isa;
    if (!isa.empty() && isa != "sse2" && isa != "avx2" && isa != "avx512") {
        throw Error(fmt::format("FRESHET_ISA is '{}', but must be sse2, avx2 or avx512", isa));
    }
    return settings;
}

}  // namespace freshet::runtime
