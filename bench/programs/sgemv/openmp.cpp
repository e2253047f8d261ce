#include "../../common/openmp.h"
#include "problem.h"

static float dot(int count, const float* __restrict a, const float* __restrict b) {
    float sum = 0.0f;
#pragma omp simd reduction(+ : sum) simdlen(32)
    for (int j = 0; j < count; j++) sum += a[j] * b[j];
    return sum;
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const int rows = problem.rows, columns = problem.columns;
    float *matrix = upload(problem.matrix), *x = upload(problem.x), *y = problem.y.data();
    problem.report(time_passes(problem.passes, [=] {
#pragma omp parallel for schedule(static)
        for (int i = 0; i < rows; i++) {
            const float sum = dot(columns, matrix + size_t(i) * columns, x);
            y[i] = Problem::kAlpha * sum + Problem::kBeta * y[i];
        }
    }));
}
