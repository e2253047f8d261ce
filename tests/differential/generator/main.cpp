// Writes random Brook kernels, with stencils spelled in every way that users spell them.
// usage: random_kernels SEED COUNT OUT.br OUT.inc

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <string>
#include <vector>

#include "differential/random.h"

namespace freshet::differential {
namespace {

constexpr std::string_view kAxes = "xyz";

/// Every kernel takes `gain`, a whole `shift`, and `size`, which holds the extents.
class KernelWriter {
public:
    KernelWriter(Random& random, int rank) : random_(random), rank_(rank) {}

    std::string write(const std::string& name) {
        std::vector<std::string> params = {"float gain", "float shift", "float3 size"};
        const std::string origin = choose_position(params);
        const int gathers = random_.pick({0, 1, 1, 1, 2});
        for (int k = 0; k < gathers; k++) add_gather(params, fmt::format("g{}", k));
        if (rank_ > 1 && random_.one_in(4)) {
            params.emplace_back("float line[]");
            terms_.push_back(fmt::format("line[p.{}]", kAxes[random_.between(0, rank_ - 1)]));
        }
        for (int k = random_.between(gathers == 0 ? 1 : 0, 2); k > 0; k--) {
            params.push_back(fmt::format("float a{}<>", k));
            terms_.push_back(fmt::format("a{}", k));
        }
        if (random_.one_in(8))
            terms_.push_back(fmt::format("p.{}", kAxes[random_.between(0, rank_ - 1)]));
        add_output(params, "r");
        if (random_.one_in(3)) add_output(params, "s");
        return fmt::format("kernel void {}({}) {{\n    float4 p = {};\n{}}}\n\n", name,
                           fmt::join(params, ", "), origin, body_);
    }

private:
    std::string choose_position(std::vector<std::string>& params) {
        if (!random_.one_in(3)) return random_.pick({"indexof(r)", "(float4)instance()"});
        params.push_back(fmt::format("iter float{} it<>", random_width()));
        return rank_ == 1   ? "float4(it, 0, 0, 0)"
               : rank_ == 2 ? "float4(it, 0, 0)"
                            : "float4(it, 0)";
    }

    std::string random_width() const { return rank_ == 1 ? "" : std::to_string(rank_); }

    std::string coordinate(int style, char axis, const std::string& offset) {
        std::string moved = fmt::format("(p.{} + {})", axis, offset);
        switch (style) {
            case 0: return fmt::format("clamp({}, 0.0f, size.{} - 1.0f)", moved, axis);
            case 1: return fmt::format("fmod({0} + size.{1}, size.{1})", moved, axis);
            case 2:
                return fmt::format(
                    "({0} < 0 ? {0} + size.{1} : {0} >= size.{1} ? {0} - size.{1} : {0})", moved,
                    axis);
            case 3: return fmt::format("((int){0} + (int)size.{1}) % (int)size.{1}", moved, axis);
            case 4: return fmt::format("abs({})", moved);
            case 5: return fmt::format("{} + shift", moved);
            case 6: return fmt::format("{} + clamp(gain, -1.5f, 1.5f)", moved);
            case 7: return fmt::format("size.{} - {}", axis, moved);
            default: return moved;
        }
    }

    std::string tap(const std::string& gather, int style, const std::string& x_offset) {
        std::vector<std::string> coordinates;
        for (int axis = 0; axis < rank_; axis++) {
            const int offset = random_.pick({0, 0, 0, 1, -1, 1, -1, 2, -3});
            const bool is_given = axis == 0 && !x_offset.empty();
            coordinates.push_back(
                coordinate(style, kAxes[axis], is_given ? x_offset : std::to_string(offset)));
        }
        if (rank_ > 1 && random_.one_in(2)) {
            return fmt::format("{}[float{}({})]", gather, rank_, fmt::join(coordinates, ", "));
        }
        return fmt::format("{}[{}]", gather,
                           fmt::join(coordinates.rbegin(), coordinates.rend(), "]["));
    }

    void add_gather(std::vector<std::string>& params, const std::string& name) {
        params.push_back(
            fmt::format("float {}{}", name, std::string("[][][]").substr(0, 2 * rank_)));
        const int style = random_.between(0, 15);
        for (int k = random_.between(1, 4); k > 0; k--) terms_.push_back(tap(name, style, ""));
        if (random_.one_in(4)) {
            const std::string radius = random_.pick({"1", "abs(shift)"});
            body_ += fmt::format(
                "    float sum_{0} = 0;\n    for (float i = -{1}; i <= {1}; i++) sum_{0} += {2};\n",
                name, radius, tap(name, style, "i"));
            terms_.push_back("sum_" + name);
        } else if (random_.one_in(8)) {
            terms_.push_back(
                tap(name, style,
                    random_.one_in(2) ? terms_.back() : "clamp(" + terms_.back() + ", -2, 2)"));
        }
    }

    std::string expression() {
        std::string sum = "gain";
        for (const std::string& term : terms_) {
            const std::string other = random_.pick(terms_);
            switch (random_.between(0, 7)) {
                case 0: sum = fmt::format("({} * 0.5f - {})", sum, term); break;
                case 1: sum = fmt::format("({} + max({}, {}))", sum, term, other); break;
                case 2:
                    sum = fmt::format("({} + ({} < gain ? {} : 0.25f))", sum, term, other);
                    break;
                case 3: sum = fmt::format("({} + {} / (1.0f + abs({})))", sum, term, other); break;
                default: sum = fmt::format("({} + {:.3f}f * {})", sum, random_.real() / 8, term);
            }
        }
        // Keeps the values small but different, however many steps follow.
        return fmt::format("4.0f * frac({}) - 2.0f", sum);
    }

    void add_output(std::vector<std::string>& params, const std::string& name) {
        params.push_back(fmt::format("out float {}<>", name));
        const std::string condition =
            random_.one_in(8) ? fmt::format("if ({} > 0) ", terms_[0]) : "";
        body_ += fmt::format("    {}{} {} {};\n", condition, name, random_.one_in(8) ? "+=" : "=",
                             expression());
    }

    Random& random_;
    int rank_;
    std::vector<std::string> terms_;
    std::string body_;
};

}  // namespace
}  // namespace freshet::differential

int main(int argc, char** argv) {
    using namespace freshet::differential;
    if (argc != 5) return 2;
    Random random(std::strtoull(argv[1], nullptr, 10));
    std::ofstream source(argv[3]);
    std::ofstream list(argv[4]);
    for (int k = 0; k < std::atoi(argv[2]); k++) {
        const int rank = std::array{2, 1, 2, 3}[k % 4];
        const std::string name = "random" + std::to_string(k);
        source << KernelWriter(random, rank).write(name);
        list << "RANDOM_KERNEL(" << name << ", " << rank << ")\n";
    }
    return source.flush() && list.flush() ? 0 : 1;
}
