#include "cluster/device.h"

#include "cluster/shares.h"

namespace freshet::cluster {
namespace {

using runtime::Batch;
using runtime::Call;
using runtime::Operand;
using runtime::Transfer;
using runtime::Value;
using Lock = std::lock_guard<std::recursive_mutex>;

constexpr int64_t kLargestProbe = 1024;

/// The ranks all know their windows of a plane by one name.
struct SpreadPlane : runtime::Buffer {
    SpreadPlane(Session& session, const Placement& placement, bool has_halos)
        : session(session), id(session.new_id()) {
        for (int rank = 0; rank < session.spread.ranks; rank++) {
            valid.push_back(has_halos ? placement.window(rank) : placement.owned(rank));
        }
    }
    ~SpreadPlane() override {
        const Lock lock(session.mutex);
        session.release(id);
    }

    static SpreadPlane& of(const Value& value) { return static_cast<SpreadPlane&>(*value.buffer); }

    Session& session;
    const Id id;
    std::vector<Span> valid;  ///< By rank: the part of its window that is up to date.
};

class ClusterDevice : public runtime::Device {
public:
    explicit ClusterDevice(Session& session)
        : session_(session), ranks_(session.spread.ranks), sharer_(session.spread) {}

    std::string name() const override { return session_.server.device().name(); }
    size_t memory() const override { return session_.server.device().memory(); }
    size_t queue_limit() const override { return 256; }
    int64_t launch_cost() const override {
        return ranks_ * (50'000 + session_.server.device().launch_cost());
    }

    void clear(Value& value) override {
        const Lock lock(session_.mutex);
        const Id id = place(value, true);
        const Layout layout = session_.layout_of(value);
        for (int rank = 0; rank < ranks_; rank++) {
            session_.script(rank).add(Command::Alias, id, layout.part(window(value, rank)));
        }
    }

    void upload(const Transfer& transfer, const void* host) override {
        const Lock lock(session_.mutex);
        session_.tidy();
        for (const Transfer::Component& component : transfer.components)
            place(*component.value, true);
        for (int rank = 0; rank < ranks_; rank++) {
            session_.script(rank).add(Command::Upload, transfer.element_bytes,
                                      components(transfer, rank));
        }
        session_.post();
        const Placement placement = session_.layout_of(*transfer.components[0].value).placement;
        for (int rank = 1; rank < ranks_; rank++) {
            const auto [offset, bytes] = place_in_host(transfer, placement, placement.window(rank));
            session_.world.send(rank, static_cast<const char*>(host) + offset, bytes);
        }
        session_.run(const_cast<void*>(host));
    }

    void download(const Transfer& transfer, void* host) override {
        const Lock lock(session_.mutex);
        const Value& first = *transfer.components[0].value;
        const Layout layout = session_.layout_of(first);
        std::vector<std::pair<int, Span>> answers;
        for (int rank = 0; rank < (layout.placement.is_split() ? ranks_ : 1); rank++) {
            const Box box =
                intersect(transfer.box, layout.placement.box_of(layout.placement.owned(rank)));
            if (box.empty()) continue;
            session_.script(rank).add(Command::Download, transfer.element_bytes,
                                      components(transfer, rank),
                                      layout.within(window(first, rank), box));
            if (rank > 0) answers.emplace_back(rank, layout.placement.span_of(box));
        }
        session_.post();
        for (const auto& [rank, span] : answers) {
            const auto [offset, bytes] = place_in_host(transfer, layout.placement, span);
            session_.world.receive(rank, static_cast<char*>(host) + offset, bytes);
        }
        session_.run(host);
    }

    runtime::Progress run(Batch batch, bool may_wait) override {
        const Lock lock(session_.mutex);
        const std::vector<Share> shares = sharer_.divide(batch);
        if (shares.empty()) {
            run_on_root(*batch[0]);
            return {1, "the call before it cannot be divided among the ranks"};
        }
        const size_t calls = shares[0].regions.size();
        // A probe at the end is no reason to run: it will be served from its cone.
        const auto is_small = [](const Call* call) {
            return runtime::count(call->domain) <= kLargestProbe;
        };
        if (may_wait &&
            std::all_of(batch.begin() + static_cast<int64_t>(calls), batch.end(), is_small))
            return {0};
        run_divided(batch.first(calls), shares);
        return {calls, "the halos would outgrow their room"};
    }

    std::vector<runtime::Pushed> compact(Call& call) override {
        const Lock lock(session_.mutex);
        return run_on_root(call);
    }

    void wait() override {
        const Lock lock(session_.mutex);
        session_.tidy();
        session_.tell_all(Command::Wait);
        session_.post();
        std::vector<char> answers(ranks_);
        for (int rank = 1; rank < ranks_; rank++) session_.world.receive(rank, &answers[rank], 1);
        session_.run();
    }

private:
    /// Holdings that stand in for values' windows while a batch runs on one rank.
    using StandIns = std::unordered_map<const Value*, Holding>;

    Id place(Value& value, bool has_halos) {
        value.buffer =
            std::make_shared<SpreadPlane>(session_, session_.layout_of(value).placement, has_halos);
        return SpreadPlane::of(value).id;
    }

    Holding window(const Value& value, int rank) const {
        return {rank, SpreadPlane::of(value).id, session_.layout_of(value).placement.window(rank)};
    }

    /// A name that lasts until the next `tidy`.
    Holding temporary(int rank, const Span& span) {
        const Id id = session_.new_id();
        session_.release(id);
        return {rank, id, span};
    }

    std::vector<HostComponent> components(const Transfer& transfer, int rank) const {
        std::vector<HostComponent> list;
        list.reserve(transfer.components.size());
        for (const auto& [value, offset] : transfer.components) {
            list.push_back({session_.layout_of(*value).part(window(*value, rank)), offset});
        }
        return list;
    }

    /// The offset and length in bytes of the host's data for a span of the transfer's box.
    static std::pair<size_t, size_t> place_in_host(const Transfer& transfer,
                                                   const Placement& placement, const Span& span) {
        const Span all = placement.span_of(transfer.box);
        const size_t slab =
            runtime::count(transfer.box.extents()) / (all.hi - all.lo) * transfer.element_bytes;
        return {(span.lo - all.lo) * slab, (span.hi - span.lo) * slab};
    }

    /// Has a rank fetch what it lacks: into its window if that is large enough.
    void meet_need(const Share::Need& need, int rank, StandIns& stand_ins) {
        const Layout layout = session_.layout_of(*need.value);
        const Holding home = window(*need.value, rank);
        Span wanted = need.kept;
        if (home.span.contains(need.read)) {
            wanted = wanted | need.read;
        } else {
            session_.fetch(layout, home.id, stand_ins[need.value] = temporary(rank, need.read),
                           need.read);
        }
        Span& valid = SpreadPlane::of(*need.value).valid[rank];
        wanted = wanted | valid;
        session_.fetch(layout, home.id, home, {wanted.lo, valid.empty() ? wanted.hi : valid.lo});
        if (!valid.empty()) session_.fetch(layout, home.id, home, {valid.hi, wanted.hi});
        valid = wanted;
    }

    /// With `reads_only`, bases and outputs are always in their windows.
    void add_call(const Call& call, const Box& region, int rank, const StandIns& stand_ins,
                  bool reads_only, const std::vector<Id>& vouts = {}) {
        std::vector<LocalOperand> operands;
        for (const Operand& operand : call.operands) {
            const bool may_stand_in = !reads_only || operands.size() < call.kernel->reads;
            const auto holding = [&](const Value* value) {
                const auto found = may_stand_in ? stand_ins.find(value) : stand_ins.end();
                return found != stand_ins.end() ? found->second : window(*value, rank);
            };
            const Layout layout = session_.layout_of(*operand.value);
            const Holding held = holding(operand.value);
            operands.push_back({layout.part(held), layout.within(held, operand.box()),
                                operand.base != nullptr ? holding(operand.base).id : 0});
        }
        auto [name, is_new] = names_.try_emplace(call.kernel);
        if (is_new) name->second = name_of(*call.kernel);
        session_.script(rank).add(Command::Call, CallHeader{name->second, call.domain, region},
                                  call.constants, operands, vouts);
    }

    void run_divided(Batch batch, const std::vector<Share>& shares) {
        session_.tidy();
        std::vector<StandIns> stand_ins(ranks_);
        for (int rank = 0; rank < ranks_; rank++) {
            for (const Share::Need& need : shares[rank].needs)
                meet_need(need, rank, stand_ins[rank]);
        }
        session_.exchange();
        for (size_t k = 0; k < batch.size(); k++) {
            const Call& call = *batch[k];
            for (const Operand& written : call.writes()) place(*written.value, false);
            for (int rank = 0; rank < ranks_; rank++) {
                if (!shares[rank].regions[k].empty()) {
                    add_call(call, shares[rank].regions[k], rank, stand_ins[rank], true);
                    continue;
                }
                for (const Operand& written : call.writes()) {
                    if (written.base == nullptr) continue;
                    session_.script(rank).add(
                        Command::Alias, SpreadPlane::of(*written.value).id,
                        session_.layout_of(*written.base).part(window(*written.base, rank)));
                }
            }
        }
        finish(batch);
    }

    /// Lets go of all that the batch no longer needs, so that the ranks can work in place, and runs
    /// it.
    void finish(Batch batch) {
        const auto let_go = [&](Value& value) {
            if (!runtime::outlives(value, batch)) value.buffer.reset();
        };
        for (const Call* call : batch) {
            runtime::for_each_input(*call, let_go);
            for (const Operand& written : call->writes()) let_go(*written.value);
        }
        session_.tidy();
        session_.tell_all(Command::Compute);
        session_.run();
    }

    /// Spreads a plane that rank 0 holds whole.
    void hand_out(Value& value, const Holding& whole) {
        place(value, true);
        for (int rank = 0; rank < ranks_; rank++) {
            const Holding home = window(value, rank);
            session_.copy(session_.layout_of(value), whole, home, home.span);
        }
    }

    /// A reduction's tree, a scatter's winner and a vout's order all span the whole stream. To give
    /// the bits of one process, rank 0 gathers the inputs and runs the call alone.
    std::vector<runtime::Pushed> run_on_root(Call& call) {
        session_.tidy();
        StandIns whole;
        runtime::for_each_input(call, [&](const Value& value) {
            const Layout layout = session_.layout_of(value);
            if (whole.contains(&value) || !layout.placement.is_split()) return;
            whole[&value] = temporary(0, layout.placement.whole());
            session_.fetch(layout, SpreadPlane::of(value).id, whole[&value],
                           layout.placement.whole());
        });
        session_.exchange();
        for (const Operand& written : call.writes()) {
            whole[written.value] =
                temporary(0, session_.layout_of(*written.value).placement.whole());
        }
        std::vector<Id> vouts;
        for (const ir::Param& param : call.kernel->ir.params) {
            for (size_t k = 0; param.kind == ir::ParamKind::Vout && k < param.components.size();
                 k++) {
                vouts.push_back(temporary(0, {}).id);
            }
        }
        add_call(call, call.region, 0, whole, false, vouts);
        session_.script(0).add(Command::Compute);
        session_.run();

        for (const Operand& written : call.writes()) hand_out(*written.value, whole[written.value]);
        std::vector<runtime::Pushed> pushed = hand_out_pushed(*call.kernel, vouts);
        session_.exchange();
        Call* const only = &call;
        finish({&only, 1});
        return pushed;
    }

    std::vector<runtime::Pushed> hand_out_pushed(const runtime::Kernel& kernel,
                                                 const std::vector<Id>& ids) {
        std::vector<runtime::Pushed> lists;
        size_t next = 0;
        for (const ir::Param& param : kernel.ir.params) {
            if (param.kind != ir::ParamKind::Vout) continue;
            const int64_t count = session_.server.pushed()[lists.size()];
            lists.push_back({count});
            for (const ir::Scalar scalar : param.components) {
                Value line{scalar, {count, 1, 1, 1}};
                if (count > 0) hand_out(line, {0, ids[next], {0, count}});
                lists.back().planes.push_back(line.buffer);
                next++;
            }
        }
        return lists;
    }

    Session& session_;
    const int ranks_;
    Sharer sharer_;
    std::unordered_map<const runtime::Kernel*, KernelName> names_;
};

}  // namespace

std::unique_ptr<runtime::Device> make_device(Session& session) {
    return std::make_unique<ClusterDevice>(session);
}

}  // namespace freshet::cluster
