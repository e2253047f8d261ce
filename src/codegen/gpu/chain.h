// What the GPU emitters take and give. A chain holds no size and no constant, so that one compiled
// kernel serves many calls.
#pragma once

#include <string>
#include <vector>

#include "ir/footprint.h"
#include "ir/rounding.h"

namespace freshet::codegen::gpu {

using ir::Extents;
using ir::kAxes;

/// Every plane's memory reaches this many bytes past its last element, for vector accesses.
constexpr size_t kPlanePadding = 256;
/// Up to this many elements, indices are computed in 32 bits.
constexpr int64_t kNarrowLimit = int64_t{1} << 30;

/// One version of a plane that a chain reads or writes. Planes are dense and row-major.
struct Plane {
    ir::Scalar scalar = ir::Scalar::F32;
    bool is_view = false;
    bool spans_x = false;       ///< It is no view, and its rows are as long as the domain's.
    bool spans_domain = false;  ///< It is no view, and has the domain's extents.
    bool falls_short = false;   ///< It is no view, and ir::falls_short of the domain.
    uint8_t long_axes = 0;      ///< A bit for each axis that a float cannot count along.
    bool is_computed = false;   ///< A stage writes it.
    bool is_stored = false;     ///< It is computed, and must reach memory.
    uint8_t safe_axes = 0;      ///< A bit for each axis on which no gather needs clamping.
    /// If not 0, the gathered argument is interleaved: each plane's memory is the same, with this
    /// many words to an element, of which this plane's is `record_word`.
    uint8_t record_words = 0;
    uint8_t record_word = 0;
};

struct Stage {
    const ir::Kernel* kernel = nullptr;
    std::vector<uint32_t> planes;  ///< By slot.
};

/// Calls over one domain, to be run as one kernel.
struct Chain {
    int rank = 1;             ///< Axes from this one on have extent 1.
    int alignment = 4;        ///< The greatest of 1, 2 and 4 that divides the domain's x extent.
    bool is_wide = false;     ///< Some plane, or the domain, exceeds kNarrowLimit.
    bool is_partial = false;  ///< Positions outside a region of the domain must not run.
    std::vector<Plane> planes;
    std::vector<Stage> stages;
};

/// Where one 32-bit word of a kernel's arguments comes from.
struct Word {
    enum class Kind : uint8_t {
        Constant,  // word `index` of stage `owner`
        Extent,    // of the view of plane `owner`, on axis `index`
        Stride,    // in elements, likewise
        Origin,    // the element at the corner of the view of plane `owner`
        Domain,    // the extent of axis `index`
        Number,    // Grid::numbers[index]
    };
    Kind kind = Kind::Constant;
    bool is_high = false;  ///< The upper half of a 64-bit size.
    uint32_t owner = 0;
    uint32_t index = 0;
};

/// A kernel that takes a pointer for each of `buffers` and then one struct of `words`.
struct Program {
    std::string entry;
    std::string source;  ///< To follow the dialect's prelude.
    uint32_t threads = 0;
    size_t shared_bytes = 0;
    /// A plane's number; or the number of planes plus that of a buffer of the emitter's own.
    std::vector<uint32_t> buffers;
    std::vector<Word> words;
};

/// The first of the emitters' own buffers: one word, to take Grid::numbers[kFaultNumber] if a float
/// coordinate is too large to be exact.
constexpr uint32_t kFaultBuffer = 0;
constexpr uint32_t kFaultNumber = 0;

/// The sizes of one launch. Grids have one axis.
struct Grid {
    int64_t blocks = 0;
    std::array<int64_t, 16> numbers{};
};

}  // namespace freshet::codegen::gpu
