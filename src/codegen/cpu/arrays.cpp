// Private and shared arrays.
#include <algorithm>

#include "codegen/cpu/access_walker.h"
#include "ir/rounding.h"

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

namespace {

Type stored_type(const ir::Local& local) {
    return local.type == Type::Bool ? Type::I32 : local.type;
}

std::string from_store(const ir::Local& local, const std::string& read) {
    return local.type == Type::Bool ? fmt::format("fr_ne({}, Ints())", read) : read;
}

}  // namespace

void AccessWalker::lay_out_arrays() {
    const int64_t copies = facts_.has_groups
                               ? divide_up(std::max(kernel_.group_size, 1U), tiling_.lanes)
                               : std::max(tiling_.interior_columns, tiling_.general_columns);
    for (const ir::Local& local : kernel_.locals) {
        // Reads of a shared array may run two vectors past its end.
        const int64_t vectors =
            local.shared ? local.length / tiling_.lanes + 3 : local.length * copies;
        array_offsets_.push_back(array_bytes_);
        array_bytes_ += vectors * tiling_.lanes * (local.type == Type::F64 ? 8 : 4);
    }
}

Term AccessWalker::array_start(uint32_t index) {
    const ir::Local& local = kernel_.locals[index];
    Term start = {fmt::format("({}*)(workspace.bytes + {})", c_type(stored_type(local)),
                              array_offsets_[index])};
    if (local.shared) return start;
    return {fmt::format("{} + ({}{}) * {}LL", start, facts_.has_groups ? "x - start + " : "",
                        column() * tiling_.lanes, local.length)};
}

std::optional<Term> AccessWalker::lane_offset(Value value) {
    const std::optional<LaneCount> count = count_lanes(facts_, value);
    if (!count) return std::nullopt;
    Term offset = count->is_from_group ? Term{"(-base)", Level::Phase} : Term{"0LL"};
    for (const auto& [addend, is_subtracted] : count->addends)
        offset = let("Index", "offset", "{} {} (int){}", offset, is_subtracted ? '-' : '+',
                     term(addend));
    return offset;
}

/// Reads or writes a shared array at consecutive subscripts, if that is what `value` does.
bool AccessWalker::access_run(Value value, const Term& array) {
    const ir::Inst& inst = kernel_.code[value];
    const ir::Local& local = kernel_.locals[inst.index];
    const std::optional<Term> offset =
        local.shared && local.type != Type::Bool ? lane_offset(inst.args[0]) : std::nullopt;
    if (!offset) return false;
    const std::string at = fmt::format("{} + {}", position(0), *offset);
    if (!is_interior_ || offset->level == Level::Trip) {
        const std::string run =
            fmt::format("{}, {}, {}, {}", array, at, term(inst.args[0]), local.length);
        if (inst.op == Op::LocalLoad) {
            set(value, fmt::format("fr_get_run({})", run));
        } else {
            out_.line("fr_put_run({}, {}, {});", run, vector(inst.args[1]), full_mask());
        }
        return true;
    }
    starts_.push_back(let("Index", "first", "-{}", *offset));
    ends_.push_back(let("Index", "end", "{} - {}", local.length, *offset));
    access_vector(value, fmt::format("{} + ({})", array, at));
    return true;
}

void AccessWalker::access_array(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    const ir::Local& local = kernel_.locals[inst.index];
    Term array = array_start(inst.index);
    if (access_run(value, array)) return;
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
        if (!local.shared) return access_vector(value, array.text);
    }
    if (inst.op == Op::LocalStore) {
        return out_.line("fr_put{}({}, {}, {}, {});", local.shared ? "_shared" : "", array,
                         offsets.value_or(Term{"Ints()"}), to_store(inst), full_mask());
    }
    const std::string_view how = !is_worth_size() ? "gather_called"
                                 : local.shared   ? "gather"
                                                  : "fetch";
    set(value, from_store(local, offsets ? fmt::format("fr_{}({}, {})", how, array, *offsets)
                                         : fmt::format("fr_splat(*({}))", array)));
}

/// Reads or writes the whole vector at an address in an array.
void AccessWalker::access_vector(Value value, const std::string& address) {
    const ir::Inst& inst = kernel_.code[value];
    const std::string old = fmt::format("fr_load({})", address);
    if (inst.op == Op::LocalLoad) return set(value, from_store(kernel_.locals[inst.index], old));
    const std::string written = to_store(inst);
    out_.line(
        "fr_store({}, {});", address,
        mask().empty() ? written : fmt::format("fr_select({}, {}, {})", mask(), written, old));
}

std::string AccessWalker::to_store(const ir::Inst& store) {
    const std::string written = vector(store.args[1]).text;
    return kernel_.locals[store.index].type == Type::Bool
               ? fmt::format("fr_select({}, fr_splat(1), Ints())", written)
               : written;
}

}  // namespace freshet::codegen::cpu
