// freshet emit: generated code, for reading.
#include <fmt/core.h>

#include "cli/commands.h"
#include "codegen/gpu/emit.h"
#include "ir/text.h"
#include "syntax/diagnostics.h"

namespace freshet::cli {
namespace {

std::string print_kernels(const std::string& target, std::span<const ir::Variants> kernels) {
    if (target != "ir") {
        using codegen::gpu::Dialect;
        std::vector<ir::Kernel> fastest;
        for (const ir::Variants& variants : kernels) fastest.push_back(variants.back());
        return codegen::gpu::emit(fastest, target == "cuda"  ? Dialect::Cuda
                                           : target == "hip" ? Dialect::Hip
                                                             : Dialect::OpenCl);
    }
    std::string text;
    for (const ir::Variants& variants : kernels) {
        for (const ir::Kernel& variant : variants) text += ir::print(variant) + "\n";
    }
    return text;
}

}  // namespace

int emit(const std::string& target, const std::string& file, const host::Command& flags) {
    const auto toolchain = host::Toolchain::find();
    const host::Options options{.flags = flags};
    syntax::Diagnostics diagnostics;
    std::string text;
    if (target == "cpp") {
        if (const auto translation = translate(toolchain, file, options, diagnostics)) {
            text = translation->text;
        }
    } else if (const auto kernels = compile_kernels(toolchain, file, options, diagnostics)) {
        text = print_kernels(target, *kernels);
    }
    diagnostics.print();
    fmt::print("{}", text);
    if (std::fflush(stdout) != 0) throw host::Failure("cannot write to standard output");
    return diagnostics.has_errors() ? 1 : 0;
}

}  // namespace freshet::cli
