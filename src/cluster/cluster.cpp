#include "cluster/cluster.h"

#include <fmt/format.h>
#include <omp.h>

#include <thread>

#include "cluster/device.h"
#include "devices/cpu/machine.h"

namespace freshet::cluster {
namespace {

constexpr int kUsualLeastSplit = 1 << 18;

/// On rank 0. None of it is ever destroyed but the world, because streams may outlive exit
/// handlers.
Session* session = nullptr;

/// The ranks of one machine share out its GPUs.
devices::Offer choose_own_device(const World& world) {
    const std::string_view wanted = devices::name_from_environment();
    devices::Offer first = devices::choose(wanted);
    const size_t colon = first.name.find(':');
    if (colon == std::string::npos || wanted.find(':') != std::string::npos) return first;
    std::vector<devices::Offer> alike = devices::list_offers();
    std::erase_if(alike, [&](const devices::Offer& other) {
        return !other.open || other.merit != first.merit ||
               !other.name.starts_with(first.name.substr(0, colon));
    });
    return alike[world.rank_on_node % alike.size()];
}

std::unique_ptr<Server> make_server(World& world) {
    runtime::Settings settings = runtime::Settings::from_environment();
    const int share = static_cast<int>(std::thread::hardware_concurrency()) / world.size_of_node;
    if (settings.threads == 0) settings.threads = std::clamp(share, 1, omp_get_max_threads());
    settings.tile_bytes =
        static_cast<int>(cpu::cache_per_thread(settings.threads * world.size_of_node));
    settings.profile = false;
    return std::make_unique<Server>(world, choose_own_device(world).open(settings), settings);
}

void stop() {
    const std::lock_guard lock(session->mutex);
    session->tell_all(Command::Stop);
    session->run();
    if (runtime::Settings::from_environment().profile) {
        fmt::print(stderr, "{} ranks made {} exchanges: {} messages, {} bytes\n",
                   session->world.size, session->exchanges, session->messages, session->bytes);
    }
    delete &session->world;
}

}  // namespace

void start() {
    if (runtime::number_from_environment("FRESHET_CLUSTER", 0, 1) == 0) return;
    const int least_split = runtime::number_from_environment("FRESHET_SPLIT_MIN", 1, INT32_MAX);
    list_modules();
    World* world = World::join().release();
    try {
        Server* server = make_server(*world).release();
        if (world->rank == 0) {
            session =
                new Session(*world, *server, least_split > 0 ? least_split : kUsualLeastSplit);
            std::atexit(stop);
            return;
        }
        serve(*world, *server);
    } catch (const std::exception& error) {
        end_job(*world, error);
    }
    delete world;
    std::_Exit(0);
}

std::optional<devices::Offer> offer() {
    if (session == nullptr) return std::nullopt;
    return devices::Offer{
        session->server.device().name(), "the ranks of the MPI job",
        [](const runtime::Settings& /*settings*/) { return make_device(*session); }};
}

}  // namespace freshet::cluster
