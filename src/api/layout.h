// Element types: from the public lists of fields to the runtime's components.
#pragma once

#include <vector>

#include "brook/detail/elements.hpp"
#include "runtime/stream.h"

namespace freshet::api {

struct Layout {
    std::vector<::brook::StreamType> fields;  ///< Ends in __BRTNONE.
    runtime::Element element;
    /// By component, the raw value that stands for 1: not 1 for the fixed-point types.
    std::vector<float> units;
};

/// The layout of a list from getStreamType, or else that of a C struct with these fields. It lasts
/// for ever.
const Layout& layout_of(const ::brook::StreamType* fields);

template <class T>
const Layout& layout_of() {
    return layout_of(::brook::getStreamType<T>());
}

/// Calls `visit` with a zero of the C++ type of `scalar`.
template <class Visit>
auto with_type(ir::Scalar scalar, const Visit& visit) {
    switch (scalar) {
        case ir::Scalar::I8: return visit(int8_t{});
        case ir::Scalar::U8: return visit(uint8_t{});
        case ir::Scalar::I16: return visit(int16_t{});
        case ir::Scalar::U16: return visit(uint16_t{});
        case ir::Scalar::I32: return visit(int32_t{});
        case ir::Scalar::U32: return visit(uint32_t{});
        case ir::Scalar::F32: return visit(float{});
        case ir::Scalar::F64: break;
    }
    return visit(double{});
}

/// The number that a component of the element at `element` stands for.
double read_component(const Layout& layout, const char* element, size_t component);

}  // namespace freshet::api
