#include "ir/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace freshet::ir {
namespace {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
T unpack(Bits bits) {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
}

template <class T>
Bits pack(T value) {
    return std::bit_cast<BitsOf<T>>(value);
}

template <class T>
Bits saturate(double number) {
    if (std::isnan(number)) return 0;
    using Limits = std::numeric_limits<T>;
    return pack(static_cast<T>(std::clamp<double>(number, Limits::min(), Limits::max())));
}

template <class T>
Bits evaluate_ordered(Op op, T a, T b) {
    switch (op) {
        case Op::Min: return pack(a < b ? a : b);
        case Op::Max: return pack(a > b ? a : b);
        case Op::Eq: return a == b;
        case Op::Ne: return a != b;
        case Op::Lt: return a < b;
        case Op::Le: return a <= b;
        default: throw std::logic_error("no such operation on this type: " + std::string(name(op)));
    }
}

template <class T>
Bits evaluate_float(Op op, Bits first, Bits second, Bits third) {
    const T a = unpack<T>(first);
    const T b = unpack<T>(second);
    switch (op) {
        case Op::Add: return pack(a + b);
        case Op::Sub: return pack(a - b);
        case Op::Mul: return pack(a * b);
        case Op::Div: return pack(a / b);
        case Op::Rem: return pack(std::fmod(a, b));
        case Op::Neg: return pack(-a);
        case Op::Abs: return pack(std::abs(a));
        case Op::Fma: return pack(std::fma(a, b, unpack<T>(third)));
        case Op::Sqrt: return pack(std::sqrt(a));
        case Op::Floor: return pack(std::floor(a));
        case Op::Ceil: return pack(std::ceil(a));
        case Op::Trunc: return pack(std::trunc(a));
        case Op::CopySign: return pack(std::copysign(a, b));
        case Op::Index: return saturate<int32_t>(std::floor(a + static_cast<T>(0.25)));
        case Op::Exp: return pack(std::exp(a));
        case Op::Rsqrt: return pack(1 / std::sqrt(a));
        case Op::Exp2: return pack(std::exp2(a));
        case Op::Log: return pack(std::log(a));
        case Op::Log2: return pack(std::log2(a));
        case Op::Log10: return pack(std::log10(a));
        case Op::Pow: return pack(std::pow(a, b));
        case Op::Sin: return pack(std::sin(a));
        case Op::Cos: return pack(std::cos(a));
        case Op::Tan: return pack(std::tan(a));
        case Op::Asin: return pack(std::asin(a));
        case Op::Acos: return pack(std::acos(a));
        case Op::Atan: return pack(std::atan(a));
        case Op::Atan2: return pack(std::atan2(a, b));
        case Op::Sinh: return pack(std::sinh(a));
        case Op::Cosh: return pack(std::cosh(a));
        case Op::Tanh: return pack(std::tanh(a));
        case Op::Ldexp: return pack(std::ldexp(a, unpack<int32_t>(second)));
        case Op::Exponent: return std::isfinite(a) && a != 0 ? pack(std::ilogb(a) + 1) : 0;
        default: return evaluate_ordered(op, a, b);
    }
}

template <class T>
Bits evaluate_integer(Op op, Bits first, Bits second) {
    // Sixty-four bits hold every quotient, and the low half of everything else.
    const int64_t a = unpack<T>(first);
    const int64_t b = unpack<T>(second);
    const auto wrap = [](auto wide) -> Bits { return static_cast<uint32_t>(wide); };
    switch (op) {
        case Op::Add: return wrap(a + b);
        case Op::Sub: return wrap(a - b);
        case Op::Mul: return wrap(first * second);
        case Op::Div: return b == 0 ? 0 : wrap(a / b);
        case Op::Rem: return wrap(b == 0 ? a : a % b);
        case Op::Neg: return wrap(-a);
        case Op::Abs: return wrap(std::abs(a));
        case Op::And: return first & second;
        case Op::Or: return first | second;
        case Op::Xor: return first ^ second;
        case Op::Not: return wrap(~a);
        case Op::Shl: return wrap(first << (second & 31));
        case Op::Shr: return wrap(a >> (second & 31));
        default: return evaluate_ordered(op, unpack<T>(first), unpack<T>(second));
    }
}

}  // namespace

double to_number(Type type, Bits bits) {
    switch (type) {
        case Type::I32: return unpack<int32_t>(bits);
        case Type::F32: return unpack<float>(bits);
        case Type::F64: return unpack<double>(bits);
        default: return unpack<uint32_t>(bits);
    }
}

Bits from_number(Type type, double number) {
    switch (type) {
        case Type::I32: return saturate<int32_t>(number);
        case Type::U32: return saturate<uint32_t>(number);
        case Type::F32: return pack(static_cast<float>(number));
        case Type::F64: return pack(number);
        default: return number != 0;
    }
}

Bits evaluate(Op op, Type result, Type operand, Bits a, Bits b, Bits c) {
    if (op == Op::Select) return a != 0 ? b : c;
    if (op == Op::Bitcast) return a;
    if (op == Op::Convert) {
        if (is_integer(result) && is_integer(operand)) return a;
        return from_number(result, to_number(operand, a));
    }
    switch (operand) {
        case Type::F32: return evaluate_float<float>(op, a, b, c);
        case Type::F64: return evaluate_float<double>(op, a, b, c);
        case Type::I32: return evaluate_integer<int32_t>(op, a, b);
        case Type::U32: return evaluate_integer<uint32_t>(op, a, b);
        default: return evaluate_integer<uint32_t>(op, a, b) & 1;
    }
}

}  // namespace freshet::ir
