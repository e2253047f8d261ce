// The Brook+ interface.
#ifndef BROOK_STREAM_H
#define BROOK_STREAM_H

#include <string>

#include "Device.h"
#include "detail/handle.hpp"
#include "detail/libc.hpp"

namespace freshet {
namespace api {

/// `dimensions` has x first.
classic::Stream* make_typed_stream(const ::brook::StreamType* fields, const unsigned* dimensions,
                                   int rank, const char* binding, const Origin& origin);
::brook::Device* device_of(const ::brook::stream& stream, unsigned* count);
bool refuse_property(const ::brook::stream& stream);

}  // namespace api
}  // namespace freshet

namespace brook {

/// Computes every stream of this thread's runtime, and waits.
void finish();

/// A handle to a stream of `T`. Its faults are not thrown, but kept for `error()`. It inherits
/// read, write, assign, finish, isSync, error and errorLog.
template <class T>
class Stream : public stream {
public:
    /// `dimensions[0]` is the width.
    Stream(unsigned short rank, const unsigned* dimensions, const char* binding = nullptr,
           const ::freshet::api::Origin& origin = ::freshet::api::Origin::here())
        : stream(::freshet::api::make_typed_stream(getStreamType(static_cast<T*>(nullptr)),
                                                   dimensions, rank, binding, origin)) {}
    Stream(const stream& untyped) : stream(untyped) {}
    template <class Other>
    Stream(const Stream<Other>&) = delete;

    Stream domain(long long start, long long end) const { return stream::domain(start, end); }
    Stream domain(const int2& start, const int2& end) const { return stream::domain(start, end); }
    Stream domain(const int3& start, const int3& end) const { return stream::domain(start, end); }
    Stream domain(const int4& start, const int4& end) const { return stream::domain(start, end); }
    template <class Unsigned>
    Stream domain(const Unsigned* start, const Unsigned* end) const {
        return stream::domain(start, end);
    }
    Stream execDomain(int instances) const { return stream::execDomain(instances); }

    Device* getDevices(unsigned* count) const { return ::freshet::api::device_of(*this, count); }
    /// Every property is Direct3D's, so this records BR_ERROR_NOT_SUPPORTED.
    bool setProperty(const char*, void*) const { return ::freshet::api::refuse_property(*this); }
};

}  // namespace brook

#endif
