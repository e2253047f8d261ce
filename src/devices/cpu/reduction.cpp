// A reduction runs in stages, each of which shortens the blocks on one axis, until every block is
// one element. Which stages run depends on the shape alone.
#include <cstring>
#include <functional>
#include <utility>

#include "devices/cpu/folder.h"
#include "devices/cpu/team.h"

namespace freshet::cpu {

using runtime::Extents;

namespace {

constexpr int64_t kPiece = Reduction::kPiece;

/// An array of a reduction's elements: a plane for each component.
struct Grid {
    Extents extents{};
    std::vector<Plane> planes;
    std::shared_ptr<char[]> memory;  ///< Set if it is a temporary, which is dense.

    /// Gives dense planes other extents.
    void reshape(const Extents& shape, const Fold& fold) {
        extents = shape;
        for (size_t c = 0; c < planes.size(); c++) {
            int64_t stride = fold.components[c].size;
            for (int axis = 0; axis < ir::kAxes; stride *= shape[axis++])
                planes[c].stride[axis] = stride;
        }
    }

    bool has_row_tables() const {
        return std::ranges::any_of(
            planes, [](const Plane& plane) { return plane.rows[1] || plane.rows[2]; });
    }

    bool is_dense(const Fold& fold) const {
        for (size_t c = 0; c < planes.size(); c++) {
            int64_t stride = fold.components[c].size * extents[0];
            for (int axis = 1; axis < ir::kAxes; stride *= extents[axis++]) {
                if (extents[axis] > 1 && planes[c].stride[axis] != stride) return false;
            }
        }
        return !has_row_tables();
    }
};

Grid make_temporary(const Extents& extents, const Fold& fold) {
    const auto room = [&](const Fold::Component& component) {
        return (runtime::count(extents) * component.size / 64 + 1) * 64 + kPlaneMargin;
    };
    int64_t bytes = kPlaneMargin;
    for (const Fold::Component& component : fold.components) bytes += room(component);
    Grid grid;
    grid.memory.reset(new char[bytes]);
    char* next = grid.memory.get() + kPlaneMargin;
    for (const Fold::Component& component : fold.components) {
        grid.planes.push_back({next});
        next += room(component);
    }
    grid.reshape(extents, fold);
    return grid;
}

Extents coordinates_of(int64_t index, const Extents& extents) {
    Extents at{};
    for (int axis = 0; axis < ir::kAxes && index != 0; axis++) {
        at[axis] = index % extents[axis];
        index /= extents[axis];
    }
    return at;
}

char* address_in(const Plane& plane, const Extents& at, int64_t size) {
    const int64_t y = plane.rows[1] ? plane.rows[1][at[1]] : at[1];
    const int64_t z = plane.rows[2] ? plane.rows[2][at[2]] : at[2];
    return plane.base + at[0] * size + y * plane.stride[1] + z * plane.stride[2] +
           at[3] * plane.stride[3];
}

/// The stages of one reduction.
class Stages {
public:
    explicit Stages(const BoundCall& bound)
        : bound_(bound), fold_(Fold::of(*bound.reducer->kernel)) {
        const runtime::Call& call = *bound.reducer;
        const Extents results = call.operands[fold_.components[0].output].box().extents();
        for (int axis = 0; axis < ir::kAxes; axis++)
            block_[axis] = call.domain[axis] / results[axis];
        input_.extents = call.domain;
        output_.extents = results;
    }

    void run() {
        if (is_compound()) {
            // Only the first stage reads the compound's planes.
            const auto plane = [&](size_t slot) -> const Plane& { return bound_.planes[slot]; };
            fold_pieces(plane, true);
        } else {
            for (const Fold::Component& component : fold_.components)
                input_.planes.push_back(bound_.planes[component.input]);
        }
        finish();
    }

    /// Starts the first stage, for `add` to carry out.
    void expect_pieces() { input_ = start_pieces(); }

