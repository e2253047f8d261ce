// Initialisers follow C: inner braces are optional, and what is left out is zero.
#include <fmt/core.h>

#include "brook/bounds.h"
#include "brook/checker.h"

namespace freshet::brook {

std::vector<Initialiser> Checker::check_initialiser(Expr& expr, Type& type) {
    check(expr);
    initialisers_.clear();
    const bool is_unsized = type.is_array() && type.extents[0] == 0;
    if (!expr.type.is_valid() || !type.is_valid()) {
        if (is_unsized) type = {};
    } else if (expr.kind == Expr::Kind::List) {
        if (is_unsized) type.extents[0] = kMaxArrayScalars / type.subscripted().scalars();
        const uint32_t parts = initialise_from_list(expr, type, 0);
        if (is_unsized) type.extents[0] = std::max(parts, 1U);
    } else if (type.is_array()) {
        type = fail(expr.first, "an array's initialiser is a list in braces");
    } else if (convert(expr, type)) {
        initialisers_.push_back({0, type, &expr});
    }
    return std::move(initialisers_);
}

uint32_t Checker::initialise_from_list(const Expr& list, const Type& type, uint32_t offset) {
    std::span<Expr* const> items = list.operands;
    const uint32_t parts = initialise_parts(items, type, offset);
    if (!items.empty()) fail(items[0]->first, fmt::format("too many values for '{}'", spell(type)));
    return parts;
}

/// Takes from `items` the value of one element, field or component.
void Checker::initialise(std::span<Expr* const>& items, const Type& type, uint32_t offset) {
    Expr& item = *items[0];
    const bool is_whole = type.is_record()
                              ? item.type.is_record() && same_type(item.type.element, type.element)
                              : type.is_numeric() && (type.width() == 1 || item.type.scalars() > 1);
    if (item.kind == Expr::Kind::List) {
        initialise_from_list(item, type, offset);
    } else if (!is_whole) {
        initialise_parts(items, type, offset);
        return;
    } else if (convert(item, type)) {
        initialisers_.push_back({offset, type, &item});
    }
    items = items.subspan(1);
}

/// Takes values from `items` until `type` is full, and tells how many of its parts got one.
uint32_t Checker::initialise_parts(std::span<Expr* const>& items, const Type& type,
                                   uint32_t offset) {
    const uint32_t end = offset + type.scalars();
    uint32_t part = 0;
    for (; !items.empty() && offset < end; ++part) {
        Type inner;
        if (type.is_array()) {
            inner = type.subscripted();
        } else if (type.is_record()) {
            const Record::Field& field = type.element.record->fields[part];
            inner = Type::of(field.type, field.extents);
        } else {
            const int width = items[0]->type.is_numeric() ? items[0]->type.width() : 1;
            inner = Type::of(type.base(), std::min<int>(width, end - offset));
        }
        initialise(items, inner, offset);
        offset += inner.scalars();
    }
    return part;
}

}  // namespace freshet::brook
