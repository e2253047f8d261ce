// The inner loop is vectorised over a structure of arrays.
#include "../../common/openmp.h"
#include "problem.h"

using In = const float* __restrict;

static void attract(int count, In x, In y, In z, In mass, int i, float* pull) {
    const float xi = x[i], yi = y[i], zi = z[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < count; j++) {
        const float dx = x[j] - xi, dy = y[j] - yi, dz = z[j] - zi;
        const float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + Problem::kSoftening);
        const float strength = mass[j] * inverse * inverse * inverse;
        ax += dx * strength, ay += dy * strength, az += dz * strength;
    }
    pull[0] = ax, pull[1] = ay, pull[2] = az;
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const int count = problem.count;
    float *x = zeros(count), *y = zeros(count), *z = zeros(count), *mass = zeros(count);
    for (int i = 0; i < count; i++) {
        const float* body = &problem.bodies[4 * i];
        x[i] = body[0], y[i] = body[1], z[i] = body[2], mass[i] = body[3];
    }
    const double taken = time_passes(problem.passes, [=, pulls = problem.pulls.data()] {
#pragma omp parallel for schedule(static)
        for (int i = 0; i < count; i++) attract(count, x, y, z, mass, i, pulls + 3 * i);
    });
    problem.report(taken);
}
