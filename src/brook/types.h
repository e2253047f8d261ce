// The types of kernel expressions.
#pragma once

#include "brook/module.h"

namespace freshet::brook {

struct Type {
    enum class Kind : uint8_t {
        Invalid,  ///< Of an expression whose error is already reported.
        Void,
        Value,
        Stream,  ///< A gather or scatter, with a zero in `extents` for each index still to come.
    };

    Kind kind = Kind::Invalid;
    ElementType element;
    std::vector<uint32_t> extents;  ///< An array's sizes, outermost first.

    /// As kernels compute with it: a fixed-point vector is a float vector.
    static Type of(const ElementType& element, std::vector<uint32_t> extents = {});
    static Type of(Base base, int width = 1) { return {Kind::Value, {base, width}}; }
    static Type none() { return {Kind::Void}; }

    bool is_valid() const { return kind != Kind::Invalid; }
    bool is_array() const { return kind == Kind::Value && !extents.empty(); }
    bool is_element() const { return kind == Kind::Value && extents.empty(); }
    bool is_record() const { return is_element() && element.record; }
    /// A scalar or a vector.
    bool is_numeric() const { return is_element() && !element.record; }
    Base base() const { return element.base; }
    int width() const { return element.width; }

    /// What one subscript of an array gives.
    Type subscripted() const;
    /// The elements of an array in all; 1 for other types.
    uint32_t length() const;
    uint32_t scalars() const;
};

std::optional<ElementType> builtin_type(std::string_view name);
std::vector<std::string_view> builtin_type_names();

std::string spell(const ElementType& type);
std::string spell(const Type& type);

bool same_type(const ElementType& a, const ElementType& b);
uint32_t scalar_count(const ElementType& type);
/// The type of scalar number `index` of an element, or of an array of them.
Base component(const ElementType& type, uint32_t index);

inline bool is_integer(Base base) { return base <= Base::UInt; }
inline bool is_fixed(Base base) { return base >= Base::Fixed; }
/// The type in which C does arithmetic on these two.
Base promote(Base a, Base b);

ir::Scalar plane_scalar(Base base);
ir::Type register_type(Base base);

}  // namespace freshet::brook
