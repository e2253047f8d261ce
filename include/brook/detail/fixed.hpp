// BrookGPU's fixed-point types: unsigned bytes or 16-bit words that stand for 0 to 1.
#ifndef BROOK_DETAIL_FIXED_HPP
#define BROOK_DETAIL_FIXED_HPP

#include "elements.hpp"

namespace freshet {
namespace api {

/// An integer is the raw lane; a real number is a fraction, clamped and rounded.
template <class Lane>
struct FixedLane {
    Lane raw;
    template <class Integer, class = decltype(Integer() % 1)>
    constexpr FixedLane(Integer value) : raw(static_cast<Lane>(value)) {}
    constexpr FixedLane(double value)
        : raw(static_cast<Lane>((value >= 1  ? 1
                                 : value > 0 ? value
                                             : 0) *
                                    Lane(~0) +
                                0.5)) {}
};

}  // namespace api
}  // namespace freshet

#define FRESHET_FIXED(name, Lane, type)                                                \
    struct name {                                                                      \
        Lane x;                                                                        \
        constexpr name() : x(0) {}                                                     \
        template <class Number, class = decltype(Number() * 1.0)>                      \
        constexpr name(Number a) : x(::freshet::api::FixedLane<Lane>(a).raw) {}        \
    };                                                                                 \
    struct name##2 {                                                                   \
        typedef ::freshet::api::FixedLane<Lane> L;                                     \
        Lane x, y;                                                                     \
        constexpr name##2(L a = 0, L b = 0) : x(a.raw), y(b.raw) {}                    \
    };                                                                                 \
    struct name##3 {                                                                   \
        typedef ::freshet::api::FixedLane<Lane> L;                                     \
        Lane x, y, z;                                                                  \
        constexpr name##3(L a = 0, L b = 0, L c = 0) : x(a.raw), y(b.raw), z(c.raw) {} \
    };                                                                                 \
    struct name##4 {                                                                   \
        typedef ::freshet::api::FixedLane<Lane> L;                                     \
        Lane x, y, z, w;                                                               \
        constexpr name##4(L a = 0, L b = 0, L c = 0, L d = 0)                          \
            : x(a.raw), y(b.raw), z(c.raw), w(d.raw) {}                                \
    };                                                                                 \
    namespace freshet {                                                                \
    namespace api {                                                                    \
    FRESHET_FIELDS(::name, ::name, type)                                               \
    }                                                                                  \
    }

FRESHET_FIXED(fixed, unsigned char, __BRTFIXED)
FRESHET_FIXED(shortfixed, unsigned short, __BRTSHORTFIXED)

#undef FRESHET_FIXED

#endif
