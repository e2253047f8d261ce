#include "scale.h"

int main() {
    unsigned size = 1;
    brook::Stream<float> result(1, &size);
    scale(10, result);
    streamPrint(result);
    return 0;
}
