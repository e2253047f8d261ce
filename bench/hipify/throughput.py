#!/usr/bin/env python3
"""Times `freshet hipify` as a whole process on one core, with all warnings on, and hipify-perl
beside it if that is given. The inputs are made from the CUDA programs in tests/hipify."""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2] / "tests/hipify"
SOURCES = {".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".hpp", ".inl"}
MEGABYTE = 10**6


def repeated(text: str, size: int) -> str:
    return text * (size // len(text) + 1)


def make_inputs(scratch: Path) -> Iterator[tuple[str, Path]]:
    sources = [path.read_text() for path in sorted(TESTS.rglob("*.cu"))]
    mixed = "".join(sources)
    one_line = re.sub(r"//.*|^#(.*\\\n)*.*", "", mixed, flags=re.MULTILINE).replace("\n", " ")
    for label, text in (("small file", max(sources, key=len)),
                        ("1 MB file", repeated(mixed, MEGABYTE)),
                        ("10 MB file", repeated(mixed, 10 * MEGABYTE)),
                        ("100 MB file", repeated(mixed, 100 * MEGABYTE)),
                        ("10 MB line", repeated(one_line, 10 * MEGABYTE))):
        (scratch / "input.cu").write_text(text)
        yield label, scratch / "input.cu"
    for number in range(1000):
        path = scratch / f"tree/{number // 20}/{number}.cu"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(repeated(sources[number % len(sources)], 20_000))
    yield "1000 files", scratch / "tree"


def best_seconds(command: Sequence[str | Path], runs: int) -> float:
    """Gives each run an output that does not exist yet."""
    times = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            subprocess.run([*command, "-o", f"{folder}/out"], check=True, stderr=subprocess.DEVNULL)
            times.append(time.perf_counter() - start)
    return min(times)


def show(label: str, size: int, seconds: float) -> None:
    print(f"{label:44} {size / MEGABYTE:8.3f} MB {1000 * seconds:9.1f} ms "
          f"{size / MEGABYTE / seconds:8.2f} MB/s", flush=True)


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*"))
               if file.is_file() and file.suffix in SOURCES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("freshet", type=Path)
    parser.add_argument("--perl", type=Path, help="the hipify-perl script")
    parser.add_argument("--also", type=Path, action="append", default=[], metavar="PATH",
                        help="a file or folder of your own to time as well")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        for label, path in chain(make_inputs(Path(folder)), ((p.name, p) for p in options.also)):
            size = size_of(path)
            show(label, size, best_seconds([options.freshet, "hipify", "-j1", path],
                                           20 if size < 2 * MEGABYTE else 3))
            if options.perl and size < 2 * MEGABYTE:
                flags = ["-quiet-warnings"] if size > MEGABYTE else []
                show(" ".join(["  hipify-perl", *flags]), size,
                     best_seconds(["perl", options.perl, *flags, path], 1))


if __name__ == "__main__":
    main()
