// The calling thread's runtime, which starts on first use.
#ifndef BROOK_DETAIL_RUNTIME_HPP
#define BROOK_DETAIL_RUNTIME_HPP

namespace brook {

typedef long long int64;
class Runtime;

/// Chooses this thread's device, unless it has one. An old GPU name leaves the choice to
/// BRT_RUNTIME. A graphics context is an error.
void initialize(const char* name = nullptr, void* context = nullptr);
/// Also gives the device's name, from malloc, and the size of stream that keeps it busy.
void initialize(const char* name, void* context, char** description, int* min_threads);
/// Waits for this thread's runtime and lets go of it. Its streams stay valid.
void finalize();
/// Computes every stream of this thread's runtime, and waits.
void finish();

/// The names that `initialize` takes on this machine: "cpu" first, and a null last.
const char** runtimeTargets();
Runtime* runtime();
void setRuntime(Runtime* runtime);
int64 microseconds();

/// Graphics interop: these two always fail.
void bind();
void unbind();

}  // namespace brook

#endif
