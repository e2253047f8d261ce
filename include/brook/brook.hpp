// The BrookGPU interface.
#ifndef BROOK_BROOK_HPP
#define BROOK_BROOK_HPP

// Programs count on these without including them. `freshet build` leaves out the slow two when a
// file has no use for them.
#include "detail/libc.hpp"
#ifndef FRESHET_WITHOUT_STD
#include <iostream>
#include <vector>
#endif

#include "detail/cpu_types.hpp"
#include "detail/fixed.hpp"
#include "detail/handle.hpp"
#include "detail/runtime.hpp"

#define BRTALIGNED __attribute__((aligned(16)))
#define BRTTLS __thread

typedef float4 float4ua;

namespace freshet {
namespace api {
struct Mask;
struct Query;
enum class GatherOp { Fetch, Increment };
enum class ScatterOp { Assign, Add, Multiply };
}  // namespace api
}  // namespace freshet

namespace brook {

using ::freshet::classic::StreamInterface;
#ifndef BROOK_STREAM_H
// For Stream. If Brook+ declares its own later, `brook::Stream` means that one.
using namespace ::freshet::classic;
#endif

/// One float, +infinity, in a stream of the given rank.
stream* sentinelStream(int rank);

/// Counts the elements that this thread's kernels write between `begin` and `end`.
class write_query {
public:
    write_query() : query_(nullptr) {}
    write_query(const write_query& other);
    write_query& operator=(write_query other);
    ~write_query();
    static write_query create();

    void begin();
    void end();
    bool poll();
    void wait();
    size_t count();

private:
    ::freshet::api::Query* query_;
};

/// An open or closed flag for each position of this thread's kernels' outputs.
class write_mask {
public:
    write_mask() : mask_(nullptr) {}
    write_mask(const write_mask& other);
    write_mask& operator=(write_mask other);
    ~write_mask();
    static write_mask create(int height, int width);

    void bind();
    void unbind();
    /// Opens every position.
    void clear();
    /// While the test is on, kernels skip closed positions.
    void enableTest();
    void disableTest();
    /// While this and the test are on, each position that is written closes.
    void enableSet();
    void disableSet();

private:
    ::freshet::api::Mask* mask_;
};

}  // namespace brook

using ::brook::__BRTFLOAT;
using ::brook::__BRTFLOAT2;
using ::brook::__BRTFLOAT3;
using ::brook::__BRTFLOAT4;
using ::brook::__BRTIter;
using ::brook::__BRTNONE;
using ::brook::__BRTStream;
using ::brook::sentinelStream;

// `op` is the name of a reduce kernel with two parameters. Both functions index `src`.
void streamGatherOp(const ::brook::stream& dst, const ::brook::stream& index,
                    const ::brook::stream& src, void (*op)(::brook::stream, ::brook::stream));
void streamScatterOp(const ::brook::stream& dst, const ::brook::stream& index,
                     const ::brook::stream& src, void (*op)(::brook::stream, ::brook::stream));

// The operations of BrookGPU 0.3. This scatter indexes `target`.
void streamGatherOp(const ::brook::stream& dst, const ::brook::stream& index,
                    const ::brook::stream& src, ::freshet::api::GatherOp op);
void streamScatterOp(const ::brook::stream& data, const ::brook::stream& index,
                     const ::brook::stream& target, ::freshet::api::ScatterOp op);
#define STREAM_GATHER_FETCH ::freshet::api::GatherOp::Fetch
#define STREAM_GATHER_INC ::freshet::api::GatherOp::Increment
#define STREAM_GATHER_FLOAT_INC STREAM_GATHER_INC
#define STREAM_GATHER_INTEGER_INC STREAM_GATHER_INC
#define STREAM_SCATTER_ASSIGN ::freshet::api::ScatterOp::Assign
#define STREAM_SCATTER_ADD ::freshet::api::ScatterOp::Add
#define STREAM_SCATTER_FLOAT_ADD STREAM_SCATTER_ADD
#define STREAM_SCATTER_INTEGER_ADD STREAM_SCATTER_ADD
#define STREAM_SCATTER_MUL ::freshet::api::ScatterOp::Multiply
#define STREAM_SCATTER_FLOAT_MUL STREAM_SCATTER_MUL
#define STREAM_SCATTER_INTEGER_MUL STREAM_SCATTER_MUL

// The older form of write masks and queries, one of each for a thread.
/// Closes the positions at which the first component of `open` is now zero.
void streamSetWriteMask(const ::brook::stream& open);
void streamEnableWriteMask();
void streamDisableWriteMask();
void streamBeginWriteQuery();
int streamEndWriteQuery();

extern "C" {
// Memory aligned to 32 bytes.
void* brmalloc(size_t bytes);
void* brcalloc(size_t count, size_t bytes);
void* brrealloc(void* block, size_t bytes);
void brfree(void* block);

const char** brruntimes(void);
void brsetruntime(const char* name);
::brook::int64 brmicroseconds(void);
}

#endif
