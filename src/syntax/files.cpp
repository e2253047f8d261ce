#include "syntax/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "syntax/large_buffer.h"

namespace freshet::syntax {
namespace {

constexpr std::size_t kFileSizeLimit = std::size_t{1} << 31;
constexpr std::size_t kReadStep = 128 << 10;

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }
    int get() const { return number_; }

private:
    int number_;
};

[[noreturn]] void fail(std::string_view action, const std::string& path, int code) {
    throw FileError(fmt::format("cannot {} '{}': {}", action, path, std::strerror(code)));
}

bool write_all(const Descriptor& file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = write(file.get(), bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) bytes.remove_prefix(count);
    }
    return true;
}

/// A name in the folder of `path` that no other thread or process is using.
std::string temporary_beside(const std::string& path) {
    static std::atomic<unsigned> serial{0};
    return fmt::format("{}.freshet-{}-{}.tmp", path.substr(0, path.rfind('/') + 1), getpid(),
                       serial++);
}

}  // namespace

std::string read_file(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (file.get() < 0 || fstat(file.get(), &status) != 0) fail("read", path, errno);
    const auto refuse_from_limit = [&](std::size_t size) {
        if (size < kFileSizeLimit) return;
        throw FileError(fmt::format("cannot read '{}': it is 2 GiB or larger", path));
    };
    refuse_from_limit(status.st_size);
    std::string bytes;
    reserve_large(bytes, status.st_size + 1);  // The spare byte lets the last read find the end.
    for (;;) {
        // In steps that fit the cache, since growing a string first fills it with zeros.
        const std::size_t size = bytes.size();
        const std::size_t room = bytes.capacity() - size;
        const std::size_t step = room == 0 ? kReadStep : std::min(room, kReadStep);
        bytes.resize(size + step);
        const ssize_t count = read(file.get(), bytes.data() + size, step);
        if (count < 0 && errno != EINTR) fail("read", path, errno);
        bytes.resize(size + std::max<ssize_t>(count, 0));
        if (count == 0) return bytes;
        refuse_from_limit(bytes.size());
    }
}

void write_file(const std::string& path, std::string_view bytes, const std::string& mode_from) {
    struct stat status {};
    const bool exists = stat(path.c_str(), &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        const Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
        if (device.get() < 0 || !write_all(device, bytes)) fail("write", path, errno);
        return;
    }
    char resolved[PATH_MAX];
    struct stat link {};
    const bool is_link = exists && lstat(path.c_str(), &link) == 0 && S_ISLNK(link.st_mode);
    const std::string target =
        is_link && realpath(path.c_str(), resolved) != nullptr ? resolved : path;
    const bool has_mode = exists || (!mode_from.empty() && stat(mode_from.c_str(), &status) == 0);
    const mode_t mode = has_mode ? status.st_mode & 07777 : 0666;

    const std::string temporary = temporary_beside(target);
    const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (file.get() < 0) fail("write", path, errno);
    if (!write_all(file, bytes) || (has_mode && fchmod(file.get(), mode) != 0) ||
        std::rename(temporary.c_str(), target.c_str()) != 0) {
        const int code = errno;
        unlink(temporary.c_str());
        fail("write", path, code);
    }
}

}  // namespace freshet::syntax
