#include "host/usage.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/stubs.h"
#include "syntax/diagnostics.h"

namespace freshet::host {
namespace {

class UsageFinder {
public:
    UsageFinder(const Reading& reading, syntax::Diagnostics& diagnostics)
        : reading_(reading), diagnostics_(diagnostics) {
        for (const FoundKernel& kernel : reading.kernels()) {
            kernels_[kernel.declaration->name].declaration = kernel.declaration;
        }
    }

    Usage find() {
        auto next_kernel = reading_.kernels().begin();
        for (const Word* word = reading_.text().begin(); !word->is_end(); word++) {
            if (next_kernel != reading_.kernels().end() && word == next_kernel->begin) {
                word = next_kernel++->end - 1;
            } else if (word->is_name()) {
                visit(word);
            }
        }
        for (const Inclusion& inclusion : reading_.inclusions()) {
            usage_.has_typed_streams |= inclusion.path.ends_with("/brook/Stream.h");
        }
        for (const auto& [name, kernel] : kernels_) {
            usage_.kernels[std::string(name)] = kernel.usage;
            if (kernel.has_namesake || !reading_.missing_includes().empty()) continue;
            for (const Word* call : kernel.calls) check_call(*kernel.declaration, call);
        }
        return usage_;
    }

private:
    struct Kernel {
        const brook::KernelDeclaration* declaration = nullptr;
        KernelUsage usage;
        std::vector<const Word*> calls;
        bool has_namesake = false;  ///< Something else may have its name.
    };

    void visit(const Word* word) {
        const bool is_member = is_any_of(word[-1], ". ->");
        if (const auto found = kernels_.find(word->text); found != kernels_.end() && !is_member) {
            visit_kernel_name(found->second, word);
        }
        if (word->in_system_header) return;
        usage_.has_main |= word->is("main") && word[1].is("(");
        usage_.names_std |= word->is("std");
        usage_.has_typed_streams |=
            word->is("Stream") && word[1].is("<") && !declares_stream_class_;
        declares_stream_class_ |= word->is("Stream") && is_any_of(word[-1], "class struct");
        if (word[1].is("<") && word[-1].is_name()) streams_.insert(word->text);
        if (word[1].is("<") && word[-1].is(",")) streams_.insert(word->text);
        usage_.asks_for_errors |=
            is_member && is_any_of(*word, "error errorLog") && streams_.contains(word[-2].text);
    }

    static void visit_kernel_name(Kernel& kernel, const Word* word) {
        const bool follows_type = (word[-1].is_name() && !is_any_of(word[-1], "return else do")) ||
                                  is_any_of(word[-1], "* & > ::");
        kernel.has_namesake |= follows_type || word->in_system_header || !word[1].is("(");
        if (word->in_system_header) return;
        kernel.usage.is_named = true;
        if (!word[1].is("(")) {
            kernel.usage.is_taken_as_value |= !word[1].is(".");
        } else if (!follows_type) {
            kernel.calls.push_back(word);
        } else if (word[-1].is("void")) {
            kernel.usage.is_declared_by_value |= declares_by_value(*kernel.declaration, word + 1);
        }
    }

    static bool declares_by_value(const brook::KernelDeclaration& kernel, const Word* open) {
        const std::vector<WordRange> parameters = split_arguments(open);
        if (parameters.size() != kernel.parameters.size() || !after_brackets(open)->is(";")) {
            return false;
        }
        for (size_t i = 0; i < parameters.size(); i++) {
            if (kernel.parameters[i].kind != ir::ParamKind::Constant) continue;
            return std::none_of(parameters[i].begin, parameters[i].end,
                                [](const Word& word) { return word.is("&"); });
        }
        return false;
    }

    void check_call(const brook::KernelDeclaration& kernel, const Word* name) {
        if (!is_callable(kernel)) {
            return report(
                kernel, name,
                fmt::format("kernel '{}' {}, so only other kernels can call it", kernel.name,
                            kernel.returns_value ? "returns a value" : "has no output"));
        }
        // The commas of a template's arguments would be miscounted.
        if (std::any_of(name, after_brackets(name + 1), [](auto& w) { return w.is("<"); })) return;
        const std::vector<WordRange> arguments = split_arguments(name + 1);
        if (arguments.size() != kernel.parameters.size()) {
            return report(kernel, name,
                          fmt::format("kernel '{}' takes {} arguments, but this call passes {}",
                                      kernel.name, kernel.parameters.size(), arguments.size()));
        }
        for (size_t i = 0; i < arguments.size(); i++) {
            const brook::Parameter& parameter = kernel.parameters[i];
            if (parameter.kind != ir::ParamKind::Constant &&
                arguments[i].begin->kind == syntax::TokenKind::Number &&
                arguments[i].end == arguments[i].begin + 1) {
                report(kernel, arguments[i].begin,
                       fmt::format("'{}' of kernel '{}' needs a stream, not the number {}",
                                   parameter.name, kernel.name, arguments[i].begin->text));
            }
        }
    }

    void report(const brook::KernelDeclaration& kernel, const Word* word, std::string message) {
        diagnostics_.error({reading_.text().file_of(*word), word->line, word->column,
                            static_cast<uint32_t>(word->text.size())},
                           std::move(message));
        diagnostics_.note({kernel.file, kernel.first_line}, "the kernel is declared here");
    }

    const Reading& reading_;
    syntax::Diagnostics& diagnostics_;
    std::map<std::string_view, Kernel> kernels_;
    std::set<std::string_view> streams_;  ///< Names that look declared as streams.
    bool declares_stream_class_ = false;
    Usage usage_;
};

}  // namespace

Usage find_usage(const Reading& reading, syntax::Diagnostics& diagnostics) {
    return UsageFinder(reading, diagnostics).find();
}

}  // namespace freshet::host
