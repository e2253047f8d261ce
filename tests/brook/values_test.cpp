// What kernels compute.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "brook/harness.h"

namespace freshet::brook {
namespace {

struct Example {
    const char* type;
    const char* body;
    Numbers wanted;
};

/// Each body sets `r`, with v = (1, 2, 3, 4), a = 2.5, n = -7 and g = 10, 20, 30, 40.
void expect_results(const std::vector<Example>& examples, std::string_view above = "",
                    double tolerance = 0) {
    for (const Example& example : examples) {
        SCOPED_TRACE(example.body);
        const std::string text = fmt::format(
            "{}\nkernel void k(float4 v<>, float a<>, int n, float g[], out {} r<>) {{ {} }}",
            above, example.type, example.body);
        const Arguments given = {
            {"v", {1, 2, 3, 4}}, {"a", {2.5}}, {"n", {-7}}, {"g", {10, 20, 30, 40}}};
        EXPECT_THAT(run(text, given)["r"],
                    testing::Pointwise(testing::DoubleNear(tolerance), example.wanted));
    }
}

TEST(Values, VectorsSwizzleSpreadAndTruncate) {
    expect_results({
        {"float4", "r = v.wzyx + a.xxxx;", {6.5, 5.5, 4.5, 3.5}},
        {"float3", "r = v.bgr; r.zx = r.xz;", {1, 2, 3}},
        {"float4", "r = v; r.wzy.x = 9; r.xy += 1; r[2]++;", {2, 3, 4, 9}},
        {"float2", "r = v;", {1, 2}},
        {"float4", "r = v.xy;", {1, 2, 2, 2}},
        {"float4", "r = float4(v.zw, 0, 1) * 2 + float4(0.5f);", {6.5, 8.5, 0.5, 2.5}},
        {"float4", "float4 w = {v.zw, 7}; r = w;", {3, 4, 7, 0}},
        {"float4", "r = v; r[n + 8] = v[n + 10]; r[n] = v[100 + n];", {4, 4, 3, 4}},
        {"float", "r = 1; r += v;", {2}},
        {"float4", "r = v > a ? v : -1;", {-1, -1, 3, 4}},
        {"float4", "r = (v > 1 && v < 4) + 2 * !(v - 2);", {0, 3, 1, 0}},
        {"float", "if (v == 3) r = 5;", {5}},
        {"float", "r = (v > 2)[n + 9];", {1}},
    });
}

TEST(Values, IntegersFollowC) {
    expect_results({
        {"int4", "r = int4(n / 2, n % 2, n >> 1, (int)-a);", {-3, -1, -4, -2}},
        {"uint2", "uint u = n; r = uint2(u >> 28, u / 2);", {15, 2147483644}},
        {"float4",
         "r = float4(0xFFFFFFFF, 0xFFFFFFFFU >> 8, -2147483648, -3000000000);",
         {-1, 16777215, -2147483648.0, -3e9}},
        {"int4", "r = int4(017, 0179, 'a', '\\n');", {15, 15, 97, 10}},
        {"int3", "char c = 100; uchar u = n; r = int3(c + c, (char)(c + c), u); ", {200, -56, 249}},
        {"short2", "r = 32767; r.y++;", {32767, -32768}},
        {"unsigned char", "r = 250; r += 10;", {4}},
        {"int", "r = 7; r *= 0.5f; r <<= 2U; r ^= 1;", {13}},
        {"int3", "int i = 1; r.x = i++; r.y = ++i; r.z = (i--, i);", {1, 3, 2}},
        {"float2", "r = float2(a % 2, 1 + 2 * 3 << 1 | 1);", {0.5, 15}},
        {"int", "r = 1 < 2 == 1 ? n < 0 ? 3 : 4 : 5;", {3}},
    });
}

TEST(Values, UnsuffixedLiteralsAreDoublesOnlyBesideDoubles) {
    expect_results({
        {"double", "r = 0.1;", {0.1}},
        {"double", "r = 0.1f;", {0.1F}},
        {"double2", "r = double2(-1.0 / 3, sqrt(2.0));", {-1.0 / 3, std::sqrt(2.0)}},
        {"double", "double d = a; r = max(d * 0.1, n > 0 ? 0.2 : 0.3);", {0.3}},
        {"double", "float f = a * 0.1; r = f;", {2.5F * 0.1F}},
        {"float", "r = a * 1e-9;", {2.5F * 1e-9F}},
    });
}

TEST(Values, BuiltinsAreExactWhereTheyCanBe) {
    expect_results({
        {"float4", "r = round(float4(a, -a, 0.49999997f, 8388609));", {3, -3, 0, 8388609}},
        {"float4",
         "r = float4(frac(-a / 2), sign(-a), sign(0.0f), fmod(-a, 2));",
         {0.75, -1, 0, -0.5}},
        {"int4", "r = int4(abs(n), min(n, 1) / 2, clamp(n, -2, 2), sign(n));", {7, -3, -2, -1}},
        {"float4",
         "float e, w; r.x = frexp(a, e); r.z = modf(-a, w); r.yw = float2(e, w);",
         {0.625, 2, -0.5, -2}},
        {"float4",
         "r = float4(pow(a, 2), pow(a, 3), pow(a, 4.0f), ldexp(a, n + 9));",
         {6.25, 15.625, 39.0625, 10}},
        {"float4",
         "r = float4(dot(v, 1), dot(v, v.xy), len(v.zw), distance(a, 1));",
         {10, 5, 5, 1.5}},
        {"float3", "r = cross(v, v.wzy);", {-5, 10, -5}},
        {"float4",
         "r = float4(any(v > 3), all(v > 1), step(a, a), smoothstep(2, 3, a));",
         {1, 0, 1, 0.5}},
        {"float3", "float i = a / 0; r = float3(isinf(-i), isnan(i - i), isfinite(i));", {1, 1, 0}},
        {"float2", "r = reflect(v.xy, float2(0, 1));", {1, -2}},
        {"float2", "r = float2(fabsf(-a), fminf(a, __builtin_inff()));", {2.5, 2.5}},
    });
    expect_results(
        {
            {"float4", "r = 255 * unpack_4ubyte(pack_4ubyte(v / 255 * 50));", {50, 100, 150, 200}},
            {"float2", "r = normalize(v.zw);", {0.6, 0.8}},
            {"float2", "r = refract(float2(0.6f, -0.8f), float2(0, 1), 4.0f / 3);", {0.8, -0.6}},
            {"float2", "r = float2(degrees(radians(a)), atan2(1, -1));", {2.5, 2.35619449}},
        },
        "", 1e-4);
}

TEST(Values, StructsAndArrays) {
    expect_results(
        {
            {"Outer", "Outer o = {{1, {2, 3}}, 4, 5}; r = o; r.w[n + 9] = 6;", {1, 2, 3, 4, 5, 6}},
            {"float2",
             "Outer o; o.w[1] = a; o.inner.rg = 7; r = float2(o.w[n + 8], o.inner.rg.y);",
             {2.5, 7}},
            {"Inner", "Inner p = {1}, q = {2, v}; r = a > 3 ? p : q;", {2, 1, 2}},
            {"float", "Outer all[2]; all[n + 8].w[n + 9] = 3; r = all[1].w[2] + all[0].w[2];", {3}},
            {"float3", "float t[] = {1, 2, 3}; r = float3(t[n], t[a], t[-n]);", {1, 3, 3}},
            {"int",
             "const int m = kThree - 1; int t[m][kThree] = {{1}, {4, 5}}; r = t[1][n + 8];",
             {5}},
            {"float2", "float2 t[2] = {1, 2, 3}; r = t[1];", {3, 0}},
            {"float",
             "for (int i = 0; i < -n; i++) { float t[40], s; t[i]++; s++; r += t[0] + s; }",
             {8}},
        },
        "typedef struct { float a; float2 rg; } Inner;\nstruct Outer { Inner inner; float w[3]; "
        "};\nenum { kTwo = 1 << 1, kThree };");
}

TEST(Values, CallsCopyArgumentsInAndOut) {
    expect_results(
        {
            {"float2", "r = v; turn(r.x, r.y, r.x, r.y);", {3, -1}},
            {"float4", "r = v; count(r.zw); count(r);", {2, 2, 4, 4}},
            {"float3", "r = float3(find(g, 25), find(g, 5), find(g, 99));", {2, 0, -1}},
            {"float2", "r.x = n > 0 && count(r.y);", {0, 0}},
            {"float2", "r.x = n > 0 || count(r.y);", {1, 1}},
            {"float3", "r.x = n > 0 ? count(r.y) : count(r.z);", {1, 0, 1}},
            {"float2", "r = float2(floor(a), step(1, a));", {99, 1}},
        },
        R"(
        kernel void turn(float x<>, float y<>, out float p<>, out float q<>) { p = x + y; q = x - y; }
        kernel float count(out float c) { return ++c; }
        kernel float floor(float x) { return floor(x) + 97; }
        kernel void step(float x<>, out float y<>) { y = x; }
        kernel int find(float table[], float least) {
            for (int i = 0; i < 4; i++) if (table[i] > least) return i;
            return -1;
        })");
}

TEST(Values, Positions) {
    expect_results({
        {"float4", "r = indexof r;", {3, 2, 0, 0}},
        {"int2", "r = instance().yx;", {2, 3}},
        {"float4", "r = float4(g[0.74f], g[0.75f], g[n], g[indexof(r)]);", {10, 20, 10, 40}},
    });
    EXPECT_EQ(run("kernel float x_of(float p<>) { return indexof p.x; }\n"
                  "kernel void k(float a<>, out float2 r<>) { r = float2(x_of(a), x_of(a + 1)); }",
                  {{"indexof_a", {1, 0, 0, 0}}})["r"],
              Numbers({1, 3}));
    EXPECT_EQ(run("Attribute[GroupSize(2)] kernel void k(out int r[]) {\n"
                  "shared int s[2]; s[instanceInGroup().x] = 5; syncGroup(); r[0] = s[1]; }")["r"],
              Numbers({0, 5}));
}

TEST(Values, ALoneIndexSpreadsOverAGathersAxes) {
    EXPECT_EQ(run("kernel void k(float2 g[][], out float r<>) { r = g[1].y; }",
                  {{"g", {1, 2, 3, 4}}})["r"],
              Numbers({4}));
}

TEST(Values, ConstantsAndFixedPoint) {
    EXPECT_EQ(run("struct S { char c; double d; float2 f; };\n"
                  "kernel void k(int i, S s, out double r<>) { r = i + s.c + s.d + s.f.y; }",
                  {{"i", {1}}, {"s", {-2, 0.25, 0, 8}}})["r"],
              Numbers({7.25}));
    EXPECT_EQ(run("kernel void k(fixed a<>, out fixed4 r<>) { r.xyz = float3(a / 2, -a, 9 * a); }",
                  {{"a", {101}}, {"r", {0, 0, 0, 77}}})["r"],
              Numbers({51, 0, 255, 77}));
}

TEST(Values, DiscardKeepsOutputsAndStopsEffects) {
    const Module module = compile(R"(
        kernel float clip(float x) { if (x < 0) discard; return x; }
        kernel float put(out float s[]) { return s[1] = 9; }
        kernel void k(float a<>, out float r<>, out float s[]) {
            r = 1;
            for (;;) { r += clip(a) + put(s); if (a > 0) break; }
        })");
    EXPECT_EQ(run(module, {{"a", {-1}}, {"r", {5}}}), Arguments({{"r", {5}}, {"kept", {0}}}));
    EXPECT_EQ(run(module, {{"a", {2}}}), Arguments({{"r", {12}}, {"s", {1, 9}}, {"kept", {1}}}));
}

TEST(Values, PushesKeepTheirOrderAndDropInfinities) {
    EXPECT_EQ(run("kernel void put(vout[] float o<>) { push(o); }\n"
                  "kernel void k(float a<>, vout[1] float o<>) {\n"
                  "for (float i = 2; i > -2; i--) { o = a / i; put(o); } }",
                  {{"a", {4}}})["o"],
              Numbers({2, 4, -4}));
}

TEST(Values, AScatterReadsItsOwnRecentWrites) {
    EXPECT_EQ(
        run("kernel void k(int i<>, out float s[]) { s[i] = 1; s[2] = 2; s[i] += s[2] + s[0]; }",
            {{"i", {1}}, {"s", {10, 20, 30}}})["s"],
        Numbers({1, 1, 2, 2, 1, 13}));
}

}  // namespace
}  // namespace freshet::brook
