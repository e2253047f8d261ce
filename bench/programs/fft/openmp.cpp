// A loop for each pass, on separate real and imaginary parts. Short spans are compile-time
// constants, so that every pass vectorises.
#include "../../common/openmp.h"
#include "problem.h"

struct Parts {
    float *re, *im;
};

/// `twiddles` holds those of each span at [span, 2 * span).
template <int SPAN>
void join(int n, int rows, Parts from, Parts twiddles, int given, Parts to) {
    const int span = SPAN ? SPAN : given;
#pragma omp parallel for schedule(static) firstprivate(from, twiddles, to)
    for (int row = 0; row < rows; row++) {
        const float *re = from.re + row * n, *im = from.im + row * n;
        float *to_re = to.re + row * n, *to_im = to.im + row * n;
#pragma GCC ivdep
        for (long j = 0; j < n / 2; j += SPAN ? SPAN : span) {
#pragma GCC ivdep
            for (long k = 0; k < (SPAN ? SPAN : span); k++) {
                const float wr = twiddles.re[span + k], wi = twiddles.im[span + k];
                const float ar = re[j + k], ai = im[j + k];
                const float br = re[n / 2 + j + k], bi = im[n / 2 + j + k];
                const float r = wr * br - wi * bi, i = wr * bi + wi * br;
                const long low = 2 * j + k, high = low + (SPAN ? SPAN : span);
                to_re[low] = ar + r, to_im[low] = ai + i;
                to_re[high] = ar - r, to_im[high] = ai - i;
            }
        }
    }
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const int n = problem.n, count = n * problem.rows;
    const auto parts = [](int size) { return Parts{zeros(size), zeros(size)}; };
    Parts signal = parts(count), spectrum = parts(count), other = parts(count), twiddles = parts(n);
    for (int i = 0; i < count; i++)
        signal.re[i] = problem.signal[2 * i], signal.im[i] = problem.signal[2 * i + 1];
    for (int span = 1; span < n; span *= 2) {
        for (int k = 0; k < span; k++) {
            twiddles.re[span + k] = problem.twiddles[k * (n / span)];
            twiddles.im[span + k] = problem.twiddles[k * (n / span) + 1];
        }
    }
    const double taken = time_passes(problem.passes, [&] {
        for (int span = 1; span < n; span *= 2) {
            const auto pass = span == 1   ? join<1>
                              : span == 2 ? join<2>
                              : span == 4 ? join<4>
                              : span == 8 ? join<8>
                                          : join<0>;
            pass(n, problem.rows, span == 1 ? signal : spectrum, twiddles, span, other);
            std::swap(spectrum, other);
        }
    });
    for (int i = 0; i < count; i++)
        problem.spectrum[2 * i] = spectrum.re[i], problem.spectrum[2 * i + 1] = spectrum.im[i];
    problem.report(taken);
}
