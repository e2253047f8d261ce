// #include lines: renaming them, dropping repeats, and adding the runtime header.

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "hipify/advice.h"
#include "hipify/rewriter.h"

namespace freshet::hipify {
namespace {

constexpr std::string_view kRuntimeHeader = "hip/hip_runtime.h";
constexpr std::string_view kHostApiHeader = "hip/hip_runtime_api.h";

bool is_include(const Outline& code, const Directive& directive) {
    return code[directive.operands.begin].is(syntax::TokenKind::HeaderName) &&
           !directive.operands.empty();
}

std::string_view path_at(const Outline& code, Index token) {
    return code.text(token).substr(1, code[token].length - 2);
}

bool is_quoted(const Outline& code, Index token) { return code.text(token).front() == '"'; }

/// The table's row for a header name, unless the program has a header of its own by that name.
/// A program's copy of CUB or Thrust still counts as the toolkit's.
const Name* toolkit_header(const Rewriter& rewriter, Index token) {
    const std::string_view path = path_at(rewriter.code, token);
    const Name* header = rewriter.names.find(path);
    if (header == nullptr || header->kind != Kind::Header) return nullptr;
    const bool may_be_own = is_quoted(rewriter.code, token) && header->family != Family::Cub &&
                            header->family != Family::Thrust && rewriter.setting.has_own_header;
    return may_be_own && rewriter.setting.has_own_header(path) ? nullptr : header;
}

/// These compile only after the runtime header.
bool relies_on_runtime(const Name& header) {
    return header.hip == kInRuntimeHeader || header.family == Family::Device ||
           is_one_of(header.hip,
                     {"hip/hip_gl_interop.h", "hip/device_functions.h", "hip/channel_descriptor.h",
                      "hip/driver_types.h", "hip/surface_types.h", "hip/hip_texture_types.h",
                      "hiprand/hiprand_kernel.h"});
}

bool brings_half_types(const Name& header) {
    return header.family == Family::Blas || is_one_of(header.cuda, {"cuda_bf16.h", "cuda_fp8.h"});
}

bool is_standard_header(std::string_view path) {
    return !contains(path, ".") || path.starts_with("sys/") ||
           is_one_of(path,
                     {"assert.h", "ctype.h",  "errno.h",   "fcntl.h",  "float.h",  "inttypes.h",
                      "limits.h", "malloc.h", "math.h",    "memory.h", "omp.h",    "pthread.h",
                      "signal.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h", "stdio.h",
                      "stdlib.h", "string.h", "time.h",    "unistd.h", "windows.h"});
}

/// Whether a line may have to come before every header. `#define N 10` need not, and would
/// break the templates in HIP's headers.
bool is_configuration(const Outline& code, const Directive& directive) {
    const std::string_view operand = code.text(directive.operands.begin);
    if (directive.name == "define") {
        const bool flag = directive.operands.size() == 1 && operand.size() > 4;
        return operand.starts_with('_') ||
               (!has_lower_case(operand) && (flag || contains(operand, "_")));
    }
    if (is_include(code, directive)) return contains_any(operand, {"stdafx.h", "\"pch.h\""});
    return directive.name != "pragma" || is_one_of(operand, {"once", "warning", "comment"});
}

/// The first token that the runtime header must precede: it is not configuration, and it is
/// inside no #if but the include guard.
Index end_of_preamble(const Outline& code) {
    Index end = 1;
    Index next = 1;
    int depth = 0;
    const std::vector<Directive>& directives = code.directives();
    const Index guard = code.branch(code.guard()).test;
    for (const Directive& directive : directives) {
        const bool of_guard =
            guard != 0 &&
            (directive.hash == guard || directive.hash == code.branch(code.guard()).tokens.begin);
        if (directive.hash != next || !(of_guard || is_configuration(code, directive))) break;
        if (!of_guard && directive.opens_conditional()) ++depth;
        if (directive.name == "endif" && --depth < 0) break;
        next = directive.operands.end;
        if (depth == 0) end = next;
    }
    // A test of what has been included, such as `#ifdef __HIPCC__`, must come after the header.
    for (const Mark& mark : code.marks_in({1, end})) {
        const Directive* directive = code.directive_at(mark.token);
        if (mark.name == nullptr || !directive->is_test() || directive->hash == guard) continue;
        Index hash = directive->hash;
        for (Index branch = directive->branch; code.is_conditional(branch);
             branch = code.branch(branch).parent) {
            hash = code.branch(branch).test;
        }
        if (code.directive_at(hash)->opens_conditional()) return hash;
    }
    return end;
}

class IncludeRewriter {
public:
    explicit IncludeRewriter(Rewriter& rewriter)
        : rewriter_(rewriter), code_(rewriter.code), preamble_end_(end_of_preamble(code_)) {}

