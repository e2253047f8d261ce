#include "codegen/cpu/trips.h"

#include <algorithm>
#include <utility>

#include "brook/detail/cpu_abi.hpp"

namespace freshet::codegen::cpu {

bool prefetches(const Facts& facts) {
    return !facts.reduces && !facts.has_groups && !facts.kernel.has(ir::Op::Scatter) &&
           !facts.kernel.has(ir::Op::Push) &&
           facts.kernel.slots.size() <= freshet::cpu::kMostPrefetchingSlots;
}

void TripWriter::hoist() {
    for (const Level level : {Level::Call, Level::Sheet, Level::Row})
        walk_level(level, 0, kernel_.code.size());
}

void TripWriter::write_loop(const Term& start, const Term& stop, TripWriter* interior,
                            int columns) {
    out_.line("for (Index x = {}; x < {}; x += {}) {{", start, stop,
              tiling_.general_columns * tiling_.lanes);
    if (interior != nullptr) interior->write_interior(stop, columns);
    open("{");
    write_trip(tiling_.general_columns);
    close();
    out_.add("}");
}

void TripWriter::write_interior(const Term& stop, int columns) {
    const int width = columns * tiling_.lanes;
    Text trip;
    std::swap(out_, trip);
    is_interior_ = true;
    if (steps_positions()) out_.add("Ints xs = fr_position(x);");
    open("do {");
    write_trip(columns);
    if (prefetches(facts_)) write_prefetches(width * tiling_.rows);
    out_.line("x += {};", width);
    if (steps_positions()) out_.line("xs = fr_add(xs, fr_splat({}));", width);
    ends_.push_back(stop);
    const Term last =
        let("Index", "last_inside", "{} - {}", extreme("min", std::exchange(ends_, {})), width);
    close(fmt::format("}} while (x <= {});", last));
    is_interior_ = false;
    std::swap(out_, trip);

    const std::string has_started =
        starts_.empty() ? ""
                        : fmt::format("x >= {} && ", extreme("max", std::exchange(starts_, {})));
    out_.line("if ({}x <= {}) {{", has_started, last);
    out_.append(trip);
    out_.line("if (x >= {}) break;", stop);
    out_.add("}");
}

void TripWriter::write_trip(int columns) {
    columns_ = columns;
    tail_ = is_interior_ ? "" : "in_row";
    each_copy([&] {
        if (is_interior_ || row() != 0) return;
        declare("Mask", mask(), fmt::format("fr_leading(stop - x - {})", column() * tiling_.lanes),
                true);
    });
    write_body();
    tail_.clear();
}

void TripWriter::clear_arrays() {
    if (array_bytes_ != 0) out_.line("fr_clear(workspace.bytes, {});", array_bytes_);
}

void TripWriter::write_body() {
    clear_arrays();
    walk_level(Level::Trip, 0, kernel_.code.size());
    write_stores(0, kernel_.code.size());
    replay_logs();
}

void TripWriter::write_prefetches(int positions) {
    for (int done = 0; done < positions; done += 16)
        out_.line("__builtin_prefetch(ahead + {}, 0, 2);", 4 * done);
    out_.line("ahead += pace * {} / 16;", positions);
}

Term TripWriter::extreme(std::string_view which, std::vector<Term> terms) {
    const auto key = [](const Term& term) { return std::tie(term.level, term.text); };
    std::ranges::sort(terms, {}, key);
    Term result = terms[0];
    for (size_t k = 1; k < terms.size(); k++) {
        if (terms[k].text == terms[k - 1].text) continue;
        result = let("Index", "bound", "fr_{}({}, {})", which, result, terms[k]);
    }
    return result;
}

}  // namespace freshet::codegen::cpu
