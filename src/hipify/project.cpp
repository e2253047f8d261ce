#include "hipify/project.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "hipify/header_graph.h"
#include "hipify/identities.h"
#include "syntax/files.h"

namespace freshet::hipify {
namespace {

void read_unit(Unit& unit) {
    try {
        if (unit.job.input == kStandardStream) {
            unit.source.emplace("stdin.cu", syntax::read_file("/dev/stdin"));
        } else {
            unit.source = syntax::SourceFile::read(unit.job.input);
        }
    } catch (const syntax::FileError& error) {
        unit.failure = error.what();
    }
}

}  // namespace

std::vector<Unit> translate_project(const Plan& plan, const NameTable& names,
                                    const Options& options) {
    const HeaderSearch search(plan.include_folders);
    std::vector<Unit> units(plan.jobs.size());
    const auto translate_unit = [&](Unit& unit, std::vector<OwnName> imported) {
        const std::string& path = unit.source->name();
        const auto has_own_header = [&](std::string_view header) {
            const std::string found = search.find(path, {std::string(header), true});
            return !found.empty() && Identities().of(found) != unit.job.identity;
        };
        unit.translation =
            translate(unit.source->text(), names,
                      {path, options.launch_as_call, std::move(imported), has_own_header});
    };

    // Few programs reuse a toolkit name, so each file is first translated as if no header did.
    for_each_in_parallel(units.size(), options.jobs, [&](std::size_t at) {
        units[at].job = plan.jobs[at];
        read_unit(units[at]);
        if (units[at].source) translate_unit(units[at], {});
    });
    std::vector<std::vector<OwnName>> imports = find_imports(units, search, names);
    for_each_in_parallel(units.size(), options.jobs, [&](std::size_t at) {
        if (!imports[at].empty()) translate_unit(units[at], std::move(imports[at]));
    });
    return units;
}

void for_each_in_parallel(std::size_t count, unsigned threads,
                          const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next{0};
    const auto take_work = [&] {
        for (std::size_t at = next++; at < count; at = next++) work(at);
    };
    const std::size_t wanted = threads != 0 ? threads : std::thread::hardware_concurrency();
    std::vector<std::future<void>> others;
    while (others.size() + 1 < std::min(wanted, count)) {
        others.push_back(std::async(std::launch::async, take_work));
    }
    take_work();
    for (std::future<void>& other : others) other.get();
}

}  // namespace freshet::hipify
