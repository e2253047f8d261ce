#include "devices/gpu/opencl_api.h"

#include <fmt/format.h>

#include "devices/gpu/library.h"
#include "runtime/error.h"

namespace freshet::devices::gpu::cl {
namespace {

Api load_opencl() {
    const Library library({"libOpenCL.so.1", "libOpenCL.so"});
    Api api{};
    library.bind(api.platforms, "clGetPlatformIDs");
    library.bind(api.devices, "clGetDeviceIDs");
    library.bind(api.device_info, "clGetDeviceInfo");
    library.bind(api.create_context, "clCreateContext");
    library.bind(api.create_queue, "clCreateCommandQueue");
    library.bind(api.create_buffer, "clCreateBuffer");
    library.bind(api.program_from_source, "clCreateProgramWithSource");
    library.bind(api.program_from_binary, "clCreateProgramWithBinary");
    library.bind(api.build, "clBuildProgram");
    library.bind(api.build_info, "clGetProgramBuildInfo");
    library.bind(api.program_info, "clGetProgramInfo");
    library.bind(api.create_kernel, "clCreateKernel");
    library.bind(api.set_argument, "clSetKernelArg");
    library.bind(api.launch, "clEnqueueNDRangeKernel");
    library.bind(api.fill, "clEnqueueFillBuffer");
    library.bind(api.copy, "clEnqueueCopyBuffer");
    library.bind(api.write, "clEnqueueWriteBuffer");
    library.bind(api.read, "clEnqueueReadBuffer");
    library.bind(api.unmap, "clEnqueueUnmapMemObject");
    library.bind(api.marker, "clEnqueueMarkerWithWaitList");
    library.bind(api.map, "clEnqueueMapBuffer");
    library.bind(api.await_events, "clWaitForEvents");
    library.bind(api.flush, "clFlush");
    library.bind(api.finish, "clFinish");
    library.bind(api.release_context, "clReleaseContext");
    library.bind(api.release_queue, "clReleaseCommandQueue");
    library.bind(api.release_buffer, "clReleaseMemObject");
    library.bind(api.release_program, "clReleaseProgram");
    library.bind(api.release_kernel, "clReleaseKernel");
    library.bind(api.release_event, "clReleaseEvent");
    return api;
}

}  // namespace

const Api& Api::get() {
    static const Api api = load_opencl();
    return api;
}

void check(Status status, const char* action) {
    if (status == 0) return;
    if (status == kAllocationFailure || status == kOutOfHostMemory) {
        throw runtime::OutOfMemory(fmt::format("OpenCL could not {}: out of memory", action));
    }
    throw runtime::Error(fmt::format("OpenCL could not {}: error {}", action, status));
}

}  // namespace freshet::devices::gpu::cl
