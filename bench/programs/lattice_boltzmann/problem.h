// Flow past a cylinder on a torus, by the D2Q9 lattice Boltzmann method with bounce-back.
//
// usage: lattice_boltzmann [nx] [ny] [steps]
#pragma once

#include "../../common/measure.h"

struct Problem {
    static constexpr float kRelaxation = 1.2f;
    int nx, ny, steps;
    /// At rest; then east, north, west, south; then north-east, north-west, south-west, south-east.
    std::vector<float> f[9];
    std::vector<float> solid;

    Problem(int argc, char** argv)
        : nx(argument(argc, argv, 1, 100)),
          ny(argument(argc, argv, 2, 60)),
          steps(argument(argc, argv, 3, 20)),
          solid(size_t(nx) * ny) {
        const int east[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
        for (int k = 0; k < 9; k++) {
            const float weight = k == 0 ? 4.0f / 9 : k < 5 ? 1.0f / 9 : 1.0f / 36;
            f[k] = noise(solid.size(), 100u + k);
            for (float& value : f[k]) value = weight * (0.95f + 0.1f * value + 0.15f * east[k]);
        }
        for (int y = 0; y < ny; y++) {
            for (int x = 0; x < nx; x++) {
                const float dx = x - 0.25f * nx, dy = y - 0.5f * ny;
                solid[size_t(y) * nx + x] = dx * dx + dy * dy < 0.02f * ny * ny;
            }
        }
    }

    void report(double seconds, const char* variant = "") const {
        std::vector<float> along(solid.size()), across(solid.size());
        for (size_t i = 0; i < solid.size(); i++) {
            along[i] = f[1][i] - f[3][i] + f[5][i] - f[6][i] - f[7][i] + f[8][i];
            across[i] = f[2][i] - f[4][i] + f[5][i] + f[6][i] - f[7][i] - f[8][i];
        }
        printf("corner flow %.4e\nflow along %.4e\nflow across %.4e\n", along[0],
               sum_of_squares(along), sum_of_squares(across));
        report_rate(seconds, 1.0 * solid.size() * steps, "cell-steps", variant);
    }
};
