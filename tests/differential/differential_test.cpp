// Random programs give the same bits fused and eager, and agree with the reference device.
//
// DIFFERENTIAL_FIRST and DIFFERENTIAL_COUNT choose the seeds. The kernels are random too, but are
// fixed at build time by the CMake variable FRESHET_KERNEL_SEED.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "cluster/cluster.h"
#include "devices/devices.h"
#include "differential/program.h"

namespace freshet::differential {
namespace {

constexpr int64_t kLargestInterpreted = 1500;

/// Under mpirun with FRESHET_CLUSTER=1, it is the ranks that are compared with one process.
__attribute__((constructor)) void join_cluster() { cluster::start(); }

uint64_t from_environment(const char* name, uint64_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

std::shared_ptr<runtime::Runtime> open_runtime(const devices::Offer& offer,
                                               const runtime::Settings& settings) {
    return std::make_shared<runtime::Runtime>(offer.open(settings), settings);
}

testing::AssertionResult have_same_bits(const std::vector<float>& got,
                                        const std::vector<float>& wanted) {
    if (got.size() != wanted.size()) return testing::AssertionFailure() << "the sizes differ";
    for (size_t k = 0; k < got.size(); k++) {
        if (std::bit_cast<uint32_t>(got[k]) == std::bit_cast<uint32_t>(wanted[k])) continue;
        return testing::AssertionFailure() << "number " << k << " of " << got.size() << " is "
                                           << got[k] << ", not " << wanted[k];
    }
    return testing::AssertionSuccess();
}

void compare_runs(const std::string& device, uint64_t usual_count) {
    // Otherwise a GPU would run such short programs unfused, while it compiles.
    setenv("FRESHET_GPU_WAIT", "1", 1);
    devices::Offer offer;
    try {
        offer = devices::choose(device);
    } catch (const runtime::Error& error) {
        GTEST_SKIP() << error.what();
    }
    const auto reference = open_runtime(devices::choose("reference"), {.eager = true});
    const auto eager = open_runtime(offer, {.eager = true, .threads = 1});
    std::vector fused = {open_runtime(offer, {})};
    if (device == "cpu") {
        fused.push_back(open_runtime(offer, {.threads = 1, .tile_bytes = 40'000}));
        fused.push_back(open_runtime(offer, {.threads = 3, .isa = "avx2", .tile_bytes = 150'000}));
        fused.push_back(open_runtime(offer, {.threads = 12}));
    }
    if (const auto ranks = cluster::offer()) fused = {open_runtime(*ranks, {})};
    const uint64_t first = from_environment("DIFFERENTIAL_FIRST", 0);
    for (uint64_t seed = first; seed < first + from_environment("DIFFERENTIAL_COUNT", usual_count);
         seed++) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        const Transcript wanted = run_program(seed, eager);
        for (const auto& runtime : fused) {
            const Transcript got = run_program(seed, runtime);
            ASSERT_TRUE(have_same_bits(got.exact, wanted.exact));
            ASSERT_TRUE(have_same_bits(got.sums, wanted.sums));
        }
        if (program_size(seed) > kLargestInterpreted * (seed % 16 == 0 ? 16 : 1)) continue;
        const Transcript interpreted = run_program(seed, reference);
        ASSERT_TRUE(have_same_bits(wanted.exact, interpreted.exact));
        for (size_t k = 0; k < wanted.sums.size(); k++) {
            ASSERT_NEAR(wanted.sums[k], interpreted.sums[k], 1e-4 * (1 + std::abs(wanted.sums[k])));
        }
    }
}

TEST(Differential, Cpu) { compare_runs("cpu", 400); }
TEST(Differential, Cuda) { compare_runs("cuda", 40); }
TEST(Differential, Hip) { compare_runs("hip", 40); }
TEST(Differential, OpenCl) { compare_runs("opencl", 8); }

}  // namespace
}  // namespace freshet::differential
