#include "devices/gpu/plans.h"

#include "runtime/bytes.h"

namespace freshet::devices::gpu {
namespace {

/// Plans are small, and storing one lists the folder.
constexpr uint64_t kMostPlanBytes = 512 << 10;

std::string salt_of(const Engine& engine) {
    runtime::Bytes salt;
    // Member by member, to leave out the padding.
    const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = engine.target();
    salt.add(a, b, c, d, e, f, g, h, i, j, k, l, m, n, engine.options.most_calls);
    return cache::hash(
        {FRESHET_PLANNER_HASH, engine.modules.salt(), engine.options.layout, salt.bytes});
}

}  // namespace

Plans::Plans(const Engine& engine)
    : cache_("plans", cache::default_root(), kMostPlanBytes), salt_(salt_of(engine)) {}

std::optional<Plan> Plans::load(const std::string& key) const {
    std::optional<std::string> entry = cache_.load(key);
    if (!entry) return std::nullopt;
    runtime::Bytes in(std::move(*entry));
    return Plan{in.take<Choice>(),
                in.take_text(),
                {in.take_text(), "", in.take<uint32_t>(), in.take<size_t>(),
                 in.take_list<uint32_t>(), in.take_list<codegen::gpu::Word>()},
                in.take<Grid>(),
                in.take<size_t>(),
                in.take_list<uint32_t>()};
}

void Plans::store(const std::string& key, const Plan& plan) const {
    const Program& program = plan.program;
    runtime::Bytes out;
    out.add(plan.choice, plan.module_key, program.entry, program.threads, program.shared_bytes,
            program.buffers, program.words, plan.grid, plan.planes, plan.stored);
    cache_.store(key, out.bytes);
}

}  // namespace freshet::devices::gpu
