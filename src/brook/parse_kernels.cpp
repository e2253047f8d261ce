#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "brook/bounds.h"
#include "brook/parser.h"

namespace freshet::brook {
namespace {

bool same_signature(const Function& a, const Function& b) {
    const auto rank = [](const Function& kernel, size_t i) {
        return kernel.variables[i]->type.extents.size();
    };
    if (a.is_reduction != b.is_reduction || a.parameters.size() != b.parameters.size() ||
        a.result.kind != b.result.kind || !same_type(a.result.element, b.result.element)) {
        return false;
    }
    for (size_t i = 0; i < a.parameters.size(); ++i) {
        if (a.parameters[i].kind != b.parameters[i].kind || rank(a, i) != rank(b, i) ||
            !same_type(a.parameters[i].type, b.parameters[i].type)) {
            return false;
        }
    }
    return true;
}

/// The `,` or `)` that ends a parameter, or what shows that the list was never closed.
const Token* end_of_parameter(const Token* token) {
    while (!token->is_end() && !token->is(",") && !token->closes() && !token->is("{") &&
           !token->is(";")) {
        token = token->opens() ? after_brackets(token) : token + 1;
    }
    return token;
}

}  // namespace

// kernel: signature (';' | block)
void Parser::parse_kernel() {
    const Token* const first = at_;
    const size_t errors = reporter_.errors();
    const size_t depth = scope_.depth();
    scope_.open();
    Function parsed;
    kernel_ = &parsed;
    try {
        parse_signature(parsed);
        parsed.has_errors = reporter_.errors() > errors;
        const bool is_definition = at_->is("{");
        KernelDeclaration declaration{std::string(parsed.name->text),
                                      parsed.parameters,
                                      parsed.is_reduction,
                                      is_definition,
                                      parsed.result.kind != Type::Kind::Void,
                                      tokens_.files[first->file],
                                      first->line};
        Function& kernel = declare_kernel(std::move(parsed), is_definition);
        kernel_ = &kernel;
        if (is_definition) {
            checker_.enter(&kernel);
            kernel.has_errors = true;
            kernel.body = make_statement(Stmt::Kind::Block, next());
            parse_statements(kernel.body->body);
            expect("}");
            kernel.has_errors = reporter_.errors() > errors;
            kernel.declaration = module_.kernels.size();
        } else if (!accept(";")) {
            unexpected("'{' or ';'");
        }
        declaration.last_line = at_[-1].line;
        module_.kernels.push_back(std::move(declaration));
    } catch (const SyntaxError& error) {
        report(error);
        while (at_->is_name()) next();
    }
    kernel_ = nullptr;
    loops_ = switches_ = 0;
    while (scope_.depth() > depth) scope_.close();
}

// signature: group-size? ('kernel' | 'reduce' | 'static' | 'inline' | type)+ name '(' parameters
// ')'
void Parser::parse_signature(Function& kernel) {
    if (at_->is("Attribute")) kernel.group_size = parse_group_size();
    bool has_type = false;
    while (at_->is_name() && !at_[1].is("(")) {
        if (accept("reduce")) {
            kernel.is_reduction = true;
        } else if (accept("kernel") || accept("static") || accept("inline") || accept("extern") ||
                   accept("const")) {
        } else if (std::exchange(has_type, true)) {
            unexpected("the kernel's name");
        } else if (accept("void")) {
            kernel.result = Type::none();
        } else {
            try {
                kernel.result = Type::of(parse_type());
            } catch (const SyntaxError& error) {
                report(error);
                while (at_->is_name() && !at_[1].is("(")) next();
            }
        }
    }
    kernel.name = expect_name("the kernel's name");
    if (!has_type) {
        reporter_.error(kernel.name, fmt::format("kernel '{}' needs a return type, such as 'void'",
                                                 kernel.name->text));
    }
    expect("(");
    if (at_->is("void") && at_[1].is(")")) next();
    const size_t errors = reporter_.errors();
    if (!at_->is(")")) {
        do {
            parse_parameter_or_skip(kernel);
        } while (accept(","));
    }
    expect(")");
    if (reporter_.errors() == errors) check_signature(kernel);
}

// group-size: 'Attribute' '[' 'GroupSize' '(' constant (',' constant)* ')' ']'
uint32_t Parser::parse_group_size() {
    next();
    expect("[");
    expect("GroupSize");
    expect("(");
    const Token* start = at_;
    const int64_t size = parse_known_integer("a group's size");
    if (size < 1 || size > kMaxGroupSize)
        reporter_.error(start, fmt::format("a group has from 1 to {} instances", kMaxGroupSize));
    while (accept(",")) {
        start = at_;
        if (parse_known_integer("a group's size") != 1)
            reporter_.error(start, "groups extend along x only; write GroupSize(n, 1, 1)");
    }
    expect(")");
    expect("]");
    return std::clamp<int64_t>(size, 1, kMaxGroupSize);
}

// kind: 'const'? ('out' | 'iter' | 'reduce' | 'vout' ('[' anything ']')?)?
std::optional<ir::ParamKind> Parser::parse_parameter_kind() {
    accept("const");
    if (at_->is("vout") && at_[1].is("[") && after_brackets(at_ + 1)->is_name()) {
        at_ = after_brackets(at_ + 1);
        return ir::ParamKind::Vout;
    }
    if (!at_->is_name() || !at_[1].is_name()) return std::nullopt;
    if (accept("out")) return ir::ParamKind::Output;
    if (accept("iter")) return ir::ParamKind::Iterator;
    if (accept("reduce")) return ir::ParamKind::Reduce;
    if (accept("vout")) return ir::ParamKind::Vout;
    return std::nullopt;
}

// brackets: ('[' anything ']')*
uint32_t Parser::parse_gather_brackets(Parameter& parameter) {
    uint32_t rank = 0;
    for (; at_->is("["); ++rank) {
        if (rank == ir::kAxes) throw SyntaxError{at_, "a stream has at most 4 dimensions"};
        const Token* end = after_brackets(next());
        try {
            const int64_t size = at_->is("]") ? 0 : parse_known_integer("a size");
            if (size > 0 && at_->is("]")) parameter.sizes.push_back(size);
        } catch (const SyntaxError&) {
            // Only constant sizes mean anything.
        }
        at_ = end;
    }
    if (parameter.sizes.size() != rank) parameter.sizes.clear();
    return rank;
}

// stream-brackets: '<' anything '>'
bool Parser::accept_stream_brackets() {
    if (!accept("<")) return false;
    while (!accept(">")) {
        if (at_->is_end() || at_->closes() || at_->is("<") || at_->is(";")) unexpected("'>'");
        at_ = at_->is("(") ? after_brackets(at_) : at_ + 1;
    }
    return true;
}

// parameter: kind type kind name? (stream-brackets | brackets)
void Parser::parse_parameter(Function& kernel) {
    using ir::ParamKind;
    const Token* const start = at_;
    std::optional<ParamKind> kind = parse_parameter_kind();
    accept("const");
    const Token* const type_name = at_;
    Parameter parameter{.type = parse_type()};
    const bool is_one_name = at_ == type_name + 1 && find_type(type_name->text);
    parameter.type_name = is_one_name ? std::string(type_name->text) : spell(parameter.type);
    if (!kind) kind = parse_parameter_kind();
    const bool is_named = at_->is_name() || at_->is("*") || at_->is("&");
    const Token* const name = is_named ? expect_name("a name") : nullptr;
    const Token* const place = name ? name : start;
    const bool is_stream = accept_stream_brackets();
    const uint32_t rank = is_stream ? 0 : parse_gather_brackets(parameter);
    if (!at_->is(",") && !at_->is(")")) unexpected("',' or ')'");
    if (!is_stream && kind && kind != ParamKind::Output && (rank > 0 || kind != ParamKind::Reduce))
        throw SyntaxError{place, fmt::format("'{0}' is not a stream; write '{0}<>'", place->text)};

    Type type = Type::of(parameter.type, std::vector<uint32_t>(rank));
    parameter.kind = kind.value_or(is_stream ? ParamKind::Input : ParamKind::Constant);
    if (rank > 0) {
        type.kind = Type::Kind::Stream;
        parameter.kind = kind ? ParamKind::Scatter : ParamKind::Gather;
        if (kind) parameter.sizes.clear();
    }
    Variable& variable = declare_variable(kernel, name, std::move(type));
    variable.token = place;
    variable.kind = parameter.kind;
    variable.is_const = parameter.kind <= ParamKind::Gather;
    variable.is_bare_output = parameter.kind == ParamKind::Output && !is_stream;
    parameter.name = variable.name;
    kernel.parameters.push_back(std::move(parameter));
}

/// A faulty parameter still counts, and its names are declared, to spare follow-on errors.
void Parser::parse_parameter_or_skip(Function& kernel) {
    const Token* const start = at_;
    try {
        parse_parameter(kernel);
    } catch (const SyntaxError& error) {
        report(error);
        at_ = end_of_parameter(std::max(at_, end_of_parameter(start)));
        Variable& placeholder = declare_variable(kernel, nullptr, {});
        kernel.parameters.emplace_back();
        for (const Token* word = start; word < at_; ++word) {
            if (word->is_name() && !word[1].is_name() && !after_type(word))
                scope_.declare(word->text, &placeholder);
        }
    }
}

void Parser::check_signature(const Function& kernel) {
    const std::string_view name = kernel.name->text;
    std::vector<const Variable*> inputs;
    std::vector<const Variable*> accumulators;
    for (size_t i = 0; i < kernel.parameters.size(); ++i) {
        const Variable& variable = *kernel.variables[i];
        const ElementType& element = kernel.parameters[i].type;
        if (variable.is(ir::ParamKind::Iterator) && (element.record || element.base != Base::Float))
            reporter_.error(variable.token,
                            describe(variable) + " must be a float or a float vector");
        if (variable.is(ir::ParamKind::Input) || variable.is(ir::ParamKind::Iterator)) {
            inputs.push_back(&variable);
        } else if (variable.is(ir::ParamKind::Reduce)) {
            accumulators.push_back(&variable);
        } else if (kernel.is_reduction && !variable.is_const) {
            reporter_.error(variable.token, fmt::format("reduction '{}' cannot have {}; its result "
                                                        "is its 'reduce' parameter",
                                                        name, describe(variable)));
            return;
        }
    }
    if (!kernel.is_reduction) {
        if (accumulators.empty()) return;
        reporter_.error(accumulators[0]->token,
                        fmt::format("{} belongs in a reduction; declare 'reduce void {}'",
                                    describe(*accumulators[0]), name));
    } else if (inputs.size() != 1 || accumulators.size() != 1 || kernel.result.is_element()) {
        reporter_.error(kernel.name,
                        fmt::format("reduction '{}' must return void and have one input "
                                    "stream and one 'reduce' parameter",
                                    name));
    } else if (!same_type(kernel.parameters[inputs[0]->id].type,
                          kernel.parameters[accumulators[0]->id].type)) {
        reporter_.error(accumulators[0]->token,
                        fmt::format("{} must have the type of {}", describe(*accumulators[0]),
                                    describe(*inputs[0])));
    }
}

/// The one Function that all declarations of a kernel share.
Function& Parser::declare_kernel(Function parsed, bool is_definition) {
    const Token* name = parsed.name;
    Function*& known = scope_.kernels[name->text];
    if (!known) return *(known = &program_.functions.emplace_back(std::move(parsed)));
    const bool repeats = is_definition && known->body;
    if (repeats || (!parsed.has_errors && !known->has_errors && !same_signature(*known, parsed))) {
        reporter_.error(name, fmt::format("kernel '{}' {}", name->text,
                                          repeats ? "is defined twice"
                                                  : "does not match its earlier declaration"));
        reporter_.note(known->name, "the earlier one is here");
    } else if (is_definition && !parsed.has_errors && !known->has_errors) {
        parsed.is_called = known->is_called;
        parsed.group_size = std::max(parsed.group_size, known->group_size);
        return *known = std::move(parsed);
    }
    known->has_errors |= parsed.has_errors || is_definition;
    return program_.functions.emplace_back(std::move(parsed));
}

Variable& Parser::declare_variable(Function& kernel, const Token* name, Type type) {
    Variable& variable = program_.variables.emplace_back();
    variable.token = name;
    variable.type = std::move(type);
    variable.id = kernel.variables.size();
    kernel.variables.push_back(&variable);
    if (!name) return variable;
    variable.name = name->text;
    const auto* earlier = scope_.find_as<Variable*>(name->text);
    if (earlier && (*earlier)->token && scope_.is_in_innermost(name->text)) {
        reporter_.error(name, fmt::format("'{}' is already declared", name->text));
        reporter_.note((*earlier)->token, "the earlier one is here");
    }
    scope_.declare(name->text, &variable);
    return variable;
}

}  // namespace freshet::brook
