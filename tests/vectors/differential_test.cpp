// The generated vector code and its launchers against the reference device, on every instruction
// set that this machine has.
#include <dlfcn.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <deque>
#include <map>
#include <numeric>

#include "brook/module.h"
#include "codegen/cpu/emit.h"
#include "devices/cpu/device.h"
#include "devices/cpu/machine.h"
#include "devices/reference/device.h"
#include "ir/text.h"
#include "syntax/diagnostics.h"
#include "syntax/files.h"
#include "vectors/operations.h"
#include "vectors/trial.h"

namespace freshet::test {
namespace {

using runtime::Extents;

bool succeeds(std::vector<std::string> command) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    pid_t child = 0;
    int status = 1;
    if (posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ) == 0)
        waitpid(child, &status, 0);
    return status == 0;
}

const std::vector<ir::Variants>& all_kernels() {
    static const std::vector<ir::Variants> kernels = [] {
        const std::string source = SOURCE_DIR "/tests/vectors/kernels.br";
        const std::string preprocessed = BUILD_DIR "/kernels.ii";
        EXPECT_TRUE(succeeds({COMPILER, "-E", "-xc++", source, "-o", preprocessed}));
        syntax::Diagnostics diagnostics;
        const brook::Module module =
            brook::compile_module(syntax::read_file(preprocessed), diagnostics);
        diagnostics.print();
        std::vector<ir::Variants> result;
        for (const ir::Kernel& kernel : operation_kernels()) result.push_back(ir::optimise(kernel));
        for (const brook::KernelDeclaration& kernel : module.kernels)
            result.push_back(ir::optimise(kernel.ir.value()));
        return result;
    }();
    return kernels;
}

/// The compiler of the kernels under test.
std::string compiler() {
    const char* const chosen = std::getenv("FRESHET_TEST_CXX");
    return chosen != nullptr ? chosen : COMPILER;
}

struct Build {
    std::string name;
    cpu::Isa isa;  ///< kIsaCount stands for the best that this machine has.
    std::vector<std::string> compiler;
};

std::ostream& operator<<(std::ostream& out, const Build& build) { return out << build.name; }

bool agrees(double actual, double expected, ir::Scalar scalar, bool is_approximate) {
    if (std::isnan(expected)) return std::isnan(actual);
    if (!is_approximate || std::isinf(expected))
        return actual == expected && std::signbit(actual) == std::signbit(expected);
    // Four units in the last place, and the reference's own half.
    const bool is_single = scalar == ir::Scalar::F32;
    const int exponent = std::max(std::ilogb(expected), is_single ? -126 : -1022);
    return std::abs(actual - expected) <= 4.5 * std::ldexp(1, exponent - (is_single ? 23 : 52));
}

class Vectors : public testing::TestWithParam<Build> {
protected:
    void SetUp() override {
        isa_ = GetParam().isa == cpu::kIsaCount ? cpu::this_machine().isa : GetParam().isa;
        if (GetParam().name == "clang" && access(CLANG, X_OK) != 0)
            GTEST_SKIP() << "clang++ is not installed";
        ASSERT_NO_FATAL_FAILURE(compile());
        if (isa_ > cpu::this_machine().isa)
            GTEST_SKIP() << "compiled, but this machine cannot run it";
        ASSERT_NO_FATAL_FAILURE(load());
    }

    std::shared_ptr<runtime::Runtime> open_cpu(int threads, bool eager = true) const {
        const runtime::Settings settings = {
            .eager = eager, .threads = threads, .isa = cpu::name(isa_)};
        return std::make_shared<runtime::Runtime>(cpu::open_device(settings), settings);
    }

    void compare(const std::string& name, const Trial& trial) const {
        SCOPED_TRACE(fmt::format("{} on {} to {}, seed {}", name, fmt::join(trial.shape, "x"),
                                 fmt::join(trial.results, "x"), trial.seed));
        const auto reference = std::make_shared<runtime::Runtime>(reference::open_device({}),
                                                                  runtime::Settings{.eager = true});
        const std::vector<Column> expected = run_trial(reference, *images_.at(name), trial);
        const std::vector<Column> actual =
            run_trial(open_cpu(3, trial.seed % 2 == 0), *images_.at(name), trial);
        for (size_t c = 0; c < expected.size(); c++) {
            ASSERT_EQ(actual[c].values.size(), expected[c].values.size());
            for (size_t k = 0; k < expected[c].values.size(); k++) {
                const double got = actual[c].values[k];
                const double wanted = expected[c].values[k];
                if (agrees(got, wanted, expected[c].scalar, name.starts_with("approximations")))
                    continue;
                ADD_FAILURE() << fmt::format("output {} ({}), element {}: {} for {}", c,
                                             expected[c].name, k, got, wanted);
                break;
            }
        }
    }

