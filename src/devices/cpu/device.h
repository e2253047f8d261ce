#pragma once

#include "runtime/device.h"
#include "runtime/settings.h"

namespace freshet::cpu {

/// Vector code on all cores, with chains of calls run tile by tile.
std::unique_ptr<runtime::Device> open_device(const runtime::Settings& settings);

/// The threads and instructions that it would use.
std::string describe_device(const runtime::Settings& settings);

}  // namespace freshet::cpu
