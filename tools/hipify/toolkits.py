"""Which headers make up CUDA and HIP, and the family that each name belongs to."""

import re
from pathlib import Path

from declarations import Declaration, Declarations, code_of, read_declarations
from prove import HIP_HEADERS, hip_options

# The family of a name, by the header that declares it. The first match holds.
FAMILIES = {
    r"cublas": "blas",
    r"cusparse": "sparse",
    r"cusolver": "solver",
    r"curand": "rand",
    r"cufft|cudalibxt": "fft",
    r"nvrtc|nvJitLink": "rtc",
    r"cuComplex": "complex",
    r"cuda_(fp|bf)\d": "half",
    r"nccl": "nccl",
    r"cudnn": "dnn",
    r"nvtx3/|nvToolsExt": "nvtx",
    r"cub/": "cub",
    r"thrust/": "thrust",
    r"cuda(GL|Profiler|Typedefs|EGL|VDPAU|D3D\d+)?\.h": "driver",
    r"cooperative_groups|mma\.h|cuda_(pipeline|awbarrier)|cuda/|nv/": "device",
    r"cupti|nvperf|nvvm|npp|nvjpeg|nvml|nvblas|cufile|cutensor|nvgraph|nvcuvid": "other",
    r"": "runtime",
}

CUDA_HEADERS = [
    "cuda.h", "cuda_runtime.h", "cuda_profiler_api.h", "cudaProfiler.h", "cudaGL.h",
    "cuda_gl_interop.h", "cuda_egl_interop.h", "cudaEGL.h", "cudaTypedefs.h", "cuComplex.h",
    "math_constants.h", "cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuda_fp6.h", "cuda_fp4.h",
    "cublas_v2.h", "cublasLt.h", "cublasXt.h", "cusparse.h", "cusolverDn.h", "cusolverSp.h",
    "cusolverRf.h", "cusolverMg.h", "cusolverSp_LOWLEVEL_PREVIEW.h", "curand.h", "curand_kernel.h",
    "curand_mtgp32_host.h", "cufft.h", "cufftXt.h", "nvrtc.h", "nvJitLink.h", "nccl.h", "cudnn.h",
    "nvtx3/nvToolsExt.h", "nvtx3/nvToolsExtCuda.h", "nvtx3/nvToolsExtCudaRt.h",
]

PUBLIC_NAME = re.compile(r"(make_)?(cu|CU|nvrtc|NVRTC|nvJit|NVJIT|nvtx|NVTX|nccl|NCCL|__nv_|__NV_"
                         r"|nv_[bh]|PFN_cu|libraryProp|mtgp32_)")
PRIVATE_NAME = re.compile(r".*(_H_*|_HPP_*|_ptsz|_ptds|API)$|.*_internal|curand__|CUDART_DEVICE$"
                          r"|.*INTERNAL_[^E]|.*DEPREC"
                          r"|__NV_(?!E\d|NOSAT|SATF)|__nv_(?!bfloat|fp\d|cvt_|satur|half)")
DEVICE_HEADERS = ["crt/device_functions.h", "crt/device_double_functions.h", "crt/sm_*_rt.h",
                  "crt/math_functions.h", "sm_*.h", "device_atomic_functions.h", "cuda_fp16.h",
                  "cuda_bf16.h", "cuda_pipeline_primitives.h", "cuda_awbarrier_primitives.h"]


def family_of(header: str) -> str:
    return next(family for pattern, family in FAMILIES.items() if re.match(pattern, header))


def library_root(include: Path) -> Path:
    """Where cub/, thrust/ and cuda/ are: CUDA 13 moved them."""
    return include / "cccl" if (include / "cccl").is_dir() else include


def read_cuda(include: Path, compiler: str) -> Declarations:
    """The public names of one CUDA release, with `header` relative to `include`."""
    headers = [header for header in CUDA_HEADERS if (include / header).exists()]
    found = read_declarations(headers, ["-x", "c++", f"-I{include}"], compiler)
    public: Declarations = {}
    for name, declaration in found.items():
        header = Path(declaration.header)
        if header.is_relative_to(include) and PUBLIC_NAME.match(name) and "::" not in name:
            declaration.header = str(header.relative_to(include))
            if not PRIVATE_NAME.match(name) and "Detail" not in declaration.header:
                public[name] = declaration
    return public | device_functions(include) | library_names(library_root(include))


def device_functions(include: Path) -> Declarations:
    """Intrinsics, which only nvcc can parse. Those of the math library are in every HIP."""
    declared = re.compile(r"^[^#\n]*__\w*(?:DECL|device|QUAL)\w*__[^(){};=]*?"
                          r"\b(__[a-z]\w*[a-z0-9]|atomic\w+)\s*\(", re.MULTILINE)
    internal = re.compile(r"__(nv|internal|cuda|[a-z]{1,3}Atomic|pm\d|.*_impl|device|host"
                          r"|is(nan|inf|finite)|signbit|finite|attribute|libcpp|cmath|pow_|u128)")
    return {name: Declaration(name, "function", "cuda/")
            for pattern in DEVICE_HEADERS for header in include.glob(pattern)
            for name in declared.findall(code_of(header)) if not internal.match(name)}


def library_names(root: Path) -> Declarations:
    """The classes, algorithm choices and macros of CUB."""
    found: Declarations = {}
    for pattern in ("block/*.cuh", "warp/*.cuh", "device/*.cuh", "grid/*.cuh", "iterator/*.cuh",
                    "thread/*.cuh", "util_*.cuh"):
        for header in (root / "cub").glob(pattern):
            code = code_of(header)
            for name in re.findall(r"(?m)^(?:struct|class|enum) +(?!CCCL)([A-Z]\w+)", code):
                found[f"cub::{name}"] = Declaration(f"cub::{name}", "type", "cub/")
            for name in re.findall(r"(?m)^ +((?:BLOCK|WARP|LOAD|STORE)_(?!DIM|THR)\w+),? *$", code):
                found[f"cub::{name}"] = Declaration(f"cub::{name}", "enumerator", "cub/")
            for name in re.findall(r"# *define +(CUB_(?!DETAIL)\w+|Cub\w+)", code):
                found[name] = Declaration(name, "macro", "cub/")
    return found


def cuda_header_names(include: Path) -> set[str]:
    """The headers that programs include, as they write them."""
    root = library_root(include)
    paths = [(include, path) for pattern in ("*.h", "crt/*.h", "cooperative_groups/*.h",
                                             "nvtx3/*.h*") for path in include.glob(pattern)]
    paths += [(root, path) for pattern in ("cuda/*", "cuda/std/*", "nv/target", "cub/*.cuh",
                                           "cub/*/*.cuh", "thrust/*.h", "thrust/system/cuda/*.h",
                                           "thrust/iterator/*.h") for path in root.glob(pattern)]
    names = {str(path.relative_to(base)) for base, path in paths if path.is_file()}
    return {name for name in names if not re.search(r"generated_|/__|/detail/|\.py$", name)}


def read_hip(root: Path, compiler: str) -> Declarations:
    return read_declarations(HIP_HEADERS, hip_options(root), compiler)


def nvidia_typedefs(root: Path) -> set[str]:
    """HIP types that on the NVIDIA platform are typedefs, so cannot follow `struct` or `enum`."""
    code = code_of(root / "usr/include/hip/nvidia_detail/nvidia_hip_runtime_api.h")
    return set(re.findall(r"typedef\s[^{};]*?(hip\w+)\s*;", code))
