// The planes in which a scatter settles its collisions; see codegen::gpu::ScatterPass.
#pragma once

#include "devices/gpu/pool.h"

namespace freshet::devices::gpu {

class Owners {
public:
    explicit Owners(Pool& pool) : pool_(pool) {}

    struct Lease {
        std::vector<BufferPtr> planes;  ///< By pattern.
        int64_t first_ticket = 1;
    };

    Lease for_trial(const runtime::Call& call);
    /// Small planes serve call after call without being cleared, because tickets keep rising.
    Lease for_claims(const runtime::Call& call, bool is_wide);

private:
    Pool& pool_;
    Lease kept_;
    int64_t kept_elements_ = 0;  // in each plane
};

}  // namespace freshet::devices::gpu
