#include "hipify/names.h"

#include <algorithm>

#include "hipify/text.h"

namespace freshet::hipify {
namespace {

constexpr char kRows[] =
#include "hipify/names.inc"
    ;

constexpr std::string_view kFamilyLabels[] = {
    "runtime", "driver", "device", "complex", "half", "blas", "sparse", "solver", "rand",
    "fft",     "rtc",    "cub",    "thrust",  "nccl", "dnn",  "nvtx",   "other"};
constexpr std::string_view kKindLabels[] = {"header", "function", "type", "enumerator",
                                            "macro",  "guard",    "word"};

constexpr std::pair<Role, std::string_view> kWords[] = {
    {Role::DeviceQualifier, "__global__ __device__"},
    {Role::HostQualifier, "__host__"},
    {Role::Builtin, "__shared__ __managed__ __launch_bounds__ blockIdx gridDim"},
    {Role::Constant, "__constant__"},
    {Role::ThreadIndex, "threadIdx blockDim thread_rank"},
    {Role::Assembly, "asm __asm __asm__"},
    {Role::Operator, "operator"},
    {Role::CubNamespace, "cub"},
    {Role::ThrustNamespace, "thrust"},
    {Role::GroupsNamespace, "cooperative_groups"},
    {Role::Architecture, "__CUDA_ARCH__"},
    {Role::Version,
     "CUDA_VERSION CUDART_VERSION __CUDART_API_VERSION __CUDACC_VER__ __CUDACC_VER_MAJOR__ "
     "__CUDACC_VER_MINOR__ __CUDACC_VER_BUILD__ __CUDA_ARCH_LIST__"},
    {Role::Compiler, "__CUDACC__ __CUDACC_RTC__ __NVCC__"},
    {Role::Switch,
     "CUDA_API_PER_THREAD_DEFAULT_STREAM __CUDA_NO_HALF_OPERATORS__ __CUDA_NO_HALF_CONVERSIONS__"},
    {Role::HalfType, "half half2 __half __half2"},
    {Role::CallingConvention, "CUDART_CB CUDA_CB CUDARTAPI CUDAAPI"},
    {Role::WarpCall,
     "__shfl __shfl_up __shfl_down __shfl_xor __ballot __activemask __syncwarp __shfl_sync "
     "__shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __all_sync __any_sync "
     "__match_any_sync __match_all_sync"},
    {Role::Using, "using"},
    {Role::SymbolLookup, "dlsym GetProcAddress"},
};

template <typename Enum, std::size_t Count>
Enum parse_label(const std::string_view (&labels)[Count], std::string_view text) {
    return static_cast<Enum>(std::find(labels, labels + Count, text) - labels);
}

}  // namespace

std::string_view label(Family family) { return kFamilyLabels[static_cast<std::size_t>(family)]; }
std::string_view label(Kind kind) { return kKindLabels[static_cast<std::size_t>(kind)]; }

std::vector<std::string_view> Name::note_values(std::string_view key) const {
    std::vector<std::string_view> values;
    for (std::string_view rest = notes; !rest.empty();) {
        const std::string_view note = take_field(rest, ' ');
        if (note.starts_with(key)) values.push_back(note.substr(key.size()));
    }
    return values;
}

NameTable::NameTable() : slots_(std::size_t{1} << 15) {
    add_rows({kRows, sizeof kRows - 1});
    add_words();
}

void NameTable::add_rows(std::string_view table) {
    Name name;
    while (!table.empty()) {
        std::string_view row = take_field(table, '\n');
        const std::string_view first = take_field(row, ' ');
        if (first.starts_with('@')) {
            name.family = parse_label<Family>(kFamilyLabels, first.substr(1));
            name.kind = parse_label<Kind>(kKindLabels, row);
        } else if (!first.empty()) {
            name.cuda = first;
            name.hip = take_field(row, ' ');
            if (name.hip == "-") name.hip = {};
            name.notes = row;
            insert(name);
        }
    }
}

void NameTable::add_words() {
    const auto add = [&](std::string_view word, Role role) {
        Name& name = insert({word});
        name = {word, word, {}, Family::Device, Kind::Word, role};
    };
    for (auto [role, words] : kWords) {
        while (!words.empty()) add(take_field(words, ' '), role);
    }
    for (const char* element : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
                                "longlong", "ulonglong", "float", "double"}) {
        for (const char* size : {"1", "2", "3", "4"}) {
            add(added_texts_.emplace_back(std::string(element) + size), Role::VectorType);
        }
    }
    add("dim3", Role::VectorType);
}

void NameTable::add_unsupported(std::string_view text, Kind kind) {
    if (text.size() <= 2 || find(text) != nullptr) return;
    insert({added_texts_.emplace_back(text), {}, {}, Family::Other, kind});
}

/// The slot that holds `text`, or the empty one where it would go.
std::size_t NameTable::slot_of(std::string_view text) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = NameHash{}(text)&mask;
    while (slots_[slot] != nullptr && slots_[slot]->cuda != text) slot = (slot + 1) & mask;
    return slot;
}

/// Returns the name of that spelling, which is `name` only if there was none.
Name& NameTable::insert(const Name& name) {
    if (2 * names_.size() >= slots_.size()) {
        slots_.assign(2 * slots_.size(), nullptr);
        for (Name& held : names_) slots_[slot_of(held.cuda)] = &held;
    }
    Name*& slot = slots_[slot_of(name.cuda)];
    if (slot == nullptr) slot = &names_.emplace_back(name);
    openings_[opening(name.cuda)] = true;
    return *slot;
}

}  // namespace freshet::hipify
