// CUDA and HIP.
#include <fmt/format.h>

#include <array>
#include <optional>

#include "devices/gpu/cuda_launcher.h"
#include "devices/gpu/drivers.h"
#include "runtime/error.h"

namespace freshet::devices::gpu {
namespace {

using cuda::Api;
using cuda::Handle;

/// More than any OpenCL card, since a vendor's own interface serves its cards better.
constexpr int kNativeMerit = 1000;

struct CudaCard {
    int device = 0;
    std::string model;
    Driver::Facts facts;
};

CudaCard inspect(const Api& api, int ordinal) {
    const bool is_cuda = api.dialect == Dialect::Cuda;
    CudaCard card;
    api.check(api.device(&card.device, ordinal), "find the card");
    const cuda::Attributes& names = is_cuda ? cuda::kCudaAttributes : cuda::kHipAttributes;
    const auto ask = [&](int attribute) {
        int value = 0;
        api.check(api.device_attribute(&value, attribute, card.device), "describe the card");
        return value;
    };
    std::array<char, 256> model{};
    api.check(api.device_name(model.data(), model.size() - 1, card.device), "name the card");
    card.model = model.data();

    Driver::Facts& facts = card.facts;
    facts.name = fmt::format("{}:{}", driver_name(api.dialect), ordinal);
    api.check(api.device_memory(&facts.memory, card.device), "measure the card's memory");
    facts.toolchain = {api.dialect, ordinal, 10 * ask(names.major) + ask(names.minor)};
    facts.compiler = cuda::compiler_version(api.dialect);
    Target& target = facts.target;
    target.dialect = api.dialect;
    target.lanes = ask(names.lanes);
    const bool is_ampere_or_later = is_cuda && facts.toolchain.architecture >= 80;
    target.copies_async = is_ampere_or_later;
    target.has_nan_extremes = is_ampere_or_later;
    target.processors = ask(names.processors);
    target.threads_per_processor = ask(names.threads_per_processor);
    target.registers_per_processor = ask(names.registers_per_processor);
    target.shared_per_block = ask(names.shared_per_block);
    target.shared_per_processor = ask(names.shared_per_processor);
    target.cache_bytes = ask(names.cache_bytes);
    target.clock = std::max(1e3 * ask(names.clock_khz), 5e8);
    // Two transfers a cycle, of which a copy achieves about nine tenths.
    target.bandwidth =
        std::max(0.9 * 2e3 * ask(names.memory_clock_khz) * ask(names.bus_bits) / 8, 5e10);
    if (!is_cuda) {
        int version = 0;
        api.driver_version(&version);
        facts.compiler +=
            fmt::format(" of HIP {} for {} with {} units", version, card.model, target.processors);
    }
    return card;
}

class CudaDriver : public Driver {
public:
    CudaDriver(const Api& api, const CudaCard& card, bool flush_denormals) : api_(api) {
        facts_ = card.facts;
        facts_.toolchain.flushes_denormals = flush_denormals;
        // The program's own CUDA code, if any, shares this context. It is never released.
        if (api.dialect == Dialect::Cuda)
            api.check(api.retain_context(&context_, card.device), "open the card");
        api.check(enter().create_stream(&stream_, cuda::kStreamNonBlocking), "make a queue");
        launcher_.emplace(api, stream_);
    }

    ~CudaDriver() override {
        enter().await_stream(stream_);
        launcher_.reset();
        for (Handle event : events_) {
            if (event != nullptr) api_.destroy_event(event);
        }
        for (Handle module : modules_) api_.unload_module(module);
        for (void* memory : pinned_) api_.release_pinned(memory);
        api_.destroy_stream(stream_);
    }

    Memory allocate(size_t bytes) override {
        Memory memory = nullptr;
        const cuda::Status status = enter().allocate(&memory, bytes);
        if (status == cuda::kOutOfMemory) return nullptr;
        api_.check(status, "allocate memory");
        return memory;
    }

    void release(Memory memory) noexcept override try {
        in_order().await_stream(stream_);
        api_.release(memory);
    } catch (const std::exception&) {
        has_lost_work_ = true;
    }

