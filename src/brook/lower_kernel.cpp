// What the outermost kernel adds to its body: parameters, planes and positions.
#include <cmath>
#include <utility>

#include "brook/lowering.h"

namespace freshet::brook {
namespace {

constexpr size_t kRecentWrites = 4;

double fixed_point_scale(Base base) { return base == Base::Fixed ? UINT8_MAX : UINT16_MAX; }
uint32_t words_of(ir::Scalar scalar) { return scalar == ir::Scalar::F64 ? 2 : 1; }

}  // namespace

ir::Kernel lower(const Function& kernel, const std::string& file) {
    ir::Kernel result{std::string(kernel.name->text), file, kernel.name->line};
    result.group_size = kernel.group_size;
    Lowering(kernel, result).lower_entry();
    return result;
}

void Lowering::lower_entry() {
    builder_.set_line(entry_.name->line);
    declare_parameters();
    Frame frame{&entry_};
    frame_ = &frame;
    if (can_discard()) discarded_ = make_flag();
    for (uint32_t param = 0; param < entry_.parameters.size(); ++param)
        frame.bindings[param] = bind_parameter(param);
    run_body(frame);
    store_outputs();
    frame_ = nullptr;
}

void Lowering::declare_parameters() {
    ir::Kernel& kernel = builder_.kernel();
    for (const Parameter& parameter : entry_.parameters) {
        ir::Param param{parameter.name, parameter.kind};
        param.rank = entry_.variables[kernel.params.size()]->type.extents.size();
        const bool is_constant = parameter.kind == ir::ParamKind::Constant;
        if (is_constant) param.first_word = kernel.constant_words;
        for (uint32_t i = 0; i < scalar_count(parameter.type); ++i) {
            param.components.push_back(plane_scalar(component(parameter.type, i)));
            if (is_constant) kernel.constant_words += words_of(param.components.back());
        }
        kernel.params.push_back(std::move(param));
    }
}

Lowering::Binding Lowering::bind_parameter(uint32_t param) {
    const Variable& variable = *entry_.variables[param];
    const ElementType& element = entry_.parameters[param].type;
    Binding bound{.param = param};
    if (variable.is(ir::ParamKind::Scatter) && (entry_.summary.effects & kReadsScatter)) {
        for (size_t i = 0; i < kRecentWrites; ++i) {
            RecentWrite write{make_locals(Type::of(Base::Int, variable.type.extents.size())),
                              make_locals(Type::of(element))};
            while (write.is_written.size() < write.values.size())
                write.is_written.push_back(make_flag());
            recent_writes_[param].push_back(std::move(write));
        }
    }
    if (variable.type.kind == Type::Kind::Stream) return bound;
    if (!variable.is_const) bound.locals = make_locals(variable.type);
    if (variable.is(ir::ParamKind::Vout)) return bound;

    uint32_t word = builder_.kernel().params[param].first_word;
    for (uint32_t i = 0; i < scalar_count(element); ++i) {
        const Base base = component(element, i);
        const ir::Scalar scalar = plane_scalar(base);
        bound.values.push_back(from_plane(variable.is(ir::ParamKind::Constant)
                                              ? builder_.constant(ir::value_type(scalar), word)
                                              : builder_.load(param, i),
                                          base));
        word += words_of(scalar);
    }
    if (!variable.is_const) set(bound.locals, std::exchange(bound.values, {}));
    return bound;
}

void Lowering::store_outputs() {
    builder_.set_line(entry_.name->line);
    for (uint32_t param = 0; param < entry_.parameters.size(); ++param) {
        const Parameter& parameter = entry_.parameters[param];
        if (parameter.kind != ir::ParamKind::Output && parameter.kind != ir::ParamKind::Reduce)
            continue;
        const Values values = get(frame_->bindings[param].locals);
        for (uint32_t i = 0; i < values.size(); ++i) {
            ir::Value value = to_plane(values[i], component(parameter.type, i));
            if (can_discard())
                value = op(ir::Op::Select, {get(discarded_), builder_.load(param, i), value});
            builder_.store(param, i, value);
        }
    }
    if (!can_discard()) return;
    std::vector<ir::Param>& params = builder_.kernel().params;
    params.push_back({"kept", ir::ParamKind::Kept, {ir::Scalar::I32}});
    builder_.store(params.size() - 1, 0,
                   builder_.convert(ir::Type::I32, op(ir::Op::Not, {get(discarded_)})));
}

ir::Value Lowering::from_plane(ir::Value value, Base base) {
    if (!is_fixed(base)) return value;
    return op(ir::Op::Div, {builder_.convert(ir::Type::F32, value),
                            builder_.literal(ir::Type::F32, fixed_point_scale(base))});
}

ir::Value Lowering::to_plane(ir::Value value, Base base) {
    if (!is_fixed(base)) return value;
    const auto real = [&](double number) { return builder_.literal(ir::Type::F32, number); };
    value = op(ir::Op::Min, {op(ir::Op::Max, {value, real(0)}), real(1)});
    value = op(ir::Op::Add, {op(ir::Op::Mul, {value, real(fixed_point_scale(base))}), real(0.5)});
    return builder_.convert(ir::Type::I32, value);
}

Lowering::Values Lowering::position(ir::Type type) {
    Values values(ir::kAxes);
    for (int axis = 0; axis < ir::kAxes; ++axis) values[axis] = builder_.position(type, axis);
    return values;
}

/// A sub-kernel's input that was given anything but a stream stands at the outputs' position.
Lowering::Values Lowering::index_of(const Variable& variable) {
    std::vector<ir::Param>& params = builder_.kernel().params;
    const std::optional<uint32_t> source = binding(variable).param;
    if (!source || (params[*source].kind != ir::ParamKind::Input &&
                    params[*source].kind != ir::ParamKind::Iterator)) {
        return position(ir::Type::F32);
    }
    const auto [entry, is_new] = index_params_.try_emplace(*source, params.size());
    if (is_new) {
        params.push_back({"indexof_" + params[*source].name, ir::ParamKind::IndexOf,
                          std::vector(ir::kAxes, ir::Scalar::F32), 0, *source});
    }
    Values values(ir::kAxes);
    for (int axis = 0; axis < ir::kAxes; ++axis) values[axis] = builder_.load(entry->second, axis);
    return values;
}

void Lowering::push(const Variable& variable) {
    const Binding& bound = binding(variable);
    Values values = get(bound.locals);
    for (uint32_t i = 0; i < values.size(); ++i)
        values[i] = to_plane(values[i], component(entry_.parameters[*bound.param].type, i));
    unless_discarded([&] {
        const ir::Type type = builder_.type(values[0]);
        const auto append = [&] { builder_.push(*bound.param, values); };
        if (!ir::is_float(type)) return append();
        branch(op(ir::Op::Ne, {op(ir::Op::Abs, {values[0]}), builder_.literal(type, HUGE_VAL)}),
               append);
    });
}

// Statements after a `discard` are guarded already, but the rest of its expression is not.
void Lowering::unless_discarded(const std::function<void()>& emit) {
    if (!can_discard()) return emit();
    branch(op(ir::Op::Not, {get(discarded_)}), emit);
}

}  // namespace freshet::brook
