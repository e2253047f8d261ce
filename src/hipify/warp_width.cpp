// Code that takes a warp to have 32 lanes. Most AMD compute GPUs have 64.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "hipify/rewriter.h"

namespace freshet::hipify {
namespace {

bool is_number(std::string_view text, Texts values) {
    return is_one_of(text.substr(0, text.find_first_of("uUlL")), values);
}

/// WARP_SIZE, kWarpSize, threads_per_warp; but not num_warps or WARPS_PER_BLOCK.
bool names_warp_width(std::string_view name) {
    std::string letters;
    for (const char c : name) {
        if (c != '_') letters += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    }
    return letters == "warp" || letters == "kwarp" ||
           contains_any(letters,
                        {"warpsize", "warpsz", "warpwidth", "warpthreads", "threadsperwarp",
                         "threadsinwarp", "warplanes", "lanesperwarp", "warplen"});
}

class WarpChecker {
public:
    explicit WarpChecker(Rewriter& rewriter) : rewriter_(rewriter), code_(rewriter.code) {}

    void check() {
        const auto is_wanted = [](const Mark& mark) {
            return mark.role == Role::LaneCount || mark.role == Role::ThreadIndex ||
                   mark.role == Role::WarpCall;
        };
        code_.for_each_mark(is_wanted, [&](const Mark& mark) {
            if (mark.role == Role::LaneCount) {
                check_number(mark);
            } else if (mark.role == Role::ThreadIndex) {
                remember_index(mark);
            } else if (code_[mark.token + 1].is('(')) {
                check_call(mark);
            }
        });
    }

private:
    /// Notes `tid` in `int tid = blockIdx.x * blockDim.x + threadIdx.x`, up to the end of its
    /// block.
    void remember_index(const Mark& mark) {
        const Index limit = mark.token - std::min(mark.token - mark.statement, Index{24});
        for (Index at = mark.token - 1; at > limit; --at) {
            if (code_[at].is('[') || code_[at].is(',')) return;
            if (code_[at].is('=')) {
                if (!code_.is_word(at - 1)) return;
                index_until_[code_.text(at - 1)] = code_.end_of(code_.braces_around(mark.group));
                return;
            }
        }
    }

    bool is_index_word(Index at) const {
        if (is_one_of(code_.text(at), {"threadIdx", "blockDim", "thread_rank"})) return true;
        const auto found = index_until_.find(code_.text(at));
        return found != index_until_.end() && at < found->second && !code_[at - 1].is('.');
    }

    /// The first token of the thread index that ends at `last`, or 0 if it is something else.
    Index thread_index_start(Index last) const {
        if (!code_[last].is(')')) {
            const Index first = code_[last - 1].is('.') ? last - 2 : last;
            return code_.is_word(first) && is_index_word(first) ? first : 0;
        }
        const Index open = code_.partner(last);
        if (open == 0 || last - open > 24) return 0;
        if (code_.is_word(open - 1) && !is_leading_keyword(code_.text(open - 1))) {
            return is_index_word(open - 1) ? open - 1 : 0;
        }
        if (code_.find({open, last}, {"["}) != 0) return 0;
        for (Index at = open + 1; at < last; ++at) {
            if (code_.is_word(at) && is_index_word(at)) return open;
        }
        return 0;
    }

    void check_number(const Mark& mark) {
        const Index at = mark.token;
        const std::string_view number = code_.text(at);
        const std::string_view sign = code_.text(code_.before(at));
        const bool is_width = is_number(number, {"32"});
        if ((is_width && (sign == "%" || sign == "/")) ||
            (sign == ">>" && is_number(number, {"5"})) ||
            (sign == "&" && is_number(number, {"31", "0x1f", "0x1F"}))) {
            if (const Index first = thread_index_start(at - 2)) {
                warn({first, at + 1}, fmt::format("{} {}", sign, number), "use warpSize");
            }
        } else if (is_width && sign == "(" && code_[at - 2].is('&') && code_[at + 1].is('-')) {
            if (const Index first = thread_index_start(at - 3))
                warn({first, at + 4}, "& (32 - 1)", "use warpSize");
        } else if (sign == "=" && (is_width ? code_[at + 1].is('/') : is_number(number, {"16"}))) {
            check_shuffle_loop(mark);
        } else if (is_width) {
            check_width_constant(at);
        }
    }

