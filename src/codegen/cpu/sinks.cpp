// Scatters and pushes.
#include <algorithm>

#include "codegen/cpu/access_walker.h"

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Value;

namespace {

/// Whether two lanes can never write to one element through these scatters.
bool keeps_lanes_apart(const Facts& facts, std::span<const Value> scatters) {
    const ir::Inst& first = facts.kernel.code[scatters[0]];
    for (size_t axis = 0; axis < coordinates(first).size(); axis++) {
        const Value offset = coordinates(first)[axis];
        const auto agrees = [&](Value scatter) {
            const ir::Inst& inst = facts.kernel.code[scatter];
            return inst.relative[axis] == 0 && coordinates(inst)[axis] == offset;
        };
        if (facts.levels[offset] < Level::Phase && std::ranges::all_of(scatters, agrees))
            return true;
    }
    return false;
}

}  // namespace

void AccessWalker::find_sinks() {
    for (uint32_t slot = 0; slot < kernel_.slots.size(); slot++) {
        sink_scalars_.push_back(kernel_.scalar(slot));
    }
    for (const ir::Param& param : kernel_.params) {
        first_sink_.push_back(sink_scalars_.size());
        if (param.kind != ir::ParamKind::Vout) continue;
        sink_scalars_.insert(sink_scalars_.end(), param.components.begin(), param.components.end());
    }

    // A write in a loop is listed twice.
    std::vector<std::vector<Value>> writes(sink_scalars_.size());
    int loops = 0;
    for (Value value = 0; value < kernel_.code.size(); value++) {
        const ir::Inst& inst = kernel_.code[value];
        loops += (inst.op == Op::Loop) - (inst.op == Op::EndLoop);
        if (inst.op == Op::Scatter || inst.op == Op::Push) {
            const bool pushes = inst.op == Op::Push;
            for (size_t k = 0; k < (pushes ? inst.args.size() : 1); k++) {
                std::vector<Value>& list =
                    writes[pushes ? first_sink_[inst.index] + k : inst.index];
                list.insert(list.end(), loops > 0 ? 2 : 1, value);
            }
        }
    }
    for (size_t sink = 0; sink < writes.size(); sink++) {
        const bool is_vout = sink >= kernel_.slots.size();
        is_logged_.push_back(writes[sink].size() > 1 &&
                             (is_vout || !keeps_lanes_apart(facts_, writes[sink])));
    }
}

std::string AccessWalker::log_of(size_t sink) const {
    return fmt::format("sinks[{}].logs[{}{}]", sink,
                       facts_.has_groups ? "(x - start) / kLanes + " : "", column());
}

void AccessWalker::scatter(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    const size_t rank = coordinates(inst).size();
    const bool is_logged = is_logged_[inst.index];
    const bool is_run = !is_logged && facts_.is_shifted(inst) && keep_inside(inst, 0);
    const Place place = locate(inst, is_run ? 1 : 0, rank);
    std::string lanes = full_mask();
    std::string origin = is_run ? unclamped(inst, 0).text : place[0].origin.text;
    for (size_t axis = is_run ? 1 : 0; axis < rank; axis++) {
        const Term end = last(inst.index, axis);
        Term is_inside;
        if (place[axis].lanes) {
            const Term from = inst.relative[axis] < 0 ? Term{"0"} : position(inst.relative[axis]);
            is_inside = let("Mask", "inside", "fr_is_inside({}, {}, {})", from,
                            lane_offsets(inst, axis), end);
        } else {
            is_inside = let("Mask", "inside", "fr_splat({} == {})", unclamped(inst, axis),
                            place[axis].origin);
        }
        lanes += " & " + is_inside.text;
        if (axis == 0 || place[axis].origin.text == "0") continue;
        const Term pitch = let("Index", "pitch", "planes[{}].stride[{}] / {}", inst.index, axis,
                               ir::size_of(kernel_.scalar(inst.index)));
        origin += fmt::format(" + {} * {}", place[axis].origin, pitch);
    }

    const std::string_view element = c_type(kernel_.scalar(inst.index));
    const Term written = vector(inst.args[0]);
    if (is_run) {
        const Term plane = let(pointer_type(inst.index), "plane", "({})fr_uncontested(sinks[{}])",
                               pointer_type(inst.index), inst.index);
        return out_.line("fr_scatter_run(sinks[{}], {}, {}, {}, {});", inst.index, plane, origin,
                         written, lanes);
    }
    const Term offsets = flatten(inst.index, place);
    const std::string log = is_logged ? "&" + log_of(inst.index) : "nullptr";
    if (const std::optional<Term> far = is_far(inst.index, place)) {
        out_.line(
            "if ({0}) fr_scatter_far<{1}>(sinks[{2}], {3}, planes[{2}], {4}, {5}, {6}, "
            "fr_bits({7})); else",
            *far, element, inst.index, log, origin, far_arguments(place), written, lanes);
    }
    out_.line("fr_{}<{}>({}, {}, {}, {}, fr_bits({}));",
              is_logged      ? "note"
              : is_interior_ ? "scatter_inline"
                             : "scatter",
              element, is_logged ? log_of(inst.index) : fmt::format("sinks[{}]", inst.index),
              origin, offsets, written, lanes);
}

void AccessWalker::push(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    for (size_t k = 0; k < inst.args.size(); k++) {
        const size_t sink = first_sink_[inst.index] + k;
        const Term pushed = vector(inst.args[k]);
        const std::string_view element = c_type(sink_scalars_[sink]);
        if (is_logged_[sink]) {
            out_.line("fr_note<{}>({}, 0, Ints(), {}, fr_bits({}));", element, log_of(sink), pushed,
                      full_mask());
        } else {
            out_.line("fr_push<{}>(sinks[{}], {}, fr_bits({}));", element, sink, pushed,
                      full_mask());
        }
    }
}

}  // namespace freshet::codegen::cpu
