#include "codegen/cpu/access_walker.h"

#include <algorithm>
#include <utility>

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

AccessWalker::AccessWalker(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out,
                           std::string prefix)
    : VectorWalker(facts, tiling, hoisted, out, std::move(prefix)),
      furthest_rows_(kernel_.slots.size(), INT32_MIN) {
    for (const ir::Inst& inst : kernel_.code) {
        if (inst.op != Op::Gather || inst.relative[1] != 1) continue;
        int64_t& furthest = furthest_rows_[inst.index];
        furthest = std::max(furthest, literal_offset(kernel_, inst.args[1]).value_or(furthest));
    }
    find_sinks();
    lay_out_arrays();
}

void AccessWalker::visit_access(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    const auto define_as = [&](const std::function<std::string()>& expression) {
        each_copy(value, [&] { set(value, expression()); });
    };
    switch (inst.op) {
        case Op::Constant:
            return define_as([&] {
                if (inst.index == facts_.middle_word)
                    return std::string("(launch.lo[0] + stop) / 2");
                const std::string word = fmt::format("launch.constants[{}]", inst.index);
                if (inst.type == Type::F64) {
                    return fmt::format("fr_f64({}, launch.constants[{}])", word, inst.index + 1);
                }
                return inst.type == Type::F32 ? fmt::format("fr_f32({})", word) : word;
            });
        case Op::Position: return define_as([&] { return position_value(value).text; });
        case Op::Load:
            return define_as([&] {
                const ir::Slot& slot = kernel_.slots[inst.index];
                if (kernel_.params[slot.param].kind == ir::ParamKind::Reduce) {
                    return copy_name(fmt::format("folded{}", slot.component));
                }
                return fmt::format("fr_load({})", here(inst.index));
            });
        case Op::Gather: return gather(value);
        case Op::Store: return;
        case Op::Scatter: return each_copy([&] { scatter(value); });
        case Op::Push: return each_copy([&] { push(value); });
        case Op::Barrier: return;
        default: return each_copy([&] { access_array(value); });
    }
}

void AccessWalker::write_stores(Value first, Value last) {
    // A row past the box stands for its last one, so the earlier rows must be stored later.
    for (int stored_row = tiling_.rows - 1; stored_row >= 0; stored_row--) {
        for (const ir::Inst& inst : std::span(kernel_.code).subspan(first, last - first)) {
            if (inst.op != Op::Store) continue;
            each_copy([&] {
                if (row() == stored_row) store(here(inst.index), vector(inst.args[0]).text);
            });
        }
    }
}

void AccessWalker::replay_logs() {
    for (size_t sink = 0; sink < is_logged_.size(); sink++) {
        if (!is_logged_[sink]) continue;
        each_copy([&] {
            out_.line("fr_replay_{}<{}>(sinks[{}], {});",
                      sink < kernel_.slots.size() ? "scatters" : "pushes",
                      c_type(sink_scalars_[sink]), sink, log_of(sink));
        });
    }
}

void AccessWalker::store(std::string_view address, std::string_view vector) {
    if (is_interior_) return out_.line("fr_store({}, {});", address, vector);
    out_.line("fr_store({}, {}, {});", address, vector,
              shifted({"stop - x"}, -column() * tiling_.lanes));
}

// Positions and addresses

Term AccessWalker::position(int axis) {
    switch (axis) {
        case 0: return shifted({"x", Level::Trip}, column() * tiling_.lanes);
        case 1:
            if (row() == 0) return {"y", Level::Row};
            return let("Index", "y", "fr_min({}, launch.hi[1] - 1)",
                       shifted({"y", Level::Row}, row()));
        default: return {axis == 2 ? "z" : "w", Level::Sheet};
    }
}

bool AccessWalker::steps_positions() const {
    const auto is_x = [](const ir::Inst& inst) {
        return inst.op == Op::Position && inst.index == 0;
    };
    return is_interior_ && !kernel_.has(Op::Loop) && std::ranges::any_of(kernel_.code, is_x);
}

