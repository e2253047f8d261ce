#!/usr/bin/env python3
"""Runs the Brook programs in programs/ beside their peers, checks that the results agree, and
prints how many times faster Freshet is. The exit status is 1 if anything fails or disagrees."""

import argparse
import fnmatch
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PEERS = {"cpu": ["openmp", "ispc"], "gpu": ["cuda", "torch", "jax"]}
NUMBER = re.compile(r"(?<![\w^.])[-+]?\d[\d.]*(?:e[-+]?\d+)?(?=,|$)|\b-?(?:nan|inf)\b")
RATE = re.compile(r"^[\d.]+ s, ([\d.]+) (M\S+) ?(.*)$", re.MULTILINE)
TOLERANCE = 5e-3

Command = list[str | Path]


class Failure(Exception):
    """A program did not build, did not run, or gave another result."""


@dataclass
class Program:
    name: str
    settings: dict[str, Any]
    out: Path

    @property
    def folder(self) -> Path:
        return HERE / "programs" / self.name

    def binary(self, kind: str) -> Path:
        return self.out / f"{self.name}.{kind}"

    def source(self, *names: str) -> Path | None:
        return next((self.folder / name for name in names if (self.folder / name).exists()), None)


@dataclass
class Outcome:
    results: dict[str, list[str]]  # The numbers on each line of stdout, by the words around them.
    rates: dict[str, float]  # By variant.
    unit: str
    wall: float  # Seconds from the start of the process to its end.


def call(command: Command, environment: dict[str, str] | None = None) -> tuple[str, str]:
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode != 0:
        name = Path(command[0]).name
        raise Failure(f"{name} ended with status {done.returncode}: {done.stderr.strip()[-1500:]}")
    return done.stdout, done.stderr


def ispc_target(vectors: int) -> str:
    if "avx512f" in Path("/proc/cpuinfo").read_text():
        return f"avx512skx-x{16 * vectors}"
    return f"avx2-i32x{8 * vectors}"


def build_commands(program: Program, kind: str, options: argparse.Namespace) -> list[Command]:
    """Nothing if this program has no such peer, or its compiler is absent."""
    target = program.binary(kind)
    if kind == "freshet":
        return [[options.freshet, "build", program.folder / f"{program.name}.br", "-o", target]]
    if kind == "cuda" and shutil.which("nvcc") and (cuda := program.source("cuda.cu", "peer.cpp")):
        nvcc = [
            "nvcc",
            "-O3",
            "-std=c++17",
            "--extended-lambda",
            "-Wno-deprecated-gpu-targets",
            "-x",
            "cu",
        ]
        return [[*nvcc, f"-arch={options.gpu_arch}", "-Xlinker=-s", cuda, "-o", target]]
    host = program.source("openmp.cpp", "peer.cpp")
    if not host:
        return []
    flags = ["-O3", "-std=c++17", "-fopenmp", "-fno-math-errno", "-fno-trapping-math"]
    flags += [f"-march={options.cpu_arch}", *program.settings.get("flags", [])]
    compiler: Command = ["g++", *flags, host, "-o", target]
    if kind == "ispc" and shutil.which("ispc") and (loops := program.source("loops.ispc")):
        generated = program.out / f"{program.name}_ispc"
        generated.mkdir(exist_ok=True)
        gang = ispc_target(program.settings.get("ispc_vectors", 1))
        outputs: Command = ["-h", generated / "loops_ispc.h", "-o", generated / "loops.o"]
        return [
            ["ispc", "-O3", "--pic", f"--target={gang}", loops, *outputs],
            [*compiler, "-DWITH_ISPC", "-I", generated, generated / "loops.o"],
        ]
    return [compiler] if kind == "openmp" else []


def build(program: Program, kind: str, options: argparse.Namespace) -> bool:
    """Peers are kept until a source changes; Brook programs are always built anew."""
    target = program.binary(kind)
    sources = [Path(__file__), *program.folder.iterdir(), *(HERE / "common").iterdir()]
    newest = max(source.stat().st_mtime for source in sources)
    if kind != "freshet" and target.exists() and target.stat().st_mtime > newest:
        return True
    target.unlink(missing_ok=True)
    try:
        for command in build_commands(program, kind, options):
            call(command)
    except (Failure, OSError) as reason:
        print(f"FAIL building {target.name}: {reason}", flush=True)
        return False
    return True


def peer_commands(program: Program, kinds: list[str]) -> Iterator[tuple[str, Command]]:
    for kind in kinds:
        if program.binary(kind).exists():
            yield kind, [program.binary(kind)]
        elif kind in ("torch", "jax") and program.settings.get("python") and find_spec(kind):
            yield kind, [sys.executable, HERE / "python" / f"{kind}_peer.py", program.name]


def run(command: Command, device: str) -> Outcome:
    environment = {**os.environ, "BRT_RUNTIME": device, "CUDA_MODULE_LOADING": "EAGER"}
    start = time.perf_counter()
    output, log = call(command, environment)
    wall = time.perf_counter() - start
    results: dict[str, list[str]] = {}
    for line in output.splitlines():
        results.setdefault(NUMBER.sub("#", line), []).extend(NUMBER.findall(line))
    rates = RATE.findall(log)
    if not rates:
        raise Failure(f"{Path(command[0]).name} reported no rate")
    return Outcome(results, {variant: float(rate) for rate, _, variant in rates}, rates[0][1], wall)


