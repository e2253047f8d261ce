// In place, with a thread for each pair.
#include "../../common/cuda.cuh"
#include "problem.h"

__global__ void exchange(int count, float* keys, int run, int distance) {
    const int pair = blockIdx.x * blockDim.x + threadIdx.x, i = 2 * pair - (pair & (distance - 1));
    if (i >= count) return;
    const float least = fminf(keys[i], keys[i + distance]),
                most = fmaxf(keys[i], keys[i + distance]);
    keys[i] = i & run ? most : least;
    keys[i + distance] = i & run ? least : most;
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const int count = problem.count;
    float* keys = upload(problem.keys);
    const double taken = time_passes(problem.passes, [&] {
        for (int run = 2; run <= count; run *= 2) {
            for (int distance = run / 2; distance > 0; distance /= 2)
                exchange<<<blocks(count / 2, 256), 256, 0, STREAM>>>(count, keys, run, distance);
        }
        finish();
    });
    problem.keys = download(keys, count);
    problem.report(taken);
}
