// The few things that Freshet asks of MPI.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace freshet::cluster {

/// The ranks of the job. Destroying it ends MPI. One thread may use it at a time.
class World {
public:
    /// Loads and starts MPI; throws runtime::Error if there is none.
    static std::unique_ptr<World> join();
    virtual ~World() = default;

    // Messages between two ranks arrive in order. Their memory is in use until `complete` returns.
    virtual void send(int to, const void* data, size_t bytes) = 0;
    virtual void receive(int from, void* data, size_t bytes) = 0;
    virtual void complete() = 0;

    /// Ends every rank with status 1.
    virtual void abort() = 0;

    int rank = 0;
    int size = 1;
    int rank_on_node = 0;
    int size_of_node = 1;
};

}  // namespace freshet::cluster
