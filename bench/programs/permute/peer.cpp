// It knows that no two values go to one place, which Freshet must find out.
#include "../../common/loops.h"
#include "problem.h"

void turn(int count, int* places) {
    for_each(
        count, KERNEL(int i) { places[i] = places[i] + 1 < count ? places[i] + 1 : 0; });
}

void place(int count, const float* values, const int* places, float* moved) {
    for_each(
        count, KERNEL(int i) { moved[places[i]] = values[i]; });
    finish();
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const float* values = upload(problem.values);
    int* places = upload(problem.places);
    float* moved = zeros(problem.count);
    const double taken = time_passes(problem.passes, [&] {
        if (problem.is_fresh) turn(problem.count, places);
        place(problem.count, values, places, moved);
    });
    problem.values = download(moved, problem.count);
    problem.report(taken);
}
