#include "devices/gpu/device.h"

#include <cstdlib>

#include "devices/gpu/fuser.h"
#include "devices/gpu/transfers.h"

namespace freshet::devices::gpu {
namespace {

class GpuDevice : public runtime::Device {
public:
    GpuDevice(std::unique_ptr<Driver> driver, const Options& options)
        : engine_(std::move(driver), options),
          transfers_(engine_),
          pointwise_(engine_, transfers_),
          fuser_(engine_, pointwise_) {}

    std::string name() const override { return engine_.driver->facts().name; }
    size_t memory() const override { return engine_.pool->limit(); }
    size_t queue_limit() const override { return 64; }
    int64_t launch_cost() const override { return int64_t{1500} * engine_.target().processors; }
    bool is_cut_by_probes() const override { return true; }

    void clear(Value& value) override { value.buffer = engine_.pool->take_zeros(value.bytes()); }
    void upload(const runtime::Transfer& transfer, const void* host) override {
        transfers_.upload(transfer, host);
    }
    void download(const runtime::Transfer& transfer, void* host) override {
        transfers_.download(transfer, host);
    }
    runtime::Progress run(Batch batch, bool may_wait) override {
        return fuser_.run(batch, may_wait);
    }
    std::vector<runtime::Pushed> compact(Call& call) override { return pointwise_.compact(call); }
    void wait() override { engine_.wait(); }

private:
    Engine engine_;
    Transfers transfers_;
    Pointwise pointwise_;
    Fuser fuser_;
};

}  // namespace

Options Options::from(const runtime::Settings& settings) {
    const auto variable = [](const char* name) -> std::string {
        const char* value = std::getenv(name);
        return value != nullptr ? value : "";
    };
    const size_t calls = std::strtoul(variable("FRESHET_GPU_CALLS").c_str(), nullptr, 10);
    const std::string waits = variable("FRESHET_GPU_WAIT");
    return {.waits_for_fusion = !waits.empty() && waits != "0",
            .layout = variable("FRESHET_GPU_LAYOUT"),
            .most_calls = calls > 0 ? calls : SIZE_MAX,
            .dump = variable("FRESHET_GPU_DUMP"),
            .threads = settings.threads};
}

std::unique_ptr<runtime::Device> make_device(std::unique_ptr<Driver> driver,
                                             const Options& options) {
    return std::make_unique<GpuDevice>(std::move(driver), options);
}

}  // namespace freshet::devices::gpu
