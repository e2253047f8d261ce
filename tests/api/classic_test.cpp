// The BrookGPU interface, from C++.
#include <gmock/gmock.h>

#include <brook/brook.hpp>

void add(const float&, brook::stream, brook::stream);
void total(brook::stream, float&);

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Inner {
    fixed2 colour;
    double mass;
};

struct Outer {
    float3 corners[2];
    Inner inner;
};

template <class Work>
void expect_fault(const Work& work, const char* words) {
    EXPECT_THAT(work, ThrowsMessage<std::runtime_error>(HasSubstr(words)));
}

TEST(Elements, AnyPlainStructListsItsFields) {
    const brook::StreamType* fields = brook::getStreamType<Outer>();
    EXPECT_THAT(std::vector(fields, fields + 5),
                ElementsAre(brook::__BRTFLOAT3, brook::__BRTFLOAT3, brook::__BRTFIXED2,
                            brook::__BRTDOUBLE, brook::__BRTNONE));
    EXPECT_EQ(brook::stream::create<Outer>(1)->getElementSize(), sizeof(Outer));
}

TEST(Elements, AListMadeByHandIsAStruct) {
    const brook::StreamType fields[] = {brook::__BRTFLOAT3, brook::__BRTFLOAT4, brook::__BRTNONE};
    const unsigned extents[] = {2, 5};
    const brook::stream s(extents, 2, fields);
    EXPECT_EQ(s->getElementSize(), 28);
    EXPECT_EQ(s->getFieldCount(), 2);
    EXPECT_EQ(streamSize(s).x, 5);
}

TEST(Elements, FixedTakesRawLanesOrFractions) {
    const fixed4 colour(200, 0.5F, -1.0, 2.0F);
    EXPECT_THAT((std::vector<int>{colour.x, colour.y, colour.z, colour.w}),
                ElementsAre(200, 128, 0, 255));
    EXPECT_EQ(shortfixed(1.0F).x, 65535);
}

TEST(Handles, SurviveACopyOfTheirBytes) {
    const brook::stream s = brook::stream::create<float>(3);
    void* raw = malloc(sizeof s);
    memcpy(raw, static_cast<const void*>(&s), sizeof s);
    add(2, *static_cast<brook::stream*>(raw), s);
    free(raw);
    float sum = 0;
    total(s, sum);
    EXPECT_EQ(sum, 6);
}

TEST(Handles, AViewKeepsItsStorage) {
    brook::stream s = brook::stream::create<float>(4);
    add(1, s, s);
    s = s.domain(1, 3);
    float sum = 0;
    total(s, sum);
    EXPECT_EQ(sum, 2);
    EXPECT_EQ(s.domain(0, 0)->getTotalSize(), 0);
}

TEST(Faults, NameTheirCause) {
    const brook::stream null;
    const brook::stream grid = brook::stream::create<float>(2, 2);
    expect_fault([&] { add(1, null, grid); }, "the handle for 'a' holds no stream");
    expect_fault([&] { streamPrint(null); }, "streamPrint: the handle holds no stream");
    expect_fault([&] { grid.domain(0, 1); }, "need 2 coordinates");
    expect_fault([&] { grid.domain(int2(0, 0), int2(3, 1)); }, "classic_test.cpp:");
    expect_fault([] { brook::stream(brook::getStreamType<float>(), 1, 1, 1, 1, 1, -1); }, "1 to 4");
    expect_fault([] { brook::iter(brook::__BRTFLOAT2, 4, -1, 0, 1, -1); }, "two bounds");
    expect_fault([] { brook::write_mask().clear(); }, "before create()");
    expect_fault([&] { brook::initialize("ogl", grid); }, "OpenGL or Direct3D");
}

TEST(Runtime, CanBeSwitchedAndRestored) {
    brook::Runtime* first = brook::runtime();
    brook::initialize("reference");
    EXPECT_EQ(brook::runtime(), first);
    brsetruntime("reference");
    EXPECT_NE(brook::runtime(), first);
    brook::setRuntime(first);
    EXPECT_EQ(brook::runtime(), first);
}

TEST(Runtime, SentinelHoldsInfinity) {
    float value = 0;
    brook::sentinelStream(2)->write(&value);
    EXPECT_EQ(value, INFINITY);
    EXPECT_EQ((*brook::sentinelStream(2))->getDimension(), 2);
}

TEST(Memory, StaysAlignedAndKeepsItsContents) {
    auto* block = static_cast<char*>(brcalloc(3, 1));
    block[1] = 'x';
    block = static_cast<char*>(brrealloc(block, 100000));
    EXPECT_EQ(reinterpret_cast<size_t>(block) % 32, 0);
    EXPECT_EQ(std::string(block, 3), std::string("\0x\0", 3));
    brfree(block);
    EXPECT_EQ(brcalloc(SIZE_MAX / 2, 4), nullptr);
}

}  // namespace
