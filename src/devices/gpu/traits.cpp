#include "devices/gpu/traits.h"

#include <cmath>
#include <map>

#include "codegen/gpu/body.h"
#include "ir/analysis.h"
#include "ir/compound.h"
#include "ir/evaluate.h"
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
        record.is_regular = (bits & (ir::kOnTrip | ir::kOnMemory)) == 0;
        if ((!record.is_regular || (bits & ir::kOnX) != 0) && has_words &&
            record.slots.size() > 1 && record.slots.size() <= kLongestRecord) {
            records.push_back(std::move(record));
        }
    }
    return records;
}

/// The limit of `for (k = 0 or more; k < limit; k += 1)`, if `gather` is in its body and has k as
/// this coordinate.
std::optional<ir::Value> counter_limit(const ir::Kernel& kernel, const ir::Structure& structure,
                                       ir::Value gather, ir::Value coordinate) {
    const std::vector<ir::Inst>& code = kernel.code;
    const auto number = [&](ir::Value value) {
        return code[value].op == ir::Op::Literal ? ir::to_number(code[value].type, code[value].bits)
                                                 : -1;
    };
    const ir::Value phi =
        code[coordinate].op == ir::Op::Index ? code[coordinate].args[0] : coordinate;
    if (code[phi].op != ir::Op::Phi) return std::nullopt;
    const ir::Region& loop = structure.region(phi);
    const double first = number(code[phi].args[0]);
    const ir::Inst& next = code[code[loop.end].args[code[phi].index]];
    if (first < 0 || first != std::floor(first) || next.op != ir::Op::Add || next.args[0] != phi ||
        number(next.args[1]) != 1) {
        return std::nullopt;
    }
    for (const ir::Value exit : loop.exits) {
        const ir::Inst& leaves = code[code[exit].args[0]];
        if (exit > gather || leaves.op != ir::Op::Not) continue;
        const ir::Inst& stays = code[leaves.args[0]];
        if (stays.op == ir::Op::Lt && stays.args[0] == phi &&
            code[stays.args[1]].op <= ir::Op::Constant)
            return stays.args[1];
    }
    return std::nullopt;
}

std::vector<Traits::Count> find_counts(const ir::Kernel& kernel) {
    const ir::Structure structure(kernel);
    std::map<std::pair<uint32_t, int>, std::optional<ir::Value>> limits;
    for (ir::Value value = 0; value < kernel.code.size(); value++) {
        const ir::Inst& inst = kernel.code[value];
        for (int axis = 0; inst.op == ir::Op::Gather && axis < std::ssize(inst.args); axis++) {
            const auto limit = inst.relative[axis] < 0
                                   ? counter_limit(kernel, structure, value, inst.args[axis])
                                   : std::nullopt;
            std::optional<ir::Value>& known =
                limits.try_emplace({inst.index, axis}, limit).first->second;
            if (known != limit) known.reset();
        }
    }
    std::vector<Traits::Count> counts;
    for (const auto& [place, limit] : limits) {
        if (limit && kernel.code[*limit].type != ir::Type::F64)
            counts.push_back({place.first, place.second, *limit});
    }
    return counts;
}

}  // namespace

bool Traits::Count::stays_inside(const runtime::Call& call) const {
    const ir::Inst& inst = call.kernel->ir.code[limit];
    const double end = ir::to_number(
        inst.type, inst.op == ir::Op::Literal ? inst.bits : call.constants[inst.index]);
    return end <= static_cast<double>(
                      std::min<int64_t>(call.operands[slot].box().extents()[axis], 1 << 24));
}

Traits::Traits(const runtime::Kernel& kernel)
    : has_loop(kernel.ir.has(ir::Op::Loop)), fingerprint(ir::fingerprint(kernel.ir)) {
    runs_in_lockstep = codegen::gpu::runs_in_lockstep(kernel.ir);
    if (kernel.reduces) commutes = ir::commutes(kernel.ir);
    if (kernel.is_map() || kernel.scatters) records = find_records(kernel);
    if (kernel.is_map()) counts = find_counts(kernel.ir);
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