Term AccessWalker::position_value(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    const Term at = position(inst.index);
    if (inst.index != 0) return {fmt::format("({}){}", c_type(inst.type), at)};
    const std::string lanes =
        steps_positions() ? fmt::format("fr_add(xs, fr_splat({}))", column() * tiling_.lanes)
                          : fmt::format("fr_position({})", at);
    if (ir::is_integer(inst.type)) return {fmt::format("({}){}", vector_type(inst.type), lanes)};
    if (inst.type == Type::F32 && is_interior_) {
        ends_.push_back({"2147483647LL"});
        return {fmt::format("fr_to_f32({})", lanes)};
    }
    return {fmt::format("fr_position_{}({})", ir::name(inst.type), at)};
}

std::string AccessWalker::pointer_type(uint32_t slot) const {
    return fmt::format("{}{}*", kernel_.slots[slot].written ? "" : "const ",
                       c_type(kernel_.scalar(slot)));
}

Term AccessWalker::row_pointer(uint32_t slot, const Term& y, const Term& z, const Term& w) {
    const Term sheet = let("char*", "sheet", "fr_sheet(planes[{}], {}, {})", slot, z, w);
    return let(pointer_type(slot), "row", "({})fr_row(planes[{}], {}, {})", pointer_type(slot),
               slot, sheet, y);
}

std::string AccessWalker::here(uint32_t slot) {
    if (facts_.reduces) return fmt::format("input{} + {}", slot, position(0));
    const Term y = position(1);
    return fmt::format("{} + {}", row_pointer(slot, y, position(2), position(3)), position(0));
}

/// The first slot of the same parameter, whose extents are the same.
uint32_t AccessWalker::model(uint32_t slot, bool of_same_size) const {
    for (uint32_t other = 0;; other++) {
        if (kernel_.slots[other].param == kernel_.slots[slot].param &&
            kernel_.slots[other].written == kernel_.slots[slot].written &&
            (!of_same_size ||
             ir::size_of(kernel_.scalar(other)) == ir::size_of(kernel_.scalar(slot)))) {
            return other;
        }
    }
}

Term AccessWalker::last(uint32_t slot, size_t axis) {
    return let("Index", "last", "planes[{}].extent[{}] - 1", model(slot, false), axis);
}

void AccessWalker::end_interior_if(const Term& condition) {
    ends_.push_back(let("Index", "end", "{} ? 0 : stop", condition));
}

/// A coordinate whose operand is a scalar; for one that follows x, in the first lane.
Term AccessWalker::unclamped(const ir::Inst& access, size_t axis) {
    const Value operand = coordinates(access)[axis];
    const int8_t follows = access.relative[axis];
    if (follows < 0) return term(operand);
    const std::optional<int64_t> offset = literal_offset(kernel_, operand);
    if (!offset) {
        const Term at = position(follows);
        return {fmt::format("{} + {}", at, term(operand)),
                std::max(at.level, facts_.levels[operand])};
    }
    if (follows == 0) return shifted({"x", Level::Trip}, *offset + column() * tiling_.lanes);
    if (follows != 1 || axis != 1 || tiling_.rows == 1) return shifted(position(follows), *offset);
    // Spelled so that rows share their loads, and none reads past what the box needs.
    const int64_t beyond = std::max<int64_t>(row() + *offset - furthest_rows_[access.index], 0);
    const int64_t rest = row() + *offset - beyond;
    const int copy = std::exchange(copy_, beyond * columns_);
    Term result = shifted(position(1), rest);
    copy_ = copy;
    return result;
}

/// A coordinate that varies, less the position in the first lane if it is relative.
Term AccessWalker::lane_offsets(const ir::Inst& access, size_t axis) {
    const Term offsets = vector(coordinates(access)[axis]);
    return access.relative[axis] == 0 ? let("Ints", "along", "fr_along({})", offsets) : offsets;
}

