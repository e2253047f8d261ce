#include "hipify/statistics.h"

#include <fmt/core.h>

#include "hipify/diff.h"

namespace freshet::hipify {
namespace {

void add(Uses& sum, const Uses& more) {
    sum.converted += more.converted;
    sum.left += more.left;
}

Statistics count_unit(const Unit& unit) {
    Statistics counts{unit.job.input, 1};
    if (!unit.translated()) return counts;
    const std::string_view text = unit.source->text();
    counts.files_translated = unit.failure.empty() ? 1 : 0;
    counts.lines = count_lines(text);
    counts.bytes = text.size();
    counts.warnings = unit.translation.findings.size();
    for (const auto& [name, uses] : unit.translation.uses) {
        add(counts.references, uses);
        counts.by_name[name] = uses;
    }
    std::size_t last_line = 0;
    for (const auto& edit : unit.translation.edits.ordered()) {
        const std::size_t line = unit.source->position(edit.offset).line;
        if (line != last_line) ++counts.lines_changed;
        last_line = line;
        counts.bytes_changed += edit.length;
    }
    return counts;
}

void add(Statistics& sum, const Statistics& more) {
    for (const auto field : {&Statistics::files, &Statistics::files_translated, &Statistics::lines,
                             &Statistics::lines_changed, &Statistics::bytes,
                             &Statistics::bytes_changed, &Statistics::warnings}) {
        sum.*field += more.*field;
    }
    add(sum.references, more.references);
    for (const auto& [name, uses] : more.by_name) add(sum.by_name[name], uses);
}

/// One figure, such as ("by API", "runtime", 12).
struct Figure {
    std::string_view section;
    std::string label;
    std::string value;
};

std::vector<Figure> figures_of(const Statistics& counts, bool is_total, double seconds) {
    std::vector<Figure> figures;
    const auto put = [&](std::string_view section, std::string_view label, std::size_t value) {
        figures.push_back({section, std::string(label), std::to_string(value)});
    };
    put("summary", "converted references", counts.references.converted);
    put("summary", "unconverted references", counts.references.left);
    put("summary", "conversion %", counts.percentage());
    put("summary", "warnings", counts.warnings);
    put("summary", "lines changed", counts.lines_changed);
    put("summary", "lines", counts.lines);
    put("summary", "bytes changed", counts.bytes_changed);
    put("summary", "bytes", counts.bytes);
    if (is_total) {
        put("summary", "files converted", counts.files_translated);
        put("summary", "files processed", counts.files);
        figures.push_back({"summary", "seconds", fmt::format("{:.3f}", seconds)});
    }
    std::map<std::pair<std::string_view, std::string>, std::size_t> tallies;
    for (const auto& [name, uses] : counts.by_name) {
        const std::string_view twin =
            name->hip == kInRuntimeHeader ? "hip/hip_runtime.h" : name->hip;
        if (uses.left > 0) tallies[{"unconverted by name", std::string(name->cuda)}] += uses.left;
        if (uses.converted == 0) continue;
        tallies[{"converted by API", std::string(label(name->family))}] += uses.converted;
        tallies[{"converted by kind", std::string(label(name->kind))}] += uses.converted;
        tallies[{"converted by name", fmt::format("{} => {}", name->cuda, twin)}] += uses.converted;
    }
    for (const auto& [key, count] : tallies) put(key.first, key.second, count);
    return figures;
}

/// Calls `visit` with the title and figures of each entry. One file's entry is also the total.
template <typename Visit>
void for_each_entry(const std::vector<Statistics>& all, double seconds, Visit visit) {
    const bool single = all.size() == 2;
    for (std::size_t at = single ? 1 : 0; at < all.size(); ++at) {
        visit(all[single ? 0 : at].file, figures_of(all[at], at + 1 == all.size(), seconds));
    }
}

}  // namespace

std::size_t Statistics::percentage() const {
    const std::size_t all = references.converted + references.left;
    return all == 0 ? 100 : 100 * references.converted / all;
}

std::vector<Statistics> gather_statistics(const std::vector<Unit>& units) {
    std::vector<Statistics> all;
    Statistics total{"total"};
    for (const Unit& unit : units) add(total, all.emplace_back(count_unit(unit)));
    all.push_back(std::move(total));
    return all;
}

std::string statistics_text(const std::vector<Statistics>& all, double seconds) {
    std::string out;
    for_each_entry(all, seconds, [&](const std::string& title, const std::vector<Figure>& figures) {
        out += fmt::format("{}:\n", title);
        std::string_view section = "summary";
        for (const Figure& figure : figures) {
            if (figure.section != section) out += fmt::format("  {}:\n", figure.section);
            section = figure.section;
            out += fmt::format("{}{}: {}\n", section == "summary" ? "  " : "    ", figure.label,
                               figure.value);
        }
    });
    return out;
}

std::string statistics_csv(const std::vector<Statistics>& all, double seconds) {
    std::string out = "file;section;item;value\n";
    for_each_entry(all, seconds, [&](const std::string& title, const std::vector<Figure>& figures) {
        for (const Figure& figure : figures) {
            out += fmt::format("{};{};{};{}\n", csv_field(title), figure.section,
                               csv_field(figure.label), figure.value);
        }
    });
    return out;
}

std::string csv_field(std::string_view text) {
    const bool like_formula = starts_with_any(text, {"=", "+", "-", "@", "\t", "\r", "'"});
    if (!like_formula && text.find_first_of(",;\"\r\n") == text.npos) return std::string(text);
    std::string field = like_formula && text[0] != '\'' ? "\"'" : "\"";
    for (const char c : text) field.append(c == '"' ? 2 : 1, c);
    return field + '"';
}

}  // namespace freshet::hipify
