#include "codegen/cpu/vector_walker.h"

#include <algorithm>

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

std::string_view vector_type(Type type) {
    constexpr std::string_view kNames[] = {"void", "Mask", "Ints", "Uints", "Floats", "Doubles"};
    return kNames[static_cast<int>(type)];
}

VectorWalker::VectorWalker(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out,
                           std::string prefix)
    : Walker(facts.kernel, out, std::move(prefix)),
      facts_(facts),
      tiling_(tiling),
      hoisted_(hoisted) {}

void VectorWalker::walk_level(Level level) {
    level_ = level;
    if (level == Level::Trip) return walk();
    Text& section = hoisted_.sections[static_cast<int>(level)];
    std::swap(out_, section);
    walk();
    std::swap(out_, section);
    level_ = Level::Trip;
}

void VectorWalker::visit(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    if (facts_.levels[value] != level_) return;
    if (!ir::is_arithmetic(inst.op)) return Walker::visit(value);
    each_copy(value, [&] {
        set(value, facts_.varies(value) ? vector_expression(inst) : scalar_expression(inst));
    });
}

// Copies and names

int VectorWalker::owner(Value value) const {
    const bool has_rows = (facts_.dependences[value] & ir::kOnY) != 0;
    return (has_rows ? row() * columns_ : 0) + (facts_.varies(value) ? column() : 0);
}

void VectorWalker::each_copy(const std::function<void()>& write) {
    for (copy_ = 0; copy_ < tiling_.rows * columns_; copy_++) write();
    copy_ = 0;
}

void VectorWalker::each_copy(Value value, const std::function<void()>& write) {
    each_copy([&] {
        if (owner(value) == copy_) write();
    });
}

namespace {

/// Rows are told apart by a letter and columns by a number; the first of each goes unmarked.
std::string mark_copy(std::string_view stem, int row, int column) {
    std::string result(stem);
    if (row != 0) result += static_cast<char>('a' + row);
    return column == 0 ? result : fmt::format("{}_{}", result, column);
}

/// Whether only vectors have the operation, so that scalars get the same bits by using it too.
bool needs_vector(const ir::Inst& inst) {
    return inst.op >= Op::Exp || inst.op == Op::Sqrt ||
           (inst.op == Op::Rem && ir::is_float(inst.type));
}

}  // namespace

std::string VectorWalker::copy_name(std::string_view stem) const {
    return mark_copy(stem, row(), column());
}

std::string VectorWalker::name(Value value) const {
    if (kernel_.code[value].op == Op::Literal) return Walker::name(value);
    return mark_copy(Walker::name(value), owner(value) / columns_, owner(value) % columns_);
}

std::string VectorWalker::type_of(Value value) const {
    const Type type = kernel_.code[value].type;
    return std::string(facts_.varies(value) ? vector_type(type) : c_type(type));
}

Term VectorWalker::vector(Value value) {
    if (facts_.varies(value)) return term(value);
    // Thousands of variables that live through a whole function are slow to compile.
    if (tiling_.is_compact && kernel_.code[value].op == Op::Literal) return {fmt::format("fr_splat({})", name(value))};
    return let(vector_type(kernel_.code[value].type), "all", "fr_splat({})", term(value));
}

std::string VectorWalker::mask() const {
    if (!masks_.empty()) return copy_name(masks_.back());
    return tail_.empty() ? "" : mark_copy(tail_, 0, column());
}

// Variables and scopes

void VectorWalker::set(Value value, std::string_view expression) {
    declare(type_of(value), name(value), expression, facts_.last_use[value], true);
}

void VectorWalker::declare(std::string_view type, const std::string& variable,
                           std::string_view first, Value until, bool is_constant) {
    if (!facts_.has_groups || level_ != Level::Trip) {
        return out_.line("{}{} {} = {};", is_constant ? "const " : "", type, variable, first);
    }
    // The jump that resumes after a barrier may pass no initialiser.
    out_.line("{0} {1}; {1} = {2};", type, variable, first);
    scopes_.back().variables.emplace_back(variable, until);
}

Term VectorWalker::share(std::string_view type, std::string_view stem, const Term& expression) {
    if (const auto known = hoisted_.variables.find(expression.text);
        known != hoisted_.variables.end()) {
        return known->second;
    }
    Term result = {fmt::format("{}{}", stem, hoisted_.count++), std::min(expression.level, level_)};
    if (result.level < level_) {
        hoisted_.sections[static_cast<int>(result.level)].line("{} const {} = {};", type, result,
                                                               expression);
    } else {
        const bool is_constant = !type.ends_with('*');
        declare(type, result.text, expression.text, 0, is_constant);
        if (!scopes_.empty()) scopes_.back().shared.push_back(expression.text);
    }
    hoisted_.variables.emplace(expression.text, result);
    return result;
}

