// The BLAS form: a product, two dots and three updates in place.
#include "../../common/loops.h"
#include "problem.h"

float inner_product(int count, const float* a, const float* b) {
    return sum_of(
        count, KERNEL(int i) { return a[i] * b[i]; });
}

void axpy(int count, float a, const float* x, const float* y, float* result) {
    for_each(
        count, KERNEL(int i) { result[i] = a * x[i] + y[i]; });
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const Grid grid{problem.nx, problem.ny};
    const int count = grid.cells();
    const float* diagonal = upload(problem.diagonal);
    float *x = zeros(count), *r = upload(problem.source), *p = upload(problem.source),
          *q = zeros(count);

    const double start = now();
    float rr = inner_product(count, r, r);
    for (int k = 0; k < problem.iterations; k++) {
        for_each_cell<1>(
            grid, KERNEL(Cell c) {
                c.at(q) = c.at(diagonal) * c.at(p) -
                          ((c.at(p, -1) + c.at(p, 1)) + (c.at(p, 0, -1) + c.at(p, 0, 1)));
            });
        const float alpha = rr / inner_product(count, p, q);
        axpy(count, alpha, p, x, x);
        axpy(count, -alpha, q, r, r);
        const float next_rr = inner_product(count, r, r);
        axpy(count, next_rr / rr, p, r, p);
        problem.residuals.push_back(rr = next_rr);
    }
    finish();
    const double taken = now() - start;

    problem.solution = download(x, count);
    problem.report(taken);
}
