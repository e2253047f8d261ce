// Runs on the first card of each driver, and compares with the CPU. A real GPU gets more cases than
// OpenCL on a CPU, which is slow to compile.
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <filesystem>
#include <thread>

#include "cache/cache.h"
#include "devices/devices.h"
#include "devices/gpu/drivers.h"
#include "gpu/scenes.h"
#include "gpu/spy.h"

namespace freshet::gpu_test {
namespace {

using devices::gpu::Dialect;
using devices::gpu::Options;
using ir::Scalar;

testing::AssertionResult have_same_bytes(const Stage& got, const Stage& wanted) {
    if (got.transcript == wanted.transcript) return testing::AssertionSuccess();
    const auto differing = std::mismatch(got.transcript.begin(), got.transcript.end(),
                                         wanted.transcript.begin(), wanted.transcript.end());
    return testing::AssertionFailure()
           << "byte " << differing.first - got.transcript.begin() << " of " << got.transcript.size()
           << " differs; " << wanted.transcript.size() << " were due";
}

class Card : public testing::TestWithParam<Dialect> {
protected:
    void SetUp() override {
        try {
            const auto cards = GetParam() == Dialect::OpenCl
                                   ? devices::gpu::find_opencl_cards()
                                   : devices::gpu::find_cuda_cards(GetParam());
            if (cards.empty() || !cards[0].open) GTEST_SKIP() << "no usable card";
            card_ = cards[0];
        } catch (const runtime::Error& error) {
            GTEST_SKIP() << error.what();
        }
    }

    bool is_real() const { return card_.merit > 0; }

    Stage open(const Options& options = {.waits_for_fusion = true}, bool eager = false) {
        notes_ = {};
        return Stage(
            open_runtime(std::make_unique<Spy>(card_.open(false), notes_), options, eager));
    }

    void expect_as_cpu(Scene scene, const Extents& extents,
                       const Options& options = {.waits_for_fusion = true}) {
        Stage wanted(std::make_shared<runtime::Runtime>(devices::choose("cpu").open({}),
                                                        runtime::Settings{.eager = true}));
        Stage got = open(options);
        SCOPED_TRACE(runtime::describe(3, extents) + " " + options.layout);
        scene(wanted, extents);
        scene(got, extents);
        EXPECT_TRUE(have_same_bytes(got, wanted));
    }

    void expect_fused(Scene scene, const Extents& extents, const char* layout) {
        expect_as_cpu(scene, extents, {.waits_for_fusion = true, .layout = layout});
        EXPECT_LT(notes_.launched.size(), 4) << runtime::describe(3, extents) << " " << layout;
    }

    void expect_all_fused(const std::vector<Extents>& shapes,
                          const std::vector<const char*>& layouts) {
        size_t turn = 0;
        for (const Scene scene : {clamped_stencils, periodic_stencils, mixed_stencils}) {
            for (size_t k = 0; k < (is_real() ? layouts.size() : 1); k++) {
                for (size_t n = 0; n < (is_real() ? shapes.size() : 1); n++) {
                    expect_fused(scene, shapes[(turn + n) % shapes.size()],
                                 layouts[(turn + k) % layouts.size()]);
                }
            }
            turn++;
        }
    }

