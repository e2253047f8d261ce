// Rank 0's side of a cluster: the scripts that it is writing, and what each rank holds.
#pragma once

#include <mutex>

#include "cluster/placement.h"
#include "cluster/server.h"

namespace freshet::cluster {

/// A span of a plane that one rank holds under one name.
struct Holding {
    int rank;
    Id id;
    Span span;
};

/// A plane as the ranks see it.
struct Layout {
    ir::Scalar scalar;
    Placement placement;

    Part part(const Holding& holding) const {
        return {holding.id, scalar, placement.box_of(holding.span).extents()};
    }
    /// `box`, counted from the corner of the holding.
    Box within(const Holding& holding, const Box& box) const {
        return box.from(placement.box_of(holding.span).lo);
    }
};

/// Every runtime of the process shares it, under `mutex`.
class Session {
public:
    Session(World& world, Server& server, int64_t least_split)
        : world(world),
          server(server),
          spread{world.size, least_split},
          scripts_(world.size),
          sends_(world.size),
          receives_(world.size) {}

    Id new_id() { return ++last_id_; }
    /// Every rank forgets the name when it reaches the next `tidy`.
    void release(Id id) { released_.push_back(id); }
    void tidy();

    Layout layout_of(const runtime::Value& value) const {
        return {value.scalar, {value.extents, spread}};
    }
    Script& script(int rank) { return scripts_[rank]; }
    void tell_all(Command command);

    /// Copies a span in the next exchange.
    void copy(const Layout& layout, const Holding& from, const Holding& to, const Span& span);
    /// The same from whichever ranks own the span.
    void fetch(const Layout& layout, Id id, const Holding& to, const Span& span);
    /// Ends the exchange that `copy` and `fetch` added to.
    void exchange();

    /// Starts sending the other ranks their scripts, so that data can follow them before `run`.
    void post();
    /// Sends the scripts, runs rank 0's own, and starts new ones. Messages that were started after
    /// `post` are completed too.
    void run(void* host = nullptr);

    std::recursive_mutex mutex;
    World& world;
    Server& server;
    const Spread spread;

    // For the profile.
    int64_t exchanges = 0;
    int64_t messages = 0;
    int64_t bytes = 0;

private:
    std::vector<Script> scripts_;
    std::vector<size_t> lengths_;  // of the scripts, once they are posted
    std::vector<std::vector<Piece>> sends_;
    std::vector<std::vector<Piece>> receives_;
    std::vector<Id> released_;
    Id last_id_ = 0;
};

/// Waits for scripts from rank 0 and runs them, until one says to stop.
void serve(World& world, Server& server);

/// Reports a fault, and ends every rank with status 1.
[[noreturn]] void end_job(World& world, const std::exception& error);

}  // namespace freshet::cluster
