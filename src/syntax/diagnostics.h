// Messages about users' code, in the style of a compiler:
//
//   blur.br:3:5: error: cannot assign to input stream 'src'
//       src = 0.0f;
//       ^~~
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/source.h"

namespace freshet::syntax {

enum class Severity : std::uint8_t { Note, Warning, Error };

/// A line of 0 means the whole file; a column of 0, the whole line.
struct Location {
    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    std::uint32_t length = 1;  // Bytes to underline.
};

struct Diagnostic {
    Severity severity = Severity::Error;
    Location location;
    std::string message;
    std::string excerpt;  // The source line, cut to fit a screen; empty if unknown.
    std::string marker;   // The `^~~` line that goes under it.
};

/// Gathers the messages of a run. Repeats of an error are dropped, and so is all that follows
/// the last error allowed. A note belongs to the message before it and is dropped with it.
class Diagnostics {
public:
    explicit Diagnostics(std::size_t max_errors = 20) : max_errors_(max_errors) {}

    /// Reports on `length` bytes at `offset` in `file`.
    void report(Severity severity, const SourceFile& file, std::size_t offset, std::size_t length,
                std::string message);
    /// Reports by line and column. The line shown comes from a source given to `add_source`,
    /// else from the file of that name on disk, if there is one.
    void report(Severity severity, Location location, std::string message);

    void error(Location at, std::string text) {
        report(Severity::Error, std::move(at), std::move(text));
    }
    void warning(Location at, std::string text) {
        report(Severity::Warning, std::move(at), std::move(text));
    }
    void note(Location at, std::string text) {
        report(Severity::Note, std::move(at), std::move(text));
    }

    void add_source(SourceFile file);

    bool has_errors() const { return error_count_ > 0; }
    std::size_t error_count() const { return error_count_; }
    /// Whether the cap on errors is reached, so that checking may as well stop.
    bool full() const { return error_count_ >= max_errors_; }
    const std::vector<Diagnostic>& all() const { return all_; }

    std::string render(bool colour = false) const;
    /// Writes the messages, in colour if `stream` is a terminal and NO_COLOR is unset.
    void print(std::FILE* stream = stderr) const;

private:
    void add(Severity severity, Location location, std::string message, std::string_view line);
    std::string_view line_at(const Location& location);

    std::size_t max_errors_;
    std::size_t error_count_ = 0;
    bool dropped_last_ = false;
    std::vector<Diagnostic> all_;
    std::map<std::string, SourceFile> sources_;
};

/// Whether text for `stream` should be coloured.
bool wants_colour(std::FILE* stream);

}  // namespace freshet::syntax