void VectorWalker::once(const std::string& statement) {
    if (!hoisted_.variables.emplace(statement, Term{}).second) return;
    if (!scopes_.empty()) scopes_.back().shared.push_back(statement);
    out_.add(statement);
}

void VectorWalker::open(std::string_view line) {
    out_.add(line);
    scopes_.emplace_back();
}

void VectorWalker::close(std::string_view line) {
    for (const std::string& expression : scopes_.back().shared)
        hoisted_.variables.erase(expression);
    scopes_.pop_back();
    out_.add(line);
}

void VectorWalker::forget_shared() {
    for (Scope& scope : scopes_) {
        for (const std::string& expression : scope.shared) hoisted_.variables.erase(expression);
        scope.shared.clear();
    }
}

std::vector<std::string> VectorWalker::cross_barrier(Value barrier) {
    forget_shared();
    std::vector<std::string> live;
    for (const Scope& scope : scopes_) {
        for (const auto& [variable, until] : scope.variables) {
            if (until > barrier) live.push_back(variable);
        }
    }
    return live;
}

// Arithmetic

std::string VectorWalker::expression(const ir::Inst& inst,
                                     const std::vector<std::string>& operands) const {
    if (inst.type != Type::F32 || (inst.op != Op::Exp && inst.op != Op::Pow))
        return Walker::expression(inst, operands);
    return fmt::format("fr_quick_{}({})", ir::name(inst.op), fmt::join(operands, ", "));
}

std::string VectorWalker::scalar_expression(const ir::Inst& inst) {
    std::vector<std::string> operands;
    operands.reserve(inst.args.size());
    for (const Value arg : inst.args) {
        operands.push_back(needs_vector(inst) ? vector(arg).text : name(arg));
    }
    if (needs_vector(inst)) return fmt::format("fr_first({})", expression(inst, operands));
    if (inst.op == Op::Convert) {
        if (inst.type == Type::Bool) return operands[0] + " != 0";
        const bool saturates =
            ir::is_integer(inst.type) && ir::is_float(kernel_.code[inst.args[0]].type);
        if (!saturates) return fmt::format("({}){}", c_type(inst.type), operands[0]);
    }
    return expression(inst, operands);
}

std::string VectorWalker::vector_conversion(const ir::Inst& inst) {
    const Type from = kernel_.code[inst.args[0]].type;
    const Term source = vector(inst.args[0]);
    const std::string_view type = vector_type(inst.type);
    if (from == inst.type) return source.text;
    if (inst.op == Op::Bitcast || (ir::is_integer(from) && ir::is_integer(inst.type))) {
        return fmt::format("({}){}", type, source);
    }
    if (inst.type == Type::Bool) return fmt::format("fr_ne({}, {}())", source, vector_type(from));
    if (from == Type::Bool) {
        const Term one = let(type, "all", "fr_splat(({})1)", c_type(inst.type));
        return fmt::format("fr_select({}, {}, {}())", source, one, type);
    }
    return expression(inst, {source.text});
}

std::string VectorWalker::vector_expression(const ir::Inst& inst) {
    if (inst.op == Op::Convert || inst.op == Op::Bitcast) return vector_conversion(inst);
    const auto stays_scalar = [&](size_t k) {
        if (facts_.varies(inst.args[k])) return false;
        return k == 0 ? inst.op == Op::Select : inst.op == Op::Shl || inst.op == Op::Shr;
    };
    std::vector<std::string> operands;
    for (size_t k = 0; k < inst.args.size(); k++) {
        operands.push_back(stays_scalar(k) ? name(inst.args[k]) : vector(inst.args[k]).text);
    }
    if (ir::is_approximate(inst.op) && !mask().empty()) {
        // What idle lanes hold could send the library down its slow path.
        const Term one = let(vector_type(inst.type), "all", "fr_splat(({})1)", c_type(inst.type));
        for (std::string& text : operands)
            text = fmt::format("fr_select({}, {}, {})", mask(), text, one);
    }
    if (inst.op >= Op::Eq && inst.op <= Op::Le) {
        return fmt::format("fr_{}({}, {})", ir::name(inst.op), operands[0], operands[1]);
    }
    if ((inst.op == Op::Div || inst.op == Op::Rem) && ir::is_integer(inst.type) &&
        literal_offset(kernel_, inst.args[1]) > 0) {
        return fmt::format("{} {} {}", operands[0], inst.op == Op::Div ? '/' : '%',
                           name(inst.args[1]));
    }
    if ((inst.op == Op::Div || inst.op == Op::Rem) && ir::is_integer(inst.type) &&
        facts_.levels[inst.args[1]] != Level::Trip) {
        const Term inverse =
            let("Doubles", "inverse", "fr_splat(fr_inverse({}))", term(inst.args[1]));
        return fmt::format("fr_{}({}, {}, {})", ir::name(inst.op), operands[0], operands[1],
                           inverse);
    }
    if (inst.type == Type::Bool && inst.op != Op::Select) {
        return expression({.op = inst.op, .type = Type::U32}, operands);
    }
    return expression(inst, operands);
}

