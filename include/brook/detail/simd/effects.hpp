// Scatters, pushes and stores to arrays. Part of begin.hpp.
//
// A vector runs each instruction for all its lanes before the next, but these writes must land lane
// after lane. So where a trip can write to one sink more than once, the writes are noted in a
// log and replayed when the trip ends.

/// `to[offset] = value` for the lanes of `mask`, in order.
template <class Element>
FRESHET_CALLED void fr_put(Element* to, Ints offset, FRESHET_VECTOR value, Mask mask) {
    Element elements[kLanes];
    fr_store(elements, value);
    for (unsigned lanes = fr_bits(mask); lanes != 0; lanes &= lanes - 1) {
        to[offset[__builtin_ctz(lanes)]] = elements[__builtin_ctz(lanes)];
    }
}
template <class Element>
FRESHET_HOT void fr_put_shared(Element* to, Ints offset, FRESHET_VECTOR value, Mask mask) {
    if (!fr_is_run(offset)) return fr_put(to, offset, value, mask);
    fr_store(to + offset[0], fr_select(mask, value, fr_load(to + offset[0])));
}

// The same and its converse for subscripts that count up from `first`, but are not yet clamped.
template <class Element>
FRESHET_HOT void fr_put_run(Element* to, Index first, Ints at, int length, FRESHET_VECTOR value,
                            Mask mask) {
    if (!fr_is_below(first, fr_max((Index)length - (kLanes - 1), 0LL)))
        return fr_put(to, fr_clamp(at, fr_splat(length - 1)), value, mask);
    fr_store(to + first, fr_select(mask, value, fr_load(to + first)));
}
template <class Element>
FRESHET_HOT FRESHET_VECTOR fr_get_run(const Element* from, Index first, Ints at, int length) {
    if (fr_is_below(first, fr_max((Index)length - (kLanes - 1), 0LL))) return fr_load(from + first);
    if (fr_is_below(first + kLanes, length + kLanes)) return fr_load_edge(from, first, length - 1);
    return fr_gather_called(from, fr_clamp(at, fr_splat(length - 1)));
}

FRESHET_INLINE char* fr_room(Tape& tape, Index bytes) {
    if (!FRESHET_LIKELY(tape.end - tape.next >= bytes)) tape.grow(tape, bytes);
    return tape.next;
}

/// One instruction's writes. Offsets count elements from `origin`.
template <class Element>
struct Writes {
    int offset[kLanes];
    Element value[kLanes];
    Index origin;
    unsigned lanes;
    // Loads are quick to follow stores that were aligned.
    char padding[(20 - kLanes * sizeof(Element)) % 32];
};

template <class Element>
FRESHET_INLINE void fr_fill(Writes<Element>& writes, Index origin, Ints offset,
                            FRESHET_VECTOR value, unsigned lanes) {
    writes.origin = origin;
    writes.lanes = lanes;
    fr_store(writes.offset, offset);
    fr_store(writes.value, value);
}
template <class Element>
FRESHET_HOT void fr_note(Tape& log, Index origin, Ints offset, FRESHET_VECTOR value,
                         unsigned lanes) {
    Writes<Element>* const writes = (Writes<Element>*)fr_room(log, sizeof(Writes<Element>));
    log.next = (char*)(writes + 1);
    fr_fill(*writes, origin, offset, value, lanes);
}

// Scatters

FRESHET_INLINE void fr_mark(Marks* marks, Index at) { marks[at >> 6] |= (Marks)1 << (at & 63); }

/// Writes single elements as a sink asks, with its state in registers.
template <class Element, bool kHasMarks>
struct Writer {
    Element* to;
    Marks* marks;
    bool yields;
    Index lowest, highest;
};
template <class Element, bool kHasMarks>
FRESHET_INLINE void fr_write(Writer<Element, kHasMarks>& writer, Index at, Element value) {
    if (!kHasMarks) {
        writer.lowest = fr_min(writer.lowest, at);
        writer.highest = fr_max(writer.highest, at);
    } else if (!writer.yields) {
        fr_mark(writer.marks, at);
    } else if (writer.marks[at >> 6] >> (at & 63) & 1) {
        return;
    }
    writer.to[at] = value;
}

