#include "host/translate.h"

#include <fmt/core.h>

#include <filesystem>
#include <sstream>

#include "cache/cache.h"
#include "host/compounds.h"
#include "host/plus_header.h"
#include "host/rewriter.h"
#include "host/stubs.h"
#include "ir/text.h"
#include "syntax/files.h"

namespace freshet::host {
namespace {

/// Lets through the C habits that a pragma can; `freshet build` passes flags for the rest.
constexpr std::string_view kLenience = R"(#pragma GCC diagnostic ignored "-Wnarrowing"
#pragma GCC diagnostic ignored "-Wwrite-strings"
)";

/// One source file, and how to preprocess it.
class Source {
public:
    Source(const Toolchain& toolchain, const std::string& path, const Options& options)
        : toolchain_(toolchain),
          file_(read_source(path.starts_with('-') ? "./" + path : path)),
          unit_(cache::hash({std::filesystem::weakly_canonical(path).native()}).substr(0, 12)),
          flags_(options.flags + Command{"-D" + plus_header_guard(unit_)}) {
        if (file_.text().size() > kMaxSourceBytes) {
            throw Failure(fmt::format("'{}' is larger than the limit of {} MiB", path,
                                      kMaxSourceBytes >> 20));
        }
    }

    const syntax::SourceFile& file() const { return file_; }
    const std::string& unit() const { return unit_; }

    std::unique_ptr<Reading> read(syntax::Diagnostics& diagnostics) const {
        return std::make_unique<Reading>(preprocess(toolchain_, file_.name(), flags_), diagnostics);
    }

    /// Reads `text` as if it were the file. Null if it has errors.
    std::unique_ptr<Reading> read_instead(const std::string& text) const {
        const Scratch scratch;
        syntax::write_file(scratch / "copy.br", line_directive(1, file_.name()) + text);
        const std::string folder = std::filesystem::path(file_.name()).parent_path() / ".";
        syntax::Diagnostics diagnostics;
        try {
            auto reading = std::make_unique<Reading>(
                preprocess(toolchain_, scratch / "copy.br", Command{"-iquote", folder} + flags_),
                diagnostics);
            return diagnostics.has_errors() ? nullptr : std::move(reading);
        } catch (const Failure&) {
            return nullptr;
        }
    }

private:
    const Toolchain& toolchain_;
    syntax::SourceFile file_;
    std::string unit_;
    Command flags_;
};

/// The initialiser of a KernelImage, with `line_end` between its lines.
std::string image_initialiser(ir::Variants variants, const std::vector<ir::Kernel>& compounds,
                              std::string_view table, std::string_view line_end) {
    variants.insert(variants.end(), compounds.begin(), compounds.end());
    std::string text = "{";
    for (const ir::Kernel& variant : variants) {
        std::istringstream lines(ir::print(variant));
        for (std::string line; std::getline(lines, line);) {
            text += fmt::format("{}    {}", line_end, quote(line + '\n'));
        }
    }
    return fmt::format("{}, {}, nullptr}}", text, table);
}

/// Brook+'s makefiles give a macro to brcc alone, yet host code sees it too.
std::string repeat_definitions(const Command& flags) {
    std::string text;
    for (const std::string& flag : flags) {
        if (!flag.starts_with("-D")) continue;
        const std::string line = flag.substr(2, flag.find_first_of("\r\n") - 2);
        const size_t equals = line.find('=');
        text += fmt::format("#ifndef {}\n#define {} {}\n#endif\n",
                            line.substr(0, line.find_first_of("(=")), line.substr(0, equals),
                            equals == std::string::npos ? "1" : line.substr(equals + 1));
    }
    return text;
}

std::string make_preamble(const Source& source, const Usage& usage, const Options& options,
                          bool in_header) {
    std::string text(kGeneratedMark);
    if (options.has_all_flags && !in_header && !usage.names_std) {
        text += "#define FRESHET_WITHOUT_STD\n";
    }
    if (usage.has_typed_streams) text += "#include <brook/Stream.h>\n";
    text += "#include <brook/brook.hpp>\n#include <brook/detail/generated.hpp>\n";
    text += stub_preamble(in_header);
    if (!in_header)
        text += fmt::format("#define {}\n{}", plus_header_guard(source.unit()), kLenience);
    return text;
}

void list_files(const Reading& reading, const std::string& header_name, Translation& translation) {
    std::set<std::string> seen;
    for (const Inclusion& inclusion : reading.inclusions()) {
        const std::filesystem::path path = inclusion.path;
        if (!seen.insert(path).second || !std::filesystem::exists(path)) continue;
        (inclusion.is_system ? translation.system_files : translation.user_files).push_back(path);
        if (path.filename() == header_name && !is_generated(syntax::read_file(path))) {
            translation.plus_header.clear();
        }
    }
}

}  // namespace

