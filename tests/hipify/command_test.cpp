#include "hipify/command.h"

#include <gmock/gmock.h>

#include <cctype>

#include "hipify/text.h"
#include "syntax/working_folder.h"

namespace freshet::hipify {
namespace {

namespace fs = std::filesystem;
using syntax::read_file;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kCuda = "#include <cuda_runtime.h>\nvoid f() { cudaFree(0); }\n";
constexpr const char* kHip = "#include <hip/hip_runtime.h>\nvoid f() { hipFree(0); }\n";

class HipifyCommand : public ::testing::Test {
protected:
    int run(const std::vector<std::string>& arguments) {
        std::FILE* out_file = std::fopen(".out", "w");
        std::FILE* err_file = std::fopen(".err", "w");
        const int status = run_command(arguments, out_file, err_file);
        std::fclose(out_file);
        std::fclose(err_file);
        out = read_file(".out");
        err = read_file(".err");
        return status;
    }

    testing::WorkingFolder folder;
    std::string out;
    std::string err;
};

std::string squeezed(std::string_view text) {
    std::string result(text);
    std::erase_if(result, [](unsigned char c) { return std::isspace(c) != 0; });
    return result;
}

/// In NAME.expect, `+` is text that the output has, `-` text that it lacks, `!` part of a warning.
TEST_F(HipifyCommand, FixesTheFaultsThatUsersOfOtherTranslatorsReported) {
    int count = 0;
    for (const auto& entry : fs::directory_iterator(HIPIFY_TEST_FOLDER "/cases")) {
        const fs::path& path = entry.path();
        if (path.extension() != ".cu") continue;
        ++count;
        ASSERT_EQ(run({path, "-o", "once.hip"}), 0) << err;
        const std::string output = squeezed(read_file("once.hip"));
        const std::string expected = read_file(fs::path(path).replace_extension(".expect"));
        for (std::string_view lines = expected; !lines.empty();) {
            const std::string_view line = take_field(lines, '\n');
            EXPECT_EQ(contains(line[0] == '!' ? squeezed(err) : output, squeezed(line.substr(1))),
                      line[0] != '-')
                << path << ": " << line;
        }
        run({"once.hip", "-o", "-"});
        EXPECT_EQ(out, read_file("once.hip")) << path;
    }
    EXPECT_GE(count, 15);
}

TEST_F(HipifyCommand, WithNoOutputFlagServesScriptsForBothTools) {
    folder.put("a b.cu", kCuda);
    EXPECT_EQ(run({"a b.cu"}), 0);
    EXPECT_EQ(read_file("a b.cu.hip"), kHip);
    EXPECT_EQ(out, kHip);
    EXPECT_EQ(err, "");
}

TEST_F(HipifyCommand, TakesTheFlagsOfBothToolsWithOneDashOrTwo) {
    folder.put("a.cu", "void f() { k<<<1, 2>>>(); nvtxRangePop(); }\n");
    EXPECT_EQ(run({"-o=x.hip",
                   "-I",
                   "inc",
                   "-Iinc",
                   "-DA=1",
                   "-D",
                   "B",
                   "a.cu",
                   "--cuda-gpu-arch=sm_90",
                   "-experimental",
                   "--amap",
                   "-v",
                   "-temp-dir",
                   "t",
                   "-std=c++17",
                   "-hip-kernel-execution-syntax",
                   "-cuda-kernel-execution-syntax",
                   "-whitelist=x,nvtxRangePop",
                   "--",
                   "-x",
                   "cuda",
                   "-o",
                   "no"}),
              0);
    EXPECT_EQ(err, "");
    EXPECT_THAT(read_file("x.hip"), HasSubstr("hipLaunchKernelGGL(k"));
}

TEST_F(HipifyCommand, RefusesConflictsBeforeWritingAnything) {
    folder.put("x/a.cu", kCuda);
    folder.put("y/a.cu", kCuda);
    for (const std::vector<std::string>& arguments :
         std::vector<std::vector<std::string>>{{"x/a.cu", "y/a.cu", "-o-dir", "out"},
                                               {"x/a.cu", "y/a.cu", "-o", "out"},
                                               {"x/a.cu", "-o", "y/../x/a.cu"},
                                               {"x", "-o-dir", "x"},
                                               {"x/a.cu", "-inplace", "-o", "out"},
                                               {"x/a.cu", "-no-output", "-inplace"},
                                               {"x/a.cu", "-o", "out", "--report", "out"},
                                               {"x/a.cu", "-roc"},
                                               {"x/a.cu", "--what"},
                                               {}}) {
        EXPECT_EQ(run(arguments), 1);
        EXPECT_THAT(err, HasSubstr("error: "));
        EXPECT_FALSE(fs::exists("out") || fs::exists("x/a.cu.hip")) << err;
        EXPECT_EQ(read_file("x/a.cu"), kCuda);
    }
}

TEST_F(HipifyCommand, InPlaceKeepsTheModeAndEveryOriginal) {
    folder.put("a.cu", kCuda);
    fs::permissions("a.cu", fs::perms(0640));
    for (int round = 0; round < 2; ++round) EXPECT_EQ(run({"-inplace", "a.cu", "./a.cu"}), 0);
    EXPECT_EQ(read_file("a.cu"), kHip);
    EXPECT_FALSE(fs::exists("a.cu.prehip.1"));
    folder.put("a.cu", "cudaStream_t later;");
    EXPECT_EQ(run({"-inplace", "a.cu"}), 0);
    EXPECT_EQ(read_file("a.cu.prehip"), kCuda);
    EXPECT_EQ(read_file("a.cu.prehip.1"), "cudaStream_t later;");
    for (const char* file : {"a.cu", "a.cu.prehip"}) {
        EXPECT_EQ(fs::status(file).permissions(), fs::perms(0640));
    }
}

TEST_F(HipifyCommand, KeepsOddBytesAndLineEnds) {
    folder.put("a.cu", "\xEF\xBB\xBF#include <cuda.h>\r\n// caf\xE9\r\nCUresult r;");
    run({"a.cu", "-o", "-"});
    EXPECT_EQ(out, "\xEF\xBB\xBF#include <hip/hip_runtime.h>\r\n// caf\xE9\r\nhipError_t r;");
}

TEST_F(HipifyCommand, TranslatesTheOtherFilesWhenOneIsBroken) {
    folder.put("broken.cu", "int x;\n  /* never closed");
    folder.put("good.cu", kCuda);
    EXPECT_EQ(run({"broken.cu", "absent.cu", "good.cu"}), 1);
    EXPECT_THAT(err, HasSubstr("broken.cu:2:3: error: this comment never ends"));
    EXPECT_THAT(err, HasSubstr("cannot read 'absent.cu'"));
    EXPECT_FALSE(fs::exists("broken.cu.hip"));
    EXPECT_EQ(read_file("good.cu.hip"), kHip);
}

TEST_F(HipifyCommand, KeepsAFoldersLayoutAndSkipsWhatIsExcluded) {
    for (const char* name : {"p/a.cu", "p/sub/a.h", "p/vendor/v.cu", "p/skip.cu", "p/notes.txt"}) {
        folder.put(name, kCuda);
    }
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(run({"p", "-o-dir", "p/out", "-exclude-dirs=p/vendor", "-exclude-files=skip.cu"}),
                  0);
    }
    EXPECT_EQ(read_file("p/out/a.cu"), kHip);
    EXPECT_EQ(read_file("p/out/sub/a.h"), kHip);
    EXPECT_EQ(std::distance(fs::recursive_directory_iterator("p/out"), {}), 3);
}

TEST_F(HipifyCommand, SeesOwnNamesThroughIncludes) {
    folder.put("p/include/own.h", "struct cuComplex {}; void nvtxMarkA(int);\n");
    folder.put("p/include/all.h", "#include \"own.h\"\n");
    const std::string user = "#include <all.h>\ncuComplex z; void f() { nvtxMarkA(1); }\n";
    folder.put("p/src/user.cpp", user);
    folder.put("p/src/other.cpp", "#include <cuComplex.h>\ncuComplex z;\n");
    run({"p", "-o-dir", "out"});
    EXPECT_EQ(err, "");
    EXPECT_EQ(read_file("out/src/user.cpp"), user);
    EXPECT_THAT(read_file("out/src/other.cpp"), HasSubstr("hipComplex z"));

    folder.put(
        "p/compile_commands.json",
        R"([{"directory": ".", "file": "src/user.cpp", "command": "c++ -I \"include\" -c x"}])");
    EXPECT_EQ(run({"-p", "p"}), 0);
    EXPECT_EQ(read_file("p/src/user.cpp.hip"), user);
}