    /// `#define WARP_SIZE 32` or `constexpr int kWarpSize = 32;`
    void check_width_constant(Index at) {
        const Index name = at - (code_[at - 1].is('=') || code_[at - 1].is('(') ? 2 : 1);
        const bool alone = is_one_of(code_.text(code_.after(at)), {"", ";", ")", ",", ">"});
        if (alone && code_.is_word(name) && names_warp_width(code_.text(name))) {
            warn({name, at + 1}, code_.text(name),
                 "use warpSize on the device and hipDeviceProp_t::warpSize on the host");
        }
    }

    /// `for (int step = 16; ...)` around a shuffle that is not limited to a width of its own.
    void check_shuffle_loop(const Mark& mark) {
        const Group& header = code_.group(mark.group);
        if (!code_.is(header.open - 1, "for") || header.close == 0) return;
        const Index body = header.close + 1;
        const Index end =
            code_[body].is('{') ? code_.partner(body) : code_.find({body, code_.end()}, {";"});
        for (const Mark& inner : code_.marks_in({header.open, end})) {
            if (inner.name == nullptr || !inner.name->cuda.starts_with("__shfl")) continue;
            const auto arguments = code_.call_at(inner.token);
            const std::size_t plain = inner.name->cuda.ends_with("_sync") ? 3 : 2;
            if (arguments && arguments->size() > plain) continue;
            return warn({mark.token - 2, mark.token + 1}, "shuffle loop from 16",
                        "start it at warpSize / 2");
        }
    }

    void check_call(const Mark& mark) {
        const std::string_view name = mark.name->cuda;
        if (name == "__syncwarp") {
            return rewriter_.warn(Concern::MissingName, mark.token,
                                  "'__syncwarp' is not in HIP 6.4; AMD's lanes run in step, so a "
                                  "__threadfence_block() can take its place");
        }
        if (name.ends_with("_sync") || name == "__activemask") {
            rewriter_.warn(
                Concern::WarpWidth, mark.token,
                fmt::format("'{}' {} a 64-bit mask on AMD, where a warp may have 64 lanes; widen "
                            "the mask, and compile with -DHIP_ENABLE_WARP_SYNC_BUILTINS",
                            name, name == "__activemask" ? "gives" : "needs"));
        }
        if (contains_any(name, {"ballot", "activemask", "match_any"}) && is_narrowed(mark)) {
            rewriter_.warn(Concern::WarpWidth, mark.token,
                           fmt::format("the result of '{}' is kept in 32 bits, which loses half of "
                                       "64 lanes; use unsigned long long, __popcll and __ffsll",
                                       name));
        }
    }

    bool is_narrowed(const Mark& mark) const {
        const Index open = code_.group(mark.group).open;
        if (code_[open].is('(') &&
            is_one_of(code_.text(open - 1), {"__popc", "__ffs", "__clz", "__brev"})) {
            return true;
        }
        const Span before{mark.statement, mark.token};
        return code_[mark.token - 1].is('=') && code_.find(before, {"long", "auto"}) == 0 &&
               code_.find(before, {"unsigned", "int", "uint", "uint32_t", "int32_t"}) != 0;
    }

    void warn(Span span, std::string_view subject, std::string_view advice) {
        rewriter_.warn(
            Concern::WarpWidth, span, subject,
            fmt::format("'{}' takes a warp to have 32 lanes, but AMD GPUs may have 64; {}", subject,
                        advice));
    }

    Rewriter& rewriter_;
    const Outline& code_;
    std::unordered_map<std::string_view, Index, NameHash> index_until_;
};

}  // namespace

void check_warp_width(Rewriter& rewriter) { WarpChecker(rewriter).check(); }

}  // namespace freshet::hipify
