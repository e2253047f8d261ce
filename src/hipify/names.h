// Every identifier and header that the translator knows: the generated table in names.inc, and
// the words of the CUDA language that its rules look for.
#pragma once

#include <bitset>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::hipify {

enum class Family : std::uint8_t {
    Runtime,
    Driver,
    Device,
    Complex,
    Half,
    Blas,
    Sparse,
    Solver,
    Rand,
    Fft,
    Rtc,
    Cub,
    Thrust,
    Nccl,
    Dnn,
    Nvtx,
    Other,
};

enum class Kind : std::uint8_t {
    Header,
    Function,
    Type,
    Enumerator,
    Macro,
    Guard,  // A toolkit header's include guard.
    Word,   // Not renamed by the table; see Role.
};

/// Which rule, beyond renaming, a token sets off.
enum class Role : std::uint8_t {
    None,
    DeviceQualifier,  // __global__, __device__
    HostQualifier,
    Builtin,  // Only CUDA code has it: __shared__, blockIdx.
    Constant,
    ThreadIndex,
    VectorType,
    Assembly,
    Operator,
    CubNamespace,
    ThrustNamespace,
    GroupsNamespace,
    Architecture,  // __CUDA_ARCH__
    Version,       // CUDA_VERSION and its kin.
    Compiler,      // __CUDACC__ and its kin.
    Switch,        // A macro that programs define to configure the toolkit.
    CallingConvention,
    WarpCall,  // Shuffles and votes.
    SymbolLookup,
    Chevrons,    // A `<<` followed by a `<`.
    DeviceText,  // A string that may hold a kernel.
    // From here on, only passes of their own look at them.
    Using,
    HalfType,
    Paste,      // ##
    Scope,      // A `::` before a lower-case word.
    LaneCount,  // A number that may come from a warp's width.
    HeaderName,
};

/// The notes of a row:
///   deprecated, removed   by CUDA
///   differs               the twin's parameters or fields are of other types
///   takes=A-B             the twin takes A to B arguments, and CUDA's function may take others
///   cast=N*, cast=N**     argument N is a CUdeviceptr, and the twin wants that void pointer
///   untagged              the twin is a typedef, so cannot follow `struct` or `enum`
///   needs=MACRO           the twin has CUDA's parameters only if MACRO is defined
struct Name {
    std::string_view cuda;
    std::string_view hip;  // Empty if HIP has no twin.
    std::string_view notes;
    Family family = Family::Runtime;
    Kind kind = Kind::Word;
    Role role = Role::None;

    bool supported() const { return !hip.empty(); }
    bool renamed() const { return supported() && hip != cuda; }
    /// Whether it is something that the toolkit declares, and so a program might too.
    bool is_declared() const { return kind >= Kind::Function && kind <= Kind::Guard; }
    bool has_note(std::string_view note) const { return notes.find(note) != notes.npos; }
    /// The value of each note that starts with `key`, such as "cast=".
    std::vector<std::string_view> note_values(std::string_view key) const;
};

/// The `hip` of a header that needs no twin, because hip_runtime.h has what it declares.
inline constexpr std::string_view kInRuntimeHeader = "+";

std::string_view label(Family family);
std::string_view label(Kind kind);

class NameTable {
public:
    /// Holds the built-in names.
    NameTable();
    NameTable(const NameTable&) = delete;
    NameTable& operator=(const NameTable&) = delete;

    /// Finds an identifier, a qualified name such as "cub::Sum", or a header's path.
    const Name* find(std::string_view text) const {
        return text.size() > 2 && openings_[opening(text)] ? slots_[slot_of(text)] : nullptr;
    }
    const std::deque<Name>& all() const { return names_; }

    /// Adds a toolkit name that has no twin, unless it is known already.
    void add_unsupported(std::string_view text, Kind kind);

private:
    /// The size and first three bytes, folded. Few of a program's names share them with the
    /// toolkit's.
    static std::size_t opening(std::string_view text) {
        return (text.size() & 7) << 15 | (text[0] & 31) << 10 | (text[1] & 31) << 5 |
               (text[2] & 31);
    }
    std::size_t slot_of(std::string_view text) const;
    Name& insert(const Name& name);
    void add_rows(std::string_view table);
    void add_words();

    std::deque<Name> names_;
    std::deque<std::string> added_texts_;
    std::vector<Name*> slots_;
    std::bitset<1 << 18> openings_;
};

}  // namespace freshet::hipify
