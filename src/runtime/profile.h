// What FRESHET_PROFILE reports.
#pragma once

#include <map>
#include <set>
#include <string>

#include "runtime/graph.h"
#include "runtime/trace.h"

namespace freshet::runtime {

/// Times come from `now`. Work that is given no end has just ended.
class Profile {
public:
    /// In seconds.
    static double now();

    /// Records calls that ran as one, before the queue lets go of them.
    void add_batch(Batch batch, double start, double end, bool met_denormals);
    /// Records why `next` did not join the batch before it.
    void add_break(const Call& next, std::string_view reason);
    /// Records why queued calls had to run.
    void add_flush(std::string_view cause, double start);
    void add_cone(double start);
    /// Records a copy between the host and `stream`, for the trace.
    void add_transfer(std::string_view name, std::string_view stream, double start);

    /// Writes the trace, and gives the text that names it. Empty if nothing ran.
    std::string report(std::string_view device) const;

private:
    struct Work {
        int64_t batches = 0;
        int64_t calls = 0;
        double seconds = 0;
        double bytes = 0;  // that the calls would move one by one

        void add(size_t more_calls, double more_seconds, double more_bytes);
        double speed() const { return 1e-9 * bytes / seconds; }
    };
    struct Group {
        Work all;
        Work with_denormals;
        Work without_denormals;
    };

    /// Keeps copies of the event's texts.
    void add_event(TraceEvent event);
    std::string denormal_advice() const;
    std::string trace_note(std::string_view device) const;

    std::map<std::string, Group> groups_;  // by the names of their kernels
    std::map<std::string, int64_t> breaks_;
    std::map<std::string, int64_t> flushes_;
    Work cones_;
    std::vector<TraceEvent> events_;
    std::set<std::string> texts_;
    size_t dropped_events_ = 0;
};

}  // namespace freshet::runtime
