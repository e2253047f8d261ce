#include "codegen/cpu/access_walker.h"

#include <algorithm>
#include <map>
#include <utility>

#include "codegen/cpu/interior.h"

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

namespace {

/// `term` plus a number.
Term shifted(const Term& term, int64_t offset) {
    if (offset == 0) return term;
    return {fmt::format("{} {} {}", term, offset < 0 ? '-' : '+', std::abs(offset)), term.level};
}

Type stored_type(const ir::Local& local) {
    return local.type == Type::Bool ? Type::I32 : local.type;
}

/// Whether two lanes can never write to one element through these scatters.
bool keeps_lanes_apart(const Facts& facts, std::span<const Value> scatters) {
    const ir::Inst& first = facts.kernel.code[scatters[0]];
    for (size_t axis = 0; axis < coordinates(first).size(); axis++) {
        const Value offset = coordinates(first)[axis];
        const auto agrees = [&](Value scatter) {
            const ir::Inst& inst = facts.kernel.code[scatter];
            return inst.relative[axis] == 0 && coordinates(inst)[axis] == offset;
        };
        if (facts.levels[offset] != Level::Trip && std::ranges::all_of(scatters, agrees))
            return true;
    }
    return false;
}

}  // namespace

AccessWalker::AccessWalker(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out,
                           std::string prefix)
    : VectorWalker(facts, tiling, hoisted, out, std::move(prefix)),
      furthest_rows_(kernel_.slots.size(), INT32_MIN) {
    for (uint32_t slot = 0; slot < kernel_.slots.size(); slot++) {
        sink_scalars_.push_back(kernel_.scalar(slot));
    }
    for (const ir::Param& param : kernel_.params) {
        first_sink_.push_back(sink_scalars_.size());
        if (param.kind != ir::ParamKind::Vout) continue;
        sink_scalars_.insert(sink_scalars_.end(), param.components.begin(), param.components.end());
    }

    // A write in a loop is listed twice.
    std::vector<std::vector<Value>> writes(sink_scalars_.size());
    int loops = 0;
    for (Value value = 0; value < kernel_.code.size(); value++) {
        const ir::Inst& inst = kernel_.code[value];
        loops += (inst.op == Op::Loop) - (inst.op == Op::EndLoop);
        if (inst.op == Op::Scatter || inst.op == Op::Push) {
            const bool pushes = inst.op == Op::Push;
            for (size_t k = 0; k < (pushes ? inst.args.size() : 1); k++) {
                std::vector<Value>& list =
                    writes[pushes ? first_sink_[inst.index] + k : inst.index];
                list.insert(list.end(), loops > 0 ? 2 : 1, value);
            }
        } else if (inst.op == Op::Gather && inst.relative[1] == 1) {
            int64_t& furthest = furthest_rows_[inst.index];
            furthest = std::max(furthest, literal_offset(kernel_, inst.args[1]).value_or(furthest));
        }
    }
    for (size_t sink = 0; sink < writes.size(); sink++) {
        const bool is_vout = sink >= kernel_.slots.size();
        is_logged_.push_back(writes[sink].size() > 1 &&
                             (is_vout || !keeps_lanes_apart(facts, writes[sink])));
    }

    for (const ir::Local& local : kernel_.locals) {
        // Reads of a shared array may run two vectors past its end.
        const int64_t vectors = local.shared ? local.length / tiling.lanes + 3 : local.length;
        int64_t& total = local.shared ? shared_bytes_ : private_bytes_;
        array_offsets_.push_back(total);
        total += vectors * tiling.lanes * (local.type == Type::F64 ? 8 : 4);
    }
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
        case Op::Barrier: return barrier(value);
        default: return each_copy([&] { access_array(value); });
    }
}

