#include "codegen/cpu/vector_walker.h"

#include <utility>

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Type;
using ir::Value;

Term shifted(const Term& term, int64_t offset) {
    if (offset == 0) return term;
    return {fmt::format("{} {} {}", term, offset < 0 ? '-' : '+', std::abs(offset)), term.level};
}

std::string_view vector_type(Type type) {
    constexpr std::string_view kNames[] = {"void", "Mask", "Ints", "Uints", "Floats", "Doubles"};
    return kNames[static_cast<int>(type)];
}

Text Hoisted::take_phase() {
    for (const std::string& expression : std::exchange(phase_expressions, {}))
        variables.erase(expression);
    return std::exchange(sections[static_cast<int>(Level::Phase)], {});
}

VectorWalker::VectorWalker(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out,
                           std::string prefix)
    : Walker(facts.kernel, out, std::move(prefix)),
      facts_(facts),
      tiling_(tiling),
      hoisted_(hoisted) {}

void VectorWalker::walk_level(Level level, Value first, Value last) {
    level_ = level;
    if (level == Level::Trip) return walk(first, last);
    Text& section = hoisted_.sections[static_cast<int>(level)];
    std::swap(out_, section);
    walk(first, last);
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
    if (!writes_vectors_ && facts_.varies(value)) return;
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
    if (tiling_.is_compact && kernel_.code[value].op == Op::Literal)
        return {fmt::format("fr_splat({})", name(value))};
    return let(vector_type(kernel_.code[value].type), "all", "fr_splat({})", term(value));
}

std::string VectorWalker::mask() const {
    if (!masks_.empty()) return copy_name(masks_.back());
    return tail_.empty() ? "" : mark_copy(tail_, 0, column());
}

// Variables and scopes

void VectorWalker::set(Value value, std::string_view expression) {
    declare(type_of(value), name(value), expression, true);
}

void VectorWalker::declare(std::string_view type, const std::string& variable,
                           std::string_view first, bool is_constant) {
    out_.line("{}{} {} = {};", is_constant ? "const " : "", type, variable, first);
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
        declare(type, result.text, expression.text, is_constant);
        if (!scopes_.empty()) scopes_.back().push_back(expression.text);
    }
    if (result.level == Level::Phase) hoisted_.phase_expressions.push_back(expression.text);
    hoisted_.variables.emplace(expression.text, result);
    return result;
}

void VectorWalker::once(const std::string& statement) {
    if (!hoisted_.variables.emplace(statement, Term{}).second) return;
    if (!scopes_.empty()) scopes_.back().push_back(statement);
    out_.add(statement);
}

void VectorWalker::open(std::string_view line) {
    out_.add(line);
    scopes_.emplace_back();
}

void VectorWalker::close(std::string_view line) {
    for (const std::string& expression : scopes_.back()) hoisted_.variables.erase(expression);
    scopes_.pop_back();
    out_.add(line);
}

// Arithmetic

std::string VectorWalker::expression(const ir::Inst& inst,
                                     const std::vector<std::string>& operands) const {
    const auto splat = [](const std::string& literal) { return "fr_splat(" + literal + ")"; };
    if (const auto quick = quick_remainder(inst, operands[0], splat)) return *quick;
    if (inst.op == Op::Rem && ir::is_float(inst.type) && !is_worth_size()) {
        return fmt::format("fr_rem_called({})", fmt::join(operands, ", "));
    }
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
    if ((inst.op == Op::Lt || inst.op == Op::Le) && ir::is_float(kernel_.code[inst.args[0]].type))
        return fmt::format("fr_{}({}, {})", ir::name(inst.op), operands[0], operands[1]);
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

}  // namespace freshet::codegen::cpu
