// A launch for each pass, with a thread for each butterfly.
#include "../../common/loops.h"
#include "problem.h"

struct alignas(8) Complex {
    float re, im;
};

void join(int n, int rows, const Complex* from, const Complex* twiddles, int span, Complex* to) {
    const int stride = n / (2 * span);
    for_each_cell<0>(
        Grid{n / 2, rows}, KERNEL(Cell c) {
            const int k = c.x & (span - 1);
            const Complex a = (from + c.y * n)[c.x], b = (from + c.y * n + n / 2)[c.x],
                          w = twiddles[k * stride];
            const float re = w.re * b.re - w.im * b.im, im = w.re * b.im + w.im * b.re;
            Complex* pair = to + c.y * n + 2 * c.x - k;
            pair[0] = {a.re + re, a.im + im};
            pair[span] = {a.re - re, a.im - im};
        });
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const auto complex = [](const std::vector<float>& values) {
        return reinterpret_cast<Complex*>(upload(values));
    };
    const Complex *signal = complex(problem.signal), *twiddles = complex(problem.twiddles);
    Complex *spectrum = complex(problem.spectrum), *other = complex(problem.spectrum);
    const double taken = time_passes(problem.passes, [&] {
        for (int span = 1; span < problem.n; span *= 2) {
            join(problem.n, problem.rows, span == 1 ? signal : spectrum, twiddles, span, other);
            std::swap(spectrum, other);
        }
        finish();
    });
    problem.spectrum = download(&spectrum->re, problem.spectrum.size());
    problem.report(taken);
}
