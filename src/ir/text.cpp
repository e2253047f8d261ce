#include "ir/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>

#include "ir/evaluate.h"

// A line holds words with single spaces between them; what follows " ;" is for people.
//
//   kernel NAME FILE LINE words N group N
//   param NAME KIND RANK SOURCE FIRST_WORD SCALAR...
//   slot PARAM COMPONENT read|written
//   local TYPE LENGTH private|shared
//   guards whole=WORD... one=WORD...
//   member FINGERPRINT WIRE...
//   %3 f32 gather #SLOT %1 %2 rel=xy-- float=BITS @LINE

namespace freshet::ir {
namespace {

constexpr std::string_view kAxisLetters = "-xyzw";

/// One word of printable ASCII.
std::string escape(std::string_view text) {
    std::string word = "'";
    for (const unsigned char c : text) {
        const bool is_plain = c < 128 && (std::isalnum(c) != 0 || c == '_' || c == '.' || c == '/');
        word += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02x}", c);
    }
    return word + "'";
}

bool has_index(Op op) {
    return op == Op::Constant || op == Op::Position || op == Op::Phi || op == Op::Result ||
           (op >= Op::Load && op <= Op::LocalStore);
}

void print_inst(const Kernel& kernel, Value value, int depth, std::string& text) {
    const Inst& inst = kernel.code[value];
    const auto out = std::back_inserter(text);
    fmt::format_to(out, "{:{}}%{}", "", 2 * depth, value);
    if (inst.type != Type::None) fmt::format_to(out, " {}", name(inst.type));
    fmt::format_to(out, " {}", name(inst.op));
    if (has_index(inst.op)) fmt::format_to(out, " #{}", inst.index);
    for (const Value arg : inst.args) fmt::format_to(out, " %{}", arg);
    if (inst.relative != Inst().relative) {
        text += " rel=";
        for (const int8_t axis : inst.relative) text += kAxisLetters[axis + 1];
    }
    if (inst.from_float != 0) fmt::format_to(out, " float={}", inst.from_float);
    if (inst.line != 0) fmt::format_to(out, " @{}", inst.line);
    if (inst.op == Op::Literal) {
        fmt::format_to(out, " bits={:x} ; {:.9g}", inst.bits, to_number(inst.type, inst.bits));
    } else if (inst.op >= Op::Load && inst.op <= Op::Scatter) {
        fmt::format_to(out, " ; {}", escape(kernel.params[kernel.slots[inst.index].param].name));
    }
    text += '\n';
}

/// The words of one line.
class Words {
public:
    explicit Words(std::string_view line) : line_(line), rest_(line.substr(0, line.find(" ;"))) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    }

    bool empty() const { return rest_.empty(); }

    /// Consumes `prefix` if the next word starts with it.
    bool take(std::string_view prefix) {
        if (!rest_.starts_with(prefix)) return false;
        rest_.remove_prefix(prefix.size());
        return true;
    }

    std::string_view word() {
        const std::string_view found = rest_.substr(0, rest_.find(' '));
        rest_.remove_prefix(std::min(found.size() + 1, rest_.size()));
        return found;
    }

    uint64_t number(int base = 10) { return to_integer(word(), base); }

    std::string text() {
        const std::string_view quoted = word();
        std::string plain;
        for (size_t at = 1; at + 1 < quoted.size(); at += quoted[at] == '%' ? 3 : 1) {
            plain += quoted[at] == '%' ? static_cast<char>(to_integer(quoted.substr(at + 1, 2), 16))
                                       : quoted[at];
        }
        return plain;
    }

    /// The enumerator, up to `last`, that the next word names, if it names one.
    template <class Enum>
    std::optional<Enum> maybe(Enum last) {
        const std::string_view next = rest_.substr(0, rest_.find(' '));
        for (int k = 0; k <= static_cast<int>(last); k++) {
            if (name(static_cast<Enum>(k)) != next) continue;
            word();
            return static_cast<Enum>(k);
        }
        return std::nullopt;
    }

    template <class Enum>
    Enum one_of(Enum last) {
        if (const std::optional<Enum> found = maybe(last)) return *found;
        fail();
    }

    [[noreturn]] void fail() const {
        throw std::invalid_argument(fmt::format("not a line of IR: {}", line_));
    }

private:
    uint64_t to_integer(std::string_view digits, int base) const {
        uint64_t value = 0;
        const char* end = digits.data() + digits.size();
        if (digits.empty() || std::from_chars(digits.data(), end, value, base).ptr != end) fail();
        return value;
    }

