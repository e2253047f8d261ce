#include <cmath>

#include "devices/devices.h"
#include "runtime/fixture.h"

namespace freshet::runtime {
namespace {

using Calls = RuntimeTest;

auto fails_saying(const std::string& words) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

TEST_F(Calls, BadShapesAreRaisedAtTheCall) {
    const Stream a = zeros(4, 6, "a"), b = zeros(4, 4, "b"), none = zeros(0, 3, "none");
    EXPECT_THAT([&] { run(images::both, a, a, b); },
                fails_saying("stream 'b' (test.br:7), passed as 'minus', has the shape <4, 4>"));
    EXPECT_THAT([&] { run(images::total, a, b); },
                fails_saying("does not divide the input's <4, 6>"));
    EXPECT_THAT([&] { run(images::diffuse, none, b); }, fails_saying("passed as 'u', is empty"));
    EXPECT_THAT([&] { run(images::next_byte, a, a); },
                fails_saying("holds f32 where u8 is needed"));
    EXPECT_THAT([&] { zeros(-1, 3); }, fails_saying("an extent is negative"));
    EXPECT_THAT([&] { zeros(1 << 30, 1 << 30); }, fails_saying("too large"));
    EXPECT_THAT([&] { a.domain({{2}, {7, 1, 1, 1}}); }, fails_saying("from 2 to 7 on axis x"));
}

TEST_F(Calls, AStreamLargerThanMemoryIsAnError) {
    const Stream huge = zeros(1 << 20, 1 << 20, "huge");
    EXPECT_THAT([&] { sum_of(huge); },
                fails_saying("stream 'huge' (test.br:7): the host is out of memory"));
    EXPECT_EQ(sum_of(filled(2, 2, 1)), 4);
}

TEST_F(Calls, TwoViewsOfOneStreamAreBothWritten) {
    const Stream r = filled(1, 5, 9);
    run(images::both, filled(1, 2, 1), r.domain({{0}, {2, 1, 1, 1}}),
        r.domain({{3}, {5, 1, 1, 1}}));
    EXPECT_THAT(contents(r), testing::ElementsAre(1, 1, 9, -1, -1));
}

TEST_F(Calls, InputsMayBelongToAnotherRuntime) {
    const auto other = std::make_shared<Runtime>(devices::choose("reference").open({}), Settings());
    const Stream ramp = Stream::iterator(other, {{0, 4}}, 1, {4, 1, 1, 1});
    const Stream r = zeros(1, 4);
    run(images::scale, 2.0F, ramp, r);
    EXPECT_THAT(contents(r), testing::ElementsAre(0, 2, 4, 6));
}

TEST_F(Calls, PastTwoToThe24OffsetsStayExactAndOtherFloatIndicesFault) {
    constexpr int64_t kLength = (1 << 24) + 64;
    const auto bytes = [&](int64_t length) {
        return Stream(runtime_, {{{ir::Scalar::U8, 0}}, 1}, 1, {length, 1, 1, 1});
    };
    const Stream line = bytes(kLength), one = bytes(1);
    std::vector<uint8_t> host(kLength);
    host[kLength - 3] = 40;
    line.read_from_host(host.data());
    run(images::next_byte, line, line);
    line.write_to_host(host.data());
    EXPECT_THAT(std::vector(host.end() - 6, host.end()), testing::ElementsAre(1, 1, 41, 1, 1, 1));

    run(images::byte_at, line, 5.0F, one);
    one.write_to_host(host.data());
    run(images::byte_at, line, static_cast<float>(1 << 24), one);
    EXPECT_THAT([&] { one.write_to_host(host.data()); }, fails_saying("instance()"));
}

TEST_F(Calls, TheCheckingModeNamesTheLineAndTheElement) {
    setenv("FRESHET_CHECK", "1", 1);
    runtime_ = std::make_shared<Runtime>(devices::choose("reference").open({}), Settings());
    unsetenv("FRESHET_CHECK");
    const Stream r = zeros(2, 3), infinite = filled(2, 3, 1);
    const float big = INFINITY;
    infinite.domain({{2, 1}, {3, 2, 1, 1}}).read_from_host(&big);
    testing::internal::CaptureStderr();
    run(images::diffuse, zeros(2, 3), r);
    contents(r);
    run(images::scale, 0.0F, infinite, r);
    run(images::add, r, r, r);
    contents(r);
    const std::string warnings = testing::internal::GetCapturedStderr();
    using testing::HasSubstr;
    EXPECT_THAT(warnings,
                HasSubstr("kernels.br:16: warning: a gather from 'u' is clamped, at element (0) of "
                          "kernel 'diffuse': the index is (-1, 0) and the size is (3, 2)"));
    EXPECT_THAT(warnings,
                HasSubstr("kernels.br:16: warning: 'u' is read, but its stream was never written"));
    EXPECT_THAT(warnings, HasSubstr("kernels.br:3: warning: the first NaN comes from the operation "
                                    "'mul', at element (2, 1) of kernel 'scale'"));
    EXPECT_EQ(std::count(warnings.begin(), warnings.end(), '\n'), 3);
}

TEST(Choice, NamesTheProblemWithADevice) {
    EXPECT_EQ(devices::choose("cpu:0").name, "cpu");
    EXPECT_EQ(devices::choose("dx9").name, devices::choose("").name);
    EXPECT_THAT([] { devices::choose("cuda:99"); }, fails_saying("'cuda:99' is unavailable"));
    EXPECT_THAT([] { devices::choose("cpus"); }, fails_saying("there is no device 'cpus'"));
}

}  // namespace
}  // namespace freshet::runtime
