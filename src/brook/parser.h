// Finds the kernels and element types among host code, and parses and checks each as it comes.
#pragma once

#include <set>

#include "brook/checker.h"

namespace freshet::brook {

class Parser {
public:
    Parser(const Tokens& tokens, Reporter& reporter, Program& program, Module& module)
        : tokens_(tokens),
          at_(tokens.list.data()),
          reporter_(reporter),
          program_(program),
          module_(module),
          checker_(scope_, reporter) {}

    /// Fills in the program, and the module but for its IR.
    void parse_file();

private:
    /// Thrown to the nearest statement or declaration, from which parsing goes on.
    struct SyntaxError {
        const Token* at;
        std::string message;
        bool is_after = false;  ///< Whether something is missing after `at`.
        bool ends_kernel = false;
    };

    /// One level of recursion, for as long as it lives.
    class Nesting {
    public:
        explicit Nesting(Parser& parser);
        ~Nesting() { --parser_.depth_; }

    private:
        Parser& parser_;
    };

    struct Qualifiers {
        bool is_const = false;
        bool is_shared = false;
    };

    // parser.cpp
    const Token* next();
    bool accept(std::string_view spelling);
    void expect(std::string_view spelling);
    const Token* expect_name(std::string_view what);
    [[noreturn]] void unexpected(std::string_view wanted) const;
    [[noreturn]] static void too_deep(const Token* at);
    void report(const SyntaxError& error);
    bool starts_kernel() const;
    bool holds_declarations(const Token* brace) const;
    void parse_host_type();

    // parse_types.cpp
    std::optional<ElementType> find_type(std::string_view name) const;
    const Token* after_type(const Token* token) const;
    ElementType parse_type();
    ElementType parse_integer_type();
    [[noreturn]] void unknown_type();
    ElementType parse_struct();
    void parse_fields(Record& record);
    void parse_enum();
    void parse_typedef();
    void declare_type(std::string_view name, const ElementType& type);
    void skip_attributes();
    int64_t parse_known_integer(std::string_view what);
    std::vector<uint32_t> parse_extents(const ElementType& element, bool may_be_unsized);

    // parse_kernels.cpp
    void parse_kernel();
    void parse_signature(Function& kernel);
    uint32_t parse_group_size();
    void parse_parameter_or_skip(Function& kernel);
    void parse_parameter(Function& kernel);
    bool accept_stream_brackets();
    std::optional<ir::ParamKind> parse_parameter_kind();
    uint32_t parse_gather_brackets(Parameter& parameter);
    void check_signature(const Function& kernel);
    Function& declare_kernel(Function parsed, bool is_definition);
    Variable& declare_variable(Function& kernel, const Token* name, Type type);

    // parse_statements.cpp
    Stmt* make_statement(Stmt::Kind kind, const Token* token);
    void parse_statements(std::vector<Stmt*>& into);
    void parse_statement_or_skip(std::vector<Stmt*>& into);
    void skip_statement(const Token* start);
    Stmt* parse_statement();
    Stmt* parse_block();
    Stmt* parse_branch();
    Stmt* parse_loop_body(Stmt* loop);
    Expr* parse_condition();
    Stmt* parse_if();
    Stmt* parse_for();
    Stmt* parse_switch();
    void parse_label(Stmt& group, std::set<std::optional<uint32_t>>& seen);
    Stmt* parse_jump();
    Stmt* parse_return();
    Stmt* parse_simple_statement();
    bool starts_declaration() const;
    Qualifiers parse_qualifiers(Qualifiers qualifiers);
    Stmt* parse_declaration();
    Stmt* parse_declarator(const std::optional<ElementType>& element, Qualifiers qualifiers);
    void end_statement();

    // parse_expressions.cpp
    Expr* make_expression(Expr::Kind kind, const Token* token, std::vector<Expr*> operands = {});
    Expr* make_literal(const Token* token, Base base, double value);
    Expr* parse_initialiser();
    Expr* parse_expression();
    Expr* parse_assignment();
    Expr* parse_binary(int least_precedence);
    Expr* parse_unary();
    Expr* parse_postfix();
    Expr* parse_primary();
    Expr* parse_literal();
    Expr* parse_name();
    std::vector<Expr*> parse_arguments();
    Expr* make_step(Expr::Kind kind, const Token* token, Expr* target);

    const Tokens& tokens_;
    const Token* at_;
    Reporter& reporter_;
    Program& program_;
    Module& module_;
    Scope scope_;
    Checker checker_;
    Function* kernel_ = nullptr;
    uint32_t depth_ = 0;
    uint32_t loops_ = 0;
    uint32_t switches_ = 0;
};

}  // namespace freshet::brook
