#include "codegen/cpu/emit.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "codegen/cpu/entry.h"
#include "ir/text.h"

namespace freshet::codegen::cpu {

namespace {

struct InstructionSet {
    std::string_view space;
    int lanes;
    std::string_view condition;  ///< For the preprocessor.
};

constexpr InstructionSet kSets[] = {{"baseline", 4, "1"},
                                    {"avx2", 8, "defined(__x86_64__)"},
                                    {"avx512", 16, "defined(__x86_64__)"}};

/// A kernel of more instructions than this takes the compiler too long to optimise fully.
constexpr size_t kHugeKernel = 14000;
/// A variant for the calls that miss the guards is optimised fully up to this size.
constexpr size_t kLargestRare = 160;

/// A variant of a kernel, and the name of its functions.
struct Function {
    Facts facts;
    std::string name;
    Effort effort;
    /// Whether AVX-512 machines run the AVX2 code, to save compiling more.
    bool stops_at_avx2;
    std::optional<Interior> interior = effort == Effort::Full ? find_interior(facts) : std::nullopt;

    Isa compiled_as(Isa isa) const {
        return isa == Isa::kAvx512 && stops_at_avx2 ? Isa::kAvx2 : isa;
    }

    /// What goes before the function to have it optimised less.
    std::string_view optimisation(Isa isa) const {
        const size_t size = facts.kernel.code.size();
        if (effort == Effort::Least && size > kHugeKernel / 8) {
            // Without optimisation every value takes room on the stack.
            const bool skips = isa == Isa::kBaseline && size < 2 * kHugeKernel;
            return skips ? "FRESHET_OPTIMISE(\"O0\") " : "FRESHET_OPTIMISE(\"Og\") ";
        }
        return effort == Effort::Full || isa == Isa::kBaseline ? "" : "FRESHET_OPTIMISE(\"O1\") ";
    }

