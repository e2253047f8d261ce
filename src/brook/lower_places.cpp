// Reading and writing variables, their parts, and the elements of gathers and scatters.
#include <algorithm>
#include <numeric>
#include <utility>

#include "brook/lowering.h"

namespace freshet::brook {
namespace {

std::vector<uint32_t> run_of(uint32_t first, uint32_t count) {
    std::vector<uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

std::vector<uint32_t> pick(const std::vector<uint32_t>& from, std::vector<uint32_t> which) {
    for (uint32_t& index : which) index = from[index];
    return which;
}

}  // namespace

Lowering::Locals Lowering::make_locals(const Type& type, bool is_shared) {
    Locals locals(scalar_count(type.element));
    for (uint32_t i = 0; i < locals.size(); ++i)
        locals[i] = builder_.add_local(
            {register_type(component(type.element, i)), type.length(), is_shared});
    return locals;
}

uint32_t Lowering::make_flag() {
    const uint32_t flag = builder_.add_local({ir::Type::Bool});
    set(flag, truth(false));
    return flag;
}

ir::Value Lowering::get(uint32_t local) { return builder_.local_load(local, integer(0)); }

void Lowering::set(uint32_t local, ir::Value value) {
    builder_.local_store(local, integer(0), value);
}

Lowering::Values Lowering::get(const Locals& locals) {
    Values values(locals.size());
    for (size_t i = 0; i < locals.size(); ++i) values[i] = get(locals[i]);
    return values;
}

void Lowering::set(const Locals& locals, const Values& values) {
    for (size_t i = 0; i < locals.size(); ++i) set(locals[i], values[i]);
}

// Made on first use, since a switch can jump past a declaration.
Lowering::Binding& Lowering::binding(const Variable& variable) {
    const auto [entry, is_new] = frame_->bindings.try_emplace(variable.id);
    if (is_new) entry->second.locals = make_locals(variable.type, variable.is_shared);
    return entry->second;
}

Lowering::Place Lowering::place_of(const Expr& expr) {
    if (expr.kind == Expr::Kind::Index) return place_of_element(expr);
    if (expr.kind == Expr::Kind::Member) {
        Place place = place_of(expr[0]);
        for (Place::Choice& choice : place.choices)
            choice.components = pick(choice.components, expr.components);
        return place;
    }
    Place place;
    place.choices.push_back({std::nullopt, run_of(0, scalar_count(expr.type.element))});
    if (expr.kind != Expr::Kind::Name) {
        place.values = evaluate(expr);
        return place;
    }
    const Binding& bound = binding(*expr.variable);
    if (expr.type.kind == Type::Kind::Stream) {
        place.stream = bound.param;
    } else if (bound.locals.empty()) {
        place.values = bound.values;
    } else {
        place.locals = &bound.locals;
        place.subscript = integer(0);
        place.array_rank = expr.type.extents.size();
    }
    return place;
}

Lowering::Place Lowering::place_of_element(const Expr& expr) {
    Place place = place_of(expr[0]);
    const Type& whole = expr[0].type;
    if (whole.kind == Type::Kind::Stream) {
        const Values given = evaluate_as(expr[1], expr.operand_type);
        builder_.set_line(expr.token->line);
        place.coordinates.insert(place.coordinates.begin(), given.begin(), given.end());
        return place;
    }
    ir::Value index = whole_index(evaluate(expr[1])[0]);
    const uint32_t length = whole.is_array() ? whole.extents[0] : whole.width();
    if (place.array_rank > 0) {
        --place.array_rank;
        place.subscript =
            op(ir::Op::Add, {op(ir::Op::Mul, {place.subscript, integer(length)}), index});
        return place;
    }
    const uint32_t size = expr.type.scalars();
    const std::optional<double> known = builder_.number(index);
    const uint32_t first = known ? std::clamp<double>(*known, 0, length - 1) : 0;
    const uint32_t last = known ? first : length - 1;
    index = op(ir::Op::Min, {op(ir::Op::Max, {index, integer(0)}), integer(length - 1)});
    for (const Place::Choice& outer : std::exchange(place.choices, {})) {
        for (uint32_t i = first; i <= last; ++i) {
            std::optional<ir::Value> condition = outer.condition;
            if (!known) {
                const ir::Value here = op(ir::Op::Eq, {index, integer(i)});
                condition = condition ? op(ir::Op::And, {*condition, here}) : here;
            }
            place.choices.push_back({condition, pick(outer.components, run_of(i * size, size))});
        }
    }
    return place;
}

ir::Value Lowering::whole_index(ir::Value index) {
    if (ir::is_float(builder_.type(index))) return op(ir::Op::Index, {index});
    return builder_.convert(ir::Type::I32, index);
}

Lowering::Values Lowering::read(const Place& place) {
    Values values(place.choices[0].components.size());
    for (const Place::Choice& choice : place.choices) {
        for (size_t i = 0; i < values.size(); ++i) {
            const ir::Value value = read(place, choice.components[i]);
            values[i] = &choice == place.choices.data()
                            ? value
                            : op(ir::Op::Select, {*choice.condition, value, values[i]});
        }
    }
    return values;
}

ir::Value Lowering::read(const Place& place, uint32_t component) {
    if (place.locals) return builder_.local_load((*place.locals)[component], place.subscript);
    if (!place.stream) {
        const ir::Value value = place.values[component];
        const bool is_truth = builder_.type(value) == ir::Type::Bool;
        return is_truth && place.choices.size() > 1 ? builder_.convert(ir::Type::I32, value)
                                                    : value;
    }
    const Base base = brook::component(entry_.parameters[*place.stream].type, component);
    ir::Value value =
        from_plane(builder_.gather(*place.stream, component, place.coordinates), base);
    const std::vector<RecentWrite>& writes = recent_writes_[*place.stream];
    for (auto write = writes.rbegin(); write != writes.rend(); ++write) {
        ir::Value same = get(write->is_written[component]);
        for (size_t axis = 0; axis < place.coordinates.size(); ++axis) {
            same = op(ir::Op::And, {same, op(ir::Op::Eq, {get(write->coordinates[axis]),
                                                          whole_index(place.coordinates[axis])})});
        }
        value = op(ir::Op::Select, {same, get(write->values[component]), value});
    }
    return value;
}

void Lowering::write(const Place& place, const Values& values) {
    const auto write_choices = [&] {
        for (const Place::Choice& choice : place.choices) {
            const auto write_all = [&] {
                for (size_t i = 0; i < values.size(); ++i)
                    write(place, choice.components[i], values[i]);
            };
            choice.condition ? branch(*choice.condition, write_all) : write_all();
        }
    };
    if (!place.stream) return write_choices();
    remember_scatter(place);
    unless_discarded(write_choices);
}

void Lowering::write(const Place& place, uint32_t component, ir::Value value) {
    if (place.locals)
        return builder_.local_store((*place.locals)[component], place.subscript, value);
    const Base base = brook::component(entry_.parameters[*place.stream].type, component);
    builder_.scatter(*place.stream, component, place.coordinates, to_plane(value, base));
    const std::vector<RecentWrite>& writes = recent_writes_[*place.stream];
    if (writes.empty()) return;
    set(writes[0].values[component], value);
    set(writes[0].is_written[component], truth(true));
}

/// Ages the recent writes, and opens the latest for `place`.
void Lowering::remember_scatter(const Place& place) {
    const std::vector<RecentWrite>& writes = recent_writes_[*place.stream];
    if (writes.empty()) return;
    for (size_t i = writes.size() - 1; i > 0; --i) {
        set(writes[i].coordinates, get(writes[i - 1].coordinates));
        set(writes[i].values, get(writes[i - 1].values));
        set(writes[i].is_written, get(writes[i - 1].is_written));
    }
    for (size_t axis = 0; axis < place.coordinates.size(); ++axis)
        set(writes[0].coordinates[axis], whole_index(place.coordinates[axis]));
    for (const uint32_t flag : writes[0].is_written) set(flag, truth(false));
}

}  // namespace freshet::brook
