#include "codegen/gpu/source.h"

#include <algorithm>

#include "codegen/gpu/dialect.h"

namespace freshet::codegen::gpu {
namespace {

constexpr size_t kLongestEntry = 48;

std::string entry_name(std::string_view text) {
    std::string name = "brook_";
    for (const char c : text.substr(0, kLongestEntry)) {
        const bool is_plain =
            (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
        name += is_plain ? c : '_';
    }
    return name;
}

int widest_access(ir::Scalar scalar, int count) {
    return std::min(count, scalar == ir::Scalar::F64 ? 2 : 4);
}

/// Row-major order by Horner's rule, leaving out coordinates that are "0".
template <class Extent>
std::string row_major(const Coordinates& coordinates, Extent extent) {
    std::string sum = "0";
    for (int axis = kAxes - 1; axis >= 0; axis--) {
        if (sum == "0") {
            sum = coordinates[axis];
        } else {
            sum = fmt::format("({}) * {}", sum, extent(axis));
            if (coordinates[axis] != "0") sum += " + " + coordinates[axis];
        }
    }
    return sum;
}

}  // namespace

Source::Source(const Chain& chain, const Target& target) : chain(chain), target(target) {
    out.add("{");
}

std::string Source::plane(uint32_t plane) {
    Pointer& pointer = pointers_[plane];
    if (pointer.name.empty()) {
        const Plane& facts = chain.planes[plane];
        pointer = {fmt::format("p{}", plane),
                   fmt::format("{}{}", facts.is_computed ? "" : "const ", c_type(facts.scalar))};
    }
    return pointer.name;
}

std::string Source::own_buffer(uint32_t number, const std::string& name, std::string_view element) {
    pointers_[chain.planes.size() + number] = {name, std::string(element)};
    return name;
}

std::string Source::next_word(Word word) {
    program_.words.push_back(word);
    return fmt::format("words.at[{}]", program_.words.size() - 1);
}

std::string Source::constant(uint32_t stage, uint32_t word, ir::Type type) {
    std::string name = fmt::format("c{}_{}_{}", stage, word, ir::name(type));
    if (!declared_.insert(name).second) return name;
    std::string value = next_word({Word::Kind::Constant, false, stage, word});
    if (type == ir::Type::F64) {
        value = fmt::format("(fr_ulong){} << 32 | {}",
                            next_word({Word::Kind::Constant, false, stage, word + 1}), value);
    }
    if (ir::is_float(type)) value = fmt::format("fr_{}({})", ir::name(type), value);
    declarations_.push_back(fmt::format("const {} {} = {};", c_type(type), name, value));
    return name;
}

std::string Source::size(const std::string& name, Word word) {
    if (!declared_.insert(name).second) return name;
    std::string value = next_word(word);
    if (chain.is_wide) {
        word.is_high = true;
        value = fmt::format("(fr_ulong){} << 32 | {}", next_word(word), value);
    }
    declarations_.push_back(fmt::format("const fr_int {} = {};", name, value));
    return name;
}

std::string Source::domain(int axis) {
    if (axis >= chain.rank) return "1";
    return size(fmt::format("n{}", kAxisNames[axis]),
                {Word::Kind::Domain, false, 0, uint32_t(axis)});
}

std::string Source::extent(uint32_t plane, int axis) {
    const Plane& facts = chain.planes[plane];
    if (facts.spans_domain || (facts.spans_x && axis == 0)) return domain(axis);
    return size(fmt::format("p{}_n{}", plane, kAxisNames[axis]),
                {Word::Kind::Extent, false, plane, uint32_t(axis)});
}

std::string Source::number(uint32_t index, const std::string& name) {
    return size(name, {Word::Kind::Number, false, 0, index});
}

std::string Source::shared(const std::string& name, std::string_view element, size_t bytes) {
    if (!declared_.insert(name).second) return name;
    declarations_.push_back(fmt::format("FR_LOCAL {0}* const {1} = (FR_LOCAL {0}*)(arena + {2});",
                                        element, name, program_.shared_bytes / 16));
    program_.shared_bytes += round_up(bytes, 16);
    return name;
}

std::string Source::index(uint32_t plane, const Coordinates& coordinates) {
    if (!chain.planes[plane].is_view) {
        return row_major(coordinates, [&](int axis) { return extent(plane, axis); });
    }
    std::string sum = size(fmt::format("p{}_origin", plane), {Word::Kind::Origin, false, plane, 0});
    sum += " + " + coordinates[0];
    for (uint32_t axis = 1; axis < kAxes; axis++) {
        if (coordinates[axis] == "0") continue;
        const std::string stride = size(fmt::format("p{}_stride_{}", plane, kAxisNames[axis]),
                                        {Word::Kind::Stride, false, plane, axis});
        sum += fmt::format(" + ({}) * {}", coordinates[axis], stride);
    }
    return sum;
}

std::string Source::domain_index(const Coordinates& coordinates) {
    return row_major(coordinates, [&](int axis) { return domain(axis); });
}

void Source::load_vector(const std::string& array, int first, int count, ir::Scalar scalar,
                         const std::string& pointer, std::string_view space) {
    if (count == 1) return out.line("{}[{}] = *({});", array, first, pointer);
    const int width = widest_access(scalar, count);
    for (int k = 0; k < count; k += width) {
        std::string copies;
        for (int e = 0; e < width; e++) {
            copies += fmt::format("{}[{}] = t.{}; ", array, first + k + e, kAxisNames[e]);
        }
        out.line("{{ const {0} t = ((const {1} {0}*)({2}))[{3}]; {4}}}", vector_type(scalar, width),
                 space, pointer, k / width, copies);
    }
}

void Source::store_vector(const std::string& array, int first, int count, ir::Scalar scalar,
                          const std::string& pointer, std::string_view space) {
    if (count == 1) return out.line("*({}) = {}[{}];", pointer, array, first);
    const int width = widest_access(scalar, count);
    for (int k = 0; k < count; k += width) {
        std::string copies;
        for (int e = 0; e < width; e++) {
            copies += fmt::format("t.{} = {}[{}]; ", kAxisNames[e], array, first + k + e);
        }
        out.line("{{ {0} t; {4}(({1} {0}*)({2}))[{3}] = t; }}", vector_type(scalar, width), space,
                 pointer, k / width, copies);
    }
}

void Source::for_cells(int count) {
    out.add("#pragma unroll");
    out.line("for (int e = 0; e < {}; e++) {{", count);
}

Program Source::finish(const Entry& entry) {
    program_.entry = entry_name(entry.name);
    program_.threads = entry.threads;
    number(Grid().numbers.size() - 1, "zero");  // no scheme sets the last
    Text head;
    head.line("typedef struct {{ unsigned at[{}]; }} {}_words;", program_.words.size(),
              program_.entry);
    head.line("{} {}(", entry_prefix(target.dialect, entry.threads, entry.blocks), program_.entry);
    for (const auto& [buffer, pointer] : pointers_) {
        program_.buffers.push_back(buffer);
        head.line("    FR_GLOBAL {}* {}{},", pointer.element,
                  entry.is_disjoint ? "FR_RESTRICT " : "", pointer.name);
    }
    head.line("    const {}_words words) {{", program_.entry);
    head.line("typedef {} fr_int;", chain.is_wide ? "fr_long" : "int");
    head.line("typedef {} fr_uint;", chain.is_wide ? "fr_ulong" : "unsigned");
    head.add("const int thread = FR_THREAD;");
    if (program_.shared_bytes > 0) head.line("FR_SHARED({});", program_.shared_bytes / 16);
    for (const std::string& declaration : declarations_) head.add(declaration);
    out.add("}");
    program_.source = head.str() + out.str().substr(out.str().find('\n') + 1);
    return std::move(program_);
}

}  // namespace freshet::codegen::gpu
