// Streams in host code: `float s<h, w>`, `iter float2 it<h, w> = iter(lo, hi)`, `float (*p)<>`.
#pragma once

#include "host/text.h"
#include "syntax/diagnostics.h"
#include "syntax/edits.h"

namespace freshet::host {

struct StreamStyle {
    bool is_typed = false;        ///< brook::Stream<T> rather than brook::stream.
    bool records_faults = false;  ///< For error(), rather than throwing them.
};

/// Rewrites the stream declarators among the words from `begin` to `end`, keeping every line where
/// it is. A declaration is known by its form, which no C++ has, so its type may be any name.
void rewrite_declarators(const Text& text, const Word* begin, const Word* end, StreamStyle style,
                         syntax::Edits& edits, syntax::Diagnostics& diagnostics);

}  // namespace freshet::host
