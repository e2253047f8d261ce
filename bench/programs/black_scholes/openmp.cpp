// European option prices by the Black-Scholes formula. -ffast-math is what lets
// g++ call the vector exp and log of glibc.
// The OpenMP peer of black_scholes.br: one parallel loop nest per Brook kernel.
//
// usage: black_scholes [count] [passes]

#include "../../common/openmp.h"

#ifdef WITH_ISPC  // the same host around the inner loops of loops.ispc
#include "loops_ispc.h"
using namespace ispc;
#else
// Abramowitz and Stegun, formula 26.2.17.
static inline float normal_cdf(float d) {
    const float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    const float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    const float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

static void price(int n, const float* __restrict spot, const float* __restrict strike,
                  const float* __restrict years, float rate, float volatility,
                  float* __restrict call, float* __restrict put) {
#pragma omp simd simdlen(32)
    for (int i = 0; i < n; i++) {
        const float spread = volatility * sqrtf(years[i]);
        const float drift = (rate + 0.5f * volatility * volatility) * years[i];
        const float d1 = (logf(spot[i] / strike[i]) + drift) / spread;
        const float discounted = strike[i] * expf(-rate * years[i]);
        const float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
        call[i] = spot[i] * n1 - discounted * n2;
        put[i] = discounted * (1.0f - n2) - spot[i] * (1.0f - n1);
    }
}
#endif

int main(int argc, char** argv) {
    int count = argc > 1 ? atoi(argv[1]) : 2000;
    int passes = argc > 2 ? atoi(argv[2]) : 2;
    float *spot = zeros(count), *strike = zeros(count), *years = zeros(count);
    float *call = zeros(count), *put = zeros(count);
    unsigned seed = 12345u;
    for (int n = 0; n < count; n++) {
        spot[n] = 5.0f + 25.0f * uniform(&seed);
        strike[n] = 1.0f + 99.0f * uniform(&seed);
        years[n] = 1.0f + 9.0f * uniform(&seed);
    }

    constexpr int BLOCK = 16384;
    const double start = now();
    for (int pass = 0; pass < passes; pass++) {
#pragma omp parallel for schedule(static)
        for (int i = 0; i < count; i += BLOCK)
            price(std::min(BLOCK, count - i), spot + i, strike + i, years + i,
                  0.02f + 0.0001f * pass, 0.4f, call + i, put + i);
    }
    const double seconds = now() - start;

    double call_total = 0.0, put_total = 0.0;
    for (int n = 0; n < count; n++) {
        call_total += call[n];
        put_total += put[n];
    }
    printf("mean call %.3e, mean put %.3e\n", call_total / count, put_total / count);
    report_rate(seconds, 1.0 * count * passes, "options");
    return 0;
}
