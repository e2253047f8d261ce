"""The workloads, written once for any array module, with the same data as the CUDA peers."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

Array = Any
Fields = list[Array]
Coefficients = dict[str, Array]
Shift = Callable[[Array, int, int], Array]
Step = Callable[[Shift, Fields, Coefficients, Array], Fields]
Work = Callable[[], Array]


class Framework(Protocol):
    """What a peer supplies. Work is compiled on its first call; variants have names."""

    xp: Any

    def single(self, function: Callable[..., Array], *arrays: Array) -> Work: ...

    def stencil(
        self, step: Step, start: Fields, c: Coefficients, sources: Array
    ) -> dict[str, Work]: ...

    def wait(self, result: Array) -> None: ...

    def to_numpy(self, result: Array) -> Array: ...


def noise(count: int, seed: int = 12345) -> Array:
    """The generator of fdtd.br, seed = seed * 1664525 + 1013904223, in closed form."""
    power = np.cumprod(np.full(count, 1664525, np.uint32), dtype=np.uint32)
    series = np.cumsum(power, dtype=np.uint32) - power + np.uint32(1)
    state = power * np.uint32(seed) + series * np.uint32(1013904223)
    return (state >> 8).astype(np.float32) / np.float32(16777216)


def cpml_profile(n: int, shift: float) -> Fields:
    x = np.arange(n) + shift
    depth = np.maximum(np.maximum(10 - x, x - (n - 11)) / 10, 0)
    sigma, kappa, alpha = 3.2 * depth**3, 1 + 2 * depth**3, 0.02 * np.maximum(1 - depth, 0)
    b = np.exp(-(sigma / kappa + alpha) * 0.7)
    c = sigma * (b - 1) / (sigma * kappa + kappa * kappa * alpha)
    return [v.astype(np.float32) for v in (1 / kappa, np.where(depth > 0, b, 0), c)]


def fdtd_scene(n: int) -> tuple[Fields, Coefficients]:
    """The "rough" scene: the seven fields, and the coefficients by name."""
    eps = 1 + noise(n * n).reshape(n, n)
    mu, loss = 1 + 0.25 * (2 - eps), 1e-4 * eps
    inside, cs = np.zeros_like(eps), np.zeros_like(eps)
    inside[1:-1, 1:-1] = 1
    cs[n // 2, n // 4] = 1
    chh, che = (1 - loss) / (1 + loss), 0.7 / (mu * (1 + loss))
    c = {
        "Ceze": inside * chh,
        "Cezh": inside * 0.7 / (eps * (1 + loss)),
        "Cs": cs,
        "Chxh": chh,
        "Chxe": che,
        "Chyh": chh.copy(),
        "Chye": che.copy(),
    }
    for node, shift in (("e", 0.0), ("h", 0.5)):
        for name, v in zip("KBC", cpml_profile(n, shift), strict=True):
            c[f"{name}{node}x"], c[f"{name}{node}y"] = v.reshape(1, n), v.reshape(n, 1)
    return [inside * (eps - 1.5)] + [np.zeros_like(eps) for _ in range(6)], c


def pulses(steps: int) -> Array:
    t = (np.arange(1, steps + 1) - 40.0) / 12.0
    return (-t * np.exp(-t * t)).astype(np.float32)


def fdtd_step(shift: Shift, fields: Fields, c: Coefficients, source: Array) -> Fields:
    """shift(a, dx, dy) is a[y + dy, x + dx], clamped at the edges."""
    ez, hx, hy, pxy, pyx, pzx, pzy = fields
    dx, dy = shift(ez, 1, 0) - ez, shift(ez, 0, 1) - ez
    pxy = c["Bhy"] * pxy + c["Chy"] * dy
    pyx = c["Bhx"] * pyx + c["Chx"] * dx
    hx = c["Chxh"] * hx - c["Chxe"] * (c["Khy"] * dy + pxy)
    hy = c["Chyh"] * hy + c["Chye"] * (c["Khx"] * dx + pyx)
    dx, dy = hy - shift(hy, -1, 0), hx - shift(hx, 0, -1)
    pzx = c["Bex"] * pzx + c["Cex"] * dx
    pzy = c["Bey"] * pzy + c["Cey"] * dy
    ez = c["Ceze"] * ez + c["Cezh"] * (c["Kex"] * dx + pzx - c["Key"] * dy - pzy) + c["Cs"] * source
    return [ez, hx, hy, pxy, pyx, pzx, pzy]


def heat_step(shift: Shift, fields: Fields, c: Coefficients, source: Array) -> Fields:
    (u,) = fields
    around = (shift(u, -1, 0) + shift(u, 1, 0)) + (shift(u, 0, -1) + shift(u, 0, 1))
    return [u + 0.2 * (around - 4.0 * u)]


def polynomial(xp: Any, x: Array, y: Array) -> Array:
    t = 1.5 * x + y
    t = t * t
    t = t - x
    t = xp.clip(t, min=0.25)
    t = t * y
    t = 0.5 * t + 1.0
    return t.sum()


def mandelbrot_axes(nx: int, ny: int) -> tuple[Array, Array]:
    return (
        np.float32(-2) + np.arange(nx, dtype=np.float32).reshape(1, -1) * np.float32(3 / nx),
        np.float32(-1) + np.arange(ny, dtype=np.float32).reshape(-1, 1) * np.float32(2 / ny),
    )


def escape_counts(xp: Any, cr: Array, ci: Array) -> Array:
    zr, zi, count = cr, ci, 0.0
    for _ in range(40):
        rr, ii = zr * zr, zi * zi
        count = count + xp.where(rr + ii < 4.0, 1.0, 0.0)
        zr, zi = rr - ii + cr, 2.0 * zr * zi + ci
    return count


def squares(values: Array) -> float:
    return float(np.square(values, dtype=np.float64).sum())


def report_rate(
    framework: Framework, work: Work, passes: int, amount: float, unit: str, variant: str = ""
) -> None:
    """Prints the line that the runner reads, for the median of three warm runs."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        for _ in range(passes):
            framework.wait(work())
        times.append(time.perf_counter() - start)
    seconds = statistics.median(times[1:])
    rate = 1e-6 * amount * passes / seconds
    print(f"{seconds:.6f} s, {rate:.4f} M{unit}/s {variant}", file=sys.stderr)


