// The same steps: in shared memory on a GPU, and between two small arrays on a CPU.
#include "../../common/loops.h"
#include "problem.h"

#ifdef __CUDACC__
__global__ void scan_group(const float* values, float* results) {
    __shared__ float sums[GROUP];
    const int i = threadIdx.x;
    float sum = values[blockIdx.x * GROUP + i];
    for (int distance = 1; distance < GROUP; distance *= 2) {
        sums[i] = sum;
        __syncthreads();
        if (i >= distance) sum += sums[i - distance];
        __syncthreads();
    }
    results[blockIdx.x * GROUP + i] = sum;
}

void scan(int count, const float* values, float* results) {
    scan_group<<<count / GROUP, GROUP, 0, STREAM>>>(values, results);
}
#else
void scan(int count, const float* values, float* results) {
#pragma omp parallel for schedule(static)
    for (int first = 0; first < count; first += GROUP) {
        float halves[2][GROUP];
        const float* from = values + first;
        for (int distance = 1, turn = 0; distance < GROUP; distance *= 2, turn ^= 1) {
            float* to = 2 * distance < GROUP ? halves[turn] : results + first;
            std::copy_n(from, distance, to);
#pragma omp simd
            for (int i = distance; i < GROUP; i++) to[i] = from[i] + from[i - distance];
            from = to;
        }
    }
}
#endif

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const float* values = upload(problem.values);
    float* sums = zeros(problem.count);
    const double taken = time_passes(problem.passes, [&] {
        scan(problem.count, values, sums);
        finish();
    });
    problem.values = download(sums, problem.count);
    problem.report(taken);
}
