"""The name table as the translator reads it, and the docs page made from it."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
TABLE = ROOT / "src/hipify/names.inc"
PAGE = ROOT / "docs/hipify-names.md"

TITLES = {"runtime": "Runtime", "driver": "Driver", "device": "Device code", "complex": "Complex",
          "half": "Half, bfloat16 and fp8", "blas": "BLAS", "sparse": "SPARSE", "solver": "SOLVER",
          "rand": "RAND", "fft": "FFT", "rtc": "RTC", "cub": "CUB", "thrust": "Thrust",
          "nccl": "NCCL", "dnn": "cuDNN", "nvtx": "NVTX", "other": "Other libraries"}

PREAMBLE = """\
// Written by tools/hipify/generate.py: change its inputs, not this file.
// "@FAMILY KIND" opens a section. A row is a CUDA name, its HIP twin ("-" if it has none, "+" for
// a header that hip_runtime.h replaces), and notes, which names.h explains.
R"table(
"""

INTRODUCTION = """\
# CUDA names and their HIP twins

What [`freshet hipify`](hipify.md) renames, and what it warns about because HIP 6.4 has no twin.
`tools/hipify/generate.py` writes this page and the translator's table from the headers of
CUDA 11.8, 12.9 and 13.0 and of HIP 6.4, with hipBLASLt 7.1 and RCCL 2.13.
"""


class Row(NamedTuple):
    family: str
    kind: str  # header, function, type, enumerator, macro or guard
    cuda: str
    hip: str
    notes: tuple[str, ...] = ()


def ordered(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (list(TITLES).index(row.family), row.kind, row.cuda))


def write_table(rows: list[Row]) -> None:
    lines = []
    for (family, kind), section in groupby(ordered(rows), lambda row: row[:2]):
        lines += [f"@{family} {kind}", *(" ".join([r.cuda, r.hip, *r.notes]) for r in section)]
    TABLE.write_text(PREAMBLE + "\n".join(lines) + '\n)table"\n')


def read_table() -> Iterator[Row]:
    family = kind = ""
    for line in TABLE.read_text().removeprefix(PREAMBLE).splitlines()[:-1]:
        if line.startswith("@"):
            family, kind = line[1:].split()
        else:
            cuda, hip, *notes = line.split()
            yield Row(family, kind, cuda, hip, tuple(notes))


def summary(title: str, rows: list[Row]) -> str:
    names = [row for row in rows if row.kind != "header"]
    lacking = sum(row.hip == "-" for row in names)
    same = sum(row.hip == row.cuda for row in names)
    return f"| {title} | {len(names) - lacking - same} | {same} | {lacking} |"


def section_text(title: str, rows: list[Row]) -> Iterator[str]:
    yield f"\n## {title}"
    if renamed := [row for row in rows if row.hip not in ("-", row.cuda)]:
        yield "\n| CUDA | HIP |\n|---|---|"
        for row in renamed:
            yield f"| {row.cuda} | {'not needed' if row.hip == '+' else row.hip} |".replace(
                "__", r"\_\_")
    for label, names in (("The same in HIP", [r.cuda for r in rows if r.hip == r.cuda]),
                         ("No twin", [r.cuda for r in rows if r.hip == "-"])):
        if names:
            yield f"\n<details><summary>{label}</summary>\n\n```"
            yield from (" ".join(names[at:at + 3]) for at in range(0, len(names), 3))
            yield "```\n</details>"


def write_page(rows: list[Row]) -> None:
    families = {TITLES[family]: list(group)
                for family, group in groupby(ordered(rows), lambda row: row.family)}
    lines = [INTRODUCTION, "| Family | Renamed | The same in HIP | No twin |\n|---|---|---|---|",
             *(summary(title, group) for title, group in families.items()), summary("All", rows)]
    for title, group in families.items():
        lines += section_text(title, group)
    PAGE.write_text("\n".join(lines) + "\n")
