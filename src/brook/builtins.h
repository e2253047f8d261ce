// The functions that every kernel can call: their signatures, meanings and expansions into IR.
#pragma once

#include <span>

#include "ir/builder.h"

namespace freshet::brook {

/// A scalar IR value with arithmetic operators, so that expansions read as formulas.
struct Number {
    ir::Builder* builder = nullptr;
    ir::Value value = 0;
};
using Vector = std::vector<Number>;

struct Builtin {
    /// What the arguments become, and what comes back. Scalar arguments spread to the others'
    /// width.
    enum class Form : uint8_t {
        Real,      // floats or doubles, to the same
        Any,       // any numbers, to the same
        RealFold,  // floats or doubles, to a scalar
        AnyFold,   // any numbers, to a scalar
        Test,      // floats or doubles, to 1 or 0 for each component
        TestFold,  // any numbers, to one 1 or 0
        Cross,     // float3s, to a float3
        Pack,      // a float4, to a float
        Unpack,    // a float, to a float4
        Split,     // as Real, and stores to its second argument
        Instance,
        InstanceInGroup,
        SyncGroup,
        Push,
    };

    std::string_view name;
    std::string_view parameters;
    Form form = Form::Real;
    std::string_view meaning;
    /// One component of the result, from that component of each argument.
    Number (*each)(const Vector& arguments) = nullptr;
    /// The result from the whole arguments, where there is no `each`.
    Vector (*whole)(const std::vector<Vector>& arguments) = nullptr;
    /// Split: one component of what is stored.
    Number (*stored)(Number argument) = nullptr;

    size_t arity() const;
};

std::span<const Builtin> builtins();

/// Also knows other spellings, such as `len`, `fabs` and `sqrtf`.
const Builtin* find_builtin(std::string_view name);

}  // namespace freshet::brook
