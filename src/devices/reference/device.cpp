#include "devices/reference/device.h"

#include <utility>

#include "devices/cpu/machine.h"
#include "devices/float_mode.h"
#include "devices/reference/execution.h"
#include "devices/reference/plane.h"

namespace freshet::reference {
namespace {

using runtime::Transfer;

class ReferenceDevice : public runtime::Device {
public:
    explicit ReferenceDevice(const runtime::Settings& settings)
        : mode_(devices::FloatMode::for_kernels(settings.flush_denormals)) {}

    std::string name() const override { return "reference"; }
    size_t memory() const override { return cpu::this_machine().memory; }
    size_t queue_limit() const override { return 64; }
    int64_t launch_cost() const override { return 8; }

    void clear(runtime::Value& value) override {
        const auto zeros = std::make_shared<DensePlane>(value.scalar, value.extents);
        zeros->is_unwritten = true;
        value.buffer = zeros;
    }

    void upload(const Transfer& transfer, const void* host) override {
        for (const Transfer::Component& part : transfer.components) {
            part.value->buffer =
                std::make_shared<DensePlane>(part.value->scalar, part.value->extents);
        }
        for_each_scalar(transfer, [&](char* ours, size_t offset, size_t size) {
            std::memcpy(ours, static_cast<const char*>(host) + offset, size);
        });
    }

    void download(const Transfer& transfer, void* host) override {
        wait();
        for_each_scalar(transfer, [&](const char* ours, size_t offset, size_t size) {
            std::memcpy(static_cast<char*>(host) + offset, ours, size);
        });
    }

    runtime::Progress run(runtime::Batch batch, bool /*may_wait*/) override {
        compact(*batch[0]);
        return {1, "the reference device never fuses"};
    }

    std::vector<runtime::Pushed> compact(runtime::Call& call) override {
        const devices::FloatMode mode(mode_);
        Outcome outcome = execute(call, checks_ ? &checker_ : nullptr);
        if (outcome.has_inexact_index) faulted_ = call.kernel;
        return std::move(outcome.pushed);
    }

    void wait() override {
        if (faulted_ != nullptr) throw runtime::inexact_index(*std::exchange(faulted_, nullptr));
    }

private:
    /// Calls `visit` with each scalar's address, its offset in host memory and its size.
    template <class Visit>
    static void for_each_scalar(const Transfer& transfer, const Visit& visit) {
        size_t element = 0;
        for_each_position(transfer.box, [&](const runtime::Extents& at) {
            for (const Transfer::Component& part : transfer.components) {
                visit(DensePlane::of(*part.value).at(at), element + part.offset,
                      ir::size_of(part.value->scalar));
            }
            element += transfer.element_bytes;
        });
    }

    uint64_t mode_;
    bool checks_ = runtime::number_from_environment("FRESHET_CHECK", 0, 1) != 0;
    Checker checker_;
    const runtime::Kernel* faulted_ = nullptr;
};

}  // namespace

std::unique_ptr<runtime::Device> open_device(const runtime::Settings& settings) {
    return std::make_unique<ReferenceDevice>(settings);
}

}  // namespace freshet::reference
