// Buffers that grow with the size of a file.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace freshet::syntax {

/// Reserves room in a vector or string and asks for huge pages under it. Taking a fault for each
/// small page would be a third of the time spent on a large file.
template <typename Buffer>
void reserve_large(Buffer& buffer, std::size_t count) {
    buffer.reserve(count);
#ifdef MADV_HUGEPAGE
    constexpr std::uintptr_t kHugePage = 2 << 20;
    const auto begin = reinterpret_cast<std::uintptr_t>(buffer.data());
    const std::uintptr_t first = (begin + kHugePage - 1) & -kHugePage;
    const std::uintptr_t end = (begin + count * sizeof buffer[0]) & -kHugePage;
    if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
#endif
}

}  // namespace freshet::syntax
