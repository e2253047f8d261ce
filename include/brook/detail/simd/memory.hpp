// Reading and writing planes. Part of begin.hpp.

/// The vector that holds `kLanes` elements of a plane.
template <class Element>
struct Wide {
    typedef Ints Vector;
    typedef int Lane;
};
template <>
struct Wide<unsigned> {
    typedef Uints Vector;
    typedef unsigned Lane;
};
template <>
struct Wide<float> {
    typedef Floats Vector;
    typedef float Lane;
};
template <>
struct Wide<double> {
    typedef Doubles Vector;
    typedef double Lane;
};
#define FRESHET_VECTOR typename Wide<Element>::Vector

// Addresses

FRESHET_HOT char* fr_sheet(const Plane& plane, Index z, Index w) {
    if (plane.rows[2]) z = plane.rows[2][z];
    return plane.base + z * plane.stride[2] + w * plane.stride[3];
}
FRESHET_HOT char* fr_row(const Plane& plane, char* sheet, Index y) {
    if (plane.rows[1]) y = plane.rows[1][y];
    return sheet + y * plane.stride[1];
}
FRESHET_INLINE Index fr_clamp(Index at, Index last) {
    at = at < 0 ? 0 : at;
    return at > last ? last : at;
}
/// The same as clamping fr_index(at), for an axis on which that is no fault.
FRESHET_INLINE Index fr_clamp_index(float at, Index last) {
    return fr_min((Index)fr_min(fr_max(at + 0.25f, 0.0f), 2147483648.0f), last);
}

// Consecutive elements

