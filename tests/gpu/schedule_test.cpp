// What the scheduler does for cards that are not there.
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include "codegen/gpu/dialect.h"
#include "codegen/gpu/emit.h"
#include "codegen/gpu/taps.h"
#include "devices/gpu/cuda_api.h"
#include "gpu/scenes.h"
#include "gpu/spy.h"

namespace freshet::gpu_test {
namespace {

using codegen::gpu::Dialect;
using codegen::gpu::Target;

constexpr Target kGfx90a = {.dialect = Dialect::Hip,
                            .lanes = 64,
                            .copies_async = false,
                            .processors = 104,
                            .shared_per_block = 64 << 10,
                            .shared_per_processor = 64 << 10};

/// One file with a kernel of every kind, each in a namespace of its own.
std::string every_kind_of_kernel(const Target& target) {
    Notes notes;
    const auto play = [&](Scene scene, const Extents& extents, const char* layout = "") {
        Stage stage(open_runtime(std::make_unique<Spy>(target, notes),
                                 {.waits_for_fusion = true, .layout = layout}));
        scene(stage, extents);
    };
    play(clamped_stencils, {600, 300, 1, 1}, "32,2,4,1,1,1");
    play(periodic_stencils, {37, 21, 19, 1}, "16,2,16,2,1,1");
    play(loops_over_records, {700, 3000, 1, 1});
    play(mixed_stencils, {200, 90, 1, 1}, "32,2,8,2,0,0");
    for (const Scene scene : {arithmetic_corners, ordered_reductions, scatters, vouts,
                              views_of_structs, chain_into_sum}) {
        play(scene, {64, 60, 1, 1});
    }
    const std::string prelude = codegen::gpu::prelude(target.dialect);
    std::string file = prelude;
    for (std::string source : std::set(notes.compiled.begin(), notes.compiled.end())) {
        source.erase(source.find("extern \"C\" "), sizeof "extern \"C\"");
        file += "namespace n" + std::to_string(file.size()) + " {\n" +
                source.substr(prelude.size()) + "}\n";
    }
    return file;
}

std::string printed_kernels(Dialect dialect) {
    std::vector<ir::Kernel> kernels;
    for (const KernelImage* image : {&images::gpu_ring, &images::gpu_ring, &images::gpu_sum,
                                     &images::gpu_place, &images::gpu_repeat}) {
        kernels.push_back(runtime::kernel_of(*image).ir);
    }
    return codegen::gpu::emit(kernels, dialect);
}

TEST(Dialects, CudaCompiles) {
    try {
        devices::gpu::cuda::compiler_version(Dialect::Cuda);
    } catch (const runtime::Error& error) {
        GTEST_SKIP() << error.what();
    }
    for (const std::string& source :
         {every_kind_of_kernel({.has_nan_extremes = true}), printed_kernels(Dialect::Cuda)}) {
        EXPECT_FALSE(devices::gpu::compile({.architecture = 90}, source).empty());
    }
}

TEST(Dialects, HipCompilesForGfx90a) {
    if (std::system("command -v hipcc >/dev/null") != 0) GTEST_SKIP() << "hipcc is not installed";
    const std::string file = testing::TempDir() + "freshet-" + std::to_string(getpid()) + ".hip";
    std::ofstream(file) << every_kind_of_kernel(kGfx90a) << printed_kernels(Dialect::Hip);
    setenv("HIP_SOURCE", file.c_str(), 1);
    EXPECT_EQ(std::system("HIP_PLATFORM=amd hipcc --offload-arch=gfx90a --cuda-device-only "
                          "-ffp-contract=off -O1 -w "
                          "-c \"$HIP_SOURCE\" -o \"$HIP_SOURCE.o\""),
              0);
    std::remove(file.c_str());
    std::remove((file + ".o").c_str());
}

/// Each tap's offset on one axis, then each edge's position and offset; 'w' if it wraps.
std::multiset<std::string> shifts_of(const KernelImage& image,
                                     const std::vector<uint32_t>& constants, const Extents& domain,
                                     int axis) {
    std::multiset<std::string> shifts;
    for (const auto& [value, tap] :
         codegen::gpu::find_taps(runtime::kernel_of(image).ir, constants, domain)) {
        std::string text = std::to_string(tap[axis].offset) + (tap[axis].wraps ? "w" : "");
        for (const auto& edge : tap[axis].edges)
            text += " " + std::to_string(edge.at) + ":" + std::to_string(edge.offset);
        shifts.insert(text);
    }
    return shifts;
}

TEST(Taps, AreFoundInEverySpelling) {
    using Shifts = std::multiset<std::string>;
    const Extents domain = {1 << 28, 500, 300, 1};
    const std::vector<uint32_t> size = {1 << 28, 500, 300};
    EXPECT_EQ(shifts_of(images::gpu_ring, size, domain, 0), (Shifts{"1w", "-1 0:1", "0"}));
    EXPECT_EQ(shifts_of(images::gpu_ring, size, domain, 1), (Shifts{"-1w", "0", "1 -1:0"}));
    EXPECT_EQ(shifts_of(images::gpu_ring, size, domain, 2), (Shifts{"-1w", "0", "0"}));
}

TEST(Taps, AreNotFoundWhereTheWrapIsInsideTheDomain) {
    EXPECT_EQ(shifts_of(images::gpu_ring, {400, 500, 300}, {800, 500, 300, 1}, 0).size(), 2);
    EXPECT_EQ(shifts_of(images::gpu_ring, {}, {800, 500, 300, 1}, 0).size(), 1);
}

TEST(Schedule, ATimeLoopNeedsFewKernelsAndLaunches) {
    Notes notes;
    Stage stage(open_runtime(std::make_unique<Spy>(Target{}, notes), {.waits_for_fusion = true}));
    const Stream profile = stage.zeros({4096, 1, 1, 1});
    const Stream gain = stage.zeros({4096, 4096, 1, 1});
    Stream u = stage.zeros(gain.extents());
    Stream next = stage.zeros(gain.extents());
    for (int step = 0; step < 1000; step++) {
        Stage::call(images::gpu_star, u, gain, profile, profile, profile, static_cast<float>(step),
                    next);
        std::swap(u, next);
    }
    stage.runtime->finish();
    EXPECT_LT(notes.launched.size(), 1000 / 3);
    EXPECT_LE(notes.compiled.size(), 3);
}

TEST(Schedule, OffsetsThatKeepChangingSoonNeedNoNewKernel) {
    Notes notes;
    Stage stage(open_runtime(std::make_unique<Spy>(Target{}, notes), {.waits_for_fusion = true}));
    const Stream u = stage.zeros({2048, 2048, 1, 1});
    size_t early = 0;
    for (int step = 0; step < 600; step++) {
        Stage::call(images::gpu_blur, u, 1, std::array{step % 5, step / 5 % 5, step}, u);
        if (step == 300) early = notes.compiled.size();
    }
    stage.runtime->finish();
    EXPECT_EQ(notes.compiled.size(), early);
}

}  // namespace
}  // namespace freshet::gpu_test
