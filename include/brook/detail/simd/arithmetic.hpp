// The exact operations of the IR, on scalars and on vectors. Part of begin.hpp.

// Scalars

FRESHET_INLINE float fr_as_f32(unsigned a) {
    float result;
    __builtin_memcpy(&result, &a, sizeof a);
    return result;
}
FRESHET_INLINE unsigned fr_as_u32(float a) {
    unsigned result;
    __builtin_memcpy(&result, &a, sizeof a);
    return result;
}
FRESHET_INLINE float fr_as_f32(int a) { return fr_as_f32((unsigned)a); }
FRESHET_INLINE int fr_as_i32(float a) { return fr_as_u32(a); }
FRESHET_INLINE int fr_as_i32(unsigned a) { return a; }
FRESHET_INLINE unsigned fr_as_u32(int a) { return a; }
FRESHET_INLINE float fr_f32(unsigned bits) { return fr_as_f32(bits); }
FRESHET_INLINE double fr_f64(unsigned long long bits) {
    double result;
    __builtin_memcpy(&result, &bits, sizeof bits);
    return result;
}
FRESHET_INLINE double fr_f64(unsigned lo, unsigned long long hi) { return fr_f64(hi << 32 | lo); }

FRESHET_INLINE bool fr_and(bool a, bool b) { return a & b; }
FRESHET_INLINE bool fr_or(bool a, bool b) { return a | b; }
FRESHET_INLINE bool fr_xor(bool a, bool b) { return a != b; }
FRESHET_INLINE bool fr_not(bool a) { return !a; }

FRESHET_INLINE int fr_div(int a, int b) { return b == 0 ? 0 : b == -1 ? (int)-(unsigned)a : a / b; }
FRESHET_INLINE int fr_rem(int a, int b) { return b == 0 ? a : b == -1 ? 0 : a % b; }
FRESHET_INLINE unsigned fr_div(unsigned a, unsigned b) { return b == 0 ? 0 : a / b; }
FRESHET_INLINE unsigned fr_rem(unsigned a, unsigned b) { return b == 0 ? a : a % b; }

// What is spelled the same for scalars and vectors. A shift's count may be a scalar in both.
#define FRESHET_INTEGER(Signed, Unsigned)                                     \
    FRESHET_INLINE Signed fr_add(Signed a, Signed b) {                        \
        return (Signed)((Unsigned)a + (Unsigned)b);                           \
    }                                                                         \
    FRESHET_INLINE Signed fr_sub(Signed a, Signed b) {                        \
        return (Signed)((Unsigned)a - (Unsigned)b);                           \
    }                                                                         \
    FRESHET_INLINE Signed fr_mul(Signed a, Signed b) {                        \
        return (Signed)((Unsigned)a * (Unsigned)b);                           \
    }                                                                         \
    FRESHET_INLINE Signed fr_neg(Signed a) { return (Signed)(-(Unsigned)a); } \
    FRESHET_INLINE Signed fr_abs(Signed a) { return a < 0 ? fr_neg(a) : a; }  \
    FRESHET_INLINE Unsigned fr_abs(Unsigned a) { return a; }                  \
    template <class Count>                                                    \
    FRESHET_INLINE Signed fr_shl(Signed a, Count count) {                     \
        return (Signed)((Unsigned)a << (count & 31));                         \
    }                                                                         \
    template <class Count>                                                    \
    FRESHET_INLINE Unsigned fr_shl(Unsigned a, Count count) {                 \
        return a << (count & 31);                                             \
    }
FRESHET_INTEGER(int, unsigned)
FRESHET_INTEGER(Ints, Uints)
#undef FRESHET_INTEGER