    void add(const Plane* planes, const runtime::Box& box) {
        Folder& folder = Folder::prepare(bound_, fold_, planes);
        const auto plane = [&](size_t c) -> const Plane& {
            return planes[is_compound() ? c : fold_.components[c].input];
        };
        const Extents& extents = bound_.call->domain;
        // Rows of one piece each go together.
        const int64_t rows = pieces_ == 1 ? box.hi[1] - box.lo[1] : 1;
        const int64_t count = (box.hi[0] - box.lo[0] + kPiece - 1) / kPiece * rows;
        for (int64_t w = box.lo[3]; w < box.hi[3]; w++) {
            for (int64_t z = box.lo[2]; z < box.hi[2]; z++) {
                for (int64_t y = box.lo[1]; y < box.hi[1]; y += rows) {
                    const int64_t row = (w * extents[2] + z) * extents[1] + y;
                    const Piece first = {{box.lo[0], y, z, w}, row, box.lo[0] / kPiece};
                    for (int64_t done = 0; done < count;) {
                        Piece piece = first;
                        piece.advance(done, pieces_ == 1);
                        done += fold_some_pieces(folder, plane, is_compound(), extents, piece,
                                                 count - done, input_);
                    }
                }
            }
        }
    }

    void finish() {
        const uint32_t shift = bound_.call->kernel->reads - bound_.reducer->kernel->reads;
        for (const Fold::Component& component : fold_.components)
            output_.planes.push_back(bound_.planes[component.output + shift]);
        do {
            merge_rows();
            const int axis = next_axis();
            if (axis != 0) {
                fold_columns(axis);
            } else if (block_[0] >= kShortRow) {
                fold_pieces([&](size_t c) -> const Plane& { return input_.planes[c]; }, false);
            } else {
                fold_short_runs();
            }
        } while (!is_done_);
    }

private:
    using Share = std::function<void(Folder&, int64_t first, int64_t last)>;

    struct Piece {
        Extents at;
        int64_t block;   ///< Counting the runs of `length_` elements along x, in row-major order.
        int64_t number;  ///< Within that run.

        void advance(int64_t count, bool by_rows) {
            at[by_rows ? 1 : 0] += by_rows ? count : count * kPiece;
            (by_rows ? block : number) += count;
        }
    };

    bool is_compound() const { return bound_.reducer != bound_.call; }

    /// Folds up to `most` pieces, from `piece` on, that are alike and evenly spaced. Returns how
    /// many. `plane_of` takes a component or, if they are `fed` to a compound, one of its slots.
    template <class PlaneOf>
    int64_t fold_some_pieces(Folder& folder, const PlaneOf& plane_of, bool fed,
                             const Extents& extents, const Piece& piece, int64_t most,
                             const Grid& result) const {
        const int64_t length = std::min(kPiece, length_ - piece.number * kPiece);
        const bool by_rows = pieces_ == 1 && length == extents[0];
        int64_t count = pieces_ > 1 ? std::max<int64_t>(length_ / kPiece - piece.number, 1)
                        : by_rows   ? extents[1] - piece.at[1]
                                    : (extents[0] - piece.at[0]) / length;
        const auto locate = [&](const Plane& plane, int64_t size) {
            if (by_rows && plane.rows[1]) count = 1;
            return std::pair(address_in(plane, piece.at, size),
                             by_rows ? plane.stride[1] : length * size);
        };
        const runtime::Kernel& kernel = *bound_.call->kernel;
        folder.is_fed = fed;
        if (fed) folder.feeds.resize(kernel.ir.slots.size());
        for (uint32_t slot = 0; fed && slot < kernel.reads; slot++) {
            Plane& feed = folder.feeds[slot];
            feed.stride[0] =
                static_cast<int64_t>(ir::size_of(bound_.call->operands[slot].value->scalar));
            std::tie(feed.base, feed.stride[2]) = locate(plane_of(slot), feed.stride[0]);
        }
        for (size_t c = 0; c < fold_.components.size(); c++) {
            const int64_t size = fold_.components[c].size;
            if (!fed) std::tie(folder.source[c], folder.strides[c]) = locate(plane_of(c), size);
            folder.target[c] = result.planes[c].base +
                               (piece.block * block_[0] + piece.number * Folder::kPartials) * size;
        }
        count = std::min({count, most, Folder::kMostPieces});
        folder.fold_pieces(length, count, pieces_ > 1 ? Folder::kPartials : block_[0]);
        return count;
    }

