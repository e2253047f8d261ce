// All that the GPU scheduler needs of CUDA, HIP or OpenCL.
#pragma once

#include <span>
#include <string>

#include "codegen/gpu/target.h"

namespace freshet::devices::gpu {

using codegen::gpu::Dialect;
using codegen::gpu::Target;

/// The driver's handle for a block of device memory.
using Memory = void*;

/// Enough to compile for a card in another process.
struct Toolchain {
    Dialect dialect = Dialect::Cuda;
    int card = 0;          ///< The device's number.
    int architecture = 0;  ///< CUDA's compute capability, such as 90.
    bool flushes_denormals = false;
};

/// The binary for Driver::load. Throws runtime::Error with the compiler's log.
std::string compile(const Toolchain& toolchain, const std::string& source);

struct Function {
    void* handle = nullptr;
    size_t private_bytes = 0;  ///< Memory that each thread needs beside its registers.
};

struct Launch {
    void* function = nullptr;
    int64_t blocks = 0;
    uint32_t threads = 0;
    size_t shared_bytes = 0;
    std::span<Memory> buffers;
    std::span<uint32_t> words;
    /// A guess at its time. Below 1 it is brief: it takes no longer than a few launches do and
    /// needs no more memory, so it may wait to start with later ones.
    double length = 1;
};

/// One card, with one queue of work that runs in order. Faults are thrown as runtime::Error, or as
/// runtime::OutOfMemory.
class Driver {
public:
    static constexpr int kMarks = 8;

    struct Facts {
        std::string name;  ///< As BRT_RUNTIME spells it.
        Target target;
        Toolchain toolchain;
        std::string
            compiler;  ///< All that decides a binary, apart from `toolchain` and the source.
        size_t memory = 0;
    };

    virtual ~Driver() = default;
    const Facts& facts() const { return facts_; }

    /// Null if there is not enough.
    virtual Memory allocate(size_t bytes) = 0;
    virtual void release(Memory memory) noexcept = 0;
    /// Host memory that the card can reach by itself. It lasts as long as the driver.
    virtual void* allocate_pinned(size_t bytes) = 0;

    // These return before the work is done.
    virtual void clear(Memory memory, size_t bytes) = 0;
    virtual void copy(Memory to, Memory from, size_t bytes) = 0;
    virtual void write(Memory to, size_t offset, const void* pinned, size_t bytes) = 0;
    virtual void read(void* pinned, Memory from, size_t offset, size_t bytes) = 0;
    virtual void launch(const Launch& launch) = 0;

    virtual std::string compile(const std::string& source) {
        return gpu::compile(facts_.toolchain, source);
    }
    /// The function lasts as long as the driver.
    virtual Function load(const std::string& binary, const std::string& entry,
                          size_t shared_bytes) = 0;

    /// Notes the present end of the queue, under a number below kMarks.
    virtual void mark(int number) = 0;
    /// Returns when the work before a mark is done, or at once if it was never made.
    virtual void await(int number) = 0;
    virtual void wait() = 0;

protected:
    Facts facts_;
};

}  // namespace freshet::devices::gpu
