#include "runtime/profile.h"

#include <fmt/format.h>

#include <set>

namespace freshet::runtime {

void Profile::add_batch(Batch batch, double seconds) {
    std::set<std::string_view> names;
    double bytes = 0;
    for (const Call* call : batch) {
        names.insert(call->kernel->ir.name);
        for (const Operand& operand : call->operands) {
            const int64_t elements =
                std::min(count(operand.box().extents()), count(call->region.extents()));
            bytes += static_cast<double>(elements * ir::size_of(operand.value->scalar));
        }
        if (call->kernel->reduces) {
            for (const Operand& written : call->writes()) {  // the accumulator is no second input
                bytes -=
                    static_cast<double>(count(call->domain) * ir::size_of(written.value->scalar));
            }
        }
    }
    Group& group =
        groups_[fmt::format("{}{}", batch.size() > 1 ? "fused: " : "", fmt::join(names, " + "))];
    group.batches++;
    group.calls += std::ssize(batch);
    group.seconds += seconds;
    group.bytes += bytes;
}

void Profile::add_break(const Call& next, std::string_view reason) {
    const ir::Kernel& kernel = next.kernel->ir;
    breaks_[fmt::format("{}:{}: '{}' started a new batch: {}", kernel.file, kernel.line,
                        kernel.name, reason)]++;
}

void Profile::add_cone(double seconds) {
    cones_.batches++;
    cones_.seconds += seconds;
}

std::string Profile::report(std::string_view device) const {
    if (groups_.empty() && cones_.batches == 0) return "";
    std::string text = fmt::format("freshet profile on {}\n{:>10} {:>9} {:>9} {:>9}  kernels\n",
                                   device, "ms", "GB/s", "calls", "batches");
    const auto out = std::back_inserter(text);
    std::vector<std::pair<std::string, Group>> slowest(groups_.begin(), groups_.end());
    std::stable_sort(slowest.begin(), slowest.end(), [](const auto& a, const auto& b) {
        return a.second.seconds > b.second.seconds;
    });
    for (const auto& [names, group] : slowest) {
        fmt::format_to(out, "{:>10.3f} {:>9.1f} {:>9} {:>9}  {}\n", 1e3 * group.seconds,
                       1e-9 * group.bytes / group.seconds, group.calls, group.batches, names);
    }
    if (cones_.batches > 0) {
        fmt::format_to(out,
                       "{:>10.3f} {:>9} {:>9} {:>9}  small reads, computed ahead of the queue\n",
                       1e3 * cones_.seconds, "", "", cones_.batches);
    }
    for (const auto& [line, times] : breaks_) fmt::format_to(out, "{} (x{})\n", line, times);
    for (const auto& [cause, times] : flushes_) {
        fmt::format_to(out, "the queue ran for {} (x{})\n", cause, times);
    }
    return text;
}

}  // namespace freshet::runtime
