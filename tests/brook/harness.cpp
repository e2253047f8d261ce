#include "brook/harness.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "devices/reference/interpreter.h"
#include "ir/passes.h"
#include "ir/verify.h"
#include "syntax/diagnostics.h"

namespace freshet::brook {
namespace {

class OneElement : public reference::Environment {
public:
    OneElement(const ir::Kernel& kernel, const Arguments& arguments)
        : kernel_(kernel), arguments_(arguments) {}

    Arguments run() {
        std::vector<uint32_t> words;
        for (const ir::Param& param : kernel_.params) {
            for (size_t i = 0; param.kind == ir::ParamKind::Constant && i < param.components.size();
                 ++i) {
                const ir::Type type = ir::value_type(param.components[i]);
                const ir::Bits bits = ir::from_number(type, arguments_.at(param.name).at(i));
                words.push_back(bits);
                if (type == ir::Type::F64) words.push_back(bits >> 32);
            }
        }
        const ir::Structure structure(kernel_);
        reference::Interpreter interpreter(kernel_, structure, words, *this);
        reference::Arrays shared = reference::make_arrays(kernel_, true);
        for (const ir::Param& param : kernel_.params) {
            if (param.kind != ir::ParamKind::Output && param.kind != ir::ParamKind::Reduce)
                continue;
            Numbers& old = written_[param.name];
            if (arguments_.count(param.name) > 0) old = arguments_.at(param.name);
            old.resize(param.components.size());
        }
        interpreter.start({3, 2, 0, 0});
        while (interpreter.resume(shared)) {
        }
        return written_;
    }

    ir::Bits read(const ir::Inst& inst, const ir::Extents& at) override {
        const ir::Slot slot = kernel_.slots[inst.index];
        const ir::Param& param = kernel_.params[slot.param];
        const auto found = arguments_.find(param.name);
        if (found == arguments_.end()) return 0;
        const int64_t width = param.components.size();
        const int64_t element = std::clamp<int64_t>(at[0], 0, found->second.size() / width - 1);
        return ir::from_number(inst.type, found->second.at(element * width + slot.component));
    }

    void write(const ir::Inst& inst, const ir::Extents& at, ir::Bits bits) override {
        const ir::Slot slot = kernel_.slots[inst.index];
        Numbers& numbers = written_[kernel_.params[slot.param].name];
        const double number = ir::to_number(ir::value_type(kernel_.scalar(inst.index)), bits);
        if (inst.op == ir::Op::Scatter) {
            numbers.insert(numbers.end(), {static_cast<double>(at[0]), number});
        } else {
            numbers.resize(kernel_.params[slot.param].components.size());
            numbers[slot.component] = number;
        }
    }

    void push(uint32_t param, const std::vector<ir::Bits>& components) override {
        const ir::Param& vout = kernel_.params[param];
        for (size_t i = 0; i < components.size(); ++i)
            written_[vout.name].push_back(
                ir::to_number(ir::value_type(vout.components[i]), components[i]));
    }

private:
    const ir::Kernel& kernel_;
    const Arguments& arguments_;
    Arguments written_;
};

}  // namespace

Module compile(std::string_view text) {
    syntax::Diagnostics diagnostics;
    Module module = compile_module(text, diagnostics);
    EXPECT_FALSE(diagnostics.has_errors()) << diagnostics.render() << text.substr(0, 2000);
    return module;
}

std::vector<std::string> diagnose(std::string_view text) {
    constexpr std::string_view kSeverities[] = {"note", "warning", "error"};
    syntax::Diagnostics diagnostics;
    compile_module(text, diagnostics);
    std::vector<std::string> lines;
    for (const syntax::Diagnostic& one : diagnostics.all()) {
        lines.push_back(fmt::format("{}:{}: {}: {}", one.location.line, one.location.column,
                                    kSeverities[static_cast<int>(one.severity)], one.message));
    }
    return lines;
}

Arguments run(const Module& module, const Arguments& arguments) {
    if (module.kernels.empty() || !module.kernels.back().ir) return {};
    const ir::Kernel& kernel = *module.kernels.back().ir;
    ir::verify(kernel, "lowering");
    Arguments plain = OneElement(kernel, arguments).run();
    Arguments optimised = OneElement(ir::optimise(kernel)[0], arguments).run();
    for (const auto& [name, numbers] : plain) {
        const Numbers& others = optimised[name];
        EXPECT_EQ(numbers.size(), others.size()) << name;
        for (size_t i = 0; i < std::min(numbers.size(), others.size()); ++i) {
            // Only fused multiply-adds may tell them apart.
            if (numbers[i] == others[i]) continue;
            EXPECT_NEAR(numbers[i], others[i], 1e-6) << name;
        }
    }
    return plain;
}

}  // namespace freshet::brook
