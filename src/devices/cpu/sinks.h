// What running a scatter and running a compaction have in common.
#pragma once

#include "devices/cpu/launch.h"

namespace freshet::cpu {

/// One thread's sinks for a call, laid out as Sink describes.
class Sinks {
public:
    explicit Sinks(const BoundCall& bound);
    Sinks(const Sinks&) = delete;
    Sinks& operator=(const Sinks&) = delete;
    ~Sinks();

    Sink& operator[](size_t index) { return sinks_[index]; }
    Sink* data() { return sinks_.data(); }

private:
    std::vector<Sink> sinks_;
    std::vector<Tape> logs_;
};

/// The positions of a call in row-major order, as units that split no group and no vector.
class Units {
public:
    explicit Units(const BoundCall& bound);

    int64_t count() const { return count_; }
    /// The most positions in a unit.
    int64_t size() const;
    /// Runs the kernel for the units from `first` up to but excluding `last`, in order.
    void run(int64_t first, int64_t last, Sinks& sinks) const;

private:
    const BoundCall& bound_;
    int64_t width_;
    int64_t per_row_;
    int64_t count_;
};

/// Whether a call is long enough to share among threads.
bool is_worth_threads(const BoundCall& bound);

}  // namespace freshet::cpu
