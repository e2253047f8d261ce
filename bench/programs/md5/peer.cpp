#include "../../common/loops.h"
#include "problem.h"

void md5(int count, const unsigned* keys, unsigned w1, unsigned* digests) {
    for_each(
        count, KERNEL(int i) {
            const unsigned w0 = keys[i];
            unsigned a, b, c, d;
#include "rounds.inc"
            digests[i] = a;
            digests[count + i] = b;
            digests[2 * count + i] = c;
            digests[3 * count + i] = d;
        });
    finish();
}

int main(int argc, char** argv) {
    Problem problem(argc, argv);
    unsigned *keys = upload(problem.keys), *digests = upload(problem.digests);
    const double taken =
        time_passes(problem.passes, [&] { md5(problem.count, keys, Problem::kSalt, digests); });
    problem.digests = download(digests, problem.digests.size());
    problem.report(taken);
}
