#include "hipify/toolkit.h"

#include <filesystem>

#include "hipify/text.h"
#include "syntax/files.h"
#include "syntax/lexer.h"

namespace freshet::hipify {
namespace {

/// A toolkit's folder may hold other software too, as /usr/include does.
bool has_toolkit_prefix(std::string_view name) {
    const bool driver_style =
        name.size() > 3 && (name.starts_with("cu") || name.starts_with("CU")) &&
        has_lower_case(name.substr(0, 1)) != has_lower_case(name.substr(2, 1));
    return (driver_style && name[2] != '_' && has_lower_case(name)) ||
           starts_with_any(
               name,
               {"cuda",     "CUDA",     "CU_",    "cublas", "CUBLAS",   "cusparse", "CUSPARSE",
                "cusolver", "CUSOLVER", "curand", "CURAND", "cufft",    "CUFFT",    "cudnn",
                "CUDNN",    "cupti",    "CUPTI",  "cufile", "cutensor", "CUTENSOR", "npp",
                "Npp",      "NPP_",     "nvrtc",  "NVRTC",  "nvjpeg",   "NVJPEG",   "nvml",
                "NVML",     "nvtx",     "NVTX",   "nvJit",  "nvFatbin"});
}

/// Takes macros, enumerators, and what is declared outside any parentheses, struct or body.
void learn_names(std::string_view text, NameTable& names) {
    syntax::Lexer lexer(text);
    std::string nesting;  // A character for each open bracket; 'e' for an enum's.
    std::string_view previous;
    bool in_enum_head = false;
    for (syntax::Token token = lexer.next(); !token.is(syntax::TokenKind::End);
         token = lexer.next()) {
        const std::string_view word = token.text(text);
        if (token.is(syntax::TokenKind::Identifier)) {
            const bool declared =
                token.in_directive ? previous == "define" : nesting.empty() || nesting == "e";
            if (declared && has_toolkit_prefix(word) && previous != "namespace" &&
                syntax::Lexer(lexer).next().text(text) != "::") {
                names.add_unsupported(word, token.in_directive ? Kind::Macro : Kind::Function);
            }
            in_enum_head = in_enum_head || word == "enum";
        } else if (token.in_directive) {
            // Its brackets are no part of the code's.
        } else if (token.is('(') || (token.is('{') && previous != "\"C\"")) {
            nesting += token.is('{') && in_enum_head ? 'e' : token.single;
            in_enum_head = false;
        } else if ((token.is(')') || token.is('}')) && !nesting.empty()) {
            nesting.pop_back();
        } else if (token.is(';')) {
            in_enum_head = false;
        }
        previous = word;
    }
}

}  // namespace

bool learn_toolkit(const std::string& cuda_path, NameTable& names) {
    bool found = false;
    for (const char* below : {"/include", ""}) {
        std::error_code error;
        for (std::filesystem::directory_iterator entry(cuda_path + below, error), end;
             !error && entry != end; entry.increment(error)) {
            const std::string name = entry->path().filename();
            if (!name.ends_with(".h") ||
                !(has_toolkit_prefix(name) || names.find(name) != nullptr)) {
                continue;
            }
            try {
                names.add_unsupported(name, Kind::Header);
                learn_names(syntax::read_file(entry->path()), names);
                found = true;
            } catch (const syntax::FileError&) {
                // A dangling link in the toolkit is not the user's concern.
            }
        }
    }
    return found;
}

}  // namespace freshet::hipify
