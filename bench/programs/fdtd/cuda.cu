// The "rough" scene of fdtd.br by hand, one CUDA kernel per Brook kernel, in two forms:
// ping-pong, as the Brook program has it, and in place with the psi arrays touched only
// inside the absorber. Cells per thread and block shape are tuned at start.
//
// usage: fdtd n n steps probe_every rough      (n a multiple of 4, steps even)

#include <cmath>
#include <cstring>
#include "../../common/cuda.cuh"

constexpr int PML = 10;
constexpr float COURANT = 0.7f;

struct Profile {
    const float *k, *b, *c;
};
struct Fields {
    float *Ez, *Hx, *Hy, *psiHxy, *psiHyx, *psiEzx, *psiEzy;
};
struct Scene {
    int n;
    const float *Ez0, *Chxh, *Chxe, *Chyh, *Chye, *Ceze, *Cezh, *Cs;
    Profile hx, hy, ex, ey;
};

#define IN const float* __restrict__
#define OUT float* __restrict__

// Whether any of `count` cells from `i` on lies in the absorber.
__device__ bool absorbing(int i, int count, int n) { return i < PML || i + count > n - 1 - PML; }

// With IN_PLACE, the old values are read through the output pointers.
template <int N, bool IN_PLACE>
__global__ void update_h(Scene s, IN Ez, IN Hx, IN Hy, IN psiHxy, IN psiHyx, OUT o_Hx, OUT o_Hy,
                         OUT o_psiHxy, OUT o_psiHyx) {
    int x = (blockIdx.x * blockDim.x + threadIdx.x) * N, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= s.n || y >= s.n) return;
    int i = y * s.n + x;
    bool in_x = !IN_PLACE || absorbing(x, N, s.n), in_y = !IN_PLACE || absorbing(y, 1, s.n);
    auto e = load<N>(Ez + i), up = load<N>(Ez + (y + 1 < s.n ? i + s.n : i));
    float right = Ez[x + N < s.n ? i + N : i + N - 1];
    auto hx = load<N>((IN_PLACE ? o_Hx : Hx) + i), hy = load<N>((IN_PLACE ? o_Hy : Hy) + i);
    auto chxh = load<N>(s.Chxh + i), chxe = load<N>(s.Chxe + i);
    auto chyh = load<N>(s.Chyh + i), chye = load<N>(s.Chye + i);
    Cells<N> pxy{}, pyx{}, kx{}, bx{}, cx{};
    float ky = 1.0f, by = 0.0f, cy = 0.0f;
    if (in_x) {
        pyx = load<N>((IN_PLACE ? o_psiHyx : psiHyx) + i);
        kx = load<N>(s.hx.k + x), bx = load<N>(s.hx.b + x), cx = load<N>(s.hx.c + x);
    }
    if (in_y) {
        pxy = load<N>((IN_PLACE ? o_psiHxy : psiHxy) + i);
        ky = s.hy.k[y], by = s.hy.b[y], cy = s.hy.c[y];
    }
#pragma unroll
    for (int j = 0; j < N; j++) {
        float dx = (j + 1 < N ? e[j + 1] : right) - e[j], dy = up[j] - e[j];
        pxy[j] = by * pxy[j] + cy * dy;
        pyx[j] = bx[j] * pyx[j] + cx[j] * dx;
        hx[j] = chxh[j] * hx[j] - chxe[j] * (ky * dy + pxy[j]);
        hy[j] = chyh[j] * hy[j] + chye[j] * ((in_x ? kx[j] : 1.0f) * dx + pyx[j]);
    }
    store(o_Hx + i, hx);
    store(o_Hy + i, hy);
    if (in_y) store(o_psiHxy + i, pxy);
    if (in_x) store(o_psiHyx + i, pyx);
}

