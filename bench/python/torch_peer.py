"""The workloads under torch.compile, and the stencils also as CUDA graphs."""

from collections.abc import Callable
from importlib import import_module

from workloads import Array, Coefficients, Fields, Step, Work, main

torch = import_module("torch")


def shift(a: Array, dx: int, dy: int) -> Array:
    axis, d = (1, dx) if dx else (0, dy)
    n = a.shape[axis]
    return a.index_select(axis, (torch.arange(n, device=a.device) + d).clamp(0, n - 1))


def device(a: Array) -> Array:
    return torch.from_numpy(a.copy()).cuda()


class Torch:
    xp = torch

    def single(self, function: Callable[..., Array], *arrays: Array) -> Work:
        compiled = torch.compile(function, fullgraph=True, dynamic=False)
        arguments = [device(a) for a in arrays]
        return lambda: compiled(*arguments)

    def stencil(
        self, step: Step, start: Fields, c: Coefficients, sources: Array
    ) -> dict[str, Work]:
        # The fastest number of steps in a compiled call: four for heat, one for FDTD.
        unroll = 4 if len(start) == 1 else 1
        first, coefficients = [device(f) for f in start], {k: device(v) for k, v in c.items()}
        batches = [device(s) for s in sources.reshape(-1, unroll)]

        def advance(fields: Fields, c: Coefficients, source: Array) -> Fields:
            for k in range(unroll):
                fields = step(shift, fields, c, source[k])
            return fields

        compiled = torch.compile(advance, fullgraph=True, dynamic=False)

        def run() -> Array:
            fields = first
            for source in batches:
                fields = compiled(fields, coefficients, source)
            return fields[0]

        run()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = run()

        def replay() -> Array:
            graph.replay()
            return result

        return {"": run, "graph": replay}

    def wait(self, result: Array) -> None:
        torch.cuda.synchronize()

    def to_numpy(self, result: Array) -> Array:
        return result.cpu().numpy()


if __name__ == "__main__":
    main(Torch())
