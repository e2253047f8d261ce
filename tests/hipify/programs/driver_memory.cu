// The driver API's contexts, memory, streams and events, around a kernel of the runtime's.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CU_CHECK(call)                                             \
    do {                                                           \
        const CUresult result = (call);                            \
        if (result != CUDA_SUCCESS) {                              \
            std::printf("line %d: error %d\n", __LINE__, result);  \
            std::exit(1);                                          \
        }                                                          \
    } while (0)

__global__ void addIndex(unsigned* values) { values[threadIdx.x] += threadIdx.x; }

int main() {
    CUdevice cuDevice;
    CUcontext cuContext;
    int devices = 0, warp = 0;
    CU_CHECK(cuInit(0));
    CU_CHECK(cuDeviceGetCount(&devices));
    CU_CHECK(cuDeviceGet(&cuDevice, 0));
    CU_CHECK(cuDevicePrimaryCtxRetain(&cuContext, cuDevice));
    CU_CHECK(cuCtxSetCurrent(cuContext));
    CU_CHECK(cuDeviceGetAttribute(&warp, CU_DEVICE_ATTRIBUTE_WARP_SIZE, cuDevice));

    std::vector<unsigned> values(256);
    const size_t bytes = values.size() * sizeof(unsigned);
    CUdeviceptr first, second;
    CUstream stream;
    CUevent done;
    CU_CHECK(cuMemAlloc(&first, bytes));
    CU_CHECK(cuMemAlloc(&second, bytes));
    CU_CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CU_CHECK(cuEventCreate(&done, CU_EVENT_DISABLE_TIMING));
    CU_CHECK(cuMemsetD32Async(first, 1000, values.size(), stream));
    addIndex<<<1, 256, 0, stream>>>((unsigned*)first);
    CU_CHECK(cuMemcpyDtoDAsync(second, first, bytes, stream));
    CU_CHECK(cuEventRecord(done, stream));
    CU_CHECK(cuEventSynchronize(done));
    CU_CHECK(cuMemcpyDtoH(values.data(), second, bytes));
    std::printf("warps of %d; %u ... %u\n", warp, values.front(), values.back());

    CU_CHECK(cuMemFree(first));
    CU_CHECK(cuMemFree(second));
    CU_CHECK(cuStreamDestroy(stream));
    CU_CHECK(cuDevicePrimaryCtxRelease(cuDevice));
}
