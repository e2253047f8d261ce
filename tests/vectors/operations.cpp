#include "vectors/operations.h"

#include "ir/builder.h"

namespace freshet::test {

using ir::Op;
using ir::Type;
using ir::Value;

namespace {

ir::Scalar scalar_of(Type type) {
    switch (type) {
        case Type::U32: return ir::Scalar::U32;
        case Type::F32: return ir::Scalar::F32;
        case Type::F64: return ir::Scalar::F64;
        default: return ir::Scalar::I32;
    }
}

/// Gives each result an output of its own.
class Operations {
public:
    Operations(std::string name, Type type) : type_(type) { kernel_.name = std::move(name); }

    Value operand(Type type, bool varies) {
        const uint32_t param = kernel_.params.size();
        kernel_.params.push_back({"a",
                                  varies ? ir::ParamKind::Input : ir::ParamKind::Gather,
                                  {scalar_of(type)},
                                  varies ? 0U : 1U});
        return varies ? b_.load(param, 0) : b_.gather(param, 0, {b_.position(Type::I32, 1)});
    }

    void add_exact(bool first_varies, bool rest_vary) {
        const Value x = operand(type_, first_varies);
        const Value y = operand(type_, rest_vary);
        for (const Op op : {Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::Min, Op::Max, Op::Eq,
                            Op::Ne, Op::Lt, Op::Le}) {
            keep(b_.op(op, {x, y}));
        }
        const Value z = operand(type_, first_varies);
        const Value p = b_.op(Op::Lt, {x, z});
        const Value q = b_.op(Op::Le, {y, operand(type_, rest_vary)});
        keep(b_.op(Op::Select, {q, x, y}));
        keep(b_.op(Op::Select, {p, b_.op(Op::Xor, {p, q}),
                                b_.op(Op::Or, {b_.op(Op::Not, {q}), b_.op(Op::Eq, {x, y})})}));
        keep(b_.convert(type_, b_.op(Op::And, {p, q})));
        if (ir::is_float(type_)) {
            keep(b_.op(Op::Fma, {x, y, z}));
            keep(b_.op(Op::CopySign, {y, b_.op(Op::Select, {p, x, b_.literal(type_, -1)})}));
            keep(b_.op(Op::Ldexp, {x, operand(Type::I32, rest_vary)}));
            // A product with two uses stays apart from the sum.
            keep(b_.op(Op::Add, {b_.op(Op::Mul, {x, y}), z}));
        } else {
            for (const Op op : {Op::And, Op::Or, Op::Xor, Op::Shl, Op::Shr})
                keep(b_.op(op, {x, y}));
        }
        if (first_varies == rest_vary) add_unary(x);
    }

    void add_approximate(bool varies) {
        const Value x = operand(type_, varies);
        const Value y = operand(type_, varies);
        for (Op op = Op::Exp; op <= Op::Tanh; op = static_cast<Op>(static_cast<int>(op) + 1)) {
            keep(op == Op::Pow || op == Op::Atan2 ? b_.op(op, {x, y}) : b_.op(op, {x}));
        }
    }

    ir::Kernel take() { return std::move(kernel_); }

private:
    void add_unary(Value x) {
        for (const Op op : {Op::Neg, Op::Abs}) keep(b_.op(op, {x}));
        for (const Type to : {Type::Bool, Type::I32, Type::U32, Type::F32, Type::F64}) {
            keep(b_.convert(to, x));
            if (to != Type::Bool && to != Type::F64 && type_ != Type::F64) keep(b_.bitcast(to, x));
        }
        if (ir::is_float(type_)) {
            for (const Op op : {Op::Sqrt, Op::Floor, Op::Ceil, Op::Trunc, Op::Index, Op::Exponent})
                keep(b_.op(op, {x}));
        } else {
            keep(b_.op(Op::Not, {x}));
            for (const Op op : {Op::Div, Op::Rem, Op::Shl, Op::Shr})
                keep(b_.op(op, {x, b_.literal(type_, 7)}));
            for (const Op op : {Op::Div, Op::Rem}) keep(b_.op(op, {x, b_.literal(type_, 64)}));
        }
    }

    void keep(Value value) {
        if (b_.type(value) == Type::Bool) value = b_.convert(Type::I32, value);
        kernel_.params.push_back({std::string(ir::name(b_[value].op)),
                                  ir::ParamKind::Output,
                                  {scalar_of(b_.type(value))}});
        b_.store(kernel_.params.size() - 1, 0, value);
    }

    Type type_;
    ir::Kernel kernel_;
    ir::Builder b_{kernel_};
};

}  // namespace

std::vector<ir::Kernel> operation_kernels() {
    std::vector<ir::Kernel> kernels;
    for (const Type type : {Type::I32, Type::U32, Type::F32, Type::F64}) {
        Operations exact("operations_" + std::string(ir::name(type)), type);
        exact.add_exact(true, true);
        exact.add_exact(true, false);
        exact.add_exact(false, false);
        kernels.push_back(exact.take());
        if (!ir::is_float(type)) continue;
        Operations approximate("approximations_" + std::string(ir::name(type)), type);
        approximate.add_approximate(true);
        approximate.add_approximate(false);
        kernels.push_back(approximate.take());
    }
    return kernels;
}

}  // namespace freshet::test
