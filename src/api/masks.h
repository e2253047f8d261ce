// Write masks and write queries, made of ordinary kernel calls so that they work on every device.
#pragma once

#include "api/context.h"

namespace freshet::api {

/// runtime::call, obeying the thread's write mask and counted by its queries.
void call_under_mask(Context& mine, const KernelImage& image,
                     std::span<const runtime::Argument> arguments, runtime::CallOptions options);

}  // namespace freshet::api
