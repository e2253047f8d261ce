// A loop for each Brook kernel, reusing buffers where it can.
#include "../../common/loops.h"
#include "problem.h"

INLINE float at_most(float x, float high) { return x < high ? x : high; }

template <int DX, int DY>
void blur(Grid grid, const float* image, float* blurred) {
    for_each_cell<2 * DX>(
        grid, KERNEL(Cell c) {
            c.at(blurred) = 0.375f * c.at(image) +
                            0.25f * (c.at(image, -DX, -DY) + c.at(image, DX, DY)) +
                            0.0625f * (c.at(image, -2 * DX, -2 * DY) + c.at(image, 2 * DX, 2 * DY));
        });
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const Grid grid{problem.nx, problem.ny};
    const int count = grid.cells();
    const unsigned* pixels = upload(problem.pixels);
    float *grey = zeros(count), *scratch = zeros(count), *blurred = zeros(count),
          *average = zeros(count);

    const double start = now();
    for (int frame = 0; frame < problem.frames; frame++) {
        const float exposure = Problem::exposure(frame);
        for_each(
            count, KERNEL(int i) {
                const int p = pixels[i];
                grey[i] = exposure *
                          (0.299f * (p & 255) + 0.587f * (p >> 8 & 255) + 0.114f * (p >> 16 & 255));
            });
        blur<1, 0>(grid, grey, scratch);
        blur<0, 1>(grid, scratch, blurred);
        for_each_cell<1>(
            grid, KERNEL(Cell c) {
                const float rising = c.at(blurred, 1, 1) - c.at(blurred, -1, -1);
                const float falling = c.at(blurred, 1, -1) - c.at(blurred, -1, 1);
                const float gx =
                    rising + falling + 2.0f * (c.at(blurred, 1, 0) - c.at(blurred, -1, 0));
                const float gy =
                    rising - falling + 2.0f * (c.at(blurred, 0, 1) - c.at(blurred, 0, -1));
                c.at(scratch) = sqrtf(gx * gx + gy * gy);
            });
        for_each(
            count, KERNEL(int i) {
                const float sharp =
                    grey[i] + 1.5f * at_most(scratch[i], 1.0f) * (grey[i] - blurred[i]);
                scratch[i] = at_most(sharp > 0.0f ? sharp : 0.0f, 1.0f);
            });
        for_each(
            count, KERNEL(int i) { average[i] += 0.25f * (scratch[i] - average[i]); });
    }
    finish();
    const double taken = now() - start;

    problem.result = download(average, count);
    problem.report(taken);
}
