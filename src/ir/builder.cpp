#include "ir/builder.h"

#include "ir/evaluate.h"
#include "ir/simplify.h"

namespace freshet::ir {
namespace {

uint64_t hash_of(const Inst& inst) {
    uint64_t hash = static_cast<uint64_t>(inst.op) << 8 | static_cast<uint64_t>(inst.type);
    const auto mix = [&](uint64_t word) { hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + word; };
    mix(inst.index);
    mix(inst.bits);
    for (const Value arg : inst.args) mix(arg);
    return hash;
}

bool computes_the_same(const Inst& a, const Inst& b) {
    return a.op == b.op && a.type == b.type && a.index == b.index && a.bits == b.bits &&
           a.relative == b.relative && a.from_float == b.from_float && a.args == b.args;
}

}  // namespace

Value Builder::add(Inst inst) {
    if (is_arithmetic(inst.op)) {
        if (const auto simpler = simplify(*this, inst)) return *simpler;
    }
    if (!is_pure(inst.op)) {
        const Op op = inst.op;
        if (op == Op::Else || op == Op::EndIf || op == Op::EndLoop) close_scope();
        if (op == Op::If || op == Op::Else || op == Op::Loop) scopes_.push_back(in_scope_.size());
        return append(std::move(inst));
    }
    const uint64_t hash = hash_of(inst);
    for (auto [at, end] = pure_.equal_range(hash); at != end; ++at) {
        if (computes_the_same(inst, kernel_.code[at->second])) return at->second;
    }
    // A literal is in scope everywhere.
    const bool is_scoped = inst.op != Op::Literal;
    const Value value = append(std::move(inst));
    pure_.emplace(hash, value);
    if (is_scoped) in_scope_.emplace_back(hash, value);
    return value;
}

Value Builder::append(Inst inst) {
    inst.line = inst.op == Op::Literal ? 0 : line_;
    kernel_.code.push_back(std::move(inst));
    return kernel_.code.size() - 1;
}

void Builder::close_scope() {
    for (; in_scope_.size() > scopes_.back(); in_scope_.pop_back()) {
        auto at = pure_.equal_range(in_scope_.back().first).first;
        while (at->second != in_scope_.back().second) ++at;
        pure_.erase(at);
    }
    scopes_.pop_back();
}

Value Builder::op(Op op, std::initializer_list<Value> args) {
    Inst inst{.op = op, .args = args};
    if (op >= Op::Eq && op <= Op::Le) {
        inst.type = Type::Bool;
    } else if (op == Op::Index || op == Op::Exponent) {
        inst.type = Type::I32;
    } else if (is_arithmetic(op) || op == Op::Phi) {
        inst.type = type(inst.args[op == Op::Select ? 1 : 0]);
    }
    return add(std::move(inst));
}

Value Builder::literal_bits(Type type, uint64_t bits) {
    return add({.op = Op::Literal, .type = type, .bits = bits});
}

Value Builder::literal(Type type, double number) {
    return literal_bits(type, from_number(type, number));
}

Value Builder::convert(Type type, Value value) {
    return add({.op = Op::Convert, .type = type, .args = {value}});
}

Value Builder::bitcast(Type type, Value value) {
    return add({.op = Op::Bitcast, .type = type, .args = {value}});
}

Value Builder::constant(Type type, uint32_t word) {
    return add({.op = Op::Constant, .type = type, .index = word});
}

Value Builder::position(Type type, int axis) {
    return add({.op = Op::Position, .type = type, .index = static_cast<uint32_t>(axis)});
}

uint32_t Builder::slot(Slot slot) {
    const auto key = [](const Slot& s) {
        return uint64_t{s.param} << 33 | uint64_t{s.component} << 1 | uint64_t{s.written};
    };
    for (size_t k = slots_.size(); k < kernel_.slots.size(); k++) slots_[key(kernel_.slots[k])] = k;
    const auto [at, is_new] = slots_.emplace(key(slot), kernel_.slots.size());
    if (is_new) kernel_.slots.push_back(slot);
    return at->second;
}

void Builder::add_coordinates(Inst& inst, const std::vector<Value>& coordinates) {
    for (size_t axis = 0; axis < coordinates.size(); axis++) {
        Value coordinate = coordinates[axis];
        if (type(coordinate) == Type::F32) inst.from_float |= 1 << axis;
        if (type(coordinate) == Type::U32) {
            coordinate = op(Op::Min, {coordinate, literal(Type::U32, INT32_MAX)});
        }
        inst.args.push_back(is_float(type(coordinate)) ? op(Op::Index, {coordinate})
                                                       : convert(Type::I32, coordinate));
    }
}

Value Builder::load(uint32_t param, uint32_t component) {
    const uint32_t index = slot({param, component, false});
    return add({.op = Op::Load, .type = value_type(kernel_.scalar(index)), .index = index});
}

Value Builder::gather(uint32_t param, uint32_t component, const std::vector<Value>& coordinates) {
    const uint32_t index = slot({param, component, false});
    Inst inst{.op = Op::Gather, .type = value_type(kernel_.scalar(index)), .index = index};
    add_coordinates(inst, coordinates);
    return add(std::move(inst));
}

void Builder::store(uint32_t param, uint32_t component, Value value) {
    add({.op = Op::Store, .index = slot({param, component, true}), .args = {value}});
}

void Builder::scatter(uint32_t param, uint32_t component, const std::vector<Value>& coordinates,
                      Value value) {
    Inst inst{.op = Op::Scatter, .index = slot({param, component, true}), .args = {value}};
    add_coordinates(inst, coordinates);
    add(std::move(inst));
}

void Builder::push(uint32_t param, std::vector<Value> values) {
    add({.op = Op::Push, .index = param, .args = std::move(values)});
}

uint32_t Builder::add_local(Local local) {
    kernel_.locals.push_back(local);
    return kernel_.locals.size() - 1;
}

Value Builder::local_load(uint32_t local, Value subscript) {
    return add({.op = Op::LocalLoad,
                .type = kernel_.locals[local].type,
                .index = local,
                .args = {subscript}});
}

void Builder::local_store(uint32_t local, Value subscript, Value value) {
    add({.op = Op::LocalStore, .index = local, .args = {subscript, value}});
}

std::optional<double> Builder::number(Value value) const {
    const Inst& inst = kernel_.code[value];
    if (inst.op != Op::Literal) return std::nullopt;
    return to_number(inst.type, inst.bits);
}

}  // namespace freshet::ir
