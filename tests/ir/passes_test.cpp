#include <bit>
#include <cmath>

#include "ir/analysis.h"
#include "ir/builder.h"
#include "ir/compile.h"
#include "ir/evaluate.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace freshet::ir {
namespace {

int64_t relative_gathers(const Kernel& kernel) {
    return std::count_if(kernel.code.begin(), kernel.code.end(), [](const Inst& inst) {
        return inst.op == Op::Gather && inst.relative[0] == 0 && inst.from_float == 0;
    });
}

double compute(Op op, Type type, double a, double b = 0) {
    return to_number(type, evaluate(op, type, type, from_number(type, a), from_number(type, b)));
}

TEST(Evaluate, IntegersNeverTrap) {
    EXPECT_EQ(compute(Op::Div, Type::I32, 7, 0), 0);
    EXPECT_EQ(compute(Op::Rem, Type::I32, 7, 0), 7);
    EXPECT_EQ(compute(Op::Div, Type::I32, INT32_MIN, -1), INT32_MIN);
    EXPECT_EQ(compute(Op::Rem, Type::I32, -7, 2), -1);
    EXPECT_EQ(compute(Op::Add, Type::I32, INT32_MAX, 1), INT32_MIN);
    EXPECT_EQ(compute(Op::Shl, Type::U32, 1, 33), 2);
    EXPECT_EQ(compute(Op::Shr, Type::I32, -8, 1), -4);
}

TEST(Evaluate, IndicesRoundAndSaturate) {
    const auto index = [](double x) {
        return to_number(Type::I32,
                         evaluate(Op::Index, Type::I32, Type::F32, from_number(Type::F32, x)));
    };
    EXPECT_EQ(index(0.75), 1);
    EXPECT_EQ(index(2.5), 2);
    EXPECT_EQ(index(-0.5), -1);
    EXPECT_EQ(index(3e10), INT32_MAX);
    EXPECT_EQ(index(NAN), 0);
}

TEST(Builder, KeepsWhatIsNotExactlyAnIdentity) {
    Kernel kernel{.constant_words = 1};
    Builder b(kernel);
    const Value x = b.constant(Type::F32, 0);
    EXPECT_EQ(b.op(Op::Mul, {b.literal(Type::F32, 1), x}), x);
    EXPECT_EQ(b.op(Op::Add, {x, b.literal(Type::F32, -0.0)}), x);
    EXPECT_NE(b.op(Op::Add, {x, b.literal(Type::F32, 0)}), x);
    EXPECT_FALSE(b.number(b.op(Op::Mul, {x, b.literal(Type::F32, 0)})));
    EXPECT_EQ(b[b.op(Op::Div, {x, b.literal(Type::F32, 4)})].op, Op::Mul);
    EXPECT_EQ(b[b.op(Op::Div, {x, b.literal(Type::F32, 3)})].op, Op::Div);
}

TEST(Verify, RejectsAValueThatLeavesItsBlock) {
    Kernel kernel{.constant_words = 1};
    Builder b(kernel);
    const Value x = b.constant(Type::F32, 0);
    b.op(Op::If, {b.op(Op::Lt, {x, x})});
    const Value inside = b.op(Op::Sqrt, {x});
    b.op(Op::Else);
    b.op(Op::EndIf);
    EXPECT_NO_THROW(verify(kernel, "the test"));
    b.op(Op::Abs, {inside});
    EXPECT_THROW(verify(kernel, "the test"), std::logic_error);
}

TEST(Passes, FuseOnlyProductsThatSumsUse) {
    EXPECT_EQ(count_of(best_variant("kernel void k(float a<>, out float r<>) { r = 1 - a * a; }"),
                       Op::Fma),
              1);
    const Kernel shared =
        best_variant("kernel void k(float a<>, out float2 r<>) { r = float2(a * a + 1, a * a); }");
    EXPECT_EQ(count_of(shared, Op::Fma), 0);
}

TEST(Passes, UnrollCountedLoopsAndPromoteTheirArrays) {
    const Kernel kernel = best_variant(R"(kernel void k(float g[][], out float r<>) {
        float w[3] = {1, 2, 1}, sum = 0;
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++) sum += w[x + 1] * w[y + 1] * g[indexof(r).xy + float2(x, y)];
        r = sum; })");
    EXPECT_FALSE(kernel.has(Op::Loop));
    EXPECT_TRUE(kernel.locals.empty());
    EXPECT_EQ(relative_gathers(kernel), 9);
}