/// Carries out `count` Writes, lane after lane. kCount is 0, or their number.
template <bool kHasMarks, int kCount, class Element>
FRESHET_INLINE void fr_write_all(Sink& sink, const Writes<Element>* writes, Index count) {
    Writer<Element, kHasMarks> writer = {(Element*)sink.plane, sink.marks, sink.yields, sink.lowest,
                                         sink.highest};
    if (kCount != 0) count = kCount;
    unsigned everywhere = kEveryLane;
    for (Index k = 0; k < count; k++) everywhere &= writes[k].lanes;
    if (kCount != 0 && everywhere == kEveryLane) {
        for (int i = 0; i < kLanes; i++) {
            fr_write(writer, writes[0].origin + writes[0].offset[i], writes[0].value[i]);
            if (kCount == 2)
                fr_write(writer, writes[1].origin + writes[1].offset[i], writes[1].value[i]);
        }
    } else if (kCount == 1) {
        for (unsigned lanes = writes->lanes; lanes != 0; lanes &= lanes - 1) {
            const int i = __builtin_ctz(lanes);
            fr_write(writer, writes->origin + writes->offset[i], writes->value[i]);
        }
    } else {
        for (int i = 0; i < kLanes; i++) {
            for (const Writes<Element>* each = writes; each != writes + count; each++) {
                if (each->lanes >> i & 1)
                    fr_write(writer, each->origin + each->offset[i], each->value[i]);
            }
        }
    }
    sink.lowest = writer.lowest;
    sink.highest = writer.highest;
}
template <int kCount, class Element>
FRESHET_INLINE void fr_carry_out(Sink& sink, const Writes<Element>* writes, Index count) {
    if (sink.marks) return fr_write_all<true, kCount>(sink, writes, count);
    fr_write_all<false, kCount>(sink, writes, count);
}

/// Scatters every lane straight from the registers. A load among the stores might wait for them.
template <class Element>
FRESHET_INLINE void fr_scatter_apart(Sink& sink, Index origin, Ints offset, FRESHET_VECTOR value) {
    Element elements[kLanes];
    fr_store(elements, value);
    Element* const to = (Element*)sink.plane + origin;
    Marks* const marks = sink.marks;
#define FRESHET_MARK(lane) fr_mark(marks, origin + offset[lane])
#define FRESHET_WRITE(lane) to[offset[lane]] = elements[lane]
    if (marks) {
        FRESHET_EACH(FRESHET_MARK);
    } else if (sink.is_contested) {
        sink.lowest = fr_min(sink.lowest, origin + fr_least(offset)[0]);
        sink.highest = fr_max(sink.highest, origin + ~fr_least(~offset)[0]);
    }
    FRESHET_EACH(FRESHET_WRITE);
#undef FRESHET_WRITE
#undef FRESHET_MARK
}

template <class Element>
FRESHET_CALLED void fr_scatter(Sink& sink, Index origin, Ints offset, FRESHET_VECTOR value,
                               unsigned lanes) {
    if (lanes != kEveryLane || sink.yields) {
        Writes<Element> writes;
        fr_fill(writes, origin, offset, value, lanes);
        return fr_carry_out<1>(sink, &writes, 1);
    }
    if (!fr_is_run(offset)) return fr_scatter_apart<Element>(sink, origin, offset, value);
    const Index at = origin + offset[0];
    fr_store((Element*)sink.plane + at, value);
    sink.lowest = fr_min(sink.lowest, at);
    sink.highest = fr_max(sink.highest, at + kLanes - 1);
    if (!sink.marks) return;
    sink.marks[at >> 6] |= (Marks)kEveryLane << (at & 63);
    if ((at & 63) > 64 - kLanes) sink.marks[(at >> 6) + 1] |= (Marks)kEveryLane >> (64 - (at & 63));
}

/// The same, without a call for the usual case. A call's own stores would take places in the
/// core's queue from those that miss the cache.
template <class Element>
FRESHET_INLINE void fr_scatter_inline(Sink& sink, Index origin, Ints offset, FRESHET_VECTOR value,
                                      unsigned lanes) {
    if (lanes != kEveryLane || sink.yields || fr_is_run(offset))
        return fr_scatter<Element>(sink, origin, offset, value, lanes);
    fr_scatter_apart<Element>(sink, origin, offset, value);
}

/// The sink's plane, or null if writes to it must be tracked.
FRESHET_INLINE char* fr_uncontested(const Sink& sink) {
    return sink.is_contested ? nullptr : sink.plane;
}
/// Scatters to the consecutive elements from `at` on.
template <class Element>
FRESHET_INLINE void fr_scatter_run(Sink& sink, Element* uncontested, Index at, FRESHET_VECTOR value,
                                   Mask mask) {
    if (!uncontested) return fr_scatter<Element>(sink, at, fr_iota(), value, fr_bits(mask));
    if (fr_all(mask)) return fr_store(uncontested + at, value);
    fr_store_masked(uncontested + at, value, mask);
}

