// Running other programs, never through a shell.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace freshet::host {

/// A reason to stop, worded for the user.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

using Command = std::vector<std::string>;

inline Command operator+(Command command, const Command& more) {
    command.insert(command.end(), more.begin(), more.end());
    return command;
}

/// The null-terminated list that exec takes; it points into `command`.
std::vector<char*> argument_vector(const Command& command);

/// A private temporary folder, removed with all that it holds. Until then Ctrl-C ends only the
/// programs that were started, and then this one.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    const std::string& path() const { return path_; }
    std::string operator/(const std::string& name) const { return path_ + "/" + name; }

private:
    std::string path_;
    bool was_interruptible_ = false;
};

struct Outcome {
    bool succeeded = false;
    std::string messages;  ///< What it wrote to stderr.
};

/// Runs a preprocessor with its messages in English, and bounds on its time, its memory and the
/// size of the file `output`, which takes its stdout. Throws Failure if it cannot start.
Outcome run_bounded(const Command& command, const std::string& output, size_t output_limit);

/// Runs the commands, as many at once as there are processors, starting none after one has failed.
/// Their messages go to stderr. Throws Failure if one cannot start.
bool run_all(const std::vector<Command>& commands);

}  // namespace freshet::host
