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
    if (facts_.varies(subscript)) {
        offsets =
            let("Ints", "at", "fr_clamp({}, fr_splat({}))", term(subscript), local.length - 1);
        if (!local.shared)
            offsets = let("Ints", "offset", "{} * (int)kLanes + fr_iota()", *offsets);
    } else {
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
        return set(value, local.type == Type::Bool ? fmt::format("fr_ne({}, Ints())", read) : read);
    }
    std::string written = vector(inst.args[1]).text;
    if (local.type == Type::Bool)
        written = fmt::format("fr_select({}, fr_splat(1), Ints())", written);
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
    const int64_t cell = 8 * tiling_.lanes;
    const auto move_all = [&](std::string_view how) {
        for (size_t k = 0; k < live.size(); k++) {
            out_.line("fr_{}(frame + {}, {});", how, private_bytes_ + k * cell, live[k]);
        }
    };
    held_bytes_ = std::max<int64_t>(held_bytes_, live.size() * cell);
    barriers_.push_back(value);
    move_all("hold");
    out_.line("resume_at = {};", barriers_.size());
    out_.add("is_waiting = true;");
    out_.add("goto next_vector;");
    out_.line("barrier{}:;", barriers_.size());
    move_all("restore");
}

}  // namespace freshet::codegen::cpu
