#include "devices/gpu/engine.h"

#include <utility>

#include "ir/widen.h"
#include "runtime/error.h"

namespace freshet::devices::gpu {
namespace {

using codegen::gpu::Word;
using runtime::kAxes;

/// For each processor: the element updates that take about as long as a few launches.
constexpr double kBriefUpdates = 32768;

enum PlaneTrait : uint32_t {
    kLongAxes = 15,
    kIsView = 16,
    kSpansX = 32,
    kSpansDomain = 64,
    kIsWide = 128,
    kFallsShort = 256
};

int64_t stride_of(const Value& value, uint32_t axis) {
    int64_t stride = 1;
    for (uint32_t inner = 0; inner < axis; inner++) stride *= value.extents[inner];
    return stride;
}

int64_t size_for(const Word& word, const Arguments& arguments, const Grid& grid) {
    if (word.kind == Word::Kind::Number) return grid.numbers[word.index];
    if (word.kind == Word::Kind::Domain) return arguments.domain[word.index];
    const Operand& plane = arguments.planes[word.owner];
    if (word.kind == Word::Kind::Stride) return stride_of(*plane.value, word.index);
    if (word.kind == Word::Kind::Extent) {
        return plane.view ? plane.view->hi[word.index] - plane.view->lo[word.index]
                          : plane.value->extents[word.index];
    }
    int64_t origin = 0;
    for (int axis = 0; axis < kAxes; axis++)
        origin += plane.view->lo[axis] * stride_of(*plane.value, axis);
    return origin;
}

}  // namespace

void Arguments::set_own(uint32_t number, const BufferPtr& buffer) {
    memory.resize(std::max(memory.size(), planes.size() + number + 1));
    memory[planes.size() + number] = memory_of(buffer);
}

void start_chain(Chain& chain, const Extents& domain) {
    chain.rank = kAxes;
    while (chain.rank > 1 && domain[chain.rank - 1] == 1) chain.rank--;
    chain.alignment = domain[0] % 4 == 0 ? 4 : domain[0] % 2 == 0 ? 2 : 1;
    chain.is_wide = runtime::count(domain) > codegen::gpu::kNarrowLimit;
    chain.is_partial = false;
    chain.planes.clear();
}

uint32_t plane_traits(const Extents& domain, const Operand& operand) {
    const Extents& whole = operand.value->extents;
    const Extents extents = operand.view ? operand.view->extents() : whole;
    uint32_t traits = runtime::count(whole) > codegen::gpu::kNarrowLimit ? kIsWide : 0U;
    for (int axis = 0; axis < kAxes; axis++) traits |= extents[axis] > 1 << 24 ? 1 << axis : 0;
    if (operand.view) return traits | kIsView;
    if (extents[0] != domain[0])
        return traits | (ir::falls_short(whole, domain) ? kFallsShort : 0U);
    const bool is_alike =
        extents[1] == domain[1] && extents[2] == domain[2] && extents[3] == domain[3];
    return traits | kSpansX |
           (is_alike                         ? kSpansDomain
            : ir::falls_short(whole, domain) ? kFallsShort
                                             : 0U);
}

codegen::gpu::Plane& add_plane(Chain& chain, const Extents& domain, const Operand& operand) {
    const uint32_t traits = plane_traits(domain, operand);
    chain.is_wide = chain.is_wide || (traits & kIsWide) != 0;
    chain.planes.push_back({.scalar = operand.value->scalar,
                            .is_view = (traits & kIsView) != 0,
                            .spans_x = (traits & kSpansX) != 0,
                            .spans_domain = (traits & kSpansDomain) != 0,
                            .falls_short = (traits & kFallsShort) != 0,
                            .long_axes = static_cast<uint8_t>(traits & kLongAxes)});
    return chain.planes.back();
}

void append_key(std::string& key, const Chain& chain) {
    static_assert(std::has_unique_object_representations_v<codegen::gpu::Plane>);
    key += {static_cast<char>(chain.rank), static_cast<char>(chain.alignment),
            static_cast<char>(chain.is_wide), static_cast<char>(chain.is_partial)};
    key.append(reinterpret_cast<const char*>(chain.planes.data()),
               chain.planes.size() * sizeof chain.planes[0]);
}

Engine::Engine(std::unique_ptr<Driver> card, const Options& options)
    : options(options),
      driver(std::move(card)),
      pool(std::make_shared<Pool>(driver, std::min(options.memory_limit, driver->facts().memory))),
      modules(*driver, options.dump) {}

bool Engine::fits(const Program& program) const {
    return 8 * program.buffers.size() + 4 * program.words.size() <= target().argument_bytes &&
           program.shared_bytes <= target().shared_per_block &&
           static_cast<int>(program.threads) <= target().threads_per_block;
}

int64_t Engine::watch_for_fault(Arguments& arguments) {
    if (!fault_) fault_ = pool->take_zeros(8);
    arguments.set_own(codegen::gpu::kFaultBuffer, fault_);
    // A call that may fault comes last in its chain.
    const runtime::Kernel* kernel = arguments.calls.back()->kernel;
    const auto known = std::find(suspects_.begin(), suspects_.end(), kernel);
    const int64_t number = known - suspects_.begin() + 1;
    if (known == suspects_.end()) suspects_.push_back(kernel);
    return number;
}

double Engine::guess_length(const Module& module, Batch calls) {
    const auto has_loop = [&](const Call* call) { return traits.of(*call->kernel).has_loop; };
    if (calls.empty() || module.function.private_bytes > 0 || std::ranges::any_of(calls, has_loop))
        return 1;
    return static_cast<double>(runtime::count(calls[0]->region.extents())) *
           static_cast<double>(calls.size()) / (kBriefUpdates * target().processors);
}

void Engine::launch(const Module& module, Arguments& arguments, const Grid& grid) {
    const Program& program = module.program;
    int64_t culprit = 0;
    buffers_.clear();
    for (const uint32_t buffer : program.buffers) {
        if (buffer == arguments.planes.size() + codegen::gpu::kFaultBuffer)
            culprit = watch_for_fault(arguments);
        buffers_.push_back(arguments.memory[buffer]);
    }
    words_.clear();
    for (const Word& word : program.words) {
        if (word.kind == Word::Kind::Constant) {
            words_.push_back(arguments.calls[word.owner]->constants[word.index]);
            continue;
        }
        const bool is_culprit =
            word.kind == Word::Kind::Number && word.index == codegen::gpu::kFaultNumber;
        const int64_t size = is_culprit ? culprit : size_for(word, arguments, grid);
        words_.push_back(static_cast<uint32_t>(word.is_high ? size >> 32 : size));
    }
    driver->launch({module.function.handle, grid.blocks, program.threads, program.shared_bytes,
                    buffers_, words_, guess_length(module, arguments.calls)});
}

std::vector<uint64_t> Engine::read_words(const BufferPtr& buffer, size_t count) {
    if (mailbox_bytes_ < 8 * count) {
        mailbox_ = driver->allocate_pinned(4096 + 16 * count);
        mailbox_bytes_ = 4096 + 16 * count;
    }
    driver->read(mailbox_, memory_of(buffer), 0, 8 * count);
    driver->wait();
    const auto* words = static_cast<const uint64_t*>(mailbox_);
    return {words, words + count};
}

void Engine::wait() {
    if (!fault_) return driver->wait();
    const uint64_t culprit = read_words(std::exchange(fault_, nullptr), 1)[0];
    if (culprit == 0) return;
    throw runtime::inexact_index(*suspects_[culprit - 1]);
}

}  // namespace freshet::devices::gpu
