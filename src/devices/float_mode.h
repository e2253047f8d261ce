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

    /// Whether this thread has read a denormal, or rounded a result to one, since the last call.
    static bool take_denormal_flag() {
        const uint32_t status = __builtin_ia32_stmxcsr();
        __builtin_ia32_ldmxcsr(status & ~kDenormalFlags);
        return (status & kDenormalFlags) != 0;
    }

private:
    static constexpr uint64_t kIeee = 0x1f80;
    static constexpr uint64_t kFlush = 0x8040;
    static constexpr uint64_t kStickyFlags = 0x3f;
    static constexpr uint64_t kDenormalFlags = 0x12;
    static void set(uint64_t mode) {
        __builtin_ia32_ldmxcsr(mode | (__builtin_ia32_stmxcsr() & kStickyFlags));
    }
#else
    static uint64_t current() {
        uint64_t mode = 0;
        asm volatile("mrs %0, fpcr" : "=r"(mode));
        return mode;
    }

    /// Arm cores take denormals at full speed.
    static bool take_denormal_flag() { return false; }

private:
    static constexpr uint64_t kIeee = 0;
    static constexpr uint64_t kFlush = 1 << 24;
    static void set(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#endif

    uint64_t before_;
    bool changed_;
};

}  // namespace freshet::devices
