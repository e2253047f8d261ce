// Copies between the host and the card. Threads fill or drain one piece of pinned memory while the
// link carries another.
#pragma once

#include "devices/gpu/engine.h"

namespace freshet::devices::gpu {

class Transfers {
public:
    explicit Transfers(Engine& engine) : engine_(engine) {}

    /// As in runtime::Device.
    void upload(const runtime::Transfer& transfer, const void* host);
    void download(const runtime::Transfer& transfer, void* host);

    /// The same as a download, but into a buffer on the card.
    void interleave(const runtime::Transfer& transfer, const BufferPtr& into);

private:
    static constexpr int kPieces = Driver::kMarks / 2;

    /// Pinned memory, cut into pieces that are used in turn.
    struct Staging {
        size_t piece_bytes = 0;
        int first_mark = 0;
        char* memory = nullptr;
        size_t turn = 0;

        char* piece(size_t number) const { return memory + number % kPieces * piece_bytes; }
        int mark(size_t number) const { return first_mark + static_cast<int>(number % kPieces); }
    };

    /// How one transfer is cut up.
    struct Route {
        Staging* staging = nullptr;
        int64_t elements = 0;
        int64_t step = 0;  ///< Elements in a piece.
        /// Where the device interleaves a piece; null if the host's bytes lie just so in the plane.
        BufferPtr interleaved;
        size_t offset = 0;  ///< Then: of the box in the plane, in bytes.
    };

    Route plan(const runtime::Transfer& transfer);
    void interleave(const runtime::Transfer& transfer, std::span<const BufferPtr> planes,
                    bool is_upload, const Route& route, int64_t first);
    void copy_on_host(void* to, const void* from, size_t bytes) const;

    Engine& engine_;
    Staging small_{size_t{256} << 10, 0};
    Staging large_{size_t{8} << 20, kPieces};
    std::unordered_map<std::string, Module*> kernels_;
};

}  // namespace freshet::devices::gpu
