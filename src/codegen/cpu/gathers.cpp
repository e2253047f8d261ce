// Gathers, each in the cheapest form that its coordinates allow.
#include <algorithm>
#include <map>
#include <utility>

#include "codegen/cpu/access_walker.h"
#include "codegen/cpu/interior.h"

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Value;

void AccessWalker::gather(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    if (facts_.is_shifted(inst))
        return each_copy(value, [&] { set(value, gather_shifted(inst).text); });
    if (!facts_.varies(value)) {
        return each_copy(value, [&] {
            set(value, fmt::format("*{}", origin(inst.index, locate(inst, 0, inst.args.size()))));
        });
    }
    if (!is_worth_size()) return each_copy(value, [&] { set(value, gather_by_call(inst)); });
    const std::optional<Value> flips = find_flips(facts_, inst);
    if (flips && is_interior_ && facts_.levels[*flips] != Level::Trip)
        return each_copy(value, [&] { set(value, gather_partner(inst, term(*flips)).text); });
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
        if (flips) {
            reads.partner = fmt::format("{}, {}", position(0), name(*flips));
            reads.last = last(inst.index, 0).text;
        }
        for (const Value member : members) {
            const uint32_t slot = kernel_.code[member].index;
            reads.reads.push_back({name(member), slot, origin(slot, place).text});
            if (const std::optional<Term> far = is_far(slot, place))
                reads.far_tests.insert(far->text);
            declare(type_of(member), name(member), "{}");
        }
    });
    for (const auto& [offsets, reads] : by_offsets)
        read_lanes(reads, offsets, find_spread(facts_, inst));
}

std::string AccessWalker::gather_by_call(const ir::Inst& inst) {
    const Place place = locate(inst, 0, inst.args.size());
    const Term from = origin(inst.index, place);
    if (!spans_rows(place))
        return fmt::format("fr_gather_called({}, {})", from, flatten(inst.index, place));
    return fmt::format("fr_gather_rows(planes[{}], {}, {})", inst.index, from,
                       far_arguments(place));
}

Term AccessWalker::origin(uint32_t slot, const Place& place) {
    // A plane that is read across rows has no table of them.
    const auto is_zero = [](const Coordinate& coordinate) { return coordinate.origin.text == "0"; };
    Term row =
        spans_rows(place) && std::all_of(place.begin() + 1, place.end(), is_zero)
            ? let(pointer_type(slot), "base", "({})planes[{}].base", pointer_type(slot), slot)
            : row_pointer(slot, place[1].origin, place[2].origin, place[3].origin);
    if (place[0].origin.text == "0") return row;
    return let(pointer_type(slot), "from", "{} + {}", row, place[0].origin);
}

void AccessWalker::read_lanes(const LaneReads& reads, const std::string& offsets, Spread spread) {
    const auto read_all = [&](std::string_view how, std::string_view where) {
        for (const LaneReads::Read& read : reads.reads) {
            out_.line("{} = fr_{}({}, {});", read.variable, how, read.pointer, where);
        }
    };
    std::string_view otherwise;
    const auto try_first = [&](std::string_view test) {
        out_.line("{}if ({}) {{", std::exchange(otherwise, "} else "), test);
    };
    if (!reads.far_tests.empty()) {
        try_first(fmt::to_string(fmt::join(reads.far_tests, " || ")));
        for (const LaneReads::Read& read : reads.reads) {
            out_.line("{} = fr_gather_rows(planes[{}], {}, {});", read.variable, read.slot,
                      read.pointer, reads.coordinates);
        }
    }
    if (!reads.partner.empty()) {
        try_first(fmt::format("fr_is_partner({}, {})", reads.partner, reads.last));
        read_all("read_partner", reads.partner);
    }
    const std::pair<std::string_view, bool> shortcuts[] = {{"window", spread == Spread::Unknown},
                                                           {"run", spread >= Spread::Close},
                                                           {"block", spread == Spread::Shuffled},
                                                           {"cluster", spread >= Spread::Close}};
    for (const auto& [shape, is_likely] : shortcuts) {
        if (!is_likely || !reads.partner.empty()) continue;
        try_first(fmt::format("fr_is_{}({})", shape, offsets));
        read_all(fmt::format("read_{}", shape), offsets);
    }
    out_.line("{}{{", otherwise);
    read_all(reads.partner.empty() ? "fetch" : "gather_called", offsets);
    out_.add("}");
}

Term AccessWalker::shifted_row(const ir::Inst& gather) {
    const Place place = locate(gather, 1, gather.args.size());
    return row_pointer(gather.index, place[1].origin, place[2].origin, place[3].origin);
}

Term AccessWalker::gather_shifted(const ir::Inst& inst) {
    const Term from = shifted_row(inst);
    if (inst.bits != 0) return gather_strided(inst, from);
    const Term at = unclamped(inst, 0);
    const Term end = last(inst.index, 0);
    const Term offset = term(inst.args[0]);
    const std::string_view type = vector_type(inst.type);
    if (keep_inside(inst, 0)) return let(type, "read", "fr_load({} + ({}))", from, at);
    if (tiling_.is_compact) return let(type, "read", "fr_load_clamped({}, {}, {})", from, at, end);
    const int width = columns_ * tiling_.lanes;
    const Term count = is_interior_ ? Term{std::to_string(width)}
                                    : let("Index", "count", "fr_min({}, {}LL)",
                                          Term{"stop - x", Level::Trip}, width);
    const Term room = let("Index", "room", "fr_max({} + 2 - {}, 0LL)", end, count);
    const Term is_inside =
        let("bool", "is_inside", "fr_is_below({} + {}, {})", Term{"x", Level::Trip}, offset, room);
    const bool is_inline = tiling_.inlines_edges && inst.type != ir::Type::F64;
    return let(type, "read", "{0} ? fr_load({1} + ({2})) : fr_load_{4}({1}, {2}, {3})", is_inside,
               from, at, end, is_inline ? "edge" : "clamped");
}

Term AccessWalker::gather_partner(const ir::Inst& inst, const Term& flips) {
    const Term from = shifted_row(inst);
    ends_.push_back(
        let("Index", "end", "fr_partners_end(launch.lo[0], {}, {})", flips, last(inst.index, 0)));
    return let(vector_type(inst.type), "read", "fr_read_partner({}, {}, {})", from, position(0),
               flips);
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

}  // namespace freshet::codegen::cpu
