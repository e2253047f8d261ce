// The kernels of fixed.br and of the generator.
#pragma once

#include "brook/detail/kernel.hpp"

namespace freshet::images {
extern const KernelImage probe, total, largest, shuffle;
#define RANDOM_KERNEL(name, rank) extern const KernelImage name;
#include "random_kernels.inc"
#undef RANDOM_KERNEL
}  // namespace freshet::images

namespace freshet::differential {

struct RandomKernel {
    const KernelImage* image;
    int rank;
};

constexpr RandomKernel kRandomKernels[] = {
#define RANDOM_KERNEL(name, rank) {&images::name, rank},
#include "random_kernels.inc"
#undef RANDOM_KERNEL
};

}  // namespace freshet::differential
