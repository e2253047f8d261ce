// Predefined macros, and names that a program's macros paste together.

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "hipify/rewriter.h"

namespace freshet::hipify {
namespace {

/// The `defined` or the directive's name before a macro that is only tested for existence, or 0.
Index existence_test(const Outline& code, Index token) {
    const Index at = token - (code[token - 1].is('(') ? 2 : 1);
    const bool tested =
        is_one_of(code.text(at), {"defined", "ifdef", "ifndef", "elifdef", "elifndef"});
    return tested && code[token].in_directive ? at : 0;
}

/// `#if __CUDA_ARCH__` and `__CUDA_ARCH__ > 0` only ask whether this is device code.
bool is_truth_test(const Outline& code, Index token) {
    const Index next = code.after(token);
    if (is_one_of(code.text(next), {">", "!=", "=="})) return code.is(next + 1, "0");
    return code[token].in_directive && is_one_of(code.text(next), {"", ")", "&&", "||"}) &&
           is_one_of(code.text(token - 1), {"if", "elif", "!", "(", "&&", "||"}) &&
           !(code[token - 1].is('(') && code.is_word(token - 2) &&
             !is_one_of(code.text(token - 2), {"if", "elif"}));
}

bool is_numeric_use(const Outline& code, const Mark& mark) {
    if (existence_test(code, mark.token) != 0) return false;
    return mark.role != Role::Architecture || !is_truth_test(code, mark.token);
}

/// On AMD a numeric test reads 0. Beside one, `defined(X)` may become true only where that cannot
/// change the outcome, as in `defined(X) && X >= 700`. In `!defined(X) || X >= 600` it would
/// select the code for the oldest GPUs.
bool can_rewrite_existence(const Outline& code, const Mark& mark) {
    const Directive* directive = code.directive_at(mark.token);
    if (directive == nullptr) return true;
    const Index test = existence_test(code, mark.token);
    const auto marks = code.marks_in(directive->operands);
    return std::all_of(marks.begin(), marks.end(), [&](const Mark& other) {
        if (other.name != mark.name || !is_numeric_use(code, other)) return true;
        return is_one_of(code.text(other.token + 1), {">=", ">", "=="}) &&
               !code[test - 1].is('!') && code.find(directive->operands, {"||"}) == 0;
    });
}

/// A condition that already asks about HIP was written with both in mind.
bool knows_of_hip(const Outline& code, Index token) {
    const Directive* directive = code.directive_at(token);
    return directive != nullptr && directive->is_test() &&
           code.find(directive->operands, {"__HIPCC__", "__HIP__", "__HIP_PLATFORM_AMD__",
                                           "__HIP_PLATFORM_NVIDIA__"}) != 0;
}

void rewrite_version(Rewriter& rewriter, const Mark& mark) {
    const Outline& code = rewriter.code;
    const std::string_view macro = mark.name->cuda;
    const bool is_architecture = mark.role == Role::Architecture;
    if (is_numeric_use(code, mark)) {
        rewriter.warn(Concern::VersionTest, mark.token,
                      fmt::format("'{}' is undefined on AMD, so {}; test {} instead", macro,
                                  code[mark.token].in_directive ? "#if reads it as 0"
                                                                : "this does not compile",
                                  is_architecture ? "a __HIP_ARCH_HAS_* feature or __gfx*__ macro"
                                                  : "HIP_VERSION or __HIP_PLATFORM_AMD__"));
    } else if (can_rewrite_existence(code, mark) && (is_architecture || macro[0] != '_')) {
        rewriter.replace(mark.token, is_architecture ? "__HIP_DEVICE_COMPILE__" : "HIP_VERSION");
        rewriter.uses_cuda = true;
    }
}

void rewrite_compiler(Rewriter& rewriter, const Mark& mark) {
    if (mark.name->cuda == "__NVCC__") {
        rewriter.warn(Concern::VersionTest, mark.token,
                      "'__NVCC__' is undefined on AMD; if this asks for any GPU compiler, test "
                      "__HIPCC__");
    } else {
        rewriter.replace(mark.token,
                         mark.name->cuda == "__CUDACC__" ? "__HIPCC__" : "__HIPCC_RTC__");
        rewriter.uses_cuda = true;
    }
}

/// A run of `a ## b ## c` in a macro that starts as toolkit names do.
struct Paste {
    Span pieces;
    std::vector<std::string_view> parameters;
    bool is_used = false;
    bool builds_toolkit_name = false;
};

std::vector<std::string_view> macro_parameters(const Outline& code, Index name) {
    std::vector<std::string_view> parameters;
    if (code[name + 1].offset != code[name].end()) return parameters;
    if (const auto list = code.call_at(name)) {
        for (const Span parameter : list->spans) parameters.push_back(code.text(parameter));
    }
    return parameters;
}

bool opens_toolkit_name(std::string_view piece) {
    if (piece == "cu" || piece == "CU" || piece == "make_cu") return true;
    return starts_with_any(piece, {"cuda", "CUDA", "CU_", "cublas", "CUBLAS", "cusparse",
                                   "CUSPARSE", "cusolver", "CUSOLVER", "curand", "CURAND", "cufft",
                                   "CUFFT", "nvrtc", "NVRTC", "cudnn", "CUDNN", "make_cu"}) ||
           (piece.size() > 2 && piece.starts_with("cu") && !has_lower_case(piece.substr(2, 1)));
}

/// Tries a paste on one use of its macro.
void try_use(const Rewriter& rewriter, Paste& paste, const Arguments& arguments) {
    std::string built;
    for (Index at = paste.pieces.begin; at < paste.pieces.end; at += 2) {
        const std::string_view piece = rewriter.code.text(at);
        const std::size_t position =
            std::find(paste.parameters.begin(), paste.parameters.end(), piece) -
            paste.parameters.begin();
        const bool is_parameter = position < std::min(paste.parameters.size(), arguments.size());
        built +=
            is_parameter ? rewriter.code.text(arguments[position]).substr(0, kLookLimit) : piece;
    }
    const Name* name = rewriter.names.find(built);
    paste.is_used = true;
    paste.builds_toolkit_name =
        paste.builds_toolkit_name || (name != nullptr && name->is_declared());
}

/// The pastes that may build toolkit names, by the name of their macro.
std::unordered_multimap<std::string_view, Paste> find_pastes(const Outline& code) {
    std::unordered_multimap<std::string_view, Paste> pastes;
    for (const Mark& mark : code.marks()) {
        const Index first = mark.token - 1;
        if (mark.role != Role::Paste || code.is(first - 1, "##") || !code[first].in_directive ||
            !opens_toolkit_name(code.text(first))) {
            continue;
        }
        const Index macro = code.directive_at(first)->operands.begin;
        Paste paste{{first, first + 1}, macro_parameters(code, macro)};
        while (code.is(paste.pieces.end, "##")) paste.pieces.end += 2;
        if (std::count(paste.parameters.begin(), paste.parameters.end(), code.text(first)) == 0) {
            pastes.emplace(code.text(macro), std::move(paste));
        }
    }
    return pastes;
}

}  // namespace

void rewrite_predefined(Rewriter& rewriter, const Mark& mark) {
    const Outline& code = rewriter.code;
    if (mark.role == Role::Switch) {
        std::string twin(mark.name->cuda);
        return rewriter.replace(mark.token, twin.replace(twin.find("CUDA"), 4, "HIP"));
    }
    if (is_one_of(code.text(code.before(mark.token)), {"define", "undef"})) return;
    if (mark.role == Role::CallingConvention) {
        if (existence_test(code, mark.token) == 0) rewriter.drop(mark.token);
    } else if (knows_of_hip(code, mark.token)) {
        return;
    } else if (mark.role == Role::Compiler) {
        rewrite_compiler(rewriter, mark);
    } else {
        rewrite_version(rewriter, mark);
    }
}

void check_pasting(Rewriter& rewriter) {
    const Outline& code = rewriter.code;
    auto pastes = find_pastes(code);
    if (pastes.empty()) return;
    // Uses in this file show whether the pasted names are the toolkit's or the program's own.
    for (Index at = 1; at < code.end(); ++at) {
        if (!code[at + 1].is('(') || code[at].in_directive) continue;
        auto [paste, last] = pastes.equal_range(code.text(at));
        const auto arguments = paste == last ? std::nullopt : code.call_at(at);
        for (Index tries = 0; arguments && paste != last && tries < kLookLimit; ++paste, ++tries) {
            try_use(rewriter, paste->second, *arguments);
        }
    }
    std::unordered_map<std::string_view, bool> opens_a_name;
    for (const auto& [macro, paste] : pastes) {
        if (paste.is_used && !paste.builds_toolkit_name) continue;
        const std::string_view first = code.text(paste.pieces.begin);
        const auto [known, is_new] = opens_a_name.emplace(first, false);
        if (is_new) {
            known->second = std::any_of(
                rewriter.names.all().begin(), rewriter.names.all().end(), [&](const Name& name) {
                    return name.is_declared() && name.cuda.starts_with(first);
                });
        }
        if (!known->second) continue;
        rewriter.warn(Concern::PastedName, paste.pieces, macro,
                      fmt::format("'{}' builds a CUDA name with '{}##', which cannot be translated "
                                  "here; make it build HIP's names",
                                  macro, first));
    }
}

}  // namespace freshet::hipify
