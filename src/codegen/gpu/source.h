// One GPU kernel being written: its text, and the arguments that the text has asked for.
#pragma once

#include <map>
#include <set>

#include "codegen/gpu/chain.h"
#include "codegen/gpu/target.h"
#include "codegen/walker.h"

namespace freshet::codegen::gpu {

/// An expression for each axis.
using Coordinates = std::array<std::string, kAxes>;

constexpr std::string_view kAxisNames = "xyzw";

/// Most methods give the name of an argument, and declare it on first use. Sizes have the type
/// `fr_int`, and `thread` is the thread's number in its block.
class Source {
public:
    Source(const Chain& chain, const Target& target);

    std::string plane(uint32_t plane);
    std::string own_buffer(uint32_t number, const std::string& name, std::string_view element);
    std::string constant(uint32_t stage, uint32_t word, ir::Type type);
    std::string domain(int axis);
    std::string extent(uint32_t plane, int axis);
    std::string number(uint32_t index, const std::string& name);
    /// An array that the block shares, aligned to 16 bytes.
    std::string shared(const std::string& name, std::string_view element, size_t bytes);

    /// The index in a plane's memory of coordinates that lie within its view.
    std::string index(uint32_t plane, const Coordinates& coordinates);
    /// The same for a plane that spans the domain.
    std::string domain_index(const Coordinates& coordinates);

    /// Copies `count` elements between `pointer` and `array` from its element `first` on, by the
    /// widest accesses. The pointer must be aligned to them.
    void load_vector(const std::string& array, int first, int count, ir::Scalar scalar,
                     const std::string& pointer, std::string_view space = "FR_GLOBAL");
    void store_vector(const std::string& array, int first, int count, ir::Scalar scalar,
                      const std::string& pointer, std::string_view space = "FR_GLOBAL");

    /// Opens a loop of `e` over `count` cells, which the compiler must unroll.
    void for_cells(int count);

    struct Entry {
        std::string name;  ///< Any text; it is made an identifier.
        int threads = 0;
        int blocks = 0;            ///< How many should fit on one processor, or 0.
        bool is_disjoint = false;  ///< No plane that is written shares memory with another.
    };
    Program finish(const Entry& entry);

    const Chain& chain;
    const Target& target;
    Text out;

private:
    std::string size(const std::string& name, Word word);
    std::string next_word(Word word);

    struct Pointer {
        std::string name;
        std::string element;
    };
    std::map<uint32_t, Pointer> pointers_;
    std::set<std::string> declared_;
    std::vector<std::string> declarations_;
    Program program_;
};

}  // namespace freshet::codegen::gpu
