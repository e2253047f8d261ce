// A camera pipeline: luminance, a separable blur, Sobel edges, sharpening along those edges, and
// a running average over the frames, each of which has its own exposure.
//
// usage: image [nx] [ny] [frames]
#pragma once

#include "../../common/measure.h"

struct Problem {
    int nx, ny, frames;
    std::vector<unsigned> pixels;  // red in the lowest byte
    std::vector<float> result;

    Problem(int argc, char** argv)
        : nx(argument(argc, argv, 1, 120)),
          ny(argument(argc, argv, 2, 80)),
          frames(argument(argc, argv, 3, 3)),
          pixels(size_t(nx) * ny),
          result(pixels.size()) {
        unsigned seed = 12345u;
        for (size_t i = 0; i < pixels.size(); i++) {
            const int square = (i % nx / 13 + i / nx / 9) % 2 * 120;
            for (int shift = 0; shift < 24; shift += 8)
                pixels[i] |= unsigned(square + 100 * uniform(&seed)) << shift;
        }
    }

    static float exposure(int frame) { return (1.0f + 0.01f * (frame % 16)) / 255; }

    void report(double seconds) const {
        printf("corner %.4e\nsum of squares %.4e\n", result.back(), sum_of_squares(result));
        report_rate(seconds, 1.0 * pixels.size() * frames, "pixels");
    }
};
