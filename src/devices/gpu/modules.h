// Compiled kernels: in memory, then on disk, then from the compiler.
#pragma once

#include <unordered_map>

#include "cache/cache.h"
#include "codegen/gpu/chain.h"
#include "devices/gpu/worker.h"

namespace freshet::devices::gpu {

struct Module {
    enum class State : uint8_t { New, Wanted, Compiling, Ready, Failed };

    codegen::gpu::Program program;
    State state = State::New;
    Function function;
    std::string key;
    std::unique_ptr<Worker> worker;
    double waited_seconds = 0;  ///< Spent on other kernels for want of this one.
};

class Modules {
public:
    /// Unless `dump` is empty, each kernel's source is written into that folder.
    Modules(Driver& driver, std::string dump);

    /// The one module with this text. It lasts as long as this object.
    Module& find(codegen::gpu::Program program);
    /// The same for one whose text, now left out, had this key. It is Ready, or else null.
    Module* recall(const codegen::gpu::Program& program, const std::string& key);
    /// All that decides a module's key, apart from its text.
    const std::string& salt() const { return salt_; }

    /// Makes it Ready, or throws runtime::Error.
    void require(Module& module);

    /// Whether it is Ready. If not, it is compiled in the background, and the caller spends about
    /// `seconds` on doing without it.
    bool request(Module& module, double seconds);

private:
    bool load_from_disk(Module& module);
    void load(Module& module, const std::string& binary);
    void collect(Module& module);

    Driver& driver_;
    cache::Cache cache_;
    std::string dump_;
    std::string prelude_;
    std::string salt_;
    std::unordered_map<std::string, Module> modules_;
    std::vector<Module*> compiling_;
};

}  // namespace freshet::devices::gpu
