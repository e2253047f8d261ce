"""The workloads under jax.jit, with the time loop inside the compiled function."""

from collections.abc import Callable
from importlib import import_module

import numpy as np
from workloads import Array, Coefficients, Fields, Step, Work, main

jax = import_module("jax")
jnp = import_module("jax.numpy")


def shift(a: Array, dx: int, dy: int) -> Array:
    axis, d = (1, dx) if dx else (0, dy)
    return jnp.take(a, jnp.arange(a.shape[axis]) + d, axis, mode="clip")


class Jax:
    xp = jnp

    def single(self, function: Callable[..., Array], *arrays: Array) -> Work:
        compiled, arguments = jax.jit(function), jax.device_put(arrays)
        return lambda: compiled(*arguments)

    def stencil(
        self, step: Step, start: Fields, c: Coefficients, sources: Array
    ) -> dict[str, Work]:
        def advance(fields: Fields, c: Coefficients, sources: Array) -> Fields:
            def one(fields: Fields, source: Array) -> tuple[Fields, None]:
                return step(shift, fields, c, source), None

            return list(jax.lax.scan(one, fields, sources, unroll=2)[0])

        work = self.single(advance, start, c, sources)
        return {"": lambda: work()[0]}

    def wait(self, result: Array) -> None:
        jax.block_until_ready(result)

    def to_numpy(self, result: Array) -> Array:
        return np.asarray(result)


if __name__ == "__main__":
    main(Jax())
