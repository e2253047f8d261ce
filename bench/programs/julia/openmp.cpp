// Julia set by escape time.
// The OpenMP peer of julia.br: one parallel loop nest per Brook kernel.
//
// usage: julia [nx] [ny] [max_iterations] [passes]

#include "../../common/openmp.h"

#ifdef WITH_ISPC  // the same host around the inner loops of loops.ispc
#include "loops_ispc.h"
using namespace ispc;
#else
// Compilers do not vectorize across a data-dependent loop, so the loops are
// interchanged by hand: a group of pixels iterates until all have escaped.
static void escape_row(int nx, float left, float pitch, float y0, float cx, float cy, float most,
                       float* __restrict count) {
    constexpr int GROUP = 32;
    for (int first = 0; first < nx; first += GROUP) {
        float x[GROUP], y[GROUP];
        int n[GROUP];
        for (int i = 0; i < GROUP; i++) {
            x[i] = left + pitch * float(first + i);
            y[i] = y0;
            n[i] = 0;
        }
        // An orbit that has left the circle never returns, so it needs no mask.
        for (int trip = 0, running = 1; running && trip < most; trip++) {
            running = 0;
#pragma GCC unroll 4
            for (int i = 0; i < GROUP; i++) {
                const int inside = -(x[i] * x[i] + y[i] * y[i] < 4.0f);
                const float next = x[i] * x[i] - y[i] * y[i] + cx;
                y[i] = 2.0f * x[i] * y[i] + cy;
                x[i] = next;
                n[i] -= inside;
                running |= inside;
            }
        }
        for (int i = 0; i < std::min(GROUP, nx - first); i++) count[first + i] = float(n[i]);
    }
}
#endif

int main(int argc, char** argv) {
    int nx = argc > 1 ? atoi(argv[1]) : 200;
    int ny = argc > 2 ? atoi(argv[2]) : 160;
    int most = argc > 3 ? atoi(argv[3]) : 64;
    int passes = argc > 4 ? atoi(argv[4]) : 1;
    const size_t cells = size_t(nx) * ny;
    float* counts = zeros(cells);

    const double start = now();
    for (int pass = 0; pass < passes; pass++) {
#pragma omp parallel for schedule(dynamic, 4)
        for (int y = 0; y < ny; y++)
            escape_row(nx, -1.6f, 3.2f / nx, -1.0f + 2.0f / ny * y, -0.8f, 0.156f + 0.0001f * pass,
                       float(most), counts + size_t(y) * nx);
    }
    const double seconds = now() - start;

    double total = 0.0;
    for (size_t n = 0; n < cells; n++) total += counts[n];
    printf("mean iterations %.2e\n", total / cells);
    report_rate(seconds, 1.0 * cells * passes, "pixels");
    return 0;
}
