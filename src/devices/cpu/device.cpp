#include "devices/cpu/device.h"

#include <fmt/format.h>

#include "devices/cpu/alone.h"
#include "devices/cpu/fusion/bands.h"
#include "devices/cpu/fusion/strips.h"
#include "devices/cpu/machine.h"
#include "devices/cpu/team.h"
#include "devices/cpu/transfer.h"
#include "devices/float_mode.h"
#include "runtime/error.h"

namespace freshet::cpu {
namespace {

using runtime::Batch;
using runtime::Transfer;

class CpuDevice : public runtime::Device {
public:
    explicit CpuDevice(const runtime::Settings& settings)
        : mode_(devices::FloatMode::for_kernels(settings.flush_denormals)), engine_(settings) {}

    std::string name() const override { return "cpu"; }
    size_t memory() const override { return this_machine().memory; }
    size_t queue_limit() const override { return 256; }
    int64_t launch_cost() const override { return 6000; }

    void clear(runtime::Value& value) override {
        const auto zeros = std::make_shared<PlaneBuffer>(value.scalar, value.extents);
        copy_buffer(*zeros, nullptr, engine_.threads);
        zeros->equal_slabs = Ranges{{0, value.extents[zeros->slab_axis()]}};
        value.buffer = zeros;
    }

    void upload(const Transfer& transfer, const void* host) override {
        std::vector<std::shared_ptr<PlaneBuffer>> buffers;
        buffers.reserve(transfer.components.size());
        for (const Transfer::Component& part : transfer.components) {
            buffers.push_back(
                std::make_shared<PlaneBuffer>(part.value->scalar, part.value->extents));
        }
        for (size_t k = 0; k < buffers.size(); k++)
            transfer.components[k].value->buffer = buffers[k];
        copy_to_planes(transfer, host, engine_.threads);
    }

    void download(const Transfer& transfer, void* host) override {
        wait();
        copy_from_planes(transfer, host, engine_.threads);
    }

    runtime::Progress run(Batch batch, bool may_wait) override {
        const devices::FloatMode mode(mode_);
        calls_.start(batch);
        const runtime::Progress progress = schedule_.plan(calls_);
        if (may_wait && progress.reason == nullptr) return {0};
        if (progress.calls == 1) {
            lone_.run(*calls_.at(0));
        } else {
            Binding binding(engine_, schedule_);
            (schedule_.is_elementwise ? run_strips : run_bands)(engine_, schedule_, binding);
            binding.commit();
        }
        return {calls_.members(progress.calls), progress.reason};
    }

    std::vector<runtime::Pushed> compact(runtime::Call& call) override {
        const devices::FloatMode mode(mode_);
        return lone_.run(call);
    }

    void wait() override {
        if (const runtime::Kernel* kernel = engine_.take_fault()) {
            throw runtime::inexact_index(*kernel);
        }
    }

    bool take_denormal_flag() override {
        std::atomic<bool> is_set = false;
        for_each_task(engine_.threads, engine_.threads, [&](int64_t /*task*/, int /*thread*/) {
            if (devices::FloatMode::take_denormal_flag()) is_set = true;
        });
        return is_set && mode_ == devices::FloatMode::for_kernels(false);
    }

private:
    uint64_t mode_;
    Engine engine_;
    LoneRunner lone_{engine_};
    JoinedCalls calls_{engine_};
    Schedule schedule_{engine_};
};

}  // namespace

std::unique_ptr<runtime::Device> open_device(const runtime::Settings& settings) {
    return std::make_unique<CpuDevice>(settings);
}

std::string describe_device(const runtime::Settings& settings) {
    const Engine engine(settings);
    return fmt::format("{} threads, {}", engine.threads, name(engine.isa));
}

}  // namespace freshet::cpu
