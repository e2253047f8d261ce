// A runtime on the CPU whose device tells the test what it was asked to do.
#pragma once

#include <gmock/gmock.h>

#include <numeric>

#include "devices/cpu/device.h"
#include "runtime/runtime.h"

namespace freshet::images {
extern const KernelImage scale, add, both, total, diffuse, roll, transpose, probe, next_byte,
    byte_at;
}

namespace freshet::runtime {

class Spy : public Device {
public:
    std::string name() const override { return real_->name(); }
    size_t memory() const override { return real_->memory(); }
    size_t queue_limit() const override { return real_->queue_limit(); }
    int64_t launch_cost() const override { return real_->launch_cost(); }
    void clear(Value& value) override { real_->clear(value); }
    void upload(const Transfer& transfer, const void* host) override {
        real_->upload(transfer, host);
        uploads.emplace_back(transfer.components[0].value->buffer);
    }
    void download(const Transfer& transfer, void* host) override {
        real_->download(transfer, host);
    }
    std::vector<Pushed> compact(Call& call) override { return real_->compact(call); }
    void wait() override { real_->wait(); }
    bool take_denormal_flag() override { return real_->take_denormal_flag(); }

    Progress run(Batch batch, bool may_wait) override {
        longest_offer = std::max(longest_offer, batch.size());
        if (batch.size() > longest_affordable) throw OutOfMemory("no room");
        if (is_interrupted) throw std::bad_alloc();
        const Progress progress = real_->run(batch, may_wait);
        if (progress.calls > 0) batches.push_back(progress.calls);
        for (const Call* call : batch.first(progress.calls)) {
            elements += count(call->region.extents());
            for (const Operand& written : call->writes()) stored += written.value->buffer ? 1 : 0;
        }
        return progress;
    }

    std::vector<size_t> batches;
    int64_t elements = 0;
    int stored = 0;
    size_t longest_offer = 0;
    size_t longest_affordable = SIZE_MAX;
    bool is_interrupted = false;
    std::vector<std::weak_ptr<Buffer>> uploads;

private:
    std::unique_ptr<Device> real_ = cpu::open_device({.threads = 2, .tile_bytes = 2 << 20});
};

class RuntimeTest : public testing::Test {
protected:
    explicit RuntimeTest(const Settings& settings = {})
        : runtime_(std::make_shared<Runtime>(std::make_unique<Spy>(), settings)),
          spy_(static_cast<Spy&>(runtime_->device())) {}

    Stream zeros(int64_t height, int64_t width, const char* name = nullptr) const {
        return {
            runtime_, {{{ir::Scalar::F32, 0}}, 4}, 2, {width, height, 1, 1}, {name, "test.br", 7}};
    }

    Stream filled(int64_t height, int64_t width, float value) const {
        Stream stream = zeros(height, width);
        stream.read_from_host(std::vector<float>(height * width, value).data());
        return stream;
    }

    static std::vector<float> contents(const Stream& stream) {
        std::vector<float> host(count(stream.extents()));
        stream.write_to_host(host.data());
        return host;
    }

    float sum_of(const Stream& stream) const {
        const Stream sum = zeros(1, 1);
        run(images::total, stream, sum);
        return contents(sum)[0];
    }

    template <class... Args>
    static void run(const KernelImage& image, const Args&... args) {
        const Argument arguments[] = {argument(args)...};
        call(image, arguments);
    }

    std::shared_ptr<Runtime> runtime_;
    Spy& spy_;

private:
    static Argument argument(const Stream& stream) { return {.stream = &stream}; }
    template <class Constant>
    static Argument argument(const Constant& constant) {
        return {.constant = &constant};
    }
};

}  // namespace freshet::runtime
