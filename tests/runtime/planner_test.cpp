#include "runtime/fixture.h"

namespace freshet::runtime {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Planning = RuntimeTest;

TEST_F(Planning, NothingRunsUntilItIsReadAndUnreadWorkNeverRuns) {
    const Stream a = filled(100, 100, 1), r = zeros(100, 100);
    run(images::scale, 2.0F, a, r);
    run(images::scale, 3.0F, a, r);
    EXPECT_THAT(spy_.batches, IsEmpty());
    EXPECT_THAT(contents(r), Each(3));
    EXPECT_THAT(spy_.batches, ElementsAre(1));
}

TEST_F(Planning, AChainAndItsReductionAreOnePassThatStoresNoTemporary) {
    const Stream a = filled(100, 100, 1), t = zeros(100, 100), u = zeros(100, 100);
    run(images::scale, 2.0F, a, t);
    run(images::add, t, a, u);
    EXPECT_EQ(sum_of(u), 30000);
    EXPECT_THAT(spy_.batches, ElementsAre(3));
    EXPECT_EQ(spy_.stored, 1);

    run(images::scale, 5.0F, a, a);
    EXPECT_THAT(contents(a), Each(5));
    EXPECT_THAT(contents(u), Each(3));
    EXPECT_THAT(contents(t), Each(2));
}

TEST_F(Planning, ATemporaryThatWasAskedForIsStoredFromThenOn) {
    const Stream a = filled(100, 100, 1), t = zeros(100, 100);
    for (int pass = 0; pass < 3; pass++) {
        run(images::scale, 2.0F, a, t);
        sum_of(t);
        contents(t);
    }
    EXPECT_THAT(spy_.batches, ElementsAre(2, 1, 2, 2));
}

TEST_F(Planning, AReadLeavesUnrelatedCallsToFuseWithLaterOnes) {
    const Stream a = filled(100, 100, 1), b = filled(100, 100, 2);
    run(images::scale, 2.0F, b, b);
    EXPECT_EQ(sum_of(a), 10000);
    run(images::add, a, b, b);
    EXPECT_THAT(contents(b), Each(5));
    EXPECT_THAT(spy_.batches, ElementsAre(1, 2));
}

TEST_F(Planning, FinishFollowsRecipes) {
    const Stream a = filled(100, 100, 1), t = zeros(100, 100);
    run(images::scale, 2.0F, a, t);
    sum_of(t);
    runtime_->finish();
    EXPECT_THAT(spy_.batches, ElementsAre(2, 1));
    EXPECT_THAT(contents(t), Each(2));
    EXPECT_EQ(spy_.batches.size(), 2);
}

TEST_F(Planning, TimeStepsFuseEvenRoundAPeriodicBorder) {
    const Stream u = filled(256, 128, 1), v = zeros(256, 128);
    for (int step = 0; step < 5; step++) {
        run(images::diffuse, u, v);
        run(images::roll, v, 256.0F, u);
    }
    EXPECT_THAT(contents(u), Each(1));
    EXPECT_THAT(spy_.batches, ElementsAre(10));
}

TEST_F(Planning, CopyingARowToTheBorderHappensInPlaceWithinTheBatch) {
    const Stream u = filled(256, 128, 1), v = zeros(256, 128);
    const auto row = [&](int64_t y) { return v.domain({{0, y}, {128, y + 1, 1, 1}}); };
    run(images::diffuse, u, v);
    run(images::scale, 5.0F, row(1), row(0));
    run(images::diffuse, v, u);
    const std::vector<float> result = contents(u);
    EXPECT_THAT((std::array{result[9], result[128 + 9], result[256 + 9]}), ElementsAre(4, 2, 1));
    EXPECT_THAT(spy_.batches, ElementsAre(3));
}

TEST_F(Planning, AProbeComputesOnlyItsCone) {
    const Stream u = filled(1024, 1024, 2), v = zeros(1024, 1024), seen = zeros(1, 1);
    for (int step = 0; step < 3; step++) {
        run(images::diffuse, u, v);
        run(images::diffuse, v, u);
        run(images::probe, u, std::array{500.0F, 0.0F}, seen);
        EXPECT_THAT(contents(seen), ElementsAre(2));
    }
    EXPECT_LT(spy_.elements, 1000);
    runtime_->finish();
    EXPECT_EQ(spy_.batches.back(), 6);
}

TEST_F(Planning, TheQueueStaysShort) {
    const Stream a = filled(1, 4, 1);
    for (int step = 0; step < 100'000; step++) run(images::scale, -1.0F, a, a);
    EXPECT_THAT(contents(a), Each(1));
    EXPECT_LE(spy_.longest_offer, 5 * spy_.queue_limit());
}

TEST_F(Planning, QueuedCallsKeepFewUploadsAlive) {
    const Stream frame = zeros(1024, 1024), sum = zeros(1024, 1024);
    const std::vector<float> ones(size_t{1} << 20, 1);
    for (int step = 0; step < 150; step++) {
        frame.read_from_host(ones.data());
        run(images::add, frame, sum, sum);
        ASSERT_LE(std::count_if(spy_.uploads.begin(), spy_.uploads.end(),
                                [](const auto& upload) { return !upload.expired(); }),
                  66);
    }
    EXPECT_EQ(contents(sum)[12345], 150);
}

TEST_F(Planning, ShortMemoryMeansLessFusionAndThenAnErrorThatLosesNothing) {
    const Stream u = filled(100, 100, 3), v = zeros(100, 100);
    run(images::diffuse, u, v);
    run(images::diffuse, v, u);
    spy_.longest_affordable = 0;
    EXPECT_THAT([&] { contents(u); },
                testing::ThrowsMessage<OutOfMemory>(HasSubstr("kernel 'diffuse'")));
    spy_.longest_affordable = 1;
    EXPECT_THAT(contents(u), Each(3));
    EXPECT_THAT(spy_.batches, ElementsAre(1, 1));
}

TEST_F(Planning, ABatchThatStoppedHalfWayIsNeverRunAgain) {
    const Stream u = filled(100, 100, 3), other = filled(1, 1, 5);
    run(images::scale, 2.0F, u, u);
    for (const bool is_interrupted : {true, false}) {
        spy_.is_interrupted = is_interrupted;
        EXPECT_THAT([&] { contents(u); },
                    testing::ThrowsMessage<Error>(HasSubstr("kernel 'scale'")));
    }
    EXPECT_THAT(contents(other), Each(5));
}

struct Eager : RuntimeTest {
    Eager() : RuntimeTest({.eager = true}) {}
};

TEST_F(Eager, RunsEachCallAtOnce) {
    const Stream a = filled(100, 100, 1);
    run(images::scale, 2.0F, a, a);
    run(images::scale, 2.0F, a, a);
    EXPECT_THAT(spy_.batches, ElementsAre(1, 1));
}

struct Profiled : RuntimeTest {
    Profiled() : RuntimeTest({.profile = true}) {}
};

TEST_F(Profiled, SaysWhatFusedAndWhyTheRestDidNot) {
    const Stream u = filled(100, 100, 1), v = zeros(100, 100, "v");
    run(images::scale, 2.0F, u, v);
    run(images::diffuse, v, u);
    run(images::transpose, u, v);
    contents(v);
    testing::internal::CaptureStderr();
    runtime_->report();
    EXPECT_THAT(
        testing::internal::GetCapturedStderr(),
        testing::AllOf(
            HasSubstr("fused: diffuse + scale"),
            HasSubstr(
                "kernels.br:24: 'transpose' started a new batch: it reads an earlier result far"),
            HasSubstr("a read of stream 'v' (test.br:7)")));
}

}  // namespace
}  // namespace freshet::runtime
