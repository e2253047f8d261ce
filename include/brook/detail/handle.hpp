// brook::stream, the untyped handle under both dialects, and brook::iter.
#ifndef BROOK_DETAIL_HANDLE_HPP
#define BROOK_DETAIL_HANDLE_HPP

#include "elements.hpp"

// Old makefiles pass no -O, and a kernel call copies every handle.
#define FRESHET_HANDLE_INLINE __attribute__((always_inline))

namespace freshet {
namespace classic {

/// What a handle points to. Its count is not atomic: one thread at a time may copy its handles.
class StreamInterface {
public:
    StreamInterface(const StreamInterface&) = delete;

    /// In declaration order, so x is last.
    const unsigned* getExtents() const;
    unsigned getDimension() const;
    unsigned getTotalSize() const;
    unsigned getElementSize() const;
    int getFieldCount() const;
    ::brook::StreamType getIndexedFieldType(int index) const;
    void Read(const void* host);
    void Write(void* host);

    /// Graphics interop: these two always fail.
    void* getIndexedFieldRenderData(int index);
    void synchronizeRenderData();

    FRESHET_HANDLE_INLINE void acquireReference() { references_++; }
    FRESHET_HANDLE_INLINE void releaseReference() {
        if (--references_ == 0) destroy();
    }

protected:
    StreamInterface() = default;
    ~StreamInterface() = default;

private:
    void destroy() noexcept;

    size_t references_ = 0;
};

class Stream : public StreamInterface {};

}  // namespace classic

namespace api {

typedef long long Extent;

/// Where a stream is declared, for messages.
struct Origin {
    const char* name;
    const char* file;
    int line;

    static Origin here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return Origin{nullptr, file, line};
    }
};

/// What a fault on a stream does.
enum class Faults { Throw, Record };

/// `extents` are in declaration order. No handle holds the result yet.
classic::Stream* make_stream(const ::brook::StreamType* fields, const Extent* extents, int rank,
                             const Origin& origin, Faults faults);

template <class T, class... Extents>
classic::Stream* declare(const Origin& origin, Faults faults, Extents... extents) {
    static_assert(sizeof...(Extents) >= 1 && sizeof...(Extents) <= 4,
                  "a stream has one to four extents");
    const Extent all[] = {static_cast<Extent>(extents)...};
    return make_stream(::brook::getStreamType(static_cast<T*>(nullptr)), all, sizeof...(Extents),
                       origin, faults);
}

}  // namespace api
}  // namespace freshet

namespace brook {

enum BRerror {
    BR_NO_ERROR,
    BR_ERROR_DECLARATION,
    BR_ERROR_READ,
    BR_ERROR_WRITE,
    BR_ERROR_KERNEL,
    BR_ERROR_DOMAIN,
    BR_ERROR_ASSIGN,
    BR_ERROR_INVALID_PARAMATER,
    BR_ERROR_NOT_SUPPORTED,
    BR_ERROR_WARNING
};

/// A counted reference to a stream or a view. It is one bare pointer, since programs memcpy it.
class stream {
    typedef ::freshet::classic::Stream State;
    typedef ::freshet::api::Extent Extent;
    typedef ::freshet::api::Origin Origin;
    typedef ::freshet::api::Faults Faults;

public:
    constexpr stream() : state_(nullptr) {}
    FRESHET_HANDLE_INLINE stream(State* state) : state_(state) {
        if (state_) state_->acquireReference();
    }
    FRESHET_HANDLE_INLINE stream(const stream& other) : state_(other.state_) {
        if (state_) state_->acquireReference();
    }
    /// The extents are in declaration order, and end at -1.
    stream(const StreamType* fields, int extent, ...);
    stream(const unsigned* extents, unsigned rank, const StreamType* fields);
    FRESHET_HANDLE_INLINE ~stream() {
        if (state_) state_->releaseReference();
    }
    stream& operator=(stream other) {
        swap(other);
        return *this;
    }

    template <class T>
    static stream create(Extent x, const Origin& origin = Origin::here()) {
        return ::freshet::api::declare<T>(origin, Faults::Throw, x);
    }
    template <class T>
    static stream create(Extent y, Extent x, const Origin& origin = Origin::here()) {
        return ::freshet::api::declare<T>(origin, Faults::Throw, y, x);
    }
    template <class T>
    static stream create(Extent z, Extent y, Extent x, const Origin& origin = Origin::here()) {
        return ::freshet::api::declare<T>(origin, Faults::Throw, z, y, x);
    }
    template <class T>
    static stream create(Extent w, Extent z, Extent y, Extent x,
                         const Origin& origin = Origin::here()) {
        return ::freshet::api::declare<T>(origin, Faults::Throw, w, z, y, x);
    }

    void swap(stream& other) {
        State* const mine = state_;
        state_ = other.state_;
        other.state_ = mine;
    }

    /// From the host into the stream. Brook+'s flags are hints, which change nothing.
    void read(const void* host, const char* flags = nullptr) const;
    /// From the stream to the host; complete on return.
    void write(void* host, const char* flags = nullptr) const;

    /// A view of the half-open box, x first.
    stream domain(Extent start, Extent end) const;
    stream domain(const int2& start, const int2& end) const;
    stream domain(const int3& start, const int3& end) const;
    stream domain(const int4& start, const int4& end) const;

    // Brook+ has these on the streams that a .br file declares, as on brook::Stream<T>.
    template <class Unsigned>  // Or else domain(0, 0) could mean two null pointers.
    stream domain(const Unsigned* start, const Unsigned* end) const {
        return view_between(start, end);
    }
    stream execDomain(int instances) const;
    void assign(const stream& from) const;
    void finish() const;
    bool isSync() const;
    BRerror error() const;
    const char* errorLog() const;

    FRESHET_HANDLE_INLINE operator State*() const { return state_; }
    /// Fails on a null handle.
    State* operator->() const;

private:
    stream view_between(const unsigned* start, const unsigned* end) const;

    State* state_;
};

/// A read-only stream whose elements run from one bound towards another.
class iter : public stream {
public:
    constexpr iter() {}
    /// After the type: the extents, -1, the low bound's lanes, the high bound's, and -1.
    template <class... Numbers>
    iter(StreamType type, Numbers... numbers) {
        const double all[] = {static_cast<double>(numbers)...};
        *this = iter(::freshet::api::Origin(), type, all, sizeof...(Numbers));
    }
    iter(const ::freshet::api::Origin& origin, StreamType type, const double* numbers,
         size_t count);
};

typedef stream __BRTStream;
typedef iter __BRTIter;

}  // namespace brook

inline void streamRead(const ::brook::stream& s, const void* host) { s.read(host); }
inline void streamWrite(const ::brook::stream& s, void* host) { s.write(host); }
inline void streamSwap(::brook::stream& a, ::brook::stream& b) { a.swap(b); }
/// The extents (x, y, z, w), with 0 for an axis that is missing.
float4 streamSize(const ::brook::stream& s);
void streamPrint(const ::brook::stream& s, bool ignored = false);

#endif
