// In place, with a vector loop over each pair of runs. Short distances are compile-time constants,
// so that they vectorise too.
#include "../../common/openmp.h"
#include "problem.h"

template <int DISTANCE>
void exchange(int count, float* keys, int run, int given) {
    const int distance = DISTANCE ? DISTANCE : given;
    const int length = std::min(distance, 4096);
#pragma omp parallel for schedule(static)
    for (int pair = 0; pair < count / 2; pair += length) {
        const int first = 2 * pair - (pair & (distance - 1));
        float *low = keys + first, *high = low + distance;
        const bool rising = (first & run) == 0;
#pragma omp simd
        for (int i = 0; i < length; i++) {
            const float least = std::min(low[i], high[i]), most = std::max(low[i], high[i]);
            low[i] = rising ? least : most;
            high[i] = rising ? most : least;
        }
    }
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    float* keys = upload(problem.keys);
    const double taken = time_passes(problem.passes, [&] {
        for (int run = 2; run <= problem.count; run *= 2) {
            for (int distance = run / 2; distance > 0; distance /= 2) {
                const auto layer = distance == 1   ? exchange<1>
                                   : distance == 2 ? exchange<2>
                                   : distance == 4 ? exchange<4>
                                   : distance == 8 ? exchange<8>
                                                   : exchange<0>;
                layer(problem.count, keys, run, distance);
            }
        }
    });
    problem.keys = download(keys, problem.count);
    problem.report(taken);
}
