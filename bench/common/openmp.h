// Memory and parallel loops for the OpenMP peers.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "measure.h"

/// Zeroed, on huge pages, and staggered so that equal indices of different arrays fall in
/// different cache sets.
inline void* staggered(size_t size) {
    static size_t made = 0;
    const size_t huge = 2 << 20, stagger = made++ % 32 * (4096 + 320);
    const size_t bytes = (size + stagger + huge - 1) / huge * huge;
    char* block = static_cast<char*>(aligned_alloc(huge, bytes));
    if (!block) abort();
    madvise(block, bytes, MADV_HUGEPAGE);
    memset(block, 0, bytes);
    return block + stagger;
}

template <class T = float>
T* zeros(size_t count) {
    return static_cast<T*>(staggered(count * sizeof(T)));
}

template <class T>
T* upload(const std::vector<T>& values) {
    return static_cast<T*>(
        memcpy(zeros<T>(values.size()), values.data(), values.size() * sizeof(T)));
}

template <class T>
std::vector<T> download(const T* values, size_t count) {
    return {values, values + count};
}

inline void finish() {}
