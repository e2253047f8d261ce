// How the CPU device calls compiled kernels. Not for users.
#ifndef BROOK_DETAIL_CPU_ABI_HPP
#define BROOK_DETAIL_CPU_ABI_HPP

#ifdef __x86_64__
#define FRESHET_ON_X86(entry) entry
#else
#define FRESHET_ON_X86(entry) nullptr
#endif

namespace freshet {
namespace cpu {

typedef long long Index;

/// Kernels may read this many bytes before and after any plane's memory.
enum { kPlaneMargin = 512 };

/// See Launch::ahead. Kernels with more slots have no registers to spare, and ignore it.
enum { kLongestPace = 64, kMostPrefetchingSlots = 8 };

/// A slot's plane, or a view of it. Element (x, y, z, w) is at
/// `base + x * size + y * stride[1] + z * stride[2] + w * stride[3]`, after `rows` is applied.
struct Plane {
    char* base;
    Index stride[4];  ///< In bytes.
    Index extent[4];
    /// If not null, coordinate c on axis 1 or 2 stands for `rows[axis][c]`. Thus temporaries live
    /// in rings and equal rows share memory. Never set if a coordinate other than a Gather's first
    /// depends on x.
    const int* rows[3];
};

/// A box of positions to compute, from `lo` up to but excluding `hi`. A written plane may be the
/// memory of one that is read only at the position itself; nothing outside the box is written.
struct Launch {
    const Plane* planes;  ///< By slot.
    const unsigned* constants;
    Index lo[4];
    Index hi[4];
    int* fault;     ///< Set to 1 as ir::Inst::from_float describes.
    void* context;  ///< If the kernel scatters or pushes: the calling thread's array of Sink.
    /// If not null, memory to prefetch: `pace` bytes, up to kLongestPace, for each 16 positions.
    const char* ahead;
    Index pace;
};

/// Bytes that a kernel appends to.
struct Tape {
    char* begin;
    char* next;
    char* end;
    void (*grow)(Tape&, Index bytes);  ///< Makes room for that many more, or throws.
};

typedef unsigned long long Marks;

/// Where one thread's scatters to a plane go, or its pushes to one component of a vout. There is
/// one for each slot, and then one for each component of each vout.
struct Sink {
    char* plane;
    /// Whether other threads may write to the same elements. If so, this one's writes are tracked:
    /// by `marks` if that is not null, and else by `lowest` and `highest`, in elements from
    /// `plane`.
    bool is_contested;
    Index lowest;
    Index highest;
    Marks* marks;  ///< A bit for each element, padding included.
    bool yields;   ///< If so, marked elements are left alone, and no mark is set.
    Tape pushed;
    Tape* logs;  ///< The kernel's own: one for each vector of a trip, or of a group.
    const unsigned char (*set_bits)[8];  ///< For each byte, the numbers of its set bits.
};

/// A reduction's entry folds the first `hi[1]` rows of its input, at least two unless it is
/// a compound, into one row of its
/// output, for x below `hi[0]` and z below `hi[2]`. It uses only `base` and `stride` of those
/// planes.
typedef void (*Entry)(const Launch&);

enum Isa { kBaseline, kAvx2, kAvx512, kIsaCount };

/// One variant of a kernel. An instruction set that was not compiled has null.
struct CompiledKernel {
    Entry entry[kIsaCount];
    int rows;  ///< It computes this many at a time, so other heights of box waste work.
};

}  // namespace cpu
}  // namespace freshet

#endif
