#include "devices/gpu/modules.h"

#include <fmt/format.h>

#include <fstream>
#include <mutex>

#include "codegen/gpu/dialect.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

namespace freshet::devices::gpu {
namespace {

using State = Module::State;

constexpr size_t kMostWorkers = 32;
/// With no worker to be had, compiling here is worth it after this long without the kernel.
constexpr double kPatienceSeconds = 5;

/// Equal text may take its words from different places.
std::string identity_of(const codegen::gpu::Program& program, const std::string& key) {
    runtime::Bytes identity(key);
    identity.add(program.buffers);
    for (const codegen::gpu::Word& word : program.words)
        identity.add(word.kind, word.owner, word.index);
    return std::move(identity.bytes);
}

}  // namespace

Modules::Modules(Driver& driver, std::string dump)
    : driver_(driver),
      cache_(kCacheSection),
      dump_(std::move(dump)),
      prelude_(codegen::gpu::prelude(driver.facts().target.dialect)) {
    const Toolchain& toolchain = driver.facts().toolchain;
    salt_ =
        cache::hash({prelude_, driver.facts().compiler,
                     fmt::format("{} {}", toolchain.architecture, toolchain.flushes_denormals)});
    if (!cache_.problem().empty()) {
        static std::once_flag warned;
        std::call_once(warned,
                       [&] { fmt::print(stderr, "freshet: warning: {}\n", cache_.problem()); });
    }
}

Module& Modules::find(codegen::gpu::Program program) {
    const std::string key = cache::hash({salt_, program.source});
    const auto [at, is_new] = modules_.try_emplace(identity_of(program, key));
    if (is_new && !dump_.empty()) {
        std::ofstream(fmt::format("{}/{}-{:.8}.txt", dump_, program.entry, key))
            << prelude_ << program.source;
    }
    if (is_new) at->second = {.program = std::move(program), .key = key};
    return at->second;
}

Module* Modules::recall(const codegen::gpu::Program& program, const std::string& key) {
    const std::string identity = identity_of(program, key);
    if (const auto known = modules_.find(identity); known != modules_.end())
        return known->second.state == State::Ready ? &known->second : nullptr;
    Module module{.program = program, .key = key};
    if (!dump_.empty() || !load_from_disk(module)) return nullptr;
    return &modules_.emplace(identity, std::move(module)).first->second;
}

void Modules::load(Module& module, const std::string& binary) {
    module.function = driver_.load(binary, module.program.entry, module.program.shared_bytes);
    module.state = State::Ready;
    module.program.source = {};
}

bool Modules::load_from_disk(Module& module) {
    const std::optional<std::string> binary = cache_.load(module.key);
    if (!binary) return false;
    try {
        load(module, *binary);
    } catch (const runtime::OutOfMemory&) {
        throw;
    } catch (const runtime::Error&) {
        return false;  // a binary that this driver no longer takes
    }
    return true;
}

void Modules::require(Module& module) {
    if (module.state == State::Ready || load_from_disk(module)) return;
    const std::string binary = driver_.compile(prelude_ + module.program.source);
    if (!binary.empty()) cache_.store(module.key, binary);
    load(module, binary);
}

void Modules::collect(Module& module) {
    const std::optional<std::string> binary = module.worker->result();
    if (!binary) return;
    module.worker.reset();
    if (module.state == State::Ready) return;
    module.state = State::Failed;
    try {
        if (!binary->empty()) load(module, *binary);
    } catch (const runtime::Error&) {
        // The calls still run one by one.
    }
}

bool Modules::request(Module& module, double seconds) {
    if (module.state == State::Ready) return true;
    if (module.state == State::Failed) return false;
    if (module.state == State::New) {
        if (load_from_disk(module)) return true;
        module.state = State::Wanted;
    }
    if (module.state == State::Compiling) {
        collect(module);
        return module.state == State::Ready;
    }
    std::erase_if(compiling_, [&](Module* other) {
        if (other->worker) collect(*other);
        return !other->worker;
    });
    if (compiling_.size() == kMostWorkers) return false;
    module.worker =
        Worker::start(driver_.facts().toolchain, module.key, prelude_ + module.program.source);
    if (module.worker) {
        module.state = State::Compiling;
        compiling_.push_back(&module);
    } else if ((module.waited_seconds += seconds) > kPatienceSeconds) {
        module.state = State::Failed;
        require(module);
    }
    return module.state == State::Ready;
}

}  // namespace freshet::devices::gpu
