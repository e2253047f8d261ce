#include "brook/Device.h"
#include "brook/stream.h"
#include "brookgenfiles/search.h"
#include "brookgenfiles/search_gpu.h"

using namespace brook;

extern "C" double call_legacy();

// BrookGPU's names are not in the way.
static void initialize() {
    unsigned count = 0;
    Device* all = getDevices("cal", &count);
    useDevices(all + count - 1, 1, NULL);
}

int main() {
    initialize();
    unsigned int size = 3;
    uint4 words[3] = {uint4(1, 0, 0, 5), uint4(2, 0, 0, 9), uint4(0x80000000u)};
    Stream<uint4> input(1, &size);
    ::brook::Stream<Hit>* hits = new ::brook::Stream<Hit>(1, &size);
    Stream<float> scores(1, &size), stream_of_weights(1, &size);
    input.read(words, "async");
    mix(0x10, input, *hits);
    float weights[2] = {2, 1}, top = 0;
    score.domainOffset(uint4(1, 0, 0, 0));
    score.domainSize(uint4(2, 1, 1, 1));
    score(weights, *hits, scores);
    best(scores, top);
    streamPrint(scores);
    stream_of_weights.assign(scores);
    score(stream_of_weights, *hits, scores);
    streamPrint(scores);
    Hit host[3];
    hits->write(host, "async");
    while (!hits->isSync()) continue;
    printf("%x %x %u %g %d %g\n", host[0].key.x, host[2].key.x, host[2].key.y, top, scores.error(),
           call_legacy());
    delete hits;
    return 0;
}
