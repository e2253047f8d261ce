// Every element that a random kernel really reads lies within its footprint.

#include <gtest/gtest.h>

#include <bit>

#include "devices/reference/interpreter.h"
#include "devices/reference/plane.h"
#include "differential/kernels.h"
#include "differential/random.h"
#include "runtime/loader.h"

namespace freshet::differential {
namespace {

class ReadChecker : public reference::Environment {
public:
    ReadChecker(std::vector<ir::Footprint> footprints, const ir::Extents& domain, Random& random)
        : footprints_(std::move(footprints)), domain_(domain), random_(random) {}

    ir::Bits read(const ir::Inst& inst, const ir::Extents& at) override {
        for (int axis = 0; axis < ir::kAxes; axis++) {
            const ir::Reach& reach = footprints_[inst.index][axis];
            const int64_t offset = at[axis] - (reach.follows < 0 ? 0 : position[reach.follows]);
            const int64_t round = reach.wraps ? domain_[reach.follows] : 0;
            const auto is_within = [&](int64_t d) { return d >= reach.lo && d <= reach.hi; };
            if (!is_within(offset) && !is_within(offset + round) && !is_within(offset - round))
                strays++;
        }
        return std::bit_cast<uint32_t>(random_.one_in(50) ? NAN : random_.real());
    }
    void write(const ir::Inst& /*inst*/, const ir::Extents& /*at*/, ir::Bits /*bits*/) override {}
    void push(uint32_t /*param*/, const std::vector<ir::Bits>& /*components*/) override {}

    ir::Extents position{};
    int64_t strays = 0;

private:
    std::vector<ir::Footprint> footprints_;
    ir::Extents domain_;
    Random& random_;
};

int64_t count_strays(const ir::Kernel& kernel, int rank, Random& random) {
    ir::Extents domain = runtime::kOneElement;
    domain[random.between(0, rank - 1)] = random.between(60, 80);
    domain[random.between(0, rank - 1)] += 3;
    // gain, shift and size, then a start and a step for each component of an iterator.
    std::vector<float> numbers = {random.real(), static_cast<float>(random.between(-3, 3))};
    for (int axis = 0; axis < 3; axis++) numbers.push_back(static_cast<float>(domain[axis]));
    for (int axis = 0; axis < rank; axis++)
        numbers.insert(numbers.end(), {random.pick({0.0F, 1.0F}), 1});
    std::vector<uint32_t> constants(numbers.size());
    std::memcpy(constants.data(), numbers.data(), numbers.size() * sizeof(float));

    ReadChecker checker(ir::find_footprints(kernel, constants, domain), domain, random);
    const ir::Structure structure(kernel);
    reference::Interpreter interpreter(kernel, structure, constants, checker);
    reference::Arrays shared;
    reference::for_each_position(runtime::Box::of(domain), [&](const ir::Extents& position) {
        interpreter.start(checker.position = position);
        interpreter.resume(shared);
    });
    return checker.strays;
}

TEST(Footprints, HoldEveryRead) {
    Random random(1);
    for (const RandomKernel& kernel : kRandomKernels) {
        const runtime::LoadedKernel& loaded = runtime::load(*kernel.image);
        for (int trial = 0; trial < 20; trial++) {
            const ir::Kernel& code =
                (loaded.guarded && trial % 2 == 1 ? *loaded.guarded : loaded.general).ir;
            ASSERT_EQ(count_strays(code, kernel.rank, random), 0)
                << code.name << ", trial " << trial;
        }
    }
}

}  // namespace
}  // namespace freshet::differential
