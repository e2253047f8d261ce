// Carries out scripts on one rank, with a runtime of its own.
#pragma once

#include <unordered_map>

#include "cluster/script.h"
#include "cluster/world.h"
#include "runtime/state.h"

namespace freshet::cluster {

class Server {
public:
    Server(World& world, std::unique_ptr<runtime::Device> device, const runtime::Settings& settings)
        : world_(world), state_(std::move(device), settings) {}

    /// Gives false after Command::Stop. On rank 0, `host` is the data to upload or download.
    bool run(Script& script, void* host = nullptr);

    runtime::Device& device() const { return *state_.device; }
    /// How many elements each vout of the last call collected.
    const std::vector<int64_t>& pushed() const { return pushed_; }

private:
    runtime::Value* value_of(const Part& part);
    runtime::HeldValue upload_box(ir::Scalar scalar, const Extents& extents, const char* data);

    void upload(Script& script, void* host);
    void download(Script& script, void* host);
    void exchange(Script& script);
    void call(Script& script);
    void keep_pushed(const runtime::Kernel& kernel, const std::vector<Id>& ids);

    World& world_;
    runtime::Runtime::State state_;
    std::unordered_map<Id, runtime::HeldValue> values_;
    std::vector<int64_t> pushed_;
};

}  // namespace freshet::cluster