    void rewrite() {
        if (needs_runtime_header()) add_runtime_header();
        code_.for_each_mark([](const Mark& mark) { return mark.role == Role::HeaderName; },
                            [&](const Mark& mark) { rewrite_header(mark); });
        for (const auto& [macro, token] : rewriter_.blas_macros) {
            if (!seen_macros_.insert(macro).second || is_defined(macro)) continue;
            rewriter_.warn(Concern::Arguments, {token, token + 1}, macro,
                           fmt::format("'{}' takes these types in hipBLAS 2 only if {} is defined; "
                                       "compile with -D{}",
                                       code_.text(token), macro, macro));
        }
    }

private:
    /// What the file's own #include lines do for the runtime.
    struct Provision {
        bool anywhere = false;      // It includes the runtime or its host API, perhaps under #if.
        bool in_time = false;       // It includes the runtime, unconditionally and early enough.
        bool is_relied_on = false;  // It unconditionally includes a header that needs the runtime.
        bool has_others = false;    // It includes headers of the program.
    };

    Provision provision() const {
        Provision found;
        bool late = false;
        Index next = preamble_end_;
        for (const Directive& directive : code_.directives()) {
            if (found.in_time) break;
            if (directive.hash >= preamble_end_) {
                const bool harmless =
                    is_include(code_, directive) || is_configuration(code_, directive);
                late = late || (rewriter_.is_cuda_file() && (directive.hash != next || !harmless));
                next = directive.operands.end;
            }
            if (!is_include(code_, directive)) continue;
            const Name* header = toolkit_header(rewriter_, directive.operands.begin);
            const std::string_view path =
                header != nullptr ? header->hip : path_at(code_, directive.operands.begin);
            const bool always = !code_.is_conditional(directive.branch);
            found.anywhere = found.anywhere || path == kRuntimeHeader || path == kHostApiHeader;
            if (path == kRuntimeHeader) {
                // One that is already HIP's stays where its author put it.
                found.in_time = found.in_time || (always && (!late || header == nullptr));
            } else if (header != nullptr && relies_on_runtime(*header)) {
                found.is_relied_on = found.is_relied_on || always;
                late = late || header->hip != kInRuntimeHeader;
            } else if (header == nullptr && !is_standard_header(path) && !path.starts_with("hip")) {
                found.has_others = true;
                late = late || (rewriter_.is_cuda_file() && directive.hash >= preamble_end_);
            }
        }
        return found;
    }

    bool needs_runtime_header() const {
        const Provision provided = provision();
        if (provided.in_time) return false;
        if (provided.is_relied_on) return true;
        if (rewriter_.is_cuda_file()) {
            return rewriter_.uses_cuda || provided.anywhere || provided.has_others ||
                   rewriter_.result.included_families.has(Family::Runtime);
        }
        // Another file may be meant to compile without CUDA too, and must still.
        if (is_defined("__device__") || is_defined("__host__") || is_defined("__global__"))
            return false;
        return rewriter_.runtime_need == RuntimeNeed::Everything
                   ? !includes_conditionally()
                   : rewriter_.runtime_need == RuntimeNeed::HostApi && !provided.anywhere;
    }

