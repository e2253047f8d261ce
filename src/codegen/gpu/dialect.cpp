#include "codegen/gpu/dialect.h"

#include "codegen/walker.h"

namespace freshet::codegen::gpu {
namespace {

using ir::Op;
using ir::Type;

constexpr std::string_view kCudaHead = R"(// CUDA. For exact results, compile with --fmad=false.
#define fr_shuffle_up(v, by, lanes) __shfl_up_sync(~0u, v, by)
#define fr_shuffle_down(v, by, lanes) __shfl_down_sync(~0u, v, by)
#define fr_first_lane(v) __shfl_sync(~0u, v, 0)
#define fr_f32_to_i32(v) __float2int_rz(v)
#define fr_f32_to_u32(v) __float2uint_rz(v)
#define fr_copy_async(to, from, level, bytes)                                   \
    asm volatile("cp.async." #level ".shared.global [%0], [%1], " #bytes ";" :: \
                 "r"((unsigned)__cvta_generic_to_shared(to)), "l"(from) : "memory")
#if __CUDA_ARCH__ >= 700
#define fr_pause() __nanosleep(300)
#define fr_post(to, v) asm volatile("st.relaxed.gpu.u64 [%0], %1;" :: "l"(to), "l"(v) : "memory")
__device__ inline unsigned long long fr_peek(const unsigned long long* from) {
    unsigned long long v;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(v) : "l"(from) : "memory");
    return v;
}
#endif
#if __CUDA_ARCH__ >= 800
__device__ inline float fr_min_or_nan(float a, float b) {
    asm("min.NaN.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
    return a;
}
__device__ inline float fr_max_or_nan(float a, float b) {
    asm("max.NaN.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
    return a;
}
__device__ inline float fr_min_exact(float a, float b) { return a < b ? a : b; }
__device__ inline float fr_max_exact(float a, float b) { return a > b ? a : b; }
__device__ inline float fr_hidden(float a) {
    asm volatile("" : "+f"(a));
    return a;
}
#endif
#define fr_commit_copies() asm volatile("cp.async.commit_group;" ::: "memory")
#define fr_await_copies(groups) asm volatile("cp.async.wait_group " #groups ";" ::: "memory")
)";

constexpr std::string_view kHipHead = R"(// HIP. For exact results, compile with -ffp-contract=off.
#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif
#define fr_shuffle_up(v, by, lanes) __shfl_up(v, by, lanes)
#define fr_shuffle_down(v, by, lanes) __shfl_down(v, by, lanes)
#define fr_first_lane(v) (v)
#define fr_f32_to_i32(v) fr_saturate_i32(v)
#define fr_f32_to_u32(v) fr_saturate_u32(v)
)";

constexpr std::string_view kCudaAndHip = R"(typedef long long fr_long;
typedef unsigned long long fr_ulong;
#define FR_GLOBAL
#define FR_LOCAL
#define FR_RESTRICT __restrict__
#define FR_ALIGNED(plane) (decltype(plane))__builtin_assume_aligned(plane, 16)
#define FR_SHARED(count) extern __shared__ uint4 arena[]
#define FR_THREAD ((int)threadIdx.x)
#define FR_BLOCK ((unsigned)blockIdx.x)
#define fr_barrier() __syncthreads()
#define fr_atomic_add atomicAdd
#define fr_atomic_or atomicOr
#define fr_atomic_min atomicMin
#define fr_atomic_max32 atomicMax
#define fr_atomic_max64 atomicMax
#define fr_bits(v) __float_as_uint(v)
#define fr_f32(bits) __uint_as_float(bits)
#define fr_f64(bits) __longlong_as_double((fr_long)(bits))
)";

constexpr std::string_view kOpenCl =
    R"(// OpenCL C 1.2. For exact results, compile with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
