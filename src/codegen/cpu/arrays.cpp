// Private and shared arrays, and barriers.
#include <algorithm>

#include "codegen/cpu/access_walker.h"

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

namespace {

Type stored_type(const ir::Local& local) {
    return local.type == Type::Bool ? Type::I32 : local.type;
}

}  // namespace

void AccessWalker::lay_out_arrays() {
    for (const ir::Local& local : kernel_.locals) {
        // Reads of a shared array may run two vectors past its end.
        const int64_t vectors = local.shared ? local.length / tiling_.lanes + 3 : local.length;
        int64_t& total = local.shared ? shared_bytes_ : private_bytes_;
        array_offsets_.push_back(total);
        total += vectors * tiling_.lanes * (local.type == Type::F64 ? 8 : 4);
    }
}

void AccessWalker::access_array(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    const ir::Local& local = kernel_.locals[inst.index];
    const std::string_view element = c_type(stored_type(local));
    Term array = {
        fmt::format("({}*)({} + {})", element, local.shared ? "workspace.bytes" : "frame",
                    array_offsets_[inst.index] + (local.shared ? 0 : column() * private_bytes_))};
    // A private array keeps the lanes of each element together.
    const Value subscript = inst.args[0];
    std::optional<Term> offsets;
    const bool is_run = local.shared && facts_.has_groups && counts_lanes(facts_, subscript);
    const std::string run = fmt::format("{}, {}, {}", array, term(subscript), local.length);
    if (facts_.varies(subscript) && !is_run) {
        offsets =
            let("Ints", "at", "fr_clamp({}, fr_splat({}))", term(subscript), local.length - 1);
        if (!local.shared)
            offsets = let("Ints", "offset", "{} * (int)kLanes + fr_iota()", *offsets);
    } else if (!is_run) {
        const Term at = let("Index", "at", "fr_clamp({}, {})", term(subscript), local.length - 1);
        array.text += fmt::format(" + {}{}", at, local.shared ? "" : " * kLanes");
    }

    if (inst.op == Op::LocalLoad) {
        std::string read = fmt::format(
            local.shared ? fmt::runtime("fr_splat(*({}))") : fmt::runtime("fr_load({})"), array);
        const std::string_view how = !is_worth_size() ? "gather_called"
                                     : local.shared   ? "gather"
                                                      : "fetch";
        if (offsets) read = fmt::format("fr_{}({}, {})", how, array, *offsets);
        if (is_run) read = fmt::format("fr_get_run({})", run);
        return set(value, local.type == Type::Bool ? fmt::format("fr_ne({}, Ints())", read) : read);
    }
    std::string written = vector(inst.args[1]).text;
    if (local.type == Type::Bool)
        written = fmt::format("fr_select({}, fr_splat(1), Ints())", written);
    if (is_run) return out_.line("fr_put_run({}, {}, {});", run, written, full_mask());
    if (offsets || local.shared) {
        return out_.line("fr_put{}({}, {}, {}, {});", local.shared ? "_shared" : "", array,
                         offsets.value_or(Term{"Ints()"}), written, full_mask());
    }
    if (!mask().empty())
        written = fmt::format("fr_select({}, {}, fr_load({}))", mask(), written, array);
    out_.line("fr_store({}, {});", array, written);
}

void AccessWalker::barrier(Value value) {
    const std::vector<std::string> live = cross_barrier(value);
    // Outside all branches and loops no variable changes, so one that was held before still is.
    const bool is_outermost = facts_.structure.depth(value) == 0;
    const bool follows_outermost =
        !barriers_.empty() && facts_.structure.depth(barriers_.back()) == 0;
    for (std::string& held : cells_) {
        if (!is_outermost || !follows_outermost || std::ranges::find(live, held) == live.end())
            held.clear();
    }
    const int64_t cell_bytes = 8 * tiling_.lanes;
    const auto move = [&](std::string_view how, int64_t cell) {
        out_.line("fr_{}(frame + {}, {});", how, private_bytes_ + cell * cell_bytes, cells_[cell]);
    };
    for (const std::string& variable : live) {
        if (std::ranges::find(cells_, variable) != cells_.end()) continue;
        const int64_t cell = std::ranges::find(cells_, "") - cells_.begin();
        if (cell == std::ssize(cells_)) cells_.emplace_back();
        cells_[cell] = variable;
        move("hold", cell);
    }
    held_bytes_ = std::ssize(cells_) * cell_bytes;
    barriers_.push_back(value);
    out_.line("resume_points[k] = {};", barriers_.size());
    is_in_step_ = is_in_step_ && is_outermost;
    if (is_in_step_) {
        // Every vector waits at the barrier before, so there is no need to ask.
        out_.add("x += kLanes, k++, frame += kFrameBytes;");
        out_.line("if (x < stop) goto barrier{};", barriers_.size() - 1);
        out_.add("x = start, frame -= k * kFrameBytes, k = 0;");
    } else {
        out_.add("is_waiting = true;");
        out_.add("goto next_vector;");
    }
    out_.line("barrier{}:;", barriers_.size());
    for (int64_t cell = 0; cell < std::ssize(cells_); cell++) {
        if (!cells_[cell].empty()) move("restore", cell);
    }
}

}  // namespace freshet::codegen::cpu
