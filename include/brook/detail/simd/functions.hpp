// The operations that rest on the C library. Part of begin.hpp.
//
// They exist only for vectors, and a lane's result depends on no other lane, so an element gets the
// same bits wherever it is computed.

#define FRESHET_BY_LANE(Result, name, parameters, count, lane_result) \
    FRESHET_PURE Result name parameters {                             \
        Result result = {};                                           \
        for (int i = 0; i < count; i++) result[i] = lane_result;      \
        return result;                                                \
    }

// glibc's libmvec comes with libm, and has had all of these since 2.35. clang passes vectors in
// registers, as it expects, only if its command line has the instruction set.
#if FRESHET_SIMD_LANES > 4 && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235 && \
    (!defined(__clang__) || defined(__AVX512F__) || (defined(__AVX__) && FRESHET_SIMD_LANES == 8))
#if FRESHET_SIMD_LANES == 8
#define FRESHET_SINGLE(signature) __asm__("_ZGVdN8" signature "f") __attribute__((__const__))
#define FRESHET_DOUBLE(signature) __asm__("_ZGVdN4" signature) __attribute__((__const__))
#else
#define FRESHET_SINGLE(signature) __asm__("_ZGVeN16" signature "f") __attribute__((__const__))
#define FRESHET_DOUBLE(signature) __asm__("_ZGVeN8" signature) __attribute__((__const__))
#endif
#define FRESHET_LIBRARY1(name)                                    \
    Floats fr_##name(Floats) noexcept FRESHET_SINGLE("v_" #name); \
    HalfDoubles fr_##name(HalfDoubles) noexcept FRESHET_DOUBLE("v_" #name);
#define FRESHET_LIBRARY2(name)                                             \
    Floats fr_##name(Floats, Floats) noexcept FRESHET_SINGLE("vv_" #name); \
    HalfDoubles fr_##name(HalfDoubles, HalfDoubles) noexcept FRESHET_DOUBLE("vv_" #name);
