#include "hipify/rewriter.h"

#include <algorithm>

namespace freshet::hipify {

std::size_t Rewriter::line_start(Index token) const {
    const std::string_view before = code.source().substr(0, code[token].offset);
    const std::size_t start = before.find_last_not_of(" \t") + 1;
    return start == 0 || before[start - 1] == '\n' ? start : before.size();
}

std::size_t Rewriter::line_end(Index token) const {
    const std::string_view gap = code.source().substr(0, code[token + 1].offset);
    bool in_line_comment = false;
    for (std::size_t at = code[token].end(); at < gap.size(); ++at) {
        const std::string_view rest = gap.substr(at);
        if (rest[0] == '\n') return at + 1;
        if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
            at += rest.find('\n');
        } else if (rest.starts_with("//")) {
            in_line_comment = true;
        } else if (rest.starts_with("/*") && !in_line_comment) {
            at += std::min(rest.find("*/", 2), rest.size()) + 1;
        }
    }
    return gap.size();
}

const Variables& Rewriter::variables() {
    if (!known_variables) known_variables.emplace(code);
    return *known_variables;
}

void Rewriter::replace(Span span, std::string_view text) {
    result.edits.replace(code[span.begin].offset, code.text(span).size(), text);
}

void Rewriter::rename(const Mark& mark, std::string_view twin) {
    replace(mark.token, twin);
    count(*mark.name);
}

void Rewriter::count(const Name& name) {
    Uses& uses = result.uses[&name];
    ++(name.supported() ? uses.converted : uses.left);
}

void Rewriter::drop(Index token) {
    const std::size_t next = code.source().find_first_not_of(" \t", code[token].end());
    result.edits.erase(code[token].offset,
                       std::min(next, code.source().size()) - code[token].offset);
}

void Rewriter::insert_before(Index token, std::string_view text) {
    result.edits.insert(code[token].offset, text);
}

void Rewriter::insert_after(Index token, std::string_view text) {
    result.edits.insert(code[token].end(), text);
}

void Rewriter::wrap(Span span, std::string_view opening, std::string_view closing) {
    insert_before(span.begin, opening);
    insert_after(span.end - 1, closing);
}

void Rewriter::need_runtime(const Mark& mark, RuntimeNeed need) {
    uses_cuda = true;
    if (!code.is_conditional(mark.branch)) runtime_need = std::max(runtime_need, need);
}

void Rewriter::warn(Concern concern, Span span, std::string_view subject, std::string message) {
    result.findings.push_back({concern, code[span.begin].offset,
                               static_cast<std::uint32_t>(code.text(span).size()),
                               std::string(subject), std::move(message)});
}

void Rewriter::warn(Concern concern, Index token, std::string message) {
    warn(concern, {token, token + 1}, code.text(token), std::move(message));
}

}  // namespace freshet::hipify
