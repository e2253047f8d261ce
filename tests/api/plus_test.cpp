// The Brook+ interface, from C++.
#include <gmock/gmock.h>

#include "kernels.h"

namespace {

TEST(Plus, AConstantArrayIsCopiedAtEachCall) {
    const unsigned size = 1;
    const brook::Stream<float> zero(1, &size);
    std::vector<brook::Stream<float>> results;
    for (int i = 0; i < 100; i++) {
        const float table[2] = {static_cast<float>(i % 40), 0};
        pick(table, zero, results.emplace_back(1, &size));
    }
    for (int i = 0; i < 100; i++) {
        float value = -1;
        results[i].write(&value);
        EXPECT_EQ(value, i % 40);
    }
}

TEST(Plus, AFaultThatNoOneAsksForIsPrinted) {
    const unsigned size = 1;
    testing::internal::CaptureStderr();
    brook::Stream<float>(1, &size).domain(0, 2);
    {
        const brook::Stream<float> asked(1, &size, "d3d9");
        EXPECT_EQ(asked.error(), brook::BR_ERROR_NOT_SUPPORTED);
    }
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                testing::MatchesRegex("error: a domain [^\n]*plus_test.cpp[^\n]*\n"));
}

TEST(Plus, VectorsPadWithZerosAndPointToTheirLanes) {
    const float4 v(1);
    const float* lanes = v;
    EXPECT_THAT(std::vector(lanes, lanes + 4), testing::ElementsAre(1, 0, 0, 0));
    EXPECT_EQ(sizeof(uchar3), 3);
}

}  // namespace
