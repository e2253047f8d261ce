#pragma once

#include "cluster/session.h"

namespace freshet::cluster {

/// A device whose planes are spread over the ranks of `session`.
std::unique_ptr<runtime::Device> make_device(Session& session);

}  // namespace freshet::cluster