template <int N, bool IN_PLACE>
__global__ void update_e(Scene s, float source, IN Ez, IN Hx, IN Hy, IN psiEzx, IN psiEzy, OUT o_Ez,
                         OUT o_psiEzx, OUT o_psiEzy) {
    int x = (blockIdx.x * blockDim.x + threadIdx.x) * N, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= s.n || y >= s.n) return;
    int i = y * s.n + x;
    bool in_x = !IN_PLACE || absorbing(x, N, s.n), in_y = !IN_PLACE || absorbing(y, 1, s.n);
    auto hx = load<N>(Hx + i), down = load<N>(Hx + (y > 0 ? i - s.n : i)), hy = load<N>(Hy + i);
    float left = Hy[x > 0 ? i - 1 : i];
    auto e = load<N>((IN_PLACE ? o_Ez : Ez) + i);
    auto ceze = load<N>(s.Ceze + i), cezh = load<N>(s.Cezh + i), cs = load<N>(s.Cs + i);
    Cells<N> pzx{}, pzy{}, kx{}, bx{}, cx{};
    float ky = 1.0f, by = 0.0f, cy = 0.0f;
    if (in_x) {
        pzx = load<N>((IN_PLACE ? o_psiEzx : psiEzx) + i);
        kx = load<N>(s.ex.k + x), bx = load<N>(s.ex.b + x), cx = load<N>(s.ex.c + x);
    }
    if (in_y) {
        pzy = load<N>((IN_PLACE ? o_psiEzy : psiEzy) + i);
        ky = s.ey.k[y], by = s.ey.b[y], cy = s.ey.c[y];
    }
#pragma unroll
    for (int j = 0; j < N; j++) {
        float dx = hy[j] - (j > 0 ? hy[j - 1] : left), dy = hx[j] - down[j];
        pzx[j] = bx[j] * pzx[j] + cx[j] * dx;
        pzy[j] = by * pzy[j] + cy * dy;
        e[j] = ceze[j] * e[j] + cezh[j] * ((in_x ? kx[j] : 1.0f) * dx + pzx[j] - ky * dy - pzy[j]) +
               cs[j] * source;
    }
    store(o_Ez + i, e);
    if (in_x) store(o_psiEzx + i, pzx);
    if (in_y) store(o_psiEzy + i, pzy);
}

static float pulse(int step) {
    float t = (step - 40.0f) / 12.0f;
    return -t * expf(-t * t);
}

template <int N, bool IN_PLACE>
void advance(const Scene& s, Fields a, Fields b, dim3 block, int steps, int probe_every) {
    dim3 grid((s.n / N + block.x - 1) / block.x, (s.n + block.y - 1) / block.y);
    if (IN_PLACE) b = a;
    for (int step = 1; step <= steps; step++, std::swap(a, b)) {
        update_h<N, IN_PLACE><<<grid, block, 0, STREAM>>>(s, a.Ez, a.Hx, a.Hy, a.psiHxy, a.psiHyx,
                                                          b.Hx, b.Hy, b.psiHxy, b.psiHyx);
        update_e<N, IN_PLACE><<<grid, block, 0, STREAM>>>(
            s, pulse(step), a.Ez, b.Hx, b.Hy, a.psiEzx, a.psiEzy, b.Ez, b.psiEzx, b.psiEzy);
        if (probe_every && step % probe_every == 0) {
            float observed;
            CHECK(cudaMemcpyAsync(&observed, b.Ez + s.n / 2 * s.n, sizeof observed,
                                  cudaMemcpyDeviceToHost, STREAM));
            CHECK(cudaStreamSynchronize(STREAM));
        }
    }
}

static Profile cpml_profile(int n, float shift) {
    std::vector<float> k(n, 1.0f), b(n), c(n);
    for (int i = 0; i < n; i++) {
        float x = i + shift, depth = fmaxf(PML - x, x - (n - 1 - PML)) / PML;
        if (depth <= 0.0f) continue;
        float graded = depth * depth * depth, sigma = 3.2f * graded, kappa = 1.0f + 2.0f * graded;
        float alpha = 0.02f * fmaxf(1.0f - depth, 0.0f);
        k[i] = 1.0f / kappa;
        b[i] = expf(-(sigma / kappa + alpha) * COURANT);
        c[i] = sigma * (b[i] - 1.0f) / (sigma * kappa + kappa * kappa * alpha);
    }
    return {upload(k), upload(b), upload(c)};
}

