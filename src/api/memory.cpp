// BrookGPU's aligned allocator.
#include <malloc.h>

#include <algorithm>

#include "brook/brook.hpp"

void* brmalloc(size_t bytes) {
    void* block = nullptr;
    return posix_memalign(&block, 32, bytes) == 0 ? block : nullptr;
}

void* brcalloc(size_t count, size_t bytes) {
    size_t total = 0;
    void* block = __builtin_mul_overflow(count, bytes, &total) ? nullptr : brmalloc(total);
    return block ? memset(block, 0, total) : nullptr;
}

void* brrealloc(void* block, size_t bytes) {
    const size_t room = malloc_usable_size(block);
    if (block && bytes <= room && bytes >= room / 2) return block;
    void* moved = brmalloc(bytes);
    if (moved && block) {
        memcpy(moved, block, std::min(bytes, room));
        free(block);
    }
    return moved;
}

void brfree(void* block) { free(block); }
