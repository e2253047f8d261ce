#include "devices/cpu/pool.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <bit>
#include <cstdlib>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "devices/cpu/machine.h"
#include "runtime/error.h"

namespace freshet::cpu {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kSmallestMapping = kHugePage / 2;
constexpr size_t kAlwaysKept = size_t{64} << 20;

// Blocks start at different offsets, so that equal positions of different planes fall in different
// cache sets.
constexpr size_t kStagger = 4096 + 320;
constexpr size_t kStaggers = 32;
constexpr size_t kSmallestStaggered = 4096;

size_t round_up(size_t n, size_t multiple) { return (n + multiple - 1) / multiple * multiple; }

class Pool {
public:
    Block::Span take(size_t bytes) {
        // Sizes that differ by a few percent share blocks.
        const size_t capacity = round_up(bytes, std::max<size_t>(std::bit_floor(bytes) / 16, 64));
        const std::lock_guard lock(mutex_);
        std::vector<Block::Span>& idle = idle_[capacity];
        if (idle.empty()) return create(capacity);
        const Block::Span span = idle.back();
        idle.pop_back();
        idle_bytes_ -= capacity;
        return span;
    }

    void give(const Block::Span& span) {
        const std::lock_guard lock(mutex_);
        idle_[span.capacity].push_back(span);
        idle_bytes_ += span.capacity;
    }

private:
    Block::Span create(size_t capacity) {
        const size_t memory = this_machine().memory;
        const size_t live = total_bytes_ - idle_bytes_;
        const bool is_hoarding =
            idle_bytes_ > std::max(kAlwaysKept, live) && capacity >= kSmallestMapping;
        if (is_hoarding || idle_bytes_ > memory / 4 || total_bytes_ + capacity > memory / 2) trim();
        Block::Span span{};
        if (live + capacity <= memory) span = reserve(capacity);
        if (span.start == nullptr && idle_bytes_ > 0) {
            trim();
            return create(capacity);
        }
        if (span.start == nullptr) {
            throw runtime::OutOfMemory(fmt::format(
                "the host is out of memory: streams hold {} MB and {} MB more is needed",
                live >> 20, capacity >> 20));
        }
        total_bytes_ += capacity;
        return span;
    }

    Block::Span reserve(size_t capacity) {
        size_t offset = capacity < kSmallestStaggered ? 0 : created_++ % kStaggers * kStagger;
        if (capacity < kSmallestMapping) {
            offset %= kSmallestStaggered;
            const size_t alignment = capacity < kSmallestStaggered ? 64 : kSmallestStaggered;
            const size_t length = round_up(offset + capacity + 2 * kPlaneMargin, alignment);
            char* start = static_cast<char*>(std::aligned_alloc(alignment, length));
            return {start, length, start != nullptr ? start + offset + kPlaneMargin : nullptr,
                    capacity};
        }
        const size_t length = round_up(offset + capacity + 2 * kPlaneMargin, kHugePage) + kHugePage;
        void* start =
            mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start == MAP_FAILED) return {};
        madvise(start, length, MADV_HUGEPAGE);
        const auto address = reinterpret_cast<uintptr_t>(start);
        offset += round_up(address, kHugePage) - address + kPlaneMargin;
        return {static_cast<char*>(start), length, static_cast<char*>(start) + offset, capacity};
    }

    void trim() {
        for (const auto& [capacity, spans] : idle_) {
            for (const Block::Span& span : spans) {
                if (capacity < kSmallestMapping) {
                    std::free(span.start);
                } else {
                    munmap(span.start, span.length);
                }
            }
        }
        idle_.clear();
        total_bytes_ -= idle_bytes_;
        idle_bytes_ = 0;
    }

    std::mutex mutex_;
    std::unordered_map<size_t, std::vector<Block::Span>> idle_;  // by capacity
    size_t idle_bytes_ = 0;
    size_t total_bytes_ = 0;
    size_t created_ = 0;
};

Pool& pool() {
    // Never destroyed, because streams may outlive static destructors.
    static auto* const instance = new Pool;
    return *instance;
}

}  // namespace

Block::Block(size_t bytes) : span_(pool().take(bytes)) {}

Block::~Block() { pool().give(span_); }

}  // namespace freshet::cpu
