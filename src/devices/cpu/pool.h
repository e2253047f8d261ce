// The CPU device's memory. Freed blocks are kept, because touching new pages is slow.
#pragma once

#include <cstddef>
#include <memory>

namespace freshet::cpu {

/// At least the bytes asked for, 64-byte aligned, with kPlaneMargin readable bytes on both sides.
/// Any thread may make or destroy one.
class Block {
public:
    /// Throws runtime::OutOfMemory.
    explicit Block(size_t bytes);
    ~Block();
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    char* data() const { return span_.data; }

    struct Span {
        std::shared_ptr<char> owner;
        char* data;
        size_t capacity;
    };

private:
    Span span_;
};

}  // namespace freshet::cpu
