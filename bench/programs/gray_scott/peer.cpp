// A plane for each chemical, with a loop for each Brook kernel; and then all three in one loop.
#include "../../common/loops.h"
#include "problem.h"

struct Pair {
    float *u, *v;
};

INLINE float laplacian(Cell c, const float* f) {
    return (c.at(f, -1) + c.at(f, 1)) + (c.at(f, 0, -1) + c.at(f, 0, 1)) - 4.0f * c.at(f);
}
INLINE float rate_of_u(float u, float v) { return FEED * (1.0f - u) - u * v * v; }
INLINE float rate_of_v(float u, float v) { return u * v * v - (FEED + KILL) * v; }

void step_in_three(Grid grid, Pair amount, Pair curve, Pair rate) {
    for_each_cell<1>(
        grid, KERNEL(Cell c) {
            c.at(curve.u) = laplacian(c, amount.u);
            c.at(curve.v) = laplacian(c, amount.v);
        });
    for_each(
        grid.cells(), KERNEL(int i) {
            const float u = amount.u[i], v = amount.v[i];
            rate.u[i] = rate_of_u(u, v);
            rate.v[i] = rate_of_v(u, v);
        });
    for_each(
        grid.cells(), KERNEL(int i) {
            amount.u[i] += 0.16f * curve.u[i] + rate.u[i];
            amount.v[i] += 0.08f * curve.v[i] + rate.v[i];
        });
}

void step_in_one(Grid grid, Pair amount, Pair next) {
    for_each_cell<1>(
        grid, KERNEL(Cell c) {
            const float u = c.at(amount.u), v = c.at(amount.v);
            c.at(next.u) = u + 0.16f * laplacian(c, amount.u) + rate_of_u(u, v);
            c.at(next.v) = v + 0.08f * laplacian(c, amount.v) + rate_of_v(u, v);
        });
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const Grid grid{problem.nx, problem.ny};
    const size_t cells = grid.cells();
    std::vector<float> u(cells), v(cells);
    for (size_t i = 0; i < cells; i++)
        u[i] = problem.amounts[2 * i], v[i] = problem.amounts[2 * i + 1];
    Pair amount{upload(u), upload(v)}, curve{zeros(cells), zeros(cells)},
        rate{zeros(cells), zeros(cells)};

    double start = now();
    for (int step = 0; step < problem.steps; step++) step_in_three(grid, amount, curve, rate);
    finish();
    const double taken = now() - start;
    u = download(amount.u, cells), v = download(amount.v, cells);
    for (size_t i = 0; i < cells; i++)
        problem.amounts[2 * i] = u[i], problem.amounts[2 * i + 1] = v[i];
    problem.report(taken);

    start = now();
    for (int step = 0; step < problem.steps; step++) {
        step_in_one(grid, amount, curve);
        std::swap(amount, curve);
    }
    finish();
    report_rate(now() - start, 1.0 * cells * problem.steps, "cell-steps", "fused by hand");
}
