#include "codegen/gpu/transfer.h"

#include <algorithm>

#include "codegen/gpu/cells.h"

namespace freshet::codegen::gpu {
namespace {

constexpr int kTransferThreads = 256;

enum TransferNumber : uint32_t { kTransferFirst = 1, kTransferCount, kElementBytes, kFirstOffset };

}  // namespace

Program emit_transfer(const Chain& chain, const Target& target, bool is_aligned) {
    Source source(chain, target);
    Text& out = source.out;
    Cells cells(source, {});
    out.line("const fr_int k = (fr_int)FR_BLOCK * {} + thread;", kTransferThreads);
    out.line("if (k >= {}) return;", source.number(kTransferCount, "count"));
    out.line("const fr_int first = {} + k;", source.number(kTransferFirst, "start"));
    cells.locate("first", "first + 1");
    out.line("FR_GLOBAL unsigned char* const element = {} + (fr_uint)k * (fr_ulong){};",
             source.own_buffer(kInterleavedBuffer, "interleaved", "unsigned char"),
             source.number(kElementBytes, "element_bytes"));
    for (uint32_t plane = 0; plane < chain.planes.size(); plane++) {
        const Plane& facts = chain.planes[plane];
        const std::string_view unit = is_aligned ? c_type(facts.scalar) : "unsigned char";
        const std::string index =
            facts.is_view ? source.index(plane, cells.position("0")) : "first";
        std::string from = fmt::format("{} + {}", source.plane(plane), index);
        std::string to =
            "element + " + source.number(kFirstOffset + plane, fmt::format("offset{}", plane));
        if (facts.is_stored) std::swap(from, to);
        for (size_t k = 0; k < (is_aligned ? 1 : ir::size_of(facts.scalar)); k++) {
            out.line("((FR_GLOBAL {0}*)({1}))[{3}] = ((const FR_GLOBAL {0}*)({2}))[{3}];", unit, to,
                     from, k);
        }
    }
    return source.finish({.name = "transfer", .threads = kTransferThreads, .is_disjoint = true});
}

Grid transfer_grid(int64_t first, int64_t count, size_t element_bytes,
                   const std::vector<size_t>& offsets) {
    Grid grid{.blocks = divide_up(count, kTransferThreads)};
    grid.numbers[kTransferFirst] = first;
    grid.numbers[kTransferCount] = count;
    grid.numbers[kElementBytes] = element_bytes;
    std::copy(offsets.begin(), offsets.end(), grid.numbers.begin() + kFirstOffset);
    return grid;
}

}  // namespace freshet::codegen::gpu
