// The GPUs of this machine. Each list loads its driver; if there is none, it has one entry that
// says why.
#pragma once

#include "devices/devices.h"

namespace freshet::devices::gpu {

std::vector<Offer> cuda_offers();
std::vector<Offer> hip_offers();
std::vector<Offer> opencl_offers();

/// Whether the system has the device file of any kind of GPU. If not, loading drivers in search of
/// a default device would only waste time.
bool may_have_gpu();

}  // namespace freshet::devices::gpu
