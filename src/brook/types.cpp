#include "brook/types.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::brook {
namespace {

struct BaseInfo {
    std::string_view name;
    ir::Scalar scalar;
    int max_width = 4;
};

/// In the order of Base.
constexpr BaseInfo kBases[] = {
    {"char", ir::Scalar::I8},        {"uchar", ir::Scalar::U8},      {"short", ir::Scalar::I16},
    {"ushort", ir::Scalar::U16},     {"int", ir::Scalar::I32},       {"uint", ir::Scalar::U32},
    {"float", ir::Scalar::F32},      {"double", ir::Scalar::F64, 2}, {"fixed", ir::Scalar::U8},
    {"shortfixed", ir::Scalar::U16},
};

const BaseInfo& info(Base base) { return kBases[static_cast<size_t>(base)]; }

}  // namespace

Type Type::of(const ElementType& element, std::vector<uint32_t> extents) {
    Type type{Kind::Value, element, std::move(extents)};
    if (is_fixed(element.base)) type.element.base = Base::Float;
    return type;
}

Type Type::subscripted() const { return of(element, {extents.begin() + 1, extents.end()}); }

uint32_t Type::length() const {
    uint32_t product = 1;
    for (const uint32_t extent : extents) product *= std::max(extent, 1U);
    return product;
}

uint32_t Type::scalars() const { return length() * scalar_count(element); }

std::optional<ElementType> builtin_type(std::string_view name) {
    int width = 1;
    if (!name.empty() && name.back() >= '2' && name.back() <= '4') {
        width = name.back() - '0';
        name.remove_suffix(1);
    }
    for (const BaseInfo& base : kBases) {
        if (base.name == name && width <= base.max_width)
            return ElementType{static_cast<Base>(&base - kBases), width};
    }
    return std::nullopt;
}

std::vector<std::string_view> builtin_type_names() {
    static const std::vector<std::string> names = [] {
        std::vector<std::string> all;
        for (const BaseInfo& base : kBases) {
            for (int width = 1; width <= base.max_width; ++width)
                all.push_back(spell(ElementType{static_cast<Base>(&base - kBases), width}));
        }
        return all;
    }();
    return {names.begin(), names.end()};
}

std::string spell(const ElementType& type) {
    if (type.record) return type.record->name;
    const std::string_view name = info(type.base).name;
    return type.width == 1 ? std::string(name) : fmt::format("{}{}", name, type.width);
}

std::string spell(const Type& type) {
    if (type.kind == Type::Kind::Void) return "void";
    std::string text = spell(type.element);
    for (const uint32_t extent : type.extents)
        text += extent == 0 ? "[]" : fmt::format("[{}]", extent);
    return text;
}

bool same_type(const ElementType& a, const ElementType& b) {
    if (a.record || b.record) return a.record == b.record;
    return a.base == b.base && a.width == b.width;
}

uint32_t scalar_count(const ElementType& type) {
    return type.record ? type.record->components.size() : type.width;
}

Base component(const ElementType& type, uint32_t index) {
    return type.record ? type.record->components[index % scalar_count(type)] : type.base;
}

Base promote(Base a, Base b) { return std::max({a, b, Base::Int}); }

ir::Scalar plane_scalar(Base base) { return info(base).scalar; }

ir::Type register_type(Base base) {
    return is_fixed(base) ? ir::Type::F32 : ir::value_type(plane_scalar(base));
}

}  // namespace freshet::brook
