#include "cache/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>
#include <vector>

namespace freshet::cache {
namespace {

// An entry is a file named by its key. It holds the bytes, then the hash of the key and the bytes.
constexpr size_t kDigits = 32;
constexpr time_t kAbandonedAfterSeconds = 3600;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_entry(int folder, const std::string& name, int flags, const char* mode) {
    const int descriptor =
        openat(folder, name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    return {descriptor < 0 ? nullptr : fdopen(descriptor, mode), std::fclose};
}

bool is_private(const struct stat& status) {
    return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void make_parents(const std::string& path) {
    for (size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
        mkdir(path.substr(0, end).c_str(), 0700);
    }
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

}  // namespace

std::string hash(std::initializer_list<std::string_view> parts) {
    // The standard hash has 64 bits. Starting one byte later puts other bytes together in its
    // words, which gives 64 more.
    const std::hash<std::string_view> hasher;
    std::string low;
    std::string high;
    for (const std::string_view part : parts) {
        low += fmt::format("{:x} ", hasher(part));
        high += fmt::format("{:x} {:x} ", hasher(part.substr(0, 1)),
                            hasher(part.substr(part.empty() ? 0 : 1)));
    }
    return fmt::format("{:016x}{:016x}", hasher(high), hasher(low));
}

std::string default_root() {
    if (std::string root = variable("FRESHET_CACHE_DIR"); !root.empty()) return root;
    if (const std::string base = variable("XDG_CACHE_HOME"); base.starts_with('/')) {
        return base + "/freshet";
    }
    const std::string home = variable("HOME");
    return home.empty() ? "" : home + "/.cache/freshet";
}

Cache::Cache(std::string_view section, const std::string& root, uint64_t limit) : limit_(limit) {
    if (root.empty()) {
        problem_ = "there is no cache folder; set HOME or FRESHET_CACHE_DIR";
        return;
    }
    make_parents(root);
    const int parent = open_private(AT_FDCWD, root, root);
    if (parent < 0) return;
    folder_ = open_private(parent, std::string(section), fmt::format("{}/{}", root, section));
    close(parent);
}

Cache::~Cache() {
    if (folder_ >= 0) close(folder_);
}

// All later work goes through the descriptor, so the folder that was checked is the one in use.
int Cache::open_private(int parent, const std::string& name, const std::string& shown) {
    const int refusal = mkdirat(parent, name.c_str(), 0700) != 0 && errno != EEXIST ? errno : 0;
    const int folder = openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        problem_ = fmt::format("cannot open the cache folder '{}': {}", shown,
                               std::strerror(refusal ? refusal : errno));
        return -1;
    }
    struct stat status {};
    if (fstat(folder, &status) == 0 && is_private(status)) return folder;
    close(folder);
    problem_ = fmt::format("not using the cache folder '{}': another user can write to it", shown);
    return -1;
}

std::optional<std::string> Cache::load(const std::string& key) const {
    if (folder_ < 0) return std::nullopt;
    const File file = open_entry(folder_, key, O_RDONLY, "rb");
    struct stat status {};
    if (!file || fstat(fileno(file.get()), &status) != 0 || !is_private(status)) return {};
    const auto size = static_cast<size_t>(status.st_size);
    if (size < kDigits || size > limit_) return std::nullopt;

    std::string bytes(size, '\0');
    if (std::fread(bytes.data(), 1, size, file.get()) != size) return std::nullopt;
    const std::string checksum = bytes.substr(size - kDigits);
    bytes.resize(size - kDigits);
    if (checksum != hash({key, bytes})) return std::nullopt;
    futimens(fileno(file.get()), nullptr);
    return bytes;
}

bool Cache::store(const std::string& key, std::string_view bytes) const {
    if (folder_ < 0 || bytes.size() + kDigits > limit_) return false;
    static std::atomic<unsigned> drafts;
    const std::string draft = fmt::format("{}.{}.{}", key, getpid(), drafts++);
    File file = open_entry(folder_, draft, O_WRONLY | O_CREAT | O_EXCL, "wb");
    if (!file) return false;
    const bool kept = std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                      std::fputs(hash({key, bytes}).c_str(), file.get()) >= 0 &&
                      std::fclose(file.release()) == 0 &&
                      renameat(folder_, draft.c_str(), folder_, key.c_str()) == 0;
    if (!kept) unlinkat(folder_, draft.c_str(), 0);
    trim();
    return kept;
}

void Cache::trim() const {
    DIR* listing = fdopendir(openat(folder_, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!listing) return;
    struct Entry {
        std::pair<time_t, long> used;
        uint64_t size;
        std::string name;
    };
    std::vector<Entry> entries;
    while (const dirent* found = readdir(listing)) {
        const char* name = found->d_name;
        struct stat status {};
        if (std::strspn(name, "0123456789abcdef") != kDigits ||
            fstatat(folder_, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            continue;
        }
        if (name[kDigits] == '\0') {
            entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                               static_cast<uint64_t>(status.st_size),
                               name});
        } else if (name[kDigits] == '.' &&
                   status.st_mtime + kAbandonedAfterSeconds < std::time(nullptr)) {
            unlinkat(folder_, name, 0);  // The draft of a process that was killed.
        }
    }
    closedir(listing);

    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return a.used > b.used; });
    uint64_t total = 0;
    for (const Entry& entry : entries) {
        total += entry.size;
        if (total > limit_) unlinkat(folder_, entry.name.c_str(), 0);
    }
}

}  // namespace freshet::cache
