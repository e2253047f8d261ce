#!/usr/bin/env python3
"""Builds the Brook programs in this folder, and runs them on a device.

Beside NAME.br lies what is expected of it:
  NAME.out   its output; numbers with a fraction may differ by 1 part in 10,000
  NAME.fail  it ends with status 1 and a message that names its file
  NAME.err   it does not build; the file holds the line and a word of the message

`build` and `run` are separate steps, so the programs can run on a machine with no compiler.
"""

import argparse
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
SKIPPED = 77


def call(command: list[str], device: str = "") -> subprocess.CompletedProcess[str]:
    # Two mpiruns that share a temporary folder race to make and remove their session's folder.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private:
        return subprocess.run(
            command,
            env={**os.environ, "BRT_RUNTIME": device, "TMPDIR": private},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
            check=False,
        )


def same_line(got: str, want: str) -> bool:
    gots, wants = NUMBER.split(got), NUMBER.split(want)
    for position, (a, b) in enumerate(zip(gots, wants)):
        is_real = position % 2 == 1 and not b.lstrip("+-").isdigit()
        if a.split() != b.split() and not (
            is_real and math.isclose(float(a), float(b), rel_tol=1e-4)
        ):
            return False
    return len(gots) == len(wants)


def build(freshet: str, source: Path, folder: Path) -> str:
    """What is wrong, or an empty string."""
    built = call([freshet, "build", str(source), "-o", str(folder / source.stem)])
    error = source.with_suffix(".err")
    if not error.exists():
        return "" if built.returncode == 0 else built.stderr or "no message"
    line, word = error.read_text().split()
    wanted = rf"{re.escape(source.name)}:{line}:\d+: error: .*{re.escape(word)}"
    if built.returncode == 1 and re.search(wanted, built.stderr):
        return ""
    return f"no error at line {line} names {word!r}:\n{built.stderr}"


def run(command: list[str], source: Path, device: str) -> str:
    """What is wrong, or an empty string."""
    ran = call(command, device)
    fails = source.with_suffix(".fail").exists()
    if ran.returncode != int(fails) or (fails and source.name not in ran.stderr):
        return f"status {ran.returncode}:\n{ran.stderr}"
    if fails:
        return ""
    got = ran.stdout.splitlines()
    want = source.with_suffix(".out").read_text().splitlines()
    if len(got) == len(want) and all(map(same_line, got, want)):
        return ""
    return f"printed:\n{ran.stdout}"


def check_all(sources: list[Path], check: Callable[[Path], str]) -> int:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faults = {s.stem: fault for s, fault in zip(sources, pool.map(check, sources)) if fault}
    for name, fault in faults.items():
        print(f"FAIL {name}: {fault}")
    print(f"{len(sources) - len(faults)} passed, {len(faults)} failed")
    return 1 if faults or not sources else 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=["build", "run"])
    parser.add_argument("folder", type=Path, help="where the built programs lie")
    parser.add_argument("--freshet", default="freshet", help="the command that builds")
    parser.add_argument("--device", default="", help="a value of BRT_RUNTIME")
    parser.add_argument("--launcher", default="", help='such as "mpirun -n 2"')
    parser.add_argument("--only", default="*", metavar="GLOB")
    options = parser.parse_args()
    folder: Path = options.folder.resolve()
    sources = sorted(HERE.glob(f"{options.only}.br"))
    if options.step == "build":
        folder.mkdir(parents=True, exist_ok=True)
        return check_all(sources, lambda source: build(options.freshet, source, folder))

    def command(source: Path) -> list[str]:
        return [*shlex.split(options.launcher), str(folder / source.stem)]

    sources = [source for source in sources if not source.with_suffix(".err").exists()]
    if missing := [s.stem for s in sources if not (folder / s.stem).exists()]:
        print(f"not built: {' '.join(missing)}")
        return 1
    refusal = call(command(sources[0]), options.device).stderr if sources else ""
    if f"device '{options.device}' is unavailable" in refusal:
        print(f"skipped: {refusal}")
        return SKIPPED
    return check_all(sources, lambda source: run(command(source), source, options.device))


if __name__ == "__main__":
    sys.exit(main())
