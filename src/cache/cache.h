// The user's private disk cache of compiled programs and kernels.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace freshet::cache {

/// 32 hexadecimal digits that depend on every part, and on where each ends.
std::string hash(std::initializer_list<std::string_view> parts);

/// FRESHET_CACHE_DIR, else `freshet` under XDG_CACHE_HOME or ~/.cache; empty if none is set.
std::string default_root();

/// A folder of entries, which threads and processes may share. It never fails: a damaged entry is
/// a miss, and a folder that is full or read-only keeps nothing new. A folder that another user
/// owns or can write to is not used at all.
class Cache {
public:
    static constexpr uint64_t kDefaultLimit = uint64_t{512} << 20;

    /// Opens or makes `root`/`section`. Past `limit` bytes, the entries used longest ago go.
    explicit Cache(std::string_view section, const std::string& root = default_root(),
                   uint64_t limit = kDefaultLimit);
    Cache(const Cache&) = delete;
    Cache& operator=(const Cache&) = delete;
    ~Cache();

    /// `key` is a result of `hash`.
    std::optional<std::string> load(const std::string& key) const;
    /// Readers see all of the entry or none. Returns whether it was kept.
    bool store(const std::string& key, std::string_view bytes) const;

    /// Why the folder is not in use, for a warning; empty if it is.
    const std::string& problem() const { return problem_; }

private:
    int open_private(int parent, const std::string& name, const std::string& shown);
    void trim() const;

    int folder_ = -1;
    uint64_t limit_;
    std::string problem_;
};

}  // namespace freshet::cache
