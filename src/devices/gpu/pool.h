// Device memory that is kept for reuse, since drivers are slow to allocate and wait to free.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "devices/gpu/driver.h"
#include "runtime/graph.h"

namespace freshet::devices::gpu {

using BufferPtr = std::shared_ptr<runtime::Buffer>;

/// All work is in one queue, so a buffer may be dropped while a kernel still uses it.
class Pool : public std::enable_shared_from_this<Pool> {
public:
    /// It never holds more than `limit` bytes.
    Pool(std::shared_ptr<Driver> driver, size_t limit)
        : driver_(std::move(driver)), limit_(limit) {}
    ~Pool() { release_idle(); }

    /// At least `bytes`, and then kPlanePadding. Throws runtime::OutOfMemory.
    BufferPtr take(size_t bytes);
    BufferPtr take_zeros(size_t bytes);
    size_t limit() const { return limit_; }
    /// The most that may be held for one purpose only to save time later.
    size_t spare_room() const { return limit_ / 1024; }

    struct Block : runtime::Buffer {
        Block(std::shared_ptr<Pool> pool, Memory memory, size_t bytes)
            : pool(std::move(pool)), memory(memory), bytes(bytes) {}
        ~Block() override;

        std::shared_ptr<Pool> pool;
        Memory memory;
        size_t bytes;
    };

private:
    Memory allocate(size_t bytes);
    void release_idle();

    std::shared_ptr<Driver> driver_;
    size_t limit_;
    std::unordered_map<size_t, std::vector<Memory>> idle_;
    size_t held_bytes_ = 0;
    size_t used_bytes_ = 0;
    size_t most_used_bytes_ = 0;
};

/// Null for no buffer.
inline Memory memory_of(const BufferPtr& buffer) {
    return buffer ? static_cast<const Pool::Block&>(*buffer).memory : nullptr;
}

}  // namespace freshet::devices::gpu