    void check_positions(const ir::Kernel& kernel) const {
        uint32_t seed = 0;
        for (const Extents& shape :
             {Extents{1, 1, 1, 1}, {3, 5, 1, 1}, {37, 41, 1, 1}, {64, 4, 1, 1}, {203, 3, 2, 2}}) {
            compare(kernel.name, {.shape = shape, .seed = ++seed});
        }
        compare(kernel.name, {.shape = {150, 7, 1, 1}, .slack = -5, .constant = 3, .seed = ++seed});
        compare(kernel.name,
                {.shape = {150, 6, 1, 1}, .slack = 70, .constant = 0.75, .seed = ++seed});
        if (kernel.has(ir::Op::Scatter) || kernel.has(ir::Op::Push)) {
            compare(kernel.name, {.shape = {70001, 1, 1, 1}, .seed = ++seed});
            compare(kernel.name, {.shape = {301, 100, 1, 1}, .seed = ++seed});
        }
        if (kernel.group_size != 0)
            compare(kernel.name, {.shape = {1000, 9, 1, 1}, .seed = ++seed});
        if (!kernel.has(ir::Op::Push)) {
            const runtime::Box region = {{5, 1, 0, 0}, {170, 4, 1, 1}};
            compare(kernel.name, {.shape = {180, 6, 1, 1}, .region = region, .seed = ++seed});
        }
    }

    void check_reduction(const std::string& name) const {
        const std::pair<Extents, Extents> shapes[] = {
            {{1, 1, 1, 1}, {1, 1, 1, 1}},       {{7, 1, 1, 1}, {1, 1, 1, 1}},
            {{100, 1, 1, 1}, {1, 1, 1, 1}},     {{1025, 1, 1, 1}, {1, 1, 1, 1}},
            {{40003, 1, 1, 1}, {1, 1, 1, 1}},   {{3, 700, 1, 1}, {1, 1, 1, 1}},
            {{3, 2100, 1, 1}, {1, 2100, 1, 1}}, {{3, 700, 1, 1}, {3, 1, 1, 1}},
            {{1200, 6, 1, 1}, {1, 3, 1, 1}},    {{4200, 3, 1, 1}, {4200, 1, 1, 1}},
            {{70, 300, 1, 1}, {70, 1, 1, 1}},   {{132, 10, 1, 1}, {66, 5, 1, 1}},
            {{600, 4, 1, 1}, {3, 4, 1, 1}},     {{96, 4, 6, 2}, {8, 2, 2, 1}},
            {{5, 4, 6, 2}, {1, 1, 3, 2}},       {{70, 3, 1, 1}, {70, 3, 1, 1}},
            {{260, 70, 2, 1}, {1, 70, 1, 1}},   {{4500, 3, 1, 1}, {2, 1, 1, 1}}};
        uint32_t seed = 0;
        for (const auto& shape : shapes) {
            for (int k = 0; k < 2; k++)
                compare(name, {.shape = shape.first, .results = shape.second, .seed = ++seed});
        }
    }

    void check_float_total() const {
        const KernelImage& image = *images_.at("float_total");
        const Extents shape = {3001, 3000, 1, 1};
        const std::vector<float> tenths(runtime::count(shape), 0.1F);
        std::vector<float> sums;
        for (const int threads : {1, 3}) {
            const auto runtime = open_cpu(threads, threads == 1);
            const runtime::Element element = {{{ir::Scalar::F32, 0}}, sizeof(float)};
            const runtime::Stream input(runtime, element, 2, shape);
            const runtime::Stream sum(runtime, element, 1, runtime::kOneElement);
            input.read_from_host(tenths.data());
            runtime::call(image,
                          std::vector<runtime::Argument>{{.stream = &input}, {.stream = &sum}});
            sum.write_to_host(&sums.emplace_back());
        }
        EXPECT_EQ(sums[0], sums[1]);
        EXPECT_NEAR(sums[0], 900300, 1);
    }

    /// Fused calls read a row that is stretched over a grid from where it is.
    void check_stretched_row(const Extents& shape) const {
        const auto runtime = open_cpu(3, false);
        const runtime::Element element = {{{ir::Scalar::F32, 0}}, sizeof(float)};
        const runtime::Stream grid(runtime, element, 3, shape);
        const runtime::Stream row(runtime, element, 3, {shape[0], 1, 1, 1});
        std::vector<float> numbers(runtime::count(shape));
        std::iota(numbers.begin(), numbers.end(), 0);
        grid.read_from_host(numbers.data());
        row.read_from_host(numbers.data());
        for (int pass = 0; pass < 2; pass++) {
            runtime::call(*images_.at("difference"),
                          std::vector<runtime::Argument>{
                              {.stream = &grid}, {.stream = &row}, {.stream = &grid}});
        }
        grid.write_to_host(numbers.data());
        for (int64_t k = 0; k < std::ssize(numbers); k++)
            ASSERT_EQ(numbers[k], k - 2 * (k % shape[0])) << k;
    }

