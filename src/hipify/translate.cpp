#include "hipify/translate.h"

#include <algorithm>

#include "hipify/rewriter.h"

namespace freshet::hipify {
namespace {

void rewrite_word(Rewriter& rewriter, const Mark& mark) {
    switch (mark.name->role) {
        case Role::None: rewrite_name(rewriter, mark); break;
        case Role::DeviceQualifier:
        case Role::HostQualifier:
        case Role::Builtin:
        case Role::WarpCall: rewriter.need_runtime(mark, RuntimeNeed::Everything); break;
        case Role::ThreadIndex:
        case Role::VectorType:
            // Other programs use these words too.
            if (rewriter.is_cuda_file()) rewriter.need_runtime(mark, RuntimeNeed::Everything);
            break;
        case Role::Architecture:
        case Role::Version:
        case Role::Compiler:
        case Role::CallingConvention: rewrite_predefined(rewriter, mark); break;
        case Role::Assembly:
        case Role::SymbolLookup: check_embedded_code(rewriter, mark); break;
        default: break;
    }
}

void rewrite_marks(Rewriter& rewriter) {
    const Outline& code = rewriter.code;
    for (const Mark& mark : code.marks()) {
        if (rewriter.is_toolkit(mark)) {
            rewrite_word(rewriter, mark);
        } else if (mark.name != nullptr) {
            rewriter.result.own_names.insert(mark.name);
        } else if (code[mark.token].is(syntax::TokenKind::String)) {
            check_embedded_code(rewriter, mark);
        } else if (code.is(mark.token, "<<")) {
            rewrite_launch(rewriter, mark);
        }
    }
}

}  // namespace

Translation translate(std::string_view source, const NameTable& names, const Setting& setting) {
    Translation result;
    const Outline code(source, names);
    result.flaw = code.flaw();
    if (result.flaw) return result;

    Rewriter rewriter{code, names, setting, result};
    Ownership ownership = find_own_names(code, survey_includes(rewriter), setting.imported);
    rewriter.is_own = std::move(ownership.is_own);
    result.exported = std::move(ownership.exported);

    rewrite_marks(rewriter);
    rewrite_namespaces(rewriter);
    check_pasting(rewriter);
    check_warp_width(rewriter);
    rewrite_includes(rewriter);
    check_types(rewriter);

    std::stable_sort(result.findings.begin(), result.findings.end(),
                     [](const Finding& a, const Finding& b) { return a.offset < b.offset; });
    return result;
}

}  // namespace freshet::hipify
