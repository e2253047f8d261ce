#include "cluster/world.h"

#include "runtime/error.h"

#ifdef FRESHET_HAS_MPI

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>

#include "devices/gpu/library.h"

namespace freshet::cluster {
namespace {

using devices::gpu::Library;

/// MPI counts in int.
constexpr size_t kLongestMessage = size_t{1} << 30;

Library load_open_mpi() {
    try {
        // Open MPI's plug-ins look for its symbols in the global scope.
        return Library({"libmpi.so.40"}, Library::Scope::Global);
    } catch (const runtime::Error& error) {
        throw runtime::Error(fmt::format("FRESHET_CLUSTER needs Open MPI: {}", error.what()));
    }
}

/// Errors need no checks, because MPI's default handler ends the job with a message.
class OpenMpi : public World {
public:
    OpenMpi() {
        int provided = 0;
        library_.get<decltype(MPI_Init_thread)>("MPI_Init_thread")(
            nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
        MPI_Comm node = nullptr;
        library_.get<decltype(MPI_Comm_split_type)>("MPI_Comm_split_type")(
            everyone_, MPI_COMM_TYPE_SHARED, 0, library_.get<ompi_info_t>("ompi_mpi_info_null"),
            &node);
        const auto rank_in = library_.get<decltype(MPI_Comm_rank)>("MPI_Comm_rank");
        const auto size_of = library_.get<decltype(MPI_Comm_size)>("MPI_Comm_size");
        rank_in(everyone_, &rank);
        size_of(everyone_, &size);
        rank_in(node, &rank_on_node);
        size_of(node, &size_of_node);
    }
    ~OpenMpi() override { finalize_(); }

    void send(int to, const void* data, size_t bytes) override {
        post(isend_, to, static_cast<const char*>(data), bytes);
    }
    void receive(int from, void* data, size_t bytes) override {
        post(irecv_, from, static_cast<char*>(data), bytes);
    }
    void complete() override {
        waitall_(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
        requests_.clear();
    }
    void abort() override { abort_(everyone_, 1); }

private:
    template <class Start, class Byte>
    void post(Start start, int peer, Byte* data, size_t bytes) {
        for (size_t done = 0; done < bytes; done += kLongestMessage) {
            start(data + done, static_cast<int>(std::min(bytes - done, kLongestMessage)), byte_,
                  peer, 0, everyone_, &requests_.emplace_back());
        }
    }

    Library library_ = load_open_mpi();
    // These are what the macros MPI_COMM_WORLD and MPI_BYTE point at.
    MPI_Comm everyone_ = library_.get<ompi_communicator_t>("ompi_mpi_comm_world");
    MPI_Datatype byte_ = library_.get<ompi_datatype_t>("ompi_mpi_byte");
    decltype(MPI_Isend)* isend_ = library_.get<decltype(MPI_Isend)>("MPI_Isend");
    decltype(MPI_Irecv)* irecv_ = library_.get<decltype(MPI_Irecv)>("MPI_Irecv");
    decltype(MPI_Waitall)* waitall_ = library_.get<decltype(MPI_Waitall)>("MPI_Waitall");
    decltype(MPI_Abort)* abort_ = library_.get<decltype(MPI_Abort)>("MPI_Abort");
    decltype(MPI_Finalize)* finalize_ = library_.get<decltype(MPI_Finalize)>("MPI_Finalize");
    std::vector<MPI_Request> requests_;
};

}  // namespace

std::unique_ptr<World> World::join() { return std::make_unique<OpenMpi>(); }

}  // namespace freshet::cluster

#else

std::unique_ptr<freshet::cluster::World> freshet::cluster::World::join() {
    throw runtime::Error("FRESHET_CLUSTER needs a Freshet that was built with Open MPI's header");
}

#endif
