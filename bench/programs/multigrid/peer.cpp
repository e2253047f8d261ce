// A loop for each Brook kernel, but one for the norm, on grids that are allocated beforehand.
#include "../../common/loops.h"
#include "problem.h"

struct Level {
    Grid grid;
    float screening;
    float *u, *f, *scratch;
};

INLINE float defect(Cell c, const float* u, const Level& level) {
    const float around = (c.at(u, -1) + c.at(u, 1)) + (c.at(u, 0, -1) + c.at(u, 0, 1));
    return c.at(level.f) + around - (4.0f + level.screening) * c.at(u);
}

void smooth(Level level) {
    const float weight = 0.8f / (4.0f + level.screening);
    for (int sweep = 0; sweep < Problem::kSweeps; sweep++, std::swap(level.u, level.scratch)) {
        for_each_cell<1>(
            level.grid, KERNEL(Cell c) {
                c.at(level.scratch) = c.at(level.u) + weight * defect(c, level.u, level);
            });
    }
}

void residual(Level level) {
    for_each_cell<1>(
        level.grid, KERNEL(Cell c) { c.at(level.scratch) = defect(c, level.u, level); });
}

void cycle(const Level* levels) {
    const Level fine = levels[0];
    const int n = fine.grid.nx;
    smooth(fine);
    if (n > Problem::kCoarsest) {
        const Level coarse = levels[1];
        residual(fine);
        for_each_cell<0>(
            coarse.grid, KERNEL(Cell c) {
                const float* r = fine.scratch + 2 * c.y * n;
                c.at(coarse.f) =
                    (r[2 * c.x] + r[2 * c.x + 1]) + (r[n + 2 * c.x] + r[n + 2 * c.x + 1]);
                c.at(coarse.u) = 0.0f;
            });
        cycle(levels + 1);
        for_each_cell<0>(
            Grid{n / 2, n}, KERNEL(Cell c) {
                float* u = fine.u + c.y * n;
                const float correction = (coarse.u + c.y / 2 * c.grid.nx)[c.x];
                u[2 * c.x] += correction;
                u[2 * c.x + 1] += correction;
            });
    }
    smooth(fine);
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    std::vector<Level> levels;
    float screening = Problem::kScreening;
    for (int n = problem.n; n >= Problem::kCoarsest; n /= 2, screening *= 4.0f)
        levels.push_back({{n, n},
                          screening,
                          zeros(n * n),
                          n == problem.n ? upload(problem.source) : zeros(n * n),
                          zeros(n * n)});
    const Level top = levels[0];

    const double start = now();
    for (int k = 0; k < problem.cycles; k++) {
        cycle(levels.data());
        residual(top);
        problem.residuals.push_back(sum_of(
            top.grid.cells(), KERNEL(int i) { return top.scratch[i] * top.scratch[i]; }));
    }
    const double taken = now() - start;

    problem.solution = download(top.u, top.grid.cells());
    problem.report(taken);
}
