// The Fourier transform of each row, by radix-2 Stockham passes over the whole array.
//
// usage: fft [n, a power of 2] [rows] [passes]
#pragma once

#include <cmath>

#include "../../common/measure.h"

struct Problem {
    int n, rows, passes;
    std::vector<float> signal, twiddles, spectrum;  // real and imaginary parts in turn

    Problem(int argc, char** argv)
        : n(argument(argc, argv, 1, 64)),
          rows(argument(argc, argv, 2, 10)),
          passes(argument(argc, argv, 3, 2)),
          signal(noise(2 * size_t(n) * rows)),
          spectrum(signal.size()) {
        for (float& value : signal) value -= 0.5f;
        for (int k = 0; k < n; k++) {
            twiddles.push_back(std::cos(2 * M_PI * k / n));
            twiddles.push_back(-std::sin(2 * M_PI * k / n));
        }
    }

    void report(double seconds) const {
        printf("third %.4e\nlast %.4e\nsum of squares %.4e\n", spectrum[6], spectrum.back(),
               sum_of_squares(spectrum));
        report_rate(seconds, 1.0 * n * rows * passes, "points");
    }
};
