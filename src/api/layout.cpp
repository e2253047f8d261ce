#include "api/layout.h"

#include <fmt/core.h>

#include <cstring>
#include <list>
#include <mutex>

#include "brook/detail/generated.hpp"
#include "ir/rounding.h"
#include "runtime/error.h"

namespace freshet::api {
namespace {

using ::brook::StreamType;

struct Family {
    StreamType first;
    int widths;
    ir::Scalar scalar;
    float unit;
};

constexpr Family kFamilies[] = {
    {::brook::__BRTFLOAT, 4, ir::Scalar::F32, 1},
    {::brook::__BRTFIXED, 4, ir::Scalar::U8, 255},
    {::brook::__BRTSHORTFIXED, 4, ir::Scalar::U16, 65535},
    {::brook::__BRTDOUBLE, 2, ir::Scalar::F64, 1},
    {::brook::__BRTINT, 4, ir::Scalar::I32, 1},
    {::brook::__BRTUINT, 4, ir::Scalar::U32, 1},
    {::brook::__BRTSHORT, 4, ir::Scalar::I16, 1},
    {::brook::__BRTUSHORT, 4, ir::Scalar::U16, 1},
    {::brook::__BRTCHAR, 4, ir::Scalar::I8, 1},
    {::brook::__BRTUCHAR, 4, ir::Scalar::U8, 1},
};

const Family& family_of(StreamType type) {
    for (const Family& family : kFamilies) {
        if (type >= family.first && type < family.first + family.widths) return family;
    }
    throw runtime::Error(fmt::format("{} is not the StreamType of a field", int{type}));
}

/// Returns where the field ends.
size_t add_field(Layout& layout, StreamType type, size_t offset) {
    const Family& family = family_of(type);
    layout.fields.push_back(type);
    for (int lane = 0; lane <= type - family.first; lane++) {
        layout.element.components.push_back({family.scalar, offset});
        layout.units.push_back(family.unit);
        offset += ir::size_of(family.scalar);
    }
    return offset;
}

Layout lay_out_as_struct(const StreamType* fields) {
    Layout layout;
    size_t end = 0;
    size_t alignment = 1;
    for (; *fields != ::brook::__BRTNONE; fields++) {
        const size_t size = ir::size_of(family_of(*fields).scalar);
        end = add_field(layout, *fields, round_up(end, size));
        alignment = std::max(alignment, size);
    }
    layout.fields.push_back(::brook::__BRTNONE);
    layout.element.bytes = round_up(end, alignment);
    return layout;
}

/// Never destroyed, because streams may be made during exit.
class Layouts {
public:
    static Layouts& all() {
        static auto* const layouts = new Layouts;
        return *layouts;
    }

    const Layout* find(const StreamType* fields) {
        const std::lock_guard lock(mutex_);
        for (const Layout& layout : known_) {
            if (layout.fields.data() == fields) return &layout;
        }
        return nullptr;
    }

    const Layout& keep(const Layout& wanted) {
        if (wanted.units.empty()) throw runtime::Error("a stream's element needs a field");
        const std::lock_guard lock(mutex_);
        for (const Layout& layout : known_) {
            if (layout.fields == wanted.fields && layout.element.bytes == wanted.element.bytes &&
                std::equal(layout.element.components.begin(), layout.element.components.end(),
                           wanted.element.components.begin(),
                           [](const auto& a, const auto& b) { return a.offset == b.offset; })) {
                return layout;
            }
        }
        return known_.emplace_back(wanted);
    }

private:
    std::mutex mutex_;
    std::list<Layout> known_;
};

}  // namespace

FieldList::FieldList() : layout_(new Layout) {}
FieldList::~FieldList() { delete layout_; }
void FieldList::add(StreamType type, size_t offset) { add_field(*layout_, type, offset); }

const StreamType* FieldList::finish(size_t bytes) {
    layout_->fields.push_back(::brook::__BRTNONE);
    layout_->element.bytes = bytes;
    return Layouts::all().keep(*layout_).fields.data();
}

const Layout& layout_of(const StreamType* fields) {
    if (!fields) throw runtime::Error("a stream's list of fields is null");
    if (const Layout* known = Layouts::all().find(fields)) return *known;
    return Layouts::all().keep(lay_out_as_struct(fields));
}

double read_component(const Layout& layout, const char* element, size_t component) {
    const auto& place = layout.element.components[component];
    return with_type(place.scalar, [&](auto value) {
        std::memcpy(&value, element + place.offset, sizeof value);
        return static_cast<double>(value) / layout.units[component];
    });
}

void pack(const StreamType* fields, const void* element, void* packed) {
    auto* next = static_cast<char*>(packed);
    for (const auto& component : layout_of(fields).element.components) {
        const size_t size = ir::size_of(component.scalar);
        std::memcpy(next, static_cast<const char*>(element) + component.offset, size);
        next += size;
    }
}

}  // namespace freshet::api
