#include "devices/cpu/sinks.h"

#include <cstdlib>

namespace freshet::cpu {

namespace {

struct SetBits {
    unsigned char numbers[256][8] = {};

    constexpr SetBits() {
        for (int byte = 0; byte < 256; byte++) {
            int count = 0;
            for (int bit = 0; bit < 8; bit++) {
                if (byte >> bit & 1) numbers[byte][count++] = bit;
            }
        }
    }
};
constexpr SetBits kSetBits;

void grow_tape(Tape& tape, Index bytes) {
    const Index used = tape.next - tape.begin;
    const Index capacity = std::max<Index>(2 * (used + bytes), 4096);
    char* const memory = static_cast<char*>(std::realloc(tape.begin, capacity));
    if (!memory) throw std::bad_alloc();
    tape = {memory, memory + used, memory + capacity, grow_tape};
}

}  // namespace

Sinks::Sinks(const BoundCall& bound) {
    if (!bound.call->kernel->scatters && !bound.call->kernel->pushes) return;
    size_t count = bound.planes.size();
    for (const ir::Param& param : bound.call->kernel->ir.params) {
        if (param.kind == ir::ParamKind::Vout) count += param.components.size();
    }
    const Tape empty = {nullptr, nullptr, nullptr, grow_tape};
    const size_t logs = bound.call->kernel->ir.group_size / 4 + 8;
    logs_.assign(count * logs, empty);
    for (size_t k = 0; k < count; k++) {
        char* const plane = k < bound.planes.size() ? bound.planes[k].base : nullptr;
        sinks_.push_back({.plane = plane,
                          .lowest = INT64_MAX,
                          .highest = -1,
                          .pushed = empty,
                          .logs = &logs_[k * logs],
                          .set_bits = kSetBits.numbers});
    }
}

Sinks::~Sinks() {
    for (const Sink& sink : sinks_) std::free(sink.pushed.begin);
    for (const Tape& log : logs_) std::free(log.begin);
}

Units::Units(const BoundCall& bound) : bound_(bound) {
    const runtime::Box& region = bound.call->region;
    const int64_t group = bound.call->kernel->ir.group_size;
    width_ = group != 0 ? group : 64;
    per_row_ = (region.hi[0] - 1) / width_ - region.lo[0] / width_ + 1;
    count_ = per_row_ * (runtime::count(region.extents()) / region.extents()[0]);
}

int64_t Units::size() const { return std::min(width_, bound_.call->region.extents()[0]); }

void Units::run(int64_t first, int64_t last, Sinks& sinks) const {
    const runtime::Box& region = bound_.call->region;
    const runtime::Extents extents = region.extents();
    while (first < last) {
        runtime::Box box = region;
        int64_t row = first / per_row_;
        for (int axis = 1; axis < ir::kAxes; axis++) {
            box.lo[axis] += row % extents[axis];
            box.hi[axis] = box.lo[axis] + 1;
            row /= extents[axis];
        }
        const int64_t column = first % per_row_;
        if (column == 0 && last - first >= per_row_) {
            box.hi[1] = std::min(region.hi[1], box.lo[1] + (last - first) / per_row_);
            first += (box.hi[1] - box.lo[1]) * per_row_;
        } else {
            const int64_t taken = std::min(last - first, per_row_ - column);
            const int64_t start = (region.lo[0] / width_ + column) * width_;
            box.lo[0] = std::max(region.lo[0], start);
            box.hi[0] = std::min(region.hi[0], start + taken * width_);
            first += taken;
        }
        bound_.entry(bound_.launch(box, sinks.data()));
    }
}

bool is_worth_threads(const BoundCall& bound) {
    const ir::Kernel& kernel = bound.call->kernel->ir;
    const int64_t steps =
        static_cast<int64_t>(kernel.code.size()) * (kernel.has(ir::Op::Loop) ? 32 : 1);
    return bound.threads > 1 &&
           runtime::count(bound.call->region.extents()) >= 200'000 / (steps + 1);
}

}  // namespace freshet::cpu
