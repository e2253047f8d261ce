// Gives expressions their types and names their meanings, and reports what is wrong with them.
#pragma once

#include "brook/reporter.h"
#include "brook/scope.h"

namespace freshet::brook {

/// An expression with an error gets an invalid type, about which nothing more is said.
class Checker {
public:
    Checker(const Scope& scope, Reporter& reporter) : scope_(scope), reporter_(reporter) {}

    /// The kernel whose body holds the expressions that follow.
    void enter(const Function* kernel) {
        kernel_ = kernel;
        unknown_names_.clear();
    }

    /// An expression whose value is not used.
    void check_statement(Expr& expr);
    void check_condition(Expr& expr);
    void check_integer(Expr& expr);
    void check_as(Expr& expr, const Type& type);
    /// Fills in the outer size of an array declared with `[]`, which `type` gives as 0.
    std::vector<Initialiser> check_initialiser(Expr& expr, Type& type);

private:
    enum class Use : uint8_t { Value, Statement, Indexed };

    // check_expressions.cpp
    void check(Expr& expr, Use use = Use::Value);
    void spread_lone_index(Expr& expr);
    Type check_operation(Expr& expr);
    Type check_name(Expr& expr);
    Type check_unary(Expr& expr);
    Type check_binary(Expr& expr);
    Type check_conditional(Expr& expr);
    Type check_assignment(Expr& expr);
    Type check_construction(Expr& expr);
    Type check_field(Expr& expr);
    Type check_swizzle(Expr& expr);
    Type check_index(Expr& expr);
    Type check_indexof(Expr& expr);
    Type mix(Expr& expr, std::span<Expr* const> operands, int width);
    bool require_numeric(const Expr& expr);
    bool require_integers(const Expr& expr);
    bool require_writable(const Expr& expr);
    bool convert(Expr& expr, const Type& to);
    Type fail(const Token* at, std::string message);

    // check_calls.cpp
    Type check_call(Expr& call, bool is_statement);
    Type check_kernel_call(Expr& call);
    bool check_argument(Expr& argument, const Variable& parameter);
    Type check_builtin_call(Expr& call);
    Type check_math_call(Expr& call);
    Type wrong_argument_count(const Expr& call, size_t wanted, const std::string& signature);

    // check_initialisers.cpp
    void initialise(std::span<Expr* const>& items, const Type& type, uint32_t offset);
    uint32_t initialise_parts(std::span<Expr* const>& items, const Type& type, uint32_t offset);
    uint32_t initialise_from_list(const Expr& list, const Type& type, uint32_t offset);

    const Scope& scope_;
    Reporter& reporter_;
    const Function* kernel_ = nullptr;
    std::vector<std::string_view> unknown_names_;
    std::vector<Initialiser> initialisers_;
};

/// "input stream 'a'", "variable 'i'" and so on.
std::string describe(const Variable& variable);

}  // namespace freshet::brook
