// A thread's few elements of a chain whose stages read each other only at their own position.
#pragma once

#include "codegen/gpu/body.h"

namespace freshet::codegen::gpu {

/// Whether any stage needs to know its position.
bool uses_position(const Chain& chain);
bool has_views(const Chain& chain);

/// The gathers that vary along a row and cannot become vector loads. With none, neighbouring cells
/// should share a thread.
int count_scattered_gathers(const Chain& chain);

/// Before using it, a scheme declares arrays with an entry for each cell: `on`, false for a cell
/// that does not exist; `at`, its index in the domain; and `x`, `y`, `z` and `w` up to the rank.
/// All of them must be safe to read at.
class Cells {
public:
    struct Shape {
        int count = 1;
        bool is_packed = false;  ///< Consecutive in memory and aligned; the chain has no views.
        bool is_in_row = false;  ///< Packed, and all in one row.
        /// They differ only in x, if at all, so a stage that runs_in_lockstep takes them all at
        /// once.
        bool is_in_step = false;
    };

    Cells(Source& source, Shape shape) : source_(source), shape_(shape) {}

    /// Only this many cells need be consecutive.
    static constexpr int kRun = 4;

    /// Declares the arrays for runs of elements that start `gap` apart from index `first` on. Those
    /// below `end` exist, and `first` must be safe to read at.
    void locate(const std::string& first, const std::string& end, int gap = kRun);

    /// Loads what the first `stages` stages read at or near the cells, and `planes` too.
    void load(size_t stages, std::set<uint32_t> planes = {});
    /// Runs a stage on every cell. Its Stores go to registers.
    void compute(uint32_t stage, Bindings bindings = {});
    /// Stores those results of the first `stages` stages that must reach memory.
    void store(size_t stages);

    /// The register that holds cell `e` of a plane that was loaded or computed.
    static std::string held(uint32_t plane) { return fmt::format("r{}[e]", plane); }
    Coordinates position(std::string_view cell = "e") const;

private:
    /// Part of a row of a plane, held in registers: from `lo` before the cells to `hi` after them.
    struct Row {
        std::string name;
        int lo = 0;
        int hi = 0;
    };
    using RowKey = std::pair<uint32_t, Coordinates>;

    std::optional<RowKey> row_of(const Stage& stage, const ir::Inst& gather) const;
    void load_plane(uint32_t plane);
    void load_row(const RowKey& key, const Row& row);
    std::string read(const Stage& stage, const ir::Inst& inst) const;
    std::string element(uint32_t plane);

    Source& source_;
    Shape shape_;
    std::map<RowKey, Row> rows_;
};

}  // namespace freshet::codegen::gpu
