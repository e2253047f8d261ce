// Kernels as trees. The parser builds them, the checker fills in types and `summarise` the flow.
#pragma once

#include <deque>

#include "brook/tokens.h"
#include "brook/types.h"

namespace freshet::brook {

struct Builtin;
struct Function;

struct Variable {
    std::string_view name;
    const Token* token = nullptr;
    Type type;
    uint32_t id = 0;                    ///< Its place in Function::variables.
    std::optional<ir::ParamKind> kind;  ///< Of a parameter.
    bool is_const = false;
    bool is_shared = false;
    bool is_bare_output = false;   ///< `out` without `<>`, which only a called kernel may have.
    std::optional<int64_t> known;  ///< The value of a `const` integer.

    bool is(ir::ParamKind wanted) const { return kind == wanted; }
};

enum class Operator : uint8_t {
    None,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
    Plus,
    Negate,
    Not,
    Complement,
};

inline bool is_bitwise(Operator op) { return op >= Operator::BitAnd && op <= Operator::ShiftRight; }
inline bool is_shift(Operator op) {
    return op == Operator::ShiftLeft || op == Operator::ShiftRight;
}
inline bool is_comparison(Operator op) {
    return op >= Operator::Equal && op <= Operator::GreaterEqual;
}
inline bool is_logical(Operator op) { return op == Operator::And || op == Operator::Or; }

/// What running a piece of code may do, as bits.
enum Effect : uint16_t {
    kBreaks = 1,
    kContinues = 2,
    kReturns = 4,
    kDiscards = 8,
    kJumps = kBreaks | kContinues | kReturns | kDiscards,
    kWrites = 16,
    kLoops = 32,
    kUsesPosition = 64,
    kUsesGroup = 128,
    kReadsScatter = 256,
};
using Effects = uint16_t;

struct Expr {
    enum class Kind : uint8_t {
        Literal,      // `number`
        Name,         // `variable`
        Unary,        // op a
        Binary,       // a op b
        Conditional,  // a ? b : c
        Assign,       // a op= b, and ++a
        Postfix,      // a++, with 1 as b
        Comma,        // a, b
        Construct,    // type(a, ...), and (type)a
        Call,         // `callee` or `builtin` (a, ...)
        Member,       // a.name: `components` of a
        Index,        // a[b]
        IndexOf,      // indexof a
        List,         // {a, ...}
    };

    Kind kind = Kind::Literal;
    Operator op = Operator::None;
    /// A float only for want of suffixes on its literals, so a double where one is wanted.
    bool widens = false;
    Effects effects = 0;
    uint32_t height = 1;
    const Token* token = nullptr;  ///< The operator or name.
    const Token* first = nullptr;
    Type type;
    Type operand_type;  ///< What an operator or built-in converts its operands to.
    std::vector<Expr*> operands;
    double number = 0;
    const Variable* variable = nullptr;
    Function* callee = nullptr;
    const Builtin* builtin = nullptr;
    std::vector<uint32_t> components;

    Expr& operator[](size_t index) const { return *operands[index]; }
};

/// The first value of the scalars of a variable from `offset` on.
struct Initialiser {
    uint32_t offset = 0;
    Type type;
    Expr* value = nullptr;
};

struct Stmt {
    enum class Kind : uint8_t {
        Block,       // `body`
        Expression,  // `value`
        Declare,     // `variable`, `initialisers`
        If,          // `value`; `body` is two Blocks
        While,       // `value` and `step`, if any; `body`
        DoWhile,     // `body`, `value`
        Switch,      // `value`; `body` is Cases
        Case,        // `labels`, `is_default`, `body`
        Break,
        Continue,
        Return,  // `value`, if any
        Discard,
    };

    Kind kind = Kind::Block;
    const Token* token = nullptr;
    Expr* value = nullptr;
    Expr* step = nullptr;
    std::vector<Stmt*> body;
    const Variable* variable = nullptr;
    std::vector<Initialiser> initialisers;
    std::vector<uint32_t> labels;
    bool is_default = false;
    Effects effects = 0;  ///< Of the jumps, only those that leave this statement.
    bool always_jumps = false;
};

struct Function {
    /// With every call replaced by its callee's body.
    struct Summary {
        Effects effects = 0;
        uint64_t size = 0;
        uint64_t array_scalars = 0;
        uint32_t height = 0;
    };

    const Token* name = nullptr;
    std::vector<Parameter> parameters;
    Type result;
    bool is_reduction = false;
    uint32_t group_size = 0;
    std::vector<Variable*> variables;  ///< The parameters come first.
    Stmt* body = nullptr;
    bool has_errors = false;
    bool is_called = false;
    size_t declaration = 0;  ///< Of its definition, in Module::kernels.
    Summary summary;
};

/// Owns the nodes.
struct Program {
    std::deque<Function> functions;
    std::deque<Variable> variables;
    std::deque<Stmt> statements;
    std::deque<Expr> expressions;
};

}  // namespace freshet::brook
