// A thread for each body, with the card's approximate reciprocal square root. The first form reads
// the other bodies as the Brook kernel does; the second stages them in shared memory.
#include "../../common/cuda.cuh"
#include "problem.h"

constexpr int kThreads = 256;

template <bool STAGED>
__global__ void attract(int count, const float4* __restrict__ bodies, float3* __restrict__ pulls) {
    __shared__ float4 tile[kThreads];
    const int i = blockIdx.x * kThreads + threadIdx.x;
    const float4 body = bodies[min(i, count - 1)];
    float3 pull{};
    const auto add = [&](float4 other) {
        const float dx = other.x - body.x, dy = other.y - body.y, dz = other.z - body.z;
        const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + Problem::kSoftening);
        const float strength = other.w * inverse * inverse * inverse;
        pull.x += dx * strength, pull.y += dy * strength, pull.z += dz * strength;
    };
    for (int first = 0; STAGED && first < count; first += kThreads) {
        tile[threadIdx.x] = first + threadIdx.x < count ? bodies[first + threadIdx.x] : float4{};
        __syncthreads();
#pragma unroll 8
        for (int j = 0; j < kThreads; j++) add(tile[j]);
        __syncthreads();
    }
#pragma unroll 8
    for (int j = 0; !STAGED && j < count; j++) add(bodies[j]);
    if (i < count) pulls[i] = pull;
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    float *bodies = upload(problem.bodies), *pulls = upload(problem.pulls);
    for (const bool staged : {false, true}) {
        const double taken = time_passes(problem.passes, [&] {
            (staged ? attract<true>
                    : attract<false>)<<<blocks(problem.count, kThreads), kThreads, 0, STREAM>>>(
                problem.count, (const float4*)bodies, (float3*)pulls);
            finish();
        });
        problem.pulls = download(pulls, problem.pulls.size());
        problem.report(taken, staged ? "shared memory" : "");
    }
}
