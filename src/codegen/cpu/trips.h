// The loop along x, with its interior and general bodies.
#pragma once

#include "codegen/cpu/access_walker.h"

namespace freshet::codegen::cpu {

/// Whether a kernel heeds Launch::ahead.
bool prefetches(const Facts& facts);

class TripWriter : public AccessWalker {
protected:
    using AccessWalker::AccessWalker;

    /// Writes what is computed before a row starts.
    void hoist();
    /// The loop from `start` up to `stop`. Unless `interior` is null, it writes a body of `columns`
    /// vectors, which shares this one's text and hoisted values.
    void write_loop(const Term& start, const Term& stop, TripWriter* interior, int columns);
    /// Writes what one trip computes.
    virtual void write_body();
    void clear_arrays();

private:
    void write_interior(const Term& stop, int columns);
    void write_trip(int columns);
    void write_prefetches(int positions);
    Term extreme(std::string_view which, std::vector<Term> terms);
};

}  // namespace freshet::codegen::cpu
