#include "hipify/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "hipify/compile_database.h"
#include "hipify/identities.h"
#include "hipify/text.h"

namespace freshet::hipify {
namespace {

namespace fs = std::filesystem;

bool is_source(const fs::path& path) {
    return is_one_of(path.extension().native(),
                     {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".h", ".hh", ".hpp",
                      ".hxx", ".H", ".inl", ".inc", ".ipp", ".tpp", ".tcc", ".cuinc"});
}

class Planner {
public:
    explicit Planner(const Options& options) : options_(options) {}

    Plan make(bool output_is_redirected) {
        plan_.include_folders = options_.include_folders;
        std::vector<std::string> inputs = options_.inputs;
        if (!options_.database.empty()) {
            CompileDatabase database = read_compile_database(options_.database);
            if (inputs.empty()) inputs = std::move(database.files);
            plan_.include_folders.insert(plan_.include_folders.end(),
                                         database.include_folders.begin(),
                                         database.include_folders.end());
        }
        if (!options_.output.empty() && inputs.size() > 1) {
            throw UsageError("-o takes one input; for several, use --o-dir or --inplace");
        }
        bool has_folder = false;
        for (const std::string& input : inputs) {
            std::error_code ignored;  // Reading it will say what is wrong.
            if (fs::is_directory(input, ignored)) {
                add_folder(input, inputs.size() > 1);
                has_folder = true;
            } else if (!is_excluded(input, options_.excluded_files) && !in_excluded_folder(input)) {
                add(input, output_for_file(input));
            }
        }
        if (output_is_redirected && !has_folder && plan_.jobs.size() == 1 && has_no_output_flag()) {
            plan_.jobs[0].echo = plan_.jobs[0].output != kStandardStream;
        }
        name_statistics_file();
        refuse_collisions();
        return std::move(plan_);
    }

private:
    /// `excluded` holds paths, and bare names that match anywhere.
    bool is_excluded(const fs::path& path, const std::vector<std::string>& excluded) {
        return std::any_of(excluded.begin(), excluded.end(), [&](const std::string& entry) {
            return path.filename() == entry || identities_.of(entry) == identities_.of(path);
        });
    }

    bool writes_nothing() const { return options_.no_output || options_.diff; }

    bool has_no_output_flag() const {
        return !writes_nothing() && !options_.in_place && options_.output.empty() &&
               options_.output_folder.empty() && options_.report != kStandardStream;
    }

    bool in_excluded_folder(const fs::path& file) {
        fs::path folder;
        for (const fs::path& part : file.parent_path()) {
            if (is_excluded(folder /= part, options_.excluded_folders)) return true;
        }
        return false;
    }

    std::string output_for_file(const std::string& input) const {
        if (!options_.output.empty()) {
            return options_.output == kStandardStream
                       ? options_.output
                       : (fs::path(options_.output_folder) / options_.output).native();
        }
        if (options_.in_place || input == kStandardStream) return input;
        if (options_.output_folder.empty()) return input + ".hip";
        return (options_.output_folder / fs::path(input).filename()).native() + ".hip";
    }

    void add(const std::string& input, const std::string& output) {
        // A file that is named twice for one output is translated once.
        const std::string identity = identities_.of(input);
        const std::string target = options_.in_place ? identity : identities_.of(output);
        if (seen_.emplace(identity, target).second) {
            plan_.jobs.push_back({input, identity, writes_nothing() ? "" : output});
            targets_.push_back(target);
        }
    }

    /// Under an output folder, files keep their names, so that includes and makefiles still work.
    void add_folder(const fs::path& root, bool keep_root) {
        fs::path target = options_.output_folder.empty() ? options_.output : options_.output_folder;
        if (target == kStandardStream) throw UsageError("a folder cannot go to standard output");
        std::vector<fs::path> files;
        list(root, target.empty() ? "" : identities_.of(target), files);
        if (files.empty() && plan_.problems.empty()) {
            plan_.problems.push_back(
                fmt::format("'{}' holds no C, C++ or CUDA sources", root.native()));
        }
        std::sort(files.begin(), files.end());
        if (keep_root && !target.empty()) target /= fs::path(identities_.of(root)).filename();
        for (const fs::path& file : files) {
            add(file, target.empty() ? output_for_file(file)
                                     : (target / file.lexically_relative(root)).native());
        }
    }

    /// Skips hidden folders, links to folders, and the output folder. In place, it skips links to
    /// files too, as they may lead out of the tree.
    void list(const fs::path& folder, const std::string& target, std::vector<fs::path>& files) {
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
             entry.increment(error)) {
            const fs::path& path = entry->path();
            std::error_code ignored;
            const bool is_link = entry->is_symlink(ignored);
            if (path.filename().native().starts_with('.')) continue;
            if (entry->is_directory(ignored)) {
                if (!is_link && !is_excluded(path, options_.excluded_folders) &&
                    (target.empty() || identities_.of(path) != target)) {
                    list(path, target, files);
                }
            } else if (is_source(path) && !entry->is_other(ignored) &&
                       !(is_link && options_.in_place) &&
                       !is_excluded(path, options_.excluded_files)) {
                files.push_back(path);
            }
        }
        if (error) {
            plan_.problems.push_back(
                fmt::format("cannot list '{}': {}", folder.native(), error.message()));
        }
    }

    void name_statistics_file() {
        plan_.statistics_file = options_.statistics_file;
        if (!plan_.statistics_file.empty() || !options_.statistics_csv) return;
        const bool single = plan_.jobs.size() == 1 && plan_.jobs[0].input != kStandardStream;
        const fs::path name = single ? plan_.jobs[0].input + ".csv" : "sum_stat.csv";
        plan_.statistics_file =
            options_.output_folder.empty() ? name : options_.output_folder / name.filename();
    }

    void refuse_collisions() {
        std::set<std::string> inputs;
        for (const auto& [input, output] : seen_) inputs.insert(input);
        std::map<std::string, std::string> writers;
        const auto claim = [&](const std::string& output, const std::string& identity,
                               const std::string& writer, bool may_be_input) {
            if (output.empty() || output == kStandardStream) return;
            if (!may_be_input && inputs.count(identity) != 0) {
                throw UsageError(fmt::format(
                    "'{}' is an input and would be overwritten; --inplace does that with a backup",
                    output));
            }
            if (const auto [earlier, is_new] = writers.emplace(identity, writer); !is_new) {
                throw UsageError(fmt::format("'{}' and '{}' would both be written to '{}'",
                                             earlier->second, writer, output));
            }
        };
        for (std::size_t at = 0; at < targets_.size(); ++at) {
            claim(plan_.jobs[at].output, targets_[at], plan_.jobs[at].input, options_.in_place);
        }
        claim(plan_.statistics_file, identities_.of(plan_.statistics_file), "the statistics",
              false);
        claim(options_.report, identities_.of(options_.report), "the report", false);
    }

    const Options& options_;
    Identities identities_;
    Plan plan_;
    std::vector<std::string> targets_;  // The identity of each job's output.
    std::set<std::pair<std::string, std::string>> seen_;
};

}  // namespace

Plan make_plan(const Options& options, bool output_is_redirected) {
    return Planner(options).make(output_is_redirected);
}

}  // namespace freshet::hipify
