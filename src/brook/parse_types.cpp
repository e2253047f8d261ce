#include <fmt/core.h>

#include <algorithm>

#include "brook/bounds.h"
#include "brook/constants.h"
#include "brook/parser.h"

namespace freshet::brook {
namespace {

bool is_integer_word(const Token& word) {
    return word.is("unsigned") || word.is("signed") || word.is("short") || word.is("long");
}

std::string_view advice_on_type(std::string_view name) {
    if (name.starts_with("bool")) return "; use 'int' or 'float', with 1 for true";
    if (name.starts_with("half")) return "; use 'float'";
    if (name == "double3" || name == "double4") return "; doubles come in widths 1 and 2";
    if (name.starts_with("float") && name.size() == 8 && name[6] == 'x')
        return "; for a matrix, use an array or a struct of vectors";
    return {};
}

}  // namespace

std::optional<ElementType> Parser::find_type(std::string_view name) const {
    const Symbol* symbol = scope_.find(name);
    if (!symbol) return builtin_type(name);
    const auto* type = std::get_if<ElementType>(symbol);
    return type ? std::optional(*type) : std::nullopt;
}

/// The token after the name of a type that starts at `token`; null if none does.
const Token* Parser::after_type(const Token* token) const {
    if (!token->is_name()) return nullptr;
    if (token->is("struct") || token->is("enum")) return token[1].is_name() ? token + 2 : nullptr;
    if (!is_integer_word(*token)) return find_type(token->text) ? token + 1 : nullptr;
    for (int words = 0; words < 3 && is_integer_word(*token); ++words) ++token;
    const std::optional<ElementType> type = builtin_type(token->text);
    return type && is_integer(type->base) ? token + 1 : token;
}

// type: name | integer-word+ name? | struct | enum
ElementType Parser::parse_type() {
    if (at_->is("struct")) return parse_struct();
    if (at_->is("enum")) {
        parse_enum();
        return {Base::Int};
    }
    if (is_integer_word(*at_)) return parse_integer_type();
    if (!at_->is_name()) unexpected("a type");
    const std::optional<ElementType> type = find_type(at_->text);
    if (!type) unknown_type();
    next();
    return *type;
}

ElementType Parser::parse_integer_type() {
    ElementType type{Base::Int};
    bool is_unsigned = false;
    for (const Token* end = after_type(at_); at_ != end; ++at_) {
        if (at_->is("long")) throw SyntaxError{at_, "kernels have no 'long'; use 'int' or 'uint'"};
        is_unsigned |= at_->is("unsigned");
        const std::optional<ElementType> named = builtin_type(at_->text);
        if (named && !at_->is("int")) type = *named;
    }
    if (is_unsigned) {
        type.base = type.base == Base::Char    ? Base::UChar
                    : type.base == Base::Short ? Base::UShort
                    : type.base == Base::Int   ? Base::UInt
                                               : type.base;
    }
    return type;
}

void Parser::unknown_type() {
    const std::string_view name = at_->text;
    if (const auto* unusable = scope_.find_as<UnusableType>(name)) {
        throw SyntaxError{at_, fmt::format("kernels cannot use the type '{}' ({}:{}: {:.200})",
                                           name, tokens_.files[unusable->at->file],
                                           unusable->at->line, unusable->reason)};
    }
    std::string hint(advice_on_type(name));
    if (hint.empty() && kernel_) {
        std::vector<std::string_view> names = builtin_type_names();
        for (const std::string_view own : scope_.names_of<ElementType>()) names.push_back(own);
        hint = did_you_mean(name, names);
    }
    throw SyntaxError{at_, fmt::format("unknown type '{}'{}", name, hint)};
}

void Parser::skip_attributes() {
    while ((at_->is("__attribute__") || at_->is("alignas")) && at_[1].is("("))
        at_ = after_brackets(at_ + 1);
    accept("BRTALIGNED");
}

void Parser::declare_type(std::string_view name, const ElementType& type) {
    // The host's own `float4` and the like stand for the built-in types.
    if (const std::optional<ElementType> builtin = builtin_type(name)) {
        if (type.record || same_type(*builtin, type)) return;
    }
    scope_.declare(name, type);
    if (!kernel_) module_.types.push_back({std::string(name), type});
}

// struct: 'struct' name | 'struct' name? '{' field* '}'
ElementType Parser::parse_struct() {
    const Nesting nesting(*this);
    const bool is_in_typedef = at_ != tokens_.list.data() && at_[-1].is("typedef");
    next();
    skip_attributes();
    if (!at_->is("{") && (!at_->is_name() || !at_[1].is("{"))) return parse_type();
    const Token* tag = at_->is_name() ? next() : nullptr;
    const auto record = std::make_shared<Record>();
    for (next(); !at_->is("}");) parse_fields(*record);
    if (record->fields.empty()) throw SyntaxError{at_, "a struct needs at least one field"};
    next();
    skip_attributes();
    record->name = !tag || (is_in_typedef && at_->is_name()) ? at_->text : tag->text;
    ElementType type{.record = record};
    if (tag) declare_type(tag->text, type);
    return type;
}

// field: type name extents (',' name extents)* ';'
void Parser::parse_fields(Record& record) {
    accept("const");
    skip_attributes();
    const ElementType type = parse_type();
    do {
        const Token* name = expect_name("the name of a field");
        Record::Field field{std::string(name->text), type, 0, parse_extents(type, false)};
        const Type whole = Type::of(type, field.extents);
        if (whole.is_array()) field.length = whole.length();
        if (type.record) record.depth = std::max(record.depth, type.record->depth + 1);
        if (record.depth > kMaxStructNesting)
            throw SyntaxError{name, fmt::format("structs nest at most {} deep", kMaxStructNesting)};
        if (record.components.size() + whole.scalars() > kMaxStructScalars)
            throw SyntaxError{name,
                              fmt::format("a struct holds at most {} scalars", kMaxStructScalars)};
        for (uint32_t i = 0; i < whole.scalars(); ++i)
            record.components.push_back(component(type, i));
        record.fields.push_back(std::move(field));
        skip_attributes();
    } while (accept(","));
    expect(";");
}

// enum: 'enum' name | 'enum' name? '{' (name ('=' constant)? ','?)* '}'
void Parser::parse_enum() {
    next();
    const Token* tag = at_->is_name() ? next() : nullptr;
    if (!accept("{")) return;
    for (int64_t value = 0; !accept("}"); ++value) {
        const Token* name = expect_name("the name of a constant");
        if (accept("=")) value = parse_known_integer("an enum's value");
        scope_.declare(name->text, Enumerator{value});
        if (!at_->is("}")) expect(",");
    }
    if (tag) scope_.declare(tag->text, ElementType{Base::Int});
}

// typedef: 'typedef' type name (',' '*'? name)* ';'
void Parser::parse_typedef() {
    next();
    accept("const");
    skip_attributes();
    const ElementType type = parse_type();
    const Token* name = expect_name("the name of a type");
    skip_attributes();
    if (!at_->is(",") && !at_->is(";")) unexpected("';'");
    declare_type(name->text, type);
    while (accept(",")) {
        const bool is_pointer = accept("*");
        name = expect_name("the name of a type");
        if (!is_pointer) declare_type(name->text, type);
    }
    expect(";");
}

int64_t Parser::parse_known_integer(std::string_view what) {
    const Expr* expr = parse_assignment();
    if (const std::optional<int64_t> value = known_integer(*expr, scope_)) return *value;
    throw SyntaxError{expr->first, fmt::format("{} must be an integer constant", what)};
}

// extents: ('[' constant ']')*
std::vector<uint32_t> Parser::parse_extents(const ElementType& element, bool may_be_unsized) {
    std::vector<uint32_t> extents;
    int64_t scalars = scalar_count(element);
    while (accept("[")) {
        if (may_be_unsized && extents.empty() && accept("]")) {
            extents.push_back(0);
            continue;
        }
        const Token* start = at_;
        const int64_t extent = parse_known_integer("an array's size");
        if (extent < 1) throw SyntaxError{start, "an array's size must be at least 1"};
        if (extent > kMaxArrayScalars / scalars || extents.size() == ir::kAxes) {
            throw SyntaxError{start,
                              fmt::format("an array holds at most {} scalars in {} dimensions",
                                          kMaxArrayScalars, ir::kAxes)};
        }
        scalars *= extent;
        extents.push_back(extent);
        expect("]");
    }
    return extents;
}

}  // namespace freshet::brook
