// The threads of the CPU device.
#pragma once

#include <omp.h>

#include <atomic>
#include <exception>

#include "devices/float_mode.h"

namespace freshet::cpu {

/// Calls `work(task, thread)` for each task below `tasks`, on up to `threads` threads that all have
/// the caller's floating-point mode. Thread t starts with task t, so data stays in the same caches
/// from call to call; later tasks go, in order, to whichever thread is free.
template <class Work>
void for_each_task(int threads, int64_t tasks, const Work& work) {
    if (threads == 1 || tasks <= 1) {
        for (int64_t task = 0; task < tasks; task++) work(task, 0);
        return;
    }
    const uint64_t mode = devices::FloatMode::current();
    std::atomic<int64_t> taken = 0;
    std::atomic_flag has_failed;
    std::exception_ptr failure;
    // The team keeps one size, because OpenMP is slow to change it.
#pragma omp parallel num_threads(threads)
    try {
        const devices::FloatMode same_mode(mode);
        const int thread = omp_get_thread_num();
        const int team = omp_get_num_threads();
        for (int64_t task = thread; task<tasks; task = tasks> team ? team + taken++ : tasks) {
            work(task, thread);
        }
    } catch (...) {
        if (!has_failed.test_and_set()) failure = std::current_exception();
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace freshet::cpu
