#include <brook/brt.hpp>

#include "built/particles.hpp"

using namespace brook;

void careful(const float&, stream, stream);

int main() {
    Particle host[3];
    for (int i = 0; i < 3; i++) {
        host[i].place = float3(0, 0, -1);
        host[i].speed = float4(0, 0, i, 0);
    }
    stream* particles = new stream(stream::create<Particle>(3));
    particles->read(host);
    advance(2, *particles, *particles);
    stream kept = stream::create<float>(1), pairs = stream::create<float2>(2);
    report(*particles, &kept);
    careful(1e9f, kept, pairs);
    streamPrint(pairs);
    Stream* state = *particles;
    StreamInterface* base = *particles;
    std::cout << state->getFieldCount() << " " << base->getIndexedFieldType(1) << std::endl;
    delete particles;
    return 0;
}
