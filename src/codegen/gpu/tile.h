// The part of a stencil kernel that deals with memory: where a thread's cells are, and how inputs
// reach its registers and results leave them.
#pragma once

#include "codegen/gpu/source.h"
#include "codegen/gpu/stencil.h"

namespace freshet::codegen::gpu {

/// A thread's cells are numbered row by row. In a walk, `i` is the iteration.
class Tile {
public:
    Tile(Source& source, const Stencil& stencil, const StencilLayout& layout);

    /// Finds the thread's cells, and loads all that does not change along the walk.
    void begin();
    /// The condition that no needed cell of the tile is at an edge, on the axes in the bit mask.
    std::string is_interior(int axes);
    /// Opens and closes the loop, if there is one. In between, the inputs' layers are at hand.
    void open_walk();
    void close_walk();

    /// The array that has a plane's layer of this age. It may have to be fetched first, which lasts
    /// until the enclosing braces close or `forget` is called.
    std::string layer(uint32_t plane, int age);
    void forget() { fetched_.clear(); }
    /// Cell `e` of a line, for a stage with this lag; likewise.
    std::string line(size_t line, int lag);
    void store(uint32_t plane);

    /// The position of cell `e`, for a stage with this lag. It always lies within the domain.
    Coordinates position(int lag);
    /// The condition that a cell's position on `axis` is `at`, or "" if that cannot be.
    std::string is_at(int axis, int at, int cell, int lag);

    const int count;  ///< Cells for each thread.

private:
    bool is_input(uint32_t plane) const;
    bool is_parked(uint32_t plane) const { return layout_.parks && stencil_.can_park(plane); }
    bool is_async(uint32_t plane) const;
    int ring_length(uint32_t plane) const;
    std::string ring(uint32_t plane, int age, int row);
    std::string wrapped(int axis, const std::string& position);
    std::string inside(int axis, const std::string& position);
    Coordinates coordinates_of(int cell, const std::string& layer) const;
    std::string address(uint32_t plane, const std::string& layer, int cell);
    std::string line_element(const Stencil::Line& line, const std::string& position);

    void place();
    void load_lines();
    void fill_table();
    void load(const std::string& array, uint32_t plane, const std::string& layer);
    void prefetch(int iterations_ahead);

    Source& source_;
    Text& out_;
    const Stencil& stencil_;
    const StencilLayout& layout_;
    const bool is_packed_;
    std::vector<uint32_t> inputs_;
    std::set<int> ring_lengths_;
    std::vector<int> columns_;  // by line: its place in a row of the table
    int table_width_ = 0;
    std::set<std::string> fetched_;
};

}  // namespace freshet::codegen::gpu
