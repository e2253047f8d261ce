// Keeps plans in the disk cache, since making one takes as long as hundreds of small launches.
#pragma once

#include "cache/cache.h"
#include "devices/gpu/choice.h"

namespace freshet::devices::gpu {

/// A choice and, once its stencil has been written, all that it takes to launch that.
struct Plan {
    Choice choice;
    std::string module_key;  ///< Empty until then.
    Program program;         ///< Without its source.
    Grid grid;
    size_t planes = 0;
    std::vector<uint32_t> stored;
};

class Plans {
public:
    explicit Plans(const Engine& engine);

    /// A key for this build and card. `calls` must tell all else that the plan depends on.
    std::string key(std::string_view calls) const { return cache::hash({salt_, calls}); }
    std::optional<Plan> load(const std::string& key) const;
    void store(const std::string& key, const Plan& plan) const;

private:
    cache::Cache cache_;
    std::string salt_;
};

}  // namespace freshet::devices::gpu
