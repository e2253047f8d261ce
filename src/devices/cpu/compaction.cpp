// Collects what a kernel pushes, in order, on several threads.
//
// A thread pushes a chunk of positions onto its own tapes, which stay in its cache. It then learns
// from the chunk before where its values start, and copies them there.
#include <cstring>
#include <deque>
#include <thread>

#include "devices/cpu/sinks.h"
#include "devices/cpu/team.h"

namespace freshet::cpu {

namespace {

/// One component of a vout.
struct Line {
    size_t vout;
    ir::Scalar scalar;
    int64_t capacity;  ///< In elements.
    char* memory = nullptr;
    std::shared_ptr<runtime::Buffer> buffer;
    int64_t bytes = 0;  ///< Pushed so far.
    /// What came after the memory was full, by its offset in bytes.
    std::vector<std::pair<int64_t, std::vector<char>>> overflow;
};

/// A place in a queue of threads, which is handed on even if its holder fails.
class Turn {
public:
    Turn(std::atomic<int64_t>& current, int64_t own) : current_(current), own_(own) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
        wait();
        current_ = own_ + 1;
    }

    void wait() const {
        while (current_ != own_) std::this_thread::yield();
    }

private:
    std::atomic<int64_t>& current_;
    int64_t own_;
};

class Compaction {
public:
    Compaction(const BoundCall& bound, AllocateLine allocate)
        : bound_(bound), units_(bound), allocate_(allocate) {
        const ir::Kernel& kernel = bound.call->kernel->ir;
        for (uint32_t param = 0; param < kernel.params.size(); param++) {
            if (kernel.params[param].kind != ir::ParamKind::Vout) continue;
            // Enough unless it pushes in a loop. Pages that are never written cost nothing.
            const int64_t pushes = std::ranges::count_if(kernel.code, [&](const ir::Inst& inst) {
                return inst.op == ir::Op::Push && inst.index == param;
            });
            const int64_t capacity =
                std::clamp<int64_t>(pushes, 1, 4) * runtime::count(bound.call->region.extents());
            for (const ir::Scalar scalar : kernel.params[param].components) {
                Line& line = lines_.emplace_back(Line{vouts_, scalar, capacity});
                std::tie(line.memory, line.buffer) = allocate(scalar, capacity);
            }
            vouts_++;
        }
    }

    std::vector<runtime::Pushed> run() {
        run_chunks();
        std::vector<runtime::Pushed> result(vouts_);
        for (Line& line : lines_) {
            result[line.vout].count = line.bytes / static_cast<int64_t>(ir::size_of(line.scalar));
            result[line.vout].planes.push_back(fit(line, result[line.vout].count));
        }
        return result;
    }

private:
    void run_chunks() {
        constexpr int64_t kChunk = 16384;  // positions
        const runtime::Kernel& kernel = *bound_.call->kernel;
        const int threads = is_worth_threads(bound_) && !kernel.scatters ? bound_.threads : 1;
        const int64_t step =
            std::max<int64_t>(std::min(kChunk / units_.size(), units_.count() / threads), 1);
        std::deque<Sinks> sinks;
        for (int thread = 0; thread < threads; thread++) sinks.emplace_back(bound_);
        std::vector<std::vector<int64_t>> offsets(threads, std::vector<int64_t>(lines_.size()));
        std::atomic<int64_t> next_chunk = 0;
        for_each_task(threads, (units_.count() + step - 1) / step, [&](int64_t chunk, int thread) {
            {
                const Turn turn(next_chunk, chunk);
                units_.run(chunk * step, std::min((chunk + 1) * step, units_.count()),
                           sinks[thread]);
                turn.wait();
                reserve(sinks[thread], offsets[thread]);
            }
            copy(sinks[thread], offsets[thread]);
        });
    }

    Tape& tape(Sinks& sinks, size_t line) const {
        return sinks[bound_.planes.size() + line].pushed;
    }

    void reserve(Sinks& sinks, std::vector<int64_t>& offsets) {
        for (size_t k = 0; k < lines_.size(); k++) {
            Line& line = lines_[k];
            Tape& pushed = tape(sinks, k);
            offsets[k] = line.bytes;
            line.bytes += pushed.next - pushed.begin;
            if (line.bytes <= line.capacity * static_cast<int64_t>(ir::size_of(line.scalar)))
                continue;
            line.overflow.emplace_back(offsets[k], std::vector<char>(pushed.begin, pushed.next));
            pushed.next = pushed.begin;
        }
    }

    void copy(Sinks& sinks, const std::vector<int64_t>& offsets) {
        for (size_t k = 0; k < lines_.size(); k++) {
            Tape& pushed = tape(sinks, k);
            if (pushed.next == pushed.begin) continue;
            std::memcpy(lines_[k].memory + offsets[k], pushed.begin, pushed.next - pushed.begin);
            pushed.next = pushed.begin;
        }
    }

    /// The line's buffer, or one of the right size if that overflowed or would be mostly waste.
    std::shared_ptr<runtime::Buffer> fit(Line& line, int64_t count) const {
        if (line.overflow.empty() && count >= line.capacity / 16) return std::move(line.buffer);
        auto [memory, buffer] = allocate_(line.scalar, std::max<int64_t>(count, 1));
        std::memcpy(memory, line.memory,
                    line.overflow.empty() ? line.bytes : line.overflow[0].first);
        for (const auto& [offset, bytes] : line.overflow) std::ranges::copy(bytes, memory + offset);
        return buffer;
    }

    const BoundCall& bound_;
    const Units units_;
    const AllocateLine allocate_;
    std::vector<Line> lines_;
    size_t vouts_ = 0;
};

}  // namespace

std::vector<runtime::Pushed> run_compaction(const BoundCall& bound, AllocateLine allocate) {
    return Compaction(bound, allocate).run();
}

}  // namespace freshet::cpu
