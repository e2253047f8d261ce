// Calls whose arguments must change along with the function's name.

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "hipify/rewriter.h"

namespace freshet::hipify {
namespace {

/// One call. A rule adapts it, or sets `obstacle` and makes no edit.
struct Call {
    Rewriter& rewriter;
    const Outline& code;
    const Mark& mark;
    const Arguments& arguments;
    std::string_view twin;
    std::string obstacle;
    bool count_is_right = false;  // A rule has seen to the number of arguments.

    std::size_t count() const { return arguments.complete ? arguments.size() : 0; }
    bool has(std::size_t position) const {
        return position < arguments.size() && !arguments[position].empty();
    }
    std::string_view text(std::size_t position) const { return code.text(arguments[position]); }
    bool is_null(std::size_t position) const {
        return is_one_of(text(position), {"nullptr", "NULL", "0"});
    }
    bool is_declared_with(Index variable, std::string_view word) const {
        return code.find(declared_type(code, variable), {word}) != 0;
    }

    void append(std::string_view values) {
        rewriter.insert_after(arguments.close - 1, fmt::format(", {}", values));
        count_is_right = true;
    }
    /// Removes an argument other than the first.
    void remove(std::size_t position) {
        rewriter.replace({arguments[position].begin - 1, arguments[position].end}, "");
        count_is_right = true;
    }
    void warn(Concern concern, std::string_view problem) {
        rewriter.warn(concern, mark.token, fmt::format("'{}' {}", mark.name->cuda, problem));
    }
};

using Rule = void (*)(Call& call, std::size_t number);

bool starts_with_cast(const Outline& code, Span span) {
    const bool c_style = code[span.begin].is('(') && code.partner(span.begin) + 1 < span.end;
    return c_style || code.text(span.begin).ends_with("_cast");
}

bool is_cast_to_void_pointer(const Outline& code, Span span) {
    return starts_with_cast(code, span) && code.find({span.begin, span.begin + 4}, {"void"}) != 0;
}

/// Whether the name at `token` is a parameter `void* name` of the function around the call.
bool is_void_pointer_parameter(const Call& call, Index token) {
    const Outline& code = call.code;
    Index braces = code.braces_around(call.mark.group);
    for (Index steps = 0; braces != 0 && steps < kLookLimit; ++steps) {
        const Group& body = code.group(braces);
        if (const Index at = code.find({body.head, body.open}, {code.text(token)})) {
            return code[at - 1].is('*') && code.find({at - 3, at}, {"void"}) != 0;
        }
        braces = code.braces_around(body.parent);
    }
    return false;
}

/// HIP_SYMBOL(x) is `x` on AMD and `&x` on NVIDIA, so what is already an address stays bare.
void wrap_symbol(Call& call, std::size_t position) {
    if (!call.has(position)) {
        return call.warn(Concern::Arguments, "has a hidden symbol argument; wrap it in HIP_SYMBOL");
    }
    const Outline& code = call.code;
    const Span symbol = call.arguments[position];
    if (code[symbol.begin].is(syntax::TokenKind::String)) {
        return call.warn(Concern::Arguments, "names its symbol in a string; pass HIP_SYMBOL(name)");
    }
    if (code[symbol.begin].is('&') || code.is(symbol.begin, "HIP_SYMBOL") ||
        starts_with_cast(code, symbol) ||
        (symbol.size() == 1 && is_void_pointer_parameter(call, symbol.begin))) {
        return;
    }
    const bool has_comma = code.find(symbol, {","}) != 0;
    call.rewriter.wrap(symbol, has_comma ? "HIP_SYMBOL((" : "HIP_SYMBOL(", has_comma ? "))" : ")");
    call.rewriter.need_runtime(call.mark, RuntimeNeed::Everything);
}

/// These calls take only an address, and on AMD HIP_SYMBOL gives one only for an array.
void address_symbol(Call& call, std::size_t position) {
    if (call.has(position) && call.arguments[position].size() == 1 &&
        call.rewriter.variables().single_symbols.count(call.text(position)) != 0) {
        call.rewriter.insert_before(call.arguments[position].begin, "&");
    } else {
        wrap_symbol(call, position);
    }
}

void cast_to(Call& call, std::size_t position, std::string_view type) {
    const Span span = call.arguments[position];
    const bool binds_tightly = call.code.find(span, {"+", "-", "?"}) == 0;
    call.rewriter.wrap(span, fmt::format("({}){}", type, binds_tightly ? "" : "("),
                       binds_tightly ? "" : ")");
}

/// CUDA has an overload for the address of any pointer; HIP has not.
void cast_pointer_address(Call& call, std::size_t position) {
    if (call.has(position) && call.code[call.arguments[position].begin].is('&') &&
        !call.is_declared_with(call.arguments[position].end - 1, "void")) {
        cast_to(call, position, "void**");
    }
}

/// HIP declares the source of these copies without `const`.
void cast_away_const(Call& call, std::size_t position) {
    if (!call.has(position)) return;
    const Span source = call.arguments[position];
    const Index first = source.begin + (call.code[source.begin].is('&') ? 1 : 0);
    const bool is_constant = starts_with_cast(call.code, source)
                                 ? call.code.find({first, first + 4}, {"const"}) != 0
                                 : call.is_declared_with(first, "const");
    if (is_constant) cast_to(call, position, "void*");
}

void cast_kernel(Call& call, std::size_t position) {
    if (!call.has(position) || is_cast_to_void_pointer(call.code, call.arguments[position])) return;
    const bool in_c = call.rewriter.setting.file_name.ends_with(".c");
    call.rewriter.wrap(call.arguments[position],
                       in_c ? "(const void*)(" : "reinterpret_cast<const void*>(", ")");
}

/// Passes zero for the defaults that CUDA has and HIP lacks.
void pad_with_zeros(Call& call, std::size_t wanted) {
    if (call.count() + 2 < wanted) return;
    for (std::size_t count = call.count(); count != 0 && count < wanted; ++count) call.append("0");
}

void launch_cooperatively(Call& call, std::size_t wanted) {
    cast_kernel(call, 0);
    pad_with_zeros(call, wanted);
}

void add_host_flags(Call& call, std::size_t plain) {
    if (call.count() == plain) call.append("hipHostMallocDefault");
}

void add_direction(Call& call, std::size_t plain) {
    if (call.count() == plain) call.append("hipMemcpyDeviceToDevice");
}

void add_wait_mask(Call& call, std::size_t bits) {
    if (call.count() == 4) call.append(bits == 32 ? "0xFFFFFFFFu" : "0xFFFFFFFFFFFFFFFFull");
}

void add_solve_buffer(Call& call, std::size_t plain) {
    if (call.count() != plain) return;
    call.append("nullptr");
    call.warn(Concern::Arguments,
              "takes a buffer in HIP, and now gets nullptr; pass the one given to its analysis");
}

void create_event(Call& call, std::size_t with_flags) {
    if (call.count() != with_flags) return;
    call.twin = "hipEventCreateWithFlags";
    call.count_is_right = true;
}

void instantiate_graph(Call& call, std::size_t with_flags) {
    if (call.count() == 0 || call.count() > with_flags) return;
    call.twin = "hipGraphInstantiateWithFlags";
    call.count_is_right = true;
    pad_with_zeros(call, with_flags);
}

void remove_if_null(Call& call, std::size_t position, std::string_view what) {
    if (call.is_null(position)) {
        call.remove(position);
    } else {
        call.obstacle =
            fmt::format("is given {}, which HIP lacks; do without, and call '{}'", what, call.twin);
    }
}

/// CUDA 13 put edge data at `position`, before the last argument.
void remove_edge_data(Call& call, std::size_t position) {
    if (call.count() == position + 2) remove_if_null(call, position, "edge data");
}

void add_graph_node(Call& call, std::size_t position) {
    if (call.count() == position + 3) remove_if_null(call, position, "edge data");
}

/// With four arguments, the third is a count in CUDA 12 and edge data in CUDA 13.
void update_capture_dependencies(Call& call, std::size_t position) {
    const bool null_pointer =
        call.has(position) && call.is_null(position) && call.text(position) != "0";
    if (call.count() == 5 || (call.count() == 4 && null_pointer)) {
        remove_if_null(call, position, "edge data");
    }
}

void get_capture_info(Call& call, std::size_t edge_position) {
    if (call.count() == 2 && call.twin == "hipStreamGetCaptureInfo") return call.append("0");
    if (call.count() <= 3) return;
    call.twin = "hipStreamGetCaptureInfo_v2";
    call.count_is_right = true;
    remove_edge_data(call, edge_position);
}

void create_context(Call& call, std::size_t position) {
    if (call.count() == 4) remove_if_null(call, position, "context parameters");
}

void remove_size_callback(Call& call, std::size_t position) {
    if (call.count() < position + 3) return;
    call.remove(position);
    call.warn(Concern::Arguments,
              "lost its shared-memory callback, which HIP lacks; if there was one, pass the "
              "largest size that it returns");
}

/// (symbol, &function, flags[, &status]) becomes (symbol, &function, version, flags, &status).
void get_entry_point(Call& call, std::size_t version_position) {
    if (call.count() != 3 && call.count() != 4) return;
    call.rewriter.insert_before(call.arguments[version_position].begin,
                                "HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR, ");
    call.count_is_right = true;
    if (call.count() == 3) call.append("0");
}

/// Whether an argument is a cudaMemLocation, as in CUDA 13, rather than a device number.
bool is_location(const Call& call, std::size_t position) {
    const Index last = call.arguments[position].end - 1;
    return call.code[last].is('}') || call.mark.name->cuda.ends_with("_v2") ||
           call.rewriter.variables().locations.count(call.code.text(last)) != 0;
}

/// Turns a location into its device number, if evaluating it twice is harmless.
bool pass_device(Call& call, std::size_t position) {
    const Span span = call.arguments[position];
    if (call.code.find(span, {"(", "{", "++", "--", "*", "?"}) != 0 ||
        !call.code.is_word(span.end - 1)) {
        call.obstacle = fmt::format(
            "takes a location, where '{}' takes a device number or hipCpuDeviceId; pass that",
            call.twin);
        return false;
    }
    call.rewriter.insert_after(
        span.end - 1, fmt::format(".type == hipMemLocationTypeDevice ? {}.id : hipCpuDeviceId",
                                  call.text(position)));
    return true;
}

void prefetch(Call& call, std::size_t position) {
    if (call.count() < 4 || (call.count() == 4 && !is_location(call, position))) return;
    if (pass_device(call, position)) call.remove(position + 1);
}

void advise(Call& call, std::size_t position) {
    if (call.count() == 4 && is_location(call, position)) pass_device(call, position);
}

/// Before cuBLAS 11, the last argument but one was a data type rather than a compute type.
void use_compute_type(Call& call, std::size_t from_end) {
    if (call.count() < from_end) return;
    const std::size_t position = call.count() - from_end;
    const std::string_view type = call.text(position);
    if (starts_with_any(type, {"CUDA_R_", "CUDA_C_"}) && call.arguments[position].size() == 1) {
        call.rewriter.replace(call.arguments[position],
                              fmt::format("HIPBLAS_COMPUTE_{}", type.substr(7)));
    }
}

void warn_of_image(Call& call, std::size_t /*unused*/) {
    call.warn(Concern::DeviceImage,
              "is given PTX or a cubin, which an AMD GPU cannot run; give it a code object from "
              "'hipcc --genco' or hipRTC");
}

void warn_of_kernel_text(Call& call, std::size_t /*unused*/) {
    call.warn(Concern::DeviceImage,
              "compiles kernel text at run time; translate that text too, and check the options "
              "that it is compiled with");
}

struct RuleRow {
    std::string_view functions;
    Rule rule;
    std::size_t number = 0;
};

constexpr RuleRow kRules[] = {
    {"cudaMemcpyToSymbol cudaMemcpyToSymbolAsync", wrap_symbol, 0},
    {"cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync cudaGetSymbolAddress cudaGetSymbolSize",
     wrap_symbol, 1},
    {"cudaGraphMemcpyNodeSetParamsToSymbol", address_symbol, 1},
    {"cudaGraphMemcpyNodeSetParamsFromSymbol cudaGraphExecMemcpyNodeSetParamsToSymbol",
     address_symbol, 2},
    {"cudaGraphExecMemcpyNodeSetParamsFromSymbol", address_symbol, 3},
    {"cudaGraphAddMemcpyNodeToSymbol", address_symbol, 4},
    {"cudaGraphAddMemcpyNodeFromSymbol", address_symbol, 5},
    {"cudaFuncSetAttribute cudaFuncSetCacheConfig cudaFuncSetSharedMemConfig cudaLaunchKernel",
     cast_kernel, 0},
    {"cudaFuncGetAttributes", cast_kernel, 1},
    {"cudaHostGetDevicePointer", cast_pointer_address, 0},
    {"cuMemcpyHtoD cuMemcpyHtoDAsync", cast_away_const, 1},
    {"cudaLaunchCooperativeKernel", launch_cooperatively, 6},
    {"cudaMalloc3DArray cudaSignalExternalSemaphoresAsync cudaWaitExternalSemaphoresAsync",
     pad_with_zeros, 4},
    {"cudaGraphInstantiateWithFlags", pad_with_zeros, 3},
    {"cuGetProcAddress cudaGetDriverEntryPointByVersion", pad_with_zeros, 5},
    {"cudaMallocHost", add_host_flags, 2},
    {"cudaMemcpy2DArrayToArray", add_direction, 8},
    {"cuStreamWaitValue32", add_wait_mask, 32},
    {"cuStreamWaitValue64", add_wait_mask, 64},
    {"cusparseSpSM_solve", add_solve_buffer, 10},
    {"cudaEventCreate", create_event, 2},
    {"cudaGraphInstantiate cuGraphInstantiate", instantiate_graph, 3},
    {"cudaGraphNodeGetDependencies cuGraphNodeGetDependencies cudaGraphNodeGetDependentNodes "
     "cuGraphNodeGetDependentNodes",
     remove_edge_data, 2},
    {"cudaGraphAddDependencies cuGraphAddDependencies cudaGraphRemoveDependencies "
     "cuGraphRemoveDependencies cudaGraphGetEdges cuGraphGetEdges",
     remove_edge_data, 3},
    {"cudaGraphAddNode cuGraphAddNode", add_graph_node, 3},
    {"cudaStreamUpdateCaptureDependencies cuStreamUpdateCaptureDependencies",
     update_capture_dependencies, 2},
    {"cudaStreamGetCaptureInfo cuStreamGetCaptureInfo", get_capture_info, 5},
    {"cuCtxCreate", create_context, 1},
    {"cuOccupancyMaxPotentialBlockSize cuOccupancyMaxPotentialBlockSizeWithFlags",
     remove_size_callback, 3},
    {"cudaGetDriverEntryPoint", get_entry_point, 2},
    {"cudaMemPrefetchAsync cuMemPrefetchAsync", prefetch, 2},
    {"cudaMemAdvise cuMemAdvise", advise, 3},
    {"cublasGemmEx cublasGemmBatchedEx cublasGemmStridedBatchedEx", use_compute_type, 2},
    {"cuModuleLoad cuModuleLoadData cuModuleLoadDataEx cuLinkAddData cuLinkAddFile", warn_of_image},
    {"nvrtcCreateProgram", warn_of_kernel_text},
};

const RuleRow* rule_for(std::string_view function) {
    static const auto kByFunction = [] {
        std::unordered_map<std::string_view, const RuleRow*, NameHash> rules;
        for (const RuleRow& row : kRules) {
            for (std::string_view rest = row.functions; !rest.empty();) {
                rules.emplace(take_field(rest, ' '), &row);
            }
        }
        return rules;
    }();
    if (ends_with_any(function, {"_v2", "_v3", "_v4"})) function.remove_suffix(3);
    const auto found = kByFunction.find(function);
    return found == kByFunction.end() ? nullptr : found->second;
}

void check_count(Call& call) {
    for (std::string_view range : call.mark.name->note_values("takes=")) {
        const std::size_t least = std::stoul(std::string(take_field(range, '-')));
        const std::size_t most = std::stoul(std::string(range));
        const std::size_t count = call.arguments.size();
        if (!call.arguments.complete) {
            call.warn(Concern::Arguments,
                      fmt::format("has hidden arguments; check that they suit '{}'", call.twin));
        } else if (count < least || count > most) {
            call.obstacle =
                fmt::format("has {} arguments, but '{}' takes {}; adapt the call to HIP's header",
                            count, call.twin, count < least ? least : most);
        }
    }
}

/// hipDeviceptr_t is `void*` on AMD but an integer on NVIDIA, where only a cast compiles.
void cast_device_pointers(Call& call) {
    for (const std::string_view note : call.mark.name->note_values("cast=")) {
        const auto position = static_cast<std::size_t>(note[0] - '0');
        if (!call.has(position) || call.is_null(position)) continue;
        if (is_cast_to_void_pointer(call.code, call.arguments[position])) continue;
        cast_to(call, position, fmt::format("void{}", note.substr(1)));
    }
}

}  // namespace

void rewrite_call(Rewriter& rewriter, const Mark& mark) {
    const Name& name = *mark.name;
    const RuleRow* row = rule_for(name.cuda);
    const std::optional<Arguments> arguments =
        row != nullptr || !name.notes.empty() ? rewriter.code.call_at(mark.token) : std::nullopt;
    if (!arguments) return rewriter.rename(mark, name.hip);

    Call call{rewriter, rewriter.code, mark, *arguments, name.hip};
    if (row != nullptr) row->rule(call, row->number);
    if (call.obstacle.empty() && !call.count_is_right) check_count(call);
    if (!call.obstacle.empty()) {
        ++rewriter.result.uses[&name].left;
        return call.warn(Concern::Arguments, call.obstacle);
    }
    cast_device_pointers(call);
    rewriter.rename(mark, call.twin);
}

}  // namespace freshet::hipify
