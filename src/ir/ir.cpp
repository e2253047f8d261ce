#include "ir/ir.h"

#include <algorithm>

namespace freshet::ir {

bool Kernel::has(ParamKind kind) const {
    return std::any_of(params.begin(), params.end(),
                       [&](const Param& param) { return param.kind == kind; });
}

bool Kernel::has(Op op) const {
    return std::any_of(code.begin(), code.end(), [&](const Inst& inst) { return inst.op == op; });
}

std::string_view name(Type type) {
    constexpr std::string_view kNames[] = {"none", "bool", "i32", "u32", "f32", "f64"};
    return kNames[static_cast<int>(type)];
}

std::string_view name(Scalar scalar) {
    constexpr std::string_view kNames[] = {"i8", "u8", "i16", "u16", "i32", "u32", "f32", "f64"};
    return kNames[static_cast<int>(scalar)];
}

std::string_view name(Op op) {
    static constexpr std::string_view kNames[] = {
        "literal",    "constant",    "position", "add",  "sub",    "mul",     "div",     "rem",
        "neg",        "abs",         "min",      "max",  "fma",    "sqrt",    "floor",   "ceil",
        "trunc",      "copysign",    "and",      "or",   "xor",    "not",     "shl",     "shr",
        "eq",         "ne",          "lt",       "le",   "select", "convert", "bitcast", "index",
        "exp",        "rsqrt",       "exp2",     "log",  "log2",   "log10",   "pow",     "sin",
        "cos",        "tan",         "asin",     "acos", "atan",   "atan2",   "sinh",    "cosh",
        "tanh",       "ldexp",       "exponent", "load", "gather", "store",   "scatter", "push",
        "local_load", "local_store", "barrier",  "if",   "else",   "end_if",  "loop",    "phi",
        "exit",       "end_loop",    "result"};
    static_assert(std::size(kNames) == static_cast<size_t>(Op::Result) + 1);
    return kNames[static_cast<int>(op)];
}

std::string_view name(ParamKind kind) {
    constexpr std::string_view kNames[] = {"constant", "input", "iterator", "gather",  "output",
                                           "scatter",  "vout",  "reduce",   "indexof", "kept"};
    return kNames[static_cast<int>(kind)];
}

Type value_type(Scalar scalar) {
    switch (scalar) {
        case Scalar::U32: return Type::U32;
        case Scalar::F32: return Type::F32;
        case Scalar::F64: return Type::F64;
        default: return Type::I32;
    }
}

}  // namespace freshet::ir
