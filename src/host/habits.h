// The C89 in old host code that today's C++ refuses, or gives another meaning.
#pragma once

#include "host/text.h"
#include "syntax/diagnostics.h"
#include "syntax/edits.h"

namespace freshet::host {

/// Among the words from `begin` to `end`, mends `0179`, `register`, `unsigned int3`, a `main` that
/// is not `int`, K&R parameter lists, and functions that end without returning their number. Every
/// line stays where it is.
void rewrite_habits(const Text& text, const Word* begin, const Word* end, syntax::Edits& edits,
                    syntax::Diagnostics& diagnostics);

/// The body of the function `name`, if it has a K&R parameter list; else null.
const Word* after_old_parameters(const Word* name);

/// For Brook+'s `brcc -e`: makes each function at file scope `extern "C"`.
void give_c_linkage(const Text& text, const Word* begin, const Word* end, syntax::Edits& edits);

}  // namespace freshet::host
