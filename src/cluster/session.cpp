#include "cluster/session.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace freshet::cluster {

void Session::tidy() {
    if (released_.empty()) return;
    for (Script& script : scripts_) script.add(Command::Release, released_);
    released_.clear();
}

void Session::tell_all(Command command) {
    for (Script& script : scripts_) script.add(command);
}

void Session::copy(const Layout& layout, const Holding& from, const Holding& to, const Span& span) {
    if (span.empty()) return;
    const Box box = layout.placement.box_of(span);
    sends_[from.rank].push_back({to.rank, layout.part(from), layout.within(from, box)});
    receives_[to.rank].push_back({from.rank, layout.part(to), layout.within(to, box)});
    if (from.rank != to.rank)
        bytes += runtime::count(box.extents()) * static_cast<int64_t>(ir::size_of(layout.scalar));
}

void Session::fetch(const Layout& layout, Id id, const Holding& to, const Span& span) {
    for (int rank = 0; rank < spread.ranks && !span.empty(); rank++) {
        if (!layout.placement.is_split() && rank != to.rank) continue;
        copy(layout, {rank, id, layout.placement.window(rank)}, to,
             span & layout.placement.owned(rank));
    }
}

void Session::exchange() {
    const int64_t before = messages;
    for (int rank = 0; rank < spread.ranks; rank++) {
        if (sends_[rank].empty() && receives_[rank].empty()) continue;
        std::set<int> peers = {rank};
        for (const Piece& piece : sends_[rank]) peers.insert(piece.peer);
        messages += std::ssize(peers) - 1;
        scripts_[rank].add(Command::Exchange, std::exchange(sends_[rank], {}),
                           std::exchange(receives_[rank], {}));
    }
    if (messages > before) exchanges++;
}

void Session::post() {
    if (!lengths_.empty()) return;
    for (const Script& script : scripts_) lengths_.push_back(script.bytes.size());
    for (int rank = 1; rank < spread.ranks; rank++) {
        if (lengths_[rank] == 0) continue;
        world.send(rank, &lengths_[rank], sizeof(size_t));
        world.send(rank, scripts_[rank].bytes.data(), lengths_[rank]);
    }
}

void Session::run(void* host) {
    post();
    world.complete();
    lengths_.clear();
    std::vector<Script> scripts = std::exchange(scripts_, std::vector<Script>(spread.ranks));
    try {
        server.run(scripts[0], host);
    } catch (const runtime::Error& error) {
        end_job(world, error);  // the other ranks have gone ahead, so nothing can be retried
    }
}

void serve(World& world, Server& server) {
    for (bool goes_on = true; goes_on;) {
        size_t length = 0;
        world.receive(0, &length, sizeof length);
        world.complete();
        Script script;
        script.bytes.resize(length);
        world.receive(0, script.bytes.data(), length);
        world.complete();
        goes_on = server.run(script);
    }
}

void end_job(World& world, const std::exception& error) {
    std::fflush(nullptr);
    fmt::print(stderr, "error: on rank {}: {}\n", world.rank, error.what());
    world.abort();
    std::_Exit(1);
}

}  // namespace freshet::cluster