    /// Gives each thread its share of `count` tasks.
    void run_shares(int64_t count, const Share& work) const {
        const int threads = runtime::count(input_.extents) >= 32768 ? bound_.threads : 1;
        const int64_t shares = std::min<int64_t>(threads, count);
        for_each_task(threads, shares, [&](int64_t share, int /*thread*/) {
            work(Folder::prepare(bound_, fold_, bound_.planes.data()), count * share / shares,
                 count * (share + 1) / shares);
        });
    }

    template <class Task>
    void run_tasks(int64_t count, const Task& task) const {
        run_shares(count, [&](Folder& folder, int64_t first, int64_t last) {
            for (int64_t k = first; k < last; k++) task(folder, k);
        });
    }

    void point(Run& run, const Grid& grid, const Extents& at) const {
        for (size_t c = 0; c < run.size(); c++)
            run[c] = address_in(grid.planes[c], at, fold_.components[c].size);
    }

    /// Copies `count` elements from number `first` on, in row-major order, to or from `run`.
    void transfer(const Grid& grid, int64_t first, int64_t count, const Run& run,
                  bool is_write) const {
        const bool is_dense = grid.is_dense(fold_);
        for (int64_t done = 0, length = 0; done < count; done += length) {
            const Extents at = coordinates_of(first + done, grid.extents);
            length = is_dense ? count : std::min(count - done, grid.extents[0] - at[0]);
            for (size_t c = 0; c < run.size(); c++) {
                const int64_t size = fold_.components[c].size;
                char* const inside = address_in(grid.planes[c], at, size);
                char* const outside = run[c] + done * size;
                std::memcpy(is_write ? inside : outside, is_write ? outside : inside,
                            length * size);
            }
        }
    }

    void make_dense() {
        if (input_.is_dense(fold_)) return;
        Grid dense = make_temporary(input_.extents, fold_);
        Run run(fold_.components.size());
        point(run, dense, {});
        transfer(input_, 0, runtime::count(input_.extents), run, false);
        input_ = std::move(dense);
    }

    /// Where a block holds whole rows that are short or already dense, makes them one long row.
    void merge_rows() {
        Extents shape = input_.extents;
        for (int axis = 1; axis < ir::kAxes && block_[0] == shape[0]; axis++) {
            if (shape[axis] == 1) continue;
            if (block_[axis] == 1 || (input_.extents[0] >= kShortRow && !input_.memory)) break;
            block_[0] *= std::exchange(block_[axis], 1);
            shape[0] *= std::exchange(shape[axis], 1);
        }
        if (shape == input_.extents) return;
        make_dense();
        input_.reshape(shape, fold_);
    }

    /// The order of elements asks for x first, but columns are cheaper to fold than short runs.
    int next_axis() const {
        const bool may_wait = block_[0] == 1 || (fold_.commutes && block_[0] < kShortRow);
        for (int axis = 1; axis < ir::kAxes && may_wait; axis++) {
            if (block_[axis] > 1) return axis;
        }
        return 0;
    }

    /// The extents of the input once its blocks are `length` long on `axis`, which they now become.
    Extents shorten(int axis, int64_t length) {
        Extents extents = input_.extents;
        extents[axis] = extents[axis] / std::exchange(block_[axis], length) * length;
        return extents;
    }

    Grid make_result(const Extents& extents) {
        is_done_ = runtime::count(block_) == 1;
        return is_done_ ? output_ : make_temporary(extents, fold_);
    }

