#include "devices/gpu/traits.h"

#include <map>

#include "ir/analysis.h"
#include "ir/passes.h"

namespace freshet::devices::gpu {
namespace {

constexpr size_t kLongestRecord = 64;

std::vector<Traits::Record> find_records(const runtime::Kernel& loaded) {
    const ir::Kernel& kernel = loaded.ir;
    const std::vector<uint8_t> dependences = ir::find_dependences(kernel);
    // By parameter, what its coordinates depend on.
    std::map<uint32_t, uint8_t> gathered;
    for (const ir::Inst& inst : kernel.code) {
        if (inst.op != ir::Op::Gather) continue;
        uint8_t& bits = gathered[kernel.slots[inst.index].param];
        // Reads that follow x are better off in planes.
        if (inst.relative[0] == 0) continue;
        for (const ir::Value arg : inst.args) bits |= dependences[arg];
    }
    std::vector<Traits::Record> records;
    for (const auto& [param, bits] : gathered) {
        Traits::Record record{.is_in_loop = (bits & ir::kOnTrip) != 0};
        bool has_words = kernel.params[param].kind == ir::ParamKind::Gather;
        for (uint32_t slot = 0; slot < loaded.reads; slot++) {
            if (kernel.slots[slot].param != param) continue;
            record.slots.push_back(slot);
            has_words = has_words && ir::size_of(kernel.scalar(slot)) == 4;
        }
        const bool is_irregular = (bits & (ir::kOnTrip | ir::kOnMemory)) != 0;
        if (is_irregular && has_words && record.slots.size() > 1 &&
            record.slots.size() <= kLongestRecord) {
            records.push_back(std::move(record));
        }
    }
    return records;
}

}  // namespace

Traits::Traits(const runtime::Kernel& kernel) {
    if (kernel.reduces) commutes = ir::commutes(kernel.ir);
    if (kernel.is_map() || kernel.scatters) records = find_records(kernel);
    gathers_in_loop =
        kernel.is_map() && kernel.ir.has(ir::Op::Loop) && kernel.ir.has(ir::Op::Gather);
    if (kernel.scatters) scatters = codegen::gpu::analyse_scatters(kernel.ir);
    for (const ir::Param& param : kernel.ir.params) {
        if (param.kind != ir::ParamKind::Iterator || !kernel.is_map()) continue;
        for (const uint32_t word : kernel.addressing_words) {
            const uint32_t place = word - param.first_word;
            if (kernel.ir.guards && place < 2 * param.components.size() && place % 2 == 0)
                start_words.push_back(word);
        }
    }
    if (start_words.empty()) return;
    from_zero = ir::bind_constants(
        kernel.ir, std::vector<uint32_t>(kernel.ir.constant_words), [&](uint32_t word) {
            return std::find(start_words.begin(), start_words.end(), word) != start_words.end();
        });
}

bool Traits::starts_at_zero(const runtime::Call& call) const {
    return !start_words.empty() &&
           std::all_of(start_words.begin(), start_words.end(),
                       [&](uint32_t word) { return call.constants[word] == 0; });
}

}  // namespace freshet::devices::gpu
