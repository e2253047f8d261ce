// From a checked and summarised kernel to IR, with vectors and structs split into scalars and
// calls inlined. Variables and the flags that stand for jumps are Locals.
#pragma once

#include <functional>
#include <span>

#include "brook/ast.h"
#include "ir/builder.h"

namespace freshet::brook {

/// `file` is where the kernel is defined.
ir::Kernel lower(const Function& kernel, const std::string& file);

class Lowering {
public:
    Lowering(const Function& entry, ir::Kernel& kernel) : entry_(entry), builder_(kernel) {}

    void lower_entry();

private:
    /// One for each scalar. An `int` that is a truth value may still be a Bool here.
    using Values = std::vector<ir::Value>;
    using Locals = std::vector<uint32_t>;
    using Statements = std::span<Stmt* const>;

    /// What a variable stands for in one inlined call.
    struct Binding {
        Values values;  ///< Of a read-only parameter.
        Locals locals;  ///< Of a variable: one for each scalar of its element.
        /// The kernel's own parameter that was passed down as this one, if any.
        std::optional<uint32_t> param;
    };

    struct Frame {
        const Function* function = nullptr;
        std::unordered_map<uint32_t, Binding> bindings;
        Locals result;
        uint32_t broke = 0;
        uint32_t continued = 0;
        uint32_t returned = 0;
    };

    /// Some scalars of a value, variable or stream element, which are read only when asked for.
    struct Place {
        /// An index known only at run time gives several choices, of which the last that holds
        /// counts.
        struct Choice {
            std::optional<ir::Value> condition;
            std::vector<uint32_t> components;
        };
        Values values;
        const Locals* locals = nullptr;
        ir::Value subscript = 0;
        std::optional<uint32_t> stream;
        Values coordinates;  ///< x first.
        std::vector<Choice> choices;
        uint32_t array_rank = 0;  ///< The subscripts that `locals` still lacks.
    };

    /// A scatter's recent write, kept so that the same element can read it back.
    struct RecentWrite {
        Locals coordinates;
        Locals values;
        Locals is_written;
    };

    // lower_kernel.cpp
    void declare_parameters();
    Binding bind_parameter(uint32_t param);
    void store_outputs();
    ir::Value from_plane(ir::Value value, Base base);
    ir::Value to_plane(ir::Value value, Base base);
    Values position(ir::Type type);
    Values index_of(const Variable& variable);
    void push(const Variable& variable);
    void unless_discarded(const std::function<void()>& emit);

    // lower_places.cpp
    Locals make_locals(const Type& type, bool is_shared = false);
    uint32_t make_flag();
    ir::Value get(uint32_t local);
    void set(uint32_t local, ir::Value value);
    Values get(const Locals& locals);
    void set(const Locals& locals, const Values& values);
    Binding& binding(const Variable& variable);
    Place place_of(const Expr& expr);
    Place place_of_element(const Expr& expr);
    ir::Value whole_index(ir::Value index);
    Values read(const Place& place);
    ir::Value read(const Place& place, uint32_t component);
    void write(const Place& place, const Values& values);
    void write(const Place& place, uint32_t component, ir::Value value);
    void remember_scatter(const Place& place);

    // lower_expressions.cpp
    Values evaluate(const Expr& expr);
    Values evaluate_as(const Expr& expr, const Type& type);
    Values convert(Values values, const Type& from, const Type& to);
    ir::Value convert(ir::Value value, Base from, Base to);
    Values truths(const Expr& expr, int width);
    ir::Value condition(const Expr& expr);
    Values apply(Operator op, const Values& left, const Values& right);
    Values lower_unary(const Expr& expr);
    Values lower_logical(const Expr& expr);
    Values lower_conditional(const Expr& expr);
    Values lower_assignment(const Expr& expr);
    Values lower_construction(const Expr& expr);

    // lower_calls.cpp
    Values lower_builtin(const Expr& call);
    Values lower_math(const Expr& call);
    Values inline_call(const Expr& call);
    void run_body(Frame& frame);
    void write_leading(const Expr& target, Place place, Values values, const Type& type);

    // lower_statements.cpp
    void branch(ir::Value condition, const std::function<void()>& then,
                const std::function<void()>& otherwise = {});
    ir::Value jumped(Effects jumps);
    void lower_statement(const Stmt& statement);
    void lower_sequence(Statements statements);
    Statements lower_until_jump(Statements statements, Effects& jumps);
    void lower_declaration(const Stmt& declaration);
    void clear_array(const Locals& locals, uint32_t length);
    void lower_loop(const Stmt& loop);
    void lower_loop_body(Statements statements);
    void exit_if(ir::Value condition);
    void lower_switch(const Stmt& choice);

    ir::Value op(ir::Op op, std::initializer_list<ir::Value> args = {}) {
        return builder_.op(op, args);
    }
    ir::Value integer(int64_t number) { return builder_.literal(ir::Type::I32, number); }
    ir::Value truth(bool holds) { return builder_.literal(ir::Type::Bool, holds); }
    bool can_discard() const { return entry_.summary.effects & kDiscards; }

    const Function& entry_;
    ir::Builder builder_;
    Frame* frame_ = nullptr;
    uint32_t discarded_ = 0;
    uint32_t loop_depth_ = 0;
    uint32_t absorbed_depth_ = 0;
    std::unordered_map<uint32_t, uint32_t> index_params_;                   // by source
    std::unordered_map<uint32_t, std::vector<RecentWrite>> recent_writes_;  // the latest first
};

}  // namespace freshet::brook
