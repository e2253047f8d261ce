// CUDA to HIP, for one file's text.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "hipify/findings.h"
#include "hipify/names.h"
#include "hipify/outline.h"
#include "hipify/own_names.h"
#include "syntax/edits.h"

namespace freshet::hipify {

struct Include {
    std::string path;
    bool quoted = false;
};

/// What the translator is told about a file, beyond its text.
struct Setting {
    /// Only the extension matters: nvcc includes the runtime in a .cu file, and C has other casts.
    std::string_view file_name = "input.cu";
    bool launch_as_call = false;  // Write launches as hipLaunchKernelGGL.
    /// What the program declares in the headers that this file includes.
    std::vector<OwnName> imported;
    /// Whether `#include "path"` finds a header of the program. Unset means never.
    std::function<bool(std::string_view path)> has_own_header;
};

struct Uses {
    std::size_t converted = 0;
    std::size_t left = 0;
};

struct Translation {
    std::optional<Flaw> flaw;  // If set, nothing else is.
    syntax::Edits edits;
    std::vector<Finding> findings;  // By offset.
    /// How often each toolkit name or header occurs as the toolkit's.
    std::unordered_map<const Name*, Uses> uses;

    std::vector<Include> includes;  // Those that are not of the toolkit.
    Families included_families;
    std::vector<OwnName> exported;
    std::unordered_set<const Name*> own_names;  // Those taken for the program's own somewhere.
};

/// Works on tokens and brackets, so sees every macro and #if branch and needs no headers. Bytes
/// that no rule concerns stay as they are, and translating the result changes nothing. Takes time
/// linear in the size of `source`.
Translation translate(std::string_view source, const NameTable& names, const Setting& setting = {});

}  // namespace freshet::hipify
