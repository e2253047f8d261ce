// Rewrites a source file, and those of its includes that are Brook too.
#pragma once

#include <functional>
#include <memory>

#include "host/declarators.h"
#include "host/guards.h"
#include "host/spans.h"
#include "host/usage.h"
#include "ir/passes.h"

namespace freshet::host {

class Rewriter {
public:
    struct Settings {
        std::string unit;  ///< Makes generated names unique to this source.
        bool in_header = false;
        bool is_whole_program = false;
        bool has_c_linkage = false;
        /// Reads a changed copy of the main file; gives null if that has errors. Unset if the C++
        /// step sees what the main reading saw, so that neither this nor guards are needed.
        std::function<std::unique_ptr<Reading>(const std::string& source)> read_again;
    };

    Rewriter(const Reading& reading, const Usage& usage, Settings settings,
             syntax::Diagnostics& diagnostics);

    /// The main file as C++. Kernel i's image is initialised by the macro `image_macro(unit, i)`.
    std::string rewrite(const Text& main);
    const std::vector<ir::Variants>& kernels() const { return kernels_; }

private:
    struct OtherBranch {
        std::unique_ptr<Reading> reading;
        std::unique_ptr<UnclaimedKernels> unclaimed;
    };

    std::string rewrite_file(const Text& text);
    void rewrite_host_code(const Text& text, const Word* begin, const Word* end,
                           syntax::Edits& edits);
    void rewrite_directive(const Text& text, const Directive& directive, syntax::Edits& edits);
    std::optional<std::string> replace_include(const Text& text, const Directive& directive);
    std::string replace_span(const Text& text, const Span& span);
    std::string replace_kernel(const Text& text, const Span& span, const Reading& reading,
                               const FoundKernel& kernel);
    UnclaimedKernels* read_branch(const Text& text, int branch);
    StreamStyle stream_style() const {
        return {usage_.has_typed_streams, usage_.has_typed_streams || usage_.asks_for_errors};
    }

    const Reading& reading_;
    const Usage& usage_;
    Settings settings_;
    syntax::Diagnostics& diagnostics_;
    const Text* main_ = nullptr;
    UnclaimedKernels unclaimed_;
    Guards guards_;
    std::map<int, OtherBranch> other_branches_;
    std::map<std::pair<uint32_t, std::string>, std::deque<const Inclusion*>> inclusions_;
    std::set<std::string> inlined_;                  ///< File names, without their folders.
    std::set<std::string, std::less<>> in_kernels_;  ///< The names that kernels may use.
    std::vector<ir::Variants> kernels_;
};

std::string image_macro(std::string_view unit, size_t index);

}  // namespace freshet::host
