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

/// The number that a component of the element at `element` stands for.
double read_component(const Layout& layout, const char* element, size_t component);

}  // namespace freshet::api
