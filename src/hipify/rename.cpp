// Names from the table, and the namespaces of the template libraries.

#include <fmt/core.h>

#include <algorithm>

#include "hipify/advice.h"
#include "hipify/rewriter.h"

namespace freshet::hipify {
namespace {

void warn_unsupported(Rewriter& rewriter, const Name& name, Span span) {
    rewriter.warn(Concern::MissingName, span, name.cuda,
                  fmt::format("'{}' has no HIP twin; {}", name.cuda, advice_on(name)));
}

/// HIP never yields a value that it cannot name, so a `case` for one is dead and can go.
bool disable_case_label(Rewriter& rewriter, const Mark& mark) {
    const Outline& code = rewriter.code;
    const Span label{mark.token - 1, mark.token + 2};
    if (mark.name->kind != Kind::Enumerator || !code.is(label.begin, "case") ||
        !code[mark.token + 1].is(':') || contains_any(code.text(label), {"/", "\n"})) {
        return false;
    }
    // Libraries without any twin need porting as a whole.
    if (mark.name->family >= Family::Dnn) return false;
    rewriter.wrap(label, "/* ", " */");
    rewriter.warn(Concern::Redundant, mark.token,
                  fmt::format("'{}' has no HIP twin, so its case label is now a comment; remove "
                              "the code that only it reached",
                              mark.name->cuda));
    return true;
}

/// Warnings that are given once for each name in a file.
void warn_of_notes(Rewriter& rewriter, const Mark& mark) {
    const Name& name = *mark.name;
    if (!rewriter.reported.insert(&name).second) return;
    for (std::string_view macro : name.note_values("needs=")) {
        rewriter.blas_macros.emplace_back(macro, mark.token);
    }
    if (name.has_note("differs")) {
        rewriter.warn(
            Concern::Arguments, mark.token,
            fmt::format("'{}' became '{}', whose {} differ; compare them with HIP's header",
                        name.cuda, name.hip,
                        name.kind == Kind::Type ? "fields" : "parameter types"));
    } else if (name.has_note("deprecated") || name.has_note("removed")) {
        rewriter.warn(
            Concern::Deprecated, mark.token,
            fmt::format("CUDA has {} '{}'; it became '{}', but check that HIP keeps it "
                        "for the platforms that you build on",
                        name.has_note("removed") ? "removed" : "deprecated", name.cuda, name.hip));
    }
}

/// Whether a name stands in `#define NAME ...` whose replacement is already HIP.
bool is_compatibility_macro(const Outline& code, Index token) {
    if (!code[token].in_directive || !code.is(token - 1, "define")) return false;
    for (Index at = code.after(token); at != 0 && at < token + kLookLimit; at = code.after(at)) {
        if (starts_with_any(code.text(at), {"hip", "HIP", "__hip"})) return true;
    }
    return false;
}

/// Whether the parentheses after a function's name hold parameters rather than arguments.
bool is_redeclared(const Outline& code, Index token) {
    const Index previous = code.before(token);
    if (!code.is_word(previous)) return false;
    const std::string_view word = code.text(previous);
    return word == "define" || word.ends_with("_t") || word.ends_with("API") || word == "CUresult";
}

void drop_tag_keyword(Rewriter& rewriter, Index token) {
    const Outline& code = rewriter.code;
    const bool declares_tag =
        code[token + 1].is(';') || code[token + 1].is('{') ||
        (code.is(token - 2, "typedef") && code.is(token + 1, code.text(token)));
    if (is_one_of(code.text(code.before(token)), {"struct", "enum", "union"}) && !declares_tag) {
        rewriter.drop(token - 1);
    }
}

void note_use(Rewriter& rewriter, const Mark& mark) {
    const Name& name = *mark.name;
    if (name.kind == Kind::Guard) return;
    rewriter.uses_cuda = true;
    if (name.family == Family::Runtime || name.family == Family::Driver) {
        rewriter.need_runtime(mark, RuntimeNeed::HostApi);
    }
    const bool host_api = name.family <= Family::Driver || name.family == Family::Blas;
    if (host_api && name.supported() && name.kind == Kind::Function &&
        rewriter.code.group(mark.group).on_device && !name.cuda.starts_with("make_")) {
        rewriter.warn(Concern::DeviceCall, mark.token,
                      fmt::format("'{}' is called in device code, which HIP does not allow; move "
                                  "the call to the host",
                                  name.cuda));
    }
}

/// The table's row for `scope::word`, where `word` is the token after `last` and a `::`.
const Name* member_of(const Rewriter& rewriter, std::string_view scope, Index last) {
    if (!rewriter.code.is(last + 1, "::")) return nullptr;
    return rewriter.names.find(fmt::format("{}::{}", scope, rewriter.code.text(last + 2)));
}

void count_member(Rewriter& rewriter, std::string_view scope, Span qualifier) {
    const Name* member = member_of(rewriter, scope, qualifier.end - 1);
    if (member == nullptr) return;
    rewriter.count(*member);
    if (!member->supported()) {
        warn_unsupported(rewriter, *member, {qualifier.begin, qualifier.end + 2});
    }
}

/// Whether the word at `token` is not a member of some other namespace or class.
bool is_outermost(const Outline& code, Index token) {
    const Index previous = code.before(token);
    if (code[previous].is('.') || code.is(previous, "->")) return false;
    if (!code.is(previous, "::")) return true;
    const bool joined = code[previous - 1].end() == code[previous].offset;
    return !joined || !code.is_word(previous - 1) || is_leading_keyword(code.text(previous - 1));
}

/// Whether the word names a namespace in `using namespace X;` or `namespace A = X;`.
bool is_named_whole(const Outline& code, Index token) {
    const Index previous = token - (code.is(token - 1, "::") ? 2 : 1);
    return (code.is(previous, "namespace") && code.is(previous - 1, "using")) ||
           (code[previous].is('=') && code.is(previous - 2, "namespace"));
}

void rewrite_cub(Rewriter& rewriter, const std::vector<const Mark*>& marks) {
    const Outline& code = rewriter.code;
    const auto is_declared = [&](const Mark* mark) {
        const Index at = mark->token;
        return is_one_of(code.text(at - 1), {"namespace", "struct", "class"}) &&
               !is_named_whole(code, at);
    };
    const auto is_alias = [&](const Mark* mark) {
        return is_declared(mark) && code[mark->token + 1].is('=');
    };
    if (std::any_of(marks.begin(), marks.end(), is_alias)) return;
    const bool has_cub = rewriter.result.included_families.has(Family::Cub);
    if (!has_cub && std::any_of(marks.begin(), marks.end(), is_declared)) return;
    for (const Mark* mark : marks) {
        const Index at = mark->token;
        const bool reopened = code.is(at - 1, "namespace") && code[at + 1].is('{');
        const bool used = code.is(at + 1, "::") || is_named_whole(code, at);
        if (!reopened && !(used && is_outermost(code, at))) continue;
        rewriter.uses_cuda = true;
        rewriter.replace(at, "hipcub");
        count_member(rewriter, "cub", {at, at + 1});
    }
}

void rewrite_thrust(Rewriter& rewriter, Index token) {
    const Outline& code = rewriter.code;
    if (!code.is(token + 1, "::") || !is_outermost(code, token)) return;
    const Index backend = token + (code.is(token + 2, "system") ? 4 : 2);
    if (code.is(backend, "cuda")) {
        rewriter.replace(backend, "hip");
        count_member(rewriter, "thrust::cuda", {token, backend + 1});
    } else if (code.is(backend, "cuda_cub")) {
        rewriter.replace(backend, "hip_rocprim");
    } else if (code.is(backend, "cuda_category")) {
        rewriter.replace(backend, "hip_category");
    }
}

}  // namespace

void rewrite_name(Rewriter& rewriter, const Mark& mark) {
    const Outline& code = rewriter.code;
    const Name& name = *mark.name;
    const bool pasted = code[mark.token].in_directive && code.is(mark.token - 1, "##");
    if (pasted || is_compatibility_macro(code, mark.token)) return;
    note_use(rewriter, mark);
    if (name.hip == name.cuda) return;
    if (!name.supported()) {
        rewriter.count(name);
        if (!disable_case_label(rewriter, mark)) {
            warn_unsupported(rewriter, name, {mark.token, mark.token + 1});
        }
        return;
    }
    if (!name.notes.empty()) {
        warn_of_notes(rewriter, mark);
        if (name.has_note("untagged")) drop_tag_keyword(rewriter, mark.token);
    }
    if (name.kind == Kind::Function && !is_redeclared(code, mark.token)) {
        rewrite_call(rewriter, mark);
    } else {
        rewriter.rename(mark, name.hip);
    }
}

void rewrite_namespaces(Rewriter& rewriter) {
    const Outline& code = rewriter.code;
    std::vector<const Mark*> cub;
    std::set<std::string_view> group_aliases;
    const auto is_wanted = [&](const Mark& mark) {
        return mark.role == Role::Scope ||
               (mark.role >= Role::CubNamespace && mark.role <= Role::GroupsNamespace);
    };
    code.for_each_mark(is_wanted, [&](const Mark& mark) {
        if (mark.role == Role::CubNamespace) {
            cub.push_back(&mark);
        } else if (mark.role == Role::ThrustNamespace) {
            rewrite_thrust(rewriter, mark.token);
        } else if (mark.role == Role::GroupsNamespace) {
            group_aliases.insert(mark.name->cuda);
            if (code[mark.token - 1].is('=')) group_aliases.insert(code.text(mark.token - 2));
        } else if (group_aliases.count(code.text(mark.token - 1)) != 0) {
            count_member(rewriter, "cooperative_groups", {mark.token - 1, mark.token});
        }
    });
    rewrite_cub(rewriter, cub);
}

}  // namespace freshet::hipify
