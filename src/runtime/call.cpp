// Turns a kernel call on streams into queued calls on versions of planes.

#include <bit>
#include <cmath>
#include <cstring>
#include <deque>

#include "ir/analysis.h"
#include "runtime/builtins.h"
#include "runtime/loader.h"
#include "runtime/signature.h"
#include "runtime/state.h"

namespace freshet::runtime {
namespace {

using ir::ParamKind;

constexpr float kLargestWholeConstant = 1 << 30;

template <class T>
uint32_t widened(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<uint32_t>(value);
}

void pack_constant(const ir::Param& param, const void* constant, uint32_t* words) {
    const char* bytes = static_cast<const char*>(constant);
    for (const ir::Scalar scalar : param.components) {
        switch (scalar) {
            case ir::Scalar::I8: *words++ = widened<int8_t>(bytes); break;
            case ir::Scalar::U8: *words++ = widened<uint8_t>(bytes); break;
            case ir::Scalar::I16: *words++ = widened<int16_t>(bytes); break;
            case ir::Scalar::U16: *words++ = widened<uint16_t>(bytes); break;
            case ir::Scalar::F64:
                std::memcpy(words, bytes, sizeof(double));
                words += 2;
                break;
            default: *words++ = widened<uint32_t>(bytes);
        }
        bytes += ir::size_of(scalar);
    }
}

/// A start that gives the same indices, and is whole if that is certain. Old programs often start
/// at 0.5, the centre of a texel.
float whole_start(const Ramp& ramp, int64_t extent) {
    const bool is_exact =
        ramp.step == 1 && ramp.lo * 4 == std::floor(ramp.lo * 4) &&
        std::abs(ramp.lo) + static_cast<float>(extent) <= 2 * ir::kLargestIndexShift;
    return is_exact ? std::floor(ramp.lo + 0.25F) : ramp.lo;
}

/// Binds and queues one call. The runtime must be locked.
class Binder {
public:
    Binder(const LoadedKernel& loaded, std::span<const Argument> arguments,
           const CallOptions& options, const Site& site)
        : state_(site.leader->runtime().state()),
          arguments_(arguments),
          options_(options),
          site_(site),
          operands_(state_.scratch_operands),
          constants_(state_.scratch_constants),
          kernel_(choose_variant(loaded)) {}

    /// The queued call; null if the kernel has no effect.
    Call* queue() {
        const std::vector<ir::Slot>& slots = kernel_.ir.slots;
        if (slots.size() == kernel_.reads && !kernel_.pushes) return nullptr;
        // Whatever may queue or run other calls comes before this one is made.
        const uint32_t reads = kernel_.reads;
        const size_t count = slots.size();
        operands_.resize(count);
        Operand* operands = operands_.data();
        bind_sources(operands);
        for (uint32_t k = reads; k < count; k++) bind_target(operands[k], slots[k]);

        Call* call = state_.queue.make_call(kernel_, site_.domain);
        call->region = site_.region;
        std::copy_n(constants_.begin(), call->constants.size(), call->constants.begin());
        call->operands.swap(operands_);
        for (uint32_t k = 0; has_views_ && k < count; k++) {
            if (operands[k].view != nullptr)
                operands[k].view = &call->views.emplace_back(*operands[k].view);
        }
        for (uint32_t k = reads; k < count; k++) {
            const Stream* stream = stream_of(slots[k]);
            const Extents& extents = stream == nullptr             ? site_.domain
                                     : operands[k].base != nullptr ? stream->storage().extents
                                                                   : stream->extents();
            operands[k].value = state_.queue.make_value(kernel_.ir.scalar(k), extents).release();
        }
        state_.queue.push(call);
        return call;
    }

