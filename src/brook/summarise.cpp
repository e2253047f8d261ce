#include "brook/summarise.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "brook/bounds.h"
#include "brook/builtins.h"

namespace freshet::brook {
namespace {

bool has_output(const Function& kernel) {
    return std::any_of(
        kernel.parameters.begin(), kernel.parameters.end(),
        [](const Parameter& parameter) { return parameter.kind >= ir::ParamKind::Output; });
}

Effects effects_of(const Builtin& builtin) {
    switch (builtin.form) {
        case Builtin::Form::Split:
        case Builtin::Form::Push: return kWrites;
        case Builtin::Form::Instance: return kUsesPosition;
        case Builtin::Form::InstanceInGroup: return kUsesPosition | kUsesGroup;
        case Builtin::Form::SyncGroup: return kWrites | kUsesGroup;
        default: return 0;
    }
}

class Summariser {
public:
    explicit Summariser(Reporter& reporter) : reporter_(reporter) {}

    void visit(Function& kernel) {
        if (!kernel.body || kernel.has_errors || !is_open_.emplace(&kernel, true).second) return;
        Function* const caller = std::exchange(kernel_, &kernel);
        const uint32_t base = std::exchange(base_, depth_);
        for (const Variable* variable : kernel.variables) {
            kernel.summary.size += scalar_count(variable->type.element);
            if (variable->type.is_array()) kernel.summary.array_scalars += variable->type.scalars();
        }
        visit(*kernel.body);
        kernel.summary.effects = kernel.body->effects & ~kReturns;
        check_whole(kernel);
        base_ = base;
        kernel_ = caller;
        is_open_[&kernel] = false;
    }

private:
    /// One error is enough for a kernel here.
    void fail(const Token* at, std::string message) {
        if (!std::exchange(kernel_->has_errors, true)) reporter_.error(at, std::move(message));
    }

    bool reach(uint32_t depth, const Token* at) {
        kernel_->summary.height = std::max(kernel_->summary.height, depth - base_);
        if (depth <= 2 * kMaxNesting) return true;
        fail(at, fmt::format("nested more than {} deep, counting through calls", 2 * kMaxNesting));
        return false;
    }

    void check_whole(const Function& kernel) {
        const std::string_view name = kernel.name->text;
        const bool is_void = kernel.result.kind == Type::Kind::Void;
        if (is_entry_point(kernel) && !kernel.has_errors) total_size_ += kernel.summary.size;
        if (kernel.summary.size > kMaxKernelSize) {
            fail(kernel.name, fmt::format("kernel '{}' has more than {} operations once its calls "
                                          "are inlined; use a loop, or split it",
                                          name, kMaxKernelSize));
        } else if (kernel.summary.array_scalars > kMaxArrayScalars) {
            fail(kernel.name,
                 fmt::format("the arrays of kernel '{}' and its calls hold more than {} scalars",
                             name, kMaxArrayScalars));
        } else if (total_size_ > kMaxModuleSize) {
            total_size_ = 0;
            fail(kernel.name, fmt::format("with '{}', this file's kernels have more than {} "
                                          "operations; split the file",
                                          name, kMaxModuleSize));
        } else if (is_void && !kernel.is_called) {
            check_outputs(kernel);
        } else if (!is_void && !kernel.body->always_jumps && !kernel.has_errors) {
            reporter_.warning(kernel.name, fmt::format("kernel '{}' can reach its end without a "
                                                       "'return', and then gives 0",
                                                       name));
        }
    }

    /// For a kernel that only the host would call.
    void check_outputs(const Function& kernel) {
        if (!has_output(kernel)) {
            reporter_.warning(kernel.name, fmt::format("kernel '{}' has no output, so the host "
                                                       "cannot call it; declare a parameter 'out'",
                                                       kernel.name->text));
        }
        for (const Variable* variable : kernel.variables) {
            if (!variable->is_bare_output) continue;
            fail(variable->token,
                 fmt::format("output '{0}' is not a stream; write '{0}<>'", variable->name));
        }
    }

    /// Checks that the kernel may do what the code at `at` does.
    Effects permit(Effects effects, const Token* at) {
        if (kernel_->is_reduction && (effects & (kUsesPosition | kUsesGroup | kDiscards)))
            fail(at, fmt::format("a reduction has no position, so it cannot use '{}'", at->text));
        if ((effects & kUsesGroup) && kernel_->group_size == 0 && !kernel_->is_called) {
            fail(at, fmt::format("'{}' needs groups; put Attribute[GroupSize(n, 1, 1)] before "
                                 "kernel '{}'",
                                 at->text, kernel_->name->text));
        }
        return effects;
    }

