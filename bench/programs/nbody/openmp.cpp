// The inner loop is vectorised over a structure of arrays.
#include "../../common/openmp.h"
#include "problem.h"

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
        for (int i = 0; i < count; i++) {
            float ax = 0.0f, ay = 0.0f, az = 0.0f;
#pragma omp simd reduction(+ : ax, ay, az)
            for (int j = 0; j < count; j++) {
                const float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
                const float inverse =
                    1.0f / sqrtf(dx * dx + dy * dy + dz * dz + Problem::kSoftening);
                const float strength = mass[j] * inverse * inverse * inverse;
                ax += dx * strength, ay += dy * strength, az += dz * strength;
            }
            pulls[3 * i] = ax, pulls[3 * i + 1] = ay, pulls[3 * i + 2] = az;
        }
    });
    problem.report(taken);
}
