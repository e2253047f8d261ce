#include "differential/program.h"

#include <deque>

#include "differential/kernels.h"
#include "differential/random.h"

namespace freshet::differential {
namespace {

using runtime::Box;
using runtime::Extents;
using runtime::Stream;

struct Shape {
    int rank;
    Extents extents;
};

Shape choose_shape(Random& random) {
    const auto up_to = [&](int most) -> int64_t { return random.between(1, most); };
    switch (random.between(0, 11)) {
        case 0: return {1, {up_to(70), 1, 1, 1}};
        case 1: return {1, {4096 + up_to(40000), 1, 1, 1}};
        case 2: return {2, {up_to(5), up_to(5), 1, 1}};
        case 3: return {2, {up_to(70), up_to(20), 1, 1}};
        case 4: return {2, {up_to(9), 1500 + up_to(2000), 1, 1}};
        case 5: return {2, {2048 + up_to(1200), up_to(40), 1, 1}};
        case 6: return {3, {up_to(20), up_to(6), up_to(6), 1}};
        case 7: return {3, {up_to(70), 20 + up_to(30), up_to(70), 1}};
        case 8: return {2, {32 + up_to(40), 400 + up_to(500), 1, 1}};
        default: return {2, {60 + up_to(100), 70 + up_to(130), 1, 1}};
    }
}

class Program {
public:
    Program(uint64_t seed, std::shared_ptr<runtime::Runtime> runtime)
        : random_(seed),
          shape_(choose_shape(random_)),
          runtime_(std::move(runtime)),
          is_plain_(random_.one_in(2)),
          is_calm_(random_.one_in(3)) {
        for (int k = random_.between(2, 7); k > 0; k--) {
            streams_.push_back(make_stream(shape_));
            if (!random_.one_in(5)) upload(streams_.back(), random_);
        }
        upload(line_, random_);
        for (int k = random_.one_in(4) ? 2 : 0; k > 0; k--) {
            Shape shape = shape_;
            for (int64_t& extent : shape.extents) extent -= extent > 2 ? random_.between(0, 2) : 0;
            upload(staggered_.emplace_back(make_stream(shape)), random_);
        }
    }

    Transcript run() {
        for (int phase = random_.between(1, 3); phase > 0; phase--) {
            // A time loop makes the same choices at every step.
            const Random loop(random_.between(0, INT32_MAX));
            const int actions = random_.between(1, 5);
            for (int step = random_.pick({1, 1, 2, 5, 12, 20}); step > 0; step--) {
                Random choices = loop;
                for (int k = 0; k < actions; k++) act(choices);
                if (random_.one_in(8)) observe(random_);
            }
            observe(random_);
        }
        download(record_);
        for (const Stream& stream : staggered_) download(stream);
        for (const Stream& stream : streams_) download(stream);
        return std::move(transcript_);
    }

private:
    Stream make_stream(const Shape& shape) const {
        return {runtime_, {{{ir::Scalar::F32, 0}}, sizeof(float)}, shape.rank, shape.extents};
    }

    Stream& any_stream(Random& random) {
        return streams_[random.between(0, std::ssize(streams_) - 1)];
    }

    /// A view with the given extents, anywhere in `stream`.
    static Stream view_of(const Stream& stream, const Extents& extents, Random& random) {
        Box box;
        for (int axis = 0; axis < runtime::kAxes; axis++) {
            box.lo[axis] = random.between(0, stream.extents()[axis] - extents[axis]);
            box.hi[axis] = box.lo[axis] + extents[axis];
        }
        return stream.domain(box);
    }

    Extents part_of_shape(Random& random) const {
        Extents extents = shape_.extents;
        const bool is_interior = !random.one_in(3);
        for (int64_t& extent : extents) {
            extent = is_interior ? std::max<int64_t>(extent - 2, 1) : random.between(1, extent);
        }
        return extents;
    }

    /// Noise; or, in a calm program, slabs that are nearly all equal.
    void upload(const Stream& stream, Random& random) {
        const int64_t total = runtime::count(stream.extents());
        const int64_t slab = total / stream.extents()[stream.rank() - 1];
        if (std::ssize(host_) != total || !random.one_in(4)) {
            host_.resize(total);
            for (int64_t k = 0; k < total; k++) {
                host_[k] = is_calm_ && k >= slab ? host_[k - slab] : random_.real();
            }
            if (random_.one_in(3)) host_[random_.between(0, total - 1)] = 1;
        }
        stream.read_from_host(host_.data());
    }

    void download(const Stream& stream) {
        std::vector<float>& exact = transcript_.exact;
        exact.resize(exact.size() + runtime::count(stream.extents()));
        stream.write_to_host(&*(exact.end() - runtime::count(stream.extents())));
    }

    void act(Random& random) {
        const int kind = random.between(0, is_plain_ ? 9 : 17);
        const Stream& stream = any_stream(random);
        if (random.one_in(12)) {
            const int64_t at = records_++ % record_.extents()[0];
            record_.domain({{at, 0, 0, 0}, {at + 1, 1, 1, 1}})
                .assign(view_of(stream, runtime::kOneElement, random));
        } else if (kind < 8) {
            call_random_kernel(random);
        } else if (kind < 10) {
            std::swap(streams_[0], streams_[random.between(1, std::ssize(streams_) - 1)]);
        } else if (kind == 10) {
            upload(random.one_in(2) ? stream : view_of(stream, part_of_shape(random), random),
                   random);
        } else if (kind == 11) {
            any_stream(random) = make_stream(shape_);
        } else if (kind == 12) {
            const runtime::Argument arguments[] = {{.stream = &stream}, {.stream = &line_}};
            runtime::call(images::shuffle, arguments);
        } else if (kind > 14) {
            copy_slab(stream, random);
        } else {
            observe(random);
        }
    }

