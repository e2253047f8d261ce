// Six cheap element-wise kernels through temporaries, then a sum.
// The OpenMP peer of chain.br: one parallel loop nest per Brook kernel.
//
// usage: chain [count] [passes]

#include "../../common/openmp.h"

#ifdef WITH_ISPC  // the same host around the inner loops of loops.ispc
#include "loops_ispc.h"
using namespace ispc;
#else
using In = const float* __restrict;
using Out = float* __restrict;

static void saxpy(int n, float gain, In x, In y, Out result) {
    for (int i = 0; i < n; i++) result[i] = gain * x[i] + y[i];
}

static void offset(int n, In x, float amount, Out result) {
    for (int i = 0; i < n; i++) result[i] = x[i] + amount;
}

static void multiply(int n, In x, In y, Out result) {
    for (int i = 0; i < n; i++) result[i] = x[i] * y[i];
}

static void limit(int n, In x, float low, float high, Out result) {
    for (int i = 0; i < n; i++) result[i] = std::min(std::max(x[i], low), high);
}

static void blend(int n, In x, In y, float weight, Out result) {
    for (int i = 0; i < n; i++) result[i] = x[i] + weight * (y[i] - x[i]);
}

static void square(int n, In x, Out result) {
    for (int i = 0; i < n; i++) result[i] = x[i] * x[i];
}

static float add_up(int n, In x) {
    float sum = 0.0f;
#pragma omp simd reduction(+ : sum) simdlen(32)
    for (int i = 0; i < n; i++) sum += x[i];
    return sum;
}
#endif

constexpr int BLOCK = 16384;

// One parallel sweep over a whole array: body(first index, length) for every block.
template <class Body>
static void sweep(int count, Body body) {
#pragma omp parallel for schedule(static)
    for (int i = 0; i < count; i += BLOCK) body(i, std::min(BLOCK, count - i));
}

int main(int argc, char** argv) {
    int count = argc > 1 ? atoi(argv[1]) : 2000;
    int passes = argc > 2 ? atoi(argv[2]) : 4;
    float *a = zeros(count), *b = zeros(count);
    // Two temporaries are enough, and keep the footprint down.
    float *s = zeros(count), *t = zeros(count);
    unsigned seed = 12345u;
    for (int n = 0; n < count; n++) {
        a[n] = uniform(&seed);
        b[n] = uniform(&seed);
    }

    double total = 0.0;
    const double start = now();
    for (int pass = 0; pass < passes; pass++) {
        sweep(count, [=](int i, int n) { saxpy(n, 1.0f + 0.01f * pass, a + i, b + i, s + i); });
        sweep(count, [=](int i, int n) { offset(n, s + i, -0.75f, t + i); });
        sweep(count, [=](int i, int n) { multiply(n, t + i, a + i, s + i); });
        sweep(count, [=](int i, int n) { limit(n, s + i, -0.05f, 0.8f, t + i); });
        sweep(count, [=](int i, int n) { blend(n, t + i, b + i, 0.25f, s + i); });
        sweep(count, [=](int i, int n) { square(n, s + i, t + i); });
#pragma omp parallel for schedule(static) reduction(+ : total)
        for (int i = 0; i < count; i += BLOCK) total += add_up(std::min(BLOCK, count - i), t + i);
    }
    const double seconds = now() - start;

    printf("mean %.3e\n", total / count / passes);
    report_rate(seconds, 1.0 * count * passes, "elements");
    return 0;
}
