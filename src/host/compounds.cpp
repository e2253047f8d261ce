#include "host/compounds.h"

#include <algorithm>

#include "host/sequences.h"
#include "ir/analysis.h"
#include "ir/compound.h"

namespace freshet::host {
namespace {

using ir::Op;
using ir::ParamKind;

// Larger kernels gain little, and together they would not fit the registers.
constexpr size_t kLongestCompound = 300;
constexpr size_t kMostMemberSlots = 96;
constexpr size_t kNoCall = SIZE_MAX;

bool reduces(const ir::Kernel& kernel) { return kernel.has(ParamKind::Reduce); }

bool is_positionless(const ir::Kernel& kernel) {
    return !kernel.has(Op::Position) && !kernel.has(Op::Gather);
}

bool may_be_member(const ir::Kernel& kernel) {
    const auto is_hidden = [&](const ir::Slot& slot) {
        return kernel.params[slot.param].kind >= ParamKind::IndexOf;
    };
    return !kernel.has(Op::Loop) && !kernel.has(ParamKind::Scatter) &&
           !kernel.has(ParamKind::Vout) && kernel.locals.empty() && kernel.group_size == 0 &&
           std::ranges::none_of(kernel.slots, is_hidden) &&
           (!reduces(kernel) || (is_positionless(kernel) && ir::commutes(kernel)));
}

/// Whether the kernel stores a literal there, which a compiler might fold into what reads it.
bool stores_literal(const ir::Kernel& kernel, uint32_t slot) {
    return std::ranges::any_of(kernel.code, [&](const ir::Inst& inst) {
        return inst.op == Op::Store && inst.index == slot &&
               kernel.code[inst.args[0]].op == Op::Literal;
    });
}

/// One run of calls, with the planes that they pass to each other.
class Dataflow {
public:
    /// `kernels` has the code of each call, or null. What the run reads before it writes is added
    /// to `exposed`.
    Dataflow(const std::vector<WrittenCall>& run, const std::vector<const ir::Kernel*>& kernels,
             std::set<uint32_t>& exposed)
        : exposed_(exposed) {
        for (size_t k = 0; k < run.size(); k++) {
            calls_.push_back({kernels[k], {}});
            barriers_.push_back(0);
            if (kernels[k] != nullptr) {
                connect(run[k]);
            } else {
                exposed.insert(run[k].arguments.begin(), run[k].arguments.end());
            }
        }
    }

    /// Each compound, after the number of its first call.
    std::vector<std::pair<size_t, ir::Kernel>> find_compounds() const {
        std::vector<std::pair<size_t, ir::Kernel>> found;
        for (size_t first = 0; first < calls_.size();) {
            const size_t end = end_of_stretch(first);
            const size_t fold = start_of_fold(first, end);
            for (size_t at = first; at < fold;) {
                const size_t stop = end_of_group(at, fold);
                if (stop > at + 1) found.emplace_back(at, compose(at, stop));
                at = stop;
            }
            if (fold + 1 < end) found.emplace_back(fold, compose(fold, end));
            first = end;
        }
        return found;
    }

private:
    struct Wire {
        uint32_t argument = 0;
        ir::Scalar scalar = ir::Scalar::F32;
        size_t writer = kNoCall;
        size_t last_reader = 0;
        bool can_pass = true;  ///< In a register.
        bool is_overwritten = false;
    };

    void connect(const WrittenCall& written) {
        const size_t call = calls_.size() - 1;
        const ir::Kernel& kernel = *calls_[call].kernel;
        for (uint32_t k = 0; k < kernel.slots.size(); k++) {
            const ir::Slot& slot = kernel.slots[k];
            size_t param = slot.param;
            if (kernel.params[param].kind == ParamKind::Reduce && !slot.written) {
                for (param = 0; param + 1 < kernel.params.size(); param++) {
                    if (kernel.params[param].kind == ParamKind::Input) break;
                }
            }
            const uint32_t argument =
                param < written.arguments.size() ? written.arguments[param] : UINT32_MAX;
            const Wire fresh{argument, kernel.scalar(k)};
            calls_[call].wires.push_back(slot.written ? write(fresh, k) : read(fresh, k));
        }
    }

    uint32_t add(const Wire& wire) {
        wires_.push_back(wire);
        return wires_.size() - 1;
    }

    uint32_t write(Wire wire, uint32_t slot) {
        const ir::Kernel& kernel = *calls_.back().kernel;
        wire.writer = calls_.size() - 1;
        wire.can_pass = !stores_literal(kernel, slot);
        const auto [at, is_new] =
            current_.try_emplace({wire.argument, kernel.slots[slot].component});
        if (!is_new) wires_[at->second].is_overwritten = true;
        return at->second = add(wire);
    }

    uint32_t read(const Wire& fresh, uint32_t slot) {
        const ir::Kernel& kernel = *calls_.back().kernel;
        const auto [at, is_new] =
            current_.try_emplace({fresh.argument, kernel.slots[slot].component});
        if (is_new) {
            exposed_.insert(fresh.argument);
            at->second = add(fresh);
        }
        Wire& wire = wires_[at->second];
        wire.last_reader = calls_.size() - 1;
        const bool is_loaded =
            kernel.params[kernel.slots[slot].param].rank == 0 && wire.scalar == fresh.scalar;
        if (wire.writer != kNoCall && (!is_loaded || !wire.can_pass))
            barriers_.back() = std::max(barriers_.back(), wire.writer + 1);
        return is_loaded ? at->second : add(fresh);
    }

