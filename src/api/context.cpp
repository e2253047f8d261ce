#include "api/context.h"

#include <fmt/core.h>
#include <omp.h>
#include <pthread.h>

#include <chrono>
#include <list>
#include <mutex>
#include <utility>

#include "cluster/cluster.h"
#include "devices/devices.h"

namespace brook {

/// What `runtime()` hands out. It has no way to give one back, so these last for ever.
class Runtime {
public:
    freshet::api::RuntimePointer pointer;
};

}  // namespace brook

namespace freshet::api {
namespace {

thread_local Context* thread_context = nullptr;
std::terminate_handler earlier_handler = nullptr;

[[noreturn]] void end_with(const char* message) {
    std::fflush(nullptr);
    fmt::print(stderr, "error: {}\n", message);
    std::_Exit(1);
}

void on_terminate() {
    try {
        if (const std::exception_ptr uncaught = std::current_exception()) {
            std::rethrow_exception(uncaught);
        }
    } catch (const runtime::Error& error) {
        end_with(error.what());
    } catch (const std::bad_alloc&) {
        end_with("the host is out of memory");
    } catch (...) {  // Not ours to report.
    }
    if (earlier_handler) earlier_handler();
    std::abort();
}

// Before any constructor of the program's own, since those may use streams.
__attribute__((constructor(101))) void start_process() {
    earlier_handler = std::set_terminate(on_terminate);
    cluster::start();
}

void report_late_faults() {
    if (!thread_context || thread_context->is_inherited) return;
    try {
        for (const auto& entry : thread_context->opened) {
            entry.second->wait();
            entry.second->report();
        }
    } catch (const runtime::Error& error) {
        end_with(error.what());
    }
}

// A child would wait for ever for OpenMP's threads, which it lacks. They start again when needed.
void before_fork() { omp_pause_resource_all(omp_pause_soft); }

void in_forked_child() {
    if (thread_context) thread_context->is_inherited = true;
}

void end_thread(void* context) {
    report_late_faults();
    thread_context = nullptr;
    delete static_cast<Context*>(context);
}

}  // namespace

Context& Context::mine() {
    if (thread_context) return *thread_context;
    // Unlike that of a thread_local, a key's destructor is not run by exit().
    static const pthread_key_t key = [] {
        pthread_key_t made{};
        pthread_key_create(&made, end_thread);
        return made;
    }();
    thread_context = new Context;
    pthread_setspecific(key, thread_context);
    return *thread_context;
}

const RuntimePointer& Context::current_runtime() {
    if (!runtime) runtime = open(devices::name_from_environment());
    return runtime;
}

const RuntimePointer& Context::open(std::string_view name) {
    const std::optional<devices::Offer> ranks = cluster::offer();
    const devices::Offer offer = ranks ? *ranks : devices::choose(name);
    if (const auto found = opened.find(offer.name); found != opened.end()) return found->second;
    const auto settings = runtime::Settings::from_environment();
    auto started = std::make_shared<runtime::Runtime>(offer.open(settings), settings);
    // After the device is open, so that this runs before its driver's own exit handlers.
    static std::once_flag once;
    std::call_once(once, [] {
        std::atexit(report_late_faults);
        pthread_atfork(before_fork, nullptr, in_forked_child);
    });
    if (offer.name != "reference" && runtime::number_from_environment("FRESHET_CHECK", 0, 1) != 0) {
        fmt::print(stderr, "freshet: warning: FRESHET_CHECK needs BRT_RUNTIME=reference\n");
    }
    return opened[offer.name] = std::move(started);
}

}  // namespace freshet::api

namespace brook {

using freshet::api::Context;

void initialize(const char* name, void* context) {
    if (context) freshet::api::refuse_graphics("a context in brook::initialize");
    Context& mine = Context::mine();
    if (!mine.runtime && name && freshet::devices::is_own_name(name)) {
        mine.runtime = mine.open(name);
    }
    mine.current_runtime();
}

void initialize(const char* name, void* context, char** description, int* min_threads) {
    initialize(name, context);
    const freshet::runtime::Device& device = Context::mine().runtime->device();
    if (description) *description = strdup(device.name().c_str());
    if (min_threads) {
        *min_threads = static_cast<int>(std::clamp<int64_t>(device.launch_cost(), 1, 1 << 16));
    }
}

void finalize() {
    Context& mine = Context::mine();
    mine.runtime = nullptr;
    mine.tables.clear();
    mine.sentinels = {};
    for (const auto& entry : std::exchange(mine.opened, {})) entry.second->wait();
}

void finish() {
    for (const auto& entry : Context::mine().opened) entry.second->finish();
}

Runtime* runtime() {
    static std::mutex mutex;
    static auto* const handed_out = new std::list<Runtime>;
    const freshet::api::RuntimePointer& current = Context::mine().current_runtime();
    const std::lock_guard lock(mutex);
    for (Runtime& known : *handed_out) {
        if (known.pointer == current) return &known;
    }
    return &handed_out->emplace_back(Runtime{current});
}

void setRuntime(Runtime* runtime) {
    Context& mine = Context::mine();
    mine.runtime = runtime ? runtime->pointer : nullptr;
    if (runtime) mine.opened[mine.runtime->device().name()] = mine.runtime;
}

int64 microseconds() {
    using namespace std::chrono;
    return duration_cast<std::chrono::microseconds>(steady_clock::now().time_since_epoch()).count();
}

void bind() { freshet::api::refuse_graphics("brook::bind"); }
void unbind() { freshet::api::refuse_graphics("brook::unbind"); }

}  // namespace brook

void brsetruntime(const char* name) {
    brook::setRuntime(nullptr);
    brook::initialize(name);
}

brook::int64 brmicroseconds() { return brook::microseconds(); }
