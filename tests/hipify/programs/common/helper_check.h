// Error checking for every library whose header was included first, found by its include guard.
#ifndef HELPER_CHECK_H
#define HELPER_CHECK_H

#include <cstdio>
#include <cstdlib>

#ifdef __DRIVER_TYPES_H__
inline const char* describeStatus(cudaError_t status) { return cudaGetErrorName(status); }
#endif

#ifdef CUBLAS_API_H_
inline const char* describeStatus(cublasStatus_t status) {
    switch (status) {
        case CUBLAS_STATUS_ALLOC_FAILED: return "out of memory";
        case CUBLAS_STATUS_INVALID_VALUE: return "invalid value";
        case CUBLAS_STATUS_LICENSE_ERROR: return "no licence";
        default: return "BLAS error";
    }
}
#endif

#ifdef _CUFFT_H_
inline const char* describeStatus(cufftResult status) {
    switch (status) {
        case CUFFT_INVALID_PLAN: return "invalid plan";
#ifdef CUFFT_HAS_LICENCES
        case CUFFT_LICENSE_ERROR: return "no licence";
#endif
        default: return "FFT error";
    }
}
#endif

#ifdef CUSPARSEAPI
inline const char* describeStatus(cusparseStatus_t) { return "sparse error"; }
#endif

#ifdef CUSOLVER_COMMON_H_
inline const char* describeStatus(cusolverStatus_t status) {
    switch (status) {
        case CUSOLVER_STATUS_NOT_SUPPORTED: return "not supported";
        case CUSOLVER_STATUS_INVALID_LICENSE: return "no licence";
        default: return "solver error";
    }
}
#endif

#ifdef CURAND_H_
inline const char* describeStatus(curandStatus_t) { return "generator error"; }
#endif

template <typename Status>
void checkStatus(Status status, const char* file, int line) {
    if (status) {
        std::fprintf(stderr, "%s:%d: %s\n", file, line, describeStatus(status));
        std::exit(EXIT_FAILURE);
    }
}

#define checkCuda(call) checkStatus((call), __FILE__, __LINE__)

#ifdef __CUDA_RUNTIME_H__
#define checkLaunch() checkCuda(cudaGetLastError())

inline int cudaBlocksFor(int threads, int perBlock) { return (threads + perBlock - 1) / perBlock; }
#endif

#endif