    void* allocate_pinned(size_t bytes) override {
        void* memory = nullptr;
        api_.check(enter().allocate_pinned(&memory, bytes, 0), "pin host memory");
        return pinned_.emplace_back(memory);
    }

    void clear(Memory memory, size_t bytes) override {
        api_.check(in_order().fill(memory, 0, bytes, stream_), "clear memory");
    }

    void copy(Memory to, Memory from, size_t bytes) override {
        api_.check(in_order().copy(to, from, bytes, stream_), "copy memory");
    }

    void write(Memory to, size_t offset, const void* pinned, size_t bytes) override {
        api_.check(in_order().write(static_cast<char*>(to) + offset, pinned, bytes, stream_),
                   "copy to the card");
    }

    void read(void* pinned, Memory from, size_t offset, size_t bytes) override {
        api_.check(in_order().read(pinned, static_cast<char*>(from) + offset, bytes, stream_),
                   "copy from the card");
    }

    void launch(const Launch& launch) override {
        enter();
        launcher_->launch(launch);
    }

    Function load(const std::string& binary, const std::string& entry,
                  size_t shared_bytes) override {
        Handle module = nullptr;
        api_.check(enter().load_module(&module, binary.c_str()), "load a kernel");
        modules_.push_back(module);
        Function function;
        api_.check(api_.find_function(&function.handle, module, entry.c_str()), "load a kernel");
        if (api_.dialect == Dialect::Cuda && shared_bytes > 0) {
            api_.check(
                api_.set_function_attribute(function.handle, cuda::kFunctionDynamicSharedLimit,
                                            static_cast<int>(shared_bytes)),
                "give a kernel its shared memory");
        }
        int private_bytes = 0;
        api_.function_attribute(&private_bytes, cuda::kFunctionPrivateBytes, function.handle);
        function.private_bytes = private_bytes;
        return function;
    }

    void mark(int number) override {
        Handle& event = events_[number];
        if (event == nullptr)
            api_.check(enter().create_event(&event, cuda::kEventWithoutTiming), "make an event");
        api_.check(in_order().record_event(event, stream_), "record an event");
    }

    void await(int number) override {
        if (events_[number] != nullptr)
            api_.check(enter().await_event(events_[number]), "finish its work");
    }

    void wait() override { api_.check(in_order().await_stream(stream_), "finish its work"); }

private:
    /// Any thread may call, and each has its own current card. A fault shows in the next call.
    const Api& enter() const {
        if (api_.dialect == Dialect::Cuda) {
            api_.set_context(context_);
        } else {
            api_.set_device(facts_.toolchain.card);
        }
        return api_;
    }

    /// The same, for work that follows all launches so far.
    const Api& in_order() {
        if (has_lost_work_) throw runtime::Error("CUDA could not start a kernel");
        enter();
        launcher_->flush();
        return api_;
    }

    const Api& api_;
    Handle context_ = nullptr;
    Handle stream_ = nullptr;
    std::array<Handle, kMarks> events_{};
    std::vector<Handle> modules_;
    std::vector<void*> pinned_;
    std::optional<cuda::Launcher> launcher_;
    bool has_lost_work_ = false;
};

}  // namespace

std::vector<Card> find_cuda_cards(Dialect cuda_or_hip) {
    const Api& api = Api::get(cuda_or_hip);
    int count = 0;
    api.check(api.device_count(&count), "count the cards");
    std::vector<Card> cards;
    for (int ordinal = 0; ordinal < count; ordinal++) {
        const CudaCard card = inspect(api, ordinal);
        const Target& target = card.facts.target;
        cards.push_back({fmt::format("{}, {} processors, {} GiB, {}", card.model, target.processors,
                                     (card.facts.memory + (1 << 29)) >> 30,
                                     cuda::compiler_version(cuda_or_hip)),
                         kNativeMerit + target.processors, [&api, card](bool flush_denormals) {
                             return std::make_unique<CudaDriver>(api, card, flush_denormals);
                         }});
    }
    return cards;
}

}  // namespace freshet::devices::gpu
