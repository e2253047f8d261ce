// Where a schedule's bands and seams lie.
#pragma once

#include "devices/cpu/fusion/schedule.h"

namespace freshet::cpu {

/// Beyond every coordinate, even with a lag added.
constexpr int64_t kFarAway = INT64_MAX / 4;

struct Layout {
    struct Band {
        Range range;
        int64_t task;
    };
    /// A seam that is so wide, and so quiet, that it is filled with copies of the slab `model`.
    struct Gap {
        Range range;
        int64_t model;
        Range zone;
    };

    std::vector<Band> bands;
    std::vector<int64_t> seams;
    std::vector<Gap> gaps;
    int64_t tasks = 1;
};

/// Shares all but the insides of the quiet zones among `tasks` tasks, with as many seams.
Layout lay_out(const Schedule& schedule, const Ranges& quiet_zones, int64_t tasks);

}  // namespace freshet::cpu
