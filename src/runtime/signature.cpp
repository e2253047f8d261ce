#include "runtime/signature.h"

#include <fmt/format.h>

#include "runtime/state.h"

namespace freshet::runtime {
namespace {

using ir::ParamKind;

[[noreturn]] void reject(const Kernel& kernel, const ir::Param& param, const Stream& stream,
                         std::string_view problem) {
    throw Error(fmt::format("{}: {}, passed as '{}', {}", kernel.describe(), stream.describe(),
                            param.name, problem));
}

std::string shape_of(const Stream& stream) { return describe(stream.rank(), stream.extents()); }

bool is_integer(ir::Scalar scalar) { return scalar < ir::Scalar::F32; }

[[gnu::noinline]] void check_element(const Kernel& kernel, const ir::Param& param,
                                     const Stream& stream) {
    const std::vector<Element::Component>& found = stream.element().components;
    if (found.size() < param.components.size()) {
        reject(kernel, param, stream,
               fmt::format("has elements of {} components where {} are needed", found.size(),
                           param.components.size()));
    }
    for (size_t k = 0; k < param.components.size(); k++) {
        const ir::Scalar has = found[k].scalar;
        const ir::Scalar needs = param.components[k];
        if (has == needs) continue;
        if (is_integer(has) && is_integer(needs) && ir::size_of(has) == ir::size_of(needs))
            continue;
        reject(kernel, param, stream,
               fmt::format("holds {} where {} is needed", ir::name(has), ir::name(needs)));
    }
}

void check_divides(const Kernel& kernel, const ir::Param& param, const Stream& target,
                   const Stream& source) {
    for (int axis = 0; axis < kAxes && !target.is_empty(); axis++) {
        const int64_t extent = source.extents()[axis];
        if (extent > 0 && extent % target.extents()[axis] == 0) continue;
        reject(kernel, param, target,
               fmt::format("has the shape {}, which does not divide the input's {}",
                           shape_of(target), shape_of(source)));
    }
}

bool is_input(ParamKind kind) { return kind == ParamKind::Input || kind == ParamKind::Iterator; }

[[noreturn, gnu::cold]] void reject_null(const Kernel& kernel, const ir::Param& param) {
    throw Error(fmt::format("{}: a null stream is passed as '{}'", kernel.describe(), param.name));
}

[[noreturn, gnu::cold]] void reject_output(const Kernel& kernel, const ir::Param& param,
                                           const Stream& stream, const Stream& first) {
    reject(kernel, param, stream,
           fmt::format("has the shape {}, but the first output has {}", shape_of(stream),
                       shape_of(first)));
}

/// The first argument of each role, and the largest extents among the inputs.
struct Roles {
    const Stream* output = nullptr;
    const Stream* other_output = nullptr;  // a scatter, a vout or a reduction's target
    const Stream* input = nullptr;
    Extents largest_input{};
};

/// Checks each stream's element and the outputs' shapes, and gives the first output, if any.
/// `is_ordinary` is cleared if a stream is empty or the streams have several runtimes.
const Stream* check_streams(const LoadedKernel& loaded, const Argument* arguments,
                            bool& is_ordinary) {
    const Kernel& kernel = loaded.general;
    const Stream* output = nullptr;
    const Runtime* runtime = nullptr;
    for (const LoadedKernel::StreamParam& param : loaded.streams) {
        const Stream* stream = arguments[param.index].stream;
        if (stream == nullptr) reject_null(kernel, kernel.ir.params[param.index]);
        if ((!param.has_one_component || stream->first_scalar() != param.first_scalar) &&
            param.kind != ParamKind::Vout) {
            check_element(kernel, kernel.ir.params[param.index], *stream);
        }
        if (runtime == nullptr) runtime = &stream->runtime();
        if (&stream->runtime() != runtime || stream->is_empty()) is_ordinary = false;
        if (param.kind != ParamKind::Output) continue;
        if (output == nullptr) {
            output = stream;
        } else if (stream->extents() != output->extents()) {
            reject_output(kernel, kernel.ir.params[param.index], *stream, *output);
        }
    }
    return output;
}

Roles find_roles(const LoadedKernel& loaded, std::span<const Argument> arguments,
                 const Stream* output) {
    Roles roles{output};
    for (const LoadedKernel::StreamParam& param : loaded.streams) {
        const Stream* stream = arguments[param.index].stream;
        if (is_input(param.kind)) {
            if (roles.input == nullptr) roles.input = stream;
            for (int axis = 0; axis < kAxes; axis++) {
                roles.largest_input[axis] =
                    std::max(roles.largest_input[axis], stream->extents()[axis]);
            }
        } else if (param.kind > ParamKind::Output && roles.other_output == nullptr) {
            roles.other_output = stream;
        }
    }
    return roles;
}

Extents find_domain(const Kernel& kernel, const Roles& roles, const CallOptions& options) {
    if (roles.output != nullptr) return roles.output->extents();
    if (roles.input != nullptr && (!kernel.scatters || options.region != nullptr)) {
        const Box inputs = Box::of(roles.largest_input);
        if (!kernel.scatters || hull(inputs, *options.region) == inputs) return inputs.hi;
    }
    if (!kernel.scatters) return kOneElement;
    const Box scatter = Box::of(roles.other_output->extents());
    return options.region != nullptr ? hull(scatter, *options.region).hi : scatter.hi;
}

}  // namespace

Site check_call(const LoadedKernel& loaded, std::span<const Argument> arguments,
                const CallOptions& options) {
    bool is_ordinary = options.region == nullptr;
    const Stream* output = check_streams(loaded, arguments.data(), is_ordinary);
    if (is_ordinary && output != nullptr)
        return {output, output->extents(), Box::of(output->extents())};

    const Kernel& kernel = loaded.general;
    const Roles roles = find_roles(loaded, arguments, output);
    Site site{roles.output != nullptr ? roles.output : roles.other_output};
    if (site.leader == nullptr) return site;
    site.domain = find_domain(kernel, roles, options);
    site.region = Box::of(site.domain);
    if (options.region != nullptr && !kernel.reduces)
        site.region = intersect(site.region, *options.region);
    if (kernel.reduces && site.leader->is_empty()) site.region = {};

    for (size_t k = 0; k < arguments.size(); k++) {
        const ir::Param& param = kernel.ir.params[k];
        if (param.kind == ParamKind::Constant || param.kind == ParamKind::Vout) continue;
        const Stream& stream = *arguments[k].stream;
        if (param.kind == ParamKind::Reduce) check_divides(kernel, param, stream, *roles.input);
        const bool is_read = param.kind <= ParamKind::Gather;
        if (stream.is_empty() && !site.region.empty()) {
            reject(kernel, param, stream, "is empty");
        }
        if (&stream.runtime() == &site.leader->runtime()) continue;
        if (!is_read)
            reject(kernel, param, stream, "belongs to another device than the first output");
        site.has_foreign_inputs = true;
    }
    return site;
}

}  // namespace freshet::runtime
