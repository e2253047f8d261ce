#include "api/masks.h"

#include <fmt/core.h>

#include <utility>

namespace freshet::images {
extern const KernelImage mask_fill, mask_from, mask_admit, mask_close, query_widen, query_sum;
extern const KernelImage mask_restore_char, mask_restore_uchar, mask_restore_short,
    mask_restore_ushort, mask_restore_int, mask_restore_uint, mask_restore_float,
    mask_restore_double;
}  // namespace freshet::images

namespace freshet::api {

struct Mask {
    size_t references = 1;
    runtime::Stream closed;
    bool tests = false;
    bool sets = false;
};

struct Query {
    size_t references = 1;
    size_t settled = 0;
    std::vector<runtime::Stream> pending;  ///< Counts that are still on a device.

    void settle() {
        for (const runtime::Stream& stream : std::exchange(pending, {})) {
            double count = 0;
            stream.write_to_host(&count);
            settled += static_cast<size_t>(count);
        }
    }
};

namespace {

using runtime::Stream;

constexpr size_t kMostPendingCounts = 256;

/// By ir::Scalar.
constexpr const KernelImage* kRestore[] = {
    &images::mask_restore_char,   &images::mask_restore_uchar, &images::mask_restore_short,
    &images::mask_restore_ushort, &images::mask_restore_int,   &images::mask_restore_uint,
    &images::mask_restore_float,  &images::mask_restore_double};

void fill_flags(const Stream& flags, int value, const runtime::Box* region = nullptr) {
    const runtime::Argument arguments[] = {{&value, nullptr}, {nullptr, &flags}};
    runtime::call(images::mask_fill, arguments, {.region = region});
}

/// The part of the mask that lies over an output, which like a viewport may be smaller.
Stream mask_over(const Mask& mask, const Stream& output, const runtime::Kernel& kernel) {
    const runtime::Box box = runtime::Box::of(output.extents());
    if (intersect(box, runtime::Box::of(mask.closed.extents())) != box) {
        throw runtime::Error(fmt::format("{}: {} is larger than the write mask", kernel.describe(),
                                         output.describe()));
    }
    return output.extents() == mask.closed.extents() ? mask.closed : mask.closed.domain(box);
}

void count_written(Context& mine, const Stream& written) {
    const runtime::Element& element = layout_of<double>().element;
    const Stream counts = stream_like(written, element);
    const Stream total(written.storage().runtime, element, 1, runtime::kOneElement);
    call_on(images::query_widen, written, counts);
    call_on(images::query_sum, counts, total);
    for (Query* query : mine.queries) {
        query->pending.push_back(total);
        if (query->pending.size() == kMostPendingCounts) query->settle();
    }
}

/// One plane of an output, and its contents before the call.
struct SavedPlane {
    const Stream* output;
    size_t component;
    Stream old;

    void restore_where(const Stream& closed) const {
        const Stream plane = output->component(component);
        call_on(*kRestore[static_cast<int>(old.element().components[0].scalar)], closed, old, plane,
                plane);
        output->assign_component(component, plane);
    }
};

template <class T>
T* retain(T* counted) {
    if (counted) counted->references++;
    return counted;
}

template <class T>
void release(T* counted) {
    if (counted && --counted->references == 0) delete counted;
}

template <class T>
T& created(T* counted) {
    if (!counted) throw runtime::Error("a write mask or query is used before create()");
    return *counted;
}

void obey_set_mask(bool obeys) {
    Context& mine = Context::mine();
    mine.obeys_set_mask = obeys;
    if (mine.mask) mine.mask->tests = obeys;
}

}  // namespace

Context::~Context() {
    release(mask);
    for (Query* query : queries) release(query);
}

void call_under_mask(Context& mine, const KernelImage& image,
                     std::span<const runtime::Argument> arguments, runtime::CallOptions options) {
    const runtime::Kernel& kernel = runtime::kernel_of(image);
    const Mask* mask = mine.mask && mine.mask->tests ? mine.mask : nullptr;
    std::vector<const Stream*> outputs;
    for (size_t i = 0; i < arguments.size() && (mask || !mine.queries.empty()); i++) {
        if (kernel.ir.params[i].kind == ir::ParamKind::Output)
            outputs.push_back(arguments[i].stream);
    }
    if (outputs.empty() || runtime::count(outputs[0]->extents()) == 0) {
        return runtime::call(image, arguments, options);
    }

    const std::optional<Stream> closed =
        mask ? std::optional(mask_over(*mask, *outputs[0], kernel)) : std::nullopt;
    std::vector<SavedPlane> saved;
    for (const Stream* output : outputs) {
        for (size_t i = 0; mask && i < output->element().components.size(); i++) {
            saved.push_back({output, i, output->component(i)});
        }
    }

    const Stream written = stream_like(*outputs[0], layout_of<int>().element);
    const bool discards = kernel.ir.has(ir::ParamKind::Kept);
    if (discards) options.kept = &written;
    runtime::call(image, arguments, options);
    if (!discards) fill_flags(written, 1, options.region);

    if (closed) {
        for (const SavedPlane& plane : saved) plane.restore_where(*closed);
        call_on(images::mask_admit, written, *closed, written);
        if (mask->sets) call_on(images::mask_close, written, *closed, *closed);
    }
    if (!mine.queries.empty()) count_written(mine, written);
}

}  // namespace freshet::api

