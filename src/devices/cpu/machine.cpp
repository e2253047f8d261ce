#include "devices/cpu/machine.h"

#include <fmt/format.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <bit>
#include <fstream>

namespace freshet::cpu {
namespace {

Isa find_isa() {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return kBaseline;
    const bool has_avx512 =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return has_avx512 ? kAvx512 : kAvx2;
#else
    return kBaseline;
#endif
}

/// Linux lists a core's caches as two of level 1, then levels 2 and 3.
std::ifstream cache_file(int level, const char* fact) {
    return std::ifstream(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/{}", level, fact));
}

size_t cache_size(int level, size_t typical) {
    size_t kilobytes = 0;
    return cache_file(level, "size") >> kilobytes ? kilobytes << 10 : typical;
}

int count_sharers(int level) {
    std::ifstream map = cache_file(level, "shared_cpu_map");
    int sharers = 0;
    for (unsigned bits = 0; map >> std::hex >> bits; map.ignore()) sharers += std::popcount(bits);
    return std::max(sharers, 1);
}

size_t find_memory() {
    struct sysinfo system = {};
    sysinfo(&system);
    size_t ram = system.totalram * system.mem_unit;
    // A container that passes its limit is killed without a word.
    if (size_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit)
        ram = std::min(ram, limit);
    return ram + system.totalswap * system.mem_unit;
}

Machine inspect() {
    return {find_isa(), cache_size(2, 512 << 10), cache_size(3, 8 << 20), count_sharers(3),
            find_memory()};
}

}  // namespace

const Machine& this_machine() {
    static const Machine machine = inspect();
    return machine;
}

int64_t cache_per_thread(int threads) {
    // Others use the shared cache too, and it is slower, so we count on only a part of it.
    const Machine& machine = this_machine();
    const size_t share = machine.shared_cache / std::min(threads, machine.sharers) / 6;
    return static_cast<int64_t>(
        std::max(machine.core_cache * 3 / 4, std::min<size_t>(share, 3 << 20)));
}

const char* name(Isa isa) { return isa == kAvx512 ? "avx512" : isa == kAvx2 ? "avx2" : "sse2"; }

}  // namespace freshet::cpu
