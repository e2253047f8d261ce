#include "codegen/walker.h"

#include <cmath>
#include <sstream>

#include "ir/evaluate.h"

namespace freshet::codegen {

using ir::Op;
using ir::Type;
using ir::Value;

void Text::add(std::string_view line) {
    if (line.starts_with('}')) depth_--;
    if (!line.empty()) text_.append(4 * std::max(depth_, 0), ' ');
    text_ += line;
    text_ += '\n';
    if (line.ends_with('{')) depth_++;
}

void Text::append(const Text& other) {
    std::istringstream lines(other.text_);
    for (std::string line; std::getline(lines >> std::ws, line);) add(line);
}

std::string c_string(std::string_view text) {
    std::string result = "\"";
    for (const unsigned char c : text) {
        if (c == '\n') {
            result += "\\n";
        } else if (c == '"' || c == '\\' || c == '?') {
            result += {'\\', static_cast<char>(c)};
        } else if (c < ' ' || c > '~') {
            result += fmt::format("\\{:03o}", c);
        } else {
            result += static_cast<char>(c);
        }
    }
    return result + '"';
}

std::string_view c_type(Type type) {
    constexpr std::string_view kNames[] = {"void", "bool", "int", "unsigned", "float", "double"};
    return kNames[static_cast<int>(type)];
}

std::string_view c_type(ir::Scalar scalar) {
    constexpr std::string_view kNames[] = {"signed char",    "unsigned char", "short",
                                           "unsigned short", "int",           "unsigned",
                                           "float",          "double"};
    return kNames[static_cast<int>(scalar)];
}

std::string c_literal(Type type, uint64_t bits) {
    if (type == Type::Bool) return bits != 0 ? "true" : "false";
    if (type == Type::U32) return fmt::format("{}u", bits);
    const double number = ir::to_number(type, bits);
    if (!std::isfinite(number)) return fmt::format("fr_{}({:#x}u)", ir::name(type), bits);
    if (type == Type::I32 && number == INT32_MIN) return "(-2147483647 - 1)";
    std::string text;
    if (type == Type::I32) {
        text = fmt::format("{}", static_cast<int>(number));
    } else {
        // Nine and seventeen digits identify every float and double.
        text = type == Type::F32 ? fmt::format("{:.9g}", number) : fmt::format("{:.17g}", number);
        if (text.find_first_of(".e") == std::string::npos) text += ".0";
        if (type == Type::F32) text += 'f';
    }
    return std::signbit(number) ? "(" + text + ")" : text;
}

bool divides_by_power_of_two(const ir::Kernel& kernel, const ir::Inst& inst) {
    const ir::Inst& divisor = kernel.code[inst.args[1]];
    int exponent = 0;
    return divisor.op == Op::Literal &&
           std::frexp(ir::to_number(divisor.type, divisor.bits), &exponent) == 0.5 &&
           exponent >= 1 && exponent <= 100;
}

namespace {

/// The C operator that does exactly what `inst` does, if there is one.
std::string_view c_operator(const ir::Inst& inst) {
    const bool wraps_safely = inst.type != Type::I32;
    const bool on_bits = inst.type != Type::Bool;
    switch (inst.op) {
        case Op::Add: return wraps_safely ? "+" : "";
        case Op::Sub:
        case Op::Neg: return wraps_safely ? "-" : "";
        case Op::Mul: return wraps_safely ? "*" : "";
        case Op::Div: return ir::is_float(inst.type) ? "/" : "";
        case Op::And: return on_bits ? "&" : "";
        case Op::Or: return on_bits ? "|" : "";
        case Op::Xor: return on_bits ? "^" : "";
        case Op::Not: return on_bits ? "~" : "";
        case Op::Eq: return "==";
        case Op::Ne: return "!=";
        case Op::Lt: return "<";
        case Op::Le: return "<=";
        default: return "";
    }
}

}  // namespace

Walker::Walker(const ir::Kernel& kernel, Text& out, std::string prefix)
    : kernel_(kernel), structure_(kernel), out_(out), prefix_(std::move(prefix)) {}

void Walker::walk(Value first, Value last) {
    for (Value value = first; value < last; value++) visit(value);
}

void Walker::visit(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    if (inst.op == Op::Literal || inst.op == Op::Phi || inst.op == Op::Result) return;
    if (inst.op >= Op::If) return visit_control(value);
    if (!ir::is_arithmetic(inst.op)) return visit_access(value);
    std::vector<std::string> operands;
    operands.reserve(inst.args.size());
    for (const Value arg : inst.args) operands.push_back(name(arg));
    define(value, expression(inst, operands));
}

void Walker::visit_control(Value value) {
    const ir::Inst& inst = kernel_.code[value];
    const ir::Region& region = structure_.region(value);
    if (value == region.begin) {
        for (const Value result : region.results)
            out_.line("{} {};", type_of(result), name(result));
    }
    switch (inst.op) {
        case Op::If: return out_.line("if ({}) {{", name(inst.args[0]));
        case Op::Else: assign(region.results, inst, 0); return out_.add("} else {");
        case Op::EndIf: assign(region.results, inst, 0); return out_.add("}");
        case Op::Loop:
            for (const Value phi : region.phis) {
                out_.line("{} {} = {};", type_of(phi), name(phi), name(kernel_.code[phi].args[0]));
            }
            return out_.add("for (;;) {");
        case Op::Exit:
            out_.line("if ({}) {{", name(inst.args[0]));
            assign(region.results, inst, 1);
            out_.add("break;");
            return out_.add("}");
        default:
            // One Phi may feed another, so all are read before any is written.
            for (size_t k = 0; k < region.phis.size(); k++) {
                const Value phi = region.phis[k];
                out_.line("const {} {}_next = {};", type_of(phi), name(phi), name(inst.args[k]));
            }
            for (const Value phi : region.phis) out_.line("{0} = {0}_next;", name(phi));
            return out_.add("}");
    }
}

void Walker::assign(const std::vector<Value>& targets, const ir::Inst& from, size_t first_arg) {
    for (size_t k = 0; k < targets.size(); k++) {
        out_.line("{} = {};", name(targets[k]), name(from.args[first_arg + k]));
    }
}

std::string Walker::name(Value value) const {
    const ir::Inst& inst = kernel_.code[value];
    if (inst.op == Op::Literal) return c_literal(inst.type, inst.bits);
    return fmt::format("{}{}", prefix_, value);
}

std::string Walker::type_of(Value value) const {
    return std::string(c_type(kernel_.code[value].type));
}

std::string Walker::expression(const ir::Inst& inst,
                               const std::vector<std::string>& operands) const {
    if (const std::string_view symbol = c_operator(inst); !symbol.empty()) {
        if (operands.size() == 1) return fmt::format("{}{}", symbol, operands[0]);
        return fmt::format("{} {} {}", operands[0], symbol, operands[1]);
    }
    if (inst.op == Op::Convert || inst.op == Op::Bitcast) {
        return fmt::format("fr_{}_{}({})", inst.op == Op::Convert ? "to" : "as",
                           ir::name(inst.type), operands[0]);
    }
    return fmt::format("fr_{}({})", ir::name(inst.op), fmt::join(operands, ", "));
}

std::optional<std::string> Walker::quick_remainder(const ir::Inst& inst,
                                                   const std::string& dividend,
                                                   std::string (*spell)(const std::string&)) const {
    if (inst.op != Op::Rem || !ir::is_float(inst.type) || !divides_by_power_of_two(kernel_, inst))
        return std::nullopt;
    const double divisor = ir::to_number(inst.type, kernel_.code[inst.args[1]].bits);
    const auto apply = [&](Op op, const std::vector<std::string>& operands) {
        return "(" + expression({.op = op, .type = inst.type, .args = inst.args}, operands) + ")";
    };
    const auto number = [&](double value) {
        return spell(c_literal(inst.type, ir::from_number(inst.type, value)));
    };
    const std::string whole = apply(Op::Trunc, {apply(Op::Mul, {dividend, number(1 / divisor)})});
    return apply(Op::CopySign,
                 {apply(Op::Sub, {dividend, apply(Op::Mul, {whole, number(divisor)})}), dividend});
}

void Walker::define(Value value, std::string_view expression) {
    out_.line("const {} {} = {};", type_of(value), name(value), expression);
}

}  // namespace freshet::codegen
