// What generated code calls. Not for users.
#ifndef BROOK_DETAIL_GENERATED_HPP
#define BROOK_DETAIL_GENERATED_HPP

#include "handle.hpp"
#include "kernel.hpp"

namespace freshet {
namespace api {

/// For one parameter of a kernel: a constant's packed components, or else a stream.
struct Argument {
    const void* constant;
    classic::Stream* stream;
};

struct Vout {
    ::brook::stream* handle;
    const ::brook::StreamType* fields;
};

void call(const KernelImage& image, const Argument* arguments, size_t count,
          const Vout* vouts = nullptr);
/// A reduction to the stream among its arguments.
void reduce(const KernelImage& image, const Argument* arguments, size_t count);
/// A reduction to a host variable; the target's argument is left empty.
void reduce(const KernelImage& image, Argument* arguments, size_t count, void* result,
            const ::brook::StreamType* fields);

void pack(const ::brook::StreamType* fields, const void* element, void* packed);

/// A struct constant, without its padding.
template <class T>
struct Packed {
    char bytes[sizeof(T)];
    explicit Packed(const T& value) { pack(::brook::getStreamType<T>(), &value, bytes); }
};

/// The argument for a gather whose sizes are all given: a stream, or a host array.
class Table {
public:
    Table(const ::brook::stream& stream) : stream_(&stream), host_(nullptr) {}
    Table(const void* host) : stream_(nullptr), host_(host) {}

    template <class T, class... Extents>
    ::brook::stream as(Extents... extents) const {
        const Extent all[] = {extents...};
        return stream_ ? *stream_ : upload(::brook::getStreamType<T>(), all, sizeof...(Extents));
    }

private:
    ::brook::stream upload(const ::brook::StreamType* fields, const Extent* extents,
                           int rank) const;

    const ::brook::stream* stream_;
    const void* host_;
};

/// Brook+'s limits on this thread's next call of a kernel.
class NextCall {
public:
    constexpr explicit NextCall(const KernelImage& image) : image_(&image) {}
    void domainOffset(const uint4& offset) const;
    void domainSize(const uint4& size) const;

private:
    const KernelImage* image_;
};

/// `iter T name<extents> = iter(lo, hi)` is `IteratorShape<T>(origin, extents).between(lo, hi)`.
template <class T>
class IteratorShape {
public:
    template <class... Extents>
    IteratorShape(const Origin& origin, Extents... extents)
        : origin_(origin),
          rank_(sizeof...(Extents)),
          numbers_{static_cast<double>(static_cast<Extent>(extents))...} {
        static_assert(sizeof...(Extents) <= 4, "an iterator has one to four extents");
    }

    ::brook::iter between(const T& lo, const T& hi) {
        const size_t lanes = sizeof(T) / sizeof(float);
        double* next = numbers_ + rank_;
        *next++ = -1;
        for (size_t i = 0; i < lanes; i++) *next++ = reinterpret_cast<const float*>(&lo)[i];
        for (size_t i = 0; i < lanes; i++) *next++ = reinterpret_cast<const float*>(&hi)[i];
        return ::brook::iter(origin_, *::brook::getStreamType<T>(),
                             static_cast<const double*>(numbers_), size_t(next - numbers_));
    }

private:
    Origin origin_;
    size_t rank_;
    double numbers_[13];
};

/// Whether the host's type `T` is the scalar or vector `Element` to a kernel.
template <class T, class Element>
constexpr bool is_element() {
    return Fields<T>::kType == Fields<Element>::kType;
}

/// A function, because braces would split the argument of a macro.
inline Origin origin(const char* name, const char* file, int line) {
    return Origin{name, file, line};
}

}  // namespace api
}  // namespace freshet

#define FRESHET_SPELLING(...) #__VA_ARGS__
#define FRESHET_EXPANSION(...) FRESHET_SPELLING(__VA_ARGS__)

#endif
