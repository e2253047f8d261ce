// Each block counts its pushes, learns how many came before it by looking back over the totals that
// earlier blocks have published, and runs the kernel again to write them. None may wait for one
// that has not started: CUDA starts them in order, and elsewhere they take their places from a
// counter.
#include "codegen/gpu/compact.h"

#include <algorithm>

#include "codegen/gpu/cells.h"

namespace freshet::codegen::gpu {
namespace {

using ir::Op;

constexpr int kCompactThreads = 256;
constexpr int kMostCompactCells = 16;
/// The capacity is passed in such steps, to fit 32 bits; the planes' padding covers the rounding.
constexpr int64_t kCapacityStep = kPlanePadding / sizeof(double);
constexpr size_t kStagingBytes = 24 << 10;

enum CompactNumber : uint32_t { kCompactElements = 1, kCompactRoom, kCompactBlocks };

// Given each thread's `own`, these find the sums `earlier` in the block and `all` over it.
constexpr std::string_view kScanByShuffles = R"(fr_ulong earlier = own, all = 0;
#pragma unroll
for (int gap = 1; gap < 32; gap *= 2) {
const fr_ulong other = fr_shuffle_up(earlier, gap, 32);
if (thread % 32 >= gap) earlier += other;
}
if (thread % 32 == 31) sums[thread / 32] = earlier;
earlier -= own;
fr_barrier();
#pragma unroll
for (int k = 0; k < 8; k++) {
if (k < thread / 32) earlier += sums[k];
all += sums[k];
}
)";

constexpr std::string_view kScanInMemory = R"(fr_ulong earlier = 0, all = 0;
sums[16 + thread] = own;
fr_barrier();
#pragma unroll
for (int k = 0; k < 15; k++) earlier += k < thread % 16 ? sums[16 + thread / 16 * 16 + k] : 0;
if (thread % 16 == 15) sums[thread / 16] = earlier + own;
fr_barrier();
#pragma unroll
for (int k = 0; k < 16; k++) {
if (k < thread / 16) earlier += sums[k];
all += sums[k];
}
)";

// Given the block's `total`, this finds the number `before` it. A status has a count in its low
// bits, under 1 for a block's own or 2 for one that includes all earlier blocks.
constexpr std::string_view kLookBack = R"(fr_ulong before = 0;
while (thread == 0 && block > 0 && fr_peek(status + block - 1) == 0) fr_pause();
fr_barrier();
for (int back = block - 1 - thread, nearest = 256; nearest == 256; back -= 256) {
fr_ulong word = (fr_ulong)2 << 62;
if (back >= 0) {
do word = fr_peek(status + back); while (word == 0);
}
if (thread == 0) search[0] = 256, search[1] = 0, *found = 0;
fr_barrier();
if (word >> 62 == 2) fr_atomic_min(search, (unsigned)thread);
fr_barrier();
nearest = search[0];
if (thread < nearest) fr_atomic_add(search + 1, (unsigned)word);
if (thread == nearest) *found = word << 2 >> 2;
fr_barrier();
before += search[1] + *found;
fr_barrier();
}
if (thread == 0) fr_post(status + block, (fr_ulong)2 << 62 | (before + total));
)";

void add_lines(Text& out, std::string_view text) {
    for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
         text.remove_prefix(end + 1)) {
        out.add(text.substr(0, end));
    }
}

/// From the `count` of each run of a thread's cells, finds its `place` among the block's `total`.
void write_scan(Source& source, int runs) {
    // Several runs are scanned at once, in 16 bits each: no more fit the staging area.
    Text& out = source.out;
    out.add("fr_ulong own = 0;");
    for (int run = 0; run < runs; run++)
        out.line("own |= (fr_ulong)count[{}] << {};", run, 16 * run);
    add_lines(out, source.target.lanes >= 32 ? kScanByShuffles : kScanInMemory);
    out.line("unsigned place[{}], total = 0;", runs);
    for (int run = 0; run < runs; run++) {
        const std::string field = runs == 1 ? "" : fmt::format(" >> {} & 0xffff", 16 * run);
        out.line("place[{0}] = total + (unsigned)(earlier{1}); total += (unsigned)(all{1});", run,
                 field);
    }
    out.add("if (thread == 0) fr_post(status + block, (fr_ulong)1 << 62 | total);");
}