static Scene rough_scene(int n) {
    size_t cells = (size_t)n * n;
    std::vector<float> r = noise(cells), ez(cells), chh(cells), che(cells), ceze(cells),
                       cezh(cells), cs(cells);
    for (int y = 0; y < n; y++) {
        for (int x = 0; x < n; x++) {
            size_t i = (size_t)y * n + x;
            float eps = 1.0f + r[i], mu = 1.0f + 0.25f * (2.0f - eps), loss = 1e-4f * eps;
            chh[i] = (1.0f - loss) / (1.0f + loss);
            che[i] = COURANT / (mu * (1.0f + loss));
            if (x == 0 || y == 0 || x == n - 1 || y == n - 1) continue;
            ez[i] = eps - 1.5f;
            ceze[i] = chh[i];
            cezh[i] = COURANT / (eps * (1.0f + loss));
        }
    }
    cs[(size_t)(n / 2) * n + n / 4] = 1.0f;
    return {n,
            upload(ez),
            upload(chh),
            upload(che),
            upload(chh),
            upload(che),
            upload(ceze),
            upload(cezh),
            upload(cs),
            cpml_profile(n, 0.5f),
            cpml_profile(n, 0.5f),
            cpml_profile(n, 0.0f),
            cpml_profile(n, 0.0f)};
}

template <bool IN_PLACE>
void measure(const Scene& s, Fields a, Fields b, int steps, int probe_every) {
    size_t cells = (size_t)s.n * s.n;
    auto reset = [&] {
        copy(a.Ez, s.Ez0, cells);
        for (float* p : {a.Hx, a.Hy, a.psiHxy, a.psiHyx, a.psiEzx, a.psiEzy})
            CHECK(cudaMemsetAsync(p, 0, cells * sizeof(float), STREAM));
    };
    auto run = [&](int width, dim3 block, int count, int probe_every = 0) {
        auto version = width == 1   ? advance<1, IN_PLACE>
                       : width == 2 ? advance<2, IN_PLACE>
                                    : advance<4, IN_PLACE>;
        version(s, a, b, block, count, probe_every);
    };
    double best = 1e9;
    int width = 1;
    dim3 block;
    reset();
    for (int w : {1, 2, 4}) {
        for (dim3 shape : {dim3(32, 4), dim3(32, 8), dim3(64, 2), dim3(64, 4), dim3(128, 1),
                           dim3(128, 2), dim3(256, 1), dim3(128, 4), dim3(512, 1)}) {
            double t = graph_seconds([&] { run(w, shape, s.n > 2048 ? 2 : 40); }, 3);
            if (t < best) best = t, width = w, block = shape;
        }
    }
    reset();
    run(width, block, steps);
    printf("sum of Ez^2 %.4e\n", sum_of_squares(download(a.Ez, cells)));
    // The rate is steady, so a long run is timed by its first part. A graph holds the steps between
    // probes.
    const int timed = s.n > 2048 ? std::min(steps, std::max(probe_every, 100)) : steps;
    report_rate(seconds([&] { run(width, block, timed, probe_every); }), 1.0 * cells * timed,
                "cell-steps", IN_PLACE ? "in place" : "");
    report_rate(graph_seconds([&] { run(width, block, probe_every); }), 1.0 * cells * probe_every,
                "cell-steps", IN_PLACE ? "in place, graph" : "graph");
}

int main(int argc, char** argv) {
    const int n = argument(argc, argv, 1, 0), steps = argument(argc, argv, 3, 0),
              probe_every = argument(argc, argv, 4, 0);
    if (argc != 6 || n < 32 || n % 4 || n != atoi(argv[2]) || steps < 2 || steps % 2 ||
        probe_every < 1 || strcmp(argv[5], "rough") != 0)
        return fprintf(stderr, "usage: fdtd n n steps probe_every rough\n"), 2;
    auto fields = [c = (size_t)n * n] {
        return Fields{zeros(c), zeros(c), zeros(c), zeros(c), zeros(c), zeros(c), zeros(c)};
    };
    Scene s = rough_scene(n);
    Fields a = fields(), b = fields();
    measure<false>(s, a, b, steps, probe_every);
    measure<true>(s, a, b, steps, probe_every);
}
