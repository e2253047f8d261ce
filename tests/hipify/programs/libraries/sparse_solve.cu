// Multiplies by a sparse matrix, then solves a dense system.
#include <cuda_runtime.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <helper_buffer.h>

void multiply(double* x, double* y) {
    DeviceBuffer<int> rows(std::vector<int>{0, 1, 3}), columns(std::vector<int>{0, 0, 1});
    DeviceBuffer<double> values(std::vector<double>{2, 1, 3});
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;
    checkCuda(cusparseCreate(&handle));
    checkCuda(cusparseCreateCsr(&matrix, 2, 2, 3, rows.get(), columns.get(), values.get(),
                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                CUDA_R_64F));
    checkCuda(cusparseCreateDnVec(&in, 2, x, CUDA_R_64F));
    checkCuda(cusparseCreateDnVec(&out, 2, y, CUDA_R_64F));
    const double one = 1, zero = 0;
    DeviceBuffer<char> work(1 << 16);
    checkCuda(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out,
                           CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, work.get()));
    checkCuda(cusparseDestroy(handle));
}

void solve(double* right) {
    DeviceBuffer<double> matrix(std::vector<double>{4, 1, 1, 3});
    DeviceBuffer<int> info(1);
    cusolverDnHandle_t handle;
    const cublasFillMode_t half = CUBLAS_FILL_MODE_LOWER;
    int size = 0;
    checkCuda(cusolverDnCreate(&handle));
    checkCuda(cusolverDnDpotrf_bufferSize(handle, half, 2, matrix.get(), 2, &size));
    DeviceBuffer<double> work(size);
    checkCuda(cusolverDnDpotrf(handle, half, 2, matrix.get(), 2, work.get(), size, info.get()));
    checkCuda(cusolverDnDpotrs(handle, half, 2, 1, matrix.get(), 2, right, 2, info.get()));
    checkCuda(cusolverDnDestroy(handle));
}

int main() {
    DeviceBuffer<double> x(std::vector<double>{1, 2}), y(2);
    multiply(x.get(), y.get());
    solve(y.get());
    printf("checksum %.4f\n", checksum(y.download()));
}
