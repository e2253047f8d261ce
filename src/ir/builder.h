// Appends instructions to a kernel, simplifying as it goes.
#pragma once

#include <initializer_list>
#include <unordered_map>

#include "ir/ir.h"

namespace freshet::ir {

/// Every method may give back an earlier value: literals are folded, exact identities applied and
/// repeated pure instructions shared. A front end keeps its variables in Locals and leaves the
/// values of control flow empty; `optimise` turns them into SSA.
class Builder {
public:
    explicit Builder(Kernel& kernel) : kernel_(kernel) {}

    /// The source line given to the instructions that follow.
    void set_line(uint32_t line) { line_ = line; }

    Value add(Inst inst);

    /// An arithmetic or control operation whose type follows from its operands.
    Value op(Op op, std::initializer_list<Value> args = {});
    Value literal_bits(Type type, uint64_t bits);
    /// `number` must be representable if `type` is an integer.
    Value literal(Type type, double number);
    Value convert(Type type, Value value);
    Value bitcast(Type type, Value value);
    Value constant(Type type, uint32_t word);
    Value position(Type type, int axis);

    // Planes. These make the slot on first use. A coordinate may be a float or an integer.
    Value load(uint32_t param, uint32_t component);
    Value gather(uint32_t param, uint32_t component, const std::vector<Value>& coordinates);
    void store(uint32_t param, uint32_t component, Value value);
    void scatter(uint32_t param, uint32_t component, const std::vector<Value>& coordinates,
                 Value value);
    void push(uint32_t param, std::vector<Value> values);

    uint32_t add_local(Local local);
    Value local_load(uint32_t local, Value subscript);
    void local_store(uint32_t local, Value subscript, Value value);

    Kernel& kernel() { return kernel_; }
    const Inst& operator[](Value value) const { return kernel_.code[value]; }
    Type type(Value value) const { return kernel_.code[value].type; }
    /// The number that `value` holds, if it is a literal.
    std::optional<double> number(Value value) const;

private:
    Value append(Inst inst);
    uint32_t slot(Slot slot);
    void add_coordinates(Inst& inst, const std::vector<Value>& coordinates);
    void close_scope();

    Kernel& kernel_;
    uint32_t line_ = 0;
    std::unordered_multimap<uint64_t, Value> pure_;  // by hash, those still in scope
    std::vector<std::pair<uint64_t, Value>> in_scope_;
    std::unordered_map<uint64_t, uint32_t> slots_;
    std::vector<size_t> scopes_;  // the size of in_scope_ at the start of each open block
};

}  // namespace freshet::ir
