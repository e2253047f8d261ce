#include "syntax/diagnostics.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "syntax/files.h"

namespace freshet::syntax {
namespace {

constexpr std::size_t kExcerptWidth = 160;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// Fills in the part of `line` around the diagnostic's column, and the marker under it.
void quote(Diagnostic& diagnostic, std::string_view line) {
    const Location& location = diagnostic.location;
    const std::size_t column =
        std::min<std::size_t>(std::max(location.column, 1U) - 1, line.size());
    std::size_t from = 0;
    if (line.size() > kExcerptWidth && column > kExcerptWidth / 2)
        from = column - kExcerptWidth / 2;
    std::size_t to = std::min(line.size(), from + kExcerptWidth);
    while (from > 0 && from < column && continues_character(line[from])) ++from;
    while (to > column && to < line.size() && continues_character(line[to])) --to;

    std::string& excerpt = diagnostic.excerpt;
    excerpt = from > 0 ? "..." : "";
    std::string marker(excerpt.size(), ' ');
    for (std::size_t at = from; at < to; ++at) {
        const char c = line[at];
        // A control character could move the cursor or recolour the terminal.
        excerpt += static_cast<unsigned char>(c) < ' ' && c != '\t' ? ' ' : c;
        if (continues_character(c) || at >= column + location.length) continue;
        marker += at == column ? '^' : at > column ? '~' : c == '\t' ? '\t' : ' ';
    }
    if (to < line.size()) excerpt += "...";
    if (marker.find('^') == std::string::npos) marker += '^';
    if (location.column > 0) diagnostic.marker = std::move(marker);
}

void render_one(std::string& out, const Diagnostic& diagnostic, bool colour) {
    constexpr std::string_view kLabels[] = {"note: ", "warning: ", "error: "};
    constexpr std::string_view kColours[] = {"1;36", "1;35", "1;31"};
    const auto paint = [&](std::string_view style, std::string_view text) {
        if (colour) {
            out += fmt::format("\033[{}m{}\033[0m", style, text);
        } else {
            out += text;
        }
    };
    const Location& location = diagnostic.location;
    std::string place = location.file;
    if (location.line > 0) place += fmt::format(":{}", location.line);
    if (location.line > 0 && location.column > 0) place += fmt::format(":{}", location.column);
    if (!place.empty()) paint("1", place + ": ");
    const auto severity = static_cast<std::size_t>(diagnostic.severity);
    paint(kColours[severity], kLabels[severity]);
    paint("1", diagnostic.message);
    out += '\n';
    if (diagnostic.excerpt.empty()) return;
    out += diagnostic.excerpt;
    out += '\n';
    if (diagnostic.marker.empty()) return;
    paint("1;32", diagnostic.marker);
    out += '\n';
}

}  // namespace

void Diagnostics::report(Severity severity, const SourceFile& file, std::size_t offset,
                         std::size_t length, std::string message) {
    const Position position = file.position(offset);
    add(severity, {file.name(), position.line, position.column, static_cast<std::uint32_t>(length)},
        std::move(message), file.line(position.line));
}

void Diagnostics::report(Severity severity, Location location, std::string message) {
    const std::string_view line = line_at(location);
    add(severity, std::move(location), std::move(message), line);
}

void Diagnostics::add_source(SourceFile file) {
    const std::string name = file.name();
    sources_.insert_or_assign(name, std::move(file));
}

std::string_view Diagnostics::line_at(const Location& location) {
    if (location.line == 0) return {};
    if (sources_.count(location.file) == 0) {
        try {
            add_source(SourceFile::read(location.file));
        } catch (const FileError&) {
            add_source({location.file, ""});  // The message stands without its line.
        }
    }
    return sources_.at(location.file).line(location.line);
}

void Diagnostics::add(Severity severity, Location location, std::string message,
                      std::string_view line) {
    const auto repeats = [&](const Diagnostic& earlier) {
        return earlier.location.line == location.line &&
               earlier.location.column == location.column &&
               earlier.location.file == location.file && earlier.message == message;
    };
    if (severity != Severity::Note) {
        dropped_last_ = full() || (severity == Severity::Error &&
                                   std::any_of(all_.begin(), all_.end(), repeats));
    }
    if (dropped_last_) return;
    if (severity == Severity::Error) ++error_count_;
    all_.push_back({severity, std::move(location), std::move(message)});
    if (!line.empty()) quote(all_.back(), line);
}

std::string Diagnostics::render(bool colour) const {
    std::string out;
    for (const Diagnostic& diagnostic : all_) render_one(out, diagnostic, colour);
    if (full()) {
        render_one(out, {Severity::Note, {}, fmt::format("stopping after {} errors", error_count_)},
                   colour);
    }
    return out;
}

void Diagnostics::print(std::FILE* stream) const {
    const std::string text = render(wants_colour(stream));
    std::fwrite(text.data(), 1, text.size(), stream);
}

bool wants_colour(std::FILE* stream) {
    return isatty(fileno(stream)) != 0 && std::getenv("NO_COLOR") == nullptr;
}

}  // namespace freshet::syntax
