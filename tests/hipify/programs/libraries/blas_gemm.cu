// Real, complex, half and mixed-precision matrix products.
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <helper_buffer.h>

int main() {
    const int n = 64;
    cublasHandle_t handle;
    checkCuda(cublasCreate(&handle));
    checkCuda(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
    DeviceBuffer<float> a(sampleValues<float>(n * n, 5)), c(n * n);
    const float one = 1, zero = 0;
    checkCuda(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &one, a.get(), n, a.get(), n,
                          &zero, c.get(), n));

    DeviceBuffer<cuComplex> x(n), y(n);
    const cuComplex turn = make_cuComplex(0, 1);
    checkCuda(cublasCaxpy_v2(handle, n, &turn, x.get(), 1, y.get(), 1));

    DeviceBuffer<__half> h(n * n), product(n * n);
    const __half factor = __float2half(1);
    checkCuda(cublasHgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &factor, h.get(), n, h.get(),
                          n, &factor, product.get(), n));

    DeviceBuffer<__nv_bfloat16> b(n * n);
    checkCuda(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.get(), CUDA_R_16BF, n,
                           b.get(), CUDA_R_16BF, n, &one, c.get(), CUDA_R_32F, n, CUDA_R_32F,
                           CUBLAS_GEMM_DEFAULT));
    printf("checksum %.0f\n", checksum(c.download()));
    checkCuda(cublasDestroy(handle));
}