    /// Whether a call's output is used before `end`, if at all.
    bool dies_before(uint32_t number, size_t end) const {
        const Wire& wire = wires_[number];
        return wire.last_reader < end && (wire.is_overwritten || !exposed_.contains(wire.argument));
    }

    std::span<const uint32_t> outputs(size_t call) const {
        const auto reads =
            std::ranges::count(calls_[call].kernel->slots, false, &ir::Slot::written);
        return std::span(calls_[call].wires).subspan(reads);
    }

    /// The end of the calls from `first` that could be one kernel.
    size_t end_of_stretch(size_t first) const {
        size_t code = 0;
        size_t slots = 0;
        for (size_t k = first; k < calls_.size(); k++) {
            const ir::Kernel* kernel = calls_[k].kernel;
            if (kernel == nullptr || !may_be_member(*kernel)) return std::max(k, first + 1);
            code += kernel->code.size();
            slots += kernel->slots.size();
            if (barriers_[k] > first || code > kLongestCompound || slots > kMostMemberSlots)
                return std::max(k, first + 1);
            if (reduces(*kernel)) return k + 1;
        }
        return calls_.size();
    }

    /// If a stretch ends with a reduction: the first of the calls that only compute its input, or
    /// else its own number. Otherwise `end`.
    size_t start_of_fold(size_t first, size_t end) const {
        if (end == first + 1) return first;
        if (!reduces(*calls_[end - 1].kernel)) return end;
        size_t start = end - 1;
        while (start > first && is_positionless(*calls_[start - 1].kernel) &&
               std::ranges::all_of(outputs(start - 1),
                                   [&](uint32_t wire) { return dies_before(wire, end); })) {
            start--;
        }
        const std::vector<uint32_t>& wires = calls_[end - 1].wires;
        const bool is_fed = std::ranges::all_of(wires, [&](uint32_t wire) {
            return wires_[wire].writer != kNoCall && wires_[wire].writer >= start;
        });
        return is_fed ? start : end - 1;
    }

    /// The end of the calls from `first` that temporaries tie together.
    size_t end_of_group(size_t first, size_t limit) const {
        size_t end = first + 1;
        for (size_t k = first; k < end; k++) {
            for (const uint32_t wire : outputs(k)) {
                if (dies_before(wire, limit)) end = std::max(end, wires_[wire].last_reader + 1);
            }
        }
        return end;
    }

    ir::Kernel compose(size_t first, size_t end) const {
        std::set<uint32_t> stored;
        for (size_t k = first; k < end; k++) {
            for (const uint32_t wire : outputs(k)) {
                // What no call here reads is read somewhere that the words did not show.
                const bool is_read =
                    wires_[wire].last_reader > k || reduces(*calls_[end - 1].kernel);
                if (!dies_before(wire, end) || (!is_read && !wires_[wire].is_overwritten))
                    stored.insert(wire);
            }
        }
        return ir::compose(std::span(calls_).subspan(first, end - first), stored);
    }

    std::set<uint32_t>& exposed_;
    std::vector<ir::WiredCall> calls_;
    std::vector<size_t> barriers_;  // by call: the first that can share a compound with it
    std::vector<Wire> wires_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> current_;  // by argument and component
};

}  // namespace

codegen::cpu::Compounds choose_compounds(const Reading& reading,
                                         std::span<const ir::Variants> kernels) {
    std::map<std::pair<std::string_view, uint32_t>, size_t> numbers;
    for (size_t k = 0; k < kernels.size(); k++)
        numbers.try_emplace({kernels[k][0].name, kernels[k][0].line}, k);
    const auto number_of = [&](const WrittenCall& call) {
        const auto found = call.kernel->ir
                               ? numbers.find({call.kernel->ir->name, call.kernel->ir->line})
                               : numbers.end();
        return found != numbers.end() ? found->second : kNoCall;
    };

    Sequences sequences = find_sequences(reading);
    std::vector<Dataflow> flows;
    for (const std::vector<WrittenCall>& run : sequences.runs) {
        std::vector<const ir::Kernel*> code;
        code.reserve(run.size());
        for (const WrittenCall& call : run)
            code.push_back(number_of(call) != kNoCall ? &kernels[number_of(call)].back() : nullptr);
        flows.emplace_back(run, code, sequences.exposed);
    }

    codegen::cpu::Compounds compounds(kernels.size());
    codegen::cpu::SpareEffort effort(kernels);
    std::set<uint64_t> seen;
    for (size_t k = 0; k < flows.size(); k++) {
        for (auto& [first, compound] : flows[k].find_compounds()) {
            if (seen.insert(ir::fingerprint(compound)).second && effort.spend_on(compound))
                compounds[number_of(sequences.runs[k][first])].push_back(std::move(compound));
        }
    }
    return compounds;
}

}  // namespace freshet::host
