// One ray at a time.
#include "../../common/loops.h"
#include "problem.h"

#ifdef __CUDACC__
INLINE float least(float a, float b) { return fminf(a, b); }
INLINE float most(float a, float b) { return fmaxf(a, b); }
#else
INLINE float least(float a, float b) { return a < b ? a : b; }
INLINE float most(float a, float b) { return a > b ? a : b; }
#endif

struct alignas(16) Node : TreeNode {};

INLINE float dot(const float* a, const float* b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

void cast(Grid grid, const Node* tree, int nodes, float* image) {
    for_each_cell<0>(
        grid, KERNEL(Cell c) {
            float ray[3] = {(c.x + 0.25f) / grid.nx - 0.5f, (c.y + 0.25f) / grid.ny - 0.5f, 1.0f},
                  inverse[3];
            const float scale = 1.0f / sqrtf(dot(ray, ray));
            for (int k = 0; k < 3; k++) inverse[k] = 1.0f / (ray[k] *= scale);
            float nearest = 1e9f, brightness = 0.0f;
            for (int at = 0; at < nodes;) {
                const Node node = tree[at];
                float enters = 0.0f, leaves = nearest;
                for (int k = 0; k < 3; k++) {
                    enters =
                        most(enters, least(node.low[k] * inverse[k], node.high[k] * inverse[k]));
                    leaves =
                        least(leaves, most(node.low[k] * inverse[k], node.high[k] * inverse[k]));
                }
                at = enters > leaves ? node.skip : at + 1;
                if (enters > leaves || node.radius == 0.0f) continue;
                float centre[3], off[3];
                for (int k = 0; k < 3; k++) centre[k] = 0.5f * (node.low[k] + node.high[k]);
                const float along = dot(centre, ray);
                for (int k = 0; k < 3; k++) off[k] = centre[k] - along * ray[k];
                const float inside = node.radius * node.radius - dot(off, off);
                if (inside > 0.0f && along - sqrtf(inside) < nearest) {
                    nearest = along - sqrtf(inside);
                    brightness = sqrtf(inside) / node.radius;
                }
            }
            c.at(image) = brightness;
        });
    finish();
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    const Node* tree = static_cast<const Node*>(upload(problem.tree));
    float* image = upload(problem.image);
    const double taken = time_passes(problem.passes, [&] {
        cast({problem.nx, problem.ny}, tree, problem.tree.size(), image);
    });
    problem.image = download(image, problem.image.size());
    problem.report(taken);
}
