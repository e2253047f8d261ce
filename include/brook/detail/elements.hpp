// What a stream's elements are made of.
#ifndef BROOK_DETAIL_ELEMENTS_HPP
#define BROOK_DETAIL_ELEMENTS_HPP
#pragma GCC system_header

#include <stddef.h>

#include "vectors.hpp"

namespace brook {

// clang-format off
enum StreamType {
    __BRTNONE = -1,
    __BRTSTREAM,
    __BRTFLOAT, __BRTFLOAT2, __BRTFLOAT3, __BRTFLOAT4,
    __BRTFIXED, __BRTFIXED2, __BRTFIXED3, __BRTFIXED4,
    __BRTSHORTFIXED, __BRTSHORTFIXED2, __BRTSHORTFIXED3, __BRTSHORTFIXED4,
    __BRTDOUBLE, __BRTDOUBLE2,
    __BRTINT, __BRTINT2, __BRTINT3, __BRTINT4,
    __BRTUINT, __BRTUINT2, __BRTUINT3, __BRTUINT4,
    __BRTSHORT, __BRTSHORT2, __BRTSHORT3, __BRTSHORT4,
    __BRTUSHORT, __BRTUSHORT2, __BRTUSHORT3, __BRTUSHORT4,
    __BRTCHAR, __BRTCHAR2, __BRTCHAR3, __BRTCHAR4,
    __BRTUCHAR, __BRTUCHAR2, __BRTUCHAR3, __BRTUCHAR4
};
// clang-format on

}  // namespace brook

namespace freshet {
namespace api {

/// Gathers the fields of one element type.
class FieldList {
public:
    FieldList();
    FieldList(const FieldList&) = delete;
    ~FieldList();

    void add(::brook::StreamType type, size_t offset);
    /// The list, which lasts for ever. The library remembers the offsets that go with it.
    const ::brook::StreamType* finish(size_t bytes);

private:
    struct Layout* layout_;
};

// A struct's fields are found by initialising one from Probes: each Probe is asked to convert to
// the type of its field. So a struct from any header can be an element, with no generated code.
template <class T>
struct Fields;

struct Probe {
    FieldList* list;
    size_t start;      // Of the struct in the element.
    size_t alignment;  // Of the struct, which under #pragma pack bounds that of its fields.
    size_t* used;

    template <class Field>
    operator Field() const {
        const size_t step = alignof(Field) < alignment ? alignof(Field) : alignment;
        const size_t offset = (*used + step - 1) / step * step;
        Fields<Field>::add(*list, start + offset);
        *used = offset + sizeof(Field);
        return Field();
    }
};

template <class T, class... Probes>
auto probe_fields(int, const Probe& probe, const Probes&... probes)
    -> decltype(void(T{probe, probes...}));

template <class T, class... Probes>
void probe_fields(long, const Probe&, const Probes&... probes) {
    (void)T{probes...};
}

template <class T, class... Probes>
auto probe_fields(int, const Probe& probe, const Probes&... probes)
    -> decltype(void(T{probe, probes...})) {
    api::probe_fields<T>(0, probe, probe, probes...);
}

template <class T>
struct Fields {
    static_assert(__is_class(T) && __is_aggregate(T),
                  "a stream's element is a Brook scalar or vector, or a plain struct of those");
    static constexpr ::brook::StreamType kType = ::brook::__BRTNONE;
    static void add(FieldList& list, size_t start) {
        size_t used = 0;
        api::probe_fields<T>(0, Probe{&list, start, alignof(T), &used});
    }
};

template <class T>
struct Fields<const T> : Fields<T> {};

template <::brook::StreamType kField>
struct OneField {
    static constexpr ::brook::StreamType kType = kField;
    static void add(FieldList& list, size_t offset) { list.add(kType, offset); }
};

#define FRESHET_FIELD(T, type) \
    template <>                \
    struct Fields<T> : OneField<::brook::type> {};
#define FRESHET_FIELDS(Lane, name, type) \
    FRESHET_FIELD(Lane, type)            \
    FRESHET_FIELD(name##2, type##2)      \
    FRESHET_FIELD(name##3, type##3)      \
    FRESHET_FIELD(name##4, type##4)

FRESHET_FIELDS(float, float, __BRTFLOAT)
FRESHET_FIELDS(int, int, __BRTINT)
FRESHET_FIELDS(unsigned, uint, __BRTUINT)
FRESHET_FIELDS(short, short, __BRTSHORT)
FRESHET_FIELDS(unsigned short, ushort, __BRTUSHORT)
FRESHET_FIELDS(char, char, __BRTCHAR)
FRESHET_FIELDS(unsigned char, uchar, __BRTUCHAR)
FRESHET_FIELD(signed char, __BRTCHAR)
FRESHET_FIELD(double, __BRTDOUBLE)
FRESHET_FIELD(double2, __BRTDOUBLE2)

template <class T>
const ::brook::StreamType* list_fields() {
    FieldList list;
    Fields<T>::add(list, 0);
    return list.finish(sizeof(T));
}

}  // namespace api
}  // namespace freshet

namespace brook {

/// The fields of `T`, ending in __BRTNONE.
template <class T>
const StreamType* getStreamType(T* = nullptr) {
    static const StreamType* const fields = ::freshet::api::list_fields<T>();
    return fields;
}

}  // namespace brook

#endif
