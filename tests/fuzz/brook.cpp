// Any text must give either diagnostics or IR that verifies.
#include <algorithm>

#include "brook/module.h"
#include "ir/verify.h"
#include "syntax/diagnostics.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    // Without quotes no line marker can name a file for the diagnostics to open.
    std::string text(data, data + size);
    std::replace(text.begin(), text.end(), '"', ' ');
    freshet::syntax::Diagnostics diagnostics;
    for (const auto& kernel : freshet::brook::compile_module(text, diagnostics).kernels) {
        if (kernel.ir) freshet::ir::verify(*kernel.ir, "lowering");
    }
    return 0;
}
