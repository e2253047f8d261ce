#include "hipify/own_names.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>

#include "hipify/declarators.h"
#include "hipify/scopes.h"

namespace freshet::hipify {
namespace {

using Reach = OwnName::Reach;

class OwnNameFinder {
public:
    OwnNameFinder(const Outline& outline, Families visible)
        : outline_(outline), visible_(visible) {}

    Ownership find(const std::vector<OwnName>& imported) {
        const std::vector<Mark>& marks = outline_.marks();
        Ownership result{std::vector<bool>(marks.size())};
        std::unordered_map<Index, Index> scope_ends;  // Of each declaration, by its token.
        outline_.for_each_mark(is_candidate, [&](const Mark& mark) {
            result.is_own[&mark - marks.data()] = is_accessed(mark);
            if (const Index end = declare(mark)) {
                scope_ends[mark.token] = end;
                known_.try_emplace(mark.name);
            }
        });
        for (const OwnName& own : imported) remember(own);
        for (const OwnName& own : exported_) remember(own);

        result.exported.assign(exported_.begin(), exported_.end());
        if (known_.empty()) return result;

        outline_.for_each_mark(
            [&](const Mark& mark) { return mark.is_declared && known_.count(mark.name) != 0; },
            [&](const Mark& mark) {
                Known& known = known_[mark.name];
                const auto scope_end = scope_ends.find(mark.token);
                const bool declares = scope_end != scope_ends.end();
                if (declares) known.local_until = std::max(known.local_until, scope_end->second);
                result.is_own[&mark - marks.data()] = declares || is_own_use(mark, known);
            });
        return result;
    }

private:
    /// What is known of the program's own declarations of one name.
    struct Known {
        Index local_until = 0;
        bool global = false;
        bool listed = false;
        bool only_variables = true;
        std::set<std::string, std::less<>> owners;
    };

    static bool is_candidate(const Mark& mark) { return mark.is_declared; }

    void remember(const OwnName& own) {
        Known& known = known_[own.name];
        if (own.reach == Reach::Listed) {
            known.listed = true;
            return;
        }
        known.global = known.global || own.reach == Reach::Global;
        known.only_variables = known.only_variables && own.is_variable;
        if (own.reach == Reach::Member) known.owners.insert(own.owner);
    }

    /// Records a declaration at `mark`, if that is what it is. Returns the end of its scope, or 0.
    Index declare(const Mark& mark) {
        const Declares what = declaration_at(outline_, mark);
        if (what == Declares::Nothing) {
            if (is_listed(mark)) exported_.insert({mark.name, Reach::Listed});
            return 0;
        }
        if (what == Declares::Variable && outline_[outline_.group(mark.group).open].is('(')) {
            return end_of_parameter(mark.group);
        }
        Index braces = what == Declares::Macro ? 0 : outline_.braces_around(mark.group);
        Scope scope = scope_of(outline_, braces);
        if (scope.kind == Scope::Kind::Enum) {
            braces = outline_.braces_around(outline_.group(braces).parent);
            scope = scope_of(outline_, braces);
        }
        if (scope.kind == Scope::Kind::Block) {
            if (what != Declares::Variable) known_[mark.name].only_variables = false;
            return outline_.end_of(braces);
        }
        if (what != Declares::Macro && braces == 0 && outline_[mark.token].in_directive) return 0;
        const bool open_scope =
            scope.kind == Scope::Kind::File || scope.kind == Scope::Kind::Namespace;
        if (open_scope && stands_for_toolkit(mark, what, scope)) return 0;

        const Reach reach = scope.kind == Scope::Kind::File ? Reach::Global : Reach::Member;
        exported_.insert({mark.name, reach, what == Declares::Variable, std::string(scope.name)});
        return scope.kind == Scope::Kind::ScopedEnum ? mark.token + 1 : outline_.end_of(braces);
    }

    bool is_listed(const Mark& mark) const {
        if (mark.name->kind != Kind::Function) return false;
        const Index open = outline_.group(mark.group).open;
        const bool alone = (mark.token - 1 == open || outline_[mark.token - 1].is(',')) &&
                           (outline_[mark.token + 1].is(')') || outline_[mark.token + 1].is(','));
        return alone && outline_[open].is('(') && outline_.is_word(open - 1);
    }

    /// A parameter, or a variable of an `if` or `for`, lasts to the end of the body that follows.
    Index end_of_parameter(Index parentheses) const {
        Index at = outline_.end_of(parentheses);
        for (Index steps = 0; steps < kLookLimit && at < outline_.end(); ++steps, ++at) {
            if (outline_[at].is(';')) break;
            const Index close = outline_.partner(at);
            if (close > at) at = close;
            // The braces of a member's initializer are followed by a comma or by the body.
            if (outline_[at].is('}') && !outline_[at + 1].is(',') && !outline_[at + 1].is('{'))
                break;
        }
        return at;
    }

