// What the rules of one translation share, and the rules. translate.cpp shows their order.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "hipify/translate.h"
#include "hipify/variables.h"

namespace freshet::hipify {

/// How much of HIP's runtime a file uses outside any #if.
enum class RuntimeNeed : std::uint8_t { None, HostApi, Everything };

struct Rewriter {
    const Outline& code;
    const NameTable& names;
    const Setting& setting;
    Translation& result;
    std::string_view newline;

    std::vector<bool> is_own;  // For each mark.
    RuntimeNeed runtime_need = RuntimeNeed::None;
    bool uses_cuda = false;  // Anywhere, even under an #if.
    /// Macros that hipBLAS needs defined, each with the first token that needs it.
    std::vector<std::pair<std::string_view, Index>> blas_macros;
    std::set<const Name*> reported;  // Names that are warned about only once.
    std::optional<Variables> known_variables;

    /// Whether nvcc compiles it, and so includes the runtime before its first line.
    bool is_cuda_file() const { return ends_with_any(setting.file_name, {".cu", ".cuh"}); }
    /// Whether a mark, one of `code.marks()`, is a name of the toolkit and not the program's own.
    bool is_toolkit(const Mark& mark) const {
        return mark.name != nullptr && !is_own[&mark - code.marks().data()];
    }
    /// Made on first use: few files need them.
    const Variables& variables();

    /// Where a line may be inserted before a token that is first on its line.
    std::size_t line_start(Index token) const;
    /// Past the line end that follows a token that is last on its line, and past any comment.
    std::size_t line_end(Index token) const;

    void replace(Span span, std::string_view text);
    void replace(Index token, std::string_view text) { replace({token, token + 1}, text); }
    /// Replaces a toolkit name, and counts it as converted.
    void rename(const Mark& mark, std::string_view twin);
    void count(const Name& name);
    /// Erases a token and the blanks after it.
    void drop(Index token);
    void insert_before(Index token, std::string_view text);
    void insert_after(Index token, std::string_view text);
    void wrap(Span span, std::string_view opening, std::string_view closing);

    void need_runtime(const Mark& mark, RuntimeNeed need);
    void warn(Concern concern, Span span, std::string_view subject, std::string message);
    void warn(Concern concern, Index token, std::string message);
};

/// The families that the toolkit declares in this file. Also lists the other includes.
Families survey_includes(Rewriter& rewriter);
/// Renames toolkit headers, drops repeats, and adds the runtime header where the other rules
/// found it needed.
void rewrite_includes(Rewriter& rewriter);

/// Renames a name from the table, or warns that it has no twin.
void rewrite_name(Rewriter& rewriter, const Mark& mark);
/// `cub::`, `thrust::cuda::` and what HIP lacks of cooperative groups.
void rewrite_namespaces(Rewriter& rewriter);

/// Renames a function and, where it is called, adapts the arguments. If they cannot be adapted,
/// leaves the call and warns.
void rewrite_call(Rewriter& rewriter, const Mark& mark);
/// `mark` is a `<<` followed by a `<`.
void rewrite_launch(Rewriter& rewriter, const Mark& mark);

/// Predefined macros: __CUDA_ARCH__, __CUDACC__, versions and calling conventions.
void rewrite_predefined(Rewriter& rewriter, const Mark& mark);
/// Warns about macros that build toolkit names with `##`.
void check_pasting(Rewriter& rewriter);

/// Warns where code takes a warp to have 32 lanes.
void check_warp_width(Rewriter& rewriter);
/// Warns about PTX, device code in strings, and functions that are looked up by name.
void check_embedded_code(Rewriter& rewriter, const Mark& mark);
/// Warns about code that relies on types which differ in HIP.
void check_types(Rewriter& rewriter);
/// `mark` is the word `operator`. Warns about one for float2 or its kin, which HIP defines too,
/// and hides it from AMD's compiler if it is both ambiguous and the same as HIP's.
void check_vector_operator(Rewriter& rewriter, const Mark& mark);

}  // namespace freshet::hipify
