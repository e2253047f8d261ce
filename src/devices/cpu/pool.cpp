#include "devices/cpu/pool.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <bit>
#include <cstdlib>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "devices/cpu/machine.h"
#include "ir/rounding.h"
#include "runtime/error.h"

namespace freshet::cpu {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kPage = 4096;
constexpr size_t kAlignment = 64;
constexpr size_t kSmallestOnHugePages = 16 << 10;
constexpr size_t kAlwaysKept = size_t{64} << 20;

// Blocks start at different offsets, so that equal positions of different planes fall in different
// cache sets.
constexpr size_t kStagger = kPage + 5 * kAlignment;
constexpr size_t kStaggers = 32;

/// Null if there is no room.
std::shared_ptr<char> map_huge_pages(size_t bytes) {
    const size_t length = round_up(bytes, kHugePage) + kHugePage;
    void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return nullptr;
    madvise(start, length, MADV_HUGEPAGE);
    const auto address = reinterpret_cast<uintptr_t>(start);
    return {static_cast<char*>(start) + (round_up(address, kHugePage) - address),
            [start, length](char* /*aligned*/) { munmap(start, length); }};
}

class Pool {
public:
    Block::Span take(size_t bytes) {
        // Sizes that differ by a few percent share blocks.
        const size_t capacity =
            round_up(bytes, std::max<size_t>(std::bit_floor(bytes) / 16, kAlignment));
        const std::lock_guard lock(mutex_);
        std::vector<Block::Span>& idle = idle_[capacity];
        if (idle.empty()) return create(capacity);
        Block::Span span = std::move(idle.back());
        idle.pop_back();
        idle_bytes_ -= capacity;
        return span;
    }

    void give(Block::Span span) {
        const std::lock_guard lock(mutex_);
        idle_bytes_ += span.capacity;
        idle_[span.capacity].push_back(std::move(span));
    }

private:
    Block::Span create(size_t capacity) {
        const size_t memory = this_machine().memory;
        const size_t live = total_bytes_ - idle_bytes_;
        const bool is_hoarding =
            idle_bytes_ > std::max(kAlwaysKept, live) && capacity >= kHugePage / 2;
        if (is_hoarding || idle_bytes_ > memory / 4 || total_bytes_ + capacity > memory / 2) trim();
        Block::Span span{};
        if (live + capacity <= memory) span = reserve(capacity);
        if (span.data == nullptr && idle_bytes_ > 0) {
            trim();
            return create(capacity);
        }
        if (span.data == nullptr) {
            throw runtime::OutOfMemory(fmt::format(
                "the host is out of memory: streams hold {} MB and {} MB more is needed",
                live >> 20, capacity >> 20));
        }
        total_bytes_ += capacity;
        return span;
    }

    Block::Span reserve(size_t capacity) {
        const size_t length = capacity + 2 * kPlaneMargin;
        if (capacity < kSmallestOnHugePages) {
            char* start = static_cast<char*>(std::aligned_alloc(kAlignment, length));
            return {
                {start, &std::free}, start != nullptr ? start + kPlaneMargin : nullptr, capacity};
        }
        const size_t stagger = created_++ % kStaggers * kStagger;
        if (capacity >= kHugePage / 2) {
            const std::shared_ptr<char> pages = map_huge_pages(stagger + length);
            return {pages, pages ? pages.get() + stagger + kPlaneMargin : nullptr, capacity};
        }
        size_t offset = round_up(shared_used_, kPage) + stagger % kPage;
        if (!shared_page_ || offset + length > kHugePage) {
            shared_page_ = map_huge_pages(kHugePage);
            offset = stagger % kPage;
        }
        shared_used_ = offset + length;
        return {shared_page_, shared_page_ ? shared_page_.get() + offset + kPlaneMargin : nullptr,
                capacity};
    }

    void trim() {
        idle_.clear();
        total_bytes_ -= idle_bytes_;
        idle_bytes_ = 0;
    }

    std::mutex mutex_;
    std::unordered_map<size_t, std::vector<Block::Span>> idle_;  // by capacity
    size_t idle_bytes_ = 0;
    size_t total_bytes_ = 0;
    size_t created_ = 0;
    std::shared_ptr<char> shared_page_;  // where the next block of middling size goes
    size_t shared_used_ = 0;
};

Pool& pool() {
    // Never destroyed, because streams may outlive static destructors.
    static auto* const instance = new Pool;
    return *instance;
}

}  // namespace

Block::Block(size_t bytes) : span_(pool().take(bytes)) {}

Block::~Block() { pool().give(std::move(span_)); }

}  // namespace freshet::cpu
