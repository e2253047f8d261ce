#include "ir/passes/rewriter.h"

namespace freshet::ir {

Rewriter::Rewriter(const Kernel& from)
    : from_(from),
      structure_(from),
      to_{from.name,           from.file,
          from.line,           from.params,
          from.slots,          from.locals,
          from.constant_words, from.group_size,
          from.guards,         from.folds_approximations},
      b_(to_),
      map_(from.code.size()) {}

Kernel Rewriter::run() {
    visit_range(0, from_.code.size());
    return std::move(to_);
}

void Rewriter::visit_range(Value first, Value last) {
    while (first < last) {
        b_.set_line(from_.code[first].line);
        if (from_.code[first].op == Op::Loop) {
            // Literals are made on first use, and must not come between the Phis.
            for (const Value phi : structure_.region(first).phis) mapped(from_.code[phi].args[0]);
        }
        first = from_.code[first].op == Op::Literal ? first + 1 : visit(first);
    }
}

Value Rewriter::copy(Value value) {
    Inst inst = from_.code[value];
    inst.args = mapped(inst.args);
    map_[value] = b_.add(std::move(inst));
    return value + 1;
}

Value Rewriter::mapped(Value value) {
    const Inst& inst = from_.code[value];
    return inst.op == Op::Literal ? b_.literal_bits(inst.type, inst.bits) : map_[value];
}

std::vector<Value> Rewriter::mapped(const std::vector<Value>& values, size_t first) {
    std::vector<Value> result;
    result.reserve(values.size());
    for (size_t k = first; k < values.size(); k++) result.push_back(mapped(values[k]));
    return result;
}

std::vector<Value> Rewriter::close(Op end, std::vector<Value> args,
                                   const std::vector<Value>& yielded) {
    const Value marker = b_.add({.op = end, .args = std::move(args)});
    std::vector<Value> results;
    for (uint32_t k = 0; k < yielded.size(); k++) {
        results.push_back(
            b_.add({.op = Op::Result, .type = b_.type(yielded[k]), .index = k, .args = {marker}}));
    }
    return results;
}

}  // namespace freshet::ir
