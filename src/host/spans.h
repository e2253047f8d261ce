// Where kernels are written in a file that has not been preprocessed.
#pragma once

#include <deque>

#include "host/reading.h"

namespace freshet::host {

/// The kernels of a reading that no span has claimed yet, by the place where each starts.
class UnclaimedKernels {
public:
    explicit UnclaimedKernels(const Reading& reading);

    const Reading& reading() const { return reading_; }
    /// The next kernel that starts on this word's line; null if there is none.
    const FoundKernel* next_at(const Text& text, const Word& word) const;
    void claim(const FoundKernel& kernel);
    const FoundKernel* any() const;

private:
    const Reading& reading_;
    std::map<std::pair<uint32_t, std::string_view>, std::deque<const FoundKernel*>> by_place_;
};

/// The words of one kernel, or of a use of a macro that expands to kernels.
struct Span {
    const Word* begin = nullptr;
    const Word* end = nullptr;
    const Word* name = nullptr;  ///< Null for a macro.
    /// Empty if the preprocessor skipped this part of the file.
    std::vector<const FoundKernel*> kernels;
};

/// The first span that starts at `from` or later, if there is one. It claims its kernels.
std::optional<Span> find_span(const Text& text, const Word* from, UnclaimedKernels& unclaimed);

}  // namespace freshet::host