    /// Calls an entry on a few elements of planes that pretend to be too long for 32-bit indices.
    void check_far_away() const {
        constexpr cpu::Index kStart = 5'000'000'123;
        constexpr int kCount = 100;
        constexpr int kMargin = cpu::kPlaneMargin / sizeof(float);
        std::vector<float> numbers(kCount + 2 * kMargin);
        std::iota(numbers.begin(), numbers.end(), -kMargin);
        std::vector<int> rows(numbers.size());
        for (int k = 0; k < kCount; k++) rows[kMargin + k] = k % 3;
        std::vector<float> sums(numbers.size());
        std::vector<float> positions(numbers.size());
        const auto line = [&](auto& data) -> cpu::Plane {
            const auto address = reinterpret_cast<uintptr_t>(data.data() + kMargin);
            return {reinterpret_cast<char*>(address - 4 * kStart), {4}, {kStart + kCount, 1, 1, 1}};
        };
        const cpu::Plane grid = {
            reinterpret_cast<char*>(&numbers[kMargin]), {4, 40}, {10, kStart, 1, 1}};
        const cpu::Plane planes[] = {line(numbers), grid, line(rows), line(sums), line(positions)};
        images_.at("far_away")
            ->variants[0]
            .entry[isa_]({planes, nullptr, {kStart}, {kStart + kCount, 1, 1, 1}});
        for (int k = 0; k < kCount; k++) {
            EXPECT_EQ(sums[kMargin + k], std::min(k + 1, kCount - 1) + (k - 2) + (k % 3 * 11 + 1))
                << k;
            EXPECT_EQ(positions[kMargin + k], static_cast<float>(kStart + k)) << k;
        }
        EXPECT_EQ(sums[kMargin + kCount], 0);
    }

private:
    std::string path(const char* suffix) const { return BUILD_DIR "/" + GetParam().name + suffix; }

    void compile() const {
        const codegen::cpu::Code code = codegen::cpu::emit(all_kernels(), {.isas = {isa_}});
        syntax::write_file(
            path(".cpp"),
            fmt::format(
                "{}extern \"C\" const freshet::cpu::CompiledKernel* const tables[] = {{{}}};\n",
                code.text, fmt::join(code.tables, ", ")));
        const std::string headers = SOURCE_DIR "/include";
        std::vector<std::string> command = GetParam().compiler;
        command.insert(command.end(),
                       {"-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fPIC", "-I",
                        headers, "-c", path(".cpp"), "-o", path(".o")});
        ASSERT_TRUE(succeeds(command));
    }

    void load() {
        ASSERT_TRUE(succeeds({COMPILER, "-shared", path(".o"), "-o", path(".so")}));
        void* const library = dlopen(path(".so").c_str(), RTLD_NOW);
        ASSERT_NE(library, nullptr) << dlerror();
        const auto* const tables =
            static_cast<const cpu::CompiledKernel* const*>(dlsym(library, "tables"));
        // The runtime keeps what it has loaded until the process ends.
        static std::deque<std::string> texts;
        static std::deque<KernelImage> images;
        for (size_t k = 0; k < all_kernels().size(); k++) {
            std::string& text = texts.emplace_back();
            for (const ir::Kernel& variant : all_kernels()[k]) text += ir::print(variant);
            images_[all_kernels()[k][0].name] =
                &images.emplace_back(KernelImage{text.c_str(), tables[k], nullptr});
        }
    }

    cpu::Isa isa_ = cpu::kBaseline;
    std::map<std::string, const KernelImage*> images_;
};

TEST_P(Vectors, AgreeWithTheReference) {
    ASSERT_GT(all_kernels().size(), operation_kernels().size());
    for (const ir::Variants& variants : all_kernels()) {
        const ir::Kernel& kernel = variants[0];
        if (kernel.name == "float_total") {
            check_float_total();
        } else if (kernel.name == "difference") {
            for (const Extents& shape : {Extents{4500, 7, 2, 1}, {256, 99, 1, 1}, {13, 900, 3, 1}})
                check_stretched_row(shape);
        } else if (kernel.name == "far_away") {
            check_far_away();
        } else if (kernel.has(ir::ParamKind::Reduce)) {
            check_reduction(kernel.name);
        } else {
            check_positions(kernel);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(
    , Vectors,
    testing::Values(Build{"baseline", cpu::kBaseline, {compiler()}},
                    Build{"avx2", cpu::kAvx2, {compiler(), "-O3", "-ffast-math"}},
                    Build{"avx512", cpu::kAvx512, {compiler()}},
                    Build{"clang", cpu::kIsaCount, {CLANG, "-O2", "-ffast-math"}}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace freshet::test