    /// Makes the call's outputs the contents of their streams.
    void publish(const Call& call) {
        // Streams that are written twice, as through two views, take the later writes by copying.
        std::vector<std::tuple<HeldValue, const Stream*, uint32_t, bool>> repeats;
        const size_t slots = kernel_.ir.slots.size();
        for (uint32_t k = kernel_.reads; k < slots; k++) {
            const ir::Slot& slot = kernel_.ir.slots[k];
            const Operand& written = call.operands[k];
            const Stream* stream = stream_of(slot);
            if (stream == nullptr) {
                helpers_.push_back(state_.queue.adopt(written.value));
            } else if (written.base != nullptr
                           ? written.base != stream->storage().planes[slot.component]
                           : stream->is_view()) {
                repeats.emplace_back(state_.queue.adopt(written.value), stream, slot.component,
                                     written.base != nullptr);
            } else {
                state_.replace(stream->storage(), slot.component, written.value);
            }
        }
        helpers_.clear();
        for (const auto& [value, stream, component, is_in_place] : repeats) {
            Value* base = state_.current(stream->storage(), component);
            HeldValue merged = copy_plane(
                state_, {value.get(), is_in_place ? &stream->box() : nullptr}, base, stream->box());
            state_.replace(stream->storage(), component, merged.release());
        }
    }

private:
    const Kernel& choose_variant(const LoadedKernel& loaded) {
        const ir::Kernel& widest = (loaded.guarded ? *loaded.guarded : loaded.general).ir;
        constants_.resize(widest.constant_words);
        bool fits = true;
        for (const uint32_t k : loaded.deciders) {
            const ir::Param& param = widest.params[k];
            if (param.kind == ParamKind::Constant) {
                pack_constant(param, arguments_[k].constant, &constants_[param.first_word]);
            } else if (param.kind == ParamKind::Iterator && loaded.guarded) {
                fits = fits && pack_iterator(param, *arguments_[k].stream, loaded.only_indexes[k]);
            } else if (param.kind == ParamKind::IndexOf) {
                fits = fits && arguments_[param.source].stream->extents() == site_.domain;
            }
        }
        return fits && widest.guards && loaded.guarded && holds(*widest.guards) ? *loaded.guarded
                                                                                : loaded.general;
    }

    bool pack_iterator(const ir::Param& param, const Stream& stream, bool only_indexes) {
        const Storage& storage = stream.storage();
        if (storage.ramps.empty() || stream.is_view() || storage.extents != site_.domain)
            return false;
        for (size_t k = 0; k < param.components.size(); k++) {
            const Ramp& ramp = storage.ramps[k];
            if (ramp.axis != static_cast<int>(k)) return false;
            constants_[param.first_word + 2 * k] = std::bit_cast<uint32_t>(
                only_indexes ? whole_start(ramp, site_.domain[k]) : ramp.lo);
            constants_[param.first_word + 2 * k + 1] = std::bit_cast<uint32_t>(ramp.step);
        }
        return true;
    }

    bool holds(const ir::Guards& guards) const {
        const auto is_whole = [&](uint32_t word) {
            const auto number = std::bit_cast<float>(constants_[word]);
            return std::abs(number) <= kLargestWholeConstant &&
                   number == static_cast<float>(static_cast<int32_t>(number));
        };
        const auto is_one = [&](uint32_t word) {
            return std::bit_cast<float>(constants_[word]) == 1;
        };
        return std::all_of(guards.whole.begin(), guards.whole.end(), is_whole) &&
               std::all_of(guards.one.begin(), guards.one.end(), is_one);
    }

    const Stream* stream_of(const ir::Slot& slot) const {
        return slot.param < arguments_.size() ? arguments_[slot.param].stream : options_.kept;
    }

    Operand keep(HeldValue value) { return {helpers_.emplace_back(std::move(value)).get()}; }

    // Locals, because the compiler must assume that each store changes the members.
    void bind_sources(Operand* operand) {
        const Argument* const arguments = arguments_.data();
        const size_t usual = kernel_.reduces ? 0 : arguments_.size();
        const Extents domain = site_.domain;
        const uint8_t* is_loaded = kernel_.is_loaded.data();
        for (const ir::Slot& slot : std::span(kernel_.ir.slots).first(kernel_.reads)) {
            const Stream* stream = slot.param < usual ? arguments[slot.param].stream : nullptr;
            Value* value =
                stream != nullptr && !stream->is_view() ? stream->plane(slot.component) : nullptr;
            if (value != nullptr && (*is_loaded == 0 || stream->extents() == domain)) {
                *operand = {value};
            } else {
                *operand = unusual_source(slot);
                has_views_ = has_views_ || operand->view != nullptr;
            }
            operand++;
            is_loaded++;
        }
    }

    [[gnu::noinline]] Operand unusual_source(const ir::Slot& slot) {
        const std::vector<ir::Param>& params = kernel_.ir.params;
        const ir::Param& param = params[slot.param];
        if (param.kind == ParamKind::IndexOf) {
            return keep(position_plane(state_, static_cast<int>(slot.component),
                                       arguments_[param.source].stream->extents(), site_.domain));
        }
        size_t index = slot.param;
        if (param.kind == ParamKind::Reduce) {
            for (index = 0; params[index].kind != ParamKind::Input;) index++;
        }
        const Stream& stream = *arguments_[index].stream;
        const Operand operand = {state_.current(stream.storage(), slot.component), stream.view()};
        if (param.rank > 0 || stream.extents() == site_.domain) return operand;
        return keep(resize_plane(state_, operand, site_.domain));
    }

