#include "devices/cpu/fusion/layout.h"

namespace freshet::cpu {
namespace {

/// A seam is thin if a band is this many times thicker.
constexpr int64_t kThinSeam = 8;

std::vector<Layout::Gap> find_gaps(const Schedule& schedule, const Ranges& zones) {
    int64_t lag = 0;
    int64_t trail = 0;
    for (const Step& step : schedule.steps) {
        lag = std::max(lag, step.lag[schedule.axis]);
        trail = std::max(trail, step.trail);
    }
    std::vector<Layout::Gap> gaps;
    int64_t band_start = 0;
    for (const Range& zone : zones) {
        const Range range = {
            std::max(zone.lo + lag + 1, band_start + schedule.thickness),
            std::min(zone.hi - trail, schedule.extents[schedule.axis] - schedule.thickness)};
        if (range.length() <= 0) continue;
        gaps.push_back({range, zone.lo, zone});
        band_start = range.hi;
    }
    return gaps;
}

}  // namespace

Layout lay_out(const Schedule& schedule, const Ranges& quiet_zones, int64_t tasks) {
    const int64_t extent = schedule.extents[schedule.axis];
    const int64_t grain = schedule.axis == 0 ? Reduction::kPiece : 1;
    Layout layout{.gaps = find_gaps(schedule, quiet_zones), .tasks = tasks};
    Ranges busy = {{0, extent}};
    int64_t total = extent;
    for (const Layout::Gap& gap : layout.gaps) {
        busy.back().hi = gap.range.lo;
        busy.push_back({gap.range.hi, extent});
        total -= gap.range.length();
    }

    // With open ends and thick seams, the first task takes half a share at each end, so that there
    // is a seam for each thread. Otherwise each thread keeps the rows that it has in other batches,
    // which may still be in its cache.
    const bool splits_first =
        !schedule.wraps && tasks > 1 && schedule.thickness * kThinSeam * tasks > total;
    const auto cut_at = [&](int64_t cut) {
        return total * (2 * cut + (splits_first ? 1 : 2)) / (2 * tasks);
    };
    const int64_t thinnest = std::max(schedule.thickness, grain);
    int64_t cut = 0;
    int64_t done = 0;
    for (const Range& range : busy) {
        int64_t lo = range.lo == 0 && !schedule.wraps ? -kFarAway : range.lo;
        const int64_t hi = range.hi == extent && !schedule.wraps ? kFarAway : range.hi;
        for (; cut < tasks && cut_at(cut) < done + range.length(); cut++) {
            const int64_t at =
                std::max(range.lo + cut_at(cut) - done, lo + thinnest) / grain * grain;
            if (at - lo < thinnest || std::min(hi - thinnest, extent - 1) < at) continue;
            layout.bands.push_back({{lo, at}, cut});
            layout.seams.push_back(at);
            lo = at;
        }
        layout.bands.push_back({{lo, hi}, cut % tasks});
        done += range.length();
    }
    return layout;
}

}  // namespace freshet::cpu
