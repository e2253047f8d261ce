// brcc: the command line of BrookGPU's and Brook+'s compilers, for old makefiles.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

#include "cli/report.h"
#include "host/plus_header.h"
#include "host/translate.h"
#include "syntax/diagnostics.h"
#include "syntax/files.h"

namespace freshet::cli {
namespace {

namespace fs = std::filesystem;
using host::Failure;

constexpr std::string_view kUsage = R"(Usage: brcc [OPTIONS] FILE.br
       brcc [OPTIONS] FILE.brh

Translates Brook to C++, as the compilers of BrookGPU and Brook+ did. FILE.br gives FILE.cpp and
FILE.brh gives FILE.hpp. Each also gives Brook+'s FILE.h and FILE_gpu.h, unless a header of your own
has that name. Compile the result with -I PREFIX/include, and link with -L PREFIX/lib -lbrook.

Options:
  -o PREFIX        Write PREFIX.cpp and so on, rather than beside the source
  -D NAME[=VALUE]  Define a macro; -U NAME removes one
  -I DIR, -i DIR   Search DIR for includes; one that is not found is skipped
  -e               Make the host's functions extern "C"
  -x               Treat warnings as errors
  -n               Check the file and write nothing
  --depfile FILE   Write the headers that were read, as a rule for make
  -h, --help       Print this
  --version        Print the version

Accepted and ignored, since the result runs on every device:
  -p TARGET  -f [COMPILER]  -a [ARCH]  -w N  -n l  -pp
  -A -N -S -b -c -d -k -l -r -s -t -v -y
)";

struct Request {
    std::string source;
    std::string prefix;
    std::string depfile;
    host::Options options;
    bool only_checks = false;
    bool only_images = false;  ///< --images, with which libbrook builds its own kernels.
    bool warnings_are_errors = false;
    std::string_view reply;  ///< To print instead of translating.
};

/// The two compilers' flags. No parser library takes these: -a, -f and -n have a value in one
/// compiler and none in the other.
class RequestParser {
public:
    explicit RequestParser(std::span<char*> words) : words_(words) {}

    Request parse() {
        while (!words_.empty()) {
            const std::string word = take();
            if (word == "--help") {
                request_.reply = kUsage;
            } else if (word == "--version") {
                request_.reply = "brcc (Freshet) " FRESHET_VERSION "\n";
            } else if (word == "--depfile") {
                request_.depfile = value_of(word, "");
            } else if (word == "--images") {
                request_.only_images = true;
            } else if (word.size() > 1 && word[0] == '-') {
                if (word != "-pp") parse_letters(word);
            } else if (request_.source.empty()) {
                request_.source = word;
            } else {
                throw Failure(
                    fmt::format("expected one file, not '{}' and '{}'", request_.source, word));
            }
        }
        return request_;
    }

private:
    void parse_letters(const std::string& word) {
        for (size_t i = 1; i < word.size(); i++) {
            const std::string flag = {'-', word[i]};
            const std::string rest = word.substr(i + 1);
            switch (word[i]) {
                case 'o': request_.prefix = value_of(flag, rest); return;
                case 'D':
                case 'U':
                case 'I': return request_.options.flags.push_back(flag + value_of(flag, rest));
                case 'i': return request_.options.flags.push_back("-I" + value_of(flag, rest));
                case 'p':
                case 'w': value_of(flag, rest); return;
                case 'a':
                    if (skip_value(rest, {"x800", "6800", "default"})) return;
                    break;
                case 'f':
                    if (skip_value(rest, {"cgc", "fxc", "default"})) return;
                    break;
                case 'n':
                    if (skip_value(rest, {"l"})) return;
                    request_.only_checks = true;
                    break;
                case 'x': request_.warnings_are_errors = true; break;
                case 'e': request_.options.has_c_linkage = true; break;
                case 'h': request_.reply = kUsage; break;
                default:
                    if (std::string_view("ANSbcdklrstvy").find(word[i]) != std::string::npos) break;
                    throw Failure(fmt::format("unknown option '{}'; see brcc -h", word));
            }
        }
    }

    /// Whether one of `values` follows, in this word or as the next.
    bool skip_value(std::string_view rest, std::initializer_list<std::string_view> values) {
        const std::string_view next = !rest.empty() ? rest : words_.empty() ? "" : words_[0];
        if (std::find(values.begin(), values.end(), next) == values.end()) return false;
        if (rest.empty()) take();
        return true;
    }

