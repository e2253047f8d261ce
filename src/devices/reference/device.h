#pragma once

#include "runtime/device.h"
#include "runtime/settings.h"

namespace freshet::reference {

/// A scalar interpreter that runs one call at a time: the oracle for the other devices.
std::unique_ptr<runtime::Device> open_device(const runtime::Settings& settings);

}  // namespace freshet::reference
