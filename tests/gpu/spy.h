// A driver that notes what it is asked, and passes it on to a real one if it has any.
#pragma once

#include <deque>
#include <vector>

#include "devices/gpu/device.h"
#include "runtime/runtime.h"

namespace freshet::gpu_test {

using devices::gpu::Driver;
using devices::gpu::Memory;

struct Notes {
    std::vector<std::string> launched;     ///< Entry names.
    std::vector<std::string> compiled;     ///< Sources.
    int64_t allocations_left = INT64_MAX;  ///< Before the card is out of memory.
};

class Spy : public Driver {
public:
    Spy(std::unique_ptr<Driver> real, Notes& notes) : real_(std::move(real)), notes_(notes) {
        facts_ = real_->facts();
    }

    /// A card that runs nothing. Its binaries are empty, and so are never kept in the cache.
    Spy(const devices::gpu::Target& target, Notes& notes) : notes_(notes) {
        facts_ = {.name = "spy",
                  .target = target,
                  .toolchain = {target.dialect},
                  .compiler = "spy",
                  .memory = size_t{1} << 40};
    }

    Memory allocate(size_t bytes) override {
        if (notes_.allocations_left-- <= 0) return nullptr;
        return real_ ? real_->allocate(bytes) : this;
    }
    void release(Memory memory) noexcept override {
        if (real_) real_->release(memory);
    }
    void* allocate_pinned(size_t bytes) override {
        return real_ ? real_->allocate_pinned(bytes) : pinned_.emplace_back(bytes, 0).data();
    }
    void clear(Memory memory, size_t bytes) override {
        if (real_) real_->clear(memory, bytes);
    }
    void copy(Memory to, Memory from, size_t bytes) override {
        if (real_) real_->copy(to, from, bytes);
    }
    void write(Memory to, size_t offset, const void* pinned, size_t bytes) override {
        if (real_) real_->write(to, offset, pinned, bytes);
    }
    void read(void* pinned, Memory from, size_t offset, size_t bytes) override {
        if (real_) real_->read(pinned, from, offset, bytes);
    }
    void mark(int number) override {
        if (real_) real_->mark(number);
    }
    void await(int number) override {
        if (real_) real_->await(number);
    }
    void wait() override {
        if (real_) real_->wait();
    }

    std::string compile(const std::string& source) override {
        notes_.compiled.push_back(source);
        return real_ ? real_->compile(source) : "";
    }

    devices::gpu::Function load(const std::string& binary, const std::string& entry,
                                size_t shared_bytes) override {
        devices::gpu::Function function =
            real_ ? real_->load(binary, entry, shared_bytes) : devices::gpu::Function{};
        function.handle = &loaded_.emplace_back(entry, function.handle);
        return function;
    }

    void launch(const devices::gpu::Launch& launch) override {
        const auto& [entry, handle] = *static_cast<Loaded*>(launch.function);
        notes_.launched.push_back(entry);
        devices::gpu::Launch passed = launch;
        passed.function = handle;
        if (real_) real_->launch(passed);
    }

private:
    using Loaded = std::pair<std::string, void*>;

    std::unique_ptr<Driver> real_;
    Notes& notes_;
    std::deque<Loaded> loaded_;
    std::deque<std::string> pinned_;
};

inline std::shared_ptr<runtime::Runtime> open_runtime(std::unique_ptr<Driver> driver,
                                                      const devices::gpu::Options& options,
                                                      bool eager = false) {
    return std::make_shared<runtime::Runtime>(make_device(std::move(driver), options),
                                              runtime::Settings{.eager = eager});
}

}  // namespace freshet::gpu_test
