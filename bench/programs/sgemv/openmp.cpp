#include "../../common/openmp.h"
#include "problem.h"

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const int rows = problem.rows, columns = problem.columns;
    float *matrix = upload(problem.matrix), *x = upload(problem.x), *y = problem.y.data();
    problem.report(time_passes(problem.passes, [=] {
#pragma omp parallel for schedule(static)
        for (int i = 0; i < rows; i++) {
            const float* row = matrix + size_t(i) * columns;
            float sum = 0.0f;
#pragma omp simd reduction(+ : sum) simdlen(32)
            for (int j = 0; j < columns; j++) sum += row[j] * x[j];
            y[i] = Problem::kAlpha * sum + Problem::kBeta * y[i];
        }
    }));
}
