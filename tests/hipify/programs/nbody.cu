// All-pairs gravity, with the program's own operators on float3.
#include <helper_buffer.h>
#include <helper_vector.h>

constexpr int kBodies = 512;

__global__ void accelerate(float3* velocities, const float3* positions, float step) {
    __shared__ float tile[128][3];
    const int body = blockIdx.x * blockDim.x + threadIdx.x;
    float3 pull = make_float3(0, 0, 0);
    for (int first = 0; first < kBodies; first += 128) {
        const float3 other = positions[first + threadIdx.x];
        tile[threadIdx.x][0] = other.x, tile[threadIdx.x][1] = other.y, tile[threadIdx.x][2] = other.z;
        __syncthreads();
        for (const float* at : tile) {
            const float3 gap = make_float3(at[0], at[1], at[2]) - positions[body];
            const float3 square = gap * gap;
            const float inverse = inverseRoot(square.x + square.y + square.z + 0.1f);
            pull += gap * (inverse * inverse * inverse);
        }
        __syncthreads();
    }
    velocities[body] += pull * step;
}

__global__ void move(float3* positions, const float3* velocities, float step) {
    positions[threadIdx.x] += velocities[threadIdx.x] * step;
}

int main() {
    DeviceBuffer<float> positions(sampleValues<float>(3 * kBodies, 40)), velocities(3 * kBodies);
    float3* x = reinterpret_cast<float3*>(positions.get());
    float3* v = reinterpret_cast<float3*>(velocities.get());
    for (int step = 0; step < 10; ++step) {
        accelerate<<<kBodies / 128, 128>>>(v, x, 0.01f);
        ::move<<<1, kBodies>>>(x, v, 0.01f);
    }
    checkLaunch();
    printf("checksum %.3f, host root %g\n", checksum(positions.download()), inverseRoot(4));
}