AccessWalker::Coordinate AccessWalker::locate(const ir::Inst& access, size_t axis) {
    const Term end = last(access.index, axis);
    const ir::Inst& operand = kernel_.code[coordinates(access)[axis]];
    // Clamping first makes rounding a float cheap.
    const bool is_rounded = access.relative[axis] < 0 && operand.op == Op::Index &&
                            kernel_.code[operand.args[0]].type == Type::F32;
    Coordinate result;
    if (!facts_.varies(access, axis)) {
        result.origin =
            is_rounded ? let("Index", "at", "fr_clamp_index({}, {})", term(operand.args[0]), end)
                       : let("Index", "at", "fr_clamp({}, {})", unclamped(access, axis), end);
    } else if (access.op == Op::Gather && axis > 0 && keep_inside(access, axis)) {
        result = {let("Index", "at", "{}", unclamped(access, axis)), Term{"fr_iota()"}};
    } else if (access.relative[axis] >= 0) {
        const Term from = position(access.relative[axis]);
        result.origin = let("Index", "at", "fr_min({}, {})", from, end);
        result.lanes =
            let("Ints", "at", "fr_clamp({}, {}, {})", from, lane_offsets(access, axis), end);
    } else {
        const Term ends = let("Ints", "last", "fr_splat(fr_saturate({}))", end);
        result.lanes =
            is_rounded ? let("Ints", "at", "fr_clamp_index({}, {})", term(operand.args[0]), ends)
                       : let("Ints", "at", "fr_clamp({}, {})", lane_offsets(access, axis), ends);
    }
    if ((access.from_float >> axis & 1) == 0 || access.relative[axis] >= 0) return result;
    if (is_interior_ && level_ == Level::Trip) {
        end_interior_if({fmt::format("{} >= 1 << 24", end)});
    } else if (result.lanes) {
        once(fmt::format("fr_check(launch, {}, {}, {});", *result.lanes, end, full_mask()));
    } else {
        once(fmt::format("fr_check(launch, {});", result.origin));
    }
    return result;
}

AccessWalker::Place AccessWalker::locate(const ir::Inst& access, size_t first_axis,
                                         size_t end_axis) {
    Place place;
    for (size_t axis = first_axis; axis < end_axis; axis++) place[axis] = locate(access, axis);
    return place;
}

/// The varying part of a place, as offsets in elements.
Term AccessWalker::flatten(uint32_t slot, const Place& place) {
    std::optional<Term> sum = place[0].lanes;
    for (int axis = 1; axis < ir::kAxes; axis++) {
        if (!place[axis].lanes) continue;
        const Term pitch = let("Ints", "pitch", "fr_splat((int)(planes[{}].stride[{}] / {}))",
                               model(slot, true), axis, ir::size_of(kernel_.scalar(slot)));
        const Term part = let("Ints", "offset", "fr_mul({}, {})", *place[axis].lanes, pitch);
        sum = sum ? let("Ints", "offset", "fr_add({}, {})", *sum, part) : part;
    }
    return sum.value_or(Term{"Ints()"});
}

/// The test of whether `flatten` may overflow, unless it cannot in this body.
std::optional<Term> AccessWalker::is_far(uint32_t slot, const Place& place) {
    if (!spans_rows(place)) return std::nullopt;
    Term far = let("bool", "is_far", "fr_is_far(planes[{}], planes[{}], {})", slot,
                   model(slot, true), ir::size_of(kernel_.scalar(slot)));
    if (!is_interior_) return far;
    end_interior_if(far);
    return std::nullopt;
}

std::string AccessWalker::far_arguments(const Place& place) const {
    std::vector<std::string> lanes;
    for (const Coordinate& coordinate : place)
        lanes.push_back(coordinate.lanes.value_or(Term{"Ints()"}).text);
    return fmt::to_string(fmt::join(lanes, ", "));
}

/// Narrows the interior to where a coordinate that is x plus an offset needs no clamping, if that
/// can be done.
bool AccessWalker::keep_inside(const ir::Inst& access, size_t axis) {
    const Value operand = coordinates(access)[axis];
    const Term offset = term(operand);
    if (!is_interior_ || access.relative[axis] != 0 || offset.level == Level::Trip) return false;
    if (literal_offset(kernel_, operand).value_or(-1) < 0) {
        starts_.push_back({fmt::format("-(Index){}", offset), offset.level});
    }
    ends_.push_back({fmt::format("{} + 1 - {}", last(access.index, axis), offset), offset.level});
    return true;
}

}  // namespace freshet::codegen::cpu
