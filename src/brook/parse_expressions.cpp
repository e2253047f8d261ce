#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "brook/bounds.h"
#include "brook/constants.h"
#include "brook/parser.h"

namespace freshet::brook {
namespace {

struct Spelling {
    std::string_view text;
    Operator op;
    int precedence = 0;
};

constexpr Spelling kBinaryOperators[] = {
    {"*", Operator::Multiply, 10},     {"/", Operator::Divide, 10},
    {"%", Operator::Remainder, 10},    {"+", Operator::Add, 9},
    {"-", Operator::Subtract, 9},      {"<<", Operator::ShiftLeft, 8},
    {">>", Operator::ShiftRight, 8},   {"<", Operator::Less, 7},
    {"<=", Operator::LessEqual, 7},    {">", Operator::Greater, 7},
    {">=", Operator::GreaterEqual, 7}, {"==", Operator::Equal, 6},
    {"!=", Operator::NotEqual, 6},     {"&", Operator::BitAnd, 5},
    {"^", Operator::BitXor, 4},        {"|", Operator::BitOr, 3},
    {"&&", Operator::And, 2},          {"||", Operator::Or, 1},
};

constexpr Spelling kUnaryOperators[] = {{"+", Operator::Plus},
                                        {"-", Operator::Negate},
                                        {"!", Operator::Not},
                                        {"~", Operator::Complement}};

const Spelling* find_operator(std::span<const Spelling> table, std::string_view text) {
    const auto found = std::find_if(table.begin(), table.end(),
                                    [&](const Spelling& entry) { return entry.text == text; });
    return found == table.end() ? nullptr : &*found;
}

}  // namespace

Expr* Parser::make_expression(Expr::Kind kind, const Token* token, std::vector<Expr*> operands) {
    Expr& expr = program_.expressions.emplace_back();
    expr.kind = kind;
    expr.token = token;
    expr.first = token;
    for (const Expr* operand : operands) {
        expr.height = std::max(expr.height, operand->height + 1);
        expr.first = std::min(expr.first, operand->first);
    }
    if (expr.height > kMaxNesting) too_deep(token);
    expr.operands = std::move(operands);
    return &expr;
}

Expr* Parser::make_literal(const Token* token, Base base, double value) {
    Expr* literal = make_expression(Expr::Kind::Literal, token);
    literal->type = Type::of(base);
    literal->number = value;
    return literal;
}

Expr* Parser::make_step(Expr::Kind kind, const Token* token, Expr* target) {
    Expr* step = make_expression(kind, token, {target, make_literal(token, Base::Int, 1)});
    step->op = token->is("++") ? Operator::Add : Operator::Subtract;
    return step;
}

// initialiser: assignment | '{' (initialiser ','?)* '}'
Expr* Parser::parse_initialiser() {
    if (!at_->is("{")) return parse_assignment();
    const Nesting nesting(*this);
    const Token* brace = next();
    std::vector<Expr*> items;
    while (!at_->is("}")) {
        items.push_back(parse_initialiser());
        if (!accept(",")) break;
    }
    expect("}");
    return make_expression(Expr::Kind::List, brace, std::move(items));
}

// expression: assignment (',' assignment)*
Expr* Parser::parse_expression() {
    Expr* left = parse_assignment();
    while (at_->is(",")) {
        const Token* comma = next();
        left = make_expression(Expr::Kind::Comma, comma, {left, parse_assignment()});
    }
    return left;
}

// assignment: binary ('?' expression ':' assignment | assignment-operator assignment)?
Expr* Parser::parse_assignment() {
    const Nesting nesting(*this);
    Expr* left = parse_binary(1);
    if (at_->is("?")) {
        const Token* question = next();
        Expr* chosen = parse_expression();
        expect(":");
        return make_expression(Expr::Kind::Conditional, question,
                               {left, chosen, parse_assignment()});
    }
    if (!at_->text.ends_with('=')) return left;
    const Spelling* compound =
        find_operator(kBinaryOperators, at_->text.substr(0, at_->text.size() - 1));
    if (!compound && !at_->is("=")) return left;
    const Token* equals = next();
    Expr* assignment = make_expression(Expr::Kind::Assign, equals, {left, parse_assignment()});
    if (compound) assignment->op = compound->op;
    return assignment;
}

// binary: unary (binary-operator unary)*
Expr* Parser::parse_binary(int least_precedence) {
    Expr* left = parse_unary();
    while (const Spelling* spelling = find_operator(kBinaryOperators, at_->text)) {
        if (spelling->precedence < least_precedence) break;
        const Token* token = next();
        left = make_expression(Expr::Kind::Binary, token,
                               {left, parse_binary(spelling->precedence + 1)});
        left->op = spelling->op;
    }
    return left;
}

// unary: postfix | (unary-operator | '++' | '--' | '(' type ')') unary
Expr* Parser::parse_unary() {
    if (at_->is("*") || at_->is("&"))
        throw SyntaxError{at_, "kernels have no pointers or references"};
    const Spelling* spelling = find_operator(kUnaryOperators, at_->text);
    const Token* after = at_->is("(") ? after_type(at_ + 1) : nullptr;
    const bool is_cast = after && after->is(")");
    if (!spelling && !is_cast && !at_->is("++") && !at_->is("--")) return parse_postfix();

    const Nesting nesting(*this);
    const Token* token = next();
    if (spelling) {
        Expr* unary = make_expression(Expr::Kind::Unary, token, {parse_unary()});
        unary->op = spelling->op;
        return unary;
    }
    if (!is_cast) return make_step(Expr::Kind::Assign, token, parse_unary());
    const Type type = Type::of(parse_type());
    expect(")");
    Expr* cast = make_expression(Expr::Kind::Construct, token, {parse_unary()});
    cast->type = type;
    return cast;
}

// postfix: primary ('[' expression ']' | '.' name | '++' | '--')*
Expr* Parser::parse_postfix() {
    Expr* expr = parse_primary();
    while (true) {
        const Token* token = at_;
        if (accept("[")) {
            expr = make_expression(Expr::Kind::Index, token, {expr, parse_expression()});
            expect("]");
        } else if (accept(".")) {
            expr = make_expression(Expr::Kind::Member, expect_name("a field or a swizzle"), {expr});
        } else if (accept("++") || accept("--")) {
            expr = make_step(Expr::Kind::Postfix, token, expr);
        } else if (at_->is("->")) {
            throw SyntaxError{at_, "kernels have no pointers; select a field with '.'"};
        } else {
            return expr;
        }
    }
}

// primary: literal | '(' expression ')' | 'indexof' primary | type arguments | name arguments?
Expr* Parser::parse_primary() {
    if (at_->kind == syntax::TokenKind::Number || at_->kind == syntax::TokenKind::Character)
        return parse_literal();
    if (at_->kind == syntax::TokenKind::String) throw SyntaxError{at_, "kernels have no strings"};
    if (accept("(")) {
        Expr* inner = parse_expression();
        expect(")");
        return inner;
    }
    if (!at_->is_name()) unexpected("an expression");
    if (at_->is("indexof")) {
        const Nesting nesting(*this);
        const Token* keyword = next();
        return make_expression(Expr::Kind::IndexOf, keyword, {parse_primary()});
    }
    const Token* after = after_type(at_);
    if (!after) return parse_name();
    if (!after->is("(")) unexpected("an expression");
    const Token* token = at_;
    const Type type = Type::of(parse_type());
    Expr* construction = make_expression(Expr::Kind::Construct, token, parse_arguments());
    construction->type = type;
    return construction;
}

Expr* Parser::parse_literal() {
    const std::optional<Literal> literal = read_literal(at_->text);
    if (!literal) throw SyntaxError{at_, fmt::format("invalid number '{:.40}'", at_->text)};
    if (literal->is_cut_short && kernel_) {
        reporter_.warning(at_, fmt::format("'{}' is not a valid octal number; reading it as {}",
                                           at_->text, literal->value));
    }
    Expr* expr = make_literal(next(), literal->base, literal->value);
    expr->widens = literal->widens;
    return expr;
}

Expr* Parser::parse_name() {
    const Token* name = next();
    if (!at_->is("(")) return make_expression(Expr::Kind::Name, name);
    // <math.h> defines INFINITY, HUGE_VAL and NAN as calls of these.
    const bool is_nan = name->text.starts_with("__builtin_nan");
    if (is_nan || name->text.starts_with("__builtin_inf") ||
        name->text.starts_with("__builtin_huge_val")) {
        at_ = after_brackets(at_);
        return make_literal(name, Base::Float, is_nan ? NAN : HUGE_VAL);
    }
    if (name->is("sizeof")) throw SyntaxError{name, "kernels have no 'sizeof'"};
    return make_expression(Expr::Kind::Call, name, parse_arguments());
}

// arguments: '(' (assignment (',' assignment)*)? ')'
std::vector<Expr*> Parser::parse_arguments() {
    std::vector<Expr*> arguments;
    expect("(");
    if (accept(")")) return arguments;
    do {
        arguments.push_back(parse_assignment());
    } while (accept(","));
    expect(")");
    return arguments;
}

}  // namespace freshet::brook
