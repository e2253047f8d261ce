#include "ir/footprint.h"

#include <bit>

#include "ir/compile.h"

namespace freshet::ir {

std::ostream& operator<<(std::ostream& out, const Reach& reach) {
    return out << "follows " << reach.follows << " from " << reach.lo << " to " << reach.hi
               << (reach.wraps ? ", wrapping" : "");
}

namespace {

/// The footprint of `g` on a 256 by 100 grid, where `w` is 256 and `d` is 3.
Footprint footprint_of(const std::string& body) {
    const Kernel kernel = best_variant(
        "kernel float at(float g[][], float2 q) { return g[q]; }\n"
        "kernel void k(float g[][], float w, float d, float a<>, out float r<>) {"
        "float2 p = indexof(r); int2 n = instance().xy; float i; r = 0;" +
        body + "}");
    const uint32_t constants[] = {std::bit_cast<uint32_t>(256.0F), std::bit_cast<uint32_t>(3.0F)};
    return find_footprints(kernel, constants, {256, 100, 1, 1})[0];
}

Reach x_reach(const std::string& body) { return footprint_of(body)[0]; }

TEST(Footprint, FollowsEachSpellingOfAnOffset) {
    EXPECT_EQ(x_reach("r = g[p + float2(1, 0)] - g[p];"), (Reach{0, 0, 1}));
    EXPECT_EQ(x_reach("r = g[n.y][n.x - 2];"), (Reach{0, -2, -2}));
    EXPECT_EQ(x_reach("r = g[n.y][n.x ^ (int)d];"), (Reach{0, -3, 3}));
    EXPECT_EQ(x_reach("r = at(g, p + d);"), (Reach{0, 3, 3}));
    EXPECT_EQ(x_reach("for (i = -d; i <= d; i++) r += g[p.y][p.x + i];"), (Reach{0, -3, 3}));
    EXPECT_EQ(x_reach("for (i = p.x - d; i < p.x + 2; i++) r += g[p.y][i];"), (Reach{0, -3, 1}));
    EXPECT_EQ(x_reach("r = g[p.y][min(p.x + 1, w - 1)];"), (Reach{0, 0, 1}));
    EXPECT_EQ(x_reach("r = g[p.y][p.x > 0 ? p.x - 1 : 0];"), (Reach{0, -1, 0}));
    EXPECT_EQ(x_reach("r = g[p.y][abs(p.x - 2)];"), (Reach{0, -2, 2}));
    EXPECT_EQ(x_reach("r = g[p.y][p.x + clamp(a, -2, 2)];"), (Reach{0, -2, 2}));
}

TEST(Footprint, SeesPeriodicBorders) {
    EXPECT_EQ(x_reach("r = g[p.y][fmod(p.x + w - 1, w)];"), (Reach{0, -1, -1, true}));
    EXPECT_EQ(x_reach("r = g[n.y][(n.x + 2) % (int)w];"), (Reach{0, 2, 2, true}));
    EXPECT_EQ(x_reach("r = g[n.y][(n.x - 1) & 255];"), (Reach{0, -1, -1, true}));
    EXPECT_EQ(x_reach("r = g[p.y][p.x == w - 1 ? 0 : p.x + 1];"), (Reach{0, 1, 1, true}));
    EXPECT_EQ(x_reach("i = p.x + 1; r = g[p.y][i - w * floor(i / w)];"), (Reach{0, 1, 1, true}));
}

TEST(Footprint, NamesTheAxisThatACoordinateFollows) {
    const Footprint transposed = footprint_of("r = g[p.x][p.y];");
    EXPECT_EQ(transposed[0], (Reach{1, 0, 0}));
    EXPECT_EQ(transposed[1], (Reach{0, 0, 0}));
    EXPECT_EQ(transposed[2], (Reach{-1, 0, 0}));
    EXPECT_EQ(x_reach("r = g[p.y][d];"), (Reach{-1, 3, 3}));
}

TEST(Footprint, CoversTheAxisWhenItCannotTell) {
    for (const char* body : {"r = g[p.y][a];", "r = g[p.y][p.x + a];", "r = g[p.y][2 * p.x];",
                             "for (i = 0; i < a; i++) r += g[p.y][p.x + i];",
                             "r = g[p.y][p.x + max(-2, min(2, a))];"}) {  // NaN reads element 0
        const Reach reach = x_reach(body);
        EXPECT_GE(reach.hi - reach.lo, 255) << body;
    }
}

}  // namespace
}  // namespace freshet::ir
