// The types of BrookGPU's CPU back end, which some programs name in helper functions.
#ifndef BROOK_DETAIL_CPU_TYPES_HPP
#define BROOK_DETAIL_CPU_TYPES_HPP

enum MASKS { maskX, maskY, maskZ, maskW };

namespace freshet {
namespace api {

template <int kLanes>
struct Lanes {
    float f[kLanes];

    Lanes() : f() {}
    Lanes(float all) {
        for (float& lane : f) lane = all;
    }
    Lanes(float x, float y, float z = 0, float w = 0) {
        const float given[] = {x, y, z, w};
        for (int i = 0; i < kLanes; i++) f[i] = given[i];
    }

    const float& unsafeGetAt(int i) const { return f[i]; }
    float& unsafeGetAt(int i) { return f[i]; }
    float getAt(int i) const { return f[i < kLanes ? i : kLanes - 1]; }
    Lanes<1> swizzle1(int i) const { return getAt(i); }
    Lanes<1> mask1(const Lanes<1>& value, int i) { return f[i] = value.f[0]; }
};

}  // namespace api
}  // namespace freshet

typedef ::freshet::api::Lanes<1> __BrtFloat1;
typedef ::freshet::api::Lanes<2> __BrtFloat2;
typedef ::freshet::api::Lanes<3> __BrtFloat3;
typedef ::freshet::api::Lanes<4> __BrtFloat4;

#endif
