// In place, on a structure of arrays.
#include "../../common/loops.h"
#include "problem.h"

struct Planes {
    float* of[7];
};

void move(int count, Planes p) {
    for_each(
        count - 2 * Problem::kFixed, KERNEL(int moving) {
            const int i = moving + Problem::kFixed;
            const float drag = p.of[6][i];
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++) {
                const float position = p.of[k][i];
                float velocity = p.of[3 + k][i];
                velocity -= Problem::kStep * (drag * velocity + (k == 1 ? 9.8f : 0.0f));
                if (k == 1 && position < 0.0f) velocity = fabsf(velocity);
                p.of[3 + k][i] = velocity;
                p.of[k][i] = position + Problem::kStep * velocity;
            }
        });
    finish();
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const size_t count = problem.count;
    std::vector<float> plane(count);
    Planes planes;
    for (int k = 0; k < 7; k++) {
        for (size_t i = 0; i < count; i++) plane[i] = problem.particles[7 * i + k];
        planes.of[k] = upload(plane);
    }
    const double taken = time_passes(problem.steps, [&] { move(count, planes); });
    for (int k = 0; k < 7; k++) {
        plane = download(planes.of[k], count);
        for (size_t i = 0; i < count; i++) problem.particles[7 * i + k] = plane[i];
    }
    problem.report(taken);
}