TEST_F(HipifyCommand, LearnsNewerNamesFromTheToolkit) {
    folder.put("cuda/include/cuda_future.h",
               "namespace cuda {}\nint cudaTeleport(int cudaMine);\n");
    folder.put("a.cu", "#include <cuda_future.h>\nint x = cudaTeleport(cudaMine + cuda);\n");
    EXPECT_EQ(run({"a.cu", "--cuda-path=cuda", "-no-output"}), 0);
    EXPECT_THAT(err, HasSubstr("a.cu:1:10: warning: 'cuda_future.h' has no HIP twin"));
    EXPECT_THAT(err, HasSubstr("a.cu:2:9: warning: 'cudaTeleport' has no HIP twin"));
    EXPECT_THAT(err, Not(HasSubstr("'cudaMine'")));
    EXPECT_THAT(err, Not(HasSubstr("'cuda'")));
    EXPECT_EQ(run({"a.cu", "--cuda-path=absent", "-no-output"}), 0);
    EXPECT_THAT(err, HasSubstr("warning: --cuda-path 'absent'"));
}

TEST_F(HipifyCommand, PrintsADiffAndWritesNothing) {
    folder.put("a.cu", "#include <cstdio>\n1\n2\n3\n4\n5\n6\n7\ncudaFree(p);");
    run({"a.cu", "--diff"});
    EXPECT_EQ(out,
              "--- a.cu\t\n+++ a.cu\t\n"
              "@@ -1,3 +1,4 @@\n+#include <hip/hip_runtime.h>\n #include <cstdio>\n 1\n 2\n"
              "@@ -6,4 +7,4 @@\n 5\n 6\n 7\n-cudaFree(p);\n\\ No newline at end of file\n"
              "+hipFree(p);\n\\ No newline at end of file\n");
    EXPECT_FALSE(fs::exists("a.cu.hip"));
}

