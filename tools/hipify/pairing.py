"""Finds the HIP twin of each CUDA name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from declarations import Declaration, Declarations, Parameter, Signature

PREFIXES = [("make_cuda", "make_hip"), ("make_cu", "make_hip"), ("CUDART_", "HIP_"),
            ("CUDART_", "HIPRT_"), ("cuda", "hip"), ("CUDA_", "HIP_"), ("CUB_", "HIPCUB_"),
            ("Cub", "Hipcub"), ("cub::", "hipcub::"),
            ("cu", "hip"), ("CU_", "HIP_"), ("CU", "HIP"), ("nvrtc", "hiprtc"),
            ("NVRTC", "HIPRTC"), ("__nv_", "__hip_"), ("__NV_", "__HIP_")]


@dataclass
class Pair:
    cuda: Declaration
    hip: Declaration | None
    notes: list[str] = field(default_factory=list)


def loosely(name: str) -> str:
    """A name without its case, underscores, and version or type suffix."""
    return re.sub(r"(_?[vV]\d|_t|_st|_enum|_union)+$|(?<=[^\W_])_+", "", name).lower()


def type_name(parameter: Parameter) -> str:
    return loosely(re.sub(r"\b(const|struct|enum)\b|\W", "", parameter.spelling))


def read_irregulars(path: Path) -> list[tuple[re.Pattern[str], str]]:
    rows = [line.split("#")[0].split() for line in path.read_text().splitlines()]
    return [(re.compile(row[0]), row[1]) for row in rows if row]


def same_kind(cuda: Declaration, hip: Declaration) -> bool:
    if cuda.is_tag and not cuda.is_typedef and hip.is_pointer:
        return False
    constants = {"enumerator", "macro", "guard"}
    return cuda.kind == hip.kind or "macro" in (cuda.kind, hip.kind) and (
        {cuda.kind, hip.kind} <= constants or cuda.name[2:] in hip.name)


class Matcher:
    def __init__(self, hip: Declarations, irregulars: list[tuple[re.Pattern[str], str]]) -> None:
        self.hip = hip
        self.irregulars = irregulars
        self.loose: dict[str, list[Declaration]] = defaultdict(list)
        for declaration in sorted(hip.values(), key=lambda d: (not d.is_typedef, len(d.name))):
            self.loose[loosely(declaration.name)].append(declaration)
        self.types: dict[str, set[str]] = defaultdict(set)  # CUDA type -> its twins, loosely.

    def spellings(self, name: str) -> Iterator[str]:
        """What a name may be called in HIP, the likeliest first."""
        if name.startswith(("nccl", "NCCL")) or not name.startswith(tuple(dict(PREFIXES))):
            yield name
        for stem in dict.fromkeys([re.sub(r"_v\d(?=$|_64)", "", name), name]):
            for old, new in PREFIXES:
                if stem.startswith(old):
                    yield new + stem[len(old):]
            if match := re.fullmatch(r"cu([A-Z]\w+)", stem):
                yield from (f"hipDrv{match[1]}", f"hipModule{match[1]}", f"hip{match[1]}WithFlags")

    def candidates(self, cuda: Declaration) -> list[Declaration]:
        stem = re.sub(r"_v\d$", "", cuda.name)
        for pattern, template in self.irregulars:
            if match := pattern.fullmatch(cuda.name) or pattern.fullmatch(stem):
                if template == "-":
                    return []
                name = match.expand(template)
                if found := ([self.hip[name]] if name in self.hip else self.loose[loosely(name)]):
                    return found[:1]
        names = list(self.spellings(cuda.name))
        found = [self.hip[name] for name in names if name in self.hip]
        if not cuda.name.startswith(("cub::", "__")):
            similar = [hip for name in names for hip in self.loose[loosely(name)]]
            found += sorted(similar, key=lambda hip: hip.is_typedef != cuda.is_typedef)
        return [hip for hip in found if same_kind(cuda, hip) or hip.name == cuda.name]

    def fits(self, cuda: Parameter, hip: Parameter) -> bool:
        """Whether a translated argument of the one type can be passed as the other."""
        if "type-parameter" in cuda.base + hip.base or (hip.base, hip.pointers) == ("void", 1):
            return True
        if "CUdeviceptr" in cuda.spelling:
            return hip.base == "void"
        if type_name(hip) in self.types.get(type_name(cuda), ()):
            return True
        known = self.types.get(loosely(cuda.base), set())
        return cuda.pointers == hip.pointers and (
            cuda.base == hip.base or loosely(hip.base) in known or not known and cuda.base != "int"
            or hip.base.startswith("HIP_vector_type") or (hip.base, hip.pointers) == ("int", 0))

    def accepts(self, hip: Signature, cuda: Signature) -> bool:
        return hip.required <= len(cuda.parameters) <= len(hip.parameters) and all(
            map(self.fits, cuda.parameters, hip.parameters))

    def pair_function(self, cuda: Declaration) -> Pair:
        """Takes the first candidate with the same parameters. Failing that, the first of all,
        noting how its parameters differ."""
        candidates = self.candidates(cuda)
        comparable = cuda.signatures and all(hip.signatures for hip in candidates)
        if not candidates or not comparable or cuda.name.startswith("__"):
            return Pair(cuda, candidates[0] if candidates else None)
        for hip in candidates:
            for ours in cuda.signatures:
                for theirs in hip.signatures:
                    if self.accepts(theirs, ours):
                        return Pair(cuda, hip, count_note(cuda, hip) + cast_notes(ours, theirs))
        return Pair(cuda, candidates[0], count_note(cuda, candidates[0]) or ["differs"])

    def pair_other(self, cuda: Declaration) -> Pair:
        hip = next(iter(self.candidates(cuda)), None)
        if hip and cuda.kind == "type":
            self.types[loosely(cuda.name)] |= {loosely(hip.name), loosely(hip.underlying)}
            self.types[loosely(cuda.underlying)] |= self.types[loosely(cuda.name)]
            if hip.fields and 2 * len(cuda.fields - hip.fields) > len(cuda.fields) > 2:
                return Pair(cuda, hip, ["differs"])
        return Pair(cuda, hip)

    def pair_all(self, names: list[Declaration]) -> list[Pair]:
        # Types go first: comparing parameters needs their twins.
        others = [self.pair_other(cuda) for cuda in names if cuda.kind != "function"]
        for builtin in ("int", "void", "float", "double", "function", ""):
            self.types.pop(builtin, None)
        return others + [self.pair_function(cuda) for cuda in names if cuda.kind == "function"]


def argument_counts(function: Declaration) -> set[int]:
    return {count for signature in function.signatures
            for count in range(signature.required, len(signature.parameters) + 1)}


def count_note(cuda: Declaration, hip: Declaration) -> list[str]:
    """The argument counts that HIP takes, if some release of CUDA takes another."""
    counts = argument_counts(hip)
    return [] if argument_counts(cuda) <= counts else [f"takes={min(counts)}-{max(counts)}"]


def cast_notes(cuda: Signature, hip: Signature) -> list[str]:
    """Where HIP wants a plain pointer for a CUdeviceptr, which on NVIDIA is an integer."""
    return [f"cast={position}{'*' * theirs.pointers}"
            for position, (ours, theirs) in enumerate(
                zip(cuda.parameters, hip.parameters, strict=False))
            if "CUdeviceptr" in ours.spelling and "void" in theirs.spelling]