std::optional<Translation> translate(const Toolchain& toolchain, const std::string& path,
                                     const Options& options, syntax::Diagnostics& diagnostics) {
    const Source source(toolchain, path, options);
    const std::unique_ptr<Reading> reading = source.read(diagnostics);
    if (diagnostics.has_errors()) return std::nullopt;
    const Usage usage = find_usage(*reading, diagnostics);

    Rewriter::Settings settings{source.unit(), path.ends_with(".brh"), options.is_whole_program,
                                options.has_c_linkage};
    if (!options.has_all_flags) {
        settings.read_again = [&](const std::string& text) { return source.read_instead(text); };
    }
    Rewriter rewriter(*reading, usage, settings, diagnostics);
    const Text original(source.file().text(), source.file().name());
    const std::string body = rewriter.rewrite(original);
    if (diagnostics.has_errors()) return std::nullopt;

    Translation translation{.text = make_preamble(source, usage, options, settings.in_header),
                            .has_main = usage.has_main,
                            .user_files = {path}};
    if (!rewriter.kernels().empty()) {
        const codegen::cpu::Compounds compounds = choose_compounds(*reading, rewriter.kernels());
        codegen::cpu::Code code = codegen::cpu::emit(rewriter.kernels(), options.cpu, compounds);
        // A kernel's #if may leave its code unused.
        translation.text += fmt::format(
            "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored "
            "\"-Wunused-const-variable\"\n"
            "{}\n#pragma GCC diagnostic pop\n",
            code.text);
        translation.units = std::move(code.units);
        for (size_t i = 0; i < code.tables.size(); i++) {
            translation.text += fmt::format(
                "\n#define {} {}\n", image_macro(source.unit(), i),
                image_initialiser(rewriter.kernels()[i], compounds[i], code.tables[i], " \\\n"));
        }
    }
    if (!options.has_all_flags) translation.text += repeat_definitions(options.flags);
    translation.text += body;

    translation.plus_header =
        make_plus_header(*reading, original.files(), source.unit(), options.plus_header_name);
    list_files(*reading, options.plus_header_name, translation);
    return translation;
}

std::optional<std::vector<ir::Variants>> compile_kernels(const Toolchain& toolchain,
                                                         const std::string& path,
                                                         const Options& options,
                                                         syntax::Diagnostics& diagnostics) {
    const std::unique_ptr<Reading> reading = Source(toolchain, path, options).read(diagnostics);
    if (diagnostics.has_errors()) return std::nullopt;
    std::vector<ir::Variants> kernels;
    for (const brook::KernelDeclaration& kernel : reading->module().kernels) {
        if (kernel.ir) kernels.push_back(ir::optimise(*kernel.ir));
    }
    return kernels;
}

std::string define_images(std::span<const ir::Variants> kernels) {
    const codegen::cpu::Code code = codegen::cpu::emit(kernels);
    std::string text =
        fmt::format("{}#include <brook/detail/kernel.hpp>\n{}\nnamespace freshet::images {{\n",
                    kGeneratedMark, code.text);
    for (size_t i = 0; i < kernels.size(); i++) {
        text += fmt::format("extern const KernelImage {} = {};\n", kernels[i][0].name,
                            image_initialiser(kernels[i], {}, code.tables[i], "\n"));
    }
    return text + "}\n";
}

}  // namespace freshet::host
