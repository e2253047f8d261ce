// Mandelbrot membership after 40 unrolled iterations.
// The OpenMP peer of mandelbrot.br: one parallel loop nest per Brook kernel.
//
// usage: mandelbrot [nx, a multiple of 4] [ny] [passes]

#include "../../common/openmp.h"

#ifdef WITH_ISPC  // the same host around the inner loops of loops.ispc
#include "loops_ispc.h"
using namespace ispc;
#else
// Several vectors of pixels advance together, which hides the latency of the
// dependency chain; a plain `omp simd` loop over pixels is much slower.
template <int GROUP>
static inline void membership(const float* __restrict re, const float* __restrict im, float pan,
                              float* __restrict inside) {
    float cx[GROUP], x[GROUP], y[GROUP];
    for (int i = 0; i < GROUP; i++) {
        x[i] = cx[i] = re[i] + pan;
        y[i] = im[i];
    }
    for (int trip = 0; trip < 40; trip++) {
        for (int i = 0; i < GROUP; i++) {
            const float next = x[i] * x[i] - y[i] * y[i] + cx[i];
            y[i] = 2.0f * x[i] * y[i] + im[i];
            x[i] = next;
        }
    }
    for (int i = 0; i < GROUP; i++) inside[i] = x[i] * x[i] + y[i] * y[i] < 4.0f ? 1.0f : 0.0f;
}

static void membership_row(int nx, const float* re, const float* im, float pan, float* inside) {
    int i = 0;
    for (; i + 32 <= nx; i += 32) membership<32>(re + i, im + i, pan, inside + i);
    for (; i < nx; i++) membership<1>(re + i, im + i, pan, inside + i);
}
#endif

int main(int argc, char** argv) {
    int nx = argc > 1 ? atoi(argv[1]) : 200;
    int ny = argc > 2 ? atoi(argv[2]) : 160;
    int passes = argc > 3 ? atoi(argv[3]) : 1;
    const size_t cells = size_t(nx) * ny;
    float *re = zeros(cells), *im = zeros(cells), *inside = zeros(cells);
    for (int y = 0; y < ny; y++) {
        for (int x = 0; x < nx; x++) {
            re[size_t(y) * nx + x] = -2.25f + 3.0f * x / nx;
            im[size_t(y) * nx + x] = -1.25f + 2.5f * y / ny;
        }
    }

    const double start = now();
    for (int pass = 0; pass < passes; pass++) {
#pragma omp parallel for schedule(static)
        for (int y = 0; y < ny; y++) {
            const size_t row = size_t(y) * nx;
            membership_row(nx, re + row, im + row, 0.001f * pass, inside + row);
        }
    }
    const double seconds = now() - start;

    double total = 0.0;
    for (size_t n = 0; n < cells; n++) total += inside[n];
    printf("fraction inside %.2e\n", total / cells);
    report_rate(seconds, 1.0 * cells * passes, "pixels");
    return 0;
}