#define FRESHET_PLAIN(Element, Vector)                                                         \
    typedef Vector Loose##Vector __attribute__((__aligned__(1), __may_alias__));               \
    FRESHET_INLINE Vector fr_load(const Element* from) { return *(const Loose##Vector*)from; } \
    FRESHET_INLINE void fr_store(Element* to, Vector value) { *(Loose##Vector*)to = value; }
FRESHET_PLAIN(float, Floats)
FRESHET_PLAIN(int, Ints)
FRESHET_PLAIN(unsigned, Uints)
#undef FRESHET_PLAIN

FRESHET_INLINE Doubles fr_load(const double* from) {
    return Doubles{(HalfDoubles)fr_load((const float*)from),
                   (HalfDoubles)fr_load((const float*)from + kLanes)};
}
FRESHET_INLINE void fr_store(double* to, Doubles value) {
    fr_store((float*)to, (Floats)value.lo);
    fr_store((float*)to + kLanes, (Floats)value.hi);
}

// Left to itself, g++ widens and narrows small integers lane by lane.
#if FRESHET_SIMD_LANES == 4 || defined(__clang__)
#define FRESHET_EXTEND(how, Part, packed) __builtin_convertvector(packed, Ints)
#elif FRESHET_SIMD_LANES == 8
typedef long long LongPair __attribute__((__vector_size__(16)));
typedef char Bytes __attribute__((__vector_size__(16)));
typedef short Words __attribute__((__vector_size__(16)));
#define FRESHET_AS_Bytes(packed) \
    (Bytes) LongPair { (long long)packed, 0 }
#define FRESHET_AS_Words(packed) (Words) packed
#define FRESHET_EXTEND(how, Part, packed) __builtin_ia32_pmov##how##256(FRESHET_AS_##Part(packed))
#else
typedef char Bytes __attribute__((__vector_size__(16)));
typedef short Words __attribute__((__vector_size__(32)));
#define FRESHET_EXTEND(how, Part, packed) \
    __builtin_ia32_pmov##how##512_mask((Part)packed, Ints{}, -1)
#endif
#define FRESHET_NARROW(Element, how, Part)                                                 \
    FRESHET_INLINE Ints fr_load(const Element* from) {                                     \
        typedef Element Packed __attribute__((__vector_size__(sizeof(Element) * kLanes))); \
        Packed packed;                                                                     \
        __builtin_memcpy(&packed, from, sizeof packed);                                    \
        return FRESHET_EXTEND(how, Part, packed);                                          \
    }
FRESHET_NARROW(signed char, sxbd, Bytes)
FRESHET_NARROW(unsigned char, zxbd, Bytes)
FRESHET_NARROW(short, sxwd, Words)
FRESHET_NARROW(unsigned short, zxwd, Words)
#undef FRESHET_NARROW
#undef FRESHET_EXTEND

template <class Element>
FRESHET_INLINE void fr_store(Element* to, Ints value) {
#if FRESHET_SIMD_LANES == 8
    typedef char Octets __attribute__((__vector_size__(32)));
    const Ints bytes =
        sizeof(Element) == 1 ? fr_splat(0x0c080400) : (Ints)(HalfLongs{} + 0x0d0c090805040100LL);
    const Ints words = sizeof(Element) == 1 ? Ints{0, 4} : Ints{0, 1, 4, 5};
    const HalfInts packed = fr_low(__builtin_ia32_permvarsi256(
        (Ints)__builtin_ia32_pshufb256((Octets)value, (Octets)bytes), words));
#else
    typedef Element Packed __attribute__((__vector_size__(sizeof(Element) * kLanes)));
    const Packed packed = __builtin_convertvector(value, Packed);
#endif
    __builtin_memcpy(to, &packed, sizeof(Element) * kLanes);
}

/// Stores the lanes that have a bit in `lanes`, and touches no other element.
template <class Element>
FRESHET_CALLED void fr_store_lanes(Element* to, FRESHET_VECTOR value, unsigned lanes) {
    Element elements[kLanes];
    fr_store(elements, value);
    for (; lanes != 0; lanes &= lanes - 1)
        to[__builtin_ctz(lanes)] = elements[__builtin_ctz(lanes)];
}
template <class Element>
FRESHET_INLINE void fr_store_masked(Element* to, FRESHET_VECTOR value, Mask mask) {
    fr_store_lanes(to, value, fr_bits(mask));
}
#if FRESHET_SIMD_LANES > 4
FRESHET_INLINE void fr_store_masked(float* to, Floats value, Mask mask) {
#if FRESHET_SIMD_LANES == 8
    __builtin_ia32_maskstoreps256((Floats*)to, mask, value);
#else
    __builtin_ia32_storeups512_mask(to, value, mask);
#endif
}
FRESHET_INLINE void fr_store_masked(int* to, Ints value, Mask mask) {
    fr_store_masked((float*)to, (Floats)value, mask);
}
FRESHET_INLINE void fr_store_masked(unsigned* to, Uints value, Mask mask) {
    fr_store_masked((float*)to, (Floats)value, mask);
}
#endif
/// Stores the first `count` lanes. On AMD's cores, a masked store of AVX2 takes longer than this.
template <class Element>
FRESHET_CALLED void fr_store_first(Element* to, FRESHET_VECTOR value, Index count) {
    Element elements[kLanes];
    fr_store(elements, value);
    const Element* from = elements;
#define FRESHET_PART(lanes)                                  \
    if (lanes < kLanes && (count & lanes)) {                 \
        __builtin_memcpy(to, from, lanes * sizeof(Element)); \
        to += lanes;                                         \
        from += lanes;                                       \
    }
    FRESHET_PART(8) FRESHET_PART(4) FRESHET_PART(2) FRESHET_PART(1)
#undef FRESHET_PART
}
/// Stores what lies before the end of a row, which is `count` elements on.
template <class Element>
FRESHET_HOT void fr_store(Element* to, FRESHET_VECTOR value, Index count) {
    if (count >= kLanes) return fr_store(to, value);
    if (kLanes == 16 && sizeof(Element) == 4) return fr_store_masked(to, value, fr_leading(count));
    if (count > 0) fr_store_first(to, value, count);
}

// Any elements

/// `from[offset]`, lane by lane.
#define FRESHET_FETCH(lane) from[offset[lane]]
template <class Element>
FRESHET_HOT FRESHET_VECTOR fr_fetch(const Element* from, Ints offset) {
    return FRESHET_VECTOR{FRESHET_EACH(FRESHET_FETCH)};
}
FRESHET_HOT Doubles fr_fetch(const double* from, Ints offset) {
    return Doubles{{FRESHET_LOW(FRESHET_FETCH)}, {FRESHET_HIGH(FRESHET_FETCH)}};
}
#undef FRESHET_FETCH
#if FRESHET_SIMD_LANES == 16
FRESHET_INLINE Floats fr_fetch(const float* from, Ints offset) {
    return __builtin_ia32_gathersiv16sf(Floats{}, from, offset, -1, 4);
}
FRESHET_INLINE Ints fr_fetch(const int* from, Ints offset) {
    return (Ints)fr_fetch((const float*)from, offset);
}
FRESHET_INLINE Uints fr_fetch(const unsigned* from, Ints offset) {
    return (Uints)fr_fetch((const float*)from, offset);
}
#endif

/// fr_fetch for offsets below `kLanes`, and below twice that.
#if FRESHET_SIMD_LANES == 4
#define FRESHET_PICK(Vector) fr_fetch(from, offset)
#define FRESHET_PICK_TWO(Vector) fr_fetch(from, offset)
#elif FRESHET_SIMD_LANES == 8
#define FRESHET_PICK(Vector) (Vector) __builtin_ia32_permvarsf256((Floats)fr_load(from), offset)
#define FRESHET_PICK_TWO(Vector) \
    fr_select(offset > 7, fr_pick(from + kLanes, offset), fr_pick(from, offset))
#elif defined(__clang__)
#define FRESHET_PICK(Vector) (Vector) __builtin_ia32_permvarsi512((Ints)fr_load(from), offset)
#define FRESHET_PICK_TWO(Vector) \
    (Vector) __builtin_ia32_vpermi2vard512((Ints)fr_load(from), offset, (Ints)fr_load(from + 16))
#else
#define FRESHET_PICK(Vector) __builtin_shuffle(fr_load(from), offset)
#define FRESHET_PICK_TWO(Vector) __builtin_shuffle(fr_load(from), fr_load(from + kLanes), offset)
#endif
FRESHET_INLINE Doubles fr_pick(const double* from, Ints offset) { return fr_fetch(from, offset); }
FRESHET_INLINE Doubles fr_pick_two(const double* from, Ints offset) {
    return fr_fetch(from, offset);
}
template <class Element>
FRESHET_INLINE FRESHET_VECTOR fr_pick(const Element* from, Ints offset) {
    return FRESHET_PICK(FRESHET_VECTOR);
}
template <class Element>
FRESHET_INLINE FRESHET_VECTOR fr_pick_two(const Element* from, Ints offset) {
    return FRESHET_PICK_TWO(FRESHET_VECTOR);
}
#undef FRESHET_PICK_TWO
#undef FRESHET_PICK

/// Whether 0 <= at < limit, as it usually is.
FRESHET_INLINE bool fr_is_below(Index at, Index limit) {
    return FRESHET_LIKELY((unsigned long long)at < (unsigned long long)limit);
}

/// The consecutive elements from `at` on, each clamped to [0, last].
template <class Element>
FRESHET_INLINE FRESHET_VECTOR fr_load_edge(const Element* row, Index at, Index last) {
    const Index start = fr_clamp(at, last);
    const int before = (int)fr_clamp(start - at, kLanes);
    const int room = (int)fr_min(last - start, (Index)kLanes);
    return fr_pick(row + start, fr_min(fr_max(fr_iota() - before, Ints{}), fr_splat(room)));
}
template <class Element>
FRESHET_PURE FRESHET_VECTOR fr_load_clamped(const Element* row, Index at, Index last) {
    if (at >= 0 && at + kLanes - 1 <= last) return fr_load(row + at);
    return fr_load_edge(row, at, last);
}

/// `row[at + kStep * lane]`, for a step from 2 to 4 or of -1.
template <int kStep, class Element>
FRESHET_INLINE FRESHET_VECTOR fr_load_every(const Element* row, Index at) {
    if (kStep < 0) return fr_pick(row + at - (kLanes - 1), (int)(kLanes - 1) - fr_iota());
    const Ints offset = fr_iota() * kStep;
    if (kStep == 2) return fr_pick_two(row + at, offset);
    const Ints near = offset & (int)(2 * kLanes - 1);
    return fr_select(fr_eq(near, offset), fr_pick_two(row + at, near),
                     fr_pick_two(row + at + 2 * kLanes, near));
}
/// `row[(at + lane) / 2]`.
template <class Element>
FRESHET_INLINE FRESHET_VECTOR fr_load_halved(const Element* row, Index at) {
    return fr_pick(row + (at >> 1), (fr_iota() + (int)(at & 1)) >> 1);
}

// Coordinates that differ from lane to lane. One that is relative to a position is kept as a
// distance from an origin within the plane, so that it stays exact on the longest axes.

FRESHET_INLINE int fr_saturate(Index a) {
    return (int)fr_max(fr_min(a, 2147483647LL), -2147483647LL - 1);
}
FRESHET_INLINE Ints fr_clamp(Ints at, Ints last) { return fr_min(fr_max(at, Ints{}), last); }
FRESHET_INLINE Ints fr_clamp_index(Floats at, Ints last) {
    return fr_min(fr_whole(fr_min(fr_max(at + 0.25f, Floats{}), fr_splat(2147483520.0f))), last);
}
/// `at + lane`, saturated.
FRESHET_INLINE Ints fr_along(Ints at) { return fr_min(at, 2147483647 - fr_iota()) + fr_iota(); }
/// `position + offset` clamped to [0, last], less `fr_clamp(position, last)`.
FRESHET_HOT Ints fr_clamp(Index position, Ints offset, Index last) {
    const Ints lowest = fr_splat(fr_saturate(-position));
    const Ints highest = fr_splat(fr_saturate(last - position));
    return fr_sub(fr_min(fr_max(offset, lowest), highest), fr_min(highest, Ints{}));
}
FRESHET_HOT Mask fr_is_inside(Index position, Ints offset, Index last) {
    if (last - position < -2147483647LL - 1) return Mask{};
    return fr_le(fr_splat(fr_saturate(-position)), offset) &
           fr_le(offset, fr_splat(fr_saturate(last - position)));
}

// Offsets often make a run of consecutive elements, or lie in the window that starts at the first
// lane's, in one aligned block, or in a cluster two vectors wide. Each has a test and a quick read.

FRESHET_INLINE bool fr_is_run(Ints offset) {
    return fr_all(fr_eq(fr_sub(offset, fr_iota()), fr_splat(offset[0])));
}
template <class Element>
FRESHET_INLINE FRESHET_VECTOR fr_read_run(const Element* from, Ints offset) {
    return fr_load(from + offset[0]);
}

FRESHET_INLINE bool fr_is_window(Ints offset) {
    return fr_all(fr_eq(fr_sub(offset, fr_splat(offset[0])) & -kLanes, Ints{}));
}
template <class Element>
FRESHET_INLINE FRESHET_VECTOR fr_read_window(const Element* from, Ints offset) {
    return fr_pick(from + offset[0], fr_sub(offset, fr_splat(offset[0])));
}

FRESHET_INLINE bool fr_is_block(Ints offset) {
    return fr_all(fr_eq(offset & -kLanes, fr_splat(offset[0]) & -kLanes));
}
template <class Element>
FRESHET_INLINE FRESHET_VECTOR fr_read_block(const Element* from, Ints offset) {
    return fr_pick(from + (offset[0] & -kLanes), offset & (kLanes - 1));
}

#define FRESHET_ACROSS(lane) lane ^ kDistance
template <int kDistance>
FRESHET_INLINE Ints fr_lesser(Ints a) {
    return fr_min(a, FRESHET_SHUFFLE(a, a, FRESHET_EACH(FRESHET_ACROSS)));
}
#undef FRESHET_ACROSS
FRESHET_INLINE Ints fr_least(Ints a) {
    return fr_lesser<8 % kLanes>(fr_lesser<4 % kLanes>(fr_lesser<2>(fr_lesser<1>(a))));
}
FRESHET_INLINE bool fr_is_cluster(Ints offset) {
    return fr_all(fr_eq(fr_sub(offset, fr_least(offset)) & -2 * kLanes, Ints{}));
}
template <class Element>
FRESHET_INLINE FRESHET_VECTOR fr_read_cluster(const Element* from, Ints offset) {
    return fr_pick_two(from + fr_least(offset)[0], fr_sub(offset, fr_least(offset)));
}

/// The same for the offsets `(x + lane) ^ flips`, which scalars can test.
FRESHET_INLINE bool fr_is_partner(Index x, int flips, Index last) {
    return FRESHET_LIKELY(x % kLanes == 0) &&
           fr_is_below(((int)x ^ flips) | (kLanes - 1), last + 1);
}
/// That test holds below this x, in a row that starts at `first`.
FRESHET_INLINE Index fr_partners_end(Index first, int flips, Index last) {
    if (first % kLanes != 0 || flips < 0) return 0;
    const Index block = (Index)1 << (32 - __builtin_clz(flips | (kLanes - 1)));
    return fr_min(last + 1, (Index)1 << 31) & -block;
}
template <class Element>
FRESHET_INLINE FRESHET_VECTOR fr_read_partner(const Element* from, Index x, int flips) {
    from += (unsigned)x ^ (flips & -kLanes);
    if (flips % kLanes == 0) return fr_load(from);
    return fr_pick(from, fr_iota() ^ (flips & (kLanes - 1)));
}

template <class Element>
FRESHET_INLINE FRESHET_VECTOR fr_gather(const Element* from, Ints offset) {
    if (fr_is_run(offset)) return fr_read_run(from, offset);
    return fr_is_cluster(offset) ? fr_read_cluster(from, offset) : fr_fetch(from, offset);
}
template <class Element>
FRESHET_PURE FRESHET_VECTOR fr_gather_called(const Element* from, Ints offset) {
    return fr_gather(from, offset);
}

/// Whether offsets in 32 bits, counted with the strides of `model`, cannot serve for `plane`.
FRESHET_PURE bool fr_is_far(const Plane& plane, const Plane& model, Index size) {
    Index span = plane.extent[0] * size;
    for (int axis = 1; axis < 4; axis++) {
        if (plane.extent[axis] == 1) continue;
        if (plane.stride[axis] != model.stride[axis] || plane.stride[axis] < 0) return true;
        span += (plane.extent[axis] - 1) * plane.stride[axis];
    }
    return span > 2147483647 * size;
}
/// A gather whose lanes are in any rows of a plane of any size.
template <class Element>
FRESHET_PURE FRESHET_VECTOR fr_gather_rows(const Plane& plane, const Element* from, Ints x, Ints y,
                                           Ints z, Ints w) {
    if (fr_all(fr_eq(y, fr_splat(y[0])) & fr_eq(z | w, Ints{}))) {
        return fr_gather_called((const Element*)((const char*)from + y[0] * plane.stride[1]), x);
    }
    Element elements[kLanes];
    for (int i = 0; i < kLanes; i++) {
        const Index bytes =
            y[i] * plane.stride[1] + z[i] * plane.stride[2] + w[i] * plane.stride[3];
        elements[i] = ((const Element*)((const char*)from + bytes))[x[i]];
    }
    return fr_load(elements);
}

// These report a clamped coordinate that came from a float too large to count.
FRESHET_INLINE void fr_check(const Launch& launch, Index at) {
    if (!FRESHET_LIKELY(at < 1 << 24)) __atomic_store_n(launch.fault, 1, __ATOMIC_RELAXED);
}
FRESHET_HOT void fr_check(const Launch& launch, Ints at, Index last, Mask mask) {
    if (FRESHET_LIKELY(last < 1 << 24)) return;
    if (fr_any(mask & fr_le(fr_splat(1 << 24), at))) fr_check(launch, 1 << 24);
}

/// The memory of a kernel's arrays.
template <Index kBytes, bool kFitsStack = (kBytes <= 128 * 1024)>
struct Workspace {
    char bytes[kBytes] __attribute__((__aligned__(64)));
};
template <Index kBytes>
struct Workspace<kBytes, false> {
    char* const bytes = new char[kBytes];
    ~Workspace() { delete[] bytes; }
};
/// A few vectors are much quicker to clear thus than by memset.
FRESHET_HOT void fr_clear(char* bytes, Index count) {
#pragma GCC unroll 4
    for (Index at = 0; at < count; at += sizeof(Ints)) fr_store((int*)(bytes + at), Ints{});
}
template <class Element>
FRESHET_HOT void fr_prefetch(const Element* from, Index count) {
    for (Index at = 0; at < count; at += 64 / sizeof(Element)) __builtin_prefetch(from + at, 0, 2);
}

// Scalars that one row works out once, for each of its trips to read in turn.
enum { kLongestRecording = 8191 };
typedef unsigned long long Recorded;
typedef Recorded Recording[kLongestRecording + 1];
template <class Value>
FRESHET_INLINE void fr_record(Recorded* tape, Index& count, Value value) {
    __builtin_memcpy(tape + count, &value, sizeof value);
    count += count < kLongestRecording;
}
template <class Value>
FRESHET_INLINE Value fr_play(const Recorded*& at) {
    Value value;
    __builtin_memcpy(&value, at++, sizeof value);
    return value;
}
