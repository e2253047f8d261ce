"""What the CUDA and HIP headers declare, read with libclang."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from clang import cindex  # type: ignore[import-not-found, import-untyped, unused-ignore]

Cursor = cindex.CursorKind
TAGS = (Cursor.STRUCT_DECL, Cursor.UNION_DECL, Cursor.CLASS_DECL, Cursor.ENUM_DECL)
CONTAINERS = (Cursor.LINKAGE_SPEC, Cursor.UNEXPOSED_DECL)


class Parameter(NamedTuple):
    """A parameter's type with typedefs resolved, down to what decides whether a call compiles."""

    base: str  # A struct or enum name, "void", "int" for any integer, "float", "function", ...
    pointers: int
    spelling: str


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    required: int  # How many have no default.


@dataclass
class Declaration:
    name: str
    kind: str  # function, type, enumerator, macro or guard
    header: str
    signatures: list[Signature] = field(default_factory=list)
    value: int | None = None
    alias: str = ""  # The name that a macro stands for.
    underlying: str = ""  # The struct or enum that a typedef leads to.
    is_pointer: bool = False
    is_tag: bool = False
    is_typedef: bool = False
    fields: frozenset[str] = frozenset()
    deprecated: bool = False


Declarations = dict[str, Declaration]


def parameter(cursor: cindex.Cursor) -> Parameter:
    canonical = cursor.type.get_canonical().spelling
    base = re.sub(r"\b(const|volatile|struct|enum|union|__restrict)\b|\[\d*\]|[*&]", "", canonical)
    if "(*" in canonical:
        return Parameter("function", 0, cursor.type.spelling)
    if re.search(r"\b(int|long|short|char|bool)\b", base):
        base = "int"
    return Parameter(base.strip(), canonical.count("*") + canonical.count("["),
                     cursor.type.spelling)


def signature(function: cindex.Cursor) -> Signature:
    cursors = [child for child in function.get_children() if child.kind == Cursor.PARM_DECL]
    optional = sum(any(part.kind.is_expression() for part in cursor.get_children())
                   and "[" not in cursor.type.spelling for cursor in cursors)
    return Signature(tuple(map(parameter, cursors)), len(cursors) - optional)


def file_scope(parent: cindex.Cursor, namespace: str = "") -> Iterator[tuple[str, cindex.Cursor]]:
    """Each declaration outside classes and functions, with its qualified name."""
    for cursor in parent.get_children():
        if cursor.kind in CONTAINERS:
            yield from file_scope(cursor, namespace)
        elif cursor.kind == Cursor.NAMESPACE:
            inner = f"{cursor.spelling}::" if re.match(r"(?!THRUST_)\w", cursor.spelling) else ""
            yield from file_scope(cursor, namespace + inner)
        elif cursor.location.file and cursor.kind != Cursor.MACRO_INSTANTIATION:
            yield namespace + cursor.spelling, cursor
            if cursor.kind == Cursor.ENUM_DECL:
                yield from file_scope(cursor, namespace)


def first_words(cursor: cindex.Cursor, count: int) -> list[str]:
    return [token.spelling for token in islice(cursor.get_tokens(), count)]


def record(found: Declarations, name: str, cursor: cindex.Cursor) -> None:
    def entry(kind: str) -> Declaration:
        declaration = found.setdefault(name, Declaration(name, kind, cursor.location.file.name))
        if declaration.kind == "macro":
            declaration.kind = kind
        declaration.deprecated |= cursor.availability == cindex.AvailabilityKind.DEPRECATED
        return declaration

    if cursor.kind in (Cursor.FUNCTION_DECL, Cursor.FUNCTION_TEMPLATE):
        entry("function").signatures.append(signature(cursor))
    elif cursor.kind in (*TAGS, Cursor.CLASS_TEMPLATE, Cursor.TYPEDEF_DECL, Cursor.TYPE_ALIAS_DECL,
                         Cursor.TYPE_ALIAS_TEMPLATE_DECL):
        declaration = entry("type")
        declaration.is_tag |= cursor.kind in TAGS and first_words(cursor, 2)[1:] != ["{"]
        declaration.is_typedef |= cursor.kind == Cursor.TYPEDEF_DECL
        declaration.underlying = parameter(cursor).base
        declaration.is_pointer = parameter(cursor).pointers > 0
        members = cursor.type.get_canonical().get_fields()
        declaration.fields |= {member.spelling for member in members}
    elif cursor.kind == Cursor.ENUM_CONSTANT_DECL:
        entry("enumerator").value = cursor.enum_value
    elif cursor.kind in (Cursor.MACRO_DEFINITION, Cursor.VAR_DECL, Cursor.USING_DECLARATION):
        declaration = entry("macro")
        words = first_words(cursor, 12)
        # `#define f f_v2` or `#define f __CUDA_API_PTDS(f_v2)`
        if match := re.fullmatch(r"(?:__CUDA\w+\()?([A-Za-z_]\w+)\)?", " ".join(words[1:])
                                 .replace(" ( ", "(").replace(" )", ")")):
            declaration.alias = match[1]


def read_declarations(headers: list[str], options: list[str], compiler: str) -> Declarations:
    """Everything that including `headers` declares. A macro that only renames a function or type
    is described as that function or type."""
    resources = subprocess.check_output([compiler, "-print-resource-dir"], text=True).strip()
    text = "".join(f"#include <{header}>\n" for header in headers)
    unit = cindex.TranslationUnit.from_source(
        "all.cpp", ["-std=c++17", "-ferror-limit=0", "-resource-dir", resources, *options],
        [("all.cpp", text)],
        cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        | cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES)
    for problem in unit.diagnostics:
        if problem.severity == cindex.Diagnostic.Fatal:
            raise SystemExit(str(problem))
    found: Declarations = {}
    for name, cursor in file_scope(unit.cursor):
        if re.fullmatch(r"[\w:]+", name):
            record(found, name, cursor)
    for declaration in found.values():
        if (target := found.get(declaration.alias)) and target.kind in ("function", "type"):
            declaration.kind, declaration.signatures = target.kind, target.signatures
            declaration.is_tag, declaration.is_typedef = target.is_tag, target.is_typedef
            declaration.fields, declaration.deprecated = target.fields, target.deprecated
            declaration.underlying = target.underlying
    return found


def code_of(header: Path) -> str:
    """A header's text without its comments."""
    return re.sub(r"//[^\n]*|/\*.*?\*/", " ", header.read_text(errors="replace"), flags=re.DOTALL)
