// What the CPU device needs to know of this computer.
#pragma once

#include <cstddef>
#include <cstdint>

#include "brook/detail/cpu_abi.hpp"

namespace freshet::cpu {

struct Machine {
    Isa isa = kBaseline;  ///< The best that it runs.
    size_t core_cache = 0;
    size_t shared_cache = 0;
    int sharers = 1;    ///< Of the shared cache.
    size_t memory = 0;  ///< Physical memory and swap.
};

const Machine& this_machine();

/// The bytes that each of so many busy threads can expect to keep cached.
int64_t cache_per_thread(int threads);

/// As FRESHET_ISA spells it.
const char* name(Isa isa);

}  // namespace freshet::cpu
