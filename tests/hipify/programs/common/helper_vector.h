// Arithmetic on vector types, which CUDA leaves to the program.
#ifndef HELPER_VECTOR_H
#define HELPER_VECTOR_H

#include "cuda_runtime.h"

#ifdef __CUDACC__
#define ANYWHERE inline __host__ __device__
#else
#define ANYWHERE inline
#endif

ANYWHERE float3 operator-(float3 a, float3 b) {
    return make_float3(a.x - b.x, a.y - b.y, a.z - b.z);
}

ANYWHERE float3 operator*(float3 a, float b) { return make_float3(a.x * b, a.y * b, a.z * b); }

ANYWHERE float3 operator*(float3 a, float3 b) {
    return make_float3(a.x * b.x, a.y * b.y, a.z * b.z);
}

ANYWHERE void operator+=(float3& a, float3 b) {
    a.x += b.x;
    a.y += b.y;
    a.z += b.z;
}

ANYWHERE float inverseRoot(float x) {
#ifdef __CUDA_ARCH__
    return rsqrtf(x);
#else
    return 1.0f / sqrtf(x);
#endif
}

#endif
