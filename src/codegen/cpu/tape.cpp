#include "codegen/cpu/tape.h"

#include <utility>

namespace freshet::codegen::cpu {

using ir::Op;
using ir::Value;

namespace {

/// Writes only the scalars of a trip.
class Recorder : AccessWalker {
public:
    Recorder(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out,
             const std::vector<Taping>& taping)
        : AccessWalker(facts, tiling, hoisted, out, "v"), taping_(taping) {
        writes_vectors_ = false;
    }

    void write() {
        out_.add("Recording tape;");
        out_.add("Index recorded = 0, tape_first = 0, tape_end = stop;");
        open("{");
        walk();
        close();
        out_.add("if (recorded == kLongestRecording) tape_end = 0;");
    }

private:
    void visit(Value value) override {
        const ir::Inst& inst = kernel_.code[value];
        if (taping_[value] == Taping::Masked) return;
        if (taping_[value] == Taping::Pointer) {
            const std::string offset = name(inst.args[0]);
            out_.line("fr_record(tape, recorded, {} + {});", shifted_row(inst), offset);
            out_.line("tape_first = fr_max(tape_first, -(Index){});", offset);
            return out_.line("tape_end = fr_min(tape_end, {} + 1 - {});", last(inst.index, 0),
                             offset);
        }
        if (inst.op >= Op::If || (ir::is_pure(inst.op) && !facts_.varies(value)))
            AccessWalker::visit(value);
        if (taping_[value] == Taping::Scalar)
            out_.line("fr_record(tape, recorded, {});", name(value));
    }

    const std::vector<Taping>& taping_;
};

}  // namespace

TapePlayer::TapePlayer(const Facts& facts, const Tiling& tiling, Hoisted& hoisted, Text& out)
    : TripWriter(facts, tiling, hoisted, out, "v"), taping_(find_taping(facts)) {
    Text recording;
    Recorder(facts, tiling, hoisted, recording, taping_).write();
    hoisted.sections[static_cast<int>(Level::Row)].append(recording);
    starts_.push_back({"tape_first", Level::Row});
    ends_.push_back({"tape_end", Level::Row});
}

void TapePlayer::write_body() {
    out_.add("const Recorded* played = tape;");
    TripWriter::write_body();
}

void TapePlayer::visit(Value value) {
    if (taping_[value] == Taping::Scalar)
        return set(value, fmt::format("fr_play<{}>(played)", type_of(value)));
    if (taping_[value] != Taping::Pointer) return TripWriter::visit(value);
    out_.line("{0} const tap{1} = fr_play<{0}>(played) + x;",
              pointer_type(kernel_.code[value].index), value);
    each_copy(
        [&] { set(value, fmt::format("fr_load(tap{} + {})", value, column() * tiling_.lanes)); });
}

}  // namespace freshet::codegen::cpu
