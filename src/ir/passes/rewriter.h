// The base of every pass: copies a kernel through a Builder, so that it is simplified on the way.
#pragma once

#include "ir/analysis.h"
#include "ir/builder.h"

namespace freshet::ir {

class Rewriter {
public:
    explicit Rewriter(const Kernel& from);
    virtual ~Rewriter() = default;

    Kernel run();

protected:
    /// Rewrites the instruction at `value`, or the region that starts there, and says what is next.
    virtual Value visit(Value value) { return copy(value); }

    void visit_range(Value first, Value last);
    Value copy(Value value);

    /// The new kernel's value for an old one.
    Value mapped(Value value);
    std::vector<Value> mapped(const std::vector<Value>& values, size_t first = 0);

    /// Ends an If or a Loop, and gives a Result for each of `yielded`, which supply the types.
    std::vector<Value> close(Op end, std::vector<Value> args, const std::vector<Value>& yielded);
    static Value after(const Region& region) { return region.end + 1 + region.results.size(); }

    const Kernel& from_;
    const Structure structure_;
    Kernel to_;
    Builder b_;
    std::vector<Value> map_;
};

}  // namespace freshet::ir
