// The names in sight at one point of the text.
#pragma once

#include <unordered_map>
#include <variant>

#include "brook/ast.h"

namespace freshet::brook {

/// A host type that kernels cannot use, and why.
struct UnusableType {
    const Token* at = nullptr;
    std::string reason;
};

struct Enumerator {
    int64_t value = 0;
};

using Symbol = std::variant<Variable*, ElementType, UnusableType, Enumerator>;

class Scope {
public:
    void open() { marks_.push_back(declared_.size()); }
    void close();
    size_t depth() const { return marks_.size(); }

    void declare(std::string_view name, Symbol symbol);
    const Symbol* find(std::string_view name) const;
    bool is_in_innermost(std::string_view name) const;

    /// What `name` means, if that is a T.
    template <typename T>
    const T* find_as(std::string_view name) const {
        return std::get_if<T>(find(name));
    }

    template <typename T>
    std::vector<std::string_view> names_of() const {
        std::vector<std::string_view> names;
        for (const std::string_view name : declared_) {
            if (find_as<T>(name)) names.push_back(name);
        }
        return names;
    }

    /// Kernels have names of their own, so a variable and a kernel may share one.
    std::unordered_map<std::string_view, Function*> kernels;

private:
    struct Entry {
        Symbol symbol;
        size_t depth;
    };

    std::unordered_map<std::string_view, std::vector<Entry>> entries_;
    std::vector<std::string_view> declared_;
    std::vector<size_t> marks_;
};

}  // namespace freshet::brook
