// The IR of one kernel: scalar, typed SSA in one flat list, with structured control flow.
//
// Vectors and structs are gone by this point. A stream is stored as one *plane* per scalar
// component, and a kernel reaches each plane through a *slot*. Sub-kernels are inlined.
// Axes are numbered x = 0, y = 1, z = 2, w = 3.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::ir {

constexpr int kAxes = 4;

/// The type of a value. Instructions that give no value have `None`.
enum class Type : uint8_t { None, Bool, I32, U32, F32, F64 };

/// The type of a plane's elements. Those narrower than 32 bits load as I32.
enum class Scalar : uint8_t { I8, U8, I16, U16, I32, U32, F32, F64 };

// Operands have the type of the result unless a comment says otherwise. No operation traps, so
// any pure one may run on a lane whose result is never used.
enum class Op : uint8_t {
    Literal,   // `bits`: the value's bit pattern, zero-extended; 0 or 1 for Bool
    Constant,  // word `index` of the call's constants; an F64 takes two words, low first
    Position,  // on axis `index`: as I32 it wraps, as F32 it rounds to nearest

    // Floats follow IEEE 754 with rounding to nearest. Integers wrap.
    Add,
    Sub,
    Mul,
    Div,  // integers truncate; x / 0 is 0 and INT_MIN / -1 is INT_MIN
    Rem,  // fmod, or C's %; x % 0 is x and INT_MIN % -1 is 0
    Neg,
    Abs,
    Min,  // a < b ? a : b
    Max,  // a > b ? a : b
    Fma,  // a * b + c, rounded once
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    CopySign,

    And,  // these four take integers or Bool
    Or,
    Xor,
    Not,
    Shl,  // shifts use the count's low five bits; Shr is arithmetic on I32
    Shr,

    Eq,  // comparisons take two numbers of one type and give Bool; only Ne holds for a NaN
    Ne,
    Lt,
    Le,
    Select,  // (Bool, a, b)

    Convert,  // between any two types. Integers wrap; floats truncate and saturate, and NaN gives
              // 0. Bool gives 0 or 1. To Bool is != 0.
    Bitcast,  // between 32-bit types
    Index,    // a float as an I32 gather coordinate: floor(x + 0.25), converted as above

    // Within 4 ulp, or the vendor's bound.
    Exp,
    Rsqrt,
    Exp2,
    Log,
    Log2,
    Log10,
    Pow,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Ldexp,     // (float, I32), exact
    Exponent,  // the I32 exponent of frexp; 0 for zero, infinities and NaN

    // Planes; `index` is the slot. No call reads what it writes, so reads are pure.
    Load,     // the element at this position
    Gather,   // an I32 coordinate for each axis of the parameter, x first; see Inst::relative.
              // Each is clamped to the plane's extent. Further axes of the plane read 0.
    Store,    // (value) to this position: once a slot, outside all control flow, and already
              // within the range of a narrow Scalar
    Scatter,  // (value, coordinates as for Gather...). Out of range, it is dropped. The last
              // write of the highest position, in row-major order, wins.
    Push,     // (a value for each component) appended to the vout that is parameter `index`

    // Arrays; `index` is in Kernel::locals, and the I32 subscript is clamped.
    LocalLoad,   // (subscript)
    LocalStore,  // (subscript, value)
    Barrier,     // the whole group waits here; only under conditions that the group agrees on

    // If(Bool) ... Else(then-values...) ... EndIf(else-values...) Result...
    If,
    Else,
    EndIf,
    // Loop Phi(first value)... ... Exit(Bool, results...) ... EndLoop(next values...) Result...
    // A loop has one or more Exits, each directly in its body and never inside an If.
    Loop,
    Phi,  // `index` counts the loop's Phis
    Exit,
    EndLoop,
    Result,  // (the EndIf or EndLoop), value number `index`. Only thus does a value leave a block.
};

/// An instruction's place in Kernel::code, and so the name of its value.
using Value = uint32_t;

struct Inst {
    Op op = Op::Literal;
    Type type = Type::None;
    /// Gather, Scatter: where this holds an axis, that coordinate is an offset from the position on
    /// that axis, added in 64 bits. -1 means an absolute coordinate.
    std::array<int8_t, kAxes> relative = {-1, -1, -1, -1};
    /// Gather, Scatter: a bit for each absolute coordinate that came from a float. If such an axis
    /// is longer than 2^24 and an active element's coordinate reaches 2^24, the call faults.
    uint8_t from_float = 0;
    uint32_t index = 0;
    uint64_t bits = 0;
    std::vector<Value> args;
    uint32_t line = 0;  ///< In the Brook source; 0 if unknown.
};

