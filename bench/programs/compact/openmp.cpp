#include "../../common/openmp.h"
#include "problem.h"

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    float *values = upload(problem.values), *kept = zeros(problem.count), *end = kept;
    const double taken = time_passes(problem.passes, [&] {
        end = std::copy_if(values, values + problem.count, kept,
                           [](float value) { return value > Problem::kThreshold; });
    });
    problem.kept.assign(kept, end);
    problem.report(taken, "std::copy_if");
}
