// The kernel language: from preprocessed Brook text to checked signatures and IR.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/ir.h"

namespace freshet::syntax {
class Diagnostics;
}

namespace freshet::brook {

/// The scalar that a built-in element type is made of.
enum class Base : uint8_t {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Float,
    Double,
    Fixed,
    ShortFixed
};

struct Record;

/// A scalar, a vector or a struct.
struct ElementType {
    Base base = Base::Float;
    int width = 1;
    std::shared_ptr<const Record> record;  ///< If set, the others mean nothing.
};

struct Record {
    struct Field {
        std::string name;
        ElementType type;
        uint32_t length = 0;            ///< An array's elements in all; 0 for a plain field.
        std::vector<uint32_t> extents;  ///< An array's sizes as declared.
    };
    std::string name;  ///< As C++ code can spell it.
    std::vector<Field> fields;
    std::vector<Base> components;  ///< Every scalar, in declaration order.
    uint32_t depth = 1;            ///< Of the structs within structs.
};

struct Parameter {
    std::string name;
    ir::ParamKind kind = ir::ParamKind::Constant;
    ElementType type;
    std::string type_name;  ///< As C++ code can spell it.
    /// A gather's sizes in declaration order, if all are given as constants; else empty.
    std::vector<int64_t> sizes;
};

/// One prototype or definition of a kernel.
struct KernelDeclaration {
    std::string name;
    std::vector<Parameter> parameters;
    bool is_reduction = false;
    bool is_definition = false;
    bool returns_value = false;
    /// Where its first and last tokens are, by the line markers.
    std::string file;
    uint32_t first_line = 0;
    uint32_t last_line = 0;
    /// Not yet optimised, and only for a definition that the host can call.
    std::optional<ir::Kernel> ir;
};

/// A name that host code may use as a stream's element type.
struct TypeName {
    std::string name;
    ElementType type;
};

struct Module {
    std::vector<KernelDeclaration> kernels;  ///< In the order of the text.
    std::vector<TypeName> types;             ///< Typedefs and structs made of element types.
};

/// Finds the kernels and element typedefs in the output of the C preprocessor, and skips all other
/// host code. Errors go to `diagnostics`, placed in the original files by the line markers; after
/// any, the result is incomplete.
Module compile_module(std::string_view preprocessed, syntax::Diagnostics& diagnostics);

}  // namespace freshet::brook
