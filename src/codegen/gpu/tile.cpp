#include "codegen/gpu/tile.h"

#include <algorithm>

#include "codegen/gpu/body.h"

namespace freshet::codegen::gpu {

Tile::Tile(Source& source, const Stencil& stencil, const StencilLayout& layout)
    : count(layout.rows * layout.cells),
      source_(source),
      out_(source.out),
      stencil_(stencil),
      layout_(layout),
      is_packed_(stencil.chain.alignment >= layout.cells),
      columns_(stencil.lines.size(), -1) {
    for (uint32_t plane = 0; plane < stencil.flows.size(); plane++) {
        if (!is_input(plane)) continue;
        inputs_.push_back(plane);
        if (ring_length(plane) > 0) ring_lengths_.insert(ring_length(plane));
    }
    // A stage reads its lines along the walk with as few 16-byte loads as can be.
    for (const Stencil::Step& step : stencil.steps) {
        for (const auto& [value, line] : step.lines) {
            if (stencil.lines[line].axis == stencil.walk_axis && columns_[line] < 0)
                columns_[line] = table_width_++;
        }
        table_width_ = round_up(table_width_, 4);
    }
}

bool Tile::is_input(uint32_t plane) const {
    return stencil_.flows[plane].is_held && !stencil_.chain.planes[plane].is_computed;
}

bool Tile::is_async(uint32_t plane) const {
    const size_t access =
        ir::size_of(stencil_.chain.planes[plane].scalar) * (is_packed_ ? layout_.cells : 1);
    return layout_.walks && source_.target.copies_async && access >= 4;
}

/// Each thread has slots of its own in shared memory, for layers in flight and parked ones.
int Tile::ring_length(uint32_t plane) const {
    if (!is_async(plane) && !is_parked(plane)) return 0;
    return (is_parked(plane) ? stencil_.flows[plane].age : 0) +
           (is_async(plane) ? layout_.ahead : 0) + 1;
}

std::string Tile::ring(uint32_t plane, int age, int row) {
    const ir::Scalar scalar = stencil_.chain.planes[plane].scalar;
    const int length = ring_length(plane);
    const int slot = layout_.threads() * count;
    const int back = (age + length) % length;
    const std::string name = source_.shared(fmt::format("ring{}", plane), c_type(scalar),
                                            length * slot * ir::size_of(scalar));
    const std::string now = fmt::format("slot{}", length);
    const std::string start = back == 0 ? now
                                        : fmt::format("({0} >= {1} ? {0} - {1} : {0} + {2})", now,
                                                      back * slot, (length - back) * slot);
    return fmt::format("{} + {} + ({} + thread) * {}", name, start, row * layout_.threads(),
                       layout_.cells);
}

std::string Tile::wrapped(int axis, const std::string& position) {
    const std::string extent = source_.domain(axis);
    if (axis != stencil_.walk_axis)
        return fmt::format("(({0}) % {1} + {1}) % {1}", position, extent);
    return fmt::format("{0} + ({0} < 0 ? {1} : {0} >= {1} ? -{1} : 0)", position, extent);
}

std::string Tile::inside(int axis, const std::string& position) {
    // Not fr_clamp, since kernels may compare this; see the note on `zero` in dialect.cpp.
    return fmt::format("fr_min(fr_max({}, 0), {} - 1 + zero)",
                       stencil_.wraps[axis] ? wrapped(axis, position) : position,
                       source_.domain(axis));
}

Coordinates Tile::position(int lag) {
    Coordinates at = {fmt::format("x[e % {}]", layout_.cells), "0", "0", "0"};
    if (stencil_.row_axis >= 0) at[1] = fmt::format("y[e / {}]", layout_.cells);
    if (layout_.walks)
        at[stencil_.walk_axis] = inside(stencil_.walk_axis, fmt::format("i - {}", lag));
    return at;
}

std::string Tile::is_at(int axis, int at, int cell, int lag) {
    const int column = cell % layout_.cells;
    if (axis == 0 && is_packed_ && (at - column) % layout_.cells != 0) return "";

    std::string here = axis == stencil_.walk_axis
                           ? fmt::format("i - {}", lag)
                           : fmt::format("{0}0 + d{0} + {1}", kAxisNames[axis],
                                         axis == 0 ? column : cell / layout_.cells);
    if (stencil_.wraps[axis]) here = wrapped(axis, here);
    return at < 0 ? fmt::format("{} == {} - {}", here, source_.domain(axis), -at)
                  : fmt::format("{} == {}", here, at);
}

std::string Tile::is_interior(int axes) {
    std::string condition = "true";
    for (int axis = 0; axis < stencil_.chain.rank; axis++) {
        if ((axes >> axis & 1) == 0 || stencil_.margin[axis] == 0) continue;
        const bool walks = axis == stencil_.walk_axis;
        const std::string begin = walks ? "begin" : fmt::format("{}0", kAxisNames[axis]);
        const std::string end =
            walks ? "end"
                  : fmt::format("{} + {}", begin, tile_span(stencil_, layout_, axis).stored);
        condition += fmt::format(
            " && {} >= {} && {} + {} <= {}", begin, stencil_.below[axis] + stencil_.margin[axis],
            end, stencil_.above[axis] + stencil_.margin[axis], source_.domain(axis));
    }
    return condition;
}

void Tile::place() {
    const bool has_rows = stencil_.row_axis >= 0;
    const std::string nx = source_.domain(0);
    const TileSpan across = tile_span(stencil_, layout_, 0);
    out_.line("const unsigned column = FR_BLOCK % (unsigned){0}, band = FR_BLOCK / (unsigned){0};",
              source_.number(kTilesAcross, "across"));
    if (has_rows || layout_.groups == 1) {
        out_.line("const fr_int x0 = (fr_int)column * {};", across.stored);
    } else {
        out_.line("const fr_int x0 = ((fr_int)column * {} + fr_first_lane(thread / {})) * {};",
                  layout_.groups, layout_.lanes, across.stored);
    }
    out_.line("const int dx = thread % {} * {} - {};", layout_.lanes, layout_.cells, across.before);
    out_.line("fr_int x[{0}], y[{1}], at[{2}];", layout_.cells, layout_.rows, count);
    out_.line("bool keeps[{}];", count);
    source_.for_cells(layout_.cells);
    if (is_packed_) {
        out_.line("x[e] = fr_min(fr_max({}, 0), {} - {} + zero) + e;",
                  stencil_.wraps[0] ? wrapped(0, "x0 + dx") : "x0 + dx", nx, layout_.cells);
    } else {
        out_.line("x[e] = {};", inside(0, "x0 + dx + e"));
    }
    out_.add("}");
    std::string keeps = fmt::format("dx >= 0 && dx < {} && x0 + dx + e % {} < {}", across.stored,
                                    layout_.cells, nx);
    std::string at = fmt::format("x[e % {}]", layout_.cells);
    if (has_rows) {
        const TileSpan down = tile_span(stencil_, layout_, 1);
        out_.line("const fr_int y0 = (fr_int)(band % (unsigned){}) * {};",
                  source_.number(kTilesDown, "down"), down.stored);
        out_.line("const int dy = thread / {} * {} - {};", layout_.lanes, layout_.rows,
                  down.before);
        source_.for_cells(layout_.rows);
        out_.line("y[e] = {};", inside(1, "y0 + dy + e"));
        out_.add("}");
        keeps += fmt::format(" && (unsigned)(dy + e / {0}) < {1} && y0 + dy + e / {0} < {2}",
                             layout_.cells, down.stored, source_.domain(1));
        at += fmt::format(" + y[e / {}] * {}", layout_.cells, nx);
    }
    source_.for_cells(count);
    out_.line("at[e] = {};", at);
    out_.line("keeps[e] = {};", keeps);
    out_.add("}");
    if (!layout_.walks) return;
    const std::string length = source_.domain(stencil_.walk_axis);
    // Walks at the two ends are slower, so they start first.
    out_.line("const fr_int order = {}, walk = order == 0 ? ({} - 1) / {} : order - 1;",
              has_rows ? "band / (unsigned)down" : "band", length,
              source_.number(kLayersEach, "layers"));
    out_.line("const fr_int begin = walk * layers, end = fr_min(begin + layers, {});", length);
    out_.line("const fr_int start = begin + {}, stride = {};", stencil_.first,
              has_rows ? "nx * ny" : "nx");
    out_.line("const fr_int top = end + {};", stencil_.above[stencil_.walk_axis] - 1);
}

std::string Tile::line_element(const Stencil::Line& line, const std::string& position) {
    Coordinates at = {"0", "0", "0", "0"};
    for (int axis = 0; axis < kAxes; axis++) {
        const bool is_relative = (line.relative >> axis & 1) != 0;
        if (!is_relative && line.literals[axis] <= 0) continue;
        at[axis] = fmt::format("fr_clamp({} + {}, {})", is_relative ? position : "0",
                               line.literals[axis], source_.extent(line.plane, axis));
    }
    return fmt::format("{}[{}]", source_.plane(line.plane), source_.index(line.plane, at));
}

void Tile::load_lines() {
    for (size_t k = 0; k < stencil_.lines.size(); k++) {
        const Stencil::Line& line = stencil_.lines[k];
        if (line.axis == stencil_.walk_axis) continue;
        const int length = line.axis == 0 ? layout_.cells : layout_.rows;
        out_.line("{} line{}[{}];", value_type(stencil_.chain.planes[line.plane]), k, length);
        source_.for_cells(length);
        out_.line("line{}[e] = {};", k, line_element(line, line.axis == 0 ? "x[e]" : "y[e]"));
        out_.add("}");
    }
}

/// Row r of the table has the lines along the walk, at layer `start - last + r`.
void Tile::fill_table() {
    const int extra = 2 * stencil_.last - stencil_.first + layout_.unroll;
    source_.shared("table", "unsigned", 4 * table_width_ * (kLongestWalk + extra));
    out_.line("for (int r = thread; r < layers + {}; r += {}) {{", extra, layout_.threads());
    out_.line("const fr_int layer = start - {} + r;", stencil_.last);
    for (size_t k = 0; k < stencil_.lines.size(); k++) {
        if (columns_[k] < 0) continue;
        const Stencil::Line& line = stencil_.lines[k];
        const bool is_float = stencil_.chain.planes[line.plane].scalar == ir::Scalar::F32;
        out_.line("table[r * {} + {}] = {}({});", table_width_, columns_[k],
                  is_float ? "fr_bits" : "(unsigned)",
                  line_element(line, inside(line.axis, "layer")));
    }
    out_.add("}");
    out_.add("fr_barrier();");
}

std::string Tile::line(size_t line, int lag) {
    const Stencil::Line& facts = stencil_.lines[line];
    if (columns_[line] < 0)
        return fmt::format("line{}[e {} {}]", line, facts.axis == 0 ? '%' : '/', layout_.cells);
    const std::string name = fmt::format("listed{}", columns_[line] / 4);
    if (fetched_.insert(name).second) {
        out_.line(
            "const uint4 {} = *(const FR_LOCAL uint4*)(table + (int)(i - start + {}) * {} + {});",
            name, stencil_.last - lag, table_width_, columns_[line] / 4 * 4);
    }
    const Plane& plane = stencil_.chain.planes[facts.plane];
    return fmt::format(
        "{}({}.{})",
        plane.scalar == ir::Scalar::F32 ? "fr_f32" : fmt::format("({})", value_type(plane)), name,
        kAxisNames[columns_[line] % 4]);
}

Coordinates Tile::coordinates_of(int cell, const std::string& layer) const {
    Coordinates at = {fmt::format("x[{}]", cell % layout_.cells), "0", "0", "0"};
    if (stencil_.row_axis >= 0) at[1] = fmt::format("y[{}]", cell / layout_.cells);
    if (layout_.walks) at[stencil_.walk_axis] = layer;
    return at;
}

std::string Tile::address(uint32_t plane, const std::string& layer, int cell) {
    if (stencil_.chain.planes[plane].falls_short) {
        Coordinates at = coordinates_of(cell, layer);
        for (int axis = stencil_.chain.planes[plane].spans_x ? 1 : 0; axis < stencil_.chain.rank;
             axis++)
            at[axis] = fmt::format("fr_min({}, {} - 1)", at[axis], source_.extent(plane, axis));
        return fmt::format("{} + (fr_uint)({})", source_.plane(plane), source_.index(plane, at));
    }
    return fmt::format("{} + (fr_uint)({}at[{}])", source_.plane(plane),
                       layer.empty() ? "" : layer + " * stride + ", cell);
}

void Tile::load(const std::string& array, uint32_t plane, const std::string& layer) {
    const int width = is_packed_ ? layout_.cells : 1;
    for (int cell = 0; cell < count; cell += width) {
        source_.load_vector(array, cell, width, stencil_.chain.planes[plane].scalar,
                            address(plane, layer, cell));
    }
}

/// Starts to load the layers of a later iteration: into the rings, or else one ahead into
/// registers.
void Tile::prefetch(int iterations_ahead) {
    bool has_copies = false;
    for (const uint32_t plane : inputs_) {
        const bool is_in_loop = iterations_ahead == layout_.ahead;
        if (!is_async(plane) && !is_in_loop && iterations_ahead > 0) continue;
        const int ahead = is_async(plane) || !is_in_loop ? iterations_ahead : 1;
        out_.add("{");
        out_.line("const fr_int wanted = fr_min({} + {}, top), layer = {};",
                  is_in_loop ? "i" : "start", ahead - stencil_.flows[plane].lag,
                  inside(stencil_.walk_axis, "wanted"));
        if (is_async(plane)) {
            has_copies = true;
            const int size = static_cast<int>(ir::size_of(stencil_.chain.planes[plane].scalar));
            const int width = is_packed_ ? std::min(layout_.cells, 16 / size) : 1;
            for (int cell = 0; cell < count; cell += width) {
                out_.line("fr_copy_async({} + {}, {}, {}, {});",
                          ring(plane, -ahead, cell / layout_.cells), cell % layout_.cells,
                          address(plane, "layer", cell), width * size == 16 ? "cg" : "ca",
                          width * size);
            }
        } else {
            load(fmt::format("next{}", plane), plane, "layer");
        }
        out_.add("}");
    }
    if (has_copies) out_.add("fr_commit_copies();");
}

void Tile::begin() {
    place();
    if (table_width_ > 0) fill_table();
    if (stencil_.row_axis < 0 && layout_.groups > 1) out_.add("if (x0 >= nx) return;");
    load_lines();
    for (uint32_t plane = 0; plane < stencil_.flows.size(); plane++) {
        const Stencil::Flow& flow = stencil_.flows[plane];
        const std::string_view type = value_type(stencil_.chain.planes[plane]);
        for (int age = 0; flow.is_held && !is_parked(plane) && age <= flow.age; age++) {
            out_.line("{} r{}_{}[{}] = {{0}};", type, plane, age, count);
        }
        if (!is_input(plane) || is_async(plane)) continue;
        if (layout_.walks) {
            out_.line("{} next{}[{}];", type, plane, count);
        } else {
            load(layer(plane, 0), plane, "");
        }
    }
    for (const int length : ring_lengths_) out_.line("int slot{} = 0;", length);
    for (int ahead = 0; layout_.walks && ahead < layout_.ahead; ahead++) prefetch(ahead);
}

void Tile::open_walk() {
    if (!layout_.walks) return;
    out_.add("#pragma unroll 1");
    out_.line("for (fr_int base = start; base < end + {}; base += {}) {{", stencil_.last,
              layout_.unroll);
    for (const int length : ring_lengths_) {
        // It is 0 anyway, but the compiler can then work out every slot.
        if (layout_.unroll % length == 0) out_.line("slot{} = 0;", length);
    }
    out_.add("#pragma unroll");
    out_.line("for (int turn = 0; turn < {}; turn++) {{", layout_.unroll);
    out_.add("const fr_int i = base + turn;");
    const auto rows = [&](const auto& move) {
        for (int row = 0; row < layout_.rows; row++) move(row, row * layout_.cells);
    };
    for (const uint32_t plane : inputs_) {
        if (is_async(plane)) continue;
        if (is_parked(plane)) {
            rows([&](int row, int cell) {
                source_.store_vector(fmt::format("next{}", plane), cell, layout_.cells,
                                     stencil_.chain.planes[plane].scalar, ring(plane, 0, row),
                                     "FR_LOCAL");
            });
        } else {
            source_.for_cells(count);
            out_.line("r{0}_0[e] = next{0}[e];", plane);
            out_.add("}");
        }
    }
    prefetch(layout_.ahead);
    if (std::none_of(inputs_.begin(), inputs_.end(),
                     [&](uint32_t plane) { return is_async(plane); }))
        return;
    out_.line("fr_await_copies({});", layout_.ahead);
    for (const uint32_t plane : inputs_) {
        if (!is_async(plane) || is_parked(plane)) continue;
        rows([&](int row, int cell) {
            source_.load_vector(layer(plane, 0), cell, layout_.cells,
                                stencil_.chain.planes[plane].scalar, ring(plane, 0, row),
                                "FR_LOCAL");
        });
    }
}

void Tile::close_walk() {
    if (!layout_.walks) return;
    source_.for_cells(count);
    for (uint32_t plane = 0; plane < stencil_.flows.size(); plane++) {
        for (int age = is_parked(plane) ? 0 : stencil_.flows[plane].age; age > 0; age--) {
            out_.line("r{0}_{1}[e] = r{0}_{2}[e];", plane, age, age - 1);
        }
    }
    out_.add("}");
    const int slot = layout_.threads() * count;
    for (const int length : ring_lengths_) {
        out_.line("slot{0} = slot{0} == {1} ? 0 : slot{0} + {2};", length, (length - 1) * slot,
                  slot);
    }
    out_.add("}");
    out_.add("}");
    if (source_.target.copies_async) out_.add("fr_await_copies(0);");
}

std::string Tile::layer(uint32_t plane, int age) {
    std::string name = fmt::format("r{}_{}", plane, age);
    if (!is_parked(plane) || !fetched_.insert(name).second) return name;
    const Plane& facts = stencil_.chain.planes[plane];
    out_.line("{} {}[{}];", value_type(facts), name, count);
    for (int row = 0; row < layout_.rows; row++) {
        source_.load_vector(name, row * layout_.cells, layout_.cells, facts.scalar,
                            ring(plane, age, row), "FR_LOCAL");
    }
    return name;
}

void Tile::store(uint32_t plane) {
    const int width = is_packed_ ? layout_.cells : 1;
    const std::string here =
        layout_.walks ? fmt::format("(i - {})", stencil_.flows[plane].lag) : "";
    const std::string is_due =
        layout_.walks ? fmt::format(" && {0} >= begin && {0} < end", here) : "";
    for (int cell = 0; cell < count; cell += width) {
        std::string exists;
        for (int axis = 0; stencil_.chain.planes[plane].falls_short && axis < stencil_.chain.rank;
             axis++)
            exists += fmt::format(" && {} < {}", coordinates_of(cell, here)[axis],
                                  source_.extent(plane, axis));
        out_.line("if (keeps[{}]{}{}) {{", cell, is_due, exists);
        source_.store_vector(layer(plane, 0), cell, width, stencil_.chain.planes[plane].scalar,
                             address(plane, here, cell));
        out_.add("}");
    }
}

}  // namespace freshet::codegen::gpu