void write_vout(Source& source, Cells& cells, const CompactLayout& layout, size_t number,
                uint32_t first_buffer) {
    Text& out = source.out;
    const Vout& vout = layout.vouts[number];
    const std::vector<ir::Scalar>& components =
        source.chain.stages[0].kernel->params[vout.param].components;
    std::vector<std::string> planes;
    std::vector<std::string> stages;
    for (size_t k = 0; k < components.size(); k++) {
        const std::string_view type = c_type(components[k]);
        planes.push_back(
            source.own_buffer(first_buffer + k, fmt::format("vout{}_{}", number, k), type));
        if (!layout.is_staged) continue;
        const size_t room = kCompactThreads * layout.cells * vout.pushes;
        stages.push_back(
            source.shared(planes[k] + "_staged", type, room * ir::size_of(components[k])));
    }
    out.line("FR_GLOBAL fr_ulong* const status = progress + {} + {} * {};", 1 + layout.vouts.size(),
             number, source.number(kCompactBlocks, "blocks"));
    const int runs = static_cast<int>(divide_up(layout.cells, Cells::kRun));
    const std::string place = fmt::format("place[e / {}]", Cells::kRun);
    out.line("unsigned count[{}] = {{0}};", runs);
    cells.compute(0, {.push = [&](uint32_t param, const std::vector<std::string>&) {
                      if (param == vout.param) out.line("count[e / {}]++;", Cells::kRun);
                  }});
    write_scan(source, runs);
    if (!layout.is_staged) add_lines(out, kLookBack);
    const std::string capacity =
        fmt::format("(fr_ulong){} * {}", source.number(kCompactRoom, "room"), kCapacityStep);
    cells.compute(0, {.push = [&](uint32_t param, const std::vector<std::string>& values) {
                      if (param != vout.param) return;
                      for (size_t k = 0; k < values.size(); k++) {
                          if (layout.is_staged) {
                              out.line("{}[{}] = {};", stages[k], place, values[k]);
                          } else {
                              out.line("if (before + {0} < {1}) {2}[before + {0}] = {3};", place,
                                       capacity, planes[k], values[k]);
                          }
                      }
                      out.line("{}++;", place);
                  }});
    if (layout.is_staged) {
        add_lines(out, kLookBack);
        out.line("for (unsigned k = thread; k < total && before + k < {}; k += {}) {{", capacity,
                 kCompactThreads);
        for (size_t k = 0; k < planes.size(); k++)
            out.line("{}[before + k] = {}[k];", planes[k], stages[k]);
        out.add("}");
    }
    out.line("if (thread == 0 && block == blocks - 1) progress[{}] = before + total;", 1 + number);
}

}  // namespace

CompactLayout choose_compact_layout(const Chain& chain) {
    const ir::Kernel& kernel = *chain.stages[0].kernel;
    CompactLayout layout;
    size_t bytes = 0;
    bool is_bounded = true;
    for (uint32_t param = 0; param < kernel.params.size(); param++) {
        if (kernel.params[param].kind != ir::ParamKind::Vout) continue;
        Vout vout{param};
        int loops = 0;
        for (const ir::Inst& inst : kernel.code) {
            loops += (inst.op == Op::Loop ? 1 : 0) - (inst.op == Op::EndLoop ? 1 : 0);
            if (inst.op != Op::Push || inst.index != param) continue;
            vout.pushes++;
            if (loops > 0) vout.is_bounded = is_bounded = false;
        }
        for (const ir::Scalar scalar : kernel.params[param].components) {
            bytes += vout.pushes * ir::size_of(scalar);
        }
        layout.vouts.push_back(vout);
    }
    layout.is_staged = is_bounded && bytes * kCompactThreads <= kStagingBytes;
    const int instructions = instruction_count(kernel) + 4 * static_cast<int>(kernel.slots.size());
    const auto fits = [&](int cells) {
        return cells * bytes * kCompactThreads <= kStagingBytes && cells * instructions <= 640;
    };
    while (layout.is_staged && layout.cells < kMostCompactCells && fits(2 * layout.cells))
        layout.cells *= 2;
    return layout;
}

Program emit_compact(const Chain& chain, const Target& target, const CompactLayout& layout) {
    Source source(chain, target);
    Text& out = source.out;
    const ir::Kernel& kernel = *chain.stages[0].kernel;
    Cells cells(source, {.count = layout.cells, .is_packed = !has_views(chain)});
    source.own_buffer(kProgressBuffer, "progress", "fr_ulong");
    source.shared("sums", "fr_ulong", (target.lanes >= 32 ? 8 : kCompactThreads + 16) * 8);
    source.shared("search", "unsigned", 3 * 4);
    source.shared("found", "fr_ulong", 8);
    if (target.dialect == Dialect::Cuda) {
        out.add("const int block = FR_BLOCK;");
    } else {
        out.add("if (thread == 0) search[2] = fr_atomic_add((FR_GLOBAL unsigned*)progress, 1u);");
        out.add("fr_barrier();");
        out.add("const int block = search[2];");
    }
    const int run = std::min(layout.cells, Cells::kRun);
    out.line("const fr_int mine = (fr_int)block * {} + thread * {};",
             kCompactThreads * layout.cells, run);
    out.line("const fr_int first = mine < {0} ? mine : 0, end = mine < {0} ? {0} : 0;",
             source.number(kCompactElements, "elements"));
    cells.locate("first", "end", kCompactThreads * run);
    cells.load(1);
    uint32_t buffer = kFirstPushedBuffer;
    for (size_t number = 0; number < layout.vouts.size(); number++) {
        out.add("{");
        write_vout(source, cells, layout, number, buffer);
        out.add("}");
        buffer += kernel.params[layout.vouts[number].param].components.size();
    }
    // Blocks spend long waiting, so a light kernel gives up registers to have more of them.
    return source.finish({.name = "push_" + kernel.name,
                          .threads = kCompactThreads,
                          .blocks = layout.cells == kMostCompactCells
                                        ? target.threads_per_processor / kCompactThreads
                                        : 0});
}

Grid compact_grid(const CompactLayout& layout, int64_t elements, int64_t capacity) {
    Grid grid{.blocks = divide_up(elements, kCompactThreads * layout.cells)};
    grid.numbers[kCompactElements] = elements;
    grid.numbers[kCompactRoom] = divide_up(capacity, kCapacityStep);
    grid.numbers[kCompactBlocks] = grid.blocks;
    return grid;
}

size_t progress_bytes(const CompactLayout& layout, const Grid& grid) {
    return 8 * (1 + layout.vouts.size() * (1 + grid.blocks));
}

}  // namespace freshet::codegen::gpu
