#include "hipify/translate.h"

#include <algorithm>

#include "hipify/rewriter.h"

namespace freshet::hipify {
namespace {

std::string_view line_end_of(std::string_view source) {
    return source.substr(0, source.find('\n')).ends_with('\r') ? "\r\n" : "\n";
}

void rewrite_mark(Rewriter& rewriter, const Mark& mark) {
    switch (mark.role) {
        case Role::None:
            if (rewriter.is_toolkit(mark)) {
                rewrite_name(rewriter, mark);
            } else {
                rewriter.result.own_names.insert(mark.name);
            }
            break;
        case Role::Chevrons: rewrite_launch(rewriter, mark); break;
        case Role::DeviceQualifier:
        case Role::HostQualifier:
        case Role::Builtin:
        case Role::Constant:
        case Role::WarpCall: rewriter.need_runtime(mark, RuntimeNeed::Everything); break;
        case Role::ThreadIndex:
        case Role::VectorType:
            // Other programs use these words too.
            if (rewriter.is_cuda_file()) {
                rewriter.need_runtime(mark, RuntimeNeed::Everything);
            } else if (mark.name->cuda == "dim3" &&
                       rewriter.result.included_families.has(Family::Runtime)) {
                rewriter.need_runtime(mark, RuntimeNeed::HostApi);
            }
            break;
        case Role::Architecture:
        case Role::Version:
        case Role::Compiler:
        case Role::Switch:
        case Role::CallingConvention: rewrite_predefined(rewriter, mark); break;
        case Role::Assembly:
        case Role::DeviceText:
        case Role::SymbolLookup: check_embedded_code(rewriter, mark); break;
        default: break;
    }
}

}  // namespace

Translation translate(std::string_view source, const NameTable& names, const Setting& setting) {
    Translation result;
    const Outline code(source, names);
    result.flaw = code.flaw();
    if (result.flaw) return result;

    Rewriter rewriter{code, names, setting, result, line_end_of(source)};
    Ownership ownership = find_own_names(code, survey_includes(rewriter), setting.imported);
    rewriter.is_own = std::move(ownership.is_own);
    result.exported = std::move(ownership.exported);

    code.for_each_mark([](const Mark& mark) { return mark.role < Role::Using; },
                       [&](const Mark& mark) { rewrite_mark(rewriter, mark); });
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