namespace brook {

using freshet::api::Context;
using freshet::api::created;
using freshet::api::release;
using freshet::api::retain;

write_query::write_query(const write_query& other) : query_(retain(other.query_)) {}
write_query::~write_query() { release(query_); }

write_query& write_query::operator=(write_query other) {
    std::swap(query_, other.query_);
    return *this;
}

write_query write_query::create() {
    write_query made;
    made.query_ = new freshet::api::Query;
    return made;
}

void write_query::begin() {
    end();
    query_->settled = 0;
    query_->pending.clear();
    Context::mine().queries.push_back(retain(query_));
}

void write_query::end() {
    query_->references -= std::erase(Context::mine().queries, &created(query_));
}

bool write_query::poll() {
    wait();
    return true;
}

void write_query::wait() { created(query_).settle(); }

size_t write_query::count() {
    wait();
    return query_->settled;
}

write_mask::write_mask(const write_mask& other) : mask_(retain(other.mask_)) {}
write_mask::~write_mask() { release(mask_); }

write_mask& write_mask::operator=(write_mask other) {
    std::swap(mask_, other.mask_);
    return *this;
}

write_mask write_mask::create(int height, int width) {
    write_mask made;
    made.mask_ = new freshet::api::Mask{.closed = {Context::mine().current_runtime(),
                                                   freshet::api::layout_of<int>().element,
                                                   2,
                                                   {width, height, 1, 1}}};
    return made;
}

void write_mask::bind() { release(std::exchange(Context::mine().mask, retain(&created(mask_)))); }
void write_mask::unbind() { release(std::exchange(Context::mine().mask, nullptr)); }
void write_mask::clear() { freshet::api::fill_flags(created(mask_).closed, 0); }
void write_mask::enableTest() { created(mask_).tests = true; }
void write_mask::disableTest() { created(mask_).tests = false; }
void write_mask::enableSet() { created(mask_).sets = true; }
void write_mask::disableSet() { created(mask_).sets = false; }

}  // namespace brook

void streamSetWriteMask(const brook::stream& open) {
    using namespace freshet::api;
    const Stream& flags = state_of(open, "streamSetWriteMask").stream;
    const Stream closed = stream_like(flags, layout_of<int>().element);
    call_on(freshet::images::mask_from, flags, closed);
    Context& mine = Context::mine();
    release(std::exchange(mine.mask, new Mask{.closed = closed, .tests = mine.obeys_set_mask}));
}

void streamEnableWriteMask() { freshet::api::obey_set_mask(true); }
void streamDisableWriteMask() { freshet::api::obey_set_mask(false); }

void streamBeginWriteQuery() { freshet::api::Context::mine().own_query.begin(); }

int streamEndWriteQuery() {
    brook::write_query& query = freshet::api::Context::mine().own_query;
    query.end();
    return static_cast<int>(query.count());
}
