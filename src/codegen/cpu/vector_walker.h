// The dialect for vectors: values, arithmetic and masked control flow.
#pragma once

#include <functional>
#include <unordered_map>

#include "codegen/cpu/tiling.h"
#include "codegen/walker.h"

namespace freshet::codegen::cpu {

/// A piece of generated code, and the outermost place where it can be computed.
struct Term {
    std::string text;
    Level level = Level::Call;
};

/// `term` plus a number.
Term shifted(const Term& term, int64_t offset);

inline Level level_of(const Term& term) { return term.level; }
template <class Other>
Level level_of(const Other& /*unused*/) {
    return Level::Call;
}

/// "Mask", "Ints", "Uints", "Floats" or "Doubles".
std::string_view vector_type(ir::Type type);

/// What the bodies of one function have in common.
struct Hoisted {
    /// Gives the section for one phase, and forgets its variables.
    Text take_phase();

    std::array<Text, 4> sections;                     ///< By Level.
    std::unordered_map<std::string, Term> variables;  ///< By their expressions.
    std::vector<std::string> phase_expressions;
    int count = 0;
};

/// Writes a kernel's instructions once for each *copy*: one of the vectors that a trip computes,
/// `columns` side by side in each of the tiling's rows. Copies share what they can, so a value that
/// is the same along a row is one scalar.
class VectorWalker : public Walker {
protected:
    VectorWalker(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out,
                 std::string prefix);

    /// Writes the instructions of one level. Those outside the trip go to `hoisted_`.
    void walk_level(Level level, ir::Value first, ir::Value last);

    void visit(ir::Value value) override;
    void visit_control(ir::Value value) override;
    std::string name(ir::Value value) const override;
    std::string type_of(ir::Value value) const override;
    std::string expression(const ir::Inst& inst,
                           const std::vector<std::string>& operands) const override;

    // Copies
    int row() const { return copy_ / columns_; }
    int column() const { return copy_ % columns_; }
    void each_copy(const std::function<void()>& write);
    /// The same, but only for the copies in which `value` has a variable of its own.
    void each_copy(ir::Value value, const std::function<void()>& write);
    /// `stem` as the current copy names it.
    std::string copy_name(std::string_view stem) const;

    // Values in the current copy
    Term term(ir::Value value) const { return {name(value), facts_.levels[value]}; }
    Term vector(ir::Value value);
    void set(ir::Value value, std::string_view expression);
    /// The lanes that run the current instruction; empty if all do.
    std::string mask() const;
    std::string full_mask() const { return mask().empty() ? "fr_splat(true)" : mask(); }

    /// A variable that holds a pure expression. It is computed once, as early as its Terms allow.
    template <class... Args>
    Term let(std::string_view type, std::string_view stem,
             fmt::format_string<const Args&...> format, const Args&... args) {
        const Level level = std::max({Level::Call, level_of(args)...});
        return share(type, stem, {fmt::format(format, args...), level});
    }
    /// Writes a statement, unless it has certainly run already.
    void once(const std::string& statement);

    void declare(std::string_view type, const std::string& variable, std::string_view first,
                 bool is_constant = false);
    void open(std::string_view line);
    void close(std::string_view line = "}");

    /// Whether this body runs enough for speed to matter more than size.
    bool is_worth_size() const { return is_interior_ || !tiling_.is_general_small; }

    const Facts& facts_;
    const Tiling tiling_;
    Hoisted& hoisted_;
    Level level_ = Level::Trip;  ///< That of the code being written.
    bool is_interior_ = false;
    bool writes_vectors_ = true;
    int columns_ = 1;
    int copy_ = 0;
    /// The stem of the masks of the lanes that are inside the row; empty if all are.
    std::string tail_;

private:
    Term share(std::string_view type, std::string_view stem, const Term& expression);
    int owner(ir::Value value) const;

    std::string scalar_expression(const ir::Inst& inst);
    std::string vector_expression(const ir::Inst& inst);
    std::string vector_conversion(const ir::Inst& inst);
    std::string operand(ir::Value target, ir::Value source);

    void begin_if(const ir::Region& region);
    void begin_arm(const ir::Region& region, bool is_then);
    void end_arm(const ir::Region& region, bool is_then);
    void begin_loop(const ir::Region& region);
    std::optional<ir::Value> counter_of(const ir::Region& loop, ir::Value result) const;
    void find_reasons(ir::Value condition, bool holds,
                      std::vector<std::pair<ir::Value, bool>>& reasons) const;
    void exit_loop(const ir::Region& region, const ir::Inst& exit);
    void end_loop(const ir::Region& region);
    std::string any(std::string_view stem);

    std::vector<std::string> masks_;  // the stem for each enclosing region that narrows the mask
    std::vector<std::vector<std::string>> scopes_;  // the expressions that each has shared
};

}  // namespace freshet::codegen::cpu

template <>
struct fmt::formatter<freshet::codegen::cpu::Term> : fmt::formatter<std::string_view> {
    auto format(const freshet::codegen::cpu::Term& term, format_context& context) const {
        return formatter<std::string_view>::format(term.text, context);
    }
};