TEST(Passes, KeepOnlyTheLoopValuesThatAreUsed) {
    const Kernel kernel = best_variant(R"(kernel void k(float a<>, out float r<>) {
        float x = a, n = 0, unused = 0;
        while (x < 100) { x *= 2; n++; unused += x; }
        r = n; })");
    EXPECT_EQ(count_of(kernel, Op::Phi), 2);
    EXPECT_EQ(count_of(kernel, Op::Result), 1);
}

TEST(Passes, LeaveUnwrittenComponentsWithoutSlots) {
    const Kernel kernel = best_variant("kernel void k(float4 a<>, out float4 r<>) { r.y = a.z; }");
    EXPECT_EQ(kernel.slots, (std::vector<Slot>{{0, 2, false}, {1, 1, true}}));
}

TEST(Passes, GuardTapsThatComeFromIteratorsAndConstants) {
    const Variants variants =
        optimise(lowered("kernel void k(iter float i<>, float d, float g[], out float r<>) { r = "
                         "g[i + d] + g[i - 1]; }"));
    ASSERT_EQ(variants.size(), 2);
    EXPECT_EQ(relative_gathers(variants[0]), 0);
    EXPECT_EQ(relative_gathers(variants[1]), 2);
    EXPECT_EQ(variants[1].guards.value_or(Guards()).whole, (std::vector<uint32_t>{0, 1}));
    EXPECT_EQ(variants[1].guards.value_or(Guards()).one, std::vector<uint32_t>{2});
}

TEST(Passes, LeaveFractionalOffsetsAloneUnlessTheyAreQuarters) {
    EXPECT_EQ(relative_gathers(best_variant(
                  "kernel void k(float g[], out float r<>) { r = g[indexof(r).x + 0.5f]; }")),
              1);
    EXPECT_EQ(relative_gathers(best_variant(
                  "kernel void k(float g[], out float r<>) { r = g[indexof(r).x + 0.8f]; }")),
              0);
}

TEST(Passes, BindingConstantsUnrollsButKeepsTheDevicesMath) {
    const Kernel kernel = best_variant(R"(kernel void k(float n, float g[], out float r<>) {
        r = exp(n);
        for (float i = 0; i < n; i++) r += g[indexof(r).x + i]; })");
    const uint32_t constants[] = {std::bit_cast<uint32_t>(3.0F)};
    const Kernel bound = bind_constants(kernel, constants, [](uint32_t) { return true; });
    EXPECT_EQ(relative_gathers(bound), 3);
    EXPECT_TRUE(bound.has(Op::Exp));
}

TEST(Analysis, KnowsWhichReductionsCommute) {
    const auto body_commutes = [](const std::string& body) {
        return commutes(
            best_variant("reduce void k(float2 v<>, reduce float2 a<>) {" + body + "}"));
    };
    EXPECT_TRUE(body_commutes("a += v;"));
    EXPECT_TRUE(body_commutes("a = float2(min(a.x, v.x), max(abs(v.y), abs(a.y)));"));
    EXPECT_TRUE(body_commutes("if (v.x > a.x) a.x = v.x; a.y = v.y <= a.y ? v.y : a.y;"));
    EXPECT_FALSE(body_commutes("a = v;"));
    EXPECT_FALSE(body_commutes("if (v.x < a.x) a = v;"));
    EXPECT_FALSE(body_commutes("a = float2(a.x * v.x, a.y * v.x + v.y);"));
}

TEST(Text, ReadsBackWhatItPrints) {
    Kernel kernel =
        best_variant(R"(kernel void k(iter float2 i<>, double d, float g[][], out float r<>) {
        float t[4];
        for (r = 0; r < g[i]; r += t[(int)r]) if (r > d) t[(int)g[r][0]] = exp(r); })");
    kernel.file = "a ;\"dir\"\n/caf\xc3\xa9 100%.br";
    const std::vector<Kernel> read = parse(print(kernel) + print(kernel));
    ASSERT_EQ(read.size(), 2);
    EXPECT_EQ(read[1].file, kernel.file);
    EXPECT_EQ(print(read[1]), print(kernel));
    EXPECT_THROW(parse("kernel 'k' 'f' 1 words 0 group 0\n%0 f32 bogus"), std::invalid_argument);
}

}  // namespace
}  // namespace freshet::ir
