#include "devices/gpu/pool.h"

#include <fmt/format.h>

#include <bit>

#include "codegen/gpu/chain.h"
#include "runtime/error.h"

namespace freshet::devices::gpu {
namespace {

constexpr size_t kSpareBytes = size_t{256} << 20;

/// Few sizes, so that blocks are reused, with at most a sixteenth wasted and 2 MiB.
size_t block_size(size_t bytes) {
    const size_t step = std::clamp<size_t>(std::bit_floor(bytes) / 16, 512, 2 << 20);
    return (bytes + codegen::gpu::kPlanePadding + step - 1) / step * step;
}

}  // namespace

Pool::Block::~Block() {
    pool->idle_[bytes].push_back(memory);
    pool->used_bytes_ -= bytes;
}

BufferPtr Pool::take(size_t bytes) {
    const size_t size = block_size(bytes);
    Memory memory = nullptr;
    if (const auto idle = idle_.find(size); idle != idle_.end() && !idle->second.empty()) {
        memory = idle->second.back();
        idle->second.pop_back();
    } else {
        memory = allocate(size);
    }
    used_bytes_ += size;
    most_used_bytes_ = std::max(most_used_bytes_, used_bytes_);
    return std::make_shared<Block>(shared_from_this(), memory, size);
}

BufferPtr Pool::take_zeros(size_t bytes) {
    BufferPtr buffer = take(bytes);
    driver_->clear(memory_of(buffer), round_up(bytes + 1, 4));
    return buffer;
}

Memory Pool::allocate(size_t bytes) {
    if (held_bytes_ - used_bytes_ > most_used_bytes_ + kSpareBytes) release_idle();
    const auto attempt = [&] {
        return held_bytes_ + bytes <= limit_ ? driver_->allocate(bytes) : nullptr;
    };
    Memory memory = attempt();
    if (memory == nullptr && held_bytes_ > used_bytes_) {
        release_idle();
        memory = attempt();
    }
    if (memory == nullptr) {
        throw runtime::OutOfMemory(
            fmt::format("{} is out of memory: {} bytes are needed, beside the {} in use",
                        driver_->facts().name, bytes, used_bytes_));
    }
    held_bytes_ += bytes;
    return memory;
}

void Pool::release_idle() {
    for (const auto& [bytes, blocks] : idle_) {
        for (Memory memory : blocks) driver_->release(memory);
    }
    idle_.clear();
    held_bytes_ = used_bytes_;
}

}  // namespace freshet::devices::gpu
