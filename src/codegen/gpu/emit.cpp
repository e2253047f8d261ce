#include "codegen/gpu/emit.h"

#include <algorithm>
#include <set>

#include "codegen/gpu/compact.h"
#include "codegen/gpu/dialect.h"
#include "codegen/gpu/map.h"
#include "codegen/gpu/reduce.h"
#include "codegen/walker.h"
#include "ir/scatters.h"

namespace freshet::codegen::gpu {
namespace {

/// A call in which every stream of the kernel's own rank has one shape.
Chain typical_call(const ir::Kernel& kernel) {
    Chain chain;
    for (const ir::Inst& inst : kernel.code) {
        const int axis = inst.op == ir::Op::Position
                             ? static_cast<int>(inst.index)
                             : *std::max_element(inst.relative.begin(), inst.relative.end());
        chain.rank = std::max(chain.rank, axis + 1);
    }
    Stage stage{&kernel};
    for (uint32_t slot = 0; slot < kernel.slots.size(); slot++) {
        const bool is_written = kernel.slots[slot].written;
        const int rank = static_cast<int>(kernel.params[kernel.slots[slot].param].rank);
        const bool is_alike = rank == 0 || (rank > 1 && rank == chain.rank);
        stage.planes.push_back(slot);
        chain.planes.push_back({.scalar = kernel.scalar(slot),
                                .spans_x = is_alike,
                                .spans_domain = is_alike,
                                .is_computed = is_written,
                                .is_stored = is_written});
    }
    chain.stages.push_back(std::move(stage));
    return chain;
}

std::vector<Program> typical_programs(const ir::Kernel& kernel, const Target& target) {
    const Chain chain = typical_call(kernel);
    if (kernel.has(ir::ParamKind::Reduce)) {
        const Fold fold = plan_fold({1 << 20, 1, 1, 1}, {1, 1, 1, 1}, ir::commutes(kernel));
        return {emit_reduce(chain, target, fold.form)};
    }
    std::vector<Program> programs;
    const bool pushes = kernel.has(ir::ParamKind::Vout);
    if (pushes) programs.push_back(emit_compact(chain, target, choose_compact_layout(chain)));
    const MapLayout layout = choose_map_layout(chain);
    if (ir::analyse_scatters(kernel).may_collide((1 << chain.rank) - 1)) {
        programs.push_back(emit_map(chain, target, layout, ScatterPass::Claim));
        programs.push_back(emit_map(chain, target, layout, ScatterPass::Write));
    } else if (!pushes || kernel.has(ir::Op::Store) || kernel.has(ir::Op::Scatter)) {
        programs.push_back(emit_map(chain, target, layout));
    }
    return programs;
}

std::string describe_planes(const ir::Kernel& kernel) {
    std::string text = fmt::format("// Kernel {}, line {}.\n", c_string(kernel.name), kernel.line);
    for (size_t slot = 0; slot < kernel.slots.size(); slot++) {
        text += fmt::format("//   p{}: {}, component {}\n", slot,
                            c_string(kernel.params[kernel.slots[slot].param].name),
                            kernel.slots[slot].component);
    }
    return text;
}

}  // namespace

std::string emit(std::span<const ir::Kernel> kernels, Dialect dialect) {
    const Target target{.dialect = dialect};
    std::string text = prelude(dialect);
    std::set<std::string> entries;
    for (ir::Kernel kernel : kernels) {
        text += "\n" + describe_planes(kernel);
        std::vector<Program> programs = typical_programs(kernel, target);
        const auto is_taken = [&](const Program& program) {
            return entries.contains(program.entry);
        };
        while (std::any_of(programs.begin(), programs.end(), is_taken)) {
            kernel.name = fmt::format("{}_{}", entries.size(), kernel.name);
            programs = typical_programs(kernel, target);
        }
        for (const Program& program : programs) {
            entries.insert(program.entry);
            text += program.source;
        }
    }
    return text;
}

}  // namespace freshet::codegen::gpu
