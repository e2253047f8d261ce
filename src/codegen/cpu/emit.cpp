#include "codegen/cpu/emit.h"

#include <algorithm>
#include <deque>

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

/// A variant of a kernel, and the name of its functions.
struct Function {
    Facts facts;
    std::string name;
    bool is_rare;
    std::optional<Interior> interior = is_rare ? std::nullopt : find_interior(facts);

    Tiling tiling(int lanes) const {
        const std::optional<Facts> inner = interior ? facts_of(*interior) : std::optional<Facts>();
        return choose_tiling(facts, inner ? &*inner : nullptr, lanes, is_rare);
    }
};

/// The functions of one instruction set, from `first` up to but excluding `last`.
void write_functions(const InstructionSet& set, const std::deque<Function>& functions, size_t first,
                     size_t last, std::string_view linkage, Text& out) {
    out.line("#if {}", set.condition);
    out.line("#define FRESHET_SIMD_LANES {}", set.lanes);
    out.add("#include <brook/detail/simd/begin.hpp>");
    out.line("namespace freshet {{ namespace cpu {{ namespace {} {{", set.space);
    for (size_t k = first; k < last; k++) {
        const Function& function = functions[k];
        const ir::Kernel& kernel = function.facts.kernel;
        out.line("// {}{}", c_string(kernel.name), kernel.guards ? ", guarded" : "");
        out.line("{} void {}(const Launch& launch) {{", linkage, function.name);
        const Interior* const interior = function.interior ? &*function.interior : nullptr;
        write_entry(function.facts, interior, function.tiling(set.lanes), out);
        out.add("}");
    }
    out.add("}}}");
    out.add("#include <brook/detail/simd/end.hpp>");
    out.add("#endif");
}

// Equal names mean equal code, so two files that hold the same kernels can be linked together.
constexpr std::string_view kSharedLinkage = "__attribute__((__weak__, __visibility__(\"hidden\")))";

/// Splits the functions into units of about equal size, for each of which starting a compiler pays.
void write_units(const InstructionSet& set, const std::deque<Function>& functions,
                 Text& declarations, std::vector<std::string>& units) {
    constexpr size_t kUnitSize = 6000;
    size_t first = 0;
    size_t size = 0;
    declarations.line("namespace freshet {{ namespace cpu {{ namespace {} {{", set.space);
    for (size_t k = 0; k < functions.size(); k++) {
        declarations.line("void {}(const Launch&);", functions[k].name);
        size += functions[k].facts.kernel.code.size() + 40;
        if (size < kUnitSize && k + 1 < functions.size()) continue;
        Text unit;
        write_functions(set, functions, first, k + 1, kSharedLinkage, unit);
        units.push_back(unit.str());
        first = k + 1;
        size = 0;
    }
    declarations.add("}}}");
}

void write_table(std::string_view name, const std::deque<Function>& functions, size_t first,
                 size_t count, const Options& options, Text& out) {
    out.line("static const CompiledKernel {}[] = {{", name);
    for (size_t k = first; k < first + count; k++) {
        std::vector<std::string> entries;
        for (const Isa isa : {Isa::kBaseline, Isa::kAvx2, Isa::kAvx512}) {
            const std::string entry = fmt::format("{}::{}", kSets[isa].space, functions[k].name);
            if (std::ranges::find(options.isas, isa) == options.isas.end()) {
                entries.emplace_back("nullptr");
            } else {
                entries.push_back(isa == Isa::kBaseline ? entry : "FRESHET_ON_X86(" + entry + ")");
            }
        }
        out.line("{{{{{}}}, {}}},", fmt::join(entries, ", "),
                 functions[k].tiling(kSets[Isa::kAvx2].lanes).rows);
    }
    out.add("};");
}

}  // namespace

Code emit(std::span<const ir::Variants> kernels, const Options& options) {
    Code code;
    if (kernels.empty()) return code;
    std::string printed;
    for (const ir::Variants& variants : kernels) printed += ir::print(variants.front());
    const std::string stem = fmt::format("fr_{:016x}", std::hash<std::string>()(printed));

    std::deque<Function> functions;
    for (size_t k = 0; k < kernels.size(); k++) {
        for (size_t variant = 0; variant < kernels[k].size(); variant++) {
            functions.push_back({Facts(kernels[k][variant]),
                                 fmt::format("{}_{}_{}", stem, k, variant),
                                 variant + 1 < kernels[k].size()});
        }
    }

    Text out;
    out.add("#include <brook/detail/cpu_abi.hpp>");
    for (const Isa isa : options.isas) {
        if (options.separate) {
            write_units(kSets[isa], functions, out, code.units);
        } else {
            write_functions(kSets[isa], functions, 0, functions.size(), "static", out);
        }
    }
    out.add("namespace freshet { namespace cpu {");
    size_t first = 0;
    for (size_t k = 0; k < kernels.size(); k++) {
        const std::string name = fmt::format("{}_{}", stem, k);
        write_table(name, functions, first, kernels[k].size(), options, out);
        code.tables.push_back("::freshet::cpu::" + name);
        first += kernels[k].size();
    }
    out.add("}}");
    code.text = out.str();
    return code;
}

}  // namespace freshet::codegen::cpu
