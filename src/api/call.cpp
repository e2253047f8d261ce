// Kernel calls: from a stub's arguments to the runtime's queue.
#include <fmt/core.h>

#include "api/context.h"
#include "api/masks.h"
#include "brook/detail/generated.hpp"

namespace freshet::api {
namespace {

using Arguments = std::span<const Argument>;

constexpr size_t kArgumentsOnStack = 64;

State* state_in(const Argument& argument) { return static_cast<State*>(argument.stream); }

bool is_written(const ir::Param& param) {
    return param.kind == ir::ParamKind::Output || param.kind == ir::ParamKind::Scatter ||
           param.kind == ir::ParamKind::Reduce;
}

[[noreturn]] void refuse_null(const KernelImage& image, size_t index) {
    const runtime::Kernel& kernel = runtime::kernel_of(image);
    throw runtime::Error(fmt::format("{}: the handle for '{}' holds no stream", kernel.describe(),
                                     kernel.ir.params[index].name));
}

/// Records a fault on the outputs, or else on the inputs. False if no stream keeps a log.
bool record_fault(const KernelImage& image, Arguments arguments, const std::string& message) {
    const auto& params = runtime::kernel_of(image).ir.params;
    for (const bool written : {true, false}) {
        bool is_recorded = false;
        for (size_t i = 0; i < arguments.size(); i++) {
            const State* state = state_in(arguments[i]);
            if (!state || is_written(params[i]) != written) continue;
            if (!state->faults && written) return false;
            if (state->faults) state->faults->record(::brook::BR_ERROR_KERNEL, message);
            is_recorded |= state->faults != nullptr;
        }
        if (is_recorded) return true;
    }
    return false;
}

/// An input's fault spoils what is computed from it.
void pass_on_faults(const KernelImage& image, Arguments arguments) {
    const auto& params = runtime::kernel_of(image).ir.params;
    for (size_t from = 0; from < arguments.size(); from++) {
        const State* input = state_in(arguments[from]);
        if (!input || is_written(params[from]) || !input->faults || !input->faults->code) continue;
        const auto& messages = input->faults->messages;
        const std::string message = messages.empty() ? "an input has failed" : messages.front();
        for (size_t to = 0; to < arguments.size(); to++) {
            const State* output = state_in(arguments[to]);
            if (output && is_written(params[to]) && output->faults) {
                output->faults->record(input->faults->code, message);
                input->faults->is_seen |= input->faults != output->faults;
            }
        }
    }
}

/// The extents of the first output, or else of the first scatter.
runtime::Extents output_extents(const KernelImage& image, Arguments arguments) {
    const auto& params = runtime::kernel_of(image).ir.params;
    for (const auto kind : {ir::ParamKind::Output, ir::ParamKind::Scatter}) {
        for (size_t i = 0; i < arguments.size(); i++) {
            if (params[i].kind == kind) return state_in(arguments[i])->stream.extents();
        }
    }
    return runtime::kOneElement;
}

/// The positions that domainOffset, domainSize or execDomain leave to this call.
std::optional<runtime::Box> take_region(Context& mine, const KernelImage& image,
                                        Arguments arguments) {
    if (const auto node = mine.restrictions.extract(&image)) {
        const Restriction& restriction = node.mapped();
        runtime::Box box = runtime::Box::of(output_extents(image, arguments));
        for (int axis = 0; axis < runtime::kAxes; axis++) {
            box.lo[axis] = restriction.offset[axis];
            if (!restriction.size) continue;
            // Programs give an axis that they do not use a size of either 0 or 1.
            box.hi[axis] = box.lo[axis] + std::max((*restriction.size)[axis], axis > 0 ? 1U : 0U);
        }
        return box;
    }
    for (const Argument& argument : arguments) {
        if (argument.stream && state_in(argument)->instances >= 0) {
            return runtime::Box::of({state_in(argument)->instances, 1, 1, 1});
        }
    }
    return std::nullopt;
}

void call_with_options(Context& mine, const KernelImage& image, Arguments arguments,
                       std::span<const runtime::Argument> converted, const Vout* vouts) {
    pass_on_faults(image, arguments);
    const std::optional<runtime::Box> region = take_region(mine, image, arguments);
    std::vector<runtime::Stream> collected;
    const runtime::CallOptions options{.region = region ? &*region : nullptr,
                                       .vouts = vouts ? &collected : nullptr};
    call_under_mask(mine, image, converted, options);
    for (size_t i = 0; i < collected.size(); i++) {
        *vouts[i].handle = new State(std::move(collected[i]), layout_of(vouts[i].fields));
    }
}

}  // namespace

void call(const KernelImage& image, const Argument* arguments, size_t count, const Vout* vouts) {
    // Raw storage: initialising all of it would cost more than the rest of this function.
    alignas(runtime::Argument) char on_stack[kArgumentsOnStack * sizeof(runtime::Argument)];
    std::vector<runtime::Argument> on_heap(count > kArgumentsOnStack ? count : 0);
    auto* converted =
        on_heap.empty() ? reinterpret_cast<runtime::Argument*>(on_stack) : on_heap.data();

    Context& mine = Context::mine();
    bool is_plain = !vouts && !mine.mask && mine.queries.empty() && mine.restrictions.empty();
    for (size_t i = 0; i < count; i++) {
        const State* state = state_in(arguments[i]);
        if (state) {
            is_plain &= state->instances < 0 && !(state->faults && state->faults->code);
        } else if (!arguments[i].constant) {
            refuse_null(image, i);
        }
        converted[i] = {arguments[i].constant, state ? &state->stream : nullptr};
    }
    try {
        if (is_plain) return runtime::call(image, {converted, count});
        call_with_options(mine, image, {arguments, count}, {converted, count}, vouts);
    } catch (const runtime::Error& error) {
        if (!record_fault(image, {arguments, count}, error.what())) throw;
    }
}

void reduce(const KernelImage& image, const Argument* arguments, size_t count) {
    if (const KernelImage** captured = Context::mine().captured) {
        *captured = &image;
    } else {
        call(image, arguments, count);
    }
}

void reduce(const KernelImage& image, Argument* arguments, size_t count, void* result,
            const ::brook::StreamType* fields) {
    const auto& params = runtime::kernel_of(image).ir.params;
    const auto index_of = [&](const auto& is_wanted) {
        return std::find_if(params.begin(), params.end(), is_wanted) - params.begin();
    };
    const size_t input = index_of([](const ir::Param& param) {
        return param.kind == ir::ParamKind::Input || param.kind == ir::ParamKind::Iterator;
    });
    const State* source = state_in(arguments[input]);
    if (!source) refuse_null(image, input);
    if (runtime::count(source->stream.extents()) == 0) return;

    // The target has no name of its own, so its faults are the source's.
    const Layout& layout = layout_of(fields);
    const ::brook::stream target =
        new State({source->stream.storage().runtime, layout.element, 1, runtime::kOneElement},
                  layout, source->faults);
    arguments[index_of(is_written)].stream = target;
    call(image, arguments, count);
    target.write(result);
}

void NextCall::domainOffset(const uint4& offset) const {
    Context::mine().restrictions[image_].offset = offset;
}

void NextCall::domainSize(const uint4& size) const {
    Context::mine().restrictions[image_].size = size;
}

}  // namespace freshet::api
