#include "brook/scope.h"

namespace freshet::brook {

void Scope::close() {
    for (; declared_.size() > marks_.back(); declared_.pop_back())
        entries_[declared_.back()].pop_back();
    marks_.pop_back();
}

void Scope::declare(std::string_view name, Symbol symbol) {
    entries_[name].push_back({std::move(symbol), depth()});
    declared_.push_back(name);
}

const Symbol* Scope::find(std::string_view name) const {
    const auto found = entries_.find(name);
    if (found == entries_.end() || found->second.empty()) return nullptr;
    return &found->second.back().symbol;
}

bool Scope::is_in_innermost(std::string_view name) const {
    return find(name) && entries_.at(name).back().depth == depth();
}

}  // namespace freshet::brook
