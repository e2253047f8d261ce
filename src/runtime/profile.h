// What FRESHET_PROFILE reports.
#pragma once

#include <map>
#include <string>

#include "runtime/graph.h"

namespace freshet::runtime {

class Profile {
public:
    /// Records calls that ran as one, before the queue lets go of them.
    void add_batch(Batch batch, double seconds);
    /// Records why `next` did not join the batch before it.
    void add_break(const Call& next, std::string_view reason);
    /// Records why queued calls had to run.
    void add_flush(std::string_view cause) { flushes_[std::string(cause)]++; }
    void add_cone(double seconds);

    /// Empty if nothing ran.
    std::string report(std::string_view device) const;

private:
    struct Group {
        int64_t batches = 0;
        int64_t calls = 0;
        double seconds = 0;
        double bytes = 0;  // that the calls would move one by one
    };

    std::map<std::string, Group> groups_;  // by the names of their kernels
    std::map<std::string, int64_t> breaks_;
    std::map<std::string, int64_t> flushes_;
    Group cones_;
};

}  // namespace freshet::runtime