    Tiling tiling(Isa isa) const {
        const std::optional<Facts> inner = interior ? facts_of(*interior) : std::optional<Facts>();
        return choose_tiling(facts, inner ? &*inner : nullptr, kSets[isa].lanes, effort);
    }
};

using Functions = std::vector<const Function*>;

constexpr size_t kBudget = 12000;  // in machine instructions
constexpr size_t kBudgetOfCompounds = kBudget / 6;
constexpr size_t kBudgetOfRare = kBudget / 12;

size_t charge_for(size_t size) { return std::min(size, kBudget / 12) + 50; }

/// The effort for each kernel's last variant. A file has a budget, of which the smallest kernels,
/// which gain the most, are served first.
std::vector<Effort> share_effort(std::span<const ir::Variants> kernels) {
    std::vector<std::pair<size_t, size_t>> by_size;
    for (size_t k = 0; k < kernels.size(); k++)
        by_size.emplace_back(estimate_size(Facts(kernels[k].back())), k);
    std::ranges::sort(by_size);
    std::vector<Effort> efforts(kernels.size());
    size_t spent = 0;
    for (const auto& [size, k] : by_size) {
        spent += charge_for(size);
        const bool is_huge = kernels[k].back().code.size() > kHugeKernel;
        efforts[k] = is_huge ? Effort::Least : spent > kBudget ? Effort::Plain : Effort::Full;
    }
    return efforts;
}

void write_functions(Isa isa, const Functions& functions, std::string_view linkage, Text& out) {
    const InstructionSet& set = kSets[isa];
    out.line("#if {}", set.condition);
    out.line("#define FRESHET_SIMD_LANES {}", set.lanes);
    out.add("#include <brook/detail/simd/begin.hpp>");
    out.line("namespace freshet {{ namespace cpu {{ namespace {} {{", set.space);
    for (const Function* function : functions) {
        const ir::Kernel& kernel = function->facts.kernel;
        out.line("// {}{}", c_string(kernel.name), kernel.guards ? ", guarded" : "");
        out.line("{}{} void {}(const Launch& launch) {{", function->optimisation(isa), linkage,
                 function->name);
        write_entry(function->facts, function->interior ? &*function->interior : nullptr,
                    function->tiling(isa), out);
        out.add("}");
    }
    out.add("}}}");
    out.add("#include <brook/detail/simd/end.hpp>");
    out.add("#endif");
}

// Equal names mean equal code, so two files that hold the same kernels can be linked together.
constexpr std::string_view kSharedLinkage = "__attribute__((__weak__, __visibility__(\"hidden\")))";

/// Splits the functions into units of about equal size, for each of which starting a compiler pays.
void write_units(Isa isa, const Functions& functions, Text& declarations,
                 std::vector<std::string>& units) {
    constexpr size_t kUnitSize = 8000;
    Functions pending;
    size_t size = 0;
    declarations.line("namespace freshet {{ namespace cpu {{ namespace {} {{", kSets[isa].space);
    for (const Function* function : functions) {
        declarations.line("void {}(const Launch&);", function->name);
        pending.push_back(function);
        size += function->facts.kernel.code.size() + 40;
        if (size < kUnitSize && function != functions.back()) continue;
        Text unit;
        write_functions(isa, std::exchange(pending, {}), kSharedLinkage, unit);
        units.push_back(unit.str());
        size = 0;
    }
    declarations.add("}}}");
}

bool is_chosen(Isa isa, const Options& options) {
    return std::ranges::count(options.isas, isa) != 0;
}

std::string table_row(const Function& function, const Options& options) {
    std::vector<std::string> entries;
    for (const Isa isa : {Isa::kBaseline, Isa::kAvx2, Isa::kAvx512}) {
        const std::string entry =
            fmt::format("{}::{}", kSets[function.compiled_as(isa)].space, function.name);
        entries.push_back(!is_chosen(isa, options) ? "nullptr"
                          : isa == Isa::kBaseline  ? entry
                                                   : "FRESHET_ON_X86(" + entry + ")");
    }
    return fmt::format("{{{{{}}}, {}}},", fmt::join(entries, ", "),
                       function.tiling(Isa::kAvx2).rows);
}

}  // namespace

// Compounds get nothing unless every kernel has had full effort. So they run on the same
// instruction set as their members, and share their approximations.
SpareEffort::SpareEffort(std::span<const ir::Variants> kernels) : left_(kBudget) {
    for (const ir::Variants& variants : kernels)
        left_ -= std::min(left_, charge_for(estimate_size(Facts(variants.back()))));
    left_ = std::min(left_, kBudgetOfCompounds);
}

bool SpareEffort::spend_on(const ir::Kernel& compound) {
    const size_t charge = charge_for(estimate_size(Facts(compound)));
    if (charge > left_) return false;
    left_ -= charge;
    return true;
}

Code emit(std::span<const ir::Variants> kernels, const Options& options,
          const Compounds& compounds) {
    Code code;
    if (kernels.empty()) return code;
    std::string printed;
    for (const ir::Variants& variants : kernels) printed += ir::print(variants.front());
    for (const std::vector<ir::Kernel>& list : compounds) {
        for (const ir::Kernel& compound : list) printed += ir::print(compound);
    }
    const std::string stem = fmt::format("fr_{:016x}", std::hash<std::string>()(printed));

    const std::vector<Effort> efforts = share_effort(kernels);
    size_t left_for_rare = kBudgetOfRare;
    std::deque<Function> functions;
    Text tables;
    tables.add("namespace freshet { namespace cpu {");
    for (size_t k = 0; k < kernels.size(); k++) {
        code.tables.push_back(fmt::format("::freshet::cpu::{}_{}", stem, k));
        tables.line("static const CompiledKernel {}_{}[] = {{", stem, k);
        for (size_t index = 0; index < kernels[k].size(); index++) {
            // Few calls miss the guards. Variants must agree to the bit, which the instruction
            // sets' approximations need not.
            const ir::Kernel& variant = kernels[k][index];
            const bool is_rare = index + 1 < kernels[k].size();
            const bool is_exact =
                std::ranges::none_of(variant.code, ir::is_approximate, &ir::Inst::op);
            const bool stops = efforts[k] != Effort::Full || (is_rare && is_exact);
            const size_t size = is_rare ? estimate_size(Facts(variant)) : 0;
            const bool is_slighted =
                is_rare && (efforts[k] != Effort::Full || size > kLargestRare ||
                            charge_for(size) > left_for_rare);
            if (is_rare && !is_slighted) left_for_rare -= charge_for(size);
            functions.push_back({Facts(variant), fmt::format("{}_{}_{}", stem, k, index),
                                 is_slighted ? Effort::Least : efforts[k],
                                 stops && is_chosen(Isa::kAvx2, options)});
            tables.add(table_row(functions.back(), options));
        }
        for (size_t index = 0; k < compounds.size() && index < compounds[k].size(); index++) {
            functions.push_back({Facts(compounds[k][index]),
                                 fmt::format("{}_{}_c{}", stem, k, index), Effort::Full, false});
            tables.add(table_row(functions.back(), options));
        }
        tables.add("};");
    }
    tables.add("}}");

    Text out;
    out.add("#include <brook/detail/cpu_abi.hpp>");
    for (const Isa isa : options.isas) {
        Functions own;
        for (const Function& function : functions) {
            if (function.compiled_as(isa) == isa) own.push_back(&function);
        }
        if (options.separate) {
            write_units(isa, own, out, code.units);
        } else {
            write_functions(isa, own, "static", out);
        }
    }
    code.text = out.str() + tables.str();
    return code;
}

}  // namespace freshet::codegen::cpu
