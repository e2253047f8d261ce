// Starts the code of one instruction set, which end.hpp ends. Not for users.
//
// FRESHET_SIMD_LANES says which: 4 for the baseline, 8 for AVX2, 16 for AVX-512. Everything up to
// end.hpp is compiled for that set with IEEE arithmetic, whatever the compiler's flags are. The
// operations are defined once for each set, in its own namespace.

#include "../cpu_abi.hpp"

#if defined(__has_include)
#if __has_include(<features.h>)
#include <features.h>  // for the version of glibc
#endif
#endif

// -ffinite-math-only also clears g++'s -mieee-fp, which no pragma reliably restores. It may then
// reverse a comparison of scalars as if neither were NaN, but only to move an operand that is in
// memory or constant. So all such comparisons go through fr_lt, fr_le, fr_min and fr_max.
#ifndef FRESHET_IN_REGISTERS
#if defined(__x86_64__) && !defined(__clang__) && __FINITE_MATH_ONLY__
#define FRESHET_IN_REGISTERS(a, b) __asm__("" : "+x"(a), "+x"(b))
#else
#define FRESHET_IN_REGISTERS(a, b)
#endif
#endif

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wcast-align"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-equal"
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"

#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#define FRESHET_OPTIMISE(level)
#pragma float_control(precise, on, push)
#pragma clang fp contract(off)
#ifdef __FAST_MATH__
#pragma float_control(except, on)  // nothing less keeps the back end from contracting
#endif
#if FRESHET_SIMD_LANES == 8
#pragma clang attribute push(__attribute__((target("avx2,fma,popcnt"))), apply_to = function)
#elif FRESHET_SIMD_LANES == 16
#pragma clang attribute push( \
    __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,fma,popcnt"))), apply_to = function)
#endif
#else
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#define FRESHET_OPTIMISE(level) \
    __attribute__((__optimize__(level, "no-fast-math", "fp-contract=off", "no-math-errno")))
#pragma GCC push_options
#if FRESHET_SIMD_LANES == 4 && defined(__x86_64__)
#pragma GCC optimize("Og", "no-fast-math", "fp-contract=off", "no-math-errno")
#else
#pragma GCC optimize("O2", "no-fast-math", "fp-contract=off", "no-math-errno",                 \
                     "no-tree-vectorize", "no-schedule-insns2", "no-code-hoisting", "no-gcse", \
                     "no-tree-ch", "no-tree-vrp", "no-tree-loop-distribute-patterns")
#endif
#if FRESHET_SIMD_LANES == 8
#pragma GCC target("avx2,fma,popcnt")
#elif FRESHET_SIMD_LANES == 16
#pragma GCC target("avx512f,avx512vl,avx512bw,avx512dq,fma,popcnt")
#endif
#endif

#if FRESHET_SIMD_LANES == 4 && !defined(BROOK_DETAIL_SIMD_BASELINE)
#define BROOK_DETAIL_SIMD_BASELINE
#define FRESHET_SIMD_SPACE baseline
#elif FRESHET_SIMD_LANES == 8 && !defined(BROOK_DETAIL_SIMD_AVX2)
#define BROOK_DETAIL_SIMD_AVX2
#define FRESHET_SIMD_SPACE avx2
#elif FRESHET_SIMD_LANES == 16 && !defined(BROOK_DETAIL_SIMD_AVX512)
#define BROOK_DETAIL_SIMD_AVX512
#define FRESHET_SIMD_SPACE avx512
#endif

#ifdef FRESHET_SIMD_SPACE
#define FRESHET_INLINE static inline __attribute__((__always_inline__))
#define FRESHET_CALLED static __attribute__((__noinline__, __unused__))
#define FRESHET_PURE static __attribute__((__noinline__, __unused__, __pure__))
// What is worth its size only where there is a speed goal.
#if FRESHET_SIMD_LANES == 4 && defined(__x86_64__)
#define FRESHET_HOT FRESHET_CALLED
#else
#define FRESHET_HOT FRESHET_INLINE
#endif
#define FRESHET_LIKELY(condition) __builtin_expect(!!(condition), 1)

namespace freshet {
namespace cpu {
namespace FRESHET_SIMD_SPACE {
// clang-format off
#include "vectors.hpp"
#include "arithmetic.hpp"
#include "functions.hpp"
#include "memory.hpp"
#include "effects.hpp"
// clang-format on
}  // namespace FRESHET_SIMD_SPACE
}  // namespace cpu
}  // namespace freshet

#undef FRESHET_LIKELY
#undef FRESHET_HOT
#undef FRESHET_PURE
#undef FRESHET_CALLED
#undef FRESHET_INLINE
#undef FRESHET_SIMD_SPACE
#endif
