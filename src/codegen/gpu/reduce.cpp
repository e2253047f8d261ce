#include "codegen/gpu/reduce.h"

#include <algorithm>
#include <bit>

#include "codegen/gpu/cells.h"

namespace freshet::codegen::gpu {
namespace {

using ir::Op;

constexpr int kFoldThreads = 256;

enum FoldNumber : uint32_t {
    kFoldShift = 1,  // log2 of the threads on one part
    kFoldTrips,
    kFoldLength,  // elements for each output
    kFoldParts,
    kFoldOutputs,
    kFoldBlock,
    kFoldTarget = kFoldBlock + kAxes,
};

class ReduceWriter {
public:
    ReduceWriter(const Chain& chain, const Target& target, const Fold::Form& form)
        : source_(chain, target),
          out_(source_.out),
          form_(form),
          last_(chain.stages.size() - 1),
          stage_(chain.stages.back()),
          kernel_(*stage_.kernel),
          is_packed_(form.cells > 1 && !has_views(chain)),
          cells_(source_, {form.cells, is_packed_, is_packed_ && chain.alignment >= form.cells}) {
        for (uint32_t slot = 0; slot < kernel_.slots.size(); slot++) {
            if (!is_folded(kernel_, slot)) continue;
            const ir::Slot& facts = kernel_.slots[slot];
            (facts.written ? outputs_ : inputs_)[facts.component] = stage_.planes[slot];
        }
    }

    Program write() {
        find_part();
        for (const auto& [component, plane] : inputs_) {
            out_.line("{} acc{} = 0;", value_type(source_.chain.planes[plane]), component);
        }
        fold_own_elements();
        if (!form_.is_across) fold_threads();
        store_results();
        return source_.finish({.name = kernel_.name, .threads = kFoldThreads, .is_disjoint = true});
    }

private:
    /// Finds the thread's output and part, and how many `turns` of a few cells it takes there.
    void find_part() {
        const std::string trips = source_.number(kFoldTrips, "trips");
        const std::string parts = source_.number(kFoldParts, "parts");
        const std::string outputs = source_.number(kFoldOutputs, "outputs");
        out_.line("const int lanes_log = {}, lanes = 1 << lanes_log, lane = thread & (lanes - 1);",
                  form_.is_across ? "0" : source_.number(kFoldShift, "shift"));
        out_.line(
            "const fr_uint item = (fr_uint)FR_BLOCK * ({} >> lanes_log) + (thread >> lanes_log);",
            kFoldThreads);
        if (form_.is_across) {
            out_.line("const fr_int output = item % (fr_uint){0}, part = item / (fr_uint){0};",
                      outputs);
        } else {
            out_.line("const fr_int output = item / (fr_uint){0}, part = item % (fr_uint){0};",
                      parts);
        }
        out_.line("const fr_int chunk = {} * lanes * {}, begin = part * chunk;", trips,
                  form_.cells);
        out_.line(
            "const int units = output < {0} && part < {1} ? (fr_min({2} - begin, chunk) + {3}) / "
            "{4} : 0;",
            outputs, parts, source_.number(kFoldLength, "length"), form_.cells - 1, form_.cells);
        if (form_.commutes) {
            out_.add(
                "const int turns = (units - lane + lanes - 1) >> lanes_log, busy = min(units, "
                "lanes);");
        } else {
            out_.add(
                "const int turns = fr_min(units - lane * trips, trips), busy = (units + trips - 1) "
                "/ trips;");
        }
    }

    /// The index in the domain of element `k` of the output.
    std::string locate_element() {
        if (form_.is_contiguous) return "output * length + k";
        const int rank = source_.chain.rank;
        Coordinates at = {"0", "0", "0", "0"};
        out_.add("fr_uint inner = k, outer = output;");
        for (int axis = 0; axis < rank; axis++) {
            const char name = kAxisNames[axis];
            const std::string count =
                source_.number(kFoldTarget + axis, fmt::format("target_{}", name));
            at[axis] = fmt::format("at_{}", name);
            out_.line("fr_int {0} = outer % (fr_uint){1}; outer /= (fr_uint){1};", at[axis], count);
            if ((form_.folded_axes >> axis & 1) == 0) continue;
            const std::string size =
                source_.number(kFoldBlock + axis, fmt::format("block_{}", name));
            if (form_.folded_axes >> axis == 1) {
                out_.line("{0} = {0} * {1} + inner;", at[axis], size);
            } else {
                out_.line("{0} = {0} * {1} + inner % (fr_uint){1}; inner /= (fr_uint){1};",
                          at[axis], size);
            }
        }
        return source_.domain_index(at);
    }

