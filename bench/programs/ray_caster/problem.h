// Casts a ray for each pixel through a tree of bounding boxes with a sphere in each leaf. The tree
// is stored depth first, and each node names the one to visit if the ray misses it.
//
// usage: ray_caster [nx] [ny] [spheres] [passes]
#pragma once

#include <algorithm>
#include <array>

#include "../../common/measure.h"

struct TreeNode {
    float low[3], high[3];
    float radius;  // 0 for an inner node
    int skip;
};

struct Problem {
    using Point = std::array<float, 3>;
    int nx, ny, passes;
    std::vector<TreeNode> tree;
    std::vector<float> image;

    Problem(int argc, char** argv)
        : nx(argument(argc, argv, 1, 80)),
          ny(argument(argc, argv, 2, 60)),
          passes(argument(argc, argv, 4, 1)),
          image(size_t(nx) * ny) {
        std::vector<Point> centres(argument(argc, argv, 3, 200));
        unsigned seed = 12345u;
        for (Point& centre : centres)
            centre = {2 * uniform(&seed) - 1, 2 * uniform(&seed) - 1, 2 * uniform(&seed) + 2};
        grow(centres.data(), centres.data() + centres.size(), 0);
    }

    void grow(Point* first, Point* end, int axis) {
        const float radius = 0.03f;
        TreeNode node{{9, 9, 9}, {-9, -9, -9}, end - first == 1 ? radius : 0.0f, 0};
        for (const Point* centre = first; centre != end; centre++) {
            for (int k = 0; k < 3; k++) {
                node.low[k] = std::min(node.low[k], (*centre)[k] - radius);
                node.high[k] = std::max(node.high[k], (*centre)[k] + radius);
            }
        }
        node.skip = tree.size() + 2 * (end - first) - 1;
        tree.push_back(node);
        if (end - first == 1) return;
        Point* middle = first + (end - first) / 2;
        std::sort(first, end, [=](const Point& a, const Point& b) { return a[axis] < b[axis]; });
        grow(first, middle, (axis + 1) % 3);
        grow(middle, end, (axis + 1) % 3);
    }

    void report(double seconds) const {
        printf("brightness %.4e\n", weighted_mean(image));
        report_rate(seconds, 1.0 * image.size() * passes, "rays");
    }
};
