// What rank 0 tells a rank to do. All ranks run one program, so plain structs can be sent as bytes.
#pragma once

#include "runtime/bytes.h"
#include "runtime/graph.h"

namespace freshet::cluster {

using runtime::Box;
using runtime::Extents;

/// Names a rank's part of a plane; 0 is none. A name that holds nothing is given zeros when read.
using Id = uint64_t;

struct Part {
    Id id = 0;
    ir::Scalar scalar = ir::Scalar::F32;
    Extents extents{};
};

/// Each is followed by the items in its comment.
enum class Command : uint8_t {
    Release,   // Id list
    Upload,    // element bytes, HostComponent list; then the data, in a message of its own
    Download,  // element bytes, HostComponent list, Box; the rank answers with the data
    Exchange,  // Piece list to send, Piece list to receive
    Call,      // CallHeader, constants, LocalOperand list, Id list for what it pushes
    Alias,     // the new Id, a Part
    Compute,   // until then, calls wait, so that what is released after them can be reused
    Wait,      // the rank answers with a byte
    Stop,
};

struct HostComponent {
    Part part;
    size_t offset;
};

/// A box of a part that goes to, or comes from, `peer`; which may be the rank itself.
struct Piece {
    int peer;
    Part part;
    Box box;
};

/// A kernel's image, by the place of its module among those that the program started with.
struct KernelName {
    size_t module;
    size_t offset;
    bool is_guarded;
};
/// To be called once, before MPI is loaded.
void list_modules();
KernelName name_of(const runtime::Kernel& kernel);
const runtime::Kernel& kernel_named(const KernelName& name);

struct CallHeader {
    KernelName kernel;
    Extents domain;
    Box region;
};

struct LocalOperand {
    Part part;
    Box view;  ///< It reaches past the part, so that kernels see the whole stream's coordinates.
    Id base;
};

/// Commands, each with its items.
using Script = runtime::Bytes;

}  // namespace freshet::cluster