    void fold_own_elements() {
        int instructions = 0;
        for (const Stage& stage : source_.chain.stages)
            instructions += instruction_count(*stage.kernel);
        out_.line(
            "#pragma unroll {}",
            instructions > 64 ? 1 : (instructions > 24 ? 8 : 16) / std::max<int>(form_.cells, 2));
        out_.add("for (int turn = 0; turn < turns; turn++) {");
        out_.line("const fr_int k = begin + ({}) * {};",
                  form_.commutes ? "turn * lanes + lane" : "lane * trips + turn", form_.cells);
        out_.line("const fr_int first = {};", locate_element());
        out_.line("const fr_int end = first + {};", form_.cells > 1 ? "length - k" : "1");
        cells_.locate("first", "end");
        std::set<uint32_t> folded;
        for (const auto& [component, plane] : inputs_) folded.insert(plane);
        cells_.load(last_, folded);
        for (uint32_t stage = 0; stage < last_; stage++) cells_.compute(stage);
        cells_.store(last_);
        source_.for_cells(form_.cells);
        out_.add("if (e == 0 && turn == 0) {");
        for (const auto& [component, plane] : inputs_) {
            out_.line("acc{} = {};", component, Cells::held(plane));
        }
        out_.add("} else if (e == 0 || on[e]) {");
        combine([&](uint32_t component) { return Cells::held(inputs_.at(component)); });
        out_.add("}");
        out_.add("}");
        out_.add("}");
    }

    /// Neighbours pair up, so the order of the elements is kept.
    void fold_threads() {
        const int shuffled = std::max(source_.target.lanes, 1);
        if (shuffled > 1) {
            out_.line("for (int gap = 1; gap < min(lanes, {}); gap *= 2) {{", shuffled);
            for (const auto& [component, plane] : inputs_) {
                out_.line("const {0} later{1} = fr_shuffle_down(acc{1}, gap, {2});",
                          value_type(source_.chain.planes[plane]), component, shuffled);
            }
            out_.add("if ((lane & (2 * gap - 1)) == 0 && lane + gap < busy) {");
            combine([](uint32_t component) { return fmt::format("later{}", component); });
            out_.add("}");
            out_.add("}");
        }
        const auto publish = [&] {
            for (const auto& [component, plane] : inputs_)
                out_.line("sum{0}[thread] = acc{0};", component);
        };
        for (const auto& [component, plane] : inputs_) {
            const Plane& facts = source_.chain.planes[plane];
            source_.shared(fmt::format("sum{}", component), value_type(facts),
                           kFoldThreads * std::max<size_t>(ir::size_of(facts.scalar), 4));
        }
        publish();
        out_.line("for (int gap = {}; gap < lanes; gap *= 2) {{", shuffled);
        out_.add("fr_barrier();");
        out_.add("if ((lane & (2 * gap - 1)) == 0 && lane + gap < busy) {");
        combine([](uint32_t component) { return fmt::format("sum{}[thread + gap]", component); });
        publish();
        out_.add("}");
        out_.add("}");
    }

    /// Folds a later element into the accumulator.
    void combine(const std::function<std::string(uint32_t component)>& later) {
        for (const auto& [component, plane] : outputs_) {
            out_.line("{} next{};", value_type(source_.chain.planes[plane]), component);
        }
        Bindings bindings;
        bindings.read = [&](ir::Value value) -> std::string {
            const ir::Inst& inst = kernel_.code[value];
            if (inst.op == Op::Gather) return "";
            const ir::Slot& slot = kernel_.slots[inst.index];
            const bool is_accumulator = kernel_.params[slot.param].kind == ir::ParamKind::Reduce;
            return is_accumulator ? fmt::format("acc{}", slot.component) : later(slot.component);
        };
        bindings.result = [&](uint32_t slot) {
            return fmt::format("next{}", kernel_.slots[slot].component);
        };
        write_body(source_, last_, bindings);
        for (const auto& [component, plane] : outputs_) out_.line("acc{0} = next{0};", component);
    }