    std::string_view line_;
    std::string_view rest_;
};

Inst parse_inst(Words& words) {
    Inst inst;
    words.number();
    inst.type = words.maybe(Type::F64).value_or(Type::None);
    inst.op = words.one_of(Op::Result);
    if (words.take("#")) inst.index = words.number();
    while (words.take("%")) inst.args.push_back(words.number());
    if (words.take("rel=")) {
        const std::string_view letters = words.word();
        if (letters.size() != kAxes) words.fail();
        for (int axis = 0; axis < kAxes; axis++) {
            inst.relative[axis] = static_cast<int8_t>(kAxisLetters.find(letters[axis]) - 1);
        }
    }
    if (words.take("float=")) inst.from_float = words.number();
    if (words.take("@")) inst.line = words.number();
    if (words.take("bits=")) inst.bits = words.number(16);
    return inst;
}

void parse_line(Words& words, Kernel& kernel) {
    const auto number = [&] { return static_cast<uint32_t>(words.number()); };
    if (words.take("%")) {
        kernel.code.push_back(parse_inst(words));
    } else if (words.take("kernel ")) {
        kernel = {.name = words.text(), .file = words.text(), .line = number()};
        if (words.take("words ")) kernel.constant_words = number();
        if (words.take("group ")) kernel.group_size = number();
    } else if (words.take("param ")) {
        Param param{words.text(), words.one_of(ParamKind::Kept), {}, number(), number(), number()};
        while (!words.empty()) param.components.push_back(words.one_of(Scalar::F64));
        kernel.params.push_back(std::move(param));
    } else if (words.take("slot ")) {
        kernel.slots.push_back({number(), number(), words.word() == "written"});
    } else if (words.take("local ")) {
        kernel.locals.push_back({words.one_of(Type::F64), number(), words.word() == "shared"});
    } else if (words.take("member ")) {
        Member& member = kernel.members.emplace_back(Member{words.number(16), {}});
        while (!words.empty()) member.wires.push_back(number());
    } else if (words.word() == "guards") {
        Guards& guards = kernel.guards.emplace();
        while (words.take("whole=")) guards.whole.push_back(number());
        while (words.take("one=")) guards.one.push_back(number());
    } else {
        words.fail();
    }
    if (!words.empty()) words.fail();
}

}  // namespace

std::string print(const Kernel& kernel) {
    std::string text =
        fmt::format("kernel {} {} {} words {} group {}\n", escape(kernel.name), escape(kernel.file),
                    kernel.line, kernel.constant_words, kernel.group_size);
    const auto out = std::back_inserter(text);
    for (const Param& param : kernel.params) {
        fmt::format_to(out, "  param {} {} {} {} {}", escape(param.name), name(param.kind),
                       param.rank, param.source, param.first_word);
        for (const Scalar scalar : param.components) fmt::format_to(out, " {}", name(scalar));
        text += '\n';
    }
    for (const Slot& slot : kernel.slots) {
        fmt::format_to(out, "  slot {} {} {}\n", slot.param, slot.component,
                       slot.written ? "written" : "read");
    }
    for (const Local& local : kernel.locals) {
        fmt::format_to(out, "  local {} {} {}\n", name(local.type), local.length,
                       local.shared ? "shared" : "private");
    }
    if (kernel.guards) {
        text += "  guards";
        for (const uint32_t word : kernel.guards->whole) fmt::format_to(out, " whole={}", word);
        for (const uint32_t word : kernel.guards->one) fmt::format_to(out, " one={}", word);
        text += '\n';
    }
    for (const Member& member : kernel.members) {
        fmt::format_to(out, "  member {:x}", member.fingerprint);
        for (const uint32_t wire : member.wires) fmt::format_to(out, " {}", wire);
        text += '\n';
    }
    int depth = 1;
    for (Value value = 0; value < kernel.code.size(); value++) {
        const Op op = kernel.code[value].op;
        if (op == Op::Else || op == Op::EndIf || op == Op::EndLoop) depth--;
        print_inst(kernel, value, std::clamp(depth, 1, 16), text);
        if (op == Op::If || op == Op::Else || op == Op::Loop) depth++;
    }
    return text;
}

std::vector<Kernel> parse(std::string_view text) {
    std::vector<Kernel> kernels;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        Words words(line);
        if (words.empty()) continue;
        if (line.starts_with("kernel ")) kernels.emplace_back();
        if (kernels.empty()) words.fail();
        parse_line(words, kernels.back());
    }
    return kernels;
}

}  // namespace freshet::ir