    /// Whether a declaration outside any class restates, overloads or stands in for the toolkit's.
    bool stands_for_toolkit(const Mark& mark, Declares what, const Scope& scope) const {
        const bool retyped = what == Declares::Variable && mark.name->kind == Kind::Type;
        if (!mark.name->supported() || retyped || mark.name->kind == Kind::Guard) return false;
        if (outline_.is_conditional(mark.branch)) return true;
        if (scope.kind != Scope::Kind::File || what == Declares::Variable) return false;
        // Once CUDA has dropped a name, it is free for programs to take.
        if (what != Declares::Type && mark.name->has_note("removed")) return false;
        if (what == Declares::Macro) return visible_.has(mark.name->family);
        if (what == Declares::Function && mark.name->kind == Kind::Function &&
            visible_.has(mark.name->family)) {
            return true;
        }
        if (what == Declares::Enumerator) return false;
        // `typedef struct CUstream_st* cudaStream_t` or `cudaError_t cudaFree(void*)`
        if (!outline_.is(mark.statement, "typedef") && what == Declares::Type) return false;
        const auto before = outline_.marks_in({mark.statement, mark.token});
        return std::any_of(before.begin(), before.end(), [&](const Mark& other) {
            return is_candidate(other) && other.name != mark.name &&
                   exported_.count({other.name, Reach::Global}) == 0 &&
                   (what == Declares::Type ||
                    (mark.name->kind == Kind::Function && other.name->family == mark.name->family));
        });
    }

    /// The toolkit's names are not members, so one after `.` or `->` is the program's.
    bool is_accessed(const Mark& mark) const {
        if (!outline_.is(mark.token - 1, "->")) return outline_[mark.token - 1].is('.');
        return !may_be_return_type(mark);
    }

    /// `auto f() -> cudaError_t`, unless a member of that name shows it to be `f()->member`.
    bool may_be_return_type(const Mark& mark) const {
        return mark.name->kind == Kind::Type && outline_.is(mark.token - 1, "->") &&
               is_one_of(outline_.text(mark.token - 2),
                         {")", "const", "noexcept", "mutable", "__device__"});
    }

    bool is_own_use(const Mark& mark, Known& known) {
        if (may_be_return_type(mark) && !known.owners.empty()) {
            return !outline_[mark.token + 1].is('{') && !outline_.is_word(mark.token + 1);
        }
        if (is_accessed(mark)) return !known.owners.empty() || !known.listed;
        if (outline_.is(mark.token - 1, "::")) return is_own_qualified(mark, known);
        if (known.only_variables && used_as_type(mark)) return false;
        return known.global || mark.token < known.local_until ||
               (!known.owners.empty() && is_within_owner(mark, known));
    }

    bool is_own_qualified(const Mark& mark, Known& known) const {
        const Index qualifier = mark.token - 2;
        const bool templated = outline_[qualifier].is('>');
        if (!templated && known.owners.count(outline_.text(qualifier)) == 0) {
            return known.global;
        }
        if (outline_.is(mark.statement, "using")) {
            known.local_until = std::max(known.local_until, outline_.end_of(mark.group));
        }
        return !known.owners.empty();
    }

    /// `cudaArray* cudaArray` has both meanings of the name.
    bool used_as_type(const Mark& mark) const {
        if (mark.name->kind != Kind::Type) return false;
        const Index next = outline_.after(mark.token);
        return outline_.is_word(next) ||
               (outline_[next].is('*') &&
                (mark.token == mark.statement || outline_.is(next + 1, mark.name->cuda)));
    }

    /// In the class or namespace, one of its functions, a class derived from it, or a file that
    /// uses the namespace.
    bool is_within_owner(const Mark& mark, const Known& known) {
        const auto is_owner = [&](std::string_view word) { return known.owners.count(word) != 0; };
        Index braces = outline_.braces_around(mark.group);
        for (Index steps = 0; braces != 0 && steps < kLookLimit; ++steps) {
            const Scope scope = scope_of(outline_, braces);
            if (!scope.name.empty() && is_owner(scope.name)) return true;
            for (Index at = scope.head.begin; at < scope.head.end; ++at) {
                if (scope.kind != Scope::Kind::Block && is_owner(outline_.text(at))) return true;
            }
            braces = outline_.braces_around(outline_.group(braces).parent);
        }
        // `A::A() : cudaArray(0)`
        const Index colon = outline_.find({mark.statement, mark.token}, {"::"});
        if (colon != 0 && outline_.is(colon + 1, outline_.text(colon - 1)) &&
            is_owner(outline_.text(colon - 1))) {
            return true;
        }
        return std::any_of(used_namespaces().begin(), used_namespaces().end(), is_owner);
    }

    const std::set<std::string_view>& used_namespaces() {
        if (used_namespaces_) return *used_namespaces_;
        used_namespaces_.emplace();
        for (const Mark& mark : outline_.marks()) {
            if (mark.role != Role::Using || !outline_.is(mark.token + 1, "namespace")) continue;
            if (const Index end = outline_.find({mark.token, outline_.end()}, {";"})) {
                used_namespaces_->insert(outline_.text(end - 1));
            }
        }
        return *used_namespaces_;
    }

    const Outline& outline_;
    Families visible_;
    std::set<OwnName> exported_;
    std::unordered_map<const Name*, Known> known_;
    std::optional<std::set<std::string_view>> used_namespaces_;
};

}  // namespace

Ownership find_own_names(const Outline& outline, Families visible,
                         const std::vector<OwnName>& imported) {
    return OwnNameFinder(outline, visible).find(imported);
}

}  // namespace freshet::hipify
