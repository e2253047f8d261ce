#include "runtime/profile.h"

#include <fmt/format.h>

#include <chrono>
#include <system_error>

namespace freshet::runtime {
namespace {

/// Bounds the memory of a long run, and keeps the trace small enough for a browser.
constexpr size_t kMostTraceEvents = 200'000;
/// Batches with denormals that reach this fraction of the others' speed are not worth a report.
constexpr double kSameSpeed = 0.8;
/// Less work than this costs little, and the spare lanes after a short stream can raise the flag.
constexpr double kLeastDenormalBytes = 1e5;

double bytes_moved(const Call& call) {
    int64_t bytes = 0;
    for (const Operand& operand : call.operands) {
        const int64_t elements =
            std::min(count(operand.box().extents()), count(call.region.extents()));
        bytes += elements * ir::size_of(operand.value->scalar);
    }
    if (call.kernel->reduces) {
        for (const Operand& written : call.writes()) {  // the accumulator is no second input
            bytes -= count(call.domain) * ir::size_of(written.value->scalar);
        }
    }
    return static_cast<double>(bytes);
}

}  // namespace

double Profile::now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

void Profile::Work::add(size_t more_calls, double more_seconds, double more_bytes) {
    batches++;
    calls += static_cast<int64_t>(more_calls);
    seconds += more_seconds;
    bytes += more_bytes;
}

void Profile::add_event(TraceEvent event) {
    if (events_.size() == kMostTraceEvents) {
        dropped_events_++;
        return;
    }
    event.name = *texts_.emplace(event.name).first;
    event.detail = *texts_.emplace(event.detail).first;
    events_.push_back(event);
}

void Profile::add_batch(Batch batch, double start, double end, bool met_denormals) {
    std::map<std::string_view, const Kernel*> kernels;
    double bytes = 0;
    for (const Call* call : batch) {
        kernels[call->kernel->ir.name] = call->kernel;
        bytes += bytes_moved(*call);
    }
    std::string names;
    std::string places;
    for (const auto& [name, kernel] : kernels) {
        names += fmt::format("{}{}", names.empty() ? "" : " + ", name);
        places += fmt::format("{}{}", places.empty() ? "" : ", ", kernel->describe());
    }
    if (batch.size() > 1) names.insert(0, "fused: ");
    Group& group = groups_[names];
    group.all.add(batch.size(), end - start, bytes);
    (met_denormals ? group.with_denormals : group.without_denormals)
        .add(batch.size(), end - start, bytes);
    add_event({names, places, start, end - start, batch.size(), met_denormals});
}

void Profile::add_break(const Call& next, std::string_view reason) {
    const ir::Kernel& kernel = next.kernel->ir;
    breaks_[fmt::format("{}:{}: '{}' started a new batch: {}", kernel.file, kernel.line,
                        kernel.name, reason)]++;
}

void Profile::add_flush(std::string_view cause, double start) {
    const std::string line = fmt::format("the queue ran for {}", cause);
    flushes_[line]++;
    add_event({line, "", start, now() - start});
}

void Profile::add_cone(double start) {
    const double seconds = now() - start;
    cones_.add(0, seconds, 0);
    add_event({"a small read, computed ahead of the queue", "", start, seconds});
}

void Profile::add_transfer(std::string_view name, std::string_view stream, double start) {
    add_event({name, stream, start, now() - start});
}

std::string Profile::denormal_advice() const {
    std::string text;
    for (const auto& [names, group] : groups_) {
        const Work& slow = group.with_denormals;
        const Work& rest = group.without_denormals;
        if (slow.bytes < kLeastDenormalBytes) continue;
        if (rest.batches > 0 && slow.speed() > kSameSpeed * rest.speed()) continue;
        text += fmt::format("denormals in '{}': {} of {} batches, {:.3f} ms at {:.1f} GB/s", names,
                            slow.batches, group.all.batches, 1e3 * slow.seconds, slow.speed());
        if (rest.batches > 0) {
            text += fmt::format(", against {:.1f} for the rest", rest.speed());
        }
        text += '\n';
    }
    if (text.empty()) return text;
    return text +
           "many CPUs are slow on denormals; FRESHET_FLUSH_DENORMALS=1 treats them as zero\n";
}

std::string Profile::trace_note(std::string_view device) const {
    try {
        const std::string path = write_trace(device, events_);
        if (dropped_events_ == 0) return fmt::format("trace for Perfetto: {}\n", path);
        return fmt::format("trace for Perfetto, without the last {} events: {}\n", dropped_events_,
                           path);
    } catch (const std::system_error& error) {
        return fmt::format("cannot write a trace in {}\n", error.what());
    }
}

std::string Profile::report(std::string_view device) const {
    if (groups_.empty() && cones_.batches == 0) return "";
    std::string text = fmt::format("freshet profile on {}\n{:>10} {:>9} {:>9} {:>9}  kernels\n",
                                   device, "ms", "GB/s", "calls", "batches");
    const auto out = std::back_inserter(text);
    std::vector<std::pair<std::string_view, Work>> slowest;
    slowest.reserve(groups_.size());
    for (const auto& [names, group] : groups_) slowest.emplace_back(names, group.all);
    std::stable_sort(slowest.begin(), slowest.end(), [](const auto& a, const auto& b) {
        return a.second.seconds > b.second.seconds;
    });
    for (const auto& [names, group] : slowest) {
        fmt::format_to(out, "{:>10.3f} {:>9.1f} {:>9} {:>9}  {}\n", 1e3 * group.seconds,
                       group.speed(), group.calls, group.batches, names);
    }
    if (cones_.batches > 0) {
        fmt::format_to(out,
                       "{:>10.3f} {:>9} {:>9} {:>9}  small reads, computed ahead of the queue\n",
                       1e3 * cones_.seconds, "", "", cones_.batches);
    }
    for (const auto* lines : {&breaks_, &flushes_}) {
        for (const auto& [line, times] : *lines) fmt::format_to(out, "{} (x{})\n", line, times);
    }
    return text + denormal_advice() + trace_note(device);
}

}  // namespace freshet::runtime
