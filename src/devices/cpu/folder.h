// The steps from which a reduction's tree is built, each small enough for the cache.
#pragma once

#include "devices/cpu/launch.h"

namespace freshet::cpu {

/// Where a run of a reduction's elements starts, for each component.
using Run = std::vector<char*>;

/// What a reduction's kernel does with each component of its elements.
struct Fold {
    explicit Fold(const runtime::Kernel& kernel);
    /// The same, worked out once for each kernel.
    static const Fold& of(const runtime::Kernel& kernel);

    struct Component {
        int64_t size = 0;
        uint32_t input = 0;  ///< Slots.
        uint32_t accumulator = 0;
        uint32_t output = 0;
    };
    std::vector<Component> components;
    bool commutes;
};

/// One thread's means of calling a reduction's kernel. Each step folds the elements that `source`
/// points to and leaves its results where `target` points.
class Folder {
public:
    /// In the results of a step, or in the input of `fold_runs`.
    static constexpr int64_t kMostElements = 4096;
    static constexpr int64_t kMostPieces = 32;
    static constexpr int64_t kPartials = 8;

    /// The calling thread's. Gathers read through `planes`, and `target` points to spare memory.
    static Folder& prepare(const BoundCall& bound, const Fold& fold, const Plane* planes);

    /// Folds each of `width` columns; `strides` holds the bytes from row to row.
    void fold_rows(int64_t rows, int64_t width);
    /// Folds each of `count` consecutive runs of `length` elements, at most kMostElements in all.
    void fold_runs(int64_t length, int64_t count);
    /// Folds each of `count` pieces, of at most Reduction::kPiece consecutive elements, to
    /// `partials` of them. `strides` holds the bytes from piece to piece; their results are
    /// `spacing` elements apart.
    void fold_pieces(int64_t length, int64_t count, int64_t spacing);
    static int64_t partials(const Fold& fold, int64_t length);

    Run source;
    Run target;
    std::vector<int64_t> strides;
    bool is_fed = false;
    /// If so, `fold_pieces` has a compound compute its input from these planes. In them
    /// `stride[0]` is the size of an element and `stride[2]` the bytes from piece to piece.
    std::vector<Plane> feeds;
    Run staging;  ///< Room for kMostElements, to collect a source in.

private:
    /// One or more stretches of elements. Distances count elements, and 0 stands for `strides`.
    struct Stretch {
        const Run& run;
        int64_t offset = 0;
        int64_t spacing = 0;  ///< From one stretch to the next.

        Stretch operator+(int64_t more) const { return {run, offset + more, spacing}; }
    };

    void call(const Stretch& from, int64_t row_stride, int64_t rows, int64_t width,
              const Stretch& to, int64_t count = 1);
    void call_compound(int64_t offset, int64_t row_stride, int64_t rows, int64_t width,
                       const Stretch& to, int64_t count);
    void fold_across(const Stretch& from, int64_t length, int64_t width, const Stretch& to,
                     int64_t count);
    void fold_along(const Run& from, int64_t total, int64_t length, const Run& to);

    const Fold* fold_ = nullptr;
    const BoundCall* bound_ = nullptr;
    Launch launch_{};
    std::vector<Plane> planes_;
    std::vector<char> memory_;
    Run transposed_;
    Run halfway_;
};

}  // namespace freshet::cpu