    devices::gpu::Card card_;
    Notes notes_;
};

TEST_P(Card, FusesStencilsOnALine) {
    expect_all_fused({{1000, 1, 1, 1}, {777, 1, 1, 1}}, {"32,4,4,1,0,0"});
}

TEST_P(Card, FusesStencilsInTiles) {
    expect_all_fused({{200, 90, 1, 1}, {131, 67, 1, 1}, {5, 3, 1, 1}},
                     {"32,2,8,2,0,0", "16,4,16,1,0,0"});
}

TEST_P(Card, FusesStencilsByStreaming) {
    expect_all_fused({{600, 300, 1, 1}, {131, 67, 1, 1}}, {"32,2,4,1,1,1", "32,4,4,1,1,0,3,3,1,1"});
}

TEST_P(Card, FusesStencilsInThreeDimensions) {
    expect_all_fused({{72, 50, 40, 1}, {37, 21, 19, 1}}, {"16,2,8,2,1,1", "32,1,8,2,1,0,2,1,1,1"});
}

TEST_P(Card, FusesCallsOnViews) {
    expect_fused(steps_on_views, {200, 90, 1, 1}, "32,2,8,2,0,0");
    expect_fused(steps_on_views, {131, 167, 1, 1}, "32,2,4,1,1,1");
}

TEST_P(Card, FusesStaggeredGrids) {
    expect_fused(staggered_steps, {131, 167, 1, 1}, "32,2,4,1,1,1");
    if (!is_real()) return;
    for (const Extents& extents : {Extents{131, 67, 1, 1}, {200, 90, 1, 1}}) {
        for (const char* layout : {"32,2,8,2,0,0", "32,4,4,1,1,0"})
            expect_fused(staggered_steps, extents, layout);
    }
    expect_fused(staggered_steps, {70, 41, 35, 1}, "16,2,8,2,1,0");
}

TEST_P(Card, ServesAProbeFromItsCone) {
    expect_as_cpu(probed_stencils, is_real() ? Extents{4096, 4096, 1, 1} : Extents{512, 400, 1, 1});
    EXPECT_EQ(notes_.launched.size(), 4);
}

TEST_P(Card, FusesAroundProbesThatAreRecorded) {
    expect_as_cpu(recorded_stencils,
                  is_real() ? Extents{4096, 4096, 1, 1} : Extents{1024, 400, 1, 1},
                  {.waits_for_fusion = true, .layout = "32,2,4,1,1,1", .most_calls = 4});
    EXPECT_EQ(std::ranges::count(notes_.launched, "brook_gpu_star_x4"), 3);
}

TEST_P(Card, ComputesCornerCasesExactly) { expect_as_cpu(arithmetic_corners, {}); }

TEST_P(Card, RunsLoopsOverRecords) {
    expect_as_cpu(loops_over_records, {700, is_real() ? 3000 : 300, 1, 1});
    if (is_real()) expect_as_cpu(loops_over_records, {701, 3000, 1, 1});
}

TEST_P(Card, KeepsTheOrderOfReductions) {
    expect_as_cpu(ordered_reductions, {520, 130, 1, 1});
    if (!is_real()) return;
    for (const Extents& extents : {Extents{1, 1, 1, 1},
                                   {4099, 1, 1, 1},
                                   {3, 70001, 1, 1},
                                   {33, 17, 9, 1},
                                   {4096, 2048, 1, 1}}) {
        expect_as_cpu(ordered_reductions, extents);
    }
}

TEST_P(Card, LetsTheHighestPositionWinAScatter) {
    expect_as_cpu(scatters, {is_real() ? 1 << 20 : 5000, 1, 1, 1});
}

TEST_P(Card, RepeatsAScatterInOneLaunchUntilItsIndicesChange) {
    for (const int64_t length : {5001, 9'000'001}) {
        expect_as_cpu(repeated_scatters, {length, 1, 1, 1});
        // Twice if they collide, or else until that is known; a large one is known at once.
        const auto claims = std::ranges::count(notes_.launched, "brook_claim_gpu_place");
        EXPECT_LE(claims, length == 5001 ? 10 : 8);
    }
}

TEST(Cpu, RepeatsAScatterAsTheReferenceDoes) {
    std::vector<Stage> stages;
    for (const char* name : {"cpu", "reference"}) {
        const runtime::Settings settings = {.threads = 3};
        stages.emplace_back(
            std::make_shared<runtime::Runtime>(devices::choose(name).open(settings), settings));
        repeated_scatters(stages.back(), {100'001, 1, 1, 1});
    }
    EXPECT_TRUE(have_same_bytes(stages[0], stages[1]));
}

TEST_P(Card, GivesEachOfManySmallLaunchesItsOwnArguments) {
    expect_as_cpu(many_small_calls, {3000, 1, 1, 1}, {});
}

TEST_P(Card, UsesStoredPlansOnlyWhereTheyHold) {
    const std::string before = cache::default_root();
    const std::filesystem::path root = testing::TempDir() + "plans-" + std::to_string(getpid());
    setenv("FRESHET_CACHE_DIR", root.c_str(), 1);
    const auto play = [&](const Extents& extents) {
        expect_fused(periodic_stencils, extents, "32,2,8,2,0,0");
        return notes_.compiled.size();
    };
    EXPECT_GT(play({200, 90, 1, 1}), 0);
    EXPECT_FALSE(std::filesystem::is_empty(root / "plans"));
    EXPECT_EQ(play({200, 90, 1, 1}), 0);
    play({400, 95, 1, 1});
    std::filesystem::remove_all(root / "gpu");
    EXPECT_GT(play({200, 90, 1, 1}), 0);
    std::filesystem::remove_all(root);
    setenv("FRESHET_CACHE_DIR", before.c_str(), 1);
}

TEST_P(Card, KeepsTheOrderOfPushes) {
    expect_as_cpu(vouts, {is_real() ? 3'000'001 : 150'001, 1, 1, 1});
}

TEST_P(Card, MovesViewsOfStructs) { expect_as_cpu(views_of_structs, {1001, 700, 1, 1}); }

TEST_P(Card, SumsAChainInOnePassWithTheSameBits) {
    for (const Extents& extents : {Extents{64, 60, 1, 1}, {1001, 300, 1, 1}}) {
        Stage eager = open({}, true);
        chain_into_sum(eager, extents);
        const size_t unfused = notes_.launched.size();
        Stage fused = open();
        chain_into_sum(fused, extents);
        EXPECT_TRUE(have_same_bytes(fused, eager));
        EXPECT_EQ(notes_.launched.size(), unfused - 3);
        if (!is_real()) break;
    }
}

TEST_P(Card, FusesLessWhenMemoryIsShort) {
    const Extents extents = {200, 90, 1, 1};
    // Two streams and one more plane: enough for one call, but not for a chain that stores two.
    expect_as_cpu(periodic_stencils, extents,
                  {.waits_for_fusion = true, .layout = "32,2,8,2,0,0", .memory_limit = 250'000});
    EXPECT_EQ(notes_.launched.size(), 4);
}

TEST_P(Card, KeepsItsStreamsWhenMemoryRunsOut) {
    Stage stage = open({.memory_limit = 100'000});
    const Stream kept = stage.noise({20'000, 1, 1, 1});
    stage.record(kept);
    EXPECT_THROW(stage.noise({20'000, 1, 1, 1}), runtime::OutOfMemory);
    stage.record(kept);
    EXPECT_TRUE(std::equal(stage.transcript.begin(), stage.transcript.begin() + 80'000,
                           stage.transcript.begin() + 80'000));
}

TEST_P(Card, LosesNothingWhicheverAllocationFails) {
    const auto play = [&](Stage& stage, int64_t allocations) {
        const Extents extents = {300, 40, 1, 1};
        const Stream u = stage.noise(extents), v = stage.noise(extents), w = stage.zeros(extents);
        const Stream slots = stage.noise({7, 1, 1, 1}, Scalar::I32);
        const Stream table = stage.noise({7, 1, 1, 1}, Scalar::I32);
        const Stream sum = stage.zeros(runtime::kOneElement, Scalar::U32);
        constexpr int kAlongY[] = {0, 1, 0};
        Stage::call(images::gpu_axpy, 0.5F, u, v, u);
        Stage::call(images::gpu_blur, u, 1, kAlongY, w);
        Stage::call(images::gpu_blur, w, 1, kAlongY, u);
        Stage::call(images::gpu_axpy, 2.0F, u, v, v);
        Stage::call(images::gpu_place, slots, 7, table);
        Stage::call(images::gpu_total, table, sum);
        notes_.allocations_left = allocations;
        bool has_failed = false;
        try {
            stage.runtime->finish();
        } catch (const runtime::OutOfMemory& error) {
            has_failed = true;
            EXPECT_NE(std::strstr(error.what(), "gpu_kernels.br"), nullptr) << error.what();
        }
        notes_.allocations_left = INT64_MAX;
        for (const Stream& stream : {u, v, w, table, sum}) stage.record(stream);
        return has_failed;
    };
    Stage wanted(
        std::make_shared<runtime::Runtime>(devices::choose("cpu").open({}), runtime::Settings{}));
    play(wanted, INT64_MAX);
    int64_t allocations = 0;
    for (bool has_failed = true; has_failed; allocations++) {
        Stage got = open();
        has_failed = play(got, allocations);
        EXPECT_TRUE(have_same_bytes(got, wanted)) << allocations;
    }
    EXPECT_GT(allocations, 2);
}

TEST_P(Card, ReportsAFloatIndexThatCannotCount) {
    Stage stage = open();
    const Stream bytes = stage.zeros({(1 << 24) + 9, 1, 1, 1}, Scalar::U8);
    const Stream picked = stage.zeros(runtime::kOneElement, Scalar::U8);
    Stage::call(images::gpu_pick, bytes, 16777215.0F, picked);
    stage.record(picked);
    Stage::call(images::gpu_pick, bytes, 16777216.0F, picked);
    EXPECT_THROW(stage.record(picked), runtime::Error);
}

TEST_P(Card, IndexesMoreThanFourBillionElements) {
    if (!is_real()) GTEST_SKIP() << "too slow without a GPU";
    const Extents extents = {100'000, 45'000, 1, 1};
    Stage stage = open();
    const Stream bytes = stage.zeros(extents, Scalar::U8);
    const Stream sum = stage.zeros(runtime::kOneElement, Scalar::U32);
    Stage::call(images::gpu_count, bytes);
    stage.runtime->finish();
    {
        const Stream wide = stage.zeros(extents, Scalar::U32);
        Stage::call(images::gpu_widen, bytes, wide);
        Stage::call(images::gpu_total, wide, sum);
    }
    uint32_t total = 0;
    sum.write_to_host(&total);
    EXPECT_EQ(total, static_cast<uint32_t>(3 * runtime::count(extents)));
    stage.record(bytes.domain({{99'998, 44'998, 0, 0}, extents}));
    EXPECT_EQ(stage.transcript, (std::vector<unsigned char>{4, 5, 5, 6}));
}

TEST_P(Card, RunsUnfusedUntilAnotherProcessHasCompiled) {
    const Extents extents = {1 << 16, 1, 1, 1};
    Stage stage = open({});
    const Stream x = stage.noise(extents);
    const Stream y = stage.zeros(extents);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    std::vector<size_t> launches;
    while ((launches.empty() || launches.back() > 1) &&
           std::chrono::steady_clock::now() < deadline) {
        notes_.launched.clear();
        for (int k = 0; k < 5; k++) Stage::call(images::gpu_axpy, 0.5F, y, x, y);
        stage.runtime->finish();
        launches.push_back(notes_.launched.size());
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    EXPECT_EQ(launches.front(), 5);
    EXPECT_EQ(launches.back(), 1);
    EXPECT_LE(notes_.compiled.size(), 1);
}

INSTANTIATE_TEST_SUITE_P(, Card, testing::Values(Dialect::Cuda, Dialect::Hip, Dialect::OpenCl),
                         [](const auto& info) {
                             return std::string(devices::gpu::driver_name(info.param));
                         });

}  // namespace
}  // namespace freshet::gpu_test
