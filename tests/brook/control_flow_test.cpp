// Random nests of branches, loops, switches and jumps, against the same nests run directly.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "brook/harness.h"

namespace freshet::brook {
namespace {

enum class Flow { Next, Break, Continue, Return, Discard };

/// A statement as text and as behaviour. Every statement stirs the one variable, `r`.
struct Piece {
    std::string text;
    std::function<Flow(uint32_t& r)> run;
};

class ProgramMaker {
public:
    explicit ProgramMaker(unsigned seed) : random_(seed) {}

    std::string helpers;

    Piece sequence(int depth, bool in_loop, bool in_switch) {
        std::vector<Piece> pieces(1 + pick(4));
        std::string text = "{ ";
        for (Piece& piece : pieces) text += (piece = statement(depth, in_loop, in_switch)).text;
        return {text + "} ", [=](uint32_t& r) {
                    for (const Piece& piece : pieces) {
                        if (const Flow flow = piece.run(r); flow != Flow::Next) return flow;
                    }
                    return Flow::Next;
                }};
    }

private:
    uint32_t pick(uint32_t count) { return random_() % count; }

    Piece statement(int depth, bool in_loop, bool in_switch) {
        switch (depth == 0 ? pick(2) : pick(9)) {
            case 0: {
                const uint32_t k = pick(1000);
                return {fmt::format("r = r * 31U + {}U; ", k), [=](uint32_t& r) {
                            r = r * 31 + k;
                            return Flow::Next;
                        }};
            }
            case 1:
            case 2: return choice(jump(in_loop, in_switch), {});
            case 3:
                return choice(sequence(depth - 1, in_loop, in_switch),
                              sequence(depth - 1, in_loop, in_switch));
            case 4: return choice(ending_in_jump(depth, in_loop, in_switch), {});
            case 5:
                return choice(sequence(depth - 1, in_loop, in_switch), jump(in_loop, in_switch));
            case 6: return loop(sequence(depth - 1, true, false));
            case 7: return selection(depth, in_loop);
            default: return call(sequence(depth - 1, false, false));
        }
    }

    Piece jump(bool in_loop, bool in_switch) {
        const uint32_t kind = pick(12);
        const Flow flow = kind < 5 && (in_loop || in_switch) ? Flow::Break
                          : kind < 9 && in_loop              ? Flow::Continue
                          : kind == 11                       ? Flow::Discard
                                                             : Flow::Return;
        const char* const words[] = {"", "break; ", "continue; ", "return; ", "discard; "};
        return {words[static_cast<int>(flow)], [=](uint32_t&) { return flow; }};
    }

    Piece ending_in_jump(int depth, bool in_loop, bool in_switch) {
        const Piece first = statement(depth - 1, in_loop, in_switch);
        const Piece last = jump(in_loop, in_switch);
        return {"{ " + first.text + last.text + "} ", [=](uint32_t& r) {
                    const Flow flow = first.run(r);
                    return flow == Flow::Next ? last.run(r) : flow;
                }};
    }

    Piece choice(const Piece& then, const Piece& otherwise) {
        const uint32_t modulus = 2 + pick(5);
        return {fmt::format("if (r++ % {}U == 0U) {}{}{}", modulus, then.text,
                            otherwise.run ? "else " : "", otherwise.text),
                [=](uint32_t& r) {
                    return r++ % modulus == 0 ? then.run(r)
                           : otherwise.run    ? otherwise.run(r)
                                              : Flow::Next;
                }};
    }

    Piece loop(const Piece& body) {
        const int trips = 1 + pick(4);
        const std::string forms[] = {
            fmt::format("for (int i = 0; i < {}; i++, r++) {}", trips, body.text),
            fmt::format("{{ int i = 0; do {}while (r++, ++i < {}); }} ", body.text, trips)};
        return {forms[pick(2)], [=](uint32_t& r) {
                    for (int i = 0; i < trips; i++, r++) {
                        const Flow flow = body.run(r);
                        if (flow == Flow::Break) break;
                        if (flow > Flow::Continue) return flow;
                    }
                    return Flow::Next;
                }};
    }

    Piece selection(int depth, bool in_loop) {
        const uint32_t fallback = pick(4);  // 3 means no default
        std::vector<Piece> cases(3);
        std::string text = "switch (r % 4U) { ";
        for (uint32_t k = 0; k < cases.size(); ++k) {
            cases[k] =
                pick(2) ? ending_in_jump(depth, in_loop, true) : sequence(depth - 1, in_loop, true);
            text +=
                fmt::format("case {}: {}{}", k, k == fallback ? "default: " : "", cases[k].text);
        }
        return {text + "} ", [=](uint32_t& r) {
                    Flow flow = Flow::Next;
                    for (uint32_t k = r % 4 < 3 ? r % 4 : fallback; k < 3 && flow == Flow::Next;
                         ++k)
                        flow = cases[k].run(r);
                    return flow == Flow::Break ? Flow::Next : flow;
                }};
    }

    Piece call(const Piece& body) {
        const std::string name = fmt::format("f{}", helpers.size());
        helpers += fmt::format("kernel void {}(out uint r<>) {}\n", name, body.text);
        return {name + "(r); ", [=](uint32_t& r) {
                    return body.run(r) == Flow::Discard ? Flow::Discard : Flow::Next;
                }};
    }

    std::mt19937 random_;
};

TEST(ControlFlow, RandomProgramsAgreeWithRunningThemDirectly) {
    for (unsigned seed = 0; seed < 120 && !HasFailure(); ++seed) {
        ProgramMaker maker(seed);
        const Piece body = maker.sequence(3, false, false);
        const std::string text = maker.helpers + "kernel void k(out uint r<>) " + body.text;
        const Module module = compile(text);
        for (uint32_t start = 0; start < 6; ++start) {
            uint32_t wanted = start;
            if (body.run(wanted) == Flow::Discard) wanted = start;
            EXPECT_EQ(run(module, {{"r", {1.0 * start}}})["r"], Numbers({1.0 * wanted}))
                << "seed " << seed << ", from " << start << ":\n"
                << text;
        }
    }
}

TEST(ControlFlow, ManyEarlyReturnsStayShallow) {
    std::string text = "kernel void k(int a<>, out int r<>) {";
    for (int i = 0; i < 300; ++i)
        text += fmt::format("int v{0} = r + 1; if (a == {0}) return; r = v{0};", i);
    const Module module = compile(text + "}");
    EXPECT_EQ(run(module, {{"a", {200}}})["r"], Numbers({200}));
    int depth = 0;
    for (const ir::Inst& inst : module.kernels[0].ir->code) {
        depth += (inst.op == ir::Op::If) - (inst.op == ir::Op::EndIf);
        ASSERT_LT(depth, 20);
    }
}

}  // namespace
}  // namespace freshet::brook