#else
#define FRESHET_LIBRARY1(name)                                                        \
    FRESHET_BY_LANE(Floats, fr_##name, (Floats a), kLanes, __builtin_##name##f(a[i])) \
    FRESHET_BY_LANE(HalfDoubles, fr_##name, (HalfDoubles a), kLanes / 2, __builtin_##name(a[i]))
#define FRESHET_LIBRARY2(name)                                                          \
    FRESHET_BY_LANE(Floats, fr_##name, (Floats a, Floats b), kLanes,                    \
                    __builtin_##name##f(a[i], b[i]))                                    \
    FRESHET_BY_LANE(HalfDoubles, fr_##name, (HalfDoubles a, HalfDoubles b), kLanes / 2, \
                    __builtin_##name(a[i], b[i]))
#endif

#define FRESHET_UNARY(name)                               \
    FRESHET_LIBRARY1(name)                                \
    FRESHET_INLINE Doubles fr_##name(Doubles a) {         \
        return Doubles{fr_##name(a.lo), fr_##name(a.hi)}; \
    }
#define FRESHET_BINARY(name)                                          \
    FRESHET_LIBRARY2(name)                                            \
    FRESHET_INLINE Doubles fr_##name(Doubles a, Doubles b) {          \
        return Doubles{fr_##name(a.lo, b.lo), fr_##name(a.hi, b.hi)}; \
    }
FRESHET_UNARY(exp)
FRESHET_UNARY(exp2)
FRESHET_UNARY(log)
FRESHET_UNARY(log2)
FRESHET_UNARY(log10)
FRESHET_UNARY(sin)
FRESHET_UNARY(cos)
FRESHET_UNARY(tan)
FRESHET_UNARY(asin)
FRESHET_UNARY(acos)
FRESHET_UNARY(atan)
FRESHET_UNARY(sinh)
FRESHET_UNARY(cosh)
FRESHET_UNARY(tanh)
FRESHET_BINARY(pow)
FRESHET_BINARY(atan2)
#undef FRESHET_BINARY
#undef FRESHET_UNARY
#undef FRESHET_LIBRARY2
#undef FRESHET_LIBRARY1
#undef FRESHET_DOUBLE
#undef FRESHET_SINGLE

// The library is slow where a result underflows or a base is zero, and both are common. The
// generated code calls these two for floats.

/// e^a is the result times 2^n, and the low bits of `shifted` hold n.
FRESHET_INLINE Floats fr_exp_parts(Floats a, Floats& shifted) {
    shifted = fr_fma(a, fr_splat(1.44269504f), fr_splat(12582912.0f));
    const Floats n = shifted - 12582912.0f;
    const Floats r = fr_fma(n, fr_splat(1.90465430e-9f), fr_fma(n, fr_splat(-0.693147182f), a));
    // Interpolates (e^r - 1 - r) / r^2 at five Chebyshev nodes.
    Floats sum = fr_fma(r, fr_splat(0.00139262034f), fr_splat(0.00836319488f));
    sum = fr_fma(r, fr_fma(r, sum, fr_splat(0.0416665545f)), fr_splat(0.166665769f));
    sum = fr_fma(r, fr_fma(r, sum, fr_splat(0.5f)), fr_splat(1.0f));
    return fr_fma(r, sum, fr_splat(1.0f));
}
FRESHET_PURE Floats fr_exp_extreme(Floats a) {
    const Mask is_zero = fr_lt(a, fr_splat(-104.0f));
    Floats shifted;
    const Floats part =
        fr_exp_parts(fr_min(fr_splat(89.0f), fr_select(is_zero, Floats{}, a)), shifted);
    const Ints n = fr_sub((Ints)shifted, (Ints)fr_splat(12582912.0f));
    const Floats first = (Floats)fr_shl(fr_add(n >> 1, fr_splat(127)), 23);
    const Floats second = (Floats)fr_shl(fr_add(fr_sub(n, n >> 1), fr_splat(127)), 23);
    return fr_select(is_zero, Floats{}, part * first * second);
}
FRESHET_INLINE Floats fr_quick_exp(Floats a) {
    if (kLanes == 4) return fr_exp(a);
    if (!FRESHET_LIKELY(fr_all(fr_lt(fr_abs(a), fr_splat(86.0f))))) return fr_exp_extreme(a);
    Floats shifted;
    const Floats part = fr_exp_parts(a, shifted);
    return (Floats)fr_add((Ints)part, fr_shl((Ints)shifted, 23));
}
FRESHET_HOT Floats fr_quick_pow(Floats a, Floats b) {
    const Mask is_zero = fr_eq((Ints)a, Ints{}) & fr_lt(Floats{}, b);
    return fr_select(is_zero, Floats{}, fr_pow(fr_select(is_zero, fr_splat(1.0f), a), b));
}

FRESHET_INLINE Doubles fr_rsqrt(Doubles a) { return fr_splat(1.0) / fr_sqrt(a); }
FRESHET_INLINE Floats fr_rsqrt(Floats a) {
#if FRESHET_SIMD_LANES < 16
    // The divider works beside the multipliers, which refining a guess would keep busy.
    return 1.0f / fr_sqrt(a);
#else
    const Floats guess = __builtin_ia32_rsqrt14ps512_mask(a, a, -1);
    // Two terms of the series for 1 / sqrt(1 - error). The error is infinite or NaN unless `a` is a
    // normal number.
    const Floats error = fr_fma(-(a * guess), guess, fr_splat(1.0f));
    const Floats refined =
        fr_fma(guess * error, fr_fma(error, fr_splat(0.375f), fr_splat(0.5f)), guess);
    // Only then is the top bit of its exponent set.
    const Mask is_bad = fr_lt(fr_shl((Ints)error, 1), Ints{});
    if (FRESHET_LIKELY(!fr_any(is_bad))) return refined;
    return fr_select(is_bad, 1.0f / fr_sqrt(a), refined);
#endif
}

FRESHET_INLINE int fr_exponent(double a) {
    int exponent = 0;
    if (fr_lt(fr_abs(a), __builtin_inf())) __builtin_frexp(a, &exponent);
    return exponent;
}
FRESHET_BY_LANE(Ints, fr_exponent, (Floats a), kLanes, fr_exponent((double)a[i]))
FRESHET_BY_LANE(Ints, fr_exponent, (Doubles a), kLanes,
                fr_exponent(i < kLanes / 2 ? a.lo[i] : a.hi[i - kLanes / 2]))

FRESHET_BY_LANE(Floats, fr_ldexp, (Floats a, Ints b), kLanes, __builtin_ldexpf(a[i], b[i]))
FRESHET_BY_LANE(HalfDoubles, fr_ldexp, (HalfDoubles a, HalfInts b), kLanes / 2,
                __builtin_ldexp(a[i], b[i]))
FRESHET_INLINE Doubles fr_ldexp(Doubles a, Ints b) {
    return Doubles{fr_ldexp(a.lo, fr_low(b)), fr_ldexp(a.hi, fr_high(b))};
}

FRESHET_BY_LANE(Floats, fr_fmod, (Floats a, Floats b), kLanes, __builtin_fmodf(a[i], b[i]))
FRESHET_BY_LANE(HalfDoubles, fr_fmod, (HalfDoubles a, HalfDoubles b), kLanes / 2,
                __builtin_fmod(a[i], b[i]))
FRESHET_INLINE Doubles fr_fmod(Doubles a, Doubles b) {
    return Doubles{fr_fmod(a.lo, b.lo), fr_fmod(a.hi, b.hi)};
}
#undef FRESHET_BY_LANE

/// A quotient below `limit` truncates to the true one or one more, and either leaves an exact rest.
template <class Vector>
FRESHET_HOT Vector fr_real_rem(Vector a, Vector b, Vector limit) {
    const Vector zero = {};
    const Vector divisor = fr_abs(b);
    const Vector quotient = fr_trunc(fr_abs(a) / divisor);
    const Vector rest = fr_fma(-quotient, divisor, fr_abs(a));
    if (!FRESHET_LIKELY(fr_all(fr_lt(quotient, limit) & fr_eq(rest, rest)))) return fr_fmod(a, b);
    return fr_copysign(fr_select(fr_lt(rest, zero), rest + divisor, rest), a);
}
FRESHET_INLINE Floats fr_rem(Floats a, Floats b) {
    return fr_real_rem(a, b, fr_splat(16777216.0f));
}
FRESHET_INLINE Doubles fr_rem(Doubles a, Doubles b) {
    return fr_real_rem(a, b, fr_splat(9007199254740992.0));
}
template <class Vector>
FRESHET_PURE Vector fr_rem_called(Vector a, Vector b) {
    return fr_rem(a, b);
}
