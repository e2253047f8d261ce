#!/usr/bin/env python3
"""Derives the CUDA-to-HIP name table and its docs page from the headers of both, then proves it.

Needs clang 19, the Python package libclang, and the OpenGL and EGL headers."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from declarations import Declaration, Declarations
from pairing import Matcher, Pair, read_irregulars
from prove import prove
from table import Row, write_page, write_table
from toolkits import cuda_header_names, family_of, nvidia_typedefs, read_cuda, read_hip

HERE = Path(__file__).resolve().parent


def lines_of(name: str) -> list[list[str]]:
    return [line.split() for line in (HERE / name).read_text().splitlines() if line[0] != "#"]


def merge(releases: list[Declarations], hip: Declarations) -> Declarations:
    """Every name of any release, with each parameter list that it has had, the newest first."""
    names: Declarations = {}
    for release in releases:
        for name, declaration in release.items():
            if (newer := names.setdefault(name, declaration)) is not declaration:
                newer.signatures = newer.signatures + declaration.signatures
    for header, kind, *listed in lines_of("listed.txt"):
        for name in listed:
            names.setdefault(name, Declaration(name, kind, header))
    # hipSPARSE keeps what cuSPARSE had before release 11.
    for name, twin in hip.items():
        old = re.sub(r"^hip(?=sparse[A-Z])", "cu", re.sub(r"^HIP(?=SPARSE_)", "CU", name))
        if old != name and twin.kind != "macro":
            names.setdefault(old, Declaration(old, twin.kind, "cusparse.h"))
    return names


def notes_on(pair: Pair, current: Declarations, typedefs: set[str]) -> Iterator[str]:
    cuda, hip = pair.cuda, pair.hip
    yield from pair.notes
    if hip is None or hip.name == cuda.name:
        return
    is_current = cuda.name in current or re.sub(r"_v\d$", "", cuda.name) in current
    if not is_current and cuda.kind != "guard" and not cuda.header.startswith(("thrust", "cub/")):
        yield "removed"
    elif cuda.deprecated:
        yield "deprecated"
    if cuda.is_tag and hip.is_typedef and (not hip.is_tag or hip.name in typedefs):
        yield "untagged"
    if hip.name.startswith("hipblas"):
        if "_v2" in hip.alias:
            yield "needs=HIPBLAS_V2"
        elif any("hipblasHalf" in p.spelling for s in hip.signatures for p in s.parameters):
            yield "needs=HIPBLAS_USE_HIP_HALF"


def name_rows(releases: list[Declarations], hip: Declarations, typedefs: set[str]) -> Iterator[Row]:
    matcher = Matcher(hip, read_irregulars(HERE / "irregular.txt"))
    for pair in matcher.pair_all(list(merge(releases, hip).values())):
        family = family_of(pair.cuda.header)
        # Debian's RCCL is older than HIP 6.4's, so what it lacks proves nothing.
        if pair.hip or family != "nccl":
            yield Row(family, pair.cuda.kind, pair.cuda.name, pair.hip.name if pair.hip else "-",
                      tuple(notes_on(pair, releases[0], typedefs)))


def header_rows(includes: list[Path], hip_root: Path) -> Iterator[Row]:
    lines = lines_of("headers.txt")
    names = {line[0] for line in lines if len(line) == 1}.union(*map(cuda_header_names, includes))
    for name in names:
        twins = (match.expand(line[1]) for line in lines
                 if len(line) == 2 and (match := re.fullmatch(line[0], name)))
        twin = next((t for t in twins if t == "+" or (hip_root / "usr/include" / t).exists()), "-")
        yield Row(family_of(name), "header", name, twin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda", type=Path, nargs="+", required=True, metavar="INCLUDE",
                        help="the include folder of each CUDA release, the newest first")
    parser.add_argument("--hip", type=Path, required=True, help="from fetch_hip_headers.sh sid")
    parser.add_argument("--hip-nvidia", type=Path, required=True,
                        help="from fetch_hip_headers.sh trixie")
    parser.add_argument("--compiler", default="clang++-19")
    options = parser.parse_args()
    releases = [read_cuda(include, options.compiler) for include in options.cuda]
    hip = read_hip(options.hip, options.compiler)
    rows = [*name_rows(releases, hip, nvidia_typedefs(options.hip_nvidia)),
            *header_rows(options.cuda, options.hip)]
    write_table(rows)
    write_page(rows)
    prove(options.hip, options.compiler)


if __name__ == "__main__":
    main()
