#include "brook/constants.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace freshet::brook {
namespace {

std::optional<Literal> read_character(std::string_view text) {
    if (text.size() == 3 && text[2] == '\'')
        return Literal{Base::Int, static_cast<double>(text[1])};
    if (text.size() < 4 || text[1] != '\\' || text.back() != '\'') return std::nullopt;
    const std::string_view escape = text.substr(2, text.size() - 3);
    const size_t simple = std::string_view("abfnrtv\\'\"?").find(escape);
    if (escape.size() == 1 && simple != std::string_view::npos)
        return Literal{Base::Int, static_cast<double>("\a\b\f\n\r\t\v\\'\"?"[simple])};
    const bool hex = escape[0] == 'x';
    uint8_t code = 0;
    const auto [end, error] =
        std::from_chars(escape.begin() + hex, escape.end(), code, hex ? 16 : 8);
    if (error != std::errc() || end != escape.end()) return std::nullopt;
    return Literal{Base::Int, static_cast<double>(static_cast<int8_t>(code))};
}

std::optional<Literal> read_real(const std::string& text) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const std::string_view suffix = end;
    if (suffix.empty()) return Literal{Base::Float, value, true};
    if (suffix == "f" || suffix == "F")
        return Literal{Base::Float, std::strtof(text.c_str(), &end)};
    if (suffix == "l" || suffix == "L") return Literal{Base::Double, value};
    return std::nullopt;
}

std::optional<Literal> read_integer(std::string_view text, bool hex) {
    const size_t length = text.find_last_not_of("uUlL") + 1;
    const bool is_unsigned = text.find_first_of("uU", length) != std::string_view::npos;
    std::string_view digits = text.substr(0, length);
    const bool binary = digits.starts_with("0b") || digits.starts_with("0B");
    const int radix = hex ? 16 : binary ? 2 : digits.starts_with('0') ? 8 : 10;
    if (hex || binary) digits.remove_prefix(2);
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, radix);
    const bool cut_short = radix == 8 && end != digits.end() &&
                           digits.find_first_not_of("0123456789") == std::string_view::npos;
    if (error != std::errc() || (end != digits.end() && !cut_short)) return std::nullopt;

    Literal literal{Base::Int, static_cast<double>(value), false, cut_short};
    if (value > UINT32_MAX) {
        literal.base = Base::Float;
        literal.widens = true;
    } else if (hex && !is_unsigned) {
        literal.value = static_cast<int32_t>(value);
    } else if (is_unsigned || value > INT32_MAX) {
        literal.base = Base::UInt;
    }
    return literal;
}

std::optional<int64_t> apply(Operator op, int64_t a, int64_t b) {
    switch (op) {
        case Operator::Add: return a + b;
        case Operator::Subtract: return a - b;
        case Operator::Multiply: return a * b;
        case Operator::Divide: return b == 0 ? std::nullopt : std::optional(a / b);
        case Operator::Remainder: return b == 0 ? std::nullopt : std::optional(a % b);
        case Operator::BitAnd: return a & b;
        case Operator::BitOr: return a | b;
        case Operator::BitXor: return a ^ b;
        case Operator::ShiftLeft: return a << (b & 31);
        case Operator::ShiftRight: return a >> (b & 31);
        case Operator::Equal: return a == b;
        case Operator::NotEqual: return a != b;
        case Operator::Less: return a < b;
        case Operator::LessEqual: return a <= b;
        case Operator::Greater: return a > b;
        case Operator::GreaterEqual: return a >= b;
        case Operator::And: return a && b;
        case Operator::Or: return a || b;
        case Operator::Plus: return a;
        case Operator::Negate: return -a;
        case Operator::Not: return !a;
        case Operator::Complement: return ~a;
        case Operator::None: break;
    }
    return std::nullopt;
}

std::optional<int64_t> known_name(std::string_view name, const Scope& scope) {
    if (const auto* enumerator = scope.find_as<Enumerator>(name)) return enumerator->value;
    const auto* variable = scope.find_as<Variable*>(name);
    return variable ? (*variable)->known : std::nullopt;
}

}  // namespace

std::optional<Literal> read_literal(std::string_view text) {
    if (text.starts_with('\'')) return read_character(text);
    std::string digits(text);
    std::erase(digits, '\'');
    const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
    if (digits.find_first_of(hex ? ".pP" : ".eEfF") != std::string::npos) return read_real(digits);
    return read_integer(digits, hex);
}

std::optional<int64_t> known_integer(const Expr& expr, const Scope& scope) {
    if (expr.kind == Expr::Kind::Name) return known_name(expr.token->text, scope);
    const bool is_int = expr.type.is_numeric() && expr.type.width() == 1 &&
                        (expr.type.base() == Base::Int || expr.type.base() == Base::UInt);
    if (expr.kind == Expr::Kind::Literal)
        return is_int ? std::optional<int64_t>(expr.number) : std::nullopt;

    std::vector<int64_t> values;
    for (const Expr* operand : expr.operands) {
        const std::optional<int64_t> value = known_integer(*operand, scope);
        if (!value || *value > INT32_MAX || *value < INT32_MIN) return std::nullopt;
        values.push_back(*value);
    }
    switch (expr.kind) {
        case Expr::Kind::Unary:
        case Expr::Kind::Binary: return apply(expr.op, values.front(), values.back());
        case Expr::Kind::Conditional: return values[0] ? values[1] : values[2];
        case Expr::Kind::Construct:
            return is_int && values.size() == 1 ? std::optional(values[0]) : std::nullopt;
        default: return std::nullopt;
    }
}

}  // namespace freshet::brook
