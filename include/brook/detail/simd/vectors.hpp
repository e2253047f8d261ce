// The vector types, masks, comparisons and selection. Part of begin.hpp.

enum { kLanes = FRESHET_SIMD_LANES, kEveryLane = (1 << kLanes) - 1 };

typedef float Floats __attribute__((__vector_size__(4 * kLanes)));
typedef int Ints __attribute__((__vector_size__(4 * kLanes)));
typedef unsigned Uints __attribute__((__vector_size__(4 * kLanes)));

// Doubles fill two registers, so that every type has the same lanes.
typedef double HalfDoubles __attribute__((__vector_size__(4 * kLanes)));
typedef long long HalfLongs __attribute__((__vector_size__(4 * kLanes)));
typedef float HalfFloats __attribute__((__vector_size__(2 * kLanes)));
typedef int HalfInts __attribute__((__vector_size__(2 * kLanes)));
struct Doubles {
    HalfDoubles lo, hi;
};

// FRESHET_LOW(f) and FRESHET_HIGH(f) list f(lane) for the lanes of each half.
#undef FRESHET_LOW
#undef FRESHET_HIGH
#if FRESHET_SIMD_LANES == 4
#define FRESHET_LOW(f) f(0), f(1)
#define FRESHET_HIGH(f) f(2), f(3)
#elif FRESHET_SIMD_LANES == 8
#define FRESHET_LOW(f) f(0), f(1), f(2), f(3)
#define FRESHET_HIGH(f) f(4), f(5), f(6), f(7)
#else
#define FRESHET_LOW(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#define FRESHET_HIGH(f) f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#endif
#define FRESHET_EACH(f) FRESHET_LOW(f), FRESHET_HIGH(f)
#define FRESHET_LANE(lane) lane

// The lanes of `a` followed by `b` that a list of literals picks.
#if defined(__clang__) || __GNUC__ >= 12
#define FRESHET_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define FRESHET_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, Ints{__VA_ARGS__})
#endif

FRESHET_INLINE Ints fr_iota() { return Ints{FRESHET_EACH(FRESHET_LANE)}; }

#define FRESHET_SAME(lane) a
FRESHET_INLINE Floats fr_splat(float a) { return Floats{FRESHET_EACH(FRESHET_SAME)}; }
FRESHET_INLINE Ints fr_splat(int a) { return Ints{FRESHET_EACH(FRESHET_SAME)}; }
FRESHET_INLINE Uints fr_splat(unsigned a) { return Uints{FRESHET_EACH(FRESHET_SAME)}; }
FRESHET_INLINE Doubles fr_splat(double a) {
    return Doubles{{FRESHET_LOW(FRESHET_SAME)}, {FRESHET_HIGH(FRESHET_SAME)}};
}
#undef FRESHET_SAME

FRESHET_INLINE float fr_first(Floats a) { return a[0]; }
FRESHET_INLINE int fr_first(Ints a) { return a[0]; }
FRESHET_INLINE double fr_first(Doubles a) { return a.lo[0]; }

#if defined(__clang__) || __GNUC__ >= 12
FRESHET_INLINE HalfInts fr_low(Ints a) { return FRESHET_SHUFFLE(a, a, FRESHET_LOW(FRESHET_LANE)); }
FRESHET_INLINE HalfInts fr_high(Ints a) {
    return FRESHET_SHUFFLE(a, a, FRESHET_HIGH(FRESHET_LANE));
}
FRESHET_INLINE Ints fr_join(HalfInts lo, HalfInts hi) {
    return FRESHET_SHUFFLE(lo, hi, FRESHET_EACH(FRESHET_LANE));
}
#else
union Halves {
    HalfInts half[2];
    Ints whole;
};
FRESHET_INLINE HalfInts fr_low(Ints a) { return ((Halves){.whole = a}).half[0]; }
FRESHET_INLINE HalfInts fr_high(Ints a) { return ((Halves){.whole = a}).half[1]; }
FRESHET_INLINE Ints fr_join(HalfInts lo, HalfInts hi) { return Halves{{lo, hi}}.whole; }
#endif

#if FRESHET_SIMD_LANES == 16

typedef unsigned short Mask;

FRESHET_INLINE unsigned fr_bits(Mask mask) { return mask; }
FRESHET_INLINE Mask fr_splat(bool a) { return a ? kEveryLane : 0; }

#define FRESHET_COMPARISON(name, symbol, float_code, integer_code)                       \
    FRESHET_INLINE Mask name(Floats a, Floats b) {                                       \
        return __builtin_ia32_cmpps512_mask(a, b, float_code, kEveryLane, 4);            \
    }                                                                                    \
    FRESHET_INLINE Mask name(Ints a, Ints b) {                                           \
        return __builtin_ia32_cmpd512_mask(a, b, integer_code, kEveryLane);              \
    }                                                                                    \
    FRESHET_INLINE Mask name(Uints a, Uints b) {                                         \
        return __builtin_ia32_ucmpd512_mask((Ints)a, (Ints)b, integer_code, kEveryLane); \
    }                                                                                    \
    FRESHET_INLINE Mask name(Doubles a, Doubles b) {                                     \
        return __builtin_ia32_kunpckhi(                                                  \
            __builtin_ia32_cmppd512_mask(a.hi, b.hi, float_code, 255, 4),                \
            __builtin_ia32_cmppd512_mask(a.lo, b.lo, float_code, 255, 4));               \
    }

