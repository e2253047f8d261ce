#!/usr/bin/env python3
"""Translates the CUDA programs beside this script, and builds them.

  amd      compiles each for gfx90a with hipcc. Those that call libraries need HIP 6.4's headers
           (--hip-root, from `tools/hipify/fetch_hip_headers.sh sid DIR`) and clang 19.
  nvidia   links each original, and its translation on HIP's NVIDIA platform, into --out, with a
           run.sh that compares what the two print. Needs the nvcc of CUDA 12 and HIP 5.7's headers
           (--hip-root, from `tools/hipify/fetch_hip_headers.sh trixie DIR`).

Exits with 77 if the compiler is missing."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
SKIPPED = 77
# These are translated with launches as calls; the rest keep their chevrons.
LAUNCH_AS_CALL = {"matrix_multiply", "nbody", "reduction", "scan", "streams"}

Command = Sequence[str | Path]


def translate(freshet: Path, scratch: Path) -> list[tuple[Path, Path]]:
    """Each program, with its translation."""
    originals = shutil.copytree(HERE / "programs", scratch / "cuda")
    shutil.copy(HERE.parents[1] / "examples/julia.cu", originals)
    for folder, flags in (("chevrons", []), ("calls", ["--hip-kernel-execution-syntax"])):
        subprocess.run([freshet, "hipify", originals, "--o-dir", scratch / folder,
                        "--quiet-warnings", *flags], check=True)
    return [(path, scratch / ("calls" if path.stem in LAUNCH_AS_CALL else "chevrons")
             / path.relative_to(originals)) for path in sorted(originals.rglob("*.cu"))]


def calls_libraries(program: Path) -> bool:
    return program.parent.name == "libraries"


def helpers_of(program: Path) -> str:
    return f"-I{program.parents[1 if calls_libraries(program) else 0] / 'common'}"


def run_all(commands: dict[str, Command]) -> int:
    def run(name: str) -> bool:
        done = subprocess.run(commands[name], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              text=True, check=False)
        print(f"ok   {name}" if done.returncode == 0 else f"FAIL {name}\n{done.stdout}", flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(run, commands))
    print(f"{sum(results)} of {len(results)} built")
    return 0 if all(results) else 1


def build_for_amd(programs: list[Path], hip_root: Path | None) -> int:
    commands: dict[str, Command] = {}
    for program in programs:
        compiler: Command = ["hipcc"]
        if calls_libraries(program):
            if hip_root is None or not shutil.which("clang++-19"):
                print(f"SKIP {program.stem}: it needs --hip-root and clang++-19")
                continue
            bitcode = hip_root / "usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode"
            compiler = ["clang++-19", "-x", "hip", f"--rocm-path={hip_root}/usr",
                        f"-isystem{hip_root}/usr/include", f"--rocm-device-lib-path={bitcode}"]
        commands[program.stem] = [*compiler, "--offload-arch=gfx90a", "-std=c++17", "-O1", "-w",
                                  helpers_of(program), "-c", program, "-o", f"{program}.o"]
    return run_all(commands)


def build_for_nvidia(pairs: list[tuple[Path, Path]], options: argparse.Namespace) -> int:
    out: Path = options.out
    out.mkdir(parents=True, exist_ok=True)
    libraries = Path(options.compiler).resolve().parents[1] / "lib"
    shutil.copy(libraries / "libcudart.so.12", out)
    shutil.copy(HERE / "compare_pairs.sh", out / "run.sh")
    nvcc = [options.compiler, "-std=c++17", "-w",
            f"-gencode=arch=compute_{options.sm},code=sm_{options.sm}",
            "-cudart=shared", "-Xlinker=-s", f"-L{libraries}/stubs", "-lcuda"]
    platform = ["-D__HIP_PLATFORM_NVIDIA__", f"-I{options.hip_root}/usr/include"]
    commands: dict[str, Command] = {}
    for original, translated in pairs:
        if not calls_libraries(original):
            for name, source, flags in ((f"{original.stem}.cuda", original, []),
                                        (f"{original.stem}.hip", translated, platform)):
                commands[name] = [*nvcc, *flags, helpers_of(source), source, "-o", out / name]
    return run_all(commands)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("platform", choices=["amd", "nvidia"])
    parser.add_argument("freshet", type=Path)
    parser.add_argument("--hip-root", type=Path, default=os.environ.get("FRESHET_HIP_ROOT"))
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--sm", default="90", help="the NVIDIA architecture")
    parser.add_argument("--out", type=Path, default="hipify-pairs")
    parser.add_argument("--only", action="append", metavar="PROGRAM")
    options = parser.parse_args()
    if options.platform == "nvidia" and options.hip_root is None:
        parser.error("nvidia needs --hip-root")
    wanted = "hipcc" if options.platform == "amd" else options.nvcc
    options.compiler = shutil.which(wanted)
    if options.compiler is None:
        print(f"SKIP: {wanted} is not installed")
        return SKIPPED
    with tempfile.TemporaryDirectory() as scratch:
        pairs = [pair for pair in translate(options.freshet, Path(scratch))
                 if not options.only or pair[0].stem in options.only]
        if options.platform == "amd":
            return build_for_amd([translated for _, translated in pairs], options.hip_root)
        return build_for_nvidia(pairs, options)


if __name__ == "__main__":
    sys.exit(main())
