// A file as words and directives, before or after preprocessing.
#pragma once

#include <span>

#include "brook/tokens.h"
#include "syntax/source.h"

namespace freshet::host {

using Word = brook::Token;
using brook::after_brackets;

struct Directive {
    /// From the `#`, and closed by an End word.
    std::vector<Word> words;
    size_t begin = 0;  ///< Offsets in the text.
    size_t end = 0;
    uint32_t last_line = 0;
    /// For #if, #elif and #else: the directive that opens the branch around this one, and the one
    /// that opens the branch before it. Otherwise only `outer` is set. -1 means none.
    int outer = -1;
    int earlier = -1;

    std::string_view name() const { return words[1].text; }
    bool is_marker() const {
        return name() == "line" || words[1].kind == syntax::TokenKind::Number;
    }
    bool is_include() const { return name() == "include" || name() == "include_next"; }
    bool opens_branch() const { return name().starts_with("if") || name().starts_with("el"); }
};

/// Words are placed by the line markers, as a compiler would place them.
class Text {
public:
    /// `source` must outlive this. Until a marker says otherwise it is the file `name`. Throws
    /// Failure if its brackets are nested too deep.
    Text(std::string_view source, const std::string& name);
    Text(const Text&) = delete;

    std::string_view source() const { return source_; }
    /// The words outside directives. An End word lies before the first and two after the last.
    const Word* begin() const { return words_.data() + 1; }
    const Word* end() const { return &words_.back() - 1; }
    const std::vector<Directive>& directives() const { return directives_; }
    /// The directives that start in this part of the text.
    std::span<const Directive> directives(size_t begin, size_t end) const;
    /// The directive that opens the innermost #if branch around a word, or -1.
    int branch_of(const Word* word) const;

    const std::vector<std::string>& files() const { return files_; }
    const std::string& file_of(const Word& word) const { return files_[word.file]; }
    size_t offset_of(const Word& word) const { return word.text.data() - source_.data(); }
    size_t end_of(const Word& word) const { return offset_of(word) + word.text.size(); }
    /// The text from the start of `first` to the end of `last`.
    std::string_view between(const Word& first, const Word& last) const {
        return source_.substr(offset_of(first), end_of(last) - offset_of(first));
    }

private:
    void finish_directive(Word& place, int& branch);

    std::string_view source_;
    std::vector<Word> words_;
    std::vector<Directive> directives_;
    std::vector<std::string> files_;
};

/// Reads a file. A carriage return by itself becomes a line feed, since it ends a line for the
/// preprocessor.
syntax::SourceFile read_source(const std::string& path);

/// Whether `word` is one of the words in `list`, which has a space between each two.
bool is_any_of(const Word& word, std::string_view list);

/// The words with a space between each two.
std::string join_words(const Word* begin, const Word* end);

struct WordRange {
    const Word* begin;
    const Word* end;
};

/// What the commas divide between the bracket `open` and the one that closes it.
std::vector<WordRange> split_arguments(const Word* open);

/// A C string literal of plain ASCII.
std::string quote(std::string_view text);

/// A #line directive on a line of its own.
std::string line_directive(uint32_t line, std::string_view file);

}  // namespace freshet::host
