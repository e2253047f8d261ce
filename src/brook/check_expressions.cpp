#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "brook/checker.h"
#include "brook/constants.h"

namespace freshet::brook {
namespace {

/// Makes the unsuffixed literals of `expr` doubles, and the arithmetic on them.
void widen(Expr& expr) {
    if (!std::exchange(expr.widens, false)) return;
    expr.type.element.base = Base::Double;
    expr.operand_type.element.base = Base::Double;
    const size_t first = expr.kind == Expr::Kind::Conditional ? 1 : 0;
    for (size_t i = first; i < expr.operands.size(); ++i) widen(expr[i]);
}

const char* how_to_write(const Variable& variable) {
    if (!variable.kind) return "it is declared 'const'";
    if (variable.is(ir::ParamKind::Gather)) return "declare it 'out' to scatter to it";
    if (variable.is(ir::ParamKind::Input))
        return "copy it to a local variable, or declare it 'out' to write to it";
    return "copy it to a local variable";
}

}  // namespace

std::string describe(const Variable& variable) {
    constexpr std::string_view kKinds[] = {"constant",      "input stream",    "iterator",
                                           "gather stream", "output stream",   "scatter stream",
                                           "vout stream",   "reduce parameter"};
    const std::string_view kind =
        variable.kind ? kKinds[static_cast<int>(*variable.kind)] : "variable";
    return fmt::format("{} '{}'", kind, variable.name);
}

void Checker::check_statement(Expr& expr) {
    check(expr, Use::Statement);
    if (expr.type.kind == Type::Kind::Stream || expr.type.is_array()) require_numeric(expr);
}

void Checker::check_condition(Expr& expr) {
    check(expr);
    require_numeric(expr);
}

void Checker::check_integer(Expr& expr) {
    check(expr);
    if (require_numeric(expr) && (!is_integer(expr.type.base()) || expr.type.width() > 1))
        fail(expr.first, fmt::format("expected an integer, not '{}'", spell(expr.type)));
}

void Checker::check_as(Expr& expr, const Type& type) {
    check(expr);
    convert(expr, type);
}

Type Checker::fail(const Token* at, std::string message) {
    reporter_.error(at, std::move(message));
    return {};
}

void Checker::check(Expr& expr, Use use) {
    const bool is_statement = use == Use::Statement;
    if (reporter_.full()) {
        expr.type = {};
        return;
    }
    for (Expr* operand : expr.operands) {
        const bool is_unused =
            expr.kind == Expr::Kind::Comma && (is_statement || operand == expr.operands[0]);
        const bool is_indexed = expr.kind == Expr::Kind::Index && operand == expr.operands[0];
        is_unused ? check_statement(*operand)
                  : check(*operand, is_indexed ? Use::Indexed : Use::Value);
    }
    const bool sound = std::all_of(expr.operands.begin(), expr.operands.end(),
                                   [](const Expr* operand) { return operand->type.is_valid(); });
    if (expr.kind == Expr::Kind::Call) {
        expr.type = check_call(expr, is_statement);
    } else {
        expr.type = sound ? check_operation(expr) : Type{};
    }
    if (use != Use::Indexed) spread_lone_index(expr);
}

// BrookGPU takes `g[0]` for `g[0][0]`, as it spreads any scalar.
void Checker::spread_lone_index(Expr& expr) {
    if (expr.kind != Expr::Kind::Index || expr.type.kind != Type::Kind::Stream || !expr[0].variable)
        return;
    const size_t rank = expr[0].type.extents.size();
    reporter_.warning(expr[1].first,
                      fmt::format("'{}' has {} dimensions, so this one index is used for each",
                                  expr[0].variable->name, rank));
    expr.operand_type.element.width = rank;
    expr.type = Type::of(expr.type.element);
}

Type Checker::check_operation(Expr& expr) {
    switch (expr.kind) {
        case Expr::Kind::Name: return check_name(expr);
        case Expr::Kind::Unary: return check_unary(expr);
        case Expr::Kind::Binary: return check_binary(expr);
        case Expr::Kind::Conditional: return check_conditional(expr);
        case Expr::Kind::Assign:
        case Expr::Kind::Postfix: return check_assignment(expr);
        case Expr::Kind::Comma:
            return expr[1].type.extents.empty() || require_numeric(expr[1]) ? expr[1].type : Type{};
        case Expr::Kind::Construct: return check_construction(expr);
        case Expr::Kind::Member:
            return expr[0].type.is_record() ? check_field(expr) : check_swizzle(expr);
        case Expr::Kind::Index: return check_index(expr);
        case Expr::Kind::IndexOf: return check_indexof(expr);
        case Expr::Kind::List: return Type::none();
        default: return expr.type;
    }
}

Type Checker::check_name(Expr& expr) {
    const std::string_view name = expr.token->text;
    if (const auto* variable = scope_.find_as<Variable*>(name)) {
        expr.variable = *variable;
        return expr.variable->type;
    }
    if (const auto* enumerator = scope_.find_as<Enumerator>(name)) {
        expr.kind = Expr::Kind::Literal;
        expr.number = static_cast<int32_t>(enumerator->value);
        return Type::of(Base::Int);
    }
    if (std::count(unknown_names_.begin(), unknown_names_.end(), name) > 0) return {};
    unknown_names_.push_back(name);
    std::string hint = did_you_mean(name, scope_.names_of<Variable*>());
    if (name == "true" || name == "false") hint = "; kernels use 1 and 0";
    if (hint.empty()) hint = "; a kernel sees only its parameters and its own variables";
    return fail(expr.token, fmt::format("use of undeclared name '{}'{}", name, hint));
}

bool Checker::require_numeric(const Expr& expr) {
    const Type& type = expr.type;
    if (type.is_numeric() || !type.is_valid()) return type.is_valid();
    if (type.kind == Type::Kind::Stream) {
        const size_t missing = type.extents.size();
        const char* plural = missing == 1 ? "index" : "indices";
        fail(expr.first, expr.variable
                             ? fmt::format("{} needs an index, as in '{}[i]'",
                                           describe(*expr.variable), expr.variable->name)
                             : fmt::format("'{}' needs {} more {}: write [y][x] or [float2(x, y)]",
                                           expr.first->text, missing, plural));
    } else if (expr.kind == Expr::Kind::Call && type.kind == Type::Kind::Void) {
        fail(expr.token, fmt::format("'{}' returns no value", expr.token->text));
    } else {
        fail(expr.first, fmt::format("expected a scalar or a vector, not '{}'", spell(type)));
    }
    return false;
}

bool Checker::require_integers(const Expr& expr) {
    for (const Expr* operand : expr.operands) {
        if (is_integer(operand->type.base())) continue;
        fail(expr.token,
             fmt::format("'{}' needs integers, not '{}'{}", expr.token->text, spell(operand->type),
                         expr.token->is("^") ? "; for a power, use pow(x, y)" : ""));
        return false;
    }
    return true;
}

bool Checker::require_writable(const Expr& expr) {
    if (expr.kind == Expr::Kind::Member && expr[0].type.is_numeric()) {
        uint32_t seen = 0;
        for (const uint32_t lane : expr.components) {
            if (std::exchange(seen, seen | 1U << lane) & 1U << lane) {
                fail(expr.token, fmt::format("cannot assign to '{}', which repeats a component",
                                             expr.token->text));
                return false;
            }
        }
    }
    if (expr.kind == Expr::Kind::Member || expr.kind == Expr::Kind::Index)
        return require_writable(expr[0]);
    if (expr.kind != Expr::Kind::Name) {
        fail(expr.first, "cannot assign to this expression; it is not a variable");
        return false;
    }
    if (expr.variable->is_const) {
        fail(expr.token, fmt::format("cannot assign to {}; {}", describe(*expr.variable),
                                     how_to_write(*expr.variable)));
    }
    return !expr.variable->is_const;
}

bool Checker::convert(Expr& expr, const Type& to) {
    const Type& from = expr.type;
    if (!from.is_valid() || !to.is_valid()) return false;
    if (to.is_numeric() && !from.is_record()) {
        if (!require_numeric(expr)) return false;
        if (from.width() > 1 && from.width() < to.width()) {
            reporter_.warning(expr.first,
                              fmt::format("widening '{}' to '{}' repeats its last component",
                                          spell(from), spell(to)));
        }
        if (to.base() == Base::Double) widen(expr);
        return true;
    }
    if (from.is_record() && to.is_record() && same_type(from.element, to.element)) return true;
    fail(expr.first, fmt::format("cannot convert '{}' to '{}'", spell(from), spell(to)));
    return false;
}

/// Converts numeric operands to the type in which they combine, which it returns.
Type Checker::mix(Expr& expr, std::span<Expr* const> operands, int width) {
    Base base = Base::Int;
    for (const Expr* operand : operands) base = promote(base, operand->type.base());
    expr.operand_type = Type::of(base, width);
    for (Expr* operand : operands) {
        convert(*operand, expr.operand_type);
        expr.widens |= operand->widens;
    }
    return expr.operand_type;
}

Type Checker::check_unary(Expr& expr) {
    Expr& operand = expr[0];
    if (!require_numeric(operand)) return {};
    if (expr.op == Operator::Not) return Type::of(Base::Int, operand.type.width());
    if (expr.op == Operator::Complement && !require_integers(expr)) return {};
    // C would make -3000000000 a negative long.
    if (expr.op == Operator::Negate && operand.kind == Expr::Kind::Literal &&
        operand.type.base() == Base::UInt &&
        operand.token->text.find_first_of("uU") == std::string_view::npos) {
        operand.widens = -operand.number < INT32_MIN;
        operand.type = Type::of(operand.widens ? Base::Float : Base::Int);
        if (!operand.widens) operand.number = INT32_MIN;
    }
    return mix(expr, expr.operands, operand.type.width());
}

Type Checker::check_binary(Expr& expr) {
    if (!require_numeric(expr[0]) || !require_numeric(expr[1])) return {};
    if (is_bitwise(expr.op) && !require_integers(expr)) return {};
    const int width = std::max(expr[0].type.width(), expr[1].type.width());
    Type type = mix(expr, expr.operands, width);
    if (is_comparison(expr.op) || is_logical(expr.op)) {
        expr.widens = false;
        return Type::of(Base::Int, width);
    }
    if (is_shift(expr.op))
        return expr.operand_type = Type::of(promote(expr[0].type.base(), Base::Int), width);
    if (expr.op == Operator::Divide && is_integer(type.base()) &&
        expr[0].kind == Expr::Kind::Literal && expr[1].kind == Expr::Kind::Literal) {
        const int64_t a = expr[0].number;
        const int64_t b = expr[1].number;
        if (b != 0 && a % b != 0) {
            reporter_.warning(expr.token,
                              fmt::format("integer division: {0} / {1} is {2}; write {0}.0f / {1} "
                                          "to keep the fraction",
                                          a, b, a / b));
        }
    }
    return type;
}

Type Checker::check_conditional(Expr& expr) {
    if (!require_numeric(expr[0])) return {};
    if (expr[1].type.is_record()) {
        if (expr[0].type.width() > 1)
            return fail(expr[0].first, "a choice between structs needs a scalar condition");
        return convert(expr[2], expr[1].type) ? expr[1].type : Type{};
    }
    if (!require_numeric(expr[1]) || !require_numeric(expr[2])) return {};
    const int width = std::max({expr[0].type.width(), expr[1].type.width(), expr[2].type.width()});
    convert(expr[0], Type::of(expr[0].type.base(), width));
    return mix(expr, std::span(expr.operands).subspan(1), width);
}

Type Checker::check_assignment(Expr& expr) {
    const Type& target = expr[0].type;
    if (!require_writable(expr[0])) return {};
    if (target.is_array())
        return fail(expr[0].first, "cannot assign to a whole array; assign its elements");
    if (expr.op == Operator::None && target.is_element())
        return convert(expr[1], target) ? target : Type{};
    if (!require_numeric(expr[0]) || !require_numeric(expr[1])) return {};
    if (is_bitwise(expr.op) && !require_integers(expr)) return {};
    mix(expr, expr.operands, target.width());
    expr.widens = false;
    if (is_shift(expr.op)) expr.operand_type.element.base = promote(target.base(), Base::Int);
    return target;
}

Type Checker::check_construction(Expr& expr) {
    const Type& type = expr.type;
    if (expr.operands.size() == 1) return convert(expr[0], type) ? type : Type{};
    if (type.is_record()) {
        return fail(expr.token, fmt::format("struct '{}' has no constructor; initialise a "
                                            "variable with braces",
                                            spell(type)));
    }
    int given = 0;
    for (Expr* operand : expr.operands) {
        if (!require_numeric(*operand)) return {};
        convert(*operand, Type::of(type.base(), operand->type.width()));
        given += operand->type.width();
    }
    if (given == type.width()) return type;
    return fail(expr.token, fmt::format("'{}' has {} component{}, but {} are given", spell(type),
                                        type.width(), type.width() == 1 ? "" : "s", given));
}

Type Checker::check_field(Expr& expr) {
    const Record& record = *expr[0].type.element.record;
    std::vector<std::string_view> names;
    uint32_t offset = 0;
    for (const Record::Field& field : record.fields) {
        const uint32_t scalars = std::max(field.length, 1U) * scalar_count(field.type);
        if (expr.token->is(field.name)) {
            for (uint32_t i = 0; i < scalars; ++i) expr.components.push_back(offset + i);
            return Type::of(field.type, field.extents);
        }
        offset += scalars;
        names.push_back(field.name);
    }
    return fail(expr.token, fmt::format("struct '{}' has no field '{}'{}", record.name,
                                        expr.token->text, did_you_mean(expr.token->text, names)));
}

Type Checker::check_swizzle(Expr& expr) {
    if (!require_numeric(expr[0])) return {};
    const Type& type = expr[0].type;
    const std::string_view name = expr.token->text;
    if (name.size() > 4 || name.find_first_not_of("xyzwrgba") != std::string_view::npos) {
        return fail(expr.token, fmt::format("'{}' has no field '{}'; a swizzle is one to four of "
                                            "the letters xyzw or rgba",
                                            spell(type), name));
    }
    for (const char letter : name) {
        const int lane = std::string_view("xyzwrgba").find(letter) % 4;
        if (lane >= type.width())
            return fail(expr.token, fmt::format("'{}' has no component '{}'", spell(type), letter));
        expr.components.push_back(lane);
    }
    return Type::of(type.base(), name.size());
}

Type Checker::check_index(Expr& expr) {
    Type type = expr[0].type;
    if (!require_numeric(expr[1])) return {};
    if (type.kind == Type::Kind::Stream) {
        const bool is_whole = expr[0].kind == Expr::Kind::Name && expr[1].type.width() > 1;
        const int given = is_whole ? type.extents.size() : 1;
        expr.operand_type = Type::of(expr[1].type.base(), given);
        convert(expr[1], expr.operand_type);
        type.extents.resize(type.extents.size() - given);
        return type.extents.empty() ? Type::of(type.element) : type;
    }
    if (!type.is_array() && !(type.is_numeric() && type.width() > 1)) {
        const Variable* variable = expr[0].variable;
        return fail(expr.token,
                    variable && variable->is(ir::ParamKind::Input)
                        ? fmt::format("cannot index {}; declare it '{}[]' to gather from it",
                                      describe(*variable), variable->name)
                        : fmt::format("cannot index a value of type '{}'", spell(type)));
    }
    const int64_t length = type.is_array() ? type.extents[0] : type.width();
    const std::optional<int64_t> index =
        expr[1].height == 1 ? known_integer(expr[1], scope_) : std::nullopt;
    if (index && (*index < 0 || *index >= length)) {
        reporter_.warning(expr[1].first,
                          fmt::format("index {} is outside '{}'", *index, spell(type)));
    }
    return type.is_array() ? type.subscripted() : Type::of(type.base());
}

Type Checker::check_indexof(Expr& expr) {
    const Variable* variable = expr[0].variable;
    if (variable && variable->kind && !variable->is(ir::ParamKind::Constant) &&
        !variable->is(ir::ParamKind::Gather)) {
        return Type::of(Base::Float, 4);
    }
    return fail(expr[0].first, fmt::format("indexof needs an input or output stream, not {}",
                                           variable ? describe(*variable) : "an expression"));
}

}  // namespace freshet::brook
