#include "host/sequences.h"

#include <algorithm>
#include <utility>

namespace freshet::host {
namespace {

class SequenceFinder {
public:
    explicit SequenceFinder(const Reading& reading) : reading_(reading) {}

    Sequences find() {
        auto next_kernel = reading_.kernels().begin();
        for (const Word* word = reading_.text().begin(); !word->is_end();) {
            if (next_kernel != reading_.kernels().end() && word >= next_kernel->begin) {
                word = std::max(word, next_kernel++->end);
            } else {
                word = word->in_system_header ? word + 1 : visit(word);
            }
        }
        end_run();
        return std::move(found_);
    }

private:
    /// Gives the next word to visit.
    const Word* visit(const Word* word) {
        if (word->is("{") || word->is("}")) {
            end_run();
            blocks_.resize(word->is("{") ? blocks_.size() + 1
                                         : std::max<size_t>(blocks_.size() - 1, 1));
            if (blocks_.size() == 1) local_.clear();
        } else if (word->is_name() && !is_any_of(word[-1], ". ->")) {
            const FoundKernel* kernel = reading_.definition_of(word->text);
            if (kernel != nullptr && word[1].is("(")) return visit_call(*kernel->declaration, word);
            visit_name(word);
        }
        return word + 1;
    }

    void visit_name(const Word* word) {
        const bool follows_type = word[-1].is(">") || word[-1].is("stream");
        const bool is_declared = word[1].is("<") ? !word[2].is(">") : follows_type;
        if (is_declared && !is_any_of(word[-1], "( ; && ||")) {
            if (blocks_.size() > 1) local_.try_emplace(word->text, count_++);
            return;
        }
        const uint32_t number = number_of(word->text);
        if (exposes(word, number)) found_.exposed.insert(number);
        if (in_run_.contains(number)) end_run();
    }

    /// Copying to a stream needs nothing of it. Copying from it is probably rare, unless that is a
    /// statement of a block whose calls use it.
    bool exposes(const Word* word, uint32_t number) const {
        const bool is_argument = word[-1].is("(") && word[-2].is_name();
        if (!is_argument && !word[1].is(".")) return true;
        const Word& action = is_argument ? word[-2] : word[2];
        if (is_any_of(action, "streamRead read")) return false;
        if (!is_any_of(action, "streamWrite streamPrint write")) return true;
        return is_any_of(is_argument ? word[-3] : word[-1], "; { }") &&
               blocks_.back().contains(number);
    }

    const Word* visit_call(const brook::KernelDeclaration& kernel, const Word* name) {
        const std::vector<WordRange> arguments = split_arguments(name + 1);
        const bool is_statement = is_any_of(name[-1], "; { }");
        if (!is_statement) end_run();
        if (arguments.size() != kernel.parameters.size()) return name + 1;
        WrittenCall& call = run_.emplace_back(WrittenCall{&kernel, {}});
        for (const auto& [begin, end] : arguments) {
            const bool is_stream =
                kernel.parameters[call.arguments.size()].kind != ir::ParamKind::Constant;
            const uint32_t number = number_of(join_words(begin, end));
            call.arguments.push_back(number);
            if (is_stream) in_run_.insert(number);
            if (is_stream) blocks_.back().insert(number);
            for (const Word* word = begin; end != begin + 1 && word != end; word++)
                found_.exposed.insert({number, number_of(word->text)});
        }
        if (!is_statement) end_run();
        return after_brackets(name + 1);
    }

    uint32_t number_of(std::string_view text) {
        if (const auto found = local_.find(text); found != local_.end()) return found->second;
        return global_.try_emplace(std::string(text), count_++).first->second;
    }

    void end_run() {
        if (!run_.empty()) found_.runs.push_back(std::exchange(run_, {}));
        in_run_.clear();
    }

    const Reading& reading_;
    Sequences found_;
    std::vector<WrittenCall> run_;
    std::set<uint32_t> in_run_;
    std::vector<std::set<uint32_t>> blocks_{1};  // the streams of the calls in each open one
    uint32_t count_ = 0;
    std::map<std::string_view, uint32_t> local_;  // declared within the outermost braces
    std::map<std::string, uint32_t> global_;
};

}  // namespace

Sequences find_sequences(const Reading& reading) { return SequenceFinder(reading).find(); }

}  // namespace freshet::host
