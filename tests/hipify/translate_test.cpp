#include <random>

#include "hipify/harness.h"

namespace freshet::hipify {
namespace {

TEST(Names, CoverEveryFamilyAndOldReleases) {
    expect_hip({
        {"cudaDeviceProp p; CUresult r = CUDA_ERROR_INVALID_VALUE;",
         "hipDeviceProp_t p; hipError_t r = hipErrorInvalidValue;"},
        {"f(cuLaunchKernel, cuMemcpy2D_v2, cuEventCreate, cuGetErrorString);",
         "f(hipModuleLaunchKernel, hipMemcpyParam2D, hipEventCreateWithFlags, "
         "hipDrvGetErrorString);"},
        {"f(cublasSgemm_v2, cusolverDnDgetrf, curand_normal, CUFFT_INVERSE, nvrtcGetPTX);",
         "f(hipblasSgemm, hipsolverDnDgetrf, hiprand_normal, HIPFFT_BACKWARD, hiprtcGetCode);"},
        {"f(cudaThreadSynchronize, cudaBindTexture, cusparseScsrmv, ncclAllReduce);",
         "f(hipDeviceSynchronize, hipBindTexture, hipsparseScsrmv, ncclAllReduce);"},
        {"nv_bfloat16 x = CUDART_PI_F;", "__hip_bfloat16 x = HIP_PI_F;"},
        {"struct cudaDeviceProp p; enum cudaMemcpyKind k;",
         "struct hipDeviceProp_t p; hipMemcpyKind k;"},
        {"cuda\\\nFree(p);", "hipFree(p);"},
    });
}

TEST(Names, AreManyAndNoTwinIsItselfRenamed) {
    int renamed = 0;
    for (const Name& name : built_in_names().all()) {
        if (!name.renamed()) continue;
        renamed += name.is_declared() ? 1 : 0;
        const Name* twin = built_in_names().find(name.hip);
        EXPECT_TRUE(twin == nullptr || twin->hip == twin->cuda) << name.cuda;
    }
    EXPECT_GT(renamed, 4000);
}

TEST(Names, InStringsAndCommentsStay) {
    expect_untouched({"puts(\"cudaMalloc k<<<1, 1>>>()\"); // cudaFree nvtxRangePop\n",
                      "auto s = R\"x(\")\" cudaFree)x\"; char q = '\"'; /* __syncwarp() */"});
    expect_hip({{"n = 1'000; cudaFree(p); c = '\\'';", "n = 1'000; hipFree(p); c = '\\'';"}});
}

TEST(OwnNames, AreNeitherRenamedNorWarnedAbout) {
    expect_untouched({
        "void cudaHelper(int cudaStream); int CUDA_CHECK, cuda, cub;",
        "struct cuComplex { float r; }; cuComplex cuCadd(cuComplex a, cuComplex b);",
        "typedef struct { double r; } cuDoubleComplex; cuDoubleComplex z;",
        "static int cuInit(int n) { return n; } int main() { return cuInit(1); }",
        "enum Outcome { CUDA_SUCCESS }; int ok = CUDA_SUCCESS;",
        "void f(float* cudaArray, int cudaError) { cudaArray[cudaError] = 0; }",
        "void f(Pool& pool) { pool.cudaFree(); (&pool)->cudaMalloc(1); }",
        "void f() { int n, cudaError = 0; float *a, *cudaArray; g(cudaError, cudaArray); }",
        "inline void cudaLaunch(Job job) {} void f() { cudaLaunch({}); }",
        "struct A { int cudaError; }; int n = get()->cudaError;",
        "#error cudaMalloc needs CUDA_VERSION 9\n",
        "void nvtxRangePop() {}\nvoid f() { nvtxRangePop(); }",
        "#ifndef _COOPERATIVE_GROUPS_H_\n#define _COOPERATIVE_GROUPS_H_\nint x;\n#endif\n",
        "#if __CUDA\n#define __grid_constant__\n#endif\nvoid f(__grid_constant__ int x);",
        "namespace cub { int litter; } int n = cub::litter;",
        "int n = zoo::cub::size + zoo::thrust::cuda::x;",
    });
}

TEST(OwnNames, ShadowTheToolkitOnlyInTheirScope) {
    expect_hip({
        {"void f() { cudaError cudaError = g(); h(cudaError); } cudaError e;",
         "void f() { hipError_t cudaError = g(); h(cudaError); } hipError_t e;"},
        {"struct A { cudaArray* cudaArray; }; cudaArray* f(A a) { return a.cudaArray; }",
         "struct A { hipArray* cudaArray; }; hipArray* f(A a) { return a.cudaArray; }"},
        {"namespace my { void cudaFree(void* p) { ::cudaFree(p); } }\n"
         "void f() { my::cudaFree(0); cudaFree(0); }",
         "namespace my { void cudaFree(void* p) { ::hipFree(p); } }\n"
         "void f() { my::cudaFree(0); hipFree(0); }"},
        {"struct A { void cudaFree(); }; void A::f() { cudaFree(); } void g() { cudaFree(0); }",
         "struct A { void cudaFree(); }; void A::f() { cudaFree(); } void g() { hipFree(0); }"},
        {"enum class S { cudaSuccess }; bool b = S::cudaSuccess == cudaSuccess;",
         "enum class S { cudaSuccess }; bool b = S::cudaSuccess == hipSuccess;"},
    });
}

TEST(OwnNames, DoNotIncludeUsesOrRestatementsOfTheToolkit) {
    expect_hip({
        {"typedef struct CUstream_st* cudaStream_t; cudaStream_t s;",
         "typedef struct ihipStream_t* hipStream_t; hipStream_t s;"},
        {"#ifndef GPU\ntypedef int cudaEvent_t;\n#endif\ncudaEvent_t e;",
         "#ifndef GPU\ntypedef int hipEvent_t;\n#endif\nhipEvent_t e;"},
        {"void cudaFree(Box b) { cudaFree(b.p); }", "void hipFree(Box b) { hipFree(b.p); }"},
        {"void f() { if (flags & cudaEventBlockingSync) x = y * cuCabsf(z); TRACE cudaFree(p); }",
         "void f() { if (flags & hipEventBlockingSync) x = y * hipCabsf(z); TRACE hipFree(p); }"},
        {"void f(const cudaStream_t, IN cudaEvent_t); API cudaError_t (*g)(int);",
         "void f(const hipStream_t, IN hipEvent_t); API hipError_t (*g)(int);"},
        {"struct Api { DECLARE(cuInit) }; int r = api.cuInit(0);",
         "struct Api { DECLARE(hipInit) }; int r = api.hipInit(0);"},
        {"auto f = []() -> cudaError_t { return g(); }; auto h() const -> CUstream;",
         "auto f = []() -> hipError_t { return g(); }; auto h() const -> hipStream_t;"},
        {"#define gpuFree cudaFree\n#define OK (cudaSuccess)\n",
         "#define gpuFree hipFree\n#define OK (hipSuccess)\n"},
    });
}

TEST(Includes, KeepTheirQuotesAndDropRepeatsWithinABranch) {
    EXPECT_EQ(whole("#include \"cuda.h\"\n#include <cuda_runtime.h> // why\n"
                    "#include <device_launch_parameters.h>\n#include <cub/block/block_scan.cuh>\n"),
              "#include \"hip/hip_runtime.h\"\n // why\n#include <hipcub/block/block_scan.hpp>\n");
    EXPECT_EQ(whole("#if A\n#include <cufft.h>\n#else\n#include <cufft.h>\n#endif\n", {"a.h"}),
              "#if A\n#include <hipfft/hipfft.h>\n#else\n#include <hipfft/hipfft.h>\n#endif\n");
    EXPECT_EQ(whole("#if A\n#include <cuda.h>\n#include <device_launch_parameters.h>\n#endif\n"),
              "#include <hip/hip_runtime.h>\n#if A\n#include <hip/hip_runtime.h>\n#endif\n");
    EXPECT_EQ(whole("#if __has_include(<nccl.h>)\n#endif\n", {"a.h"}),
              "#if __has_include(<rccl/rccl.h>)\n#endif\n");
}

TEST(Includes, OfTheProgramsOwnHeadersStay) {
    Setting setting{"a.cpp"};
    setting.has_own_header = [](std::string_view path) { return path == "math_functions.h"; };
    expect_untouched({"#include \"math_functions.h\"\n#include <cuda/my_kernels.h>\n"}, setting);
}

TEST(RuntimeHeader, FollowsConfigurationButPrecedesEverythingElse) {
    const std::string added = "#include <hip/hip_runtime.h>\n";
    const std::string kernel = "__global__ void k();\n";
    for (const auto& [before, after] : std::initializer_list<std::pair<std::string, std::string>>{
             {"// Licence\n", "\n/// The kernel.\n"},
             {"#pragma once /* a\n b */\n", "\n"},
             {"#define _GNU_SOURCE\n#ifdef _WIN32\n#define NOMINMAX\n#endif\n",
              "#include <cmath>\n"},
             {"", "#define N 10\n"},
             {"", "#if GPU\n#include <mine.h>\n#endif\n"},
             {"\xEF\xBB\xBF", ""}}) {
        const std::string rest = after + kernel;
        EXPECT_EQ(whole(before + rest), (before + added).append(rest));
    }
    EXPECT_EQ(whole("#ifndef K\n#define K\n" + kernel + "#endif", {"k.h"}),
              "#ifndef K\n#define K\n" + added + kernel + "#endif");
    EXPECT_EQ(whole("#ifdef __CUDACC__\n#define ON_GPU\n#endif\n"),
              added + "#ifdef __HIPCC__\n#define ON_GPU\n#endif\n");
    EXPECT_EQ(whole("// a\r\n\r\nint x = threadIdx.x;\r\n"),
              "// a\r\n#include <hip/hip_runtime.h>\r\n\r\nint x = threadIdx.x;\r\n");
}

TEST(RuntimeHeader, MovesAheadOfHeadersThatRelyOnIt) {
    EXPECT_EQ(whole("#include <helper.h>\n#include <cuda_runtime.h>\n"),
              "#include <hip/hip_runtime.h>\n#include <helper.h>\n");
    EXPECT_EQ(whole("#include <cuda_gl_interop.h>\n#include <cuda_runtime.h>\n", {"a.cpp"}),
              "#include <hip/hip_runtime.h>\n#include <hip/hip_gl_interop.h>\n");
    EXPECT_EQ(whole("#include <cstdio>\n#include <cuda_runtime.h>\n"),
              "#include <cstdio>\n#include <hip/hip_runtime.h>\n");
}

TEST(RuntimeHeader, StaysOutOfFilesThatAlsoCompileWithoutCuda) {
    for (const std::string_view source :
         {"struct float4 { float x; };\n", "#if GPU\nvoid f() { cudaFree(0); }\n#endif\n",
          "#ifndef __CUDACC__\n#define __device__\n#endif\n__device__ int f();\n"}) {
        EXPECT_FALSE(contains(whole(source, {"a.h"}), "hip_runtime")) << source;
    }
}

TEST(Launches, BecomeCallsOnRequest) {
    expect_hip(
        {
            {"k<<<g, b>>>();", "hipLaunchKernelGGL(k, dim3(g), dim3(b), 0, 0);"},
            {"if (x) a::k<T, V<2>><<<dim3(1, 2), {3, 4}, n>>>(p, q);",
             "if (x) hipLaunchKernelGGL(HIP_KERNEL_NAME(a::k<T, V<2>>), dim3(1, 2), dim3(3, 4), n, "
             "0, p, q);"},
            {"if (x) (*k) <<< n >> 1, size<1, 2>(), 0, s >>> (p);",
             "if (x) hipLaunchKernelGGL((*k), dim3(n >> 1), dim3(size<1, 2>()), 0, s, p);"},
            {"else ::t.k[i]<<<1, 2>>>(f(cudaSuccess));",
             "else hipLaunchKernelGGL(::t.k[i], dim3(1), dim3(2), 0, 0, f(hipSuccess));"},
            {"#define GO(n) k##n<<<1, 2>>>(n)\n",
             "#define GO(n) hipLaunchKernelGGL(k##n, dim3(1), dim3(2), 0, 0, n)\n"},
            {"#define SHAPE <<<1, 2>>>\nk<<<DIMS>>>(a);",
             "#define SHAPE <<<1, 2>>>\nk<<<DIMS>>>(a);"},
            {"friend S& operator<< <V<V<T>>>(S&, T);", "friend S& operator<< <V<V<T>>>(S&, T);"},
        },
        {.launch_as_call = true});
    expect_hip({{"k << <1, 2 >> > (a);", "k <<<1, 2 >>> (a);"}});
}

TEST(Calls, WrapSymbolsButNotAddresses) {
    expect_hip({
        {"cudaMemcpyFromSymbol(f<1, 2>(a, b), table<A, B>, n);",
         "hipMemcpyFromSymbol(f<1, 2>(a, b), HIP_SYMBOL((table<A, B>)), n);"},
        {"cudaGraphExecMemcpyNodeSetParamsFromSymbol(e, n, a < b ? p : q, s, c > d);",
         "hipGraphExecMemcpyNodeSetParamsFromSymbol(e, n, a < b ? p : q, HIP_SYMBOL(s), c > d);"},
        {"__device__ int s; cudaGraphMemcpyNodeSetParamsToSymbol(n, s, p);",
         "__device__ int s; hipGraphMemcpyNodeSetParamsToSymbol(n, &s, p);"},
        {"cudaMemcpyToSymbol((const void*)&s, p, n);", "hipMemcpyToSymbol((const void*)&s, p, n);"},
        {"void f(const void* s) { if (n) { cudaMemcpyToSymbol(s, p, n); } }",
         "void f(const void* s) { if (n) { hipMemcpyToSymbol(s, p, n); } }"},
    });
}

TEST(Calls, CastKernelsAndDevicePointers) {
    expect_hip({
        {"cudaFuncGetAttributes(&a, k<int, 2>);",
         "hipFuncGetAttributes(&a, reinterpret_cast<const void*>(k<int, 2>));"},
        {"cudaLaunchCooperativeKernel((void*)k, g, b, a);",
         "hipLaunchCooperativeKernel((void*)k, g, b, a, 0, 0);"},
        {"void f(const int* a, int* b) { cuMemcpyHtoD(d, a + 1, n); cuMemcpyHtoD(d, b, n); }",
         "void f(const int* a, int* b) { hipMemcpyHtoD(d, (void*)(a + 1), n); hipMemcpyHtoD(d, b, "
         "n); }"},
        {"int* a; void* b; cudaHostGetDevicePointer(&a, p, 0); cudaHostGetDevicePointer(&b, p, 0);",
         "int* a; void* b; hipHostGetDevicePointer((void**)&a, p, 0); hipHostGetDevicePointer(&b, "
         "p, 0);"},
        {"cuMemAlloc(&p, n); cuMemFree(c ? p : q);",
         "hipMalloc((void**)&p, n); hipFree((void*)(c ? p : q));"},
    });
    expect_hip({{"cudaFuncSetCacheConfig(k, c);", "hipFuncSetCacheConfig((const void*)(k), c);"}},
               {"a.c"});
}

TEST(Calls, AdaptTheirArgumentLists) {
    expect_hip({
        {"cudaMallocHost(&p, n);", "hipHostMalloc(&p, n, hipHostMallocDefault);"},
        {"cudaGraphInstantiate(&e, g);", "hipGraphInstantiateWithFlags(&e, g, 0);"},
        {"cudaGraphInstantiate(&e, g, 0, 0, 0);", "hipGraphInstantiate(&e, g, 0, 0, 0);"},
        {"cuCtxCreate(&c, NULL, 0, d);", "hipCtxCreate(&c, 0, d);"},
        {"cudaGraphAddNode(&n, g, d, nullptr, 1, &p);", "hipGraphAddNode(&n, g, d, 1, &p);"},
        {"cudaStreamGetCaptureInfo(s, &t, &i, &g, &d, nullptr, &n);",
         "hipStreamGetCaptureInfo_v2(s, &t, &i, &g, &d, &n);"},
        {"cuStreamWaitValue32(s, p, 1, 0);",
         "hipStreamWaitValue32(s, (void*)p, 1, 0, 0xFFFFFFFFu);"},
        {"cuOccupancyMaxPotentialBlockSize(&g, &b, f, size, 0, 0);",
         "hipModuleOccupancyMaxPotentialBlockSize(&g, &b, f, 0, 0);"},
        {"cudaGetDriverEntryPoint(s, &f, 0);",
         "hipGetProcAddress(s, &f, HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR, 0, 0);"},
        {"cudaMemPrefetchAsync(p, n, device, s);", "hipMemPrefetchAsync(p, n, device, s);"},
        {"cudaMemLocation at; cudaMemPrefetchAsync(p, n, at, 0);",
         "hipMemLocation at; hipMemPrefetchAsync(p, n, at.type == hipMemLocationTypeDevice ? at.id "
         ": hipCpuDeviceId);"},
        {"cudaError_t cudaMallocHost(void** p, size_t n);",
         "hipError_t hipHostMalloc(void** p, size_t n);"},
    });
}

TEST(Calls, ThatCannotBeAdaptedStayWithAWarning) {
    for (const std::string_view call :
         {"cudaGraphGetEdges(g, a, b, edges, &n);", "cudaGraphExecUpdate(e, g, &info);",
          "cuCtxCreate(&c, &params, 0, d);", "cudaMemAdvise(p, n, a, {t, 0});"}) {
        EXPECT_EQ(hip(call), call);
        EXPECT_EQ(warnings(call), "arguments:" + std::string(call.substr(0, call.find('('))));
    }
}

TEST(Libraries, GetTheirNamespacesAndMacros) {
    expect_hip({
        {"using namespace cub; namespace c = ::cub; return ::cub::Sum();",
         "using namespace hipcub; namespace c = ::hipcub; return ::hipcub::Sum();"},
        {"thrust::system::cuda::tag t; thrust::cuda_category();",
         "thrust::system::hip::tag t; thrust::hip_category();"},
        {"#include <cublas_v2.h>\nauto f = cublasCgemm;",
         "#ifndef HIPBLAS_V2\n#define HIPBLAS_V2\n#endif\n#include <hipblas/hipblas.h>\n"
         "auto f = hipblasCgemm;"},
        {"#include <cuda_bf16.h>\n__half h;",
         "#include <hip/hip_fp16.h>\n#include <hip/hip_bf16.h>\n__half h;"},
        {"switch (s) { case CUFFT_LICENSE_ERROR: return 1; }",
         "switch (s) { /* case CUFFT_LICENSE_ERROR: */ return 1; }"},
    });
    expect_warnings({{"auto f = cublasCgemm, g = cublasZgemm;", "arguments:HIPBLAS_V2"}});
}

TEST(Macros, ThatAskAboutTheCompilerAskHip) {
    expect_hip({
        {"#if !defined __CUDA_ARCH__ && defined(__CUDACC__)\n#elif __CUDA_ARCH__ > 0\n#endif\n",
         "#if !defined __HIP_DEVICE_COMPILE__ && defined(__HIPCC__)\n"
         "#elif __HIP_DEVICE_COMPILE__ > 0\n#endif\n"},
        {"#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600\n#endif\n",
         "#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600\n#endif\n"},
        {"#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n",
         "#define HIP_API_PER_THREAD_DEFAULT_STREAM\n"},
        {"void CUDART_CB done(void*);", "void done(void*);"},
    });
    expect_untouched({"#if defined(__CUDACC__) && !defined(__HIPCC__)\n#endif\n",
                      "#if AMD\n#define cudaStream_t hipStream_t\n#endif\n"});
}

TEST(VectorOperators, AreHiddenFromAmdOnlyIfTheyEqualItsOwn) {
    const std::string sum =
        "__device__ void operator+=(int2& a, int2 b) { a.x += b.x; a.y += b.y; }\n";
    EXPECT_EQ(hip(sum), "#ifndef __HIP_PLATFORM_AMD__\n" + sum + "#endif\n");
    const std::string complex_product =
        "__device__ float2 operator*(float2 a, float2 b) {\n"
        "  return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }";
    EXPECT_EQ(hip(complex_product), complex_product);
    EXPECT_EQ(warnings(complex_product), "overload:vector operators");
    expect_untouched(
        {"__device__ Ray operator+(Ray r, float3 d); struct V { V operator+(float3); };"});
}

TEST(Warnings, NameWhatHipLacks) {
    expect_warnings({
        {"#include <mma.h>\n#include <cuda/atomic>\n",
         "missing-header:mma.h missing-header:cuda/atomic"},
        {"nvtxRangePushA(s); atomicInc_system(p, 1); cuMemcpy(a, b, n);",
         "missing-name:nvtxRangePushA missing-name:atomicInc_system missing-name:cuMemcpy"},
        {"namespace cg = cooperative_groups; int s = cg::reduce(g, 1);",
         "missing-name:cooperative_groups::reduce"},
        {"cudaThreadExit(); cudaThreadExit();", "deprecated:cudaThreadExit"},
        {"#if CUDART_VERSION >= 11000\n#endif\n", "version-test:CUDART_VERSION"},
    });
}

TEST(Warnings, FindCodeThatCannotRunOnAmd) {
    expect_warnings({
        {"__global__ void k() { if (x) { j<<<1, 1>>>(); cudaDeviceSynchronize(); } }",
         "device-call:<<< device-call:cudaDeviceSynchronize"},
        {"__host__ __device__ void f() { cudaFree(p); }\n__device__ int x; void g() { cudaFree(p); "
         "}",
         ""},
        {"#define LANE(x) asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(x))\n", "inline-ptx:asm"},
        {"void f() { asm(\"rdtsc\"); } __device__ void g() { asm volatile(\"\" ::: \"memory\"); }",
         ""},
        {"cuModuleLoad(&m, path); dlsym(h, \"cuInit\");",
         "device-image:cuModuleLoad device-image:cuInit"},
        {"auto s = \"__global__ void k() {}\";", "device-image:kernel text"},
    });
}

TEST(Warnings, FindWarpsOf32Lanes) {
    expect_warnings({
        {"void k() { int t = threadIdx.x + n; f(t % 32, (t + 1) >> 5, threadIdx.x & 0x1f); }",
         "warp-width:% 32 warp-width:>> 5 warp-width:& 0x1f"},
        {"void k() { int t = threadIdx.x, v = a[t]; f(v % 32, n / 32); } int g(int t) { return t % "
         "32; }",
         ""},
        {"int lane = threadIdx.x & (32 - 1);", "warp-width:& (32 - 1)"},
        {"#define WARP_SIZE 32\nconst int num_warps = 32;", "warp-width:WARP_SIZE"},
        {"void k() { for (int d = 16; d; d /= 2) v += __shfl_xor(v, d); }",
         "warp-width:shuffle loop from 16"},
        {"void k() { for (int d = 16; d; d /= 2) v += __shfl_xor(v, d, 32); }", ""},
        {"void k() { unsigned b = __ballot(p); unsigned long long c = __ballot(p); }",
         "warp-width:__ballot"},
        {"void k() { __any_sync(~0u, p); __syncwarp(); }",
         "warp-width:__any_sync missing-name:__syncwarp"},
    });
}

TEST(Warnings, FindTypesThatDifferInHip) {
    expect_warnings({
        {"void check(cudaError_t e); void check(CUresult e); void other(CUresult e);",
         "overload:check"},
        {"void f(CUdeviceptr p) { g(p + 4, (char*)p + 4); } void h(int p) { g(p + 4); }",
         "pointer-arithmetic:CUdeviceptr"},
    });
}

TEST(Warnings, FindToolkitNamesThatArePasted) {
    expect_warnings({
        {"#define GEMM(T) cublas##T##gemm\n", "pasted-name:GEMM"},
        {"#define CALL(f) cuda##f\nCALL(Free)(p);", "pasted-name:CALL"},
        {"#define CALL(f) cuda##f\nCALL(Helper)(p);\n#define K(f) cuda_kernel_##f\n", ""},
    });
}

TEST(BrokenFiles, AreRefusedAtTheFault) {
    using namespace std::string_view_literals;
    for (const auto& [source, offset] : {std::pair{"a /* b"sv, 2},
                                         {"x\n#if A\n"sv, 2},
                                         {"#endif"sv, 0},
                                         {"s = \"a\n"sv, 4},
                                         {"ab\0"sv, 2},
                                         {"//\rx"sv, 2}}) {
        const auto flaw = translate(source, built_in_names()).flaw;
        ASSERT_TRUE(flaw) << source;
        EXPECT_EQ(flaw->offset, offset) << source;
    }
    expect_untouched({"#if 0\nit's prose {\n#endif\n#error don't\n"});
}

TEST(AnyTokens, TranslateToAFixedPoint) {
    constexpr std::string_view kWords[] = {"(",
                                           ")",
                                           "{",
                                           "}",
                                           "[",
                                           "]",
                                           "<",
                                           ">",
                                           "<<<",
                                           ">>>",
                                           ",",
                                           ";",
                                           "*",
                                           "=",
                                           "::",
                                           ".",
                                           "##",
                                           "\n",
                                           "a",
                                           "0",
                                           "32",
                                           "%",
                                           "struct",
                                           "typedef",
                                           "namespace",
                                           "operator",
                                           "asm",
                                           "cub",
                                           "float2",
                                           "threadIdx",
                                           "__global__",
                                           "cudaError",
                                           "CUdeviceptr",
                                           "cudaMemcpyToSymbol",
                                           "cuCtxCreate",
                                           "cuMemAlloc",
                                           "cudaMemAdvise",
                                           "cudaLaunchKernel",
                                           "\n#define ",
                                           "\n#include <cuda.h>\n;"};
    std::mt19937 random(1);
    for (int round = 0; round < 5000 && !HasFailure(); ++round) {
        std::string source;
        for (unsigned count = random() % 30; count > 0; --count) {
            source += std::string(kWords[random() % std::size(kWords)]) + ' ';
        }
        SCOPED_TRACE(source);
        whole(source);
    }
}

}  // namespace
}  // namespace freshet::hipify
