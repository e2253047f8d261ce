// Any text must be refused, or give edits and findings that lie inside it.
#include <cstdlib>

#include "hipify/diff.h"
#include "hipify/translate.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace freshet::hipify;
    static const NameTable kNames;
    constexpr std::string_view kFiles[] = {"x.cu", "x.cpp", "x.c", "x.h"};
    const Setting setting{.file_name = kFiles[size % 4], .launch_as_call = size / 4 % 2 == 1};
    const freshet::syntax::SourceFile file("x", std::string(data, data + size));

    const Translation translation = translate(file.text(), kNames, setting);
    if (translation.flaw) return 0;
    for (const Finding& finding : translation.findings) {
        if (finding.offset + finding.length > size) std::abort();
    }
    const std::string result = translation.edits.apply(file.text());
    if (unified_diff(file, translation.edits).empty() && result != file.text()) std::abort();
    translate(result, kNames, setting).edits.apply(result);
    return 0;
}
