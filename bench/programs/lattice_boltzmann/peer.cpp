// A loop for each Brook kernel; and, as specialists write it, each propagation fused by hand with
// the next collision.
#include "../../common/loops.h"
#include "problem.h"

struct Planes {
    float* f[9];
};

INLINE constexpr int east(int k) {
    return k == 1 || k == 5 || k == 8 ? 1 : k == 3 || k == 6 || k == 7 ? -1 : 0;
}
INLINE constexpr int north(int k) {
    return k == 2 || k == 5 || k == 6 ? 1 : k == 4 || k == 7 || k == 8 ? -1 : 0;
}
INLINE constexpr int opposite(int k) { return k == 0 ? 0 : ((k - 1) ^ 2) + 1; }

template <bool PULL>
void collide(Grid grid, Planes from, const float* solid, Planes to) {
    for_each_cell<PULL>(
        grid, KERNEL(Cell c) {
            float f[9], density = 0.0f;
#pragma GCC unroll 9
            for (int k = 0; k < 9; k++) {
                f[k] = c.periodic(from.f[k], -PULL * east(k), -PULL * north(k));
                density += f[k];
            }
            const float inverse = 1.0f / density;
            const float ux = (f[1] - f[3] + f[5] - f[6] - f[7] + f[8]) * inverse;
            const float uy = (f[2] - f[4] + f[5] + f[6] - f[7] - f[8]) * inverse;
            const float base = 1.0f - 1.5f * (ux * ux + uy * uy);
            const float along[9] = {0.0f, ux, uy, -ux, -uy, ux + uy, uy - ux, -ux - uy, ux - uy};
            const bool is_solid = c.at(solid) > 0.0f;
#pragma GCC unroll 9
            for (int k = 0; k < 9; k++) {
                const float weight = k == 0 ? 4.0f / 9 : k < 5 ? 1.0f / 9 : 1.0f / 36;
                const float settled =
                    density * weight * (base + along[k] * (3.0f + 4.5f * along[k]));
                const float relaxed = f[k] + Problem::kRelaxation * (settled - f[k]);
                c.at(to.f[k]) = is_solid ? f[opposite(k)] : relaxed;
            }
        });
}

void propagate(Grid grid, Planes from, Planes to) {
    for_each_cell<1>(
        grid, KERNEL(Cell c) {
#pragma GCC unroll 8
            for (int k = 1; k < 9; k++) c.at(to.f[k]) = c.periodic(from.f[k], -east(k), -north(k));
        });
}

void simulate(Problem problem, bool is_fused) {
    const Grid grid{problem.nx, problem.ny};
    const float* solid = upload(problem.solid);
    Planes a, b;
    for (int k = 0; k < 9; k++)
        a.f[k] = upload(problem.f[k]), b.f[k] = k == 0 ? a.f[0] : zeros(grid.cells());

    const double start = now();
    for (int step = 0; step < problem.steps; step++) {
        is_fused&& step > 0 ? collide<true>(grid, a, solid, b) : collide<false>(grid, a, solid, a);
        if (is_fused && step > 0) std::swap(a, b);
        if (is_fused && step + 1 < problem.steps) continue;
        propagate(grid, a, b);
        std::swap(a, b);
    }
    finish();
    const double taken = now() - start;

    for (int k = 0; k < 9; k++) problem.f[k] = download(a.f[k], grid.cells());
    problem.report(taken, is_fused ? "fused by hand" : "");
}

int main(int argc, char** argv) {
    const Problem problem(argc, argv);
    simulate(problem, false);
    simulate(problem, true);
}
