#include <cub/cub.cuh>

#include "../../common/cuda.cuh"
#include "problem.h"

struct IsKept {
    __device__ bool operator()(float value) const { return value > Problem::kThreshold; }
};

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    float *values = upload(problem.values), *kept = zeros(problem.count);
    int *found = zeros<int>(1), count = 0;
    size_t bytes = 0;
    const auto select = [&](void* scratch) {
        CHECK(cub::DeviceSelect::If(scratch, bytes, values, kept, found, problem.count, IsKept(),
                                    STREAM));
    };
    select(nullptr);
    char* scratch = zeros<char>(bytes);
    const double taken = time_passes(problem.passes, [&] {
        select(scratch);
        count = download(found, 1)[0];
    });
    problem.kept = download(kept, count);
    problem.report(taken, "CUB");
}
