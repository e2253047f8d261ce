// Each step overwrites the older of two fields.
#include "../../common/loops.h"
#include "problem.h"

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const Grid grid{problem.nx, problem.ny, problem.nz};
    float *u = upload(problem.pressure), *other = upload(problem.pressure);
    const float* stiffness = upload(problem.stiffness);

    const double start = now();
    for (int step = 0; step < problem.steps; step++) {
        for_each_cell<1>(
            grid, KERNEL(Cell c) {
                const float centre = c.at(u);
                const float around = (c.at(u, -1) + c.at(u, 1)) + (c.at(u, 0, -1) + c.at(u, 0, 1)) +
                                     (c.at(u, 0, 0, -1) + c.at(u, 0, 0, 1));
                c.at(other) =
                    2.0f * centre - c.at(other) + c.at(stiffness) * (around - 6.0f * centre);
            });
        std::swap(u, other);
    }
    finish();
    const double taken = now() - start;

    problem.pressure = download(u, grid.cells());
    problem.report(taken);
}
