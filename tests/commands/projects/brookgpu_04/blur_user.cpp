#include <brook/brook.hpp>

void blur(const float, const __BRTIter&, ::brook::stream, ::brook::stream);

#include "built/blur.cpp"

void show_blur() {
    const float host[3] = {1, 2, 4};
    ::brook::stream row(::brook::getStreamType((float*)0), 3, -1);
    streamRead(row, host);
    blur(0.5f, __BRTIter(__BRTFLOAT, 3, -1, 0.0f, 3.0f, -1), row, row);
    streamPrint(row);
}