typedef long fr_long;
typedef ulong fr_ulong;
#define FR_GLOBAL __global
#define FR_LOCAL __local
#define FR_RESTRICT restrict
#define FR_ALIGNED(plane) plane
#define FR_SHARED(count) __local uint4 arena[count]
#define FR_THREAD ((int)get_local_id(0))
#define FR_BLOCK ((unsigned)get_group_id(0))
#define fr_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define fr_atomic_add atomic_add
#define fr_atomic_or atomic_or
#define fr_atomic_min atomic_min
#define fr_atomic_max32 atomic_max
#define fr_atomic_max64 atom_max
#define fr_bits(v) as_uint(v)
#define fr_f32(bits) as_float((uint)(bits))
#define fr_f64(bits) as_double((ulong)(bits))
#define fr_f32_to_i32(v) (v != v ? 0 : convert_int_sat(v))
#define fr_f32_to_u32(v) (v != v ? 0u : convert_uint_sat(v))
)";

// Each kernel says how wide its fr_int is, and has `zero`, an argument that holds 0.
//
// Note on `zero`. NVIDIA's assembler (CUDA 13.0) has two faults with Hopper's integer min and max.
// It gets the comparison max(min(v, last), 0) == last wrong, and it drops the sign in
// max(max(a, -b), c), which the optimiser also makes from min(min(a, b - 1), c). Both go away if it
// cannot see the 0 or the negation.
constexpr std::string_view kEveryDialect = R"(#define fr_saturate_i32(v) \
    (v != v ? 0 : v >= 2147483648.0f ? 2147483647 : v <= -2147483648.0f ? -2147483647 - 1 : (int)v)
#define fr_saturate_u32(v) (v >= 4294967296.0f ? 4294967295u : v > 0.0f ? (unsigned)v : 0u)
#ifndef fr_post
#define fr_pause()
#define fr_post(to, v) (*(volatile FR_GLOBAL fr_ulong*)(to) = (v))
#define fr_peek(from) (*(volatile FR_GLOBAL fr_ulong*)(from))
#endif
#define fr_min(a, b) min((fr_int)(a), (fr_int)(b))
#define fr_max(a, b) max((fr_int)(a), (fr_int)(b))
#define fr_clamp(i, extent) fr_max(fr_min(i, (extent) - 1 + zero), 0)
)";

std::string math_function(Dialect dialect, std::string_view name, Type type) {
    return fmt::format("{}{}", name, dialect != Dialect::OpenCl && type == Type::F32 ? "f" : "");
}

std::string conversion(Type to, Type from, const std::string& value) {
    if (to == Type::Bool) return fmt::format("{} != 0", value);
    if (!ir::is_integer(to) || !ir::is_float(from)) return fmt::format("({}){}", c_type(to), value);
    return fmt::format("fr_{}_{}({})", from == Type::F32 ? "f32_to" : "saturate", ir::name(to),
                       value);
}

/// A format of the operands.
std::string_view integer_pattern(Op op, Type type) {
    const bool is_signed = type == Type::I32;
    switch (op) {
        case Op::Add: return is_signed ? "(int)((unsigned){0} + (unsigned){1})" : "";
        case Op::Sub: return is_signed ? "(int)((unsigned){0} - (unsigned){1})" : "";
        case Op::Mul: return is_signed ? "(int)((unsigned){0} * (unsigned){1})" : "";
        case Op::Neg: return is_signed ? "(int)((unsigned)zero - (unsigned){0})" : "0u - {0}";
        case Op::Abs: return is_signed ? "{0} < 0 ? (int)(0u - (unsigned){0}) : {0}" : "{0}";
        case Op::Div:
            return is_signed ? "{1} == 0 ? 0 : {1} == -1 ? (int)(0u - (unsigned){0}) : {0} / {1}"
                             : "{1} == 0 ? 0u : {0} / {1}";
        case Op::Rem:
            return is_signed ? "{1} == 0 ? {0} : {1} == -1 ? 0 : {0} % {1}"
                             : "{1} == 0 ? {0} : {0} % {1}";
        case Op::Shl: return is_signed ? "(int)((unsigned){0} << ({1} & 31))" : "{0} << ({1} & 31)";
        case Op::Shr: return "{0} >> ({1} & 31)";
        default: return "";
    }
}