#ifdef __clang__
#define FRESHET_BLEND(gcc, clang, mask, a, b) __builtin_ia32_select##clang##_512(mask, a, b)
#else
#define FRESHET_BLEND(gcc, clang, mask, a, b) __builtin_ia32_blendm##gcc##_512_mask(b, a, mask)
#endif
FRESHET_INLINE Floats fr_select(Mask mask, Floats a, Floats b) {
    return FRESHET_BLEND(ps, ps, mask, a, b);
}
FRESHET_INLINE Ints fr_select(Mask mask, Ints a, Ints b) { return FRESHET_BLEND(d, d, mask, a, b); }
FRESHET_INLINE Mask fr_select(Mask mask, Mask a, Mask b) { return (mask & a) | (~mask & b); }
FRESHET_INLINE Doubles fr_select(Mask mask, Doubles a, Doubles b) {
    return Doubles{FRESHET_BLEND(pd, pd, (unsigned char)mask, a.lo, b.lo),
                   FRESHET_BLEND(pd, pd, (unsigned char)(mask >> 8), a.hi, b.hi)};
}
#undef FRESHET_BLEND

#else

/// All ones in the lanes where it holds, else zero.
typedef Ints Mask;

FRESHET_INLINE Mask fr_splat(bool a) { return fr_splat(-(int)a); }

#define FRESHET_EVEN(lane) 2 * lane
FRESHET_INLINE Mask fr_narrow(HalfLongs lo, HalfLongs hi) {
    return (Mask)FRESHET_SHUFFLE((Floats)lo, (Floats)hi, FRESHET_EACH(FRESHET_EVEN));
}
#undef FRESHET_EVEN

#define FRESHET_COMPARISON(name, symbol, float_code, integer_code)                      \
    FRESHET_INLINE Mask name(Floats a, Floats b) { return a symbol b; }                 \
    FRESHET_INLINE Mask name(Ints a, Ints b) { return a symbol b; }                     \
    FRESHET_INLINE Mask name(Uints a, Uints b) { return a symbol b; }                   \
    FRESHET_INLINE Mask name(Doubles a, Doubles b) {                                    \
        return fr_narrow((HalfLongs)(a.lo symbol b.lo), (HalfLongs)(a.hi symbol b.hi)); \
    }

#if FRESHET_SIMD_LANES == 8
FRESHET_INLINE unsigned fr_bits(Mask mask) { return __builtin_ia32_movmskps256((Floats)mask); }
FRESHET_INLINE Ints fr_select(Mask mask, Ints a, Ints b) {
    return (Ints)__builtin_ia32_blendvps256((Floats)b, (Floats)a, (Floats)mask);
}
#else
FRESHET_INLINE unsigned fr_bits(Mask mask) {
#ifdef __x86_64__
    return __builtin_ia32_movmskps((Floats)mask);
#else
    const Ints bits = mask & Ints{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}
FRESHET_INLINE Ints fr_select(Mask mask, Ints a, Ints b) { return (mask & a) | (~mask & b); }
#endif

FRESHET_INLINE Floats fr_select(Mask mask, Floats a, Floats b) {
    return (Floats)fr_select(mask, (Ints)a, (Ints)b);
}
#define FRESHET_TWICE(lane) lane, lane
FRESHET_INLINE Doubles fr_select(Mask mask, Doubles a, Doubles b) {
    const Mask lo = FRESHET_SHUFFLE(mask, mask, FRESHET_LOW(FRESHET_TWICE));
    const Mask hi = FRESHET_SHUFFLE(mask, mask, FRESHET_HIGH(FRESHET_TWICE));
    return Doubles{(HalfDoubles)fr_select(lo, (Ints)a.lo, (Ints)b.lo),
                   (HalfDoubles)fr_select(hi, (Ints)a.hi, (Ints)b.hi)};
}
#undef FRESHET_TWICE

#endif

FRESHET_COMPARISON(fr_eq, ==, 0, 0)
FRESHET_COMPARISON(fr_ne, !=, 4, 4)
FRESHET_COMPARISON(fr_lt, <, 17, 1)
FRESHET_COMPARISON(fr_le, <=, 18, 2)
#undef FRESHET_COMPARISON

FRESHET_INLINE Uints fr_select(Mask mask, Uints a, Uints b) {
    return (Uints)fr_select(mask, (Ints)a, (Ints)b);
}

FRESHET_INLINE bool fr_any(Mask mask) { return fr_bits(mask) != 0; }
FRESHET_INLINE bool fr_all(Mask mask) { return fr_bits(mask) == kEveryLane; }

/// The first `count` lanes; it may be negative, or more than there are.
FRESHET_INLINE Mask fr_leading(Index count) {
    return fr_lt(fr_iota(), fr_splat((int)(count < kLanes ? count : (Index)kLanes)));
}