    std::string value_of(const std::string& flag, const std::string& rest) {
        if (!rest.empty()) return rest;
        if (words_.empty()) throw Failure(fmt::format("option '{}' needs a value", flag));
        return take();
    }

    std::string take() { return std::exchange(words_, words_.subspan(1))[0]; }

    std::span<char*> words_;
    Request request_;
};

bool is_foreign(const fs::path& header) {
    return fs::exists(header) && !host::is_generated(syntax::read_file(header));
}

/// The default output's name is the likeliest one for the user's own host code, too.
void refuse_to_replace_own_code(const std::string& output) {
    if (!is_foreign(output)) return;
    const std::string text = syntax::read_file(output);
    // The original compilers name themselves in a comment.
    if (text.empty() || text.find("BRCC") != std::string::npos) return;
    throw Failure(
        fmt::format("'{}' was not written by brcc; delete it, or name the output with -o", output));
}

void write_plus_headers(const Request& request, const host::Translation& translation) {
    const fs::path header = request.prefix + ".h";
    if (is_foreign(header)) {
        if (syntax::read_file(header).find("KernelInterface.h") == std::string::npos) return;
        return warn(fmt::format("'{}' is from AMD's brcc; delete it so that brcc can write its own",
                                header.native()));
    }
    if (translation.plus_header.empty() ||
        is_foreign(fs::path(request.source).parent_path() / header.filename())) {
        return;
    }
    syntax::write_file(header, translation.plus_header);
    if (const std::string gpu = request.prefix + "_gpu.h"; !is_foreign(gpu)) {
        syntax::write_file(gpu,
                           fmt::format("{}// Brook+ kept GPU code here. Freshet's is in the .cpp "
                                       "file, but builds expect this one.\n",
                                       host::kGeneratedMark));
    }
}

std::string escape_for_make(const std::string& path) {
    std::string escaped;
    for (const char c : fs::absolute(path).lexically_normal().string()) {
        escaped += c == ' ' || c == '#' ? "\\" : c == '$' ? "$" : "";
        escaped += c;
    }
    return escaped;
}

void write_depfile(const std::string& path, const std::string& target,
                   const std::vector<std::string>& sources) {
    std::string rule = escape_for_make(target) + ":";
    for (const std::string& source : sources) rule += " \\\n  " + escape_for_make(source);
    syntax::write_file(path, rule + "\n");
}

int run_brcc(std::span<char*> words) {
    Request request = RequestParser(words).parse();
    if (!request.reply.empty()) return std::fputs(request.reply.data(), stdout) < 0;
    if (request.source.empty()) throw Failure("no file to translate; see brcc -h");
    const fs::path source = request.source;
    if (source.extension() != ".br" && source.extension() != ".brh") {
        throw Failure(fmt::format("'{}' is neither a .br nor a .brh file", request.source));
    }
    const bool is_named = !request.prefix.empty();
    if (!is_named) request.prefix = fs::path(source).replace_extension();
    const std::string output = request.prefix + (source.extension() == ".br" ? ".cpp" : ".hpp");

    // Makefiles compile the result where it lands, with -I. and no other path.
    const fs::path prefix = request.prefix;
    request.options.plus_header_name = prefix.filename().native() + ".h";
    request.options.flags.push_back("-iquote" + (prefix.parent_path() / ".").native());
    request.options.flags.emplace_back("-iquote.");

    const auto toolchain = host::Toolchain::find();
    syntax::Diagnostics diagnostics;
    if (request.only_images) {
        const auto kernels = compile_kernels(toolchain, source, request.options, diagnostics);
        diagnostics.print();
        if (kernels) syntax::write_file(output, host::define_images(*kernels));
        return kernels ? 0 : 1;
    }
    const auto translation = translate(toolchain, source, request.options, diagnostics);
    diagnostics.print();
    if (!translation || (request.warnings_are_errors && !diagnostics.all().empty())) return 1;
    if (request.only_checks) return 0;
    if (!is_named) refuse_to_replace_own_code(output);
    syntax::write_file(output, translation->text);
    write_plus_headers(request, *translation);
    if (!request.depfile.empty()) write_depfile(request.depfile, output, translation->user_files);
    return 0;
}

}  // namespace
}  // namespace freshet::cli

int main(int argc, char** argv) {
    return freshet::cli::report_failures([&] {
        return freshet::cli::run_brcc({argv + 1, argv + argc});
    });
}
