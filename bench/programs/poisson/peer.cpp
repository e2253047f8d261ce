// A loop for the inside, and one for both rows.
#include "../../common/loops.h"
#include "problem.h"

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const int nx = problem.nx, ny = problem.ny;
    float *u = upload(problem.potential), *next = upload(problem.potential);
    const float* charge = upload(problem.charge);

    const double start = now();
    for (int sweep = 0; sweep < problem.sweeps; sweep++) {
        for_each_cell<0>(
            Grid{nx - 2, ny - 2}, KERNEL(Cell c) {
                const long i = long(c.y + 1) * nx + c.x + 1;
                next[i] = 0.25f * ((u[i - 1] + u[i + 1]) + (u[i - nx] + u[i + nx]) + charge[i]);
            });
        float* bottom = next + long(ny - 1) * nx;
        for_each(
            nx, KERNEL(int x) {
                next[x] = next[x + nx];
                bottom[x] = bottom[x - nx];
            });
        std::swap(u, next);
    }
    finish();
    const double taken = now() - start;

    problem.potential = download(u, problem.potential.size());
    problem.report(taken);
}
