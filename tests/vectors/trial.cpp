#include "vectors/trial.h"

#include <cmath>
#include <cstring>
#include <deque>
#include <random>

#include "ir/evaluate.h"

namespace freshet::test {

using ir::ParamKind;
using runtime::Extents;
using runtime::Stream;

namespace {

/// Every component takes eight bytes, and is zero-extended like ir::Bits.
runtime::Element element_of(const ir::Param& param) {
    runtime::Element element;
    for (const ir::Scalar scalar : param.components) {
        element.components.push_back({scalar, element.bytes});
        element.bytes += sizeof(ir::Bits);
    }
    return element;
}

ir::Bits awkward_bits(ir::Type type, std::mt19937_64& random) {
    constexpr double kAwkward[] = {
        0,          1,          0.5,        0.75,   2,        3,          31,         32,
        88.5,       103,        1e-40,      1e-310, 16777217, 2147483520, 2147483647, 2147483648,
        4294967040, 4294967295, 4294967296, 1e30,   INFINITY, NAN};
    const double sign = random() % 2 == 0 ? 1 : -1;
    switch (random() % 4) {
        case 0: return type == ir::Type::F64 ? random() : random() >> 32;
        case 1:
            return ir::from_number(
                type, sign * std::ldexp(random() % 1000003, -10 - static_cast<int>(random() % 12)));
        default: return ir::from_number(type, sign * kAwkward[random() % std::size(kAwkward)]);
    }
}

class Caller {
public:
    Caller(std::shared_ptr<runtime::Runtime> runtime, const ir::Kernel& kernel, const Trial& trial)
        : runtime_(std::move(runtime)), kernel_(kernel), trial_(trial), random_(trial.seed) {}

    runtime::Argument argument(const ir::Param& param) {
        if (param.kind == ParamKind::Constant)
            return {.constant = &constants_.emplace_back(constant(param))};
        Extents extents = param.kind == ParamKind::Reduce ? trial_.results : trial_.shape;
        int rank = kernel_.has(ParamKind::Vout) ? 1 : kernel_.has(ParamKind::Iterator) ? 2 : 4;
        if (param.rank != 0) {
            rank = static_cast<int>(param.rank);
            for (int64_t& extent : extents) extent = std::max<int64_t>(extent + trial_.slack, 1);
        }
        std::fill(extents.begin() + rank, extents.end(), 1);
        if (param.kind == ParamKind::Iterator) {
            const float step = trial_.constant / 2;
            streams_.push_back(Stream::iterator(
                runtime_, {{0, step * extents[0]}, {0, step * extents[1]}}, 2, extents));
        } else {
            fill(streams_.emplace_back(runtime_, element_of(param), rank, extents));
        }
        if (param.kind >= ParamKind::Output && param.kind != ParamKind::Vout)
            outputs.emplace_back(param.name, streams_.back());
        return {.stream = &streams_.back()};
    }

    std::vector<std::pair<std::string, Stream>> outputs;

private:
    ir::Bits constant(const ir::Param& param) const {
        const ir::Type type = ir::value_type(param.components[0]);
        if (param.name == "width") return ir::from_number(type, trial_.shape[0]);
        if (param.name == "height") return ir::from_number(type, trial_.shape[1]);
        return ir::from_number(type, trial_.constant);
    }

    void fill(const Stream& stream) {
        const bool is_awkward =
            kernel_.name.starts_with("operations") || kernel_.name.starts_with("approximations");
        std::vector<ir::Bits> data;
        for (int64_t k = 0; k < runtime::count(stream.extents()); k++) {
            for (const runtime::Element::Component& component : stream.element().components) {
                const ir::Type type = ir::value_type(component.scalar);
                const double plain =
                    static_cast<double>(random_() % (4 * trial_.shape[0] + 120)) / 4 - 10;
                data.push_back(is_awkward ? awkward_bits(type, random_)
                                          : ir::from_number(type, plain));
            }
        }
        stream.read_from_host(data.data());
    }

    std::shared_ptr<runtime::Runtime> runtime_;
    const ir::Kernel& kernel_;
    const Trial& trial_;
    std::mt19937_64 random_;
    std::deque<ir::Bits> constants_;
    std::deque<Stream> streams_;
};

}  // namespace

std::vector<Column> run_trial(const std::shared_ptr<runtime::Runtime>& runtime,
                              const KernelImage& image, const Trial& trial) {
    const ir::Kernel& kernel = runtime::kernel_of(image).ir;
    Caller caller(runtime, kernel, trial);
    std::vector<runtime::Argument> arguments;
    for (const ir::Param& param : kernel.params) {
        if (param.kind < ParamKind::IndexOf) arguments.push_back(caller.argument(param));
    }
    std::vector<Stream> vouts;
    runtime::call(image, arguments,
                  {.region = trial.region ? &*trial.region : nullptr, .vouts = &vouts});
    for (const Stream& vout : vouts) caller.outputs.emplace_back("vout", vout);

    std::vector<Column> columns;
    for (const auto& [name, stream] : caller.outputs) {
        const size_t width = stream.element().components.size();
        std::vector<ir::Bits> data(runtime::count(stream.extents()) * width);
        if (!data.empty()) stream.write_to_host(data.data());
        for (size_t c = 0; c < width; c++) {
            Column& column =
                columns.emplace_back(Column{name, stream.element().components[c].scalar});
            for (size_t k = c; k < data.size(); k += width) {
                column.values.push_back(ir::to_number(ir::value_type(column.scalar), data[k]));
            }
        }
    }
    return columns;
}

}  // namespace freshet::test
