// 2-D FDTD (TMz) with a CPML absorbing boundary. Fields are updated in place, as a
// C++ programmer would, and denormals are flushed to zero (-DKEEP_DENORMALS keeps them).
// The OpenMP peer of fdtd.br: one parallel loop nest per Brook kernel.
//
// usage: fdtd [nx] [ny] [steps] [probe_every] [vacuum|lens|rough]

#include "../../common/openmp.h"
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#ifdef WITH_ISPC  // the same host around the inner loops of loops.ispc
#include "loops_ispc.h"
using namespace ispc;
#else
using In = const float* __restrict;
using InOut = float* __restrict;

static void update_h_row(int nx, In Ez, In Ez_up, In Chxh, In Chxe, In Chyh, In Chye, In kx, In bx,
                         In cx, float ky, float by, float cy, InOut Hx, InOut Hy, InOut psiHxy,
                         InOut psiHyx) {
    auto cell = [=](int x, int right) {
        const float dx = Ez[right] - Ez[x], dy = Ez_up[x] - Ez[x];
        const float pxy = by * psiHxy[x] + cy * dy;
        const float pyx = bx[x] * psiHyx[x] + cx[x] * dx;
        psiHxy[x] = pxy;
        psiHyx[x] = pyx;
        Hx[x] = Chxh[x] * Hx[x] - Chxe[x] * (ky * dy + pxy);
        Hy[x] = Chyh[x] * Hy[x] + Chye[x] * (kx[x] * dx + pyx);
    };
#pragma omp simd
    for (int x = 0; x < nx - 1; x++) cell(x, x + 1);
    cell(nx - 1, nx - 1);
}

static void update_e_row(int nx, In Hx, In Hx_down, In Hy, In Ceze, In Cezh, In Cs, float source,
                         In kx, In bx, In cx, float ky, float by, float cy, InOut Ez, InOut psiEzx,
                         InOut psiEzy) {
    auto cell = [=](int x, int left) {
        const float dx = Hy[x] - Hy[left], dy = Hx[x] - Hx_down[x];
        const float pzx = bx[x] * psiEzx[x] + cx[x] * dx;
        const float pzy = by * psiEzy[x] + cy * dy;
        psiEzx[x] = pzx;
        psiEzy[x] = pzy;
        Ez[x] = Ceze[x] * Ez[x] + Cezh[x] * (kx[x] * dx + pzx - ky * dy - pzy) + Cs[x] * source;
    };
    // Eight cells are peeled on the left so that the main loop's stores are aligned.
    const int head = std::min(8, nx);
    for (int x = 0; x < head; x++) cell(x, std::max(x - 1, 0));
#pragma omp simd
    for (int x = head; x < nx; x++) cell(x, x - 1);
}
#endif

constexpr int PML = 10;
constexpr float COURANT = 0.7f;

// One axis of the absorber: 1/kappa and the two recursion coefficients.
// `shift` is 0 for E nodes and 0.5 for H nodes.
static void cpml_profile(int n, float shift, float* k, float* b, float* c) {
    for (int i = 0; i < n; i++) {
        float x = i + shift;
        float depth = fmaxf(PML - x, x - (n - 1 - PML)) / PML;
        k[i] = 1.0f;
        b[i] = 0.0f;
        c[i] = 0.0f;
        if (depth > 0.0f) {
            float graded = depth * depth * depth;
            float sigma = 3.2f * graded;
            float kappa = 1.0f + 2.0f * graded;
            float alpha = 0.02f * fmaxf(1.0f - depth, 0.0f);
            k[i] = 1.0f / kappa;
            b[i] = expf(-(sigma / kappa + alpha) * COURANT);
            c[i] = sigma * (b[i] - 1.0f) / (sigma * kappa + kappa * kappa * alpha);
        }
    }
}

static float pulse(int step) {
    float t = (step - 40.0f) / 12.0f;
    return -t * expf(-t * t);
}

struct Profile {
    float *k, *b, *c;
    Profile(int n, float shift) : k(zeros(3 * size_t(n))), b(k + n), c(b + n) {
        cpml_profile(n, shift, k, b, c);
    }
};

