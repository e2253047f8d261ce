// The host's vector types, which both dialects share. Lanes are packed and aligned as scalars.
#ifndef BROOK_DETAIL_VECTORS_HPP
#define BROOK_DETAIL_VECTORS_HPP

#define FRESHET_LANE_POINTER(Lane)  \
    operator Lane*() { return &x; } \
    operator const Lane*() const { return &x; }

#define FRESHET_VECTORS(name, Lane)                                                       \
    struct name##2 {                                                                      \
        Lane x, y;                                                                        \
        constexpr name##2(Lane x_ = 0, Lane y_ = 0) : x(x_), y(y_) {}                     \
        FRESHET_LANE_POINTER(Lane)                                                        \
    };                                                                                    \
    struct name##3 {                                                                      \
        Lane x, y, z;                                                                     \
        constexpr name##3(Lane x_ = 0, Lane y_ = 0, Lane z_ = 0) : x(x_), y(y_), z(z_) {} \
        FRESHET_LANE_POINTER(Lane)                                                        \
    };                                                                                    \
    struct name##4 {                                                                      \
        Lane x, y, z, w;                                                                  \
        constexpr name##4(Lane x_ = 0, Lane y_ = 0, Lane z_ = 0, Lane w_ = 0)             \
            : x(x_), y(y_), z(z_), w(w_) {}                                               \
        FRESHET_LANE_POINTER(Lane)                                                        \
    };

FRESHET_VECTORS(float, float)
FRESHET_VECTORS(int, int)
FRESHET_VECTORS(uint, unsigned)
FRESHET_VECTORS(short, short)
FRESHET_VECTORS(ushort, unsigned short)
FRESHET_VECTORS(char, char)
FRESHET_VECTORS(uchar, unsigned char)

#undef FRESHET_VECTORS
#undef FRESHET_LANE_POINTER

struct double2 {
    double x, y;
    constexpr double2(double x_ = 0, double y_ = 0) : x(x_), y(y_) {}
};

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;

#endif