// Control flow

void VectorWalker::visit_control(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    const ir::Region& region = structure_.region(value);
    if (value == region.begin) {
        for (const Value result : region.results) {
            each_copy(result, [&] {
                declare(type_of(result), name(result), type_of(result) + "()",
                        facts_.last_use[result]);
            });
        }
    }
    switch (inst.op) {
        case Op::If: return begin_if(region);
        case Op::Else: end_arm(region, true); return begin_arm(region, false);
        case Op::EndIf: return end_arm(region, false);
        case Op::Loop: return begin_loop(region);
        case Op::Exit: return exit_loop(region, inst);
        default: return end_loop(region);
    }
}

std::string VectorWalker::operand(Value target, Value source) {
    return facts_.varies(target) ? vector(source).text : name(source);
}

std::string VectorWalker::any(std::string_view stem) {
    std::vector<std::string> masks;
    each_copy([&] { masks.push_back(copy_name(stem)); });
    return fmt::format("fr_any({})", fmt::join(masks, " | "));
}

void VectorWalker::begin_if(const ir::Region& region) {
    const Value condition = kernel_.code[region.begin].args[0];
    if (facts_.varies(condition)) {
        each_copy([&] {
            const std::string outer = mask().empty() ? "" : mask() + " & ";
            declare("Mask", copy_name(fmt::format("then{}", region.begin)), outer + name(condition),
                    region.middle, true);
            declare("Mask", copy_name(fmt::format("else{}", region.begin)),
                    outer + "~" + name(condition), region.end, true);
        });
    }
    begin_arm(region, true);
}

void VectorWalker::begin_arm(const ir::Region& region, bool is_then) {
    const Value condition = kernel_.code[region.begin].args[0];
    if (!facts_.varies(condition)) {
        return open(is_then ? fmt::format("if ({}) {{", name(condition)) : "else {");
    }
    masks_.push_back(fmt::format("{}{}", is_then ? "then" : "else", region.begin));
    const bool is_empty =
        is_then ? region.middle == region.begin + 1 : region.end == region.middle + 1;
    open(is_empty ? "{" : fmt::format("if ({}) {{", any(masks_.back())));
}

void VectorWalker::end_arm(const ir::Region& region, bool is_then) {
    const bool is_masked = facts_.varies(kernel_.code[region.begin].args[0]);
    const ir::Inst& marker = kernel_.code[is_then ? region.middle : region.end];
    for (size_t k = 0; k < region.results.size(); k++) {
        const Value result = region.results[k];
        each_copy(result, [&] {
            const std::string source = operand(result, marker.args[k]);
            if (is_then || !is_masked) return out_.line("{} = {};", name(result), source);
            out_.line("{0} = fr_select({1}, {2}, {0});", name(result), mask(), source);
        });
    }
    if (is_masked) masks_.pop_back();
    close();
}

void VectorWalker::begin_loop(const ir::Region& region) {
    for (const Value phi : region.phis) {
        each_copy(phi, [&] {
            declare(type_of(phi), name(phi), operand(phi, kernel_.code[phi].args[0]), region.end);
        });
    }
    for (const Value result : region.results) {
        const std::optional<Value> counter = counter_of(region, result);
        if (!counter) continue;
        each_copy(result, [&] { out_.line("{} = fr_splat({});", name(result), name(*counter)); });
    }
    if (facts_.diverges(region)) {
        const std::string stem = fmt::format("running{}", region.begin);
        each_copy([&] { declare("Mask", copy_name(stem), full_mask(), region.end); });
        masks_.push_back(stem);
    }
    if (facts_.has_groups) forget_shared();
    open("for (;;) {");
}

