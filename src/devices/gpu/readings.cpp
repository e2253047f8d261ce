#include "devices/gpu/readings.h"

#include "ir/passes.h"

namespace freshet::devices::gpu {
namespace {

constexpr int kMostConstantSets = 12;  // for one kernel and domain
constexpr size_t kMostReadings = 128;  // for one kernel

}  // namespace

const codegen::gpu::Reading& KnownReading::get(const runtime::Call& call, const Traits& traits) {
    if (reading_) return *reading_;
    const ir::Kernel* kernel = words.empty() ? &call.kernel->ir : &traits.code(call);
    if (!words.empty() && kernel->has(ir::Op::Loop)) {
        const std::vector<uint32_t>& addressing = call.kernel->addressing_words;
        unrolled_ = ir::bind_constants(*kernel, call.constants, [&](uint32_t word) {
            return std::find(addressing.begin(), addressing.end(), word) != addressing.end();
        });
        kernel = &unrolled_;
    }
    const std::span<const uint32_t> constants(call.constants.data(),
                                              words.empty() ? 0 : call.constants.size());
    return reading_.emplace(codegen::gpu::read_kernel(*kernel, constants, domain));
}

const std::shared_ptr<KnownReading>& Readings::find(const runtime::Call& call) {
    const runtime::Kernel& kernel = *call.kernel;
    if (kernel.id >= by_kernel_.size()) by_kernel_.resize(kernel.id + 1);
    std::vector<std::shared_ptr<KnownReading>>& known = by_kernel_[kernel.id];
    int others = 0;
    for (auto at = known.begin(); at != known.end(); ++at) {
        if ((*at)->domain != call.domain) continue;
        const std::vector<uint32_t>& words = (*at)->words;
        size_t same = 0;
        while (same < words.size() && words[same] == call.constants[kernel.addressing_words[same]])
            same++;
        if (same == words.size()) {
            std::rotate(known.begin(), at, at + 1);
            return known.front();
        }
        others++;
    }
    if (known.size() == kMostReadings) known.pop_back();
    KnownReading& added = **known.insert(known.begin(), std::make_shared<KnownReading>());
    added.id = next_id_++;
    added.domain = call.domain;
    if (others < kMostConstantSets) {
        for (const uint32_t word : kernel.addressing_words)
            added.words.push_back(call.constants[word]);
    }
    return known.front();
}

}  // namespace freshet::devices::gpu
