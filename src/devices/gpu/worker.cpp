// A built program must run with nothing installed beside it, so the worker is the program's own
// file, started again with a variable that makes it stop here, before any of the user's code runs.
// A file in memory carries the job there, and the binary back.
#include "devices/gpu/worker.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <vector>

#include "cache/cache.h"

namespace freshet::devices::gpu {
namespace {

constexpr const char* kWorkerVariable = "FRESHET_INTERNAL_COMPILE";
constexpr int kJobFile = 3;
constexpr int kTurnsFile = 4;
constexpr size_t kKeyLength = 32;
/// A worker that has not finished by then is taken to be stuck.
constexpr unsigned kWorkerSeconds = 600;

/// The start of the file; the source, and later the binary, follows.
struct JobHead {
    Toolchain toolchain;
    char key[kKeyLength];
    bool is_done;
};

bool write_job(int file, const JobHead& head, const std::string& bytes) {
    return pwrite(file, bytes.data(), bytes.size(), sizeof head) ==
               static_cast<ssize_t>(bytes.size()) &&
           ftruncate(file, static_cast<off_t>(sizeof head + bytes.size())) == 0 &&
           pwrite(file, &head, sizeof head, 0) == sizeof head;
}

bool read_job(int file, JobHead& head, std::string& bytes) {
    struct stat status {};
    if (pread(file, &head, sizeof head, 0) != sizeof head || fstat(file, &status) != 0)
        return false;
    bytes.resize(status.st_size - sizeof head);
    return pread(file, bytes.data(), bytes.size(), sizeof head) ==
           static_cast<ssize_t>(bytes.size());
}

void serve_job() {
    JobHead head{};
    std::string source;
    if (!read_job(kJobFile, head, source)) return;
    const std::string binary = compile(head.toolchain, source);
    cache::Cache(kCacheSection).store({head.key, kKeyLength}, binary);
    head.is_done = true;
    write_job(kJobFile, head, binary);
}

__attribute__((constructor(101))) void serve_if_worker() {
    if (secure_getenv(kWorkerVariable) == nullptr) return;
    closefrom(kTurnsFile + 1);
    alarm(kWorkerSeconds);
    setpriority(PRIO_PROCESS, 0, 10);
    eventfd_t turn = 0;
    eventfd_read(kTurnsFile, &turn);
    try {
        serve_job();
    } catch (const std::exception&) {
        // The program finds no binary, and carries on unfused.
    }
    eventfd_write(kTurnsFile, 1);
    _exit(0);
}

/// Whether starting the program's file again reaches serve_if_worker. It does not if this code came
/// by dlopen, or if the program was started through the dynamic loader or has special rights.
bool can_restart() {
    Dl_info info{};
    link_map* own = nullptr;
    if (getauxval(AT_BASE) == 0 || getauxval(AT_SECURE) != 0 ||
        dladdr1(reinterpret_cast<void*>(&serve_if_worker), &info, reinterpret_cast<void**>(&own),
                RTLD_DL_LINKMAP) == 0) {
        return false;
    }
    if (own->l_prev == nullptr) return true;
    // The loader lists itself after the libraries that the program's file names, and before any
    // that came by dlopen.
    for (const link_map* later = own; later != nullptr; later = later->l_next) {
        if (later->l_addr == getauxval(AT_BASE)) return true;
    }
    return false;
}

/// A copy of `file` that no dup2 into the worker's few numbers can overwrite.
int out_of_the_way(int file) {
    const int moved = fcntl(file, F_DUPFD_CLOEXEC, kTurnsFile + 1);
    if (file >= 0) close(file);
    return moved;
}

pid_t spawn_worker(int job, int turns) {
    std::string variable = std::string(kWorkerVariable) + "=1";
    std::vector<char*> environment = {variable.data()};
    for (char** entry = environ; entry != nullptr && *entry != nullptr; entry++)
        environment.push_back(*entry);
    environment.push_back(nullptr);
    std::string title = "freshet-compile";
    char* arguments[] = {title.data(), nullptr};

    // It holds none of our streams, so that whoever reads them sees their end when we exit.
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int stream = 0; stream < 3; stream++)
        posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&files, job, kJobFile);
    posix_spawn_file_actions_adddup2(&files, turns, kTurnsFile);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t process = 0;
    const int fault =
        posix_spawn(&process, "/proc/self/exe", &files, &attributes, arguments, environment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return fault == 0 ? process : -1;
}

}  // namespace

std::unique_ptr<Worker> Worker::start(const Toolchain& toolchain, const std::string& key,
                                      const std::string& source) {
    static const bool is_possible = can_restart();
    // A semaphore by which workers take turns.
    static const int turns = out_of_the_way(
        eventfd(std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U), EFD_SEMAPHORE));
    if (!is_possible || turns < 0) return nullptr;
    const int file = out_of_the_way(memfd_create("freshet-kernel", MFD_CLOEXEC));
    if (file < 0) return nullptr;
    JobHead head{toolchain};
    key.copy(head.key, kKeyLength);
    const pid_t process = write_job(file, head, source) ? spawn_worker(file, turns) : -1;
    if (process >= 0) return std::make_unique<Worker>(process, file);
    close(file);
    return nullptr;
}

Worker::~Worker() { close(file_); }

std::optional<std::string> Worker::result() {
    // An error means that the program has collected the process itself.
    if (waitpid(process_, nullptr, WNOHANG) == 0) return std::nullopt;
    JobHead head{};
    std::string binary;
    return read_job(file_, head, binary) && head.is_done ? binary : "";
}

}  // namespace freshet::devices::gpu
