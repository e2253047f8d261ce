// Device memory that frees itself, and repeatable test data.
#pragma once

#include <cuda_runtime_api.h>

#include <vector>

#include "helper_check.h"

template <typename T>
class DeviceBuffer {
public:
    explicit DeviceBuffer(size_t count) : count_(count) {
        checkCuda(cudaMalloc(reinterpret_cast<void**>(&data_), bytes()));
        checkCuda(cudaMemset(data_, 0, bytes()));
    }
    explicit DeviceBuffer(const std::vector<T>& values) : DeviceBuffer(values.size()) {
        checkCuda(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
    }
    DeviceBuffer(const DeviceBuffer&) = delete;
    ~DeviceBuffer() { checkCuda(cudaFree(data_)); }

    T* get() const { return data_; }
    size_t bytes() const { return count_ * sizeof(T); }

    std::vector<T> download() const {
        std::vector<T> values(count_);
        checkCuda(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
        return values;
    }

private:
    T* data_ = nullptr;
    size_t count_;
};

/// Whole numbers below `limit`.
template <typename T>
std::vector<T> sampleValues(size_t count, unsigned limit, unsigned seed = 1) {
    std::vector<T> values(count);
    for (T& value : values) value = T(((seed = seed * 1664525u + 1013904223u) >> 16) % limit);
    return values;
}

/// A sum that also depends on the order.
template <typename T>
double checksum(const std::vector<T>& values) {
    double sum = 0;
    for (size_t i = 0; i < values.size(); ++i) sum += double(values[i]) * double(i % 7 + 1);
    return sum;
}
