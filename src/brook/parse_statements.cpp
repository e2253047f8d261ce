#include <fmt/core.h>

#include <algorithm>

#include "brook/constants.h"
#include "brook/parser.h"

namespace freshet::brook {

Stmt* Parser::make_statement(Stmt::Kind kind, const Token* token) {
    return &program_.statements.emplace_back(Stmt{kind, token});
}

/// Up to a closing brace, or to the next kernel if that brace is missing.
void Parser::parse_statements(std::vector<Stmt*>& into) {
    while (!at_->is("}") && !at_->is_end() && !starts_kernel() && !reporter_.full())
        parse_statement_or_skip(into);
}

void Parser::parse_statement_or_skip(std::vector<Stmt*>& into) {
    const Token* const start = at_;
    const size_t depth = scope_.depth();
    const uint32_t loops = loops_;
    const uint32_t switches = switches_;
    try {
        into.push_back(parse_statement());
    } catch (const SyntaxError& error) {
        // A missing brace or too deep a nest is one error, not one for each open block.
        if (at_->is_end() || (at_ != start && starts_kernel()) || error.ends_kernel) throw;
        report(error);
        while (scope_.depth() > depth) scope_.close();
        loops_ = loops;
        switches_ = switches;
        skip_statement(start);
    }
}

/// Moves past the statement at `start`, which has an error at the current token.
void Parser::skip_statement(const Token* start) {
    int braces = 0;
    int semicolons = start->is("for") ? 3 : 1;
    for (const Token* token = start; token != at_; ++token) {
        braces += token->is("{") - token->is("}");
        semicolons -= token->is(";");
    }
    const bool is_compound = start->is("if") || start->is("for") || start->is("while") ||
                             start->is("switch") || start->is("else");
    while (!at_->is_end() && !(at_->is("}") && braces <= 0)) {
        const Token* token = next();
        braces += token->is("{") - token->is("}");
        const bool ends = token->is(";") ? braces <= 0 && --semicolons <= 0
                                         : token->is("}") && braces == 0 && is_compound;
        if (ends && !at_->is("else")) return;
    }
}

// statement: block | if | for | switch | jump | return | simple
//          | 'while' condition statement | 'do' statement 'while' condition ';'
Stmt* Parser::parse_statement() {
    const Nesting nesting(*this);
    if (at_->is("{")) return parse_block();
    if (at_->is("if")) return parse_if();
    if (at_->is("for")) return parse_for();
    if (at_->is("switch")) return parse_switch();
    if (at_->is("return")) return parse_return();
    if (at_->is("break") || at_->is("continue") || (at_->is("discard") && !scope_.find("discard")))
        return parse_jump();
    if (at_->is("while")) {
        Stmt* loop = make_statement(Stmt::Kind::While, next());
        loop->value = parse_condition();
        return parse_loop_body(loop);
    }
    if (at_->is("do")) {
        Stmt* loop = parse_loop_body(make_statement(Stmt::Kind::DoWhile, next()));
        expect("while");
        loop->value = parse_condition();
        end_statement();
        return loop;
    }
    if (at_->is("goto")) throw SyntaxError{at_, "kernels have no 'goto'; use 'break' or 'return'"};
    if (at_->is("else")) throw SyntaxError{at_, "'else' without an 'if'"};
    if (at_->is("case") || at_->is("default"))
        throw SyntaxError{at_, fmt::format("'{}' must stand directly in a switch", at_->text)};
    return parse_simple_statement();
}

// block: '{' statement* '}'
Stmt* Parser::parse_block() {
    Stmt* block = make_statement(Stmt::Kind::Block, next());
    scope_.open();
    parse_statements(block->body);
    scope_.close();
    expect("}");
    return block;
}

/// A statement with a scope of its own, as a Block.
Stmt* Parser::parse_branch() {
    if (at_->is("{")) {
        const Nesting nesting(*this);
        return parse_block();
    }
    Stmt* block = make_statement(Stmt::Kind::Block, at_);
    scope_.open();
    parse_statement_or_skip(block->body);
    scope_.close();
    return block;
}

Stmt* Parser::parse_loop_body(Stmt* loop) {
    ++loops_;
    loop->body = parse_branch()->body;
    --loops_;
    return loop;
}

// condition: '(' expression ')'
Expr* Parser::parse_condition() {
    expect("(");
    Expr* condition = parse_expression();
    checker_.check_condition(*condition);
    expect(")");
    return condition;
}

// if: 'if' condition statement ('else' statement)?
Stmt* Parser::parse_if() {
    Stmt* choice = make_statement(Stmt::Kind::If, next());
    choice->value = parse_condition();
    choice->body.push_back(parse_branch());
    choice->body.push_back(accept("else") ? parse_branch()
                                          : make_statement(Stmt::Kind::Block, choice->token));
    return choice;
}

// for: 'for' '(' simple expression? ';' expression? ')' statement
Stmt* Parser::parse_for() {
    Stmt* block = make_statement(Stmt::Kind::Block, next());
    Stmt* loop = make_statement(Stmt::Kind::While, block->token);
    expect("(");
    scope_.open();
    block->body = {parse_simple_statement(), loop};
    if (!at_->is(";")) checker_.check_condition(*(loop->value = parse_expression()));
    expect(";");
    if (!at_->is(")")) checker_.check_statement(*(loop->step = parse_expression()));
    expect(")");
    parse_loop_body(loop);
    scope_.close();
    return block;
}

// switch: 'switch' '(' expression ')' '{' (label | statement)* '}'
Stmt* Parser::parse_switch() {
    Stmt* choice = make_statement(Stmt::Kind::Switch, next());
    expect("(");
    checker_.check_integer(*(choice->value = parse_expression()));
    expect(")");
    expect("{");
    scope_.open();
    ++switches_;
    std::set<std::optional<uint32_t>> seen;
    while (!at_->is("}") && !at_->is_end() && !reporter_.full()) {
        const bool is_label = at_->is("case") || at_->is("default");
        if (choice->body.empty() || (is_label && !choice->body.back()->body.empty()))
            choice->body.push_back(make_statement(Stmt::Kind::Case, at_));
        Stmt& group = *choice->body.back();
        is_label ? parse_label(group, seen) : parse_statement_or_skip(group.body);
    }
    --switches_;
    scope_.close();
    expect("}");
    return choice;
}

// label: ('case' constant | 'default') ':'
void Parser::parse_label(Stmt& group, std::set<std::optional<uint32_t>>& seen) {
    const Token* keyword = next();
    std::optional<uint32_t> label;
    if (keyword->is("case")) {
        label = parse_known_integer("a case");
        group.labels.push_back(*label);
    } else {
        group.is_default = true;
    }
    if (!seen.insert(label).second) reporter_.error(keyword, "this switch already has that case");
    expect(":");
}

// jump: ('break' | 'continue' | 'discard') ';'
Stmt* Parser::parse_jump() {
    const Token* keyword = next();
    const Stmt::Kind kind = keyword->is("break")      ? Stmt::Kind::Break
                            : keyword->is("continue") ? Stmt::Kind::Continue
                                                      : Stmt::Kind::Discard;
    if (kind != Stmt::Kind::Discard && loops_ + (kind == Stmt::Kind::Break ? switches_ : 0) == 0)
        reporter_.error(keyword, fmt::format("'{}' is outside any loop", keyword->text));
    end_statement();
    return make_statement(kind, keyword);
}

// return: 'return' expression? ';'
Stmt* Parser::parse_return() {
    Stmt* jump = make_statement(Stmt::Kind::Return, next());
    const Type& result = kernel_->result;
    if (!at_->is(";")) jump->value = parse_expression();
    if (jump->value && result.kind == Type::Kind::Void) {
        reporter_.error(jump->value->first,
                        fmt::format("kernel '{}' returns void; assign the value to an output",
                                    kernel_->name->text));
    } else if (jump->value) {
        checker_.check_as(*jump->value, result);
    } else if (result.is_element()) {
        reporter_.error(jump->token, fmt::format("kernel '{}' must return a '{}'",
                                                 kernel_->name->text, spell(result)));
    }
    end_statement();
    return jump;
}

// simple: typedef | declaration | expression? ';'
Stmt* Parser::parse_simple_statement() {
    if (at_->is(";")) return make_statement(Stmt::Kind::Block, next());
    if (at_->is("typedef")) {
        parse_typedef();
        return make_statement(Stmt::Kind::Block, at_);
    }
    if (starts_declaration()) return parse_declaration();
    Stmt* statement = make_statement(Stmt::Kind::Expression, at_);
    if (at_->is("(") && at_[1].is("void") && at_[2].is(")")) at_ += 3;
    checker_.check_statement(*(statement->value = parse_expression()));
    end_statement();
    return statement;
}

bool Parser::starts_declaration() const {
    if (!at_->is_name() || at_->is("indexof") || scope_.find_as<Variable*>(at_->text)) return false;
    const Token* after = after_type(at_);
    return after ? !after->is("(") : at_[1].is_name() || at_->is("struct") || at_->is("enum");
}

Parser::Qualifiers Parser::parse_qualifiers(Qualifiers qualifiers) {
    while (at_->is_name() && at_[1].is_name()) {
        if (accept("const")) {
            qualifiers.is_const = true;
        } else if (accept("shared")) {
            qualifiers.is_shared = true;
        } else if (at_->is("static")) {
            if (!qualifiers.is_const && !at_[1].is("const"))
                reporter_.error(at_, "a kernel's variables cannot be 'static' unless 'const'");
            next();
        } else if (!accept("register") && !accept("volatile")) {
            break;
        }
    }
    return qualifiers;
}

// declaration: qualifier* type qualifier* (declarator (',' declarator)*)? ';'
Stmt* Parser::parse_declaration() {
    Stmt* block = make_statement(Stmt::Kind::Block, at_);
    Qualifiers qualifiers = parse_qualifiers({});
    std::optional<ElementType> element;
    try {
        element = parse_type();
    } catch (const SyntaxError& error) {
        if (!at_->is_name() || !at_[1].is_name()) throw;
        report(error);
        while (at_[1].is_name()) next();
    }
    qualifiers = parse_qualifiers(qualifiers);
    if (accept(";")) return block;
    do {
        block->body.push_back(parse_declarator(element, qualifiers));
    } while (accept(","));
    end_statement();
    return block;
}

// declarator: name extents ('=' initialiser)?
Stmt* Parser::parse_declarator(const std::optional<ElementType>& element, Qualifiers qualifiers) {
    if (at_->is("*") && at_[1].is_name()) declare_variable(*kernel_, at_ + 1, {});
    const Token* name = expect_name("the name of a variable");
    Variable& variable = declare_variable(*kernel_, name, {});
    if (at_->is("<")) {
        throw SyntaxError{name,
                          fmt::format("stream '{}' cannot be declared in a kernel; pass it as "
                                      "a parameter",
                                      name->text)};
    }
    std::vector<uint32_t> extents = parse_extents(element.value_or(ElementType{}), true);
    const bool is_unsized = !extents.empty() && extents[0] == 0;
    Type type = element ? Type::of(*element, std::move(extents)) : Type{};
    if (!is_unsized) variable.type = type;
    variable.is_const = qualifiers.is_const;
    variable.is_shared = qualifiers.is_shared;

    Stmt* declaration = make_statement(Stmt::Kind::Declare, name);
    declaration->variable = &variable;
    if (!accept("=")) {
        if (is_unsized) throw SyntaxError{name, fmt::format("array '{}' needs a size", name->text)};
        return declaration;
    }
    if (variable.is_shared)
        reporter_.error(name, fmt::format("shared '{}' cannot have an initialiser", name->text));
    Expr* value = parse_initialiser();
    if (variable.is_const && type.is_numeric() && type.width() == 1 &&
        (type.base() == Base::Int || type.base() == Base::UInt)) {
        variable.known = known_integer(*value, scope_);
    }
    declaration->initialisers = checker_.check_initialiser(*value, type);
    variable.type = type;
    return declaration;
}

/// A semicolon left off the end of a line is reported, and taken as read.
void Parser::end_statement() {
    if (accept(";")) return;
    if (at_->is_end() || (at_->line == at_[-1].line && !at_->is("}"))) unexpected("';'");
    reporter_.error_after(at_ - 1, "expected ';' at the end of the statement");
}

}  // namespace freshet::brook