    bool includes_conditionally() const {
        return std::any_of(
            code_.directives().begin(), code_.directives().end(), [&](const Directive& directive) {
                return is_include(code_, directive) && code_.is_conditional(directive.branch) &&
                       contains_any(code_.text(directive.operands.begin),
                                    {"cuda_runtime.h", "cuda.h", kRuntimeHeader});
            });
    }

    bool is_defined(std::string_view macro) const {
        return std::any_of(
            code_.directives().begin(), code_.directives().end(), [&](const Directive& directive) {
                return directive.name == "define" && code_.is(directive.operands.begin, macro);
            });
    }

    /// Joins the directives that follow, but keeps away from code and the comment that belongs to
    /// it.
    std::size_t runtime_header_offset() const {
        const std::size_t next_line = rewriter_.line_start(preamble_end_);
        if (code_[preamble_end_].in_directive &&
            preamble_end_ != code_.branch(code_.guard()).tokens.end) {
            return next_line;
        }
        if (preamble_end_ > 1) return rewriter_.line_end(preamble_end_ - 1);
        // Only comments precede: go after the first run of `//` lines or the first block.
        const std::string_view comments = code_.source().substr(0, next_line);
        const std::size_t last_block = comments.rfind("*/");
        const std::size_t blank_line = comments.find(fmt::format("\n{}", rewriter_.newline),
                                                     last_block == comments.npos ? 0 : last_block);
        return blank_line == comments.npos ? next_line : blank_line + 1;
    }

    void add_runtime_header() {
        const std::size_t offset = runtime_header_offset();
        const bool ends_file = offset == code_.source().size() && !code_.source().ends_with('\n');
        rewriter_.result.edits.insert_first(
            offset, fmt::format("{}#include <{}>{}", ends_file ? rewriter_.newline : "",
                                kRuntimeHeader, rewriter_.newline));
        included_[kRuntimeHeader].insert(0);
    }

    void rewrite_header(const Mark& mark) {
        while (directive_->operands.end <= mark.token) ++directive_;
        const Directive& directive = *directive_;
        const bool is_line = directive.operands.begin == mark.token;  // Not __has_include.
        const Name* header = toolkit_header(rewriter_, mark.token);
        if (header == nullptr) {
            if (is_line) is_repeat(path_at(code_, mark.token), directive.branch);
            return;
        }
        if (header->hip == header->cuda) return;
        rewriter_.count(*header);
        if (!header->supported()) return warn_of_header(*header, mark.token, is_line);

        const bool redundant = header->hip == kInRuntimeHeader;
        const std::string_view twin = redundant ? kRuntimeHeader : header->hip;
        if (is_line &&
            ((redundant && is_needless(directive.branch)) || is_repeat(twin, directive.branch)))
            return erase(directive);
        rewriter_.result.edits.replace(code_[mark.token].offset + 1, header->cuda.size(), twin);
        if (header->cuda == "cublas.h" && is_line) {
            rewriter_.warn(Concern::Arguments, {mark.token, mark.token + 1}, header->cuda,
                           "'cublas.h' declares cuBLAS's first interface, which hipBLAS lacks; "
                           "give each call a handle, as cublas_v2.h does");
        }
        if (header->family == Family::Blas && is_line) define_blas_macros(directive);
        if (brings_half_types(*header) && is_line) include_half_types(directive);
    }

    void warn_of_header(const Name& header, Index token, bool is_line) {
        if (!is_line) return;
        rewriter_.warn(Concern::MissingHeader, {token, token + 1}, header.cuda,
                       fmt::format("'{}' has no HIP twin; {}", header.cuda, advice_on(header)));
    }

    /// Whether the same #if branch has included `path` already. If not, notes that now it has.
    bool is_repeat(std::string_view path, Index branch) {
        const Index own_branch = code_.is_conditional(branch) ? branch : 0;
        return !included_[path].insert(own_branch).second;
    }