    void bind_target(Operand& operand, const ir::Slot& slot) {
        operand = {};
        const Stream* stream = stream_of(slot);
        if (stream == nullptr) return;
        if (!stream->storage().ramps.empty()) state_.stop_iterating(stream->storage());
        // Only a reduction to a whole plane can fuse with what feeds it, so `publish` copies that.
        if (kernel_.reduces && stream->is_view() && !operands_[0].value->buffer) return;
        const bool is_partial =
            stream->is_view() || kernel_.ir.params[slot.param].rank > 0 ||
            (options_.region != nullptr && site_.region != Box::of(site_.domain));
        if (is_partial)
            operand = {nullptr, stream->view(), state_.current(stream->storage(), slot.component)};
        has_views_ = has_views_ || stream->is_view();
    }

    Runtime::State& state_;
    std::span<const Argument> arguments_;
    const CallOptions& options_;
    const Site& site_;
    std::vector<Operand>& operands_;
    std::vector<uint32_t>& constants_;
    const Kernel& kernel_;
    std::vector<HeldValue> helpers_;
    bool has_views_ = false;
};

/// The stream that replaces a vout's argument.
Stream collect(const ir::Param& param, const Stream& old, const Pushed& pushed, const Site& site) {
    Element element;
    for (const ir::Scalar scalar : param.components) {
        element.components.push_back({scalar, element.bytes});
        element.bytes += ir::size_of(scalar);
    }
    const int rank = std::min(old.rank(), 2);
    const int64_t width = site.domain[0];
    const Extents line = {pushed.count, 1, 1, 1};
    const Extents rows = {width, width > 0 ? (pushed.count + width - 1) / width : 0, 1, 1};
    Stream stream(site.leader->storage().runtime, element, rank, rank == 1 ? line : rows,
                  old.storage().origin);
    Runtime::State& state = stream.runtime().state();
    for (size_t k = 0; pushed.count > 0 && k < param.components.size(); k++) {
        HeldValue plane = state.queue.make_value(param.components[k], line);
        plane->buffer = pushed.planes[k];
        if (rank == 2) plane = fold_into_rows(state, plane.get(), rows);
        state.replace(stream.storage(), k, plane.release());
    }
    return stream;
}

/// A kernel that pushes runs at once, because the host needs to know how much it pushed.
void call_with_vouts(const LoadedKernel& loaded, std::span<const Argument> arguments,
                     const CallOptions& options, const Site& site) {
    std::vector<Pushed> pushed(arguments.size());
    if (!site.region.empty()) {
        Binder binder(loaded, arguments, options, site);
        Call* call = binder.queue();
        Runtime::State& state = site.leader->runtime().state();
        const HeldCall held = state.queue.hold(call);
        binder.publish(*call);
        pushed = state.planner.compact();
    }
    size_t next = 0;
    for (size_t k = 0; k < arguments.size(); k++) {
        const ir::Param& param = loaded.general.ir.params[k];
        if (param.kind != ParamKind::Vout) continue;
        options.vouts->push_back(collect(param, *arguments[k].stream, pushed[next++], site));
    }
}

void call_with_local_copies(const KernelImage& image, std::span<const Argument> arguments,
                            const CallOptions& options, const Stream& leader) {
    std::deque<Stream> copies;
    std::vector<Argument> local(arguments.begin(), arguments.end());
    for (Argument& argument : local) {
        const Stream* foreign = argument.stream;
        if (foreign == nullptr || &foreign->runtime() == &leader.runtime()) continue;
        argument.stream =
            &copies.emplace_back(leader.storage().runtime, foreign->element(), foreign->rank(),
                                 foreign->extents(), foreign->storage().origin);
        argument.stream->assign(*foreign);
    }
    call(image, local, options);
}

}  // namespace

void call(const KernelImage& image, std::span<const Argument> arguments,
          const CallOptions& options) {
    const LoadedKernel& loaded = load(image);
    const Site site = check_call(loaded, arguments, options);
    if (site.leader == nullptr) return;
    if (site.has_foreign_inputs)
        return call_with_local_copies(image, arguments, options, *site.leader);

    Runtime::State& state = site.leader->runtime().state();
    const std::lock_guard lock(state.mutex);
    if (loaded.general.pushes) return call_with_vouts(loaded, arguments, options, site);
    if (site.region.empty()) return;
    Binder binder(loaded, arguments, options, site);
    if (const Call* queued = binder.queue()) {
        const int64_t work = count(site.region.extents());
        binder.publish(*queued);
        state.planner.note_call(work);
    }
}

}  // namespace freshet::runtime