TEST_F(HipifyCommand, CountsAndRanksWhatIsLeft) {
    folder.put("=a,b.cu",
               "void f() { cudaFree(0); cudaFree(0);\nnvtxRangePop(); x = threadIdx.x % 32; }\n");
    run({"=a,b.cu", "-examine", "-quiet-warnings", "-print-stats-csv", "--report=r.csv"});
    EXPECT_THAT(err, HasSubstr("conversion %: 66"));
    EXPECT_THAT(err, HasSubstr("cudaFree => hipFree: 2"));
    EXPECT_THAT(err, Not(HasSubstr("warning:")));
    EXPECT_THAT(read_file("=a,b.cu.csv"), HasSubstr(";unconverted by name;nvtxRangePop;1\n"));
    EXPECT_THAT(read_file("r.csv"),
                HasSubstr("\n1,may compute wrong results,warp-width,% 32,\"'=a,b.cu\",2,21,"));
    run({"=a,b.cu", "-no-output", "--report-format=json"});
    EXPECT_THAT(squeezed(out), HasSubstr(R"({"rank":2,"risk":"doesnotcompile")"));
    run({"=a,b.cu", "-no-output", "--report", "-"});
    EXPECT_THAT(out, HasSubstr("2. nvtxRangePop [missing-name]: does not compile"));
}

}  // namespace
}  // namespace freshet::hipify