/// For a plane too large for 32-bit offsets: notes or writes each lane by itself.
template <class Element>
FRESHET_CALLED void fr_scatter_far(Sink& sink, Tape* log, const Plane& plane, Index origin, Ints x,
                                   Ints y, Ints z, Ints w, FRESHET_VECTOR value, unsigned lanes) {
    for (; lanes != 0; lanes &= lanes - 1) {
        const int i = __builtin_ctz(lanes);
        const Index bytes =
            y[i] * plane.stride[1] + z[i] * plane.stride[2] + w[i] * plane.stride[3];
        const Index row = origin + bytes / (Index)sizeof(Element);
        if (log) {
            fr_note<Element>(*log, row, x, value, 1u << i);
        } else {
            fr_scatter<Element>(sink, row, x, value, 1u << i);
        }
    }
}

/// Whether a few writes are whole runs that do not overlap, so that their order cannot matter.
template <class Element>
FRESHET_INLINE bool fr_are_apart(const Writes<Element>* first, const Writes<Element>* last) {
    if (last - first > 8) return false;
    for (const Writes<Element>* a = first; a != last; a++) {
        if (!fr_is_run(fr_load(a->offset))) return false;
        for (const Writes<Element>* b = first; b != a; b++) {
            const Index distance = (a->origin + a->offset[0]) - (b->origin + b->offset[0]);
            if (distance > -kLanes && distance < kLanes) return false;
        }
    }
    return true;
}

template <class Element>
FRESHET_CALLED void fr_replay_scatters(Sink& sink, Tape& log) {
    const Writes<Element>* const first = (const Writes<Element>*)log.begin;
    const Writes<Element>* const last = (const Writes<Element>*)log.next;
    log.next = log.begin;
    if (fr_are_apart(first, last)) {
        for (const Writes<Element>* a = first; a != last; a++) {
            fr_scatter<Element>(sink, a->origin, fr_load(a->offset), fr_load(a->value), a->lanes);
        }
        return;
    }
    if (last - first == 2) return fr_carry_out<2>(sink, first, 2);
    fr_carry_out<0>(sink, first, last - first);
}

// Pushes

/// Stores the lanes that have a bit in `lanes` next to each other, and anything after them.
template <class Element>
FRESHET_INLINE void fr_compress(Element* to, FRESHET_VECTOR value, unsigned lanes, const Sink&) {
    Element elements[kLanes];
    fr_store(elements, value);
    for (int i = 0; i < kLanes; i++) {
        *to = elements[i];
        to += lanes >> i & 1;
    }
}
#if FRESHET_SIMD_LANES > 4
FRESHET_INLINE void fr_compress(float* to, Floats value, unsigned lanes, const Sink& sink) {
#if FRESHET_SIMD_LANES == 8
    fr_store(to, __builtin_ia32_permvarsf256(value, fr_load(sink.set_bits[lanes])));
#else
    fr_store(to, __builtin_ia32_compresssf512_mask(value, value, lanes));
#endif
}
FRESHET_INLINE void fr_compress(int* to, Ints value, unsigned lanes, const Sink& sink) {
    fr_compress((float*)to, (Floats)value, lanes, sink);
}
FRESHET_INLINE void fr_compress(unsigned* to, Uints value, unsigned lanes, const Sink& sink) {
    fr_compress((float*)to, (Floats)value, lanes, sink);
}
#endif

template <class Element>
FRESHET_HOT void fr_push(Sink& sink, FRESHET_VECTOR value, unsigned lanes) {
    Element* const to = (Element*)fr_room(sink.pushed, sizeof(Element) * kLanes);
    fr_compress(to, value, lanes, sink);
    sink.pushed.next = (char*)(to + __builtin_popcount(lanes));
}

template <class Element>
FRESHET_CALLED void fr_replay_pushes(Sink& sink, Tape& log) {
    const Writes<Element>* const first = (const Writes<Element>*)log.begin;
    const Writes<Element>* const last = (const Writes<Element>*)log.next;
    log.next = log.begin;
    Element* to = (Element*)fr_room(sink.pushed, (last - first) * sizeof first->value);
    for (int i = 0; i < kLanes; i++) {
        for (const Writes<Element>* a = first; a != last; a++) {
            *to = a->value[i];
            to += a->lanes >> i & 1;
        }
    }
    sink.pushed.next = (char*)to;
}

#undef FRESHET_VECTOR