    Effects visit_call(const Expr& call) {
        Function& callee = *call.callee;
        const std::string_view name = callee.name->text;
        visit(callee);
        if (callee.has_errors) {
            kernel_->has_errors = true;
        } else if (!callee.body) {
            fail(call.token, fmt::format("kernel '{}' must be defined in this file or a header for "
                                         "another kernel to call it",
                                         name));
        } else if (is_open_.at(&callee)) {
            fail(call.token, fmt::format("kernel '{}' calls itself; kernels cannot recurse, so use "
                                         "a loop",
                                         name));
        }
        if (kernel_->has_errors) return 0;
        kernel_->summary.size += callee.summary.size;
        kernel_->summary.array_scalars += callee.summary.array_scalars;
        reach(depth_ + callee.summary.height, call.token);
        const bool writes = has_output(callee) || (callee.summary.effects & kUsesGroup);
        return (callee.summary.effects & ~kWrites) | (writes ? kWrites : 0);
    }

    Effects visit(Expr* expr, bool is_overwritten = false) {
        if (!expr) return 0;
        if (!expr->type.is_valid()) kernel_->has_errors = true;
        if (kernel_->has_errors || !reach(depth_ + 1, expr->token)) return 0;
        ++depth_;
        const bool selects = expr->kind == Expr::Kind::Index || expr->kind == Expr::Kind::Member;
        bool overwrites = selects ? is_overwritten
                                  : expr->kind == Expr::Kind::Assign && expr->op == Operator::None;
        for (Expr* operand : expr->operands)
            expr->effects |= visit(operand, std::exchange(overwrites, false));
        const bool is_field = expr->kind == Expr::Kind::Member;
        kernel_->summary.size += is_field ? expr->type.scalars() : scalar_count(expr->type.element);

        Effects own = 0;
        if (expr->kind == Expr::Kind::Assign || expr->kind == Expr::Kind::Postfix) own = kWrites;
        if (expr->kind == Expr::Kind::IndexOf) own = kUsesPosition;
        if (expr->builtin) own = effects_of(*expr->builtin);
        if (expr->callee) own = visit_call(*expr);
        if (expr->variable && expr->variable->is(ir::ParamKind::Scatter) && !is_overwritten)
            own = kReadsScatter;
        --depth_;
        return expr->effects |= permit(own, expr->token);
    }

    void visit(Stmt& statement) {
        if (!reach(depth_ + 1, statement.token)) return;
        ++depth_;
        ++kernel_->summary.size;
        Effects effects = visit(statement.value);
        effects |= visit(statement.step);
        for (const Initialiser& initialiser : statement.initialisers)
            effects |= visit(initialiser.value);
        for (Stmt* inner : statement.body) {
            visit(*inner);
            effects |= inner->effects;
            statement.always_jumps |= inner->always_jumps;
        }
        statement.effects = effects;
        follow_jumps(statement);
        --depth_;
    }

    void follow_jumps(Stmt& statement) {
        const auto jump = [&](Effects kind) {
            statement.effects |= permit(kind, statement.token);
            statement.always_jumps = true;
        };
        const std::vector<Stmt*>& body = statement.body;
        const bool breaks = statement.effects & kBreaks;
        switch (statement.kind) {
            case Stmt::Kind::Break: return jump(kBreaks);
            case Stmt::Kind::Continue: return jump(kContinues);
            case Stmt::Kind::Return: return jump(kReturns);
            case Stmt::Kind::Discard: return jump(kDiscards);
            case Stmt::Kind::Declare:
                if (statement.variable->is_shared)
                    statement.effects |= permit(kUsesGroup, statement.token);
                return;
            case Stmt::Kind::If:
                statement.always_jumps = body[0]->always_jumps && body[1]->always_jumps;
                return;
            case Stmt::Kind::Switch:
                statement.always_jumps = !breaks && !body.empty() && body.back()->always_jumps &&
                                         std::any_of(body.begin(), body.end(),
                                                     [](const Stmt* c) { return c->is_default; });
                statement.effects &= ~kBreaks;
                return;
            case Stmt::Kind::While:
            case Stmt::Kind::DoWhile:
                statement.always_jumps =
                    !breaks && (!statement.value || (statement.value->kind == Expr::Kind::Literal &&
                                                     statement.value->number >= 1));
                statement.effects = (statement.effects & ~(kBreaks | kContinues)) | kLoops;
                return;
            default: return;
        }
    }

    Reporter& reporter_;
    std::unordered_map<const Function*, bool> is_open_;
    Function* kernel_ = nullptr;
    uint32_t depth_ = 0;
    uint32_t base_ = 0;  // the depth at which kernel_ was entered
    uint64_t total_size_ = 0;
};

}  // namespace

void summarise(Program& program, Reporter& reporter) {
    Summariser summariser(reporter);
    for (Function& kernel : program.functions) summariser.visit(kernel);
}

bool is_entry_point(const Function& kernel) {
    return kernel.body && kernel.result.kind == Type::Kind::Void && has_output(kernel) &&
           (kernel.group_size > 0 || !(kernel.summary.effects & kUsesGroup));
}

}  // namespace freshet::brook