enum class ParamKind : uint8_t {
    Constant,
    Input,
    Iterator,
    Gather,
    Output,
    Scatter,
    Vout,
    Reduce,  ///< Loads give the accumulator, and Stores its next value.
    // The hidden kinds come after the declared parameters and take no argument.
    IndexOf,  ///< Four F32 inputs: the position read in the parameter `Param::source`.
    Kept,     ///< An I32 output of a kernel that can `discard`: 0 where it did, else 1.
};

struct Param {
    std::string name;
    ParamKind kind = ParamKind::Constant;
    std::vector<Scalar> components;
    uint32_t rank = 0;    ///< Gather, Scatter: the number of coordinates.
    uint32_t source = 0;  ///< IndexOf: an Input or Iterator parameter.
    /// Constant: where its components start among the call's constants, each widened to a word, or
    /// two for F64. Iterator, in a guarded kernel: the same for F32 (start, step) pairs.
    uint32_t first_word = 0;
};

/// A plane of an argument. Reading an Output or Scatter parameter gives its earlier contents.
struct Slot {
    uint32_t param = 0;
    uint32_t component = 0;
    bool written = false;
    bool operator==(const Slot&) const = default;
};

/// An array, or a variable if its length is 1. A private one starts as zeros.
struct Local {
    Type type = Type::F32;
    uint32_t length = 1;
    bool shared = false;  ///< One for each group, with unspecified first contents.
};

/// What a call must satisfy to use a guarded kernel. Besides these, each Iterator parameter must
/// have the outputs' shape, with component c following axis c, and so must the source of each
/// IndexOf.
struct Guards {
    std::vector<uint32_t>
        whole;                  ///< F32 constant words that hold whole numbers up to 2^30 in size.
    std::vector<uint32_t> one;  ///< F32 constant words that hold 1.
};

/// One of the calls that a compound stands for; see compound.h.
struct Member {
    uint64_t fingerprint = 0;
    /// For each of its slots, the compound's; or a higher number, for a plane that is only passed
    /// from member to member.
    std::vector<uint32_t> wires;
};

struct Kernel {
    std::string name;
    std::string file;
    uint32_t line = 0;
    std::vector<Param> params;
    /// Once optimised: the read ones first, and only those in use. A reduction keeps all those of
    /// its input and its accumulator.
    std::vector<Slot> slots;
    std::vector<Local> locals;
    uint32_t constant_words = 0;
    uint32_t group_size = 0;  ///< Positions in a group, consecutive in x; 0 without groups.
    std::optional<Guards> guards;
    /// Whether approximate operations on literals may be folded, which can change their last bits.
    bool folds_approximations = true;
    std::vector<Inst> code;
    /// If it is a compound. Its constants are theirs, one after the other.
    std::vector<Member> members;
    /// If a compound reduces: by component, the element to fold. This is not printed.
    std::vector<Value> folded;

    Scalar scalar(uint32_t slot) const {
        return params[slots[slot].param].components[slots[slot].component];
    }
    bool has(ParamKind kind) const;
    bool has(Op op) const;
};

std::string_view name(Type type);
std::string_view name(Scalar scalar);
std::string_view name(Op op);
std::string_view name(ParamKind kind);

inline size_t size_of(Scalar scalar) {
    constexpr uint8_t kSizes[] = {1, 1, 2, 2, 4, 4, 4, 8};
    return kSizes[static_cast<int>(scalar)];
}
Type value_type(Scalar scalar);
inline bool is_float(Type type) { return type == Type::F32 || type == Type::F64; }
inline bool is_integer(Type type) { return type == Type::I32 || type == Type::U32; }

/// Whether the result depends on the operands alone: the operations from Add to Exponent.
inline bool is_arithmetic(Op op) { return op >= Op::Add && op <= Op::Exponent; }
/// Whether the instruction can be dropped, repeated or moved: arithmetic, leaves, Load and Gather.
inline bool is_pure(Op op) { return op <= Op::Gather; }
/// Whether devices may differ in the last bits: the operations from Exp to Tanh.
inline bool is_approximate(Op op) { return op >= Op::Exp && op <= Op::Tanh; }

}  // namespace freshet::ir
