#include "runtime/queue.h"

namespace freshet::runtime {
namespace {

template <class T>
T* reuse_or_add(std::vector<T*>& spare, std::deque<T>& all) {
    if (spare.empty()) return &all.emplace_back();
    T* found = spare.back();
    spare.pop_back();
    return found;
}

}  // namespace

HeldValue Queue::make_value(ir::Scalar scalar, const Extents& extents) {
    Value* value = reuse_or_add(spare_values_, all_values_);
    value->scalar = scalar;
    value->extents = extents;
    value->serial = ++last_serial_;
    value->references = 1;
    value->is_current = value->is_wanted = false;
    return adopt(value);
}

HeldValue Queue::hold(Value* value) {
    value->references++;
    return adopt(value);
}

HeldCall Queue::hold(Call* call) {
    call->references++;
    return {call, {this}};
}

void Queue::free_value(Value* value) {
    value->buffer.reset();
    value->producer = nullptr;
    spare_values_.push_back(value);
}

void Queue::drop_reference(Value* value) {
    if (--value->references > 0) return;
    if (value->producer == nullptr) {
        free_value(value);
    } else if (--value->producer->references == 0) {
        dying_.push_back(value->producer);
    }
}

void Queue::free_dying_calls() {
    while (!dying_.empty()) {
        Call* call = dying_.back();
        dying_.pop_back();
        for_each_input(*call, [&](Value& value) { drop_reference(&value); });
        for (const Operand& written : call->writes()) {
            if (written.value != nullptr) free_value(written.value);
        }
    }
}

void Release::operator()(Value* value) const {
    queue->drop_reference(value);
    if (!queue->dying_.empty()) queue->free_dying_calls();
}

void Release::operator()(Call* call) const {
    if (--call->references == 0) queue->dying_.push_back(call);
    queue->free_dying_calls();
}

Call* Queue::make_call(const Kernel& kernel, const Extents& domain) {
    Call* call = reuse_or_add(spare_calls_, all_calls_);
    call->kernel = &kernel;
    call->domain = domain;
    call->region = Box::of(domain);
    call->constants.resize(kernel.ir.constant_words);
    call->known_footprints.reset();
    call->views.clear();
    call->views.reserve(kernel.ir.slots.size());  // operands point into it
    call->references = 0;
    call->is_recipe = false;
    calls_.push_back(call);  // dead until it is pushed
    return call;
}

void Queue::push(Call* call) {
    for_each_input(*call, [](Value& value) { value.references++; });
    for (const Operand& written : call->writes()) written.value->producer = call;
    call->references = call->writes().size();
}

void Queue::retire(Call& call) {
    if (call.references == 0) return;
    const std::span<Operand> writes = std::span(call.operands).subspan(call.kernel->reads);
    for (const Operand& written : writes) {
        if (written.value->buffer && written.value->references > 0) call.references--;
    }
    call.is_recipe = call.references > 0;
    for (Operand& written : writes) {
        Value* value = written.value;
        if (value->references == 0) value->buffer.reset();
        if (!value->buffer) continue;
        value->producer = nullptr;
        written.value = nullptr;
        if (!call.is_recipe) continue;
        // Should the recipe be followed, this output is computed again, for no one.
        written.value = make_value(value->scalar, value->extents).release();
        written.value->references = 0;
        written.value->producer = &call;
    }
    if (call.is_recipe) return;
    dying_.push_back(&call);
    free_dying_calls();
}

std::span<Call* const> Queue::calls() {
    std::erase_if(calls_, [&](Call* call) {
        if (call->references == 0) spare_calls_.push_back(call);
        return call->references == 0;
    });
    return calls_;
}

}  // namespace freshet::runtime
