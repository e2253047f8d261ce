#include "cache/cache.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace freshet::cache {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class CacheTest : public testing::Test {
protected:
    ~CacheTest() override { fs::remove_all(root_); }

    fs::path entry(const std::string& name) const { return root_ / "section" / name; }
    size_t files() const { return std::distance(fs::directory_iterator(entry("")), {}); }
    void age(const std::string& name, std::chrono::hours by) const {
        fs::last_write_time(entry(name), fs::file_time_type::clock::now() - by);
    }

    const fs::path root_ = testing::TempDir() + "cache-" + std::to_string(getpid());
    const Cache cache_{"section", root_, 1000};
    const std::string a_ = hash({"a"});
    const std::string b_ = hash({"b"});
};

TEST(Hash, TellsWhereThePartsEnd) {
    EXPECT_NE(hash({"ab", "c"}), hash({"a", "bc"}));
    EXPECT_NE(hash({"a"}), hash({"a", ""}));
}

TEST_F(CacheTest, KeepsAnyBytes) {
    const std::string bytes("\0\xff\n", 3);
    EXPECT_EQ(cache_.load(a_), std::nullopt);
    EXPECT_TRUE(cache_.store(a_, bytes));
    EXPECT_EQ(Cache("section", root_).load(a_), bytes);
    EXPECT_EQ(Cache("other", root_).load(a_), std::nullopt);
}

TEST_F(CacheTest, ADamagedOrMisplacedEntryIsAMiss) {
    cache_.store(a_, "contents");
    fs::copy(entry(a_), entry(b_));
    EXPECT_EQ(cache_.load(b_), std::nullopt);
    std::fstream(entry(a_)) << 'C';
    EXPECT_EQ(cache_.load(a_), std::nullopt);
    fs::resize_file(entry(a_), 3);
    EXPECT_EQ(cache_.load(a_), std::nullopt);
    cache_.store(a_, "again");
    EXPECT_EQ(cache_.load(a_), "again");
}

TEST_F(CacheTest, LoadsNothingThatOthersCanWrite) {
    cache_.store(a_, "contents");
    for (const fs::path& path : {root_, entry(""), entry(a_)}) {
        fs::permissions(path, fs::perms::group_write, fs::perm_options::add);
        EXPECT_EQ(Cache("section", root_).load(a_), std::nullopt) << path;
        fs::permissions(path, fs::perms::group_write, fs::perm_options::remove);
    }
    EXPECT_EQ(Cache("section", root_).load(a_), "contents");
}

TEST_F(CacheTest, DropsWhatWasUsedLongestAgo) {
    const std::string bytes(400, 'x');
    cache_.store(a_, bytes);
    cache_.store(b_, bytes);
    age(a_, 2h);
    age(b_, 1h);
    cache_.load(a_);
    cache_.store(hash({"c"}), bytes);
    EXPECT_EQ(cache_.load(a_), bytes);
    EXPECT_EQ(cache_.load(b_), std::nullopt);
    EXPECT_FALSE(cache_.store(b_, std::string(2000, 'x')));
}

void store_on_a_full_disk(const Cache& cache, const std::string& key, sighandler_t on_full) {
    std::signal(SIGXFSZ, on_full);
    const rlimit small{100, 100};
    const rlimit none{};
    setrlimit(RLIMIT_FSIZE, &small);
    setrlimit(RLIMIT_CORE, &none);
    _exit(cache.store(key, std::string(500, 'x')));
}

TEST_F(CacheTest, AFullDiskOrAKillLeavesTheOldEntry) {
    cache_.store(a_, "old");
    EXPECT_EXIT(store_on_a_full_disk(cache_, a_, SIG_IGN), testing::ExitedWithCode(0), "");
    EXPECT_EQ(files(), 1);
    EXPECT_EXIT(store_on_a_full_disk(cache_, a_, SIG_DFL), testing::KilledBySignal(SIGXFSZ), "");
    EXPECT_EQ(cache_.load(a_), "old");

    std::ofstream(entry("notes.txt")) << "not the cache's";
    for (const auto& file : fs::directory_iterator(entry(""))) age(file.path().filename(), 2h);
    EXPECT_EQ(files(), 3);
    cache_.store(a_, "new");
    EXPECT_EQ(files(), 2);
}

constexpr uid_t kNobody = 65534;

/// Exits with 0 if a folder that is read-only still serves its entries, and keeps no new ones.
void use_read_only(const fs::path& root, const std::string& known, const std::string& fresh) {
    if (chdir(root.c_str()) != 0 || (geteuid() == 0 && seteuid(kNobody) != 0)) _exit(2);
    const Cache cache("section", ".");
    _exit(cache.load(known) == "old" && !cache.store(fresh, "new") && !cache.load(fresh) ? 0 : 1);
}

TEST_F(CacheTest, AReadOnlyFolderIsOnlyRead) {
    cache_.store(a_, "old");
    // Permissions do not bind root, so then the folder is another user's, and that user reads it.
    for (const fs::path& path : {root_, entry(""), entry(a_)}) {
        if (geteuid() != 0) break;
        if (chown(path.c_str(), kNobody, -1) != 0) GTEST_SKIP() << "there is no other user";
        EXPECT_EQ(Cache("section", root_).load(a_), std::nullopt);
    }
    fs::permissions(entry(""), fs::perms::owner_write, fs::perm_options::remove);
    EXPECT_EXIT(use_read_only(root_, a_, b_), testing::ExitedWithCode(0), "");
    fs::permissions(entry(""), fs::perms::owner_write, fs::perm_options::add);
}

TEST_F(CacheTest, ReadersSeeWholeEntries) {
    const std::string one(300, '1');
    const std::string two(600, '2');
    cache_.store(a_, one);
    std::thread writer([&] {
        for (int i = 0; i < 200; i++) cache_.store(a_, i % 2 ? one : two);
    });
    for (int i = 0; i < 500; i++) {
        const auto seen = cache_.load(a_);
        EXPECT_TRUE(seen == one || seen == two);
    }
    writer.join();
}

}  // namespace
}  // namespace freshet::cache
