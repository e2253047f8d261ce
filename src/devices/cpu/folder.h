// The steps from which a reduction's tree is built, each small enough for the cache.
#pragma once

#include "devices/cpu/launch.h"

namespace freshet::cpu {

/// Where a run of a reduction's elements starts, for each component.
using Run = std::vector<char*>;

/// What a reduction's kernel does with each component of its elements.
struct Fold {
    explicit Fold(const runtime::Kernel& kernel);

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
    static constexpr int64_t kMostElements =
        4096;  ///< In the results of a step, or a short one's input.
    static constexpr int64_t kPartials = 8;

    /// The calling thread's. Gathers read through `planes`, and `target` points to spare memory.
    static Folder& prepare(const BoundCall& bound, const Fold& fold, const Plane* planes);

    /// Folds each of `width` columns; `strides` holds the bytes from row to row.
    void fold_rows(int64_t rows, int64_t width);
    /// Folds each of `count` consecutive runs of `length` elements, at most kMostElements in all.
    void fold_runs(int64_t length, int64_t count);
    /// Folds at most Reduction::kPiece consecutive elements to `partials` of them.
    void fold_piece(int64_t length);
    static int64_t partials(const Fold& fold, int64_t length);

    Run source;
    Run target;
    std::vector<int64_t> strides;
    Run staging;  ///< Room for kMostElements, to collect a source in.

private:
    void call(const Run& from, int64_t from_offset, int64_t stride, int64_t rows, int64_t width,
              const Run& to, int64_t to_offset);
    void fold_across(const Run& from, int64_t length, int64_t width, const Run& to);
    void fold_along(const Run& from, int64_t total, int64_t length, const Run& to);

    const Fold* fold_ = nullptr;
    Entry entry_ = nullptr;
    Launch launch_{};
    std::vector<Plane> planes_;
    std::vector<char> memory_;
    Run transposed_;
    Run halfway_;
};

}  // namespace freshet::cpu
