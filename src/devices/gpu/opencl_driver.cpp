#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "devices/gpu/drivers.h"
#include "devices/gpu/opencl_api.h"
#include "runtime/error.h"

namespace freshet::devices::gpu {
namespace {

/// The block size of reductions, on which their results depend.
constexpr size_t kLeastGroup = 256;
/// OpenCL lets a queue grow for ever, so we wait for the work this many launches back.
constexpr int kLaunchesAhead = 256;

using Owned = std::unique_ptr<void, cl::Status (*)(void*)>;

/// A device, with the context that the process keeps for it.
class OpenClCard {
public:
    explicit OpenClCard(cl::Handle device) : device(device) {}

    template <class T>
    T ask(uint32_t name) const {
        T value{};
        cl::check(api.device_info(device, name, sizeof value, &value, nullptr),
                  "describe a device");
        return value;
    }

    std::string ask_text(uint32_t name) const {
        std::array<char, 1024> text{};
        cl::check(api.device_info(device, name, text.size() - 1, text.data(), nullptr),
                  "describe a device");
        return text.data();
    }

    bool is_gpu() const {
        return (ask<uint64_t>(cl::kDeviceType) & (cl::kGpu | cl::kAccelerator)) != 0;
    }

    cl::Handle context() {
        std::call_once(has_context_, [&] {
            cl::Status status = 0;
            context_ = api.create_context(nullptr, 1, &device, nullptr, nullptr, &status);
            cl::check(status, "open the device");
        });
        return context_;
    }

    void build(const Owned& program, const Toolchain& toolchain) const {
        const bool is_exact = (ask<uint64_t>(cl::kFloatConfig) & cl::kRoundsCorrectly) != 0;
        const std::string options =
            fmt::format("-w{}{}", is_exact ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                        toolchain.flushes_denormals ? " -cl-denorms-are-zero" : "");
        if (api.build(program.get(), 1, &device, options.c_str(), nullptr, nullptr) == 0) return;
        size_t size = 0;
        api.build_info(program.get(), device, cl::kBuildLog, 0, nullptr, &size);
        std::string log(size, 0);
        api.build_info(program.get(), device, cl::kBuildLog, size, log.data(), nullptr);
        throw runtime::Error(fmt::format("the OpenCL compiler failed:\n{}", log.c_str()));
    }

    const cl::Api& api = cl::Api::get();
    const cl::Handle device;

private:
    std::once_flag has_context_;
    cl::Handle context_ = nullptr;
};

/// GPUs come first, so that `opencl` means one if there is any.
std::vector<OpenClCard*> list_opencl_cards() {
    const cl::Api& api = cl::Api::get();
    std::array<cl::Handle, 64> platforms{};
    std::vector<OpenClCard*> cards;
    api.platforms(platforms.size(), platforms.data(), nullptr);
    for (cl::Handle platform : platforms) {
        std::array<cl::Handle, 64> devices{};
        if (platform != nullptr)
            api.devices(platform, cl::kAnyDevice, devices.size(), devices.data(), nullptr);
        for (cl::Handle device : devices) {
            if (device != nullptr) cards.push_back(new OpenClCard(device));
        }
    }
    std::stable_partition(cards.begin(), cards.end(),
                          [](OpenClCard* card) { return card->is_gpu(); });
    return cards;
}

const std::vector<OpenClCard*>& opencl_cards() {
    // Never destroyed, because calls may run during exit.
    static const auto* const cards = new std::vector<OpenClCard*>(list_opencl_cards());
    return *cards;
}

Target opencl_target(const OpenClCard& card) {
    Target target{.dialect = Dialect::OpenCl, .lanes = 0, .copies_async = false};
    target.processors = static_cast<int>(card.ask<uint32_t>(cl::kComputeUnits));
    target.threads_per_block =
        static_cast<int>(std::min<size_t>(card.ask<size_t>(cl::kGroupLimit), 1024));
    target.shared_per_block = std::min<uint64_t>(card.ask<uint64_t>(cl::kLocalBytes), 64 << 10);
    target.argument_bytes = card.ask<size_t>(cl::kArgumentBytes);
    target.cache_bytes = card.ask<uint64_t>(cl::kCacheBytes);
    target.clock = std::max(1e6 * card.ask<uint32_t>(cl::kClockMhz), 5e8);
    // OpenCL tells neither of these, so assume the proportions of a recent card.
    target.shared_per_processor = 2 * target.shared_per_block;
    target.bandwidth = 10 * target.clock * target.processors;
    return target;
}

class OpenClDriver : public Driver {
public:
    OpenClDriver(int ordinal, bool flush_denormals)
        : card_(*opencl_cards()[ordinal]), api_(card_.api), queue_(nullptr, api_.release_queue) {
        facts_ = {.name = fmt::format("opencl:{}", ordinal),
                  .target = opencl_target(card_),
                  .toolchain = {Dialect::OpenCl, ordinal, 0, flush_denormals},
                  .compiler = fmt::format("{}; {}; {}", card_.ask_text(cl::kDeviceName),
                                          card_.ask_text(cl::kDeviceVersion),
                                          card_.ask_text(cl::kDriverVersion)),
                  .memory = card_.ask<uint64_t>(cl::kMemoryBytes)};
        cl::Status status = 0;
        queue_.reset(api_.create_queue(card_.context(), card_.device, 0, &status));
        cl::check(status, "make a queue");
    }

