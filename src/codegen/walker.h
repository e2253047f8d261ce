// The one walk over the IR. It writes C-like scalar code; a dialect overrides what differs.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "ir/analysis.h"

namespace freshet::codegen {

/// Indented lines of generated code.
class Text {
public:
    template <class... Args>
    void line(fmt::format_string<Args...> format, Args&&... args) {
        add(fmt::format(format, std::forward<Args>(args)...));
    }
    /// A line that ends with '{' indents those after it, until one starts with '}'.
    void add(std::string_view line);
    /// Adds the lines of `other` at this text's indentation.
    void append(const Text& other);
    const std::string& str() const { return text_; }

private:
    std::string text_;
    int depth_ = 0;
};

/// `text` as a C string literal that means the same whatever bytes it holds.
std::string c_string(std::string_view text);

/// Arithmetic that C spells safely is written with its operator. The rest is a call that the
/// dialect's prelude must supply: `fr_NAME(operands)`, with NAME as ir::name gives it, but
/// `fr_to_TYPE(x)` for Convert, `fr_as_TYPE(x)` for Bitcast, and `fr_f32(bits)` or `fr_f64(bits)`
/// for a literal that is not finite. Add, Sub, Mul and Neg on I32, integer Div and the shifts are
/// calls, as is logic on Bool.
class Walker {
public:
    /// Values are named `prefix` and a number.
    Walker(const ir::Kernel& kernel, Text& out, std::string prefix = "v");
    virtual ~Walker() = default;

    /// Writes the instructions from `first` up to but excluding `last`.
    void walk(ir::Value first, ir::Value last);
    void walk() { walk(0, kernel_.code.size()); }

protected:
    /// Writes one instruction, by the methods below.
    virtual void visit(ir::Value value);
    /// Constant, Position, and everything from Load to Barrier.
    virtual void visit_access(ir::Value value) = 0;
    /// If, Else, EndIf, Loop, Exit and EndLoop, with their Phis and Results.
    virtual void visit_control(ir::Value value);

    /// How to refer to a value; a literal is spelled out.
    virtual std::string name(ir::Value value) const;
    /// The type of the variable that holds a value.
    virtual std::string type_of(ir::Value value) const;
    /// An arithmetic instruction applied to the given operands.
    virtual std::string expression(const ir::Inst& inst,
                                   const std::vector<std::string>& operands) const;

    /// A quick and exact `dividend` modulo a literal power of two, if `inst` is such a Rem on
    /// floats. `spell` turns a literal into an operand.
    std::optional<std::string> quick_remainder(const ir::Inst& inst, const std::string& dividend,
                                               std::string (*spell)(const std::string&)) const;

    /// Writes `const TYPE NAME = expression;`.
    void define(ir::Value value, std::string_view expression);

    const ir::Kernel& kernel_;
    const ir::Structure structure_;
    Text& out_;

private:
    void assign(const std::vector<ir::Value>& targets, const ir::Inst& from, size_t first_arg);

    std::string prefix_;
};

/// Whether the second operand is a literal 1, 2, 4 and so on.
bool divides_by_power_of_two(const ir::Kernel& kernel, const ir::Inst& inst);

/// "bool", "int", "unsigned", "float" or "double".
std::string_view c_type(ir::Type type);
/// The C type of a plane's elements.
std::string_view c_type(ir::Scalar scalar);
/// An exact C literal, in parentheses if it is negative.
std::string c_literal(ir::Type type, uint64_t bits);

}  // namespace freshet::codegen
