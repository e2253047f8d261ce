#include "brook/builtins.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace freshet::brook {
namespace formulas {
namespace {

using ir::Op;
using Form = Builtin::Form;
using Vectors = std::vector<Vector>;

template <typename... Rest>
Number emit(Op op, Number first, Rest... rest) {
    return {first.builder, first.builder->op(op, {first.value, rest.value...})};
}

ir::Type type_of(Number x) { return x.builder->type(x.value); }
Number like(Number x, double value) { return {x.builder, x.builder->literal(type_of(x), value)}; }
Number to(ir::Type type, Number x) { return {x.builder, x.builder->convert(type, x.value)}; }

Number operator+(Number a, Number b) { return emit(Op::Add, a, b); }
Number operator-(Number a, Number b) { return emit(Op::Sub, a, b); }
Number operator*(Number a, Number b) { return emit(Op::Mul, a, b); }
Number operator/(Number a, Number b) { return emit(Op::Div, a, b); }
Number operator<(Number a, Number b) { return emit(Op::Lt, a, b); }
Number operator*(Number a, double b) { return a * like(a, b); }

template <Op op>
Number unary(const Vector& a) {
    return emit(op, a[0]);
}

template <Op op>
Number binary(const Vector& a) {
    return emit(op, a[0], a[1]);
}

Number absolute(Number x) { return type_of(x) == ir::Type::U32 ? x : emit(Op::Abs, x); }
Number clamp(Number x, Number low, Number high) {
    return emit(Op::Min, emit(Op::Max, x, low), high);
}
Number saturate(Number x) { return clamp(x, like(x, 0), like(x, 1)); }
Number is_infinite(Number x) { return emit(Op::Eq, absolute(x), like(x, HUGE_VAL)); }

// Adding the number just below a half is exact where adding a half would round up.
Number round(const Vector& a) {
    const double half =
        type_of(a[0]) == ir::Type::F32 ? std::nextafter(0.5F, 0.0F) : std::nextafter(0.5, 0.0);
    return emit(Op::CopySign, emit(Op::Trunc, absolute(a[0]) + like(a[0], half)), a[0]);
}

Number sign(const Vector& a) {
    const Number zero = like(a[0], 0);
    const Number positive = to(type_of(zero), zero < a[0]);
    return positive - to(type_of(zero), a[0] < zero);
}

Number power(const Vector& a) {
    const Number x = a[0];
    const double exponent = x.builder->number(a[1].value).value_or(NAN);
    if (exponent == -1) return like(x, 1) / x;
    if (exponent == 1) return x;
    if (exponent != 2 && exponent != 3 && exponent != 4) return emit(Op::Pow, x, a[1]);
    const Number square = x * x;
    return exponent == 2 ? square : square * (exponent == 3 ? x : square);
}

Number smoothstep(const Vector& a) {
    const Number rise = a[2] - a[0];
    const Number t = saturate(rise / (a[1] - a[0]));
    const Number three = like(t, 3);
    const Number falling = three - t * 2;
    return t * t * falling;
}

Number fraction_of_modf(const Vector& a) {
    const Number x = a[0];
    const Number zero = like(x, 0);
    const Number rest = x - emit(Op::Trunc, x);
    return emit(Op::CopySign, emit(Op::Select, is_infinite(x), zero, rest), x);
}

Number dot(const Vector& a, const Vector& b) {
    Number sum = a[0] * b[0];
    for (size_t i = 1; i < a.size(); ++i) sum = sum + a[i] * b[i];
    return sum;
}

Number length(const Vector& v) {
    return v.size() == 1 ? absolute(v[0]) : emit(Op::Sqrt, dot(v, v));
}

Vector scaled(Vector v, Number factor) {
    for (Number& x : v) x = x * factor;
    return v;
}

Vector difference(Vector a, const Vector& b) {
    for (size_t i = 0; i < a.size(); ++i) a[i] = a[i] - b[i];
    return a;
}

Vector cross(const Vectors& v) {
    Vector result;
    for (int i = 0; i < 3; ++i) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        const Number forward = v[0][j] * v[1][k];
        result.push_back(forward - v[0][k] * v[1][j]);
    }
    return result;
}

Vector refract(const Vectors& v) {
    const Number eta = v[2][0];
    const Number one = like(eta, 1);
    const Number zero = like(eta, 0);
    const Number cosine = dot(v[1], v[0]);
    const Number sine_squared = one - cosine * cosine;
    const Number k = one - eta * eta * sine_squared;
    const Number root = emit(Op::Sqrt, k);
    const Vector along_normal = scaled(v[1], eta * cosine + root);
    Vector result = difference(scaled(v[0], eta), along_normal);
    for (Number& x : result) x = emit(Op::Select, k < zero, zero, x);
    return result;
}

template <Op op>
Vector fold_truths(const Vectors& v) {
    Number result = to(ir::Type::Bool, v[0][0]);
    for (const Number x : v[0]) result = emit(op, result, to(ir::Type::Bool, x));
    return {result};
}

Vector pack(const Vectors& v) {
    ir::Builder* builder = v[0][0].builder;
    Number word{builder, builder->literal(ir::Type::U32, 0)};
    for (int i = 0; i < 4; ++i) {
        const Number byte = to(ir::Type::U32, round({saturate(v[0][i]) * 255}));
        word = emit(Op::Or, word, emit(Op::Shl, byte, like(byte, 8 * i)));
    }
    return {{builder, builder->bitcast(ir::Type::F32, word.value)}};
}

Vector unpack(const Vectors& v) {
    const Number x = v[0][0];
    const Number word{x.builder, x.builder->bitcast(ir::Type::I32, x.value)};
    const Number mask = like(word, 255);
    const Number scale = like(x, 255);
    Vector result;
    for (int i = 0; i < 4; ++i) {
        const Number byte = emit(Op::And, emit(Op::Shr, word, like(word, 8 * i)), mask);
        result.push_back(to(ir::Type::F32, byte) / scale);
    }
    return result;
}

constexpr Builtin kBuiltins[] = {
    {"abs", "x", Form::Any, "the magnitude", [](const Vector& a) { return absolute(a[0]); }},
    {"sign", "x", Form::Any, "-1, 0 or 1", sign},
    {"min", "a, b", Form::Any, "`a < b ? a : b`", binary<Op::Min>},
    {"max", "a, b", Form::Any, "`a > b ? a : b`", binary<Op::Max>},
    {"clamp", "x, low, high", Form::Any, "`min(max(x, low), high)`",
     [](const Vector& a) { return clamp(a[0], a[1], a[2]); }},
    {"saturate", "x", Form::Real, "`clamp(x, 0, 1)`",
     [](const Vector& a) { return saturate(a[0]); }},
    {"copysign", "x, y", Form::Real, "`x` with the sign of `y`", binary<Op::CopySign>},
    {"floor", "x", Form::Real, "rounded down", unary<Op::Floor>},
    {"ceil", "x", Form::Real, "rounded up", unary<Op::Ceil>},
    {"trunc", "x", Form::Real, "rounded towards zero", unary<Op::Trunc>},
    {"round", "x", Form::Real, "the nearest whole number, halves away from zero", round},
    {"frac", "x", Form::Real, "`x - floor(x)`",
     [](const Vector& a) { return a[0] - emit(Op::Floor, a[0]); }},
    {"fmod", "x, y", Form::Real, "the exact remainder, with the sign of `x`", binary<Op::Rem>},
    {"modf", "x, whole", Form::Split, "`x - trunc(x)`; stores `trunc(x)` to `whole`",
     fraction_of_modf, nullptr, [](Number x) { return emit(Op::Trunc, x); }},
    {"frexp", "x, exponent", Form::Split,
     "the mantissa, from 0.5 up to 1; stores the power of two to `exponent`",
     [](const Vector& a) { return emit(Op::Ldexp, a[0], emit(Op::Neg, emit(Op::Exponent, a[0]))); },
     nullptr, [](Number x) { return to(type_of(x), emit(Op::Exponent, x)); }},
    {"ldexp", "x, exponent", Form::Real, "`x` times 2 to the whole part of `exponent`",
     [](const Vector& a) { return emit(Op::Ldexp, a[0], to(ir::Type::I32, a[1])); }},
    {"lerp", "a, b, t", Form::Real, "`a + t * (b - a)`",
     [](const Vector& a) { return a[0] + a[2] * (a[1] - a[0]); }},
    {"step", "edge, x", Form::Real, "1 if `x >= edge`, else 0",
     [](const Vector& a) { return to(type_of(a[0]), emit(Op::Le, a[0], a[1])); }},
    {"smoothstep", "low, high, x", Form::Real, "a cubic from 0 at `low` to 1 at `high`",
     smoothstep},
    {"sqrt", "x", Form::Real, "the square root, correctly rounded", unary<Op::Sqrt>},
    {"rsqrt", "x", Form::Real, "`1 / sqrt(x)`, within 4 ulp", unary<Op::Rsqrt>},
    {"pow", "x, y", Form::Real, "`x` to the power `y`", power},
    {"exp", "x", Form::Real, "e to the power `x`", unary<Op::Exp>},
    {"exp2", "x", Form::Real, "2 to the power `x`", unary<Op::Exp2>},
    {"log", "x", Form::Real, "the natural logarithm", unary<Op::Log>},
    {"log2", "x", Form::Real, "the logarithm to base 2", unary<Op::Log2>},
    {"log10", "x", Form::Real, "the logarithm to base 10", unary<Op::Log10>},
    {"sin", "x", Form::Real, "the sine", unary<Op::Sin>},
    {"cos", "x", Form::Real, "the cosine", unary<Op::Cos>},
    {"tan", "x", Form::Real, "the tangent", unary<Op::Tan>},
    {"asin", "x", Form::Real, "the inverse sine", unary<Op::Asin>},
    {"acos", "x", Form::Real, "the inverse cosine", unary<Op::Acos>},
    {"atan", "x", Form::Real, "the inverse tangent", unary<Op::Atan>},
    {"atan2", "y, x", Form::Real, "the angle of the point (x, y)", binary<Op::Atan2>},
    {"sinh", "x", Form::Real, "the hyperbolic sine", unary<Op::Sinh>},
    {"cosh", "x", Form::Real, "the hyperbolic cosine", unary<Op::Cosh>},
    {"tanh", "x", Form::Real, "the hyperbolic tangent", unary<Op::Tanh>},
    {"degrees", "x", Form::Real, "radians as degrees",
     [](const Vector& a) { return a[0] * (180 / std::numbers::pi); }},
    {"radians", "x", Form::Real, "degrees as radians",
     [](const Vector& a) { return a[0] * (std::numbers::pi / 180); }},
    {"isinf", "x", Form::Test, "1 for either infinity, else 0",
     [](const Vector& a) { return is_infinite(a[0]); }},
    {"isnan", "x", Form::Test, "1 for NaN, else 0",
     [](const Vector& a) { return emit(Op::Ne, a[0], a[0]); }},
    {"isfinite", "x", Form::Test, "0 for infinities and NaN, else 1",
     [](const Vector& a) {
         const Number infinity = like(a[0], HUGE_VAL);
         return absolute(a[0]) < infinity;
     }},
    {"any", "v", Form::TestFold, "a scalar: 1 if some component is not zero", nullptr,
     fold_truths<Op::Or>},
    {"all", "v", Form::TestFold, "a scalar: 1 if no component is zero", nullptr,
     fold_truths<Op::And>},
    {"dot", "a, b", Form::AnyFold, "a scalar: the sum of the products", nullptr,
     [](const Vectors& v) { return Vector{dot(v[0], v[1])}; }},
    {"length", "v", Form::RealFold, "a scalar: `sqrt(dot(v, v))`", nullptr,
     [](const Vectors& v) { return Vector{length(v[0])}; }},
    {"distance", "a, b", Form::RealFold, "a scalar: `length(a - b)`", nullptr,
     [](const Vectors& v) { return Vector{length(difference(v[0], v[1]))}; }},
    {"normalize", "v", Form::Real, "`v * (1 / length(v))`", nullptr,
     [](const Vectors& v) {
         return scaled(v[0], like(v[0][0], 1) / emit(Op::Sqrt, dot(v[0], v[0])));
     }},
    {"cross", "a, b", Form::Cross, "the cross product of two `float3`", nullptr, cross},
    {"reflect", "ray, normal", Form::Real, "`ray - 2 * dot(normal, ray) * normal`", nullptr,
     [](const Vectors& v) { return difference(v[0], scaled(v[1], dot(v[1], v[0]) * 2)); }},
    {"refract", "ray, normal, ratio", Form::Real,
     "the unit `ray` bent by Snell's law; 0 for total reflection", nullptr, refract},
    {"pack_4ubyte", "v", Form::Pack, "four values from 0 to 1 as the bytes of one float, x lowest",
     nullptr, pack},
    {"unpack_4ubyte", "x", Form::Unpack, "the reverse of `pack_4ubyte`", nullptr, unpack},
    {"instance", "", Form::Instance, "the position being computed, as an `int4`"},
    {"instanceInGroup", "", Form::InstanceInGroup, "the position in the group, as an `int4`"},
    {"syncGroup", "", Form::SyncGroup, "waits for the whole group"},
    {"push", "v", Form::Push, "appends the value of the `vout` parameter `v` to its stream"},
};

constexpr std::pair<std::string_view, std::string_view> kOtherSpellings[] = {
    {"len", "length"}, {"frc", "frac"}, {"fabs", "abs"}, {"fmin", "min"}, {"fmax", "max"}};

const Builtin* find(std::string_view name) {
    for (const auto& [other, usual] : kOtherSpellings) {
        if (name == other) name = usual;
    }
    const auto* found = std::find_if(std::begin(kBuiltins), std::end(kBuiltins),
                                     [&](const Builtin& builtin) { return builtin.name == name; });
    return found == std::end(kBuiltins) ? nullptr : found;
}

}  // namespace
}  // namespace formulas

size_t Builtin::arity() const {
    return parameters.empty() ? 0 : 1 + std::count(parameters.begin(), parameters.end(), ',');
}

std::span<const Builtin> builtins() { return formulas::kBuiltins; }

const Builtin* find_builtin(std::string_view name) {
    if (const Builtin* builtin = formulas::find(name)) return builtin;
    if (!name.ends_with('f')) return nullptr;
    const Builtin* builtin = formulas::find(name.substr(0, name.size() - 1));
    return builtin && builtin->each ? builtin : nullptr;
}

}  // namespace freshet::brook