    Grid start_pieces() {
        length_ = block_[0];
        pieces_ = (length_ + kPiece - 1) / kPiece;
        const int64_t whole = block_[0] / kPiece * Folder::kPartials;
        return make_temporary(shorten(0, whole + Folder::partials(fold_, block_[0] % kPiece)),
                              fold_);
    }

    template <class PlaneOf>
    void fold_pieces(const PlaneOf& plane, bool fed) {
        Grid result = start_pieces();
        run_shares(runtime::count(input_.extents) / length_ * pieces_,
                   [&](Folder& folder, int64_t first, int64_t last) {
                       while (first < last) {
                           const int64_t block = first / pieces_;
                           const int64_t number = first % pieces_;
                           const Piece piece = {
                               coordinates_of(block * length_ + number * kPiece, input_.extents),
                               block, number};
                           first += fold_some_pieces(folder, plane, fed, input_.extents, piece,
                                                     last - first, result);
                       }
                   });
        input_ = std::move(result);
    }

    void fold_short_runs() {
        const int64_t length = block_[0];
        const int64_t total = runtime::count(input_.extents) / length;
        const int64_t step = std::max<int64_t>(Folder::kMostElements / 2 / length / 32, 1) * 32;
        const bool is_dense = input_.is_dense(fold_);
        Grid result = make_result(shorten(0, 1));
        run_tasks((total + step - 1) / step, [&](Folder& folder, int64_t task) {
            const int64_t count = std::min(step, total - task * step);
            if (is_dense) {
                point(folder.source, input_, {task * step * length});
            } else {
                transfer(input_, task * step * length, count * length, folder.staging, false);
                folder.source = folder.staging;
            }
            folder.fold_runs(length, count);
            transfer(result, task * step, count, folder.target, true);
        });
        input_ = std::move(result);
    }

    void fold_columns(int axis) {
        if (input_.has_row_tables()) make_dense();
        const int64_t length = block_[axis];
        const int64_t width = input_.extents[0];
        const int64_t most_rows = width < kShortRow ? 64 : 16;
        const int64_t parts = (length + most_rows - 1) / most_rows;
        const int64_t chunks = (width + Folder::kMostElements - 1) / Folder::kMostElements;
        const Extents extents = shorten(axis, parts);
        Grid result = make_result(extents);
        run_tasks(runtime::count(extents) / width * chunks, [&](Folder& folder, int64_t task) {
            const int64_t first = task / chunks * width + task % chunks * Folder::kMostElements;
            Extents at = coordinates_of(first, extents);
            const int64_t start = at[axis] % parts * most_rows;
            at[axis] = at[axis] / parts * length + start;
            point(folder.source, input_, at);
            for (size_t c = 0; c < input_.planes.size(); c++)
                folder.strides[c] = input_.planes[c].stride[axis];
            const int64_t count = std::min(Folder::kMostElements, width - at[0]);
            folder.fold_rows(std::min(most_rows, length - start), count);
            transfer(result, first, count, folder.target, true);
        });
        input_ = std::move(result);
    }

    const BoundCall& bound_;
    const Fold& fold_;
    Grid input_;  // of the next stage
    Extents block_{};
    // While folding pieces: the length that blocks had on x, and the pieces in each.
    int64_t length_ = 0;
    int64_t pieces_ = 0;
    Grid output_;
    bool is_done_ = false;
};

}  // namespace

struct Reduction::State {
    Stages stages;
};

Reduction::Reduction(const BoundCall& bound) : state_(new State{Stages(bound)}) {
    state_->stages.expect_pieces();
}

Reduction::~Reduction() = default;

bool Reduction::takes_pieces(const runtime::Call& call) {
    return call.domain[0] >= kShortRow && call.writes()[0].box().extents()[0] == 1;
}

void Reduction::add(const Plane* planes, const runtime::Box& box) {
    state_->stages.add(planes, box);
}

void Reduction::finish() { state_->stages.finish(); }

void run_reduction(const BoundCall& bound) { Stages(bound).run(); }

}  // namespace freshet::cpu
