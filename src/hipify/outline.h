// A file's tokens, with the structure that can be known without preprocessing or parsing: which
// brackets pair up, which #if branch holds what, and where the names of interest are.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hipify/names.h"
#include "hipify/text.h"
#include "syntax/lexer.h"

namespace freshet::hipify {

/// The number of a token, group or branch. For each, 0 stands for none, or the whole file.
using Index = std::uint32_t;

/// How many tokens or nested groups a rule may look through. It keeps time linear in any input.
inline constexpr Index kLookLimit = 256;

/// The tokens from `begin` up to, not including, `end`.
struct Span {
    Index begin = 0;
    Index end = 0;

    Index size() const { return end - begin; }
    bool empty() const { return begin == end; }
};

/// A pair of brackets. Each directive's brackets pair among themselves, and each #else starts
/// with the groups that were open at its #if.
struct Group {
    Index open = 0;
    Index close = 0;  // 0 if it never closes.
    Index parent = 0;
    Index head = 0;          // The first token of the statement that holds `open`.
    bool on_device = false;  // Within a function that runs only on the GPU.
};

struct Directive {
    std::string_view name;  // "include", "ifdef", ...
    Span operands;
    Index hash = 0;
    Index branch =
        0;  // The branch that holds it; for #else and #endif, the one that holds the #if.

    bool opens_conditional() const { return name.starts_with("if"); }
    bool is_test() const { return opens_conditional() || name.starts_with("elif"); }
};

/// The lines that an #if, #elif or #else governs.
struct Branch {
    Index parent = 0;
    Span tokens;
    Index test = 0;  // The `#` of its own directive.
};

/// A token that some rule must look at: a known name, or another token that has a Role.
struct Mark {
    const Name* name = nullptr;  // Null unless the token is an identifier.
    Index token = 0;
    Index group = 0;  // The innermost brackets around it.
    Index branch = 0;
    Index statement = 0;  // The first token of its statement.
    Role role = Role::None;
    bool is_declared = false;  // The toolkit declares its name, and HIP does not.
};

/// Why a compiler would reject the file, whichever branches it took.
struct Flaw {
    std::uint32_t offset = 0;
    std::string message;
};

/// The arguments of a call.
struct Arguments {
    std::vector<Span> spans;
    Index close = 0;
    /// False if a directive, `...` or __VA_ARGS__ hides some; `spans` holds those before it.
    bool complete = false;

    std::size_t size() const { return spans.size(); }
    Span operator[](std::size_t position) const { return spans[position]; }
};

class Outline {
public:
    /// `source` must outlive the outline.
    Outline(std::string_view source, const NameTable& names);

    std::string_view source() const { return source_; }
    const std::optional<Flaw>& flaw() const { return flaw_; }
    const std::vector<Mark>& marks() const { return marks_; }
    const std::vector<Directive>& directives() const { return directives_; }
    const Group& group(Index index) const { return groups_[index]; }
    const Branch& branch(Index index) const { return branches_[index]; }

    /// Tokens count from 1 up to `end()`. Any other index gives an End token.
    Index end() const { return static_cast<Index>(tokens_.size() - 1); }
    const syntax::Token& operator[](Index index) const { return tokens_[std::min(index, end())]; }
    std::string_view text(Index index) const { return (*this)[index].text(source_); }
    std::string_view text(Span span) const;
    bool is(Index index, std::string_view spelling) const { return text(index) == spelling; }
    bool is_word(Index index) const { return (*this)[index].is(syntax::TokenKind::Identifier); }
    /// The neighbours of a token, or 0 across the edge of a directive.
    Index before(Index index) const {
        const syntax::Token& token = (*this)[index];
        const bool edge =
            token.first_on_line && (token.in_directive || (*this)[index - 1].in_directive);
        return edge || token.is(syntax::TokenKind::End) ? 0 : index - 1;
    }
    Index after(Index index) const {
        return index != 0 && before(index + 1) == index ? index + 1 : 0;
    }
    /// The bracket that pairs with the one at `index`, or 0.
    Index partner(Index index) const;

    /// Calls `visit` with each mark that is `wanted`, in order. In a large file their tokens and
    /// text have left the cache, so it fetches them for a batch at a time.
    template <typename Wanted, typename Visit>
    void for_each_mark(Wanted wanted, Visit visit) const {
        std::array<const Mark*, 32> batch{};
        for (auto next = marks_.begin(); next != marks_.end();) {
            std::size_t count = 0;
            for (; next != marks_.end() && count < batch.size(); ++next) {
                batch[count] = &*next;
                count += wanted(*next) ? 1 : 0;
            }
            for (const Mark* mark : std::span(batch.data(), count)) {
                __builtin_prefetch(source_.data() + tokens_[mark->token - 1].offset);
                __builtin_prefetch(source_.data() + tokens_[mark->token + 1].offset);
                __builtin_prefetch(&groups_[mark->group]);
            }
            for (const Mark* mark : std::span(batch.data(), count)) visit(*mark);
        }
    }

    /// The first of `spellings` in `span`, or 0. Looks at no more than kLookLimit tokens.
    Index find(Span span, Texts spellings) const;
    std::span<const Mark> marks_in(Span span) const;
    /// The directive that holds a token, or null.
    const Directive* directive_at(Index index) const;
    /// The innermost braces that are, or are around, `group`; 0 at file scope.
    Index braces_around(Index group) const;
    /// One past the last token of a group; the end of the file if it never closes.
    Index end_of(Index group) const;

    /// The branch of the file's include guard, or 0.
    Index guard() const { return guard_; }
    bool is_conditional(Index branch) const { return branch != 0 && branch != guard_; }

    /// Splits `inside` at the commas outside brackets and template arguments.
    Arguments split(Span inside) const;
    /// The arguments after the function name at `index`, if it is called.
    std::optional<Arguments> call_at(Index index) const;
    /// The `>` or `>>` that closes the template arguments opened at `index`, or 0 if that `<`
    /// looks like a comparison.
    Index template_end(Index index) const;

private:
    friend class OutlineBuilder;

    struct LinkedToken : syntax::Token {
        Index group = 0;  // For a bracket, its group.
    };

    std::string_view source_;
    std::vector<LinkedToken> tokens_;
    std::vector<Group> groups_;
    std::vector<Branch> branches_;
    std::vector<Directive> directives_;
    std::vector<Mark> marks_;
    Index guard_ = 0;
    std::optional<Flaw> flaw_;
};

/// Whether a word can stand before an expression or a type, so is not itself a type.
bool is_leading_keyword(std::string_view word);

}  // namespace freshet::hipify