def run_stencil(framework: Framework, name: str, n: int, steps: int) -> None:
    if name == "fdtd":
        variants = framework.stencil(fdtd_step, *fdtd_scene(n), pulses(steps))
    else:
        variants = framework.stencil(heat_step, [noise(n * n).reshape(n, n)], {}, pulses(steps))
    for variant, work in variants.items():
        field = framework.to_numpy(work())
        if name == "fdtd":
            print(f"sum of Ez^2 {squares(field):.4e}")
        else:
            print(f"sum of (u - 0.5)^2 {squares(field - 0.5):.4e}")
        report_rate(framework, work, 1, n * n * steps, "cell-steps", variant)


def run_single(framework: Framework, name: str, numbers: list[int]) -> None:
    xp, count = framework.xp, numbers[0]
    if name == "saxpy":
        work = framework.single(lambda x, y: 1.5 * x + y, noise(count), noise(count, 777))
        amount, unit = 12 * count, "B"
    elif name == "sum":
        work = framework.single(lambda x: x.sum(), noise(count))
        amount, unit = 4 * count, "B"
    elif name == "polynomial":
        work = framework.single(lambda x, y: polynomial(xp, x, y), noise(count), noise(count, 777))
        amount, unit = count, "elements"
    else:
        axes = mandelbrot_axes(count, numbers[1])
        work = framework.single(lambda cr, ci: escape_counts(xp, cr, ci), *axes)
        amount, unit = count * numbers[1], "pixels"
    result = framework.to_numpy(work())
    print(f"sum of squares {squares(result):.4e}" if result.ndim else f"mean {result / count:.4e}")
    report_rate(framework, work, numbers[-1], amount, unit)


def main(framework: Framework) -> None:
    """Takes a program's name and arguments. Grids are square, and FDTD is `rough` with no probe."""
    name, *arguments = sys.argv[1:]
    numbers = [int(word) for word in arguments if word.isdigit()]
    if name in ("fdtd", "heat"):
        run_stencil(framework, name, numbers[0], numbers[2])
    else:
        run_single(framework, name, numbers)
