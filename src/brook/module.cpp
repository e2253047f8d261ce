#include "brook/module.h"

#include "brook/lowering.h"
#include "brook/parser.h"
#include "brook/summarise.h"

namespace freshet::brook {

Module compile_module(std::string_view preprocessed, syntax::Diagnostics& diagnostics) {
    const Tokens tokens = read_tokens(preprocessed);
    Reporter reporter(tokens, diagnostics);
    Program program;
    Module module;
    Parser(tokens, reporter, program, module).parse_file();
    if (!reporter.full()) summarise(program, reporter);
    if (reporter.errors() > 0 || reporter.full()) return module;
    for (const Function& kernel : program.functions) {
        if (!is_entry_point(kernel)) continue;
        KernelDeclaration& declaration = module.kernels[kernel.declaration];
        declaration.ir = lower(kernel, declaration.file);
    }
    return module;
}

}  // namespace freshet::brook
