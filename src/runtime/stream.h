// Streams, as the public interfaces see them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/shape.h"

namespace freshet::runtime {

class Runtime;
struct Value;

/// Where a stream was declared; any part may be missing. The strings must outlive the stream.
struct Origin {
    const char* name = nullptr;
    const char* file = nullptr;
    int line = 0;
};

/// "stream 'name' (file.br:12)", or as much of that as is known.
std::string describe(const Origin& origin);
/// As a declaration spells it, such as "<4, 6>".
std::string describe(int rank, const Extents& extents);

/// The layout of an element in host memory.
struct Element {
    struct Component {
        ir::Scalar scalar;
        size_t offset;
    };
    std::vector<Component> components;
    size_t bytes = 0;
};

/// An iterator's bounds: a component runs from `lo` towards `hi`.
struct Ramp {
    float lo;
    float hi;
    // Set by Stream::iterator.
    int axis = 0;
    float step = 0;
};

/// The contents that a stream shares with its views.
struct Storage {
    std::shared_ptr<Runtime> runtime;
    Element element;
    Extents extents = kOneElement;
    int rank = 1;
    Origin origin;
    std::vector<Value*> planes;  ///< The current version of each; null stands for zeros.
    std::vector<Ramp> ramps;     ///< An iterator's, until something writes to it.

    Storage() = default;
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage();
};

/// A stream or a view of one. Copies share their contents. Every function here and in runtime.h
/// throws Error for a fault of the program.
class Stream {
public:
    /// A stream of zeros. `extents` has x first, and 1 beyond `rank`.
    Stream(std::shared_ptr<Runtime> runtime, Element element, int rank, const Extents& extents,
           Origin origin = {});

    /// An iterator with an F32 component for each ramp.
    static Stream iterator(std::shared_ptr<Runtime> runtime, std::vector<Ramp> ramps, int rank,
                           const Extents& extents, Origin origin = {});

    /// A view of `box`, which counts from this stream's own corner.
    Stream domain(const Box& box) const;

    void read_from_host(const void* host) const;
    void write_to_host(void* host) const;
    /// Copies the contents of a stream with the same extents and components, from any runtime.
    void assign(const Stream& from) const;
    /// A new stream that holds one component of this one's present contents.
    Stream component(size_t index) const;
    /// Sets one component from a stream with the same extents and runtime and a single component.
    void assign_component(size_t index, const Stream& from) const;

    int rank() const { return storage_->rank; }
    const Extents& extents() const { return extents_; }
    const Element& element() const { return storage_->element; }
    Storage& storage() const { return *storage_; }
    Runtime& runtime() const { return *runtime_; }
    /// The element's; all that most calls check.
    ir::Scalar first_scalar() const { return first_scalar_; }
    /// See Storage::planes.
    Value* plane(size_t component) const { return planes_[component]; }
    bool is_empty() const { return is_empty_; }
    bool is_view() const { return is_view_; }
    /// This stream's part of its storage.
    const Box& box() const { return box_; }
    /// The same, for an Operand.
    const Box* view() const { return is_view_ ? &box_ : nullptr; }
    /// "stream 'name' (file.br:12)", for messages.
    std::string describe() const;

private:
    // What a call needs of each argument comes first, and some of it is copied from the storage.
    Runtime* runtime_ = nullptr;
    Value* const* planes_ = nullptr;
    ir::Scalar first_scalar_ = ir::Scalar::F32;
    bool is_empty_ = false;
    bool is_view_ = false;
    Extents extents_;
    std::shared_ptr<Storage> storage_;
    Box box_;
};

}  // namespace freshet::runtime
