// The processor's rounding and denormal controls, which kernels must not inherit from host code.
#pragma once

#include <cstdint>

namespace freshet::devices {

/// Sets this thread's mode for the length of a scope.
class FloatMode {
public:
    explicit FloatMode(uint64_t mode) : before_(current()), changed_(mode != before_) {
        if (changed_) set(mode);
    }
    ~FloatMode() {
        if (changed_) set(before_);
    }
    FloatMode(const FloatMode&) = delete;
    FloatMode& operator=(const FloatMode&) = delete;

    /// Rounding to nearest, with no traps.
    static uint64_t for_kernels(bool flush_denormals) {
        return kIeee | (flush_denormals ? kFlush : 0);
    }

#ifdef __x86_64__
    static uint64_t current() { return __builtin_ia32_stmxcsr() & ~kStickyFlags; }

private:
    static constexpr uint64_t kIeee = 0x1f80;
    static constexpr uint64_t kFlush = 0x8040;
    static constexpr uint64_t kStickyFlags = 0x3f;
    static void set(uint64_t mode) { __builtin_ia32_ldmxcsr(mode); }
#else
    static uint64_t current() {
        uint64_t mode = 0;
        asm volatile("mrs %0, fpcr" : "=r"(mode));
        return mode;
    }

private:
    static constexpr uint64_t kIeee = 0;
    static constexpr uint64_t kFlush = 1 << 24;
    static void set(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#endif

    uint64_t before_;
    bool changed_;
};

}  // namespace freshet::devices
