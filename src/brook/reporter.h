// Messages about tokens, placed where the user wrote them.
#pragma once

#include <map>
#include <span>
#include <string>

#include "brook/tokens.h"
#include "syntax/diagnostics.h"

namespace freshet::brook {

class Reporter {
public:
    Reporter(const Tokens& tokens, syntax::Diagnostics& diagnostics)
        : tokens_(tokens), diagnostics_(diagnostics) {}

    void error(const Token* at, std::string message);
    /// Points just past `before`, where something is missing.
    void error_after(const Token* before, std::string message);
    void warning(const Token* at, std::string message);
    void note(const Token* at, std::string message);

    size_t errors() const { return errors_; }
    /// Whether further errors would go unseen.
    bool full() const { return diagnostics_.full(); }

private:
    syntax::Location locate(const Token* at);
    std::string_view original_line(const Token* at);

    const Tokens& tokens_;
    syntax::Diagnostics& diagnostics_;
    std::map<uint32_t, syntax::SourceFile> originals_;
    size_t errors_ = 0;
    size_t warnings_ = 0;
};

/// "; did you mean 'x'?" for the candidate that `name` is most likely a slip for; else empty.
std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace freshet::brook
