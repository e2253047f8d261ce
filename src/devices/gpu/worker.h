// Compiles a kernel in another process, which outlives this one if need be. So exit neither waits
// for a compiler nor pulls its library away from under it, and a short program still fills the
// cache.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>

#include "devices/gpu/driver.h"

namespace freshet::devices::gpu {

/// The section of the disk cache that holds binaries.
constexpr std::string_view kCacheSection = "gpu";

class Worker {
public:
    /// Null if no process can be started. The binary also goes into the disk cache, under `key`.
    static std::unique_ptr<Worker> start(const Toolchain& toolchain, const std::string& key,
                                         const std::string& source);
    Worker(pid_t process, int file) : process_(process), file_(file) {}
    Worker(const Worker&) = delete;
    ~Worker();

    /// Never waits. Once the process has ended: the binary, or "" if it failed.
    std::optional<std::string> result();

private:
    pid_t process_;
    int file_;
};

}  // namespace freshet::devices::gpu
