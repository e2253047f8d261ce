#include <brook/brook.hpp>

#include "forces.h"

void show_blur();

int main() {
    char* info = 0;
    int min_threads = 0;
    brook::initialize("cal", 0, &info, &min_threads);
    const float3 host[4] = {float3(0, 0, 0), float3(3, 4, 0), float3(3, 4, 2), float3(0, 0, 2)};
    ::brook::stream places(::brook::getStreamType((float3*)0), 2, 2, -1);
    brook::stream forces = brook::stream::create<float3>(2, 2);
    places.read(host);
    pull(2, places, places, forces);
    damp(10, forces, forces);
    streamPrint(forces);
    float3 sum;
    total(forces, sum);
    printf("%.1f %d %d %d\n", sum.x, OWN_HEADER, strlen(info) > 0, min_threads > 0);
    free(info);
    show_blur();
    return 0;
}
