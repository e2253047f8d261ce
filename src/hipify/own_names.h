// Which uses of a toolkit name are really the program's own: a variable called cudaError, a
// method called cudaFree, a struct cuComplex in a program that never includes cuComplex.h.
#pragma once

#include <bitset>
#include <string>
#include <tuple>
#include <vector>

#include "hipify/outline.h"

namespace freshet::hipify {

/// A declaration that other files can see.
struct OwnName {
    enum class Reach : std::uint8_t {
        Global,
        Member,  // Of the class, namespace or scoped enum `owner`.
        Listed,  // A macro's whole argument, as in DECLARE(cuInit): it may become a member.
    };

    const Name* name = nullptr;
    Reach reach = Reach::Global;
    bool is_variable = false;
    std::string owner;

    bool operator<(const OwnName& other) const {
        return std::tie(name, reach, is_variable, owner) <
               std::tie(other.name, other.reach, other.is_variable, other.owner);
    }
};

/// A set of families, such as those whose headers a file includes.
class Families {
public:
    void add(Family family) { members_.set(static_cast<std::size_t>(family)); }
    void add(Families others) { members_ |= others.members_; }
    bool has(Family family) const { return members_.test(static_cast<std::size_t>(family)); }

private:
    std::bitset<32> members_;
};

struct Ownership {
    std::vector<bool> is_own;       // For each mark.
    std::vector<OwnName> exported;  // Sorted, without repeats.
};

/// `visible` has the families that the toolkit declares in this file, and `imported` what its
/// headers declare. A declaration that restates or overloads the toolkit's, or stands in for it
/// under an #if, is not the program's own: it is renamed along with its uses.
Ownership find_own_names(const Outline& outline, Families visible,
                         const std::vector<OwnName>& imported);

}  // namespace freshet::hipify
