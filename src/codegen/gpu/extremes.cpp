#include "codegen/gpu/extremes.h"

namespace freshet::codegen::gpu {
namespace {

constexpr int kLeastExtremes = 5;
constexpr int kDeepestExtreme = 16;

}  // namespace

bool ExtremeTests::is_nested(ir::Value value, int depth) const {
    const ir::Inst& inst = kernel_.code[value];
    return (inst.op == ir::Op::Min || inst.op == ir::Op::Max) && inst.type == ir::Type::F32 &&
           uses_[value] == 1 && depth < kDeepestExtreme;
}

int ExtremeTests::count_nested(ir::Value value, int depth) const {
    int count = 0;
    for (const ir::Value arg : kernel_.code[value].args) {
        if (is_nested(arg, depth)) count += 1 + count_nested(arg, depth + 1);
    }
    return count;
}

bool ExtremeTests::is_test(ir::Value value) {
    const ir::Op op = kernel_.code[value].op;
    if (op != ir::Op::Lt && op != ir::Op::Le) return false;
    if (uses_.empty()) {
        uses_.resize(kernel_.code.size());
        for (const ir::Inst& inst : kernel_.code) {
            for (const ir::Value arg : inst.args) uses_[arg]++;
        }
    }
    return count_nested(value, 0) >= kLeastExtremes;
}

std::string ExtremeTests::spell(ir::Value value, bool is_exact, int depth) const {
    // Hiding the operands keeps the compiler from computing the fallback before it is needed.
    if (!is_nested(value, depth))
        return is_exact ? "fr_hidden(" + name_(value) + ")" : name_(value);
    const ir::Inst& inst = kernel_.code[value];
    return fmt::format("fr_{}_{}({}, {})", ir::name(inst.op), is_exact ? "exact" : "or_nan",
                       spell(inst.args[0], is_exact, depth + 1),
                       spell(inst.args[1], is_exact, depth + 1));
}

void ExtremeTests::write(ir::Value value, Text& out) const {
    const ir::Inst& test = kernel_.code[value];
    const std::string result = name_(value);
    out.line("float {0}_a = {1}, {0}_b = {2};", result, spell(test.args[0], false),
             spell(test.args[1], false));
    out.line("if (__builtin_expect({0}_a != {0}_a || {0}_b != {0}_b, 0)) {{", result);
    out.line("{}_a = {};", result, spell(test.args[0], true));
    out.line("{}_b = {};", result, spell(test.args[1], true));
    out.add("}");
    out.line("const bool {0} = {0}_a {1} {0}_b;", result, test.op == ir::Op::Lt ? "<" : "<=");
}

}  // namespace freshet::codegen::gpu