void AccessWalker::finish_trip() {
    // A row past the box stands for its last one, so the earlier rows must be stored later.
    for (int stored_row = tiling_.rows - 1; stored_row >= 0; stored_row--) {
        for (const ir::Inst& inst : kernel_.code) {
            if (inst.op != Op::Store) continue;
            each_copy([&] {
                if (row() == stored_row) store(here(inst.index), vector(inst.args[0]).text);
            });
        }
    }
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

Term AccessWalker::position_value(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    const Term at = position(inst.index);
    if (inst.index != 0) return {fmt::format("({}){}", c_type(inst.type), at)};
    if (ir::is_integer(inst.type))
        return {fmt::format("({})fr_position({})", vector_type(inst.type), at)};
    if (inst.type == Type::F32 && is_interior_) {
        ends_.push_back({"2147483647LL"});
        return {fmt::format("fr_to_f32(fr_position({}))", at)};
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
    const int follows = access.relative[axis];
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
    // Clamping first makes rounding a float cheap. Across a barrier, the float may be gone.
    const bool is_rounded = access.relative[axis] < 0 && operand.op == Op::Index &&
                            kernel_.code[operand.args[0]].type == Type::F32 && !facts_.has_groups;
    Coordinate result;
    if (!facts_.varies(access, axis)) {
        result.origin =
            is_rounded ? let("Index", "at", "fr_clamp_index({}, {})", term(operand.args[0]), end)
                       : let("Index", "at", "fr_clamp({}, {})", unclamped(access, axis), end);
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
    if (!place[1].lanes && !place[2].lanes && !place[3].lanes) return std::nullopt;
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

/// Narrows the interior to where a shifted access needs no clamping on x, if that can be done.
bool AccessWalker::keep_inside(const ir::Inst& access) {
    const Value operand = coordinates(access)[0];
    const Term offset = term(operand);
    if (!is_interior_ || !facts_.is_shifted(access) || offset.level == Level::Trip) return false;
    if (literal_offset(kernel_, operand).value_or(-1) < 0) {
        starts_.push_back({fmt::format("-(Index){}", offset), offset.level});
    }
    ends_.push_back({fmt::format("{} + 1 - {}", last(access.index, 0), offset), offset.level});
    return true;
}

// Gathers

void AccessWalker::gather(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    if (facts_.is_shifted(inst))
        return each_copy(value, [&] { set(value, gather_shifted(inst).text); });
    if (!facts_.varies(value)) {
        return each_copy(value, [&] {
            set(value, fmt::format("*{}", origin(inst.index, locate(inst, 0, inst.args.size()))));
        });
    }
    if (gathered_.erase(value) != 0) return;

    // The components of an element lie alike, so one look at the offsets serves them all.
    std::vector<Value> members = {value};
    for (Value next = value + 1; next < kernel_.code.size() && kernel_.code[next].op == Op::Gather;
         next++) {
        const ir::Inst& other = kernel_.code[next];
        if (other.args != inst.args || other.relative != inst.relative ||
            model(other.index, true) != model(inst.index, true))
            break;
        members.push_back(next);
        gathered_.insert(next);
    }
    // So do the rows of a trip, unless the offsets depend on y.
    std::map<std::string, LaneReads> by_offsets;
    each_copy(value, [&] {
        const Place place = locate(inst, 0, inst.args.size());
        LaneReads& reads = by_offsets[flatten(inst.index, place).text];
        reads.coordinates = far_arguments(place);
        for (const Value member : members) {
            const uint32_t slot = kernel_.code[member].index;
            reads.reads.push_back({name(member), slot, origin(slot, place).text});
            if (const std::optional<Term> far = is_far(slot, place))
                reads.far_tests.insert(far->text);
            declare(type_of(member), name(member), "{}", facts_.last_use[member]);
        }
    });
    for (const auto& [offsets, reads] : by_offsets)
        read_lanes(reads, offsets, find_spread(facts_, inst));
}

Term AccessWalker::origin(uint32_t slot, const Place& place) {
    Term row = row_pointer(slot, place[1].origin, place[2].origin, place[3].origin);
    if (place[0].origin.text == "0") return row;
    return let(pointer_type(slot), "from", "{} + {}", row, place[0].origin);
}

void AccessWalker::read_lanes(const LaneReads& reads, const std::string& offsets, Spread spread) {
    const auto read_all = [&](std::string_view how) {
        for (const LaneReads::Read& read : reads.reads) {
            out_.line("{} = fr_{}({}, {});", read.variable, how, read.pointer, offsets);
        }
    };
    std::string_view otherwise;
    const auto try_first = [&](std::string_view test) {
        out_.line("{}if ({}) {{", std::exchange(otherwise, "} else "), test);
    };
    if (!reads.far_tests.empty()) {
        try_first(fmt::to_string(fmt::join(reads.far_tests, " || ")));
        for (const LaneReads::Read& read : reads.reads) {
            out_.line("{} = fr_gather_far(planes[{}], {}, {});", read.variable, read.slot,
                      read.pointer, reads.coordinates);
        }
    }
    const std::pair<std::string_view, bool> shortcuts[] = {{"run", spread != Spread::Apart},
                                                           {"block", spread == Spread::Shuffled},
                                                           {"cluster", spread >= Spread::Close}};
    for (const auto& [shape, is_likely] : shortcuts) {
        if (!is_likely || !is_worth_size()) continue;
        try_first(fmt::format("fr_is_{}({})", shape, offsets));
        read_all(fmt::format("read_{}", shape));
    }
    out_.line("{}{{", otherwise);
    read_all(is_worth_size() ? "fetch" : "gather_called");
    out_.add("}");
}

bool AccessWalker::is_worth_size() const {
    return is_interior_ || !tiling_.is_general_small;
}

Term AccessWalker::gather_shifted(const ir::Inst& inst) {
    const Place place = locate(inst, 1, inst.args.size());
    const Term from = row_pointer(inst.index, place[1].origin, place[2].origin, place[3].origin);
    if (inst.bits != 0) return gather_strided(inst, from);
    const Term at = unclamped(inst, 0);
    const Term end = last(inst.index, 0);
    const Term offset = term(inst.args[0]);
    const std::string_view type = vector_type(inst.type);
    if (keep_inside(inst)) return let(type, "read", "fr_load({} + ({}))", from, at);
    if (tiling_.is_compact) return let(type, "read", "fr_load_clamped({}, {}, {})", from, at, end);
    const int width = columns_ * tiling_.lanes;
    const Term count = is_interior_ ? Term{std::to_string(width)}
                                    : let("Index", "count", "fr_min({}, {}LL)",
                                          Term{"stop - x", Level::Trip}, width);
    const Term room = let("Index", "room", "fr_max({} + 2 - {}, 0LL)", end, count);
    const Term is_inside =
        let("bool", "is_inside", "fr_is_below({} + {}, {})", Term{"x", Level::Trip}, offset, room);
    return let(type, "read", "{0} ? fr_load({1} + ({2})) : fr_load_clamped({1}, {2}, {3})",
               is_inside, from, at, end);
}

Term AccessWalker::gather_strided(const ir::Inst& inst, const Term& row) {
    const Stride stride = Stride::of(inst);
    const Term offset = term(inst.args[0]);
    const Term end = last(inst.index, 0);
    const Level level = offset.level;
    if (stride.slope < 0) {
        starts_.push_back({fmt::format("{} - {}", offset, end), level});
        ends_.push_back({fmt::format("{} + 1LL", offset), level});
    } else {
        // Both round up, and may do otherwise where they are negative.
        const int slope = stride.slope;
        starts_.push_back({fmt::format("({}LL - {}) / {}", slope - 1, offset, slope), level});
        ends_.push_back({fmt::format("(({} + 1) * {} + {} - {}) / {}", end,
                                     stride.is_halved ? 2 : 1, slope - 1, offset, slope),
                         level});
    }
    const std::string load =
        stride.is_halved ? "fr_load_halved" : fmt::format("fr_load_every<{}>", stride.slope);
    return let(vector_type(inst.type), "read", "{}({}, {} * ({}) + {})", load, row, stride.slope,
               position(0), offset);
}

// Scatters and pushes

std::string AccessWalker::log_of(size_t sink) const {
    return fmt::format("sinks[{}].logs[{}]", sink,
                       facts_.has_groups ? "k" : std::to_string(column()));
}

void AccessWalker::scatter(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    const size_t rank = coordinates(inst).size();
    const bool is_logged = is_logged_[inst.index];
    const bool is_run = !is_logged && keep_inside(inst);
    const Place place = locate(inst, is_run ? 1 : 0, rank);
    std::string lanes = full_mask();
    std::string origin = is_run ? unclamped(inst, 0).text : place[0].origin.text;
    for (size_t axis = is_run ? 1 : 0; axis < rank; axis++) {
        const Term end = last(inst.index, axis);
        Term is_inside;
        if (place[axis].lanes) {
            const Term from = inst.relative[axis] < 0 ? Term{"0"} : position(inst.relative[axis]);
            is_inside = let("Mask", "inside", "fr_is_inside({}, {}, {})", from,
                            lane_offsets(inst, axis), end);
        } else {
            is_inside = let("Mask", "inside", "fr_splat({} == {})", unclamped(inst, axis),
                            place[axis].origin);
        }
        lanes += " & " + is_inside.text;
        if (axis == 0 || place[axis].origin.text == "0") continue;
        const Term pitch = let("Index", "pitch", "planes[{}].stride[{}] / {}", inst.index, axis,
                               ir::size_of(kernel_.scalar(inst.index)));
        origin += fmt::format(" + {} * {}", place[axis].origin, pitch);
    }

    const std::string_view element = c_type(kernel_.scalar(inst.index));
    const Term written = vector(inst.args[0]);
    if (is_run) {
        const Term plane = let(pointer_type(inst.index), "plane", "({})fr_uncontested(sinks[{}])",
                               pointer_type(inst.index), inst.index);
        return out_.line("fr_scatter_run(sinks[{}], {}, {}, {}, {});", inst.index, plane, origin,
                         written, lanes);
    }
    const Term offsets = flatten(inst.index, place);
    const std::string log = is_logged ? "&" + log_of(inst.index) : "nullptr";
    if (const std::optional<Term> far = is_far(inst.index, place)) {
        out_.line(
            "if ({0}) fr_scatter_far<{1}>(sinks[{2}], {3}, planes[{2}], {4}, {5}, {6}, "
            "fr_bits({7})); else",
            *far, element, inst.index, log, origin, far_arguments(place), written, lanes);
    }
    out_.line("fr_{}<{}>({}, {}, {}, {}, fr_bits({}));", is_logged ? "note" : "scatter", element,
              is_logged ? log_of(inst.index) : fmt::format("sinks[{}]", inst.index), origin,
              offsets, written, lanes);
}

void AccessWalker::push(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    for (size_t k = 0; k < inst.args.size(); k++) {
        const size_t sink = first_sink_[inst.index] + k;
        const Term pushed = vector(inst.args[k]);
        const std::string_view element = c_type(sink_scalars_[sink]);
        if (is_logged_[sink]) {
            out_.line("fr_note<{}>({}, 0, Ints(), {}, fr_bits({}));", element, log_of(sink), pushed,
                      full_mask());
        } else {
            out_.line("fr_push<{}>(sinks[{}], {}, fr_bits({}));", element, sink, pushed,
                      full_mask());
        }
    }
}

// Arrays and barriers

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
