#include "host/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <functional>

namespace freshet::host {
namespace {

constexpr rlim_t kBoundedMemory = rlim_t{2} << 30;
constexpr rlim_t kBoundedSeconds = 10;

struct Pipe {
    int ends[2] = {-1, -1};

    Pipe() {
        if (pipe2(ends, O_CLOEXEC) != 0) {
            throw Failure(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
        }
    }
    Pipe(const Pipe&) = delete;
    ~Pipe() { close(ends[0]); }

    /// All that children write to it.
    std::string drain() {
        close(ends[1]);
        std::string text;
        char buffer[4096];
        for (ssize_t size = 0; (size = read(ends[0], buffer, sizeof buffer)) > 0;) {
            text.append(buffer, size);
        }
        return text;
    }
};

/// Returns whether Ctrl-C could end the program before.
bool allow_interrupts(bool allows) {
    sigset_t interrupt;
    sigset_t before;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(allows ? SIG_UNBLOCK : SIG_BLOCK, &interrupt, &before);
    return sigismember(&before, SIGINT) == 0;
}

/// `prepare` runs in the child.
pid_t start(const Command& command, const std::function<void()>& prepare) {
    const std::vector<char*> words = argument_vector(command);
    Pipe refusal;
    const pid_t child = fork();
    if (child == 0) {
        allow_interrupts(true);
        prepare();
        execvp(words[0], words.data());
        dprintf(refusal.ends[1], "%s", std::strerror(errno));
        _exit(127);
    }
    const std::string reason = child < 0 ? std::strerror(errno) : refusal.drain();
    if (!reason.empty()) throw Failure(fmt::format("cannot start '{}': {}", command[0], reason));
    return child;
}

bool wait_for_success(pid_t child) {
    int status = 0;
    return waitpid(child, &status, 0) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

void lower_limit(int resource, rlim_t most) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, most);
    setrlimit(resource, &limit);
}

size_t processors() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace

std::vector<char*> argument_vector(const Command& command) {
    std::vector<char*> words;
    for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
    words.push_back(nullptr);
    return words;
}

Scratch::Scratch() {
    const char* base = std::getenv("TMPDIR");
    if (!base || !*base) base = "/tmp";
    path_ = std::filesystem::absolute(base) / "freshet-XXXXXX";
    if (!mkdtemp(path_.data())) {
        throw Failure(
            fmt::format("cannot make a temporary folder in '{}': {}", base, std::strerror(errno)));
    }
    was_interruptible_ = allow_interrupts(false);
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
    allow_interrupts(was_interruptible_);
}

Outcome run_bounded(const Command& command, const std::string& output, size_t output_limit) {
    Pipe messages;
    const pid_t child = start(command, [&] {
        dup2(open(output.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDOUT_FILENO);
        dup2(messages.ends[1], STDERR_FILENO);
        setenv("LC_ALL", "C", 1);
        lower_limit(RLIMIT_CORE, 0);
        lower_limit(RLIMIT_CPU, kBoundedSeconds);
        lower_limit(RLIMIT_FSIZE, output_limit);
        lower_limit(RLIMIT_AS, kBoundedMemory);
    });
    std::string text = messages.drain();
    return {wait_for_success(child), std::move(text)};
}

bool run_all(const std::vector<Command>& commands) {
    const size_t width = processors();
    bool succeeded = true;
    size_t running = 0;
    for (auto next = commands.begin(); running > 0 || (succeeded && next != commands.end());) {
        if (succeeded && next != commands.end() && running < width) {
            start(*next++, [] { dup2(STDERR_FILENO, STDOUT_FILENO); });
            running++;
        } else {
            succeeded &= wait_for_success(-1);
            running--;
        }
    }
    return succeeded;
}

}  // namespace freshet::host
