#include "hipify/command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "hipify/diff.h"
#include "hipify/project.h"
#include "hipify/report.h"
#include "hipify/statistics.h"
#include "hipify/toolkit.h"
#include "syntax/diagnostics.h"
#include "syntax/files.h"

namespace freshet::hipify {
namespace {

using syntax::Severity;

/// Saves the original as FILE.prehip. If that holds something else, it stays, and the original
/// goes to FILE.prehip.1, and so on.
void back_up(const Unit& unit) {
    const std::string& input = unit.job.input;
    for (unsigned number = 0;; ++number) {
        const std::string backup =
            number == 0 ? input + ".prehip" : fmt::format("{}.prehip.{}", input, number);
        std::error_code ignored;
        if (!exists(std::filesystem::symlink_status(backup, ignored))) {
            return syntax::write_file(backup, unit.source->text(), input);
        }
        if (std::filesystem::is_regular_file(backup, ignored) &&
            syntax::read_file(backup) == unit.source->text()) {
            return;
        }
    }
}

void write_creating_folders(const std::string& path, std::string_view text) {
    std::error_code ignored;  // Writing will say what is wrong.
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
    syntax::write_file(path, text);
}

class Command {
public:
    Command(Options options, std::FILE* out, std::FILE* err)
        : options_(std::move(options)), out_(out), err_(err), colour_(syntax::wants_colour(err)) {}

    int run() {
        const Plan plan = make_plan(options_, isatty(fileno(out_)) == 0);
        for (const std::string& problem : plan.problems) say(Severity::Error, problem);
        if (!options_.cuda_path.empty() && !learn_toolkit(options_.cuda_path, names_) &&
            !options_.quiet) {
            say(Severity::Warning, fmt::format("--cuda-path '{}' has no CUDA headers; going on "
                                               "with the built-in names",
                                               options_.cuda_path));
        }
        std::vector<Unit> units = translate_project(plan, names_, options_);
        std::vector<Printout> printouts(units.size());
        for_each_in_parallel(units.size(), options_.jobs,
                             [&](std::size_t at) { printouts[at] = finish(units[at]); });
        for (const Printout& printout : printouts) {
            print(err_, printout.messages);
            print(out_, printout.text);
        }
        summarize(units, plan.statistics_file);
        if (std::fflush(out_) != 0 || std::ferror(out_) != 0) {
            throw syntax::FileError("cannot write to standard output");
        }
        const bool failed = std::any_of(units.begin(), units.end(), [](const Unit& unit) {
            return !unit.translated() || !unit.failure.empty();
        });
        return failed || !plan.problems.empty() ? 1 : 0;
    }

private:
    /// What one file has to say. Files are finished in any order but printed in the plan's.
    struct Printout {
        std::string text;
        std::string messages;
    };

    static void print(std::FILE* stream, std::string_view text) {
        std::fwrite(text.data(), 1, text.size(), stream);
    }

    void say(Severity severity, std::string message) const {
        syntax::Diagnostics diagnostics;
        diagnostics.report(severity, {"freshet hipify"}, std::move(message));
        diagnostics.print(err_);
    }

    Printout finish(Unit& unit) const {
        Printout printout;
        std::erase_if(unit.translation.findings, [&](const Finding& finding) {
            const auto& allowed = options_.allowed_names;
            return std::find(allowed.begin(), allowed.end(), finding.subject) != allowed.end();
        });
        try {
            if (unit.translated()) printout.text = write(unit);
        } catch (const syntax::FileError& error) {
            unit.failure = error.what();
        }
        printout.messages = messages_of(unit);
        return printout;
    }

    /// Writes the unit's result, and returns what goes to standard output.
    std::string write(const Unit& unit) const {
        const syntax::Edits& edits = unit.translation.edits;
        const std::string& output = unit.job.output;
        if (options_.diff) return unified_diff(*unit.source, edits);
        if (output.empty()) return {};
        std::string text = edits.apply(unit.source->text());
        if (output == kStandardStream) return text;
        if (options_.in_place) {
            if (text == unit.source->text()) return {};
            back_up(unit);
        }
        write_creating_folders(output, text);
        return unit.job.echo ? text : "";
    }

    std::string messages_of(const Unit& unit) const {
        syntax::Diagnostics diagnostics;
        for (const Finding& finding : unit.translation.findings) {
            if (options_.quiet) break;
            diagnostics.report(
                Severity::Warning, *unit.source, finding.offset, finding.length,
                fmt::format("{} [{}]", finding.message, describe(finding.concern).id));
        }
        if (const auto& flaw = unit.translation.flaw) {
            diagnostics.report(Severity::Error, *unit.source, flaw->offset, 1,
                               flaw->message + "; the file was not translated");
        }
        if (!unit.failure.empty()) diagnostics.error({unit.job.input}, unit.failure);
        return diagnostics.render(colour_);
    }

    void summarize(const std::vector<Unit>& units, const std::string& statistics_file) const {
        if (!options_.print_statistics && statistics_file.empty() && options_.report.empty())
            return;
        const std::vector<Statistics> statistics = gather_statistics(units);
        const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
        if (options_.print_statistics) print(err_, statistics_text(statistics, seconds));
        if (!statistics_file.empty()) deliver(statistics_file, statistics_csv(statistics, seconds));
        if (!options_.report.empty()) {
            deliver(options_.report, porting_report(units, statistics, options_.report_format));
        }
    }

    void deliver(const std::string& path, std::string_view text) const {
        if (path == kStandardStream) {
            print(out_, text);
        } else {
            write_creating_folders(path, text);
        }
    }

    using Clock = std::chrono::steady_clock;

    Clock::time_point start_ = Clock::now();
    Options options_;
    NameTable names_;
    std::FILE* out_;
    std::FILE* err_;
    bool colour_;
};

}  // namespace

int run_command(const std::vector<std::string>& arguments, std::FILE* out, std::FILE* err) {
    try {
        std::optional<Options> options = parse_options(arguments);
        return options ? Command(std::move(*options), out, err).run() : 0;
    } catch (const std::exception& error) {
        syntax::Diagnostics diagnostics;
        diagnostics.error({"freshet hipify"}, error.what());
        diagnostics.print(err);
        return 1;
    }
}

int run_command(int argc, char** argv) {
    return run_command({argv + 1, argv + argc}, stdout, stderr);
}

}  // namespace freshet::hipify