def compare(ours: Outcome, theirs: Outcome, peer: str) -> None:
    """Whole numbers must be equal, and others close. A peer prints some or all of our lines."""
    if not theirs.results or theirs.results.keys() - ours.results.keys():
        raise Failure(f"{peer} prints other lines: {list(theirs.results)}")
    for label, numbers in theirs.results.items():
        own = ours.results[label]
        for index, wanted in enumerate(numbers):
            got = own[index % len(own)]
            close = math.isclose(float(got), float(wanted), rel_tol=TOLERANCE, abs_tol=1e-5)
            if not (got == wanted if wanted.isdigit() else close):
                raise Failure(f"'{label}' is {got}, but {wanted} from {peer}")


def median_rate(outcomes: list[Outcome], variant: str = "") -> float:
    return statistics.median(outcome.rates[variant] for outcome in outcomes)


def process_time(outcomes: list[Outcome]) -> str:
    return f"process {1000 * statistics.median(outcome.wall for outcome in outcomes):.0f} ms"


def measure(program: Program, arguments: str, options: argparse.Namespace) -> dict[str, float]:
    """Prints a case's rows of the table, and gives its ratio to each peer's first variant."""
    words = arguments.split()
    ours: Command = [program.binary("freshet"), *words]
    peers = dict(peer_commands(program, options.peers))
    # On a GPU the first run compiles the kernels and fills the cache.
    first = run(ours, options.device) if options.family == "gpu" else None
    own: list[Outcome] = []
    others: dict[str, list[Outcome]] = {kind: [] for kind in peers}
    for _ in range(options.repeats):
        own.append(run(ours, options.device))
        for kind, command in peers.items():
            others[kind].append(run([*command, *words], options.device))
            compare(own[-1], others[kind][-1], kind)
    rate = median_rate(own)
    note = f" (first run {first.rates['']:.5g})" if first else ""
    print(f"{program.name} {arguments}: {rate:.6g} {own[0].unit}{note}, {process_time(own)}")
    ratios: dict[str, float] = {}
    for kind, outcomes in others.items():
        for variant in outcomes[0].rates:
            theirs = median_rate(outcomes, variant)
            whole = "" if kind in ratios else process_time(outcomes)
            ratios.setdefault(kind, rate / theirs)
            name = f"{kind}, {variant}" if variant else kind
            print(f"    {rate / theirs:7.2f}x  {name:34}{theirs:12.6g}  {whole}", flush=True)
    return ratios


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=["*"], help="programs to run, as globs (default: all)")
    add("--device", default="cpu", help="Freshet's device: cpu (default), cuda, opencl, ...")
    add("--peers", help="a list such as openmp,ispc or cuda,torch,jax (default: all present)")
    add("--size", choices=["large", "small", "check"], default="large", help="see cases.toml")
    add("--arguments", help="run with these instead of those in cases.toml")
    add("--repeats", type=int, default=3, help="interleaved runs to take the median of")
    add("--step", choices=["build", "run"], help="only build, or only run what is built")
    add("--freshet", type=Path, default=HERE.parent / "build/bin/freshet", help="the compiler")
    add("--out", type=Path, default=HERE.parent / "build-bench", help="where programs are built")
    add("--cpu-arch", default="native", help="-march for the OpenMP peers")
    add("--gpu-arch", default="native", help="-arch for the CUDA peers, such as sm_90")
    options = parser.parse_args()
    options.family = "cpu" if options.device.split(":")[0] in ("cpu", "reference") else "gpu"
    options.peers = options.peers.split(",") if options.peers else PEERS[options.family]
    return options


def select(options: argparse.Namespace) -> Iterator[tuple[Program, list[str]]]:
    size = options.family if options.size == "large" else options.size
    for name, settings in tomllib.loads((HERE / "cases.toml").read_text()).items():
        cases = [options.arguments] if options.arguments else settings.get(size, [])
        if cases and any(fnmatch.fnmatch(name, glob) for glob in options.names):
            yield Program(name, settings, options.out.resolve()), cases


def main() -> int:
    options = parse_options()
    selected = list(select(options))
    if not selected:
        sys.exit("no program has that name and size; see cases.toml")
    passed = True
    if options.step != "run":
        options.out.mkdir(parents=True, exist_ok=True)
        jobs = [(program, kind) for program, _ in selected for kind in ["freshet", *options.peers]]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            passed = all(list(pool.map(lambda job: build(job[0], job[1], options), jobs)))
    ratios: dict[str, list[float]] = {kind: [] for kind in options.peers}
    for program, cases in selected if options.step != "build" else []:
        for arguments in cases:
            try:
                for kind, ratio in measure(program, arguments, options).items():
                    ratios[kind].append(ratio)
            except (Failure, OSError) as reason:
                print(f"FAIL {program.name} {arguments}: {reason}", flush=True)
                passed = False
    for kind, values in ratios.items() if options.step != "build" else []:
        mean = f"{statistics.geometric_mean(values):.2f}x" if values else "absent"
        print(f"{kind}: {mean}" + (f", geometric mean of {len(values)}" if values else ""))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
