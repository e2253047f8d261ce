// What the preprocessor and the kernel compiler make of one source file.
#pragma once

#include <map>
#include <set>

#include "brook/module.h"
#include "host/preprocess.h"
#include "host/text.h"

namespace freshet::host {

/// A kernel's prototype or definition, with its words in the preprocessed text.
struct FoundKernel {
    const brook::KernelDeclaration* declaration;
    const Word* begin;
    const Word* end;

    bool is_static() const;
};

struct FoundType {
    const brook::TypeName* type;
    const Word* begin;
    const Word* end;
};

/// An #include that took effect.
struct Inclusion {
    const Directive* directive;
    std::string path;  ///< Empty if a guard or `#pragma once` made it needless.
    bool is_system = false;
    bool holds_kernels = false;  ///< Itself, or through its own includes.
};

class Reading {
public:
    /// Compiles the kernels. If that reports errors, the rest is incomplete.
    Reading(Preprocessed preprocessed, syntax::Diagnostics& diagnostics);

    const Text& text() const { return text_; }
    const brook::Module& module() const { return module_; }
    const std::vector<FoundKernel>& kernels() const { return kernels_; }
    const std::vector<Inclusion>& inclusions() const { return inclusions_; }
    const std::vector<std::string>& missing_includes() const { return preprocessed_.missing; }

    /// Null if no kernel of that name is defined.
    const FoundKernel* definition_of(std::string_view name) const;
    /// The scalar or vector type that a typedef of the user's, at file scope and before `word`,
    /// calls `name`; null if there is none.
    const brook::ElementType* alias_before(std::string_view name, const Word& word) const;
    /// The typedefs and struct definitions at file scope that give a name to an element type.
    const std::vector<FoundType>& types() const { return types_; }

    /// The #define of `name` that is in force at `word`; null if there is none.
    const Directive* macro_at(std::string_view name, const Word& word) const;
    /// Whether the user wrote it, in a file or on the command line.
    bool is_users(const Directive& definition) const;
    /// `names`, and all the names that their expansions at `word` may hold.
    std::set<std::string_view> expand_names(std::set<std::string_view> names,
                                            const Word& word) const;

private:
    void find_kernels();
    void find_types();
    void find_inclusions();

    Preprocessed preprocessed_;
    Text text_;
    brook::Module module_;
    std::vector<FoundKernel> kernels_;
    std::map<std::string_view, size_t> definitions_;  ///< In `kernels_`.
    std::vector<FoundType> types_;
    std::map<std::string_view, size_t> aliases_;  ///< In `types_`.
    std::vector<Inclusion> inclusions_;
    std::map<std::string_view, std::vector<const Directive*>> macros_;  ///< #define and #undef.
};

}  // namespace freshet::host
