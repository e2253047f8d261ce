// Six cheap element-wise kernels through temporaries, then a sum, on 2^27 elements:
// one kernel each plus CUB, and fused by hand with the temporaries dropped or still stored.
//
// usage: polynomial 134217728 passes

#include <cub/cub.cuh>
#include "../../common/cuda.cuh"

constexpr int COUNT = 1 << 27, THREADS = 256, BLOCKS = COUNT / 4 / THREADS, FUSED_BLOCKS = 8192;

template <int STAGE>
__device__ float stage(float t, float x, float y) {
    switch (STAGE) {
        case 0: return 1.5f * x + y;
        case 1: return t * t;
        case 2: return t - x;
        case 3: return fmaxf(t, 0.25f);
        case 4: return t * y;
        default: return 0.5f * t + 1.0f;
    }
}

// Loads that a stage does not use are removed by the compiler.
template <int STAGE>
__global__ void single(const float* __restrict__ t, const float* __restrict__ x,
                       const float* __restrict__ y, float* __restrict__ result) {
    int i = (blockIdx.x * THREADS + threadIdx.x) * 4;
    auto vt = load<4>(t + i), vx = load<4>(x + i), vy = load<4>(y + i);
    for (int j = 0; j < 4; j++) vt[j] = stage<STAGE>(vt[j], vx[j], vy[j]);
    store(result + i, vt);
}

template <int STAGE, bool STORE>
__device__ void apply(Cells<4>& t, Cells<4> x, Cells<4> y, float* temporaries) {
    for (int j = 0; j < 4; j++) t[j] = stage<STAGE>(t[j], x[j], y[j]);
    if (STORE) store(temporaries + (size_t)STAGE * COUNT, t);
    if constexpr (STAGE < 5) apply<STAGE + 1, STORE>(t, x, y, temporaries);
}

template <bool STORE>
__global__ void fused(const float* __restrict__ x, const float* __restrict__ y,
                      float* __restrict__ temporaries, float* __restrict__ partial) {
    constexpr int TRIPS = BLOCKS / FUSED_BLOCKS;
    float sum = 0.0f;
#pragma unroll 4
    for (int k = 0; k < TRIPS; k++) {
        int i = ((blockIdx.x * TRIPS + k) * THREADS + threadIdx.x) * 4;
        Cells<4> t{};
        apply<0, STORE>(t, load<4>(x + i), load<4>(y + i), temporaries + i);
        sum += (t[0] + t[1]) + (t[2] + t[3]);
    }
    sum = cub::BlockReduce<float, THREADS>().Sum(sum);
    if (threadIdx.x == 0) partial[blockIdx.x] = sum;
}

int main(int argc, char** argv) {
    const int passes = argument(argc, argv, 2, 10);
    if (argument(argc, argv, 1, COUNT) != COUNT)
        return fprintf(stderr, "the count must be %d\n", COUNT), 2;
    float *x = upload(noise(COUNT)), *y = upload(noise(COUNT, 777u));
    float *t = zeros(6 * (size_t)COUNT), *partial = zeros(FUSED_BLOCKS), *total = zeros(1),
          *scratch = zeros(1 << 20);
    auto sum = [&](const float* values, int count) {
        size_t bytes = 4 << 20;
        CHECK(cub::DeviceReduce::Sum(scratch, bytes, values, total, count, STREAM));
    };
    auto report = [&](const char* name, auto work) {
        float result = 0.0f;
        const double taken = time_passes(passes, [&] {
            work();
            result = download(total, 1)[0];
        });
        printf("mean %.4e\n", result / COUNT);
        report_rate(taken, 1.0 * COUNT * passes, "elements", name);
    };
    report("", [&] {
        const float* previous = x;
        float* next = t;
        for (auto kernel : {single<0>, single<1>, single<2>, single<3>, single<4>, single<5>}) {
            kernel<<<BLOCKS, THREADS, 0, STREAM>>>(previous, x, y, next);
            previous = next;
            next += COUNT;
        }
        sum(previous, COUNT);
    });
    report("fused, temporaries stored", [&] {
        fused<true><<<FUSED_BLOCKS, THREADS, 0, STREAM>>>(x, y, t, partial);
        sum(partial, FUSED_BLOCKS);
    });
    report("fused", [&] {
        fused<false><<<FUSED_BLOCKS, THREADS, 0, STREAM>>>(x, y, t, partial);
        sum(partial, FUSED_BLOCKS);
    });
}