std::string_view pattern(const ir::Inst& inst, Type from) {
    const bool is_logic = inst.type == Type::Bool;
    switch (inst.op) {
        case Op::Min: return "{0} < {1} ? {0} : {1}";
        case Op::Max: return "{0} > {1} ? {0} : {1}";
        case Op::Select: return "{0} ? {1} : {2}";
        case Op::And: return is_logic ? "{0} & {1}" : "";
        case Op::Or: return is_logic ? "{0} | {1}" : "";
        case Op::Xor: return is_logic ? "{0} != {1}" : "";
        case Op::Not: return is_logic ? "!{0}" : "";
        case Op::Bitcast:
            if (inst.type == Type::F32) return from == Type::F32 ? "{0}" : "fr_f32({0})";
            if (from == Type::F32)
                return inst.type == Type::I32 ? "(int)fr_bits({0})" : "fr_bits({0})";
            return inst.type == Type::I32 ? "(int){0}" : "(unsigned){0}";
        default: return ir::is_integer(inst.type) ? integer_pattern(inst.op, inst.type) : "";
    }
}

/// The C library's name for an operation on floats, if it has one.
std::string_view library_name(Op op) {
    if (op == Op::Rem) return "fmod";
    if (op == Op::Abs) return "fabs";
    const bool is_named_alike =
        (op >= Op::Fma && op <= Op::CopySign) || ir::is_approximate(op) || op == Op::Ldexp;
    return is_named_alike ? ir::name(op) : "";
}

}  // namespace

std::string prelude(Dialect dialect) {
    if (dialect == Dialect::OpenCl) return fmt::format("{}{}", kOpenCl, kEveryDialect);
    return fmt::format("{}{}{}", dialect == Dialect::Cuda ? kCudaHead : kHipHead, kCudaAndHip,
                       kEveryDialect);
}

std::string entry_prefix(Dialect dialect, int threads, int blocks) {
    if (dialect == Dialect::OpenCl) {
        return fmt::format("__kernel __attribute__((reqd_work_group_size({}, 1, 1))) void",
                           threads);
    }
    // HIP's second bound counts waves, not blocks.
    const bool has_blocks = dialect == Dialect::Cuda && blocks > 0;
    return fmt::format("extern \"C\" __global__ void __launch_bounds__({}{})", threads,
                       has_blocks ? fmt::format(", {}", blocks) : "");
}

std::string spell(Dialect dialect, const ir::Inst& inst, Type from,
                  const std::vector<std::string>& operands) {
    const std::string& first = operands[0];
    if (inst.op == Op::Convert) return conversion(inst.type, from, first);
    if (inst.op == Op::Index) {
        const std::string floor = math_function(dialect, "floor", from);
        return conversion(Type::I32, from, fmt::format("{}({} + 0.25f)", floor, first));
    }
    if (inst.op == Op::Exponent) {
        return fmt::format("{0} != 0 && {0} - {0} == 0 ? {1}({0}) + 1 : 0", first,
                           math_function(dialect, "ilogb", from));
    }
    if (const std::string_view form = pattern(inst, from); !form.empty()) {
        return fmt::format(fmt::runtime(form), first, operands[1 % operands.size()],
                           operands.back());
    }
    const std::string_view name = library_name(inst.op);
    if (name.empty()) return "";
    return fmt::format("{}({})", math_function(dialect, name, inst.type),
                       fmt::join(operands, ", "));
}

std::string vector_type(ir::Scalar scalar, int count) {
    constexpr std::string_view kNames[] = {"char", "uchar", "short", "ushort",
                                           "int",  "uint",  "float", "double"};
    return fmt::format("{}{}", kNames[static_cast<int>(scalar)], count);
}

}  // namespace freshet::codegen::gpu
