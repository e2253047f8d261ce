// Runs one Brook program on the ranks of an MPI job.
#pragma once

#include <optional>

#include "devices/devices.h"

namespace freshet::cluster {

/// To be called before any of the program's own code. With FRESHET_CLUSTER=1 it joins the job; on
/// every rank but 0 it then serves until rank 0 exits, and never returns.
void start();

/// The device that spans the ranks, if the program runs on a cluster.
std::optional<devices::Offer> offer();

}  // namespace freshet::cluster