int main(int argc, char** argv) {
    const int nx = argc > 1 ? atoi(argv[1]) : 200;
    const int ny = argc > 2 ? atoi(argv[2]) : 160;
    const int steps = argc > 3 ? atoi(argv[3]) : 300;
    const int probe_every = argc > 4 ? atoi(argv[4]) : 20;
    const char* scene = argc > 5 ? argv[5] : "lens";
    const bool rough = strcmp(scene, "rough") == 0, lens = strcmp(scene, "lens") == 0;
    const size_t cells = size_t(nx) * ny;
    float *Ez = zeros(cells), *Hx = zeros(cells), *Hy = zeros(cells);
    float *Ceze = zeros(cells), *Cezh = zeros(cells), *Cs = zeros(cells);
    float *Chxh = zeros(cells), *Chxe = zeros(cells);
    float *Chyh = zeros(cells), *Chye = zeros(cells);
    float *psiEzx = zeros(cells), *psiEzy = zeros(cells);
    float *psiHxy = zeros(cells), *psiHyx = zeros(cells);
    const Profile ex(nx, 0.0f), hx(nx, 0.5f), ey(ny, 0.0f), hy(ny, 0.5f);

    unsigned seed = 12345u;
    for (int y = 0; y < ny; y++) {
        for (int x = 0; x < nx; x++) {
            const float rx = x - 0.62f * nx, ry = y - 0.5f * ny;
            const bool wall = x == 0 || y == 0 || x == nx - 1 || y == ny - 1;
            const size_t n = size_t(y) * nx + x;
            float eps = 1.0f, mu = 1.0f, loss = 0.0f;
            if (lens && rx * rx + ry * ry < 0.03f * ny * ny) eps = 2.25f;
            if (rough) {
                eps = 1.0f + uniform(&seed);
                mu = 1.0f + 0.25f * (2.0f - eps);
                loss = 1e-4f * eps;
                Ez[n] = wall ? 0.0f : eps - 1.5f;
            }
            Ceze[n] = wall ? 0.0f : (1.0f - loss) / (1.0f + loss);
            Cezh[n] = wall ? 0.0f : COURANT / (eps * (1.0f + loss));
            Chxh[n] = Chyh[n] = (1.0f - loss) / (1.0f + loss);
            Chxe[n] = Chye[n] = COURANT / (mu * (1.0f + loss));
        }
    }
    Cs[size_t(ny / 2) * nx + nx / 4] = 1.0f;
    const size_t where = size_t(std::min(ny / 2 + 7, ny - 1)) * nx + std::min(nx / 4 + 20, nx - 1);

    const double start = now();
#pragma omp parallel
    {
#if defined(__SSE__) && !defined(KEEP_DENORMALS)
        _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
        for (int step = 1; step <= steps / 2 * 2; step++) {
            const float source = pulse(step);
#pragma omp for schedule(static)
            for (int y = 0; y < ny; y++) {
                const size_t n = size_t(y) * nx, up = y < ny - 1 ? n + nx : n;
                update_h_row(nx, Ez + n, Ez + up, Chxh + n, Chxe + n, Chyh + n, Chye + n, hx.k,
                             hx.b, hx.c, hy.k[y], hy.b[y], hy.c[y], Hx + n, Hy + n, psiHxy + n,
                             psiHyx + n);
            }
#pragma omp for schedule(static)
            for (int y = 0; y < ny; y++) {
                const size_t n = size_t(y) * nx, down = y > 0 ? n - nx : n;
                update_e_row(nx, Hx + n, Hx + down, Hy + n, Ceze + n, Cezh + n, Cs + n, source,
                             ex.k, ex.b, ex.c, ey.k[y], ey.b[y], ey.c[y], Ez + n, psiEzx + n,
                             psiEzy + n);
            }
#pragma omp master
            if (step % 2 == 0 && (step % probe_every == 0 || step + 2 > steps))
                printf("step %d Ez %.4e\n", step, Ez[where]);
        }
    }
    const double seconds = now() - start;

    double energy = 0.0;
    for (size_t n = 0; n < cells; n++) energy += double(Ez[n]) * Ez[n];
    printf("sum of Ez^2 %.4e\n", energy);
    report_rate(seconds, 1.0 * cells * steps, "cell-steps");
    return 0;
}
