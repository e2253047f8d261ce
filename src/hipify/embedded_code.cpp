// CUDA that hides in string literals, which are never changed.

#include <fmt/core.h>

#include "hipify/rewriter.h"

namespace freshet::hipify {
namespace {

bool looks_like_ptx(std::string_view text) {
    return contains_any(text, {".b16", ".b32", ".b64", ".u16", ".u32", ".u64", ".s32", ".s64",
                               ".f16", ".f32", ".f64", ".pred", ".sync", "membar.", "cp.async",
                               "trap;", "exit;", "fence.", "prefetch."}) &&
           !contains_any(text, {"{d0", " q0", " d0", " s0"});  // Arm's have such suffixes too.
}

void check_assembly(Rewriter& rewriter, const Mark& mark) {
    const Outline& code = rewriter.code;
    const Index open = code.find({mark.token, mark.token + 4}, {"("});
    if (open == 0 || code.partner(open) == 0) return;
    const Index colon = code.find({open, code.partner(open)}, {":", "::"});
    const std::string_view text =
        code.text({open + 1, colon != 0 ? colon : code.partner(open)}).substr(0, 4096);
    const bool for_amd = starts_with_any(text, {"\"s_", "\"v_", "\"ds_", "\"buffer_", "\"global_"});
    const bool on_device = code.group(mark.group).on_device && text.size() > 2;
    if (for_amd || !(on_device || looks_like_ptx(text))) return;
    rewriter.warn(Concern::InlinePtx, mark.token,
                  fmt::format("'{}' holds inline PTX, which an AMD GPU cannot run; use C++ or a "
                              "builtin, and keep this under #ifdef __HIP_PLATFORM_NVIDIA__",
                              mark.name->cuda));
}

void check_lookup(Rewriter& rewriter, const Mark& mark) {
    const auto arguments = rewriter.code.call_at(mark.token);
    if (!arguments || arguments->size() != 2) return;
    const Span symbol = (*arguments)[1];
    const std::string_view text = rewriter.code.text(symbol);
    if (text.size() < 2 || text.front() != '"') return;
    const Name* name = rewriter.names.find(text.substr(1, text.size() - 2));
    if (name == nullptr || name->kind != Kind::Function || !name->renamed()) return;
    rewriter.warn(Concern::DeviceImage, symbol, name->cuda,
                  fmt::format("'{}' is looked up by name; open HIP's library and look up '{}'",
                              name->cuda, name->hip));
}

void check_string(Rewriter& rewriter, Index token) {
    const std::string_view text = rewriter.code.text(token);
    if (contains(text, ".target sm_")) {
        rewriter.warn(
            Concern::DeviceImage, {token, token + 1}, "PTX text",
            "this string holds PTX, which an AMD GPU cannot run; write the kernel in HIP");
    } else if (contains_any(text, {"__global__ void", "void __global__"})) {
        rewriter.warn(Concern::DeviceImage, {token, token + 1}, "kernel text",
                      "this string holds kernel text, which is not translated; port it for hipRTC");
    }
}

}  // namespace

void check_embedded_code(Rewriter& rewriter, const Mark& mark) {
    if (mark.role == Role::DeviceText) {
        check_string(rewriter, mark.token);
    } else if (mark.role == Role::Assembly) {
        check_assembly(rewriter, mark);
    } else {
        check_lookup(rewriter, mark);
    }
}

}  // namespace freshet::hipify