    /// As boundary conditions do: mostly between neighbours, but not always.
    void copy_slab(const Stream& stream, Random& random) const {
        const int axis = random.between(0, shape_.rank - 1);
        const int last = static_cast<int>(shape_.extents[axis]) - 1;
        const auto slab = [&](int at) {
            Box box = Box::of(shape_.extents);
            box.lo[axis] = std::clamp(at, 0, last);
            box.hi[axis] = box.lo[axis] + 1;
            return stream.domain(box);
        };
        const int to = random.pick({0, last, last / 2});
        slab(to).assign(slab(to + random.pick({1, -1, 2, -2, last, -last, last - 1, 1 - last})));
    }

    void call_random_kernel(Random& random) {
        RandomKernel kernel = random.pick(kRandomKernels);
        while (kernel.rank != shape_.rank) kernel = random.pick(kRandomKernels);
        const bool uses_views = !is_plain_ && random.one_in(3);
        const Extents domain = uses_views ? part_of_shape(random)
                               : !staggered_.empty() && random.one_in(2)
                                   ? staggered_[random.between(0, 1)].extents()
                                   : shape_.extents;
        const float gain = random_.real();
        const float shift = random.pick({0.0F, 1.0F, -1.0F, 2.0F, 0.5F});
        const float size[3] = {static_cast<float>(domain[0]), static_cast<float>(domain[1]),
                               static_cast<float>(domain[2])};
        std::vector<runtime::Argument> arguments = {{&gain}, {&shift}, {size}};
        std::deque<Stream> passed;
        const std::vector<ir::Param>& params = runtime::kernel_of(*kernel.image).ir.params;
        while (arguments.size() < params.size() &&
               params[arguments.size()].kind < ir::ParamKind::IndexOf) {
            passed.push_back(choose_argument(params[arguments.size()], domain, random));
            arguments.push_back({.stream = &passed.back()});
        }
        const Box region = Box::of(part_of_shape(random));
        runtime::call(*kernel.image, arguments,
                      {.region = !is_plain_ && random.one_in(12) ? &region : nullptr});
    }

    Stream choose_argument(const ir::Param& param, const Extents& domain, Random& random) {
        if (param.name == "line") return line_;
        if (param.kind == ir::ParamKind::Iterator) {
            const float start = is_plain_ ? 0 : random.pick({0.0F, 0.0F, 1.0F, 0.5F, -0.25F});
            std::vector<runtime::Ramp> ramps(shape_.rank);
            for (int axis = 0; axis < shape_.rank; axis++)
                ramps[axis] = {start, start + static_cast<float>(domain[axis])};
            return Stream::iterator(runtime_, ramps, shape_.rank, domain);
        }
        for (const Stream& stream : staggered_) {
            const bool fits = param.kind == ir::ParamKind::Gather || stream.extents() == domain;
            if (fits && !random.one_in(param.kind == ir::ParamKind::Output ? 8 : 2)) return stream;
        }
        const Stream& stream = any_stream(random);
        const bool is_resized =
            param.kind != ir::ParamKind::Output && !is_plain_ && random.one_in(8);
        return view_of(stream, is_resized ? part_of_shape(random) : domain, random);
    }

    void observe(Random& random) {
        const Stream& stream = any_stream(random);
        const Stream one = make_stream({1, runtime::kOneElement});
        const Stream cell = view_of(stream, runtime::kOneElement, random);
        const Extents& at = cell.box().lo;
        const float where[3] = {static_cast<float>(at[0]), static_cast<float>(at[1]),
                                static_cast<float>(at[2])};
        const int kind = random.between(0, 7);
        if (kind == 0) return download(view_of(stream, part_of_shape(random), random));
        if (kind == 1) return download(cell);
        if (kind == 2) return runtime_->finish();
        if (kind <= 4) {
            const runtime::Argument arguments[] = {{.stream = &stream}, {where}, {.stream = &one}};
            runtime::call(images::probe, arguments);
            return download(one);
        }
        if (kind == 5) {
            Extents rows = shape_.extents;
            rows[random.between(0, shape_.rank - 1)] = 1;
            const Stream target = view_of(any_stream(random), rows, random);
            const runtime::Argument arguments[] = {{.stream = &stream}, {.stream = &target}};
            return runtime::call(images::largest, arguments);
        }
        const runtime::Argument arguments[] = {{.stream = &stream}, {.stream = &one}};
        runtime::call(images::total, arguments);
        one.write_to_host(&transcript_.sums.emplace_back());
        transcript_.sums.back() /= static_cast<float>(runtime::count(shape_.extents));
    }

    Random random_;
    Shape shape_;
    std::shared_ptr<runtime::Runtime> runtime_;
    bool is_plain_;  // no views, resizes or uploads on the way, so that batches grow long
    bool is_calm_;
    std::vector<Stream> streams_;
    std::vector<Stream> staggered_;  // none, or two that are a little smaller
    Stream line_ = make_stream({1, {shape_.extents[shape_.rank - 1], 1, 1, 1}});
    Stream record_ =
        make_stream({shape_.rank, {7, 1, 1, 1}});  // of single elements, read at the end
    int64_t records_ = 0;
    std::vector<float> host_;
    Transcript transcript_;
};

}  // namespace

int64_t program_size(uint64_t seed) {
    Random random(seed);
    return runtime::count(choose_shape(random).extents);
}

Transcript run_program(uint64_t seed, const std::shared_ptr<runtime::Runtime>& runtime) {
    return Program(seed, runtime).run();
}

}  // namespace freshet::differential
