// Remembers how kernels read their planes, for the domains and constants that they are called with.
#pragma once

#include <memory>

#include "codegen/gpu/stencil.h"
#include "devices/gpu/traits.h"

namespace freshet::devices::gpu {

struct KnownReading {
    uint32_t id = 0;  ///< Never given twice.
    runtime::Extents domain{};
    /// The values of Kernel::addressing_words; empty if it holds for any.
    std::vector<uint32_t> words;

    /// Worked out on first use.
    const codegen::gpu::Reading& get(const runtime::Call& call, const Traits& traits);

private:
    std::optional<codegen::gpu::Reading> reading_;
    ir::Kernel unrolled_;
};

class Readings {
public:
    /// Constants that keep changing are soon given up on, lest every call need a new kernel.
    const std::shared_ptr<KnownReading>& find(const runtime::Call& call);

private:
    std::vector<std::vector<std::shared_ptr<KnownReading>>> by_kernel_;  // the latest first
    uint32_t next_id_ = 0;
};

}  // namespace freshet::devices::gpu
