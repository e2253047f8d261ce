// The GPUs of this machine. Each list loads its driver; if there is none, it has one entry that
// says why.
#pragma once

#include "devices/devices.h"

namespace freshet::devices::gpu {

std::vector<Offer> cuda_offers();
std::vector<Offer> hip_offers();
std::vector<Offer> opencl_offers();

}  // namespace freshet::devices::gpu
