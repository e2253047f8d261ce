// Interleaved copies of gather arguments. One 16-byte read beats four from separate planes, if
// there are enough to repay the copy. Small copies are kept, for tables that many calls read.
#pragma once

#include "devices/gpu/transfers.h"

namespace freshet::devices::gpu {

class Records {
public:
    Records(Engine& engine, Transfers& transfers) : engine_(engine), transfers_(transfers) {}

    /// Points a single call's planes at copies, where that pays. The result keeps those alive.
    std::vector<BufferPtr> bind(const Call& call, Chain& chain, Arguments& arguments);

private:
    struct Copy {
        std::vector<int64_t> serials;
        BufferPtr buffer;
        size_t bytes = 0;
    };

    BufferPtr copy_of(const runtime::Transfer& transfer);

    Engine& engine_;
    Transfers& transfers_;
    std::vector<Copy> kept_;  // the latest last
    size_t kept_bytes_ = 0;
};

}  // namespace freshet::devices::gpu
