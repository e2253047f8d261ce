// Heat diffusion: a 5-point Jacobi stencil with clamped edges.
// The OpenMP peer of heat.br: one parallel loop nest per Brook kernel.
//
// usage: heat [nx] [ny] [steps]

#include "../../common/openmp.h"

#ifdef WITH_ISPC  // the same host around the inner loops of loops.ispc
#include "loops_ispc.h"
using namespace ispc;
#else
static void diffuse_row(int nx, const float* __restrict below, const float* __restrict row,
                        const float* __restrict above, float rate, float* __restrict next) {
    auto cell = [=](int left, int x, int right) {
        float around = (row[left] + row[right]) + (below[x] + above[x]);
        next[x] = row[x] + rate * (around - 4.0f * row[x]);
    };
    // Eight cells are peeled on the left so that the main loop's stores are aligned.
    const int head = std::min(8, nx - 1);
    for (int x = 0; x < head; x++) cell(std::max(x - 1, 0), x, x + 1);
#pragma omp simd
    for (int x = head; x < nx - 1; x++) cell(x - 1, x, x + 1);
    cell(std::max(nx - 2, 0), nx - 1, nx - 1);
}
#endif

static void diffuse(int nx, int ny, const float* u, float rate, float* next) {
#pragma omp parallel for schedule(static)
    for (int y = 0; y < ny; y++) {
        const size_t row = size_t(y) * nx;
        diffuse_row(nx, u + (y > 0 ? row - nx : row), u + row, u + (y < ny - 1 ? row + nx : row),
                    rate, next + row);
    }
}

int main(int argc, char** argv) {
    int nx = argc > 1 ? atoi(argv[1]) : 200;
    int ny = argc > 2 ? atoi(argv[2]) : 160;
    int steps = argc > 3 ? atoi(argv[3]) : 40;
    const size_t cells = size_t(nx) * ny;
    float *u = zeros(cells), *v = zeros(cells);
    unsigned seed = 12345u;
    for (size_t n = 0; n < cells; n++) u[n] = uniform(&seed);

    const double start = now();
    for (int step = 2; step <= steps; step += 2) {
        diffuse(nx, ny, u, 0.2f, v);
        diffuse(nx, ny, v, 0.2f, u);
    }
    const float observed = u[size_t(ny / 2) * nx + nx / 2];
    const double seconds = now() - start;

    double spread = 0.0;
    for (size_t n = 0; n < cells; n++) spread += (u[n] - 0.5) * (u[n] - 0.5);
    printf("centre %.4e\n", observed);
    printf("sum of (u - 0.5)^2 %.4e\n", spread);
    report_rate(seconds, 1.0 * cells * steps, "cell-steps");
    return 0;
}