template <class Number, class Count>
FRESHET_INLINE Number fr_shr(Number a, Count count) {
    return a >> (count & 31);
}
template <class Number>
FRESHET_INLINE Number fr_min(Number a, Number b) {
    return a < b ? a : b;
}
template <class Number>
FRESHET_INLINE Number fr_max(Number a, Number b) {
    return a > b ? a : b;
}
template <class Number>
FRESHET_INLINE Number fr_select(bool condition, Number a, Number b) {
    return condition ? a : b;
}

#define FRESHET_ORDERED(Result, name, Real, result) \
    FRESHET_INLINE Result name(Real a, Real b) {    \
        FRESHET_IN_REGISTERS(a, b);                 \
        return result;                              \
    }
#define FRESHET_SCALAR(Real, f)                                                              \
    FRESHET_ORDERED(bool, fr_lt, Real, a < b)                                                \
    FRESHET_ORDERED(bool, fr_le, Real, a <= b)                                               \
    FRESHET_ORDERED(Real, fr_min, Real, a < b ? a : b)                                       \
    FRESHET_ORDERED(Real, fr_max, Real, a > b ? a : b)                                       \
    FRESHET_INLINE Real fr_abs(Real a) { return __builtin_fabs##f(a); }                      \
    FRESHET_INLINE Real fr_floor(Real a) { return __builtin_floor##f(a); }                   \
    FRESHET_INLINE Real fr_ceil(Real a) { return __builtin_ceil##f(a); }                     \
    FRESHET_INLINE Real fr_trunc(Real a) { return __builtin_trunc##f(a); }                   \
    FRESHET_INLINE Real fr_copysign(Real a, Real b) { return __builtin_copysign##f(a, b); }  \
    FRESHET_INLINE Real fr_fma(Real a, Real b, Real c) { return __builtin_fma##f(a, b, c); } \
    FRESHET_INLINE int fr_to_i32(Real a) {                                                   \
        if (FRESHET_LIKELY(fr_lt(fr_abs(a), (Real)2147483648.0))) return (int)a;             \
        return fr_lt((Real)0, a) ? 2147483647 : fr_lt(a, (Real)0) ? -2147483647 - 1 : 0;     \
    }                                                                                        \
    FRESHET_INLINE unsigned fr_to_u32(Real a) {                                              \
        if (fr_le((Real)4294967296.0, a)) return 4294967295u;                                \
        return fr_lt((Real)0, a) ? (unsigned)a : 0u;                                         \
    }                                                                                        \
    FRESHET_INLINE int fr_index(Real a) { return fr_to_i32(fr_floor(a + (Real)0.25)); }
FRESHET_SCALAR(float, f)
FRESHET_SCALAR(double, )
#undef FRESHET_SCALAR
#undef FRESHET_ORDERED

// Vectors of floats, and each half of a vector of doubles

#if FRESHET_SIMD_LANES == 4

#define FRESHET_BY_LANE(Vector, count, name, parameters, lane_result) \
    FRESHET_HOT Vector name parameters {                              \
        Vector result = {};                                           \
        for (int i = 0; i < count; i++) result[i] = lane_result;      \
        return result;                                                \
    }
#define FRESHET_REAL(Vector, count, f)                                           \
    FRESHET_BY_LANE(Vector, count, fr_sqrt, (Vector a), __builtin_sqrt##f(a[i])) \
    FRESHET_BY_LANE(Vector, count, fr_floor, (Vector a), fr_floor(a[i]))         \
    FRESHET_BY_LANE(Vector, count, fr_ceil, (Vector a), fr_ceil(a[i]))           \
    FRESHET_BY_LANE(Vector, count, fr_trunc, (Vector a), fr_trunc(a[i]))         \
    FRESHET_BY_LANE(Vector, count, fr_fma, (Vector a, Vector b, Vector c), fr_fma(a[i], b[i], c[i]))
FRESHET_REAL(Floats, 4, f)
FRESHET_REAL(HalfDoubles, 2, )
#undef FRESHET_BY_LANE

#else

#if FRESHET_SIMD_LANES == 8
#define FRESHET_X86(op, p, ...) __builtin_ia32_##op##p##256(__VA_ARGS__)
#define FRESHET_FMA(p, a, b, c) __builtin_ia32_vfmadd##p##256(a, b, c)
#define FRESHET_ROUND(p, a, mode) __builtin_ia32_round##p##256(a, mode)
#else
#ifdef __clang__
#define FRESHET_X86(op, p, ...) __builtin_ia32_##op##p##512(__VA_ARGS__, 4)
#else
#define FRESHET_X86(op, p, ...) __builtin_ia32_##op##p##512_mask(__VA_ARGS__, a, -1, 4)
#endif
#define FRESHET_FMA(p, a, b, c) __builtin_ia32_vfmadd##p##512_mask(a, b, c, -1, 4)
#define FRESHET_ROUND(p, a, mode) __builtin_ia32_rndscale##p##_mask(a, mode, a, -1, 4)
#endif
#define FRESHET_REAL(Vector, p)                                                            \
    FRESHET_INLINE Vector fr_sqrt(Vector a) { return FRESHET_X86(sqrt, p, a); }            \
    FRESHET_INLINE Vector fr_min(Vector a, Vector b) { return FRESHET_X86(min, p, a, b); } \
    FRESHET_INLINE Vector fr_max(Vector a, Vector b) { return FRESHET_X86(max, p, a, b); } \
    FRESHET_INLINE Vector fr_floor(Vector a) { return FRESHET_ROUND(p, a, 9); }            \
    FRESHET_INLINE Vector fr_ceil(Vector a) { return FRESHET_ROUND(p, a, 10); }            \
    FRESHET_INLINE Vector fr_trunc(Vector a) { return FRESHET_ROUND(p, a, 11); }           \
    FRESHET_INLINE Vector fr_fma(Vector a, Vector b, Vector c) { return FRESHET_FMA(p, a, b, c); }
FRESHET_REAL(Floats, ps)
FRESHET_REAL(HalfDoubles, pd)
#undef FRESHET_ROUND
#undef FRESHET_FMA
#undef FRESHET_X86

#endif
#undef FRESHET_REAL

#define FRESHET_SIGN(Vector, Bits, magnitude)                                        \
    FRESHET_INLINE Vector fr_abs(Vector a) { return (Vector)((Bits)a & magnitude); } \
    FRESHET_INLINE Vector fr_copysign(Vector a, Vector b) {                          \
        return (Vector)(((Bits)a & magnitude) | ((Bits)b & ~magnitude));             \
    }
FRESHET_SIGN(Floats, Ints, 0x7fffffff)
FRESHET_SIGN(HalfDoubles, HalfLongs, 0x7fffffffffffffffLL)
#undef FRESHET_SIGN

#define FRESHET_UNARY(name, op) \
    FRESHET_INLINE Doubles name(Doubles a) { return Doubles{op(a.lo), op(a.hi)}; }
#define FRESHET_BINARY(name)                                \
    FRESHET_INLINE Doubles name(Doubles a, Doubles b) {     \
        return Doubles{name(a.lo, b.lo), name(a.hi, b.hi)}; \
    }
#define FRESHET_OPERATOR(symbol)                                   \
    FRESHET_INLINE Doubles operator symbol(Doubles a, Doubles b) { \
        return Doubles{a.lo symbol b.lo, a.hi symbol b.hi};        \
    }
FRESHET_UNARY(operator-, -)
FRESHET_UNARY(fr_abs, fr_abs)
FRESHET_UNARY(fr_sqrt, fr_sqrt)
FRESHET_UNARY(fr_floor, fr_floor)
FRESHET_UNARY(fr_ceil, fr_ceil)
FRESHET_UNARY(fr_trunc, fr_trunc)
FRESHET_BINARY(fr_min)
FRESHET_BINARY(fr_max)
FRESHET_BINARY(fr_copysign)
FRESHET_OPERATOR(+)
FRESHET_OPERATOR(-)
FRESHET_OPERATOR(*)
FRESHET_OPERATOR(/)
#undef FRESHET_OPERATOR
#undef FRESHET_BINARY
#undef FRESHET_UNARY

FRESHET_INLINE Doubles fr_fma(Doubles a, Doubles b, Doubles c) {
    return Doubles{fr_fma(a.lo, b.lo, c.lo), fr_fma(a.hi, b.hi, c.hi)};
}

// Conversions

FRESHET_INLINE Floats fr_to_f32(Ints a) { return __builtin_convertvector(a, Floats); }
FRESHET_INLINE Floats fr_to_f32(Uints a) {
    // Both parts are exact, so only their sum rounds.
    return fr_to_f32((Ints)(a >> 16)) * 65536.0f + fr_to_f32((Ints)(a & 65535));
}
FRESHET_INLINE Floats fr_to_f32(Doubles a) {
    return (Floats)fr_join((HalfInts) __builtin_convertvector(a.lo, HalfFloats),
                           (HalfInts) __builtin_convertvector(a.hi, HalfFloats));
}

// Left to itself, g++ widens a half in two quarters.
#if FRESHET_SIMD_LANES == 4 || defined(__clang__)
#define FRESHET_WIDEN(from, a) __builtin_convertvector(a, HalfDoubles)
#elif FRESHET_SIMD_LANES == 8
#define FRESHET_WIDEN(from, a) __builtin_ia32_cvt##from##2pd256(a)
#else
#define FRESHET_WIDEN_dq(a) __builtin_ia32_cvtdq2pd512_mask(a, HalfDoubles{}, -1)
#define FRESHET_WIDEN_ps(a) __builtin_ia32_cvtps2pd512_mask(a, HalfDoubles{}, -1, 4)
#define FRESHET_WIDEN(from, a) FRESHET_WIDEN_##from(a)
#endif
FRESHET_INLINE Doubles fr_to_f64(Ints a) {
    return Doubles{FRESHET_WIDEN(dq, fr_low(a)), FRESHET_WIDEN(dq, fr_high(a))};
}
FRESHET_INLINE Doubles fr_to_f64(Floats a) {
    return Doubles{FRESHET_WIDEN(ps, (HalfFloats)fr_low((Ints)a)),
                   FRESHET_WIDEN(ps, (HalfFloats)fr_high((Ints)a))};
}
#undef FRESHET_WIDEN
FRESHET_INLINE Doubles fr_to_f64(Uints a) {
    return fr_to_f64((Ints)(a ^ 0x80000000u)) + fr_splat(2147483648.0);
}

/// Truncates numbers that are known to fit.
FRESHET_INLINE Ints fr_whole(Floats a) { return __builtin_convertvector(a, Ints); }
FRESHET_INLINE Ints fr_whole(Doubles a) {
    return fr_join(__builtin_convertvector(a.lo, HalfInts),
                   __builtin_convertvector(a.hi, HalfInts));
}

FRESHET_INLINE Ints fr_to_i32(Floats a) {
    const Floats top = fr_splat(2147483520.0f);
    const Ints near = fr_whole(fr_min(fr_max(a, fr_splat(-2147483648.0f)), top));
    return fr_select(fr_le(a, top), near, fr_select(fr_lt(top, a), fr_splat(2147483647), Ints{}));
}
FRESHET_INLINE Ints fr_to_i32(Doubles a) {
    const Doubles near = fr_min(fr_max(a, fr_splat(-2147483648.0)), fr_splat(2147483647.0));
    return fr_select(fr_eq(a, a), fr_whole(near), Ints{});
}
FRESHET_INLINE Uints fr_to_u32(Floats a) {
    const Floats half = fr_splat(2147483648.0f);
    const Mask is_high = fr_le(half, a);
    const Uints rest = (Uints)fr_to_i32(fr_select(is_high, a - half, fr_max(a, Floats{})));
    return fr_select(is_high, rest + 0x80000000u, rest);
}
FRESHET_INLINE Uints fr_to_u32(Doubles a) {
    const Doubles near = fr_trunc(fr_min(fr_max(a, fr_splat(0.0)), fr_splat(4294967295.0)));
    return (Uints)fr_whole(near - fr_splat(2147483648.0)) ^ 0x80000000u;
}
FRESHET_INLINE Ints fr_index(Floats a) { return fr_to_i32(fr_floor(a + 0.25f)); }
FRESHET_INLINE Ints fr_index(Doubles a) { return fr_to_i32(fr_floor(a + fr_splat(0.25))); }

// Integer division. Rounding to a double never carries a quotient to the next whole number.

FRESHET_HOT Ints fr_div(Ints a, Ints b) {
    const Mask is_tiny = fr_le((Uints)b + 1u, fr_splat(2u));  // -1, 0 or 1
    const Ints quotient = fr_whole(fr_to_f64(a) / fr_to_f64(fr_select(is_tiny, fr_splat(1), b)));
    return fr_select(is_tiny, fr_mul(a, b), quotient);
}
FRESHET_HOT Uints fr_div(Uints a, Uints b) {
    const Mask is_tiny = fr_le(b, fr_splat(1u));
    const Ints quotient = fr_whole(fr_to_f64(a) / fr_to_f64(fr_max(b, fr_splat(2u))));
    return fr_select(is_tiny, a & -b, (Uints)quotient);
}
FRESHET_INLINE Ints fr_rem(Ints a, Ints b) { return fr_sub(a, fr_mul(fr_div(a, b), b)); }
FRESHET_INLINE Uints fr_rem(Uints a, Uints b) { return a - fr_div(a, b) * b; }

/// A little more than 1 / b, so that products truncate as quotients do; 0 for -1, 0 and 1.
FRESHET_INLINE double fr_inverse(double b) {
    return fr_lt(1.0, fr_abs(b)) ? 1.000000000000001 / b : 0;
}
template <class Vector>
FRESHET_HOT Vector fr_div(Vector a, Vector b, Doubles inverse) {
    if (fr_first(inverse) == 0) return (Vector)((Uints)a * (Uints)b);
    return (Vector)fr_whole(fr_to_f64(a) * inverse);
}
template <class Vector>
FRESHET_INLINE Vector fr_rem(Vector a, Vector b, Doubles inverse) {
    return (Vector)((Uints)a - (Uints)fr_div(a, b, inverse) * (Uints)b);
}

/// Adds `step` in the lanes of `mask`.
#if FRESHET_SIMD_LANES == 16
#define FRESHET_WHERE(mask, a) fr_select(mask, a, decltype(a){})
#else
#define FRESHET_WHERE(mask, a) (decltype(a))(mask & (Ints)a)
#endif
FRESHET_INLINE Floats fr_count(Floats a, Floats step, Mask mask) {
    return a + FRESHET_WHERE(mask, step);
}
FRESHET_INLINE Uints fr_count(Uints a, Uints step, Mask mask) {
    return a + FRESHET_WHERE(mask, step);
}
FRESHET_INLINE Ints fr_count(Ints a, Ints step, Mask mask) {
    return fr_add(a, FRESHET_WHERE(mask, step));
}
#undef FRESHET_WHERE

// Positions

FRESHET_INLINE Ints fr_position(Index x) { return fr_add(fr_splat((int)x), fr_iota()); }
FRESHET_INLINE Doubles fr_position_f64(Index x) {
    return fr_splat((double)x) + fr_to_f64(fr_iota());
}
FRESHET_HOT Floats fr_position_f32(Index x) {
    if (FRESHET_LIKELY(x <= 2147483647 - kLanes)) return fr_to_f32(fr_position(x));
    return fr_to_f32(fr_position_f64(x));
}
