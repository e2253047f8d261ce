#!/usr/bin/env python3
"""Proves that every HIP name and header in the committed table exists, by compiling a use of each.

HIP_ROOT comes from `fetch_hip_headers.sh sid HIP_ROOT`; the default is $FRESHET_HIP_ROOT."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from table import read_table

HIP_HEADERS = [
    "hip/hip_runtime.h", "hip/hip_gl_interop.h", "hip/hip_complex.h", "hip/hip_math_constants.h",
    "hip/hip_fp16.h", "hip/hip_bf16.h", "hip/hip_fp8.h", "hip/hip_cooperative_groups.h",
    "hip/hiprtc.h", "hipblas/hipblas.h", "hipblaslt/hipblaslt.h", "hipsparse/hipsparse.h",
    "hipsolver/hipsolver.h", "hiprand/hiprand.h", "hiprand/hiprand_kernel.h",
    "hiprand/hiprand_mtgp32_host.h", "hipfft/hipfft.h", "hipfft/hipfftXt.h", "rccl/rccl.h",
    "hipcub/hipcub.hpp", "hipcub/device/device_for.hpp", "thrust/system/hip/execution_policy.h",
    "thrust/system/hip/vector.h", "thrust/system/hip/error.h",
]


def hip_options(root: Path) -> list[str]:
    """What clang needs to compile against the HIP headers unpacked under `root`."""
    return ["-x", "hip", "--offload-arch=gfx90a", "--cuda-host-only", "-nogpulib", "-w",
            f"--rocm-path={root}/usr", "-isystem", f"{root}/usr/include", "-D__HIP_PLATFORM_AMD__",
            "-DHIPBLAS_V2", "-DHIPBLAS_USE_HIP_HALF", "-DHIP_ENABLE_WARP_SYNC_BUILTINS"]


def prove(root: Path, compiler: str) -> None:
    rows = [row for row in read_table() if row.hip not in ("-", "+")]
    lines = [f"#include <{header}>" for header in HIP_HEADERS]
    for number, row in enumerate(rows):
        if row.kind == "header":
            lines.append(f"#if !__has_include(<{row.hip}>)\n#error no {row.hip}\n#endif")
        else:
            lines += [f"#ifndef {row.hip.replace('::', '_')}",
                      f"namespace use{number} {{ using ::{row.hip}; }}", "#endif"]
    subprocess.run([compiler, *hip_options(root), "-std=c++17", "-fsyntax-only", "-"],
                   input="\n".join(lines), text=True, check=True)
    print(f"all {len(rows)} twins exist")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hip_root", type=Path, nargs="?", default=os.getenv("FRESHET_HIP_ROOT"))
    parser.add_argument("--compiler", default="clang++-19")
    options = parser.parse_args()
    if options.hip_root is None or not shutil.which(options.compiler):
        print(f"SKIP: this needs HIP_ROOT and {options.compiler}")
        sys.exit(77)
    prove(options.hip_root, options.compiler)


if __name__ == "__main__":
    main()
