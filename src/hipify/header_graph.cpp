#include "hipify/header_graph.h"

#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>

#include "hipify/identities.h"
#include "syntax/files.h"

namespace freshet::hipify {
namespace {

bool is_file(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }
std::string name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

class HeaderGraph {
public:
    HeaderGraph(const std::vector<Unit>& units, const HeaderSearch& search, const NameTable& names)
        : search_(search), names_(names), unit_count_(units.size()) {
        for (const Unit& unit : units) {
            const std::string& identity = unit.job.identity;
            by_identity_.emplace(identity, files_.size());
            inputs_by_name_.emplace(name_of(identity), files_.size());
            files_.push_back({identity, &unit.translation});
        }
        for (std::size_t at = 0; at < files_.size(); ++at) link(at);  // This adds files.
    }

    std::vector<std::vector<OwnName>> imports() const {
        Families included;
        for (const File& file : files_) included.add(file.facts->included_families);
        std::vector<std::vector<OwnName>> imports(unit_count_);
        std::set<OwnName> everywhere;
        for (std::size_t at = 0; at < files_.size(); ++at) {
            const std::vector<OwnName>& exported = files_[at].facts->exported;
            if (exported.empty()) continue;
            for (const std::size_t includer : includers_of(at)) {
                if (includer < unit_count_) offer(exported, includer, imports[includer]);
            }
            // A header need not include all that it uses. Where the toolkit's name can be meant
            // nowhere, the program's is meant everywhere.
            for (const OwnName& own : exported) {
                const Family family = own.name->family;
                if (!own.name->supported() ||
                    (family != Family::Runtime && !included.has(family))) {
                    everywhere.insert(own);
                }
            }
        }
        const std::vector<OwnName> shared(everywhere.begin(), everywhere.end());
        for (std::size_t at = 0; at < unit_count_; ++at) offer(shared, at, imports[at]);
        return imports;
    }

private:
    struct File {
        std::string identity;
        const Translation* facts;
        std::vector<std::size_t> includers;
    };

    static constexpr std::size_t kNotFound = SIZE_MAX;

    void link(std::size_t includer) {
        const std::string path = files_[includer].identity;
        for (const Include& include : files_[includer].facts->includes) {
            const std::string key = (include.quoted ? folder_of(path) : "") + '\0' + include.path;
            auto found = resolved_.find(key);
            if (found == resolved_.end())
                found = resolved_.emplace(key, resolve(path, include)).first;
            if (found->second != kNotFound) files_[found->second].includers.push_back(includer);
        }
    }

    std::size_t resolve(const std::string& includer, const Include& include) {
        const std::string path = search_.find(includer, include);
        if (path.empty()) return nearest_input(includer, include.path);
        const auto [found, is_new] = by_identity_.emplace(identities_.of(path), files_.size());
        if (is_new) files_.push_back({found->first, &read_facts(path)});
        return found->second;
    }

    /// Without the build's -I flags: the input with that ending that lies nearest to `includer`.
    std::size_t nearest_input(const std::string& includer, const std::string& ending) const {
        std::size_t nearest = kNotFound;
        std::ptrdiff_t longest = -1;
        for (auto [at, end] = inputs_by_name_.equal_range(name_of(ending)); at != end; ++at) {
            const std::string& path = files_[at->second].identity;
            const std::ptrdiff_t shared =
                std::mismatch(path.begin(), path.end(), includer.begin(), includer.end()).first -
                path.begin();
            if (shared > longest && path.ends_with('/' + ending)) {
                nearest = at->second;
                longest = shared;
            }
        }
        return nearest;
    }

    /// A header that is not an input, and cannot be read, declares nothing that we know of.
    const Translation& read_facts(const std::string& path) {
        try {
            return other_facts_.emplace_back(translate(syntax::read_file(path), names_, {path}));
        } catch (const syntax::FileError&) {
            return other_facts_.emplace_back();
        }
    }

    /// Every other file that includes `header`, directly or not.
    std::vector<std::size_t> includers_of(std::size_t header) const {
        std::vector<std::size_t> found{header};
        std::unordered_set<std::size_t> seen{header};
        for (std::size_t at = 0; at < found.size(); ++at) {
            for (const std::size_t includer : files_[found[at]].includers) {
                if (seen.insert(includer).second) found.push_back(includer);
            }
        }
        found.erase(found.begin());
        return found;
    }

    /// Adds those of `declarations` whose names occur in the file.
    void offer(const std::vector<OwnName>& declarations, std::size_t file,
               std::vector<OwnName>& imported) const {
        const Translation& facts = *files_[file].facts;
        for (const OwnName& own : declarations) {
            const bool occurs = facts.uses.count(own.name) + facts.own_names.count(own.name) != 0;
            if (occurs && !std::binary_search(facts.exported.begin(), facts.exported.end(), own)) {
                imported.push_back(own);
            }
        }
    }

    const HeaderSearch& search_;
    const NameTable& names_;
    Identities identities_;
    std::size_t unit_count_;
    std::vector<File> files_;  // The units, in order, then the other headers that they include.
    std::deque<Translation> other_facts_;
    std::unordered_map<std::string, std::size_t> by_identity_;
    std::unordered_map<std::string, std::size_t> resolved_;
    std::unordered_multimap<std::string, std::size_t> inputs_by_name_;
};

}  // namespace

HeaderSearch::HeaderSearch(const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) {
        const bool of_toolkit =
            is_file(folder + "/cuda_runtime.h") || is_file(folder + "/cub/cub.cuh");
        if (!of_toolkit) folders_.push_back(folder + '/');
    }
}

std::string HeaderSearch::find(const std::string& includer, const Include& include) const {
    if (include.quoted && is_file(folder_of(includer) + include.path)) {
        return folder_of(includer) + include.path;
    }
    for (const std::string& folder : folders_) {
        if (is_file(folder + include.path)) return folder + include.path;
    }
    return {};
}

std::vector<std::vector<OwnName>> find_imports(const std::vector<Unit>& units,
                                               const HeaderSearch& search, const NameTable& names) {
    return HeaderGraph(units, search, names).imports();
}

}  // namespace freshet::hipify
