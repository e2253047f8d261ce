// The IR has no jumps. A jump sets a flag, what follows it runs only while the flag is clear, and
// a loop exits on it at the first point that stands directly in its body.
#include <algorithm>
#include <utility>

#include "brook/lowering.h"

namespace freshet::brook {
namespace {

/// Past this many, early exits are guarded one after another rather than nested.
constexpr uint32_t kMaxAbsorbed = 16;

Effects jumps_of(std::span<Stmt* const> statements) {
    Effects jumps = 0;
    for (const Stmt* statement : statements) jumps |= statement->effects & kJumps;
    return jumps;
}

/// Whether `statement` is `if (c) { ...; break; }`, with no other jump and no `else`.
bool is_plain_break(const Stmt& statement) {
    if (statement.kind != Stmt::Kind::If || !statement.body[1]->body.empty()) return false;
    const std::span<Stmt* const> then = statement.body[0]->body;
    return !then.empty() && then.back()->kind == Stmt::Kind::Break &&
           !jumps_of(then.first(then.size() - 1)) && !(statement.value->effects & kJumps);
}

}  // namespace

void Lowering::branch(ir::Value condition, const std::function<void()>& then,
                      const std::function<void()>& otherwise) {
    op(ir::Op::If, {condition});
    then();
    op(ir::Op::Else);
    if (otherwise) otherwise();
    op(ir::Op::EndIf);
}

ir::Value Lowering::jumped(Effects jumps) {
    const std::pair<Effects, uint32_t> flags[] = {{kBreaks, frame_->broke},
                                                  {kContinues, frame_->continued},
                                                  {kReturns, frame_->returned},
                                                  {kDiscards, discarded_}};
    ir::Value any = truth(false);
    for (const auto& [jump, flag] : flags) {
        if (jumps & jump) any = op(ir::Op::Or, {any, get(flag)});
    }
    return any;
}

void Lowering::lower_statement(const Stmt& statement) {
    builder_.set_line(statement.token->line);
    switch (statement.kind) {
        case Stmt::Kind::Block:
        case Stmt::Kind::Case: return lower_sequence(statement.body);
        case Stmt::Kind::Expression: evaluate(*statement.value); return;
        case Stmt::Kind::Declare: return lower_declaration(statement);
        case Stmt::Kind::If:
            return branch(
                condition(*statement.value), [&] { lower_statement(*statement.body[0]); },
                [&] { lower_statement(*statement.body[1]); });
        case Stmt::Kind::While:
        case Stmt::Kind::DoWhile: return lower_loop(statement);
        case Stmt::Kind::Switch: return lower_switch(statement);
        case Stmt::Kind::Break: return set(frame_->broke, truth(true));
        case Stmt::Kind::Continue: return set(frame_->continued, truth(true));
        case Stmt::Kind::Discard: return set(discarded_, truth(true));
        case Stmt::Kind::Return:
            if (statement.value)
                set(frame_->result, evaluate_as(*statement.value, frame_->function->result));
            return set(frame_->returned, truth(true));
    }
}

void Lowering::lower_sequence(Statements statements) {
    Effects jumps = 0;
    statements = lower_until_jump(statements, jumps);
    while (!statements.empty())
        branch(op(ir::Op::Not, {jumped(jumps)}),
               [&] { statements = lower_until_jump(statements, jumps); });
}

/// Lowers up to the first statement that may jump, adds its jumps to `jumps` and gives the rest.
Lowering::Statements Lowering::lower_until_jump(Statements statements, Effects& jumps) {
    while (!statements.empty()) {
        const Stmt& statement = *statements[0];
        statements = statements.subspan(1);
        // In `if (c) return; rest`, the rest is the `else`, and no one reads the flag.
        if (statement.kind == Stmt::Kind::If && absorbed_depth_ < kMaxAbsorbed &&
            statement.body[0]->always_jumps != statement.body[1]->always_jumps &&
            !(statement.value->effects & kJumps)) {
            const auto lower_arm = [&](Stmt* arm) {
                std::vector<Stmt*> all = arm->body;
                if (!arm->always_jumps) all.insert(all.end(), statements.begin(), statements.end());
                lower_sequence(all);
            };
            ++absorbed_depth_;
            builder_.set_line(statement.token->line);
            branch(
                condition(*statement.value), [&] { lower_arm(statement.body[0]); },
                [&] { lower_arm(statement.body[1]); });
            --absorbed_depth_;
            return {};
        }
        lower_statement(statement);
        if (statement.always_jumps) return {};
        jumps |= statement.effects & kJumps;
        if (statement.effects & kJumps) break;
    }
    return statements;
}

void Lowering::lower_declaration(const Stmt& declaration) {
    const Variable& variable = *declaration.variable;
    const Locals& locals = binding(variable).locals;
    uint32_t given = 0;
    for (const Initialiser& initialiser : declaration.initialisers)
        given += initialiser.type.scalars();
    // A Local starts as zeros, so an array needs clearing only when a loop comes round again.
    if (!variable.is_shared &&
        (!variable.type.is_array() || (loop_depth_ > 0 && given < variable.type.scalars()))) {
        clear_array(locals, variable.type.length());
    }
    for (const Initialiser& initialiser : declaration.initialisers) {
        uint32_t at = initialiser.offset;
        for (const ir::Value value : evaluate_as(*initialiser.value, initialiser.type)) {
            builder_.local_store(locals[at % locals.size()], integer(at / locals.size()), value);
            ++at;
        }
    }
}

void Lowering::clear_array(const Locals& locals, uint32_t length) {
    const auto clear = [&](ir::Value subscript) {
        for (const uint32_t local : locals)
            builder_.local_store(local, subscript,
                                 builder_.literal(builder_.kernel().locals[local].type, 0));
    };
    if (length == 1) return clear(integer(0));
    const uint32_t counter = builder_.add_local({ir::Type::I32});
    set(counter, integer(0));
    op(ir::Op::Loop);
    const ir::Value subscript = get(counter);
    exit_if(op(ir::Op::Not, {op(ir::Op::Lt, {subscript, integer(length)})}));
    clear(subscript);
    set(counter, op(ir::Op::Add, {subscript, integer(1)}));
    op(ir::Op::EndLoop);
}

void Lowering::exit_if(ir::Value condition) { op(ir::Op::Exit, {condition}); }

void Lowering::lower_loop(const Stmt& loop) {
    const auto test = [&] {
        builder_.set_line(loop.value ? loop.value->token->line : loop.token->line);
        exit_if(loop.value ? op(ir::Op::Not, {condition(*loop.value)}) : truth(false));
    };
    const uint32_t outer_broke = frame_->broke;
    const uint32_t outer_continued = frame_->continued;
    const Effects jumps = jumps_of(loop.body);
    ++loop_depth_;
    op(ir::Op::Loop);
    // Clearing the flags in each round tells the optimiser that the loop does not carry them.
    if (jumps & kBreaks) frame_->broke = make_flag();
    if (jumps & kContinues) frame_->continued = make_flag();
    if (jumps & kReturns) set(frame_->returned, truth(false));
    if (loop.kind == Stmt::Kind::While) test();
    lower_loop_body(loop.body);
    if (loop.step) {
        builder_.set_line(loop.step->token->line);
        evaluate(*loop.step);
    }
    if (loop.kind == Stmt::Kind::DoWhile) test();
    if ((loop.value && (loop.value->effects & kDiscards)) ||
        (loop.step && (loop.step->effects & kDiscards)))
        exit_if(jumped(kDiscards));
    op(ir::Op::EndLoop);
    --loop_depth_;
    frame_->broke = outer_broke;
    frame_->continued = outer_continued;
}

void Lowering::lower_loop_body(Statements statements) {
    while (!statements.empty()) {
        const Stmt& statement = *statements[0];
        const Statements taken =
            statements.first(statement.effects & kContinues ? statements.size() : 1);
        statements = statements.subspan(taken.size());
        if (is_plain_break(statement)) {
            builder_.set_line(statement.token->line);
            const ir::Value breaks = condition(*statement.value);
            const Statements then = statement.body[0]->body;
            if (then.size() > 1)
                branch(breaks, [&] { lower_sequence(then.first(then.size() - 1)); });
            exit_if(breaks);
            continue;
        }
        lower_sequence(taken);
        if (const Effects leaving = jumps_of(taken) & ~kContinues) exit_if(jumped(leaving));
    }
}

void Lowering::lower_switch(const Stmt& choice) {
    const ir::Value value = evaluate_as(*choice.value, Type::of(Base::Int))[0];
    const auto matches = [&](const Stmt& group, ir::Value any) {
        for (const uint32_t label : group.labels)
            any = op(ir::Op::Or,
                     {any, op(ir::Op::Eq, {value, integer(static_cast<int32_t>(label))})});
        return any;
    };
    ir::Value matches_some = truth(false);
    for (const Stmt* group : choice.body) matches_some = matches(*group, matches_some);

    const uint32_t outer_broke = std::exchange(frame_->broke, make_flag());
    ir::Value falls_in = truth(false);
    for (const Stmt* group : choice.body) {
        ir::Value runs = matches(*group, falls_in);
        if (group->is_default) runs = op(ir::Op::Or, {runs, op(ir::Op::Not, {matches_some})});
        branch(runs, [&] { lower_statement(*group); });
        falls_in = group->always_jumps
                       ? truth(false)
                       : op(ir::Op::And, {runs, op(ir::Op::Not, {jumped(group->effects)})});
    }
    frame_->broke = outer_broke;
}

}  // namespace freshet::brook
