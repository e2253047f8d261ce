#include "cluster/server.h"

#include <map>

#include "devices/cpu/pool.h"
#include "runtime/builtins.h"

namespace freshet::cluster {
namespace {

using runtime::HeldValue;
using runtime::Transfer;
using runtime::Value;

size_t bytes_of(const Piece& piece) {
    return runtime::count(piece.box.extents()) * ir::size_of(piece.part.scalar);
}

/// The pieces that go to, or come from, each peer, one after the other in one message.
class Messages {
public:
    explicit Messages(const std::vector<Piece>& pieces) {
        for (const Piece& piece : pieces) sizes[piece.peer] += bytes_of(piece);
        for (const auto& [peer, size] : sizes) blocks_.try_emplace(peer, size);
    }

    char* data(int peer) const { return blocks_.at(peer).data(); }
    /// The place of the next piece.
    char* next(const Piece& piece) {
        used_[piece.peer] += bytes_of(piece);
        return data(piece.peer) + used_[piece.peer] - bytes_of(piece);
    }

    std::map<int, size_t> sizes;

private:
    std::map<int, cpu::Block> blocks_;  // pooled, because new pages cost more than the copying
    std::map<int, size_t> used_;
};

}  // namespace

bool Server::run(Script& script, void* host) {
    while (!script.is_finished()) {
        switch (script.take<Command>()) {
            case Command::Release:
                for (const Id id : script.take_list<Id>()) values_.erase(id);
                break;
            case Command::Upload: upload(script, host); break;
            case Command::Download: download(script, host); break;
            case Command::Exchange: exchange(script); break;
            case Command::Call: call(script); break;
            case Command::Alias: {
                const Id id = script.take<Id>();
                values_[id] = state_.queue.hold(value_of(script.take<Part>()));
                break;
            }
            case Command::Compute: state_.planner.compute_all("a batch"); break;
            case Command::Wait:
                state_.device->wait();
                if (world_.rank != 0) world_.send(0, "", 1);
                if (world_.rank != 0) world_.complete();
                break;
            case Command::Stop: return false;
        }
    }
    return true;
}

Value* Server::value_of(const Part& part) {
    HeldValue& value = values_[part.id];
    if (!value) {
        HeldValue zeros = state_.queue.make_value(part.scalar, part.extents);
        state_.device->clear(*zeros);
        value = std::move(zeros);
    }
    return value.get();
}

void Server::upload(Script& script, void* host) {
    Transfer transfer{.element_bytes = script.take<size_t>()};
    for (const HostComponent& component : script.take_list<HostComponent>()) {
        const Part& part = component.part;
        values_[part.id] = state_.queue.make_value(part.scalar, part.extents);
        transfer.components.push_back({values_[part.id].get(), component.offset});
        transfer.box = Box::of(part.extents);
    }
    std::vector<char> data;
    if (world_.rank != 0) {
        data.resize(runtime::count(transfer.box.hi) * transfer.element_bytes);
        world_.receive(0, data.data(), data.size());
        world_.complete();
    }
    state_.device->upload(transfer, world_.rank != 0 ? data.data() : host);
}

void Server::download(Script& script, void* host) {
    Transfer transfer{.element_bytes = script.take<size_t>()};
    for (const HostComponent& component : script.take_list<HostComponent>()) {
        transfer.components.push_back({value_of(component.part), component.offset});
    }
    transfer.box = script.take<Box>();
    if (world_.rank == 0) return state_.device->download(transfer, host);
    std::vector<char> data(runtime::count(transfer.box.extents()) * transfer.element_bytes);
    state_.device->download(transfer, data.data());
    world_.send(0, data.data(), data.size());
    world_.complete();
}

HeldValue Server::upload_box(ir::Scalar scalar, const Extents& extents, const char* data) {
    HeldValue value = state_.queue.make_value(scalar, extents);
    state_.device->upload({{{value.get(), 0}}, ir::size_of(scalar), Box::of(extents)}, data);
    return value;
}

void Server::exchange(Script& script) {
    const std::vector<Piece> sends = script.take_list<Piece>();
    const std::vector<Piece> receives = script.take_list<Piece>();
    Messages outgoing(sends);
    Messages incoming(receives);
    for (const auto& [peer, size] : incoming.sizes) {
        if (peer != world_.rank) world_.receive(peer, incoming.data(peer), size);
    }
    for (const Piece& piece : sends) {
        const Transfer transfer{
            {{value_of(piece.part), 0}}, ir::size_of(piece.part.scalar), piece.box};
        state_.device->download(transfer, outgoing.next(piece));
    }
    for (const auto& [peer, size] : outgoing.sizes) {
        if (peer != world_.rank) world_.send(peer, outgoing.data(peer), size);
        if (peer == world_.rank) std::memcpy(incoming.data(peer), outgoing.data(peer), size);
    }
    world_.complete();
    for (const Piece& piece : receives) {
        HeldValue arrived =
            upload_box(piece.part.scalar, piece.box.extents(), incoming.next(piece));
        if (piece.box != Box::of(piece.part.extents)) {
            arrived = runtime::copy_plane(state_, {arrived.get()}, value_of(piece.part), piece.box);
        }
        values_[piece.part.id] = std::move(arrived);
        state_.planner.compute_all("a halo");
    }
}

void Server::call(Script& script) {
    const auto header = script.take<CallHeader>();
    const runtime::Kernel& kernel = kernel_named(header.kernel);
    std::vector<uint32_t> constants = script.take_list<uint32_t>();
    const std::vector<LocalOperand> operands = script.take_list<LocalOperand>();
    const std::vector<Id> vouts = script.take_list<Id>();

    runtime::Call* call = state_.queue.make_call(kernel, header.domain);
    call->region = header.region;
    call->operands.resize(operands.size());
    call->constants = std::move(constants);
    for (uint32_t slot = 0; slot < operands.size(); slot++) {
        const auto& [part, view, base] = operands[slot];
        runtime::Operand& operand = call->operands[slot];
        if (slot >= kernel.reads)
            values_[part.id] = state_.queue.make_value(part.scalar, part.extents);
        operand = {value_of(part)};
        if (base != 0) operand.base = value_of({base, part.scalar, part.extents});
        if (view != Box::of(part.extents)) operand.view = &call->views.emplace_back(view);
    }
    state_.queue.push(call);
    if (!kernel.pushes) return;
    const runtime::HeldCall held = state_.queue.hold(call);
    keep_pushed(kernel, vouts);
}

void Server::keep_pushed(const runtime::Kernel& kernel, const std::vector<Id>& ids) {
    const std::vector<runtime::Pushed> lists = state_.planner.compact();
    pushed_.clear();
    size_t next = 0;
    for (const ir::Param& param : kernel.ir.params) {
        if (param.kind != ir::ParamKind::Vout) continue;
        const runtime::Pushed& list = lists[pushed_.size()];
        pushed_.push_back(list.count);
        for (size_t k = 0; k < param.components.size(); k++, next++) {
            if (list.count == 0) continue;
            values_[ids[next]] =
                state_.queue.make_value(param.components[k], {list.count, 1, 1, 1});
            values_[ids[next]]->buffer = list.planes[k];
        }
    }
}

}  // namespace freshet::cluster
