// For host_kernels_from_includes.br: a helper kernel, and a header that lies beside this one.
#pragma once
#include "types.h"

kernel float weigh(Item item<>) { return item.mass * GRAVITY; }