    ~OpenClDriver() override {
        for (const auto& [buffer, host] : pinned_)
            api_.unmap(queue_.get(), buffer, host, 0, nullptr, nullptr);
        api_.finish(queue_.get());
        for (cl::Handle event : events_) {
            if (event != nullptr) api_.release_event(event);
        }
    }

    Memory allocate(size_t bytes) override {
        cl::Status status = 0;
        Owned buffer(api_.create_buffer(card_.context(), cl::kReadWrite, bytes, nullptr, &status),
                     api_.release_buffer);
        // A buffer gets its memory only when it is first used.
        if (status == 0) status = fill(buffer.get(), 4);
        if (status == cl::kAllocationFailure || status == cl::kOutOfResources ||
            status == cl::kOutOfHostMemory || status == cl::kInvalidBufferSize) {
            return nullptr;
        }
        cl::check(status, "allocate memory");
        return buffer.release();
    }

    void release(Memory memory) noexcept override {
        api_.finish(queue_.get());
        api_.release_buffer(memory);
    }

    void* allocate_pinned(size_t bytes) override {
        cl::Status status = 0;
        cl::Handle buffer = api_.create_buffer(card_.context(), cl::kReadWrite | cl::kInHostMemory,
                                               bytes, nullptr, &status);
        cl::check(status, "pin host memory");
        owned_.emplace_back(buffer, api_.release_buffer);
        void* host = api_.map(queue_.get(), buffer, 1, cl::kMapToReadAndWrite, 0, bytes, 0, nullptr,
                              nullptr, &status);
        cl::check(status, "pin host memory");
        pinned_.emplace_back(buffer, host);
        return host;
    }

    void clear(Memory memory, size_t bytes) override {
        cl::check(fill(memory, bytes), "clear memory");
    }

    void copy(Memory to, Memory from, size_t bytes) override {
        cl::check(api_.copy(queue_.get(), from, to, 0, 0, bytes, 0, nullptr, nullptr),
                  "copy memory");
    }

    void write(Memory to, size_t offset, const void* pinned, size_t bytes) override {
        cl::check(api_.write(queue_.get(), to, 0, offset, bytes, pinned, 0, nullptr, nullptr),
                  "copy to the device");
    }

    void read(void* pinned, Memory from, size_t offset, size_t bytes) override {
        cl::check(api_.read(queue_.get(), from, 0, offset, bytes, pinned, 0, nullptr, nullptr),
                  "copy from the device");
    }

    void launch(const Launch& launch) override {
        if (++launches_ % kLaunchesAhead == 0) {
            await(kMarks);
            mark(kMarks);
        }
        uint32_t index = 0;
        for (const Memory& buffer : launch.buffers) {
            cl::check(api_.set_argument(launch.function, index++, sizeof buffer, &buffer),
                      "pass an argument");
        }
        cl::check(api_.set_argument(launch.function, index, launch.words.size_bytes(),
                                    launch.words.data()),
                  "pass an argument");
        const size_t local = launch.threads;
        const size_t global = launch.blocks * local;
        cl::check(api_.launch(queue_.get(), launch.function, 1, nullptr, &global, &local, 0,
                              nullptr, nullptr),
                  "start a kernel");
        api_.flush(queue_.get());
    }