/// The Phi that a Result of a divergent loop is, if it counts the trips in literal steps. Adding
/// the step in the running lanes is cheaper than blending.
std::optional<Value> VectorWalker::counter_of(const ir::Region& loop, Value result) const {
    if (!facts_.diverges(loop)) return std::nullopt;
    const uint32_t index = kernel_.code[result].index;
    const Value phi = kernel_.code[loop.exits[0]].args[1 + index];
    if (std::ranges::count(loop.phis, phi) == 0 || facts_.varies(phi)) return std::nullopt;
    for (const Value exit : loop.exits) {
        if (kernel_.code[exit].args[1 + index] != phi) return std::nullopt;
    }
    const ir::Inst& first = kernel_.code[kernel_.code[phi].args[0]];
    const ir::Inst& next = kernel_.code[kernel_.code[loop.end].args[kernel_.code[phi].index]];
    const bool steps =
        next.op == Op::Add && next.args[0] == phi && kernel_.code[next.args[1]].op == Op::Literal;
    // Adding zero would lose the sign of a negative zero.
    const bool is_safe =
        ir::is_integer(first.type) ||
        (first.type == Type::F32 && first.op == Op::Literal && first.bits != 1U << 31);
    return steps && is_safe ? std::optional(phi) : std::nullopt;
}

/// Splits a condition into reasons of which any suffices, so that scalar ones can stay scalars.
void VectorWalker::find_reasons(Value condition, bool holds,
                                std::vector<std::pair<Value, bool>>& reasons) const {
    const ir::Inst& inst = kernel_.code[condition];
    // What a condition is made of may not last across a barrier.
    const bool splits = inst.op == Op::Not || inst.op == (holds ? Op::Or : Op::And);
    if (!splits || !facts_.varies(condition) || facts_.has_groups || reasons.size() > 4) {
        reasons.emplace_back(condition, holds);
        return;
    }
    for (const Value arg : inst.args) find_reasons(arg, holds != (inst.op == Op::Not), reasons);
}

void VectorWalker::exit_loop(const ir::Region& region, const ir::Inst& exit) {
    const Value condition = exit.args[0];
    if (!facts_.varies(condition)) open(fmt::format("if ({}) {{", name(condition)));
    // Every running lane takes the results; those that stay will take others later.
    for (size_t k = 0; k < region.results.size(); k++) {
        const Value result = region.results[k];
        if (counter_of(region, result)) continue;
        each_copy(result, [&] {
            const std::string source = operand(result, exit.args[k + 1]);
            if (!facts_.diverges(region)) return out_.line("{} = {};", name(result), source);
            out_.line("{0} = fr_select({1}, {2}, {0});", name(result), mask(), source);
        });
    }
    if (!facts_.varies(condition)) {
        out_.add("break;");
        return close();
    }
    std::vector<std::pair<Value, bool>> reasons;
    find_reasons(condition, true, reasons);
    for (const std::pair<Value, bool>& reason : reasons) {
        if (facts_.varies(reason.first)) {
            each_copy([&] {
                out_.line("{} &= {}{};", mask(), reason.second ? "~" : "", name(reason.first));
            });
        } else {
            out_.line("if ({}{}) break;", reason.second ? "" : "!", name(reason.first));
        }
    }
    out_.line("if (!{}) break;", any(masks_.back()));
}

void VectorWalker::end_loop(const ir::Region& region) {
    // One Phi may feed another, so all are read before any is written.
    const ir::Inst& end = kernel_.code[region.end];
    for (size_t k = 0; k < region.phis.size(); k++) {
        const Value phi = region.phis[k];
        each_copy(phi, [&] {
            declare(type_of(phi), name(phi) + "_next", operand(phi, end.args[k]), 0, true);
        });
    }
    for (const Value result : region.results) {
        const std::optional<Value> counter = counter_of(region, result);
        if (!counter) continue;
        const Term step = vector(kernel_.code[end.args[kernel_.code[*counter].index]].args[1]);
        each_copy(result,
                  [&] { out_.line("{0} = fr_count({0}, {1}, {2});", name(result), step, mask()); });
    }
    for (const Value phi : region.phis) {
        each_copy(phi, [&] { out_.line("{0} = {0}_next;", name(phi)); });
    }
    if (facts_.diverges(region)) masks_.pop_back();
    close();
}

}  // namespace freshet::codegen::cpu
