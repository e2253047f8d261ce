#include "hipify/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace freshet::hipify {
namespace {

struct Site {
    std::string_view file;
    syntax::Position position;
    std::string_view message;
};

struct Task {
    ConcernInfo concern;
    std::string_view subject;
    std::vector<Site> sites;
};

/// A file that could not be translated at all comes before any other task.
void add_failures(const std::vector<Unit>& units, std::vector<Task>& tasks) {
    Task task{{"not-translated", Risk::DoesNotCompile}, "whole files"};
    for (const Unit& unit : units) {
        if (const auto& flaw = unit.translation.flaw) {
            task.sites.push_back(
                {unit.job.input, unit.source->position(flaw->offset), flaw->message});
        } else if (!unit.failure.empty()) {
            task.sites.push_back({unit.job.input, {}, unit.failure});
        }
    }
    if (!task.sites.empty()) tasks.insert(tasks.begin(), std::move(task));
}

std::vector<Task> ranked_tasks(const std::vector<Unit>& units) {
    std::map<std::pair<Concern, std::string_view>, std::vector<Site>> sites;
    for (const Unit& unit : units) {
        for (const Finding& finding : unit.translation.findings) {
            sites[{finding.concern, finding.subject}].push_back(
                {unit.job.input, unit.source->position(finding.offset), finding.message});
        }
    }
    std::vector<Task> tasks;
    tasks.reserve(sites.size());
    for (auto& [key, list] : sites)
        tasks.push_back({describe(key.first), key.second, std::move(list)});
    std::stable_sort(tasks.begin(), tasks.end(), [](const Task& a, const Task& b) {
        return std::pair(a.concern.risk, b.sites.size()) <
               std::pair(b.concern.risk, a.sites.size());
    });
    add_failures(units, tasks);
    return tasks;
}

/// The files, those with the most warnings first.
std::vector<const Statistics*> ranked_files(const std::vector<Statistics>& statistics) {
    std::vector<const Statistics*> files;
    for (std::size_t at = 0; at + 1 < statistics.size(); ++at) files.push_back(&statistics[at]);
    std::stable_sort(files.begin(), files.end(), [](const Statistics* a, const Statistics* b) {
        return a->warnings > b->warnings;
    });
    return files;
}

std::string as_text(const std::vector<Task>& tasks, const std::vector<Statistics>& statistics) {
    constexpr std::size_t kSitesShown = 5;
    const Statistics& total = statistics.back();
    std::string out = fmt::format(
        "Files translated: {} of {}\nReferences converted: {} of {} ({}%)\nTasks left: {}\n",
        total.files_translated, total.files, total.references.converted,
        total.references.converted + total.references.left, total.percentage(), tasks.size());
    std::size_t rank = 0;
    for (const Task& task : tasks) {
        out += fmt::format("\n{}. {} [{}]: {}\n   {}\n", ++rank, task.subject, task.concern.id,
                           label(task.concern.risk), task.sites.front().message);
        for (std::size_t at = 0; at < std::min(task.sites.size(), kSitesShown); ++at) {
            const Site& site = task.sites[at];
            out +=
                fmt::format("   {}:{}:{}\n", site.file, site.position.line, site.position.column);
        }
        if (task.sites.size() > kSitesShown) {
            out += fmt::format("   and {} more\n", task.sites.size() - kSitesShown);
        }
    }
    if (total.warnings > 0) out += "\nWarnings by file:\n";
    for (const Statistics* file : ranked_files(statistics)) {
        if (file->warnings > 0) out += fmt::format("{:6} {}\n", file->warnings, file->file);
    }
    return out;
}

std::string as_csv(const std::vector<Task>& tasks) {
    std::string out = "rank,risk,concern,subject,file,line,column,message\n";
    std::size_t rank = 0;
    for (const Task& task : tasks) {
        ++rank;
        for (const Site& site : task.sites) {
            out += fmt::format("{},{},{},{},{},{},{},{}\n", rank, label(task.concern.risk),
                               task.concern.id, csv_field(task.subject), csv_field(site.file),
                               site.position.line, site.position.column, csv_field(site.message));
        }
    }
    return out;
}

nlohmann::ordered_json counts_as_json(const Statistics& counts) {
    return {{"converted", counts.references.converted},
            {"unconverted", counts.references.left},
            {"warnings", counts.warnings},
            {"lines", counts.lines},
            {"lines_changed", counts.lines_changed}};
}

std::string as_json(const std::vector<Task>& tasks, const std::vector<Statistics>& statistics) {
    using Json = nlohmann::ordered_json;
    Json report{{"total", counts_as_json(statistics.back())},
                {"tasks", Json::array()},
                {"files", Json::array()}};
    for (const Task& task : tasks) {
        Json sites = Json::array();
        for (const Site& site : task.sites) {
            sites.push_back({{"file", site.file},
                             {"line", site.position.line},
                             {"column", site.position.column},
                             {"message", site.message}});
        }
        report["tasks"].push_back({{"rank", report["tasks"].size() + 1},
                                   {"risk", label(task.concern.risk)},
                                   {"concern", task.concern.id},
                                   {"subject", task.subject},
                                   {"sites", std::move(sites)}});
    }
    for (const Statistics* file : ranked_files(statistics)) {
        Json entry{{"file", file->file}, {"translated", file->files_translated != 0}};
        entry.update(counts_as_json(*file));
        report["files"].push_back(std::move(entry));
    }
    return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string porting_report(const std::vector<Unit>& units,
                           const std::vector<Statistics>& statistics, std::string_view format) {
    const std::vector<Task> tasks = ranked_tasks(units);
    if (format == "csv") return as_csv(tasks);
    return format == "json" ? as_json(tasks, statistics) : as_text(tasks, statistics);
}

}  // namespace freshet::hipify