    /// Whether a header that hip_runtime.h replaces can simply go. Outside any #if, the file then
    /// includes the runtime in any case.
    bool is_needless(Index branch) {
        return !code_.is_conditional(branch) || included_[kRuntimeHeader].count(0) != 0;
    }

    /// Erases the directive, and its line too unless a comment is on it.
    void erase(const Directive& directive) {
        const Index last = directive.operands.end - 1;
        std::size_t begin = code_[directive.hash].offset;
        std::size_t end = code_[last].end();
        const std::size_t line_end = rewriter_.line_end(last);
        if (!contains(code_.source().substr(end, line_end - end), "/")) {
            begin = rewriter_.line_start(directive.hash);
            end = line_end;
        }
        rewriter_.result.edits.erase(begin, end - begin);
    }

    /// HIP's twins of these headers do not bring in `__half`, so a file that relied on that gets
    /// it.
    void include_half_types(const Directive& directive) {
        if (std::exchange(half_is_settled_, true)) return;
        bool is_used = false;
        bool is_included = false;
        for (const Mark& mark : code_.marks()) {
            is_used =
                is_used ||
                (mark.role == Role::HalfType &&
                 (mark.name->cuda != "half" || is_one_of(code_.text(mark.token + 1), {"*", ">"})));
            is_included = is_included || (mark.role == Role::HeaderName &&
                                          contains(code_.text(mark.token), "_fp16.h"));
        }
        if (!is_used || is_included) return;
        rewriter_.result.edits.insert(
            rewriter_.line_start(directive.hash),
            fmt::format("#include <hip/hip_fp16.h>{}", rewriter_.newline));
    }

    void define_blas_macros(const Directive& directive) {
        for (const auto& [macro, token] : rewriter_.blas_macros) {
            if (!seen_macros_.insert(macro).second || is_defined(macro)) continue;
            rewriter_.result.edits.insert(
                rewriter_.line_start(directive.hash),
                fmt::format("#ifndef {0}{1}#define {0}{1}#endif{1}", macro, rewriter_.newline));
        }
    }

    Rewriter& rewriter_;
    const Outline& code_;
    Index preamble_end_;
    const Directive* directive_ = code_.directives().data();  // That of the latest header name.
    std::unordered_map<std::string_view, std::set<Index>, NameHash>
        included_;  // In which branches.
    std::set<std::string_view> seen_macros_;
    bool half_is_settled_ = false;
};

/// The libraries' headers bring in the runtime's types, and most of them complex numbers too.
void add_with_dependencies(Families& families, Family family) {
    families.add(family);
    families.add(Family::Runtime);
    if (family >= Family::Blas && family <= Family::Fft) families.add(Family::Complex);
    if (family == Family::Blas || family == Family::Solver) families.add(Family::Half);
}

}  // namespace

Families survey_includes(Rewriter& rewriter) {
    const Outline& code = rewriter.code;
    std::unordered_set<std::string_view, NameHash> seen;
    const auto is_wanted = [](const Mark& mark) { return mark.role == Role::HeaderName; };
    code.for_each_mark(is_wanted, [&](const Mark& mark) {
        const Index token = mark.token;
        if (code[token - 1].is('(') || !seen.insert(code.text(token)).second) return;
        if (const Name* header = toolkit_header(rewriter, token)) {
            add_with_dependencies(rewriter.result.included_families, header->family);
        } else {
            rewriter.result.includes.push_back(
                {std::string(path_at(code, token)), is_quoted(code, token)});
        }
    });
    Families visible = rewriter.result.included_families;
    if (rewriter.is_cuda_file()) visible.add(Family::Runtime);
    return visible;
}

void rewrite_includes(Rewriter& rewriter) { IncludeRewriter(rewriter).rewrite(); }

}  // namespace freshet::hipify