    void store_results() {
        out_.add("if (lane != 0 || units == 0) return;");
        for (const auto& [component, plane] : outputs_) {
            std::string index = "item";
            if (form_.is_last && source_.chain.planes[plane].is_view) {
                Coordinates at;
                for (int axis = 0; axis < kAxes; axis++) {
                    at[axis] = fmt::format("{} % {}", index, source_.extent(plane, axis));
                    index += " / " + source_.extent(plane, axis);
                }
                index = source_.index(plane, at);
            }
            out_.line("{}[{}] = acc{};", source_.plane(plane), index, component);
        }
    }

    Source source_;
    Text& out_;
    Fold::Form form_;
    uint32_t last_;
    const Stage& stage_;
    const ir::Kernel& kernel_;
    bool is_packed_;
    Cells cells_;
    std::map<uint32_t, uint32_t> inputs_;  // planes, by component
    std::map<uint32_t, uint32_t> outputs_;
};

}  // namespace

bool is_folded(const ir::Kernel& kernel, uint32_t slot) {
    const ir::ParamKind kind = kernel.params[kernel.slots[slot].param].kind;
    return kind == ir::ParamKind::Input || kind == ir::ParamKind::Reduce;
}

Fold plan_fold(const Extents& domain, const Extents& target, bool commutes) {
    Fold fold;
    Fold::Form& form = fold.form;
    std::array<int64_t, 16>& numbers = fold.grid.numbers;
    int64_t length = 1;
    form.is_contiguous = true;
    for (int axis = 0; axis < kAxes; axis++) {
        const int64_t size = domain[axis] / target[axis];
        if (size > 1) form.folded_axes |= 1 << axis;
        if (size > 1 && fold.outputs > 1) form.is_contiguous = false;
        length *= size;
        fold.outputs *= target[axis];
        numbers[kFoldBlock + axis] = size;
        numbers[kFoldTarget + axis] = target[axis];
    }
    if (form.is_contiguous) form.folded_axes = 0;
    const int64_t run = form.is_contiguous ? length : numbers[kFoldBlock];
    form.commutes = commutes;
    form.cells = run % 4 == 0 || fold.outputs == 1 ? 4 : 1;
    form.is_across = run < 8 && fold.outputs > 1;

    // Short runs keep the sum accurate; long ones spare the tree. Small inputs need every thread.
    constexpr int64_t kBusyThreads = 1 << 18;
    const int64_t units = divide_up(length, form.cells);
    const int64_t most_trips = form.cells == 4 ? 16 : 64;
    const int64_t wanted = std::clamp<int64_t>(units * fold.outputs / kBusyThreads, 2, most_trips);
    const int64_t lanes =
        form.is_across
            ? 1
            : std::min<int64_t>(
                  std::bit_ceil<uint64_t>(divide_up(units, std::min(wanted, most_trips / 4))),
                  kFoldThreads);
    int64_t trips = divide_up(units, lanes);
    if (trips > most_trips) trips = form.is_across ? std::max<int64_t>(wanted, 16) : wanted;
    fold.parts = divide_up(units, lanes * trips);
    form.is_last = fold.parts == 1;
    fold.grid.blocks = divide_up(fold.outputs * fold.parts, kFoldThreads / lanes);
    numbers[kFoldShift] = std::countr_zero<uint64_t>(lanes);
    numbers[kFoldTrips] = trips;
    numbers[kFoldLength] = length;
    numbers[kFoldParts] = fold.parts;
    numbers[kFoldOutputs] = fold.outputs;
    fold.next_domain = fold.next_target = {1, 1, 1, 1};
    fold.next_domain[form.is_across ? 1 : 0] = fold.parts;
    fold.next_domain[form.is_across ? 0 : 1] = fold.next_target[form.is_across ? 0 : 1] =
        fold.outputs;
    return fold;
}

Program emit_reduce(const Chain& chain, const Target& target, const Fold::Form& form) {
    return ReduceWriter(chain, target, form).write();
}

}  // namespace freshet::codegen::gpu