    Function load(const std::string& binary, const std::string& entry,
                  size_t /*shared_bytes*/) override {
        const char* bytes = binary.data();
        const size_t size = binary.size();
        cl::Status status = 0;
        const Owned program(api_.program_from_binary(card_.context(), 1, &card_.device, &size,
                                                     &bytes, nullptr, &status),
                            api_.release_program);
        cl::check(status, "load a kernel");
        card_.build(program, facts_.toolchain);
        cl::Handle kernel = api_.create_kernel(program.get(), entry.c_str(), &status);
        cl::check(status, "load a kernel");
        owned_.emplace_back(kernel, api_.release_kernel);
        return {kernel};
    }

    void mark(int number) override {
        cl::Handle event = nullptr;
        cl::check(api_.marker(queue_.get(), 0, nullptr, &event), "record an event");
        std::swap(event, events_[number]);
        if (event != nullptr) api_.release_event(event);
        api_.flush(queue_.get());
    }

    void await(int number) override {
        if (events_[number] != nullptr)
            cl::check(api_.await_events(1, &events_[number]), "finish its work");
    }

    void wait() override { cl::check(api_.finish(queue_.get()), "finish its work"); }

private:
    cl::Status fill(Memory memory, size_t bytes) {
        const uint32_t zero = 0;
        return api_.fill(queue_.get(), memory, &zero, bytes % 4 == 0 ? 4 : 1, 0, bytes, 0, nullptr,
                         nullptr);
    }

    OpenClCard& card_;
    const cl::Api& api_;
    Owned queue_;
    std::vector<Owned> owned_;
    std::vector<std::pair<cl::Handle, void*>> pinned_;
    std::array<cl::Handle, kMarks + 1> events_{};
    uint64_t launches_ = 0;
};

Card offer_opencl_card(int ordinal) {
    const OpenClCard& card = *opencl_cards()[ordinal];
    const std::string version = card.ask_text(cl::kDeviceVersion);
    const int units = static_cast<int>(card.ask<uint32_t>(cl::kComputeUnits));
    std::string text = fmt::format("{}, {} units, {}", card.ask_text(cl::kDeviceName), units,
                                   version.substr(0, sizeof "OpenCL 1.2" - 1));
    if (version < "OpenCL 1.2" || card.ask<uint32_t>(cl::kHasCompiler) == 0) {
        return {text + ": needs OpenCL 1.2 with a compiler"};
    }
    if (card.ask<size_t>(cl::kGroupLimit) < kLeastGroup) {
        return {fmt::format("{}: needs work-groups of {}", text, kLeastGroup)};
    }
    const auto floats = card.ask<uint64_t>(cl::kFloatConfig);
    if ((floats & cl::kHasDenormals) == 0) text += "; flushes denormals";
    if ((floats & cl::kRoundsCorrectly) == 0)
        text += "; division and sqrt are not correctly rounded";
    // Our own CPU device beats OpenCL's, and a card with its own memory one without.
    const int merit = !card.is_gpu()                                   ? -1
                      : card.ask<uint32_t>(cl::kSharesHostMemory) != 0 ? 1
                                                                       : 1 + std::min(units, 900);
    return {text, merit, [ordinal](bool flush_denormals) {
                return std::make_unique<OpenClDriver>(ordinal, flush_denormals);
            }};
}

}  // namespace

std::vector<Card> find_opencl_cards() {
    std::vector<Card> cards(opencl_cards().size());
    for (size_t ordinal = 0; ordinal < cards.size(); ordinal++) {
        cards[ordinal] = offer_opencl_card(static_cast<int>(ordinal));
    }
    return cards;
}

std::string compile_opencl(const Toolchain& toolchain, const std::string& source) {
    OpenClCard& card = *opencl_cards().at(toolchain.card);
    const char* text = source.c_str();
    cl::Status status = 0;
    const Owned program(card.api.program_from_source(card.context(), 1, &text, nullptr, &status),
                        card.api.release_program);
    cl::check(status, "read a kernel");
    card.build(program, toolchain);
    size_t size = 0;
    cl::check(card.api.program_info(program.get(), cl::kBinarySizes, sizeof size, &size, nullptr),
              "save a kernel");
    std::string binary(size, 0);
    char* bytes = binary.data();
    cl::check(card.api.program_info(program.get(), cl::kBinaries, sizeof bytes, &bytes, nullptr),
              "save a kernel");
    return binary;
}

}  // namespace freshet::devices::gpu
