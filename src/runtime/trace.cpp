#include "runtime/trace.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <system_error>

// This file is linked into users' programs, which may have their own version of the library.
#define nlohmann freshet_json
#include <nlohmann/json.hpp>

namespace freshet::runtime {
namespace {

using nlohmann::json;

json to_json(const TraceEvent& event, int process) {
    return {
        {"ph", "X"},
        {"name", event.name},
        {"pid", process},
        {"tid", process},
        {"ts", 1e6 * event.start},
        {"dur", 1e6 * event.seconds},
        {"args",
         {{"detail", event.detail}, {"calls", event.calls}, {"denormals", event.met_denormals}}}};
}

bool put_events(std::FILE* file, std::string_view track, std::span<const TraceEvent> events) {
    const auto put = [&](const char* before, const json& event) {
        const std::string text = event.dump(-1, ' ', false, json::error_handler_t::replace);
        return std::fprintf(file, "%s\n%s", before, text.c_str()) > 0;
    };
    const int process = getpid();
    bool is_written = put(R"({"traceEvents":[)", {{"ph", "M"},
                                                  {"name", "thread_name"},
                                                  {"pid", process},
                                                  {"tid", process},
                                                  {"args", {{"name", track}}}});
    for (const TraceEvent& event : events) {
        is_written = is_written && put(",", to_json(event, process));
    }
    return is_written && std::fputs("\n]}\n", file) >= 0;
}

}  // namespace

std::string write_trace(std::string_view track, std::span<const TraceEvent> events) {
    constexpr std::string_view kSuffix = ".json";
    const char* folder = std::getenv("TMPDIR");
    if (folder == nullptr || *folder == '\0') folder = "/tmp";
    std::string path = fmt::format("{}/freshet-trace-XXXXXX{}", folder, kSuffix);
    const int descriptor = mkstemps(path.data(), kSuffix.size());
    std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
    if (file == nullptr) throw std::system_error(errno, std::generic_category(), folder);
    const bool is_written = put_events(file, track, events);
    if (std::fclose(file) == 0 && is_written) return path;
    const int reason = errno;
    unlink(path.c_str());
    throw std::system_error(reason, std::generic_category(), folder);
}

}  // namespace freshet::runtime
