"""The Python package on a GPU against the fastest of PyTorch, CuPy and JAX, or on one core against NumPy.

Usage: python.py [gpu | host] [seed] [peers to leave out...]. Each line has psort's time and the fastest peer's, in microseconds, and their ratio.
"""

import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

import psort

Array = Any
Case = tuple[str, Callable[[], Array], dict[str, Callable[[], Array]]]


def timed(call: Callable[[], object], wait: Callable[[object], object]) -> float:
    wait(call())
    times: list[float] = []
    while len(times) < 3 or (len(times) < 25 and sum(times) < 0.004):
        start = time.perf_counter()
        wait(call())
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def gpu_cases(dtype: str, length: int) -> Iterator[Case]:
    """The first peer of each case gives the expected result."""
    torch, cupy, jax = (import_module(name) for name in ("torch", "cupy", "jax"))
    jnp = jax.numpy

    def drawn(count: int) -> Array:
        if dtype == "int64":
            return torch.randint(0, 1 << 40, (count,), device="cuda")
        return torch.randn(count, device="cuda", dtype=getattr(torch, dtype))

    def with_peers(name: str, own: Any, arrays: list[Array], **peers: Any) -> Case:
        views = {"torch": lambda x: x, "cupy": cupy.from_dlpack, "jax": jnp.from_dlpack}
        return (
            name,
            partial(own, *arrays),
            {key: partial(peer, *map(views[key], arrays)) for key, peer in peers.items()},
        )

    x = drawn(length)
    side = math.isqrt(length)
    matrix = x[: side * side].reshape(side, side)
    for shape, data, axis in (("whole", x, 0), ("rows", matrix, 1), ("columns", matrix, 0)):
        k = min(50, data.shape[axis] // 2)
        yield with_peers(
            f"sort {shape}",
            partial(psort.sort, axis=axis),
            [data],
            torch=lambda a, axis=axis: torch.sort(a, axis).values,
            cupy=partial(cupy.sort, axis=axis),
            jax=partial(jnp.sort, axis=axis, stable=False),
        )
        yield with_peers(
            f"argsort {shape}",
            partial(psort.argsort, axis=axis),
            [data],
            torch=partial(torch.argsort, dim=axis, stable=True),
            cupy=partial(cupy.argsort, axis=axis),
            jax=partial(jnp.argsort, axis=axis),
        )
        yield with_peers(
            f"topk {shape}",
            lambda a, k=k, axis=axis: psort.topk(a, k, axis).values,
            [data],
            torch=lambda a, k=k, axis=axis: torch.topk(a, k, axis).values,
            jax=jax.jit(partial(jax.lax.top_k, k=k, axis=axis)),
        )
    yield with_peers(
        "unique_all",
        lambda a: psort.unique_all(a).counts,
        [x],
        torch=lambda a: torch.unique(a, return_inverse=True, return_counts=True)[2],
        cupy=lambda a: cupy.unique(a, True, True, True)[3],
    )

    def torch_lexsort(keys: Array) -> Array:
        order = torch.argsort(keys[0], stable=True)
        return order[torch.argsort(keys[1][order], stable=True)]

    pair = torch.stack([x, (drawn(length) % 4).floor()])
    yield with_peers("lexsort", psort.lexsort, [pair], torch=torch_lexsort, cupy=cupy.lexsort, jax=jnp.lexsort)
    yield with_peers(
        "searchsorted",
        psort.searchsorted,
        [torch.sort(x).values, drawn(length)],
        torch=torch.searchsorted,
        cupy=cupy.searchsorted,
        jax=jnp.searchsorted,
    )


def host_cases(dtype: str, length: int, seed: int) -> Iterator[Case]:
    x = (np.random.default_rng(seed).standard_normal(length) * (1 << 40)).astype(dtype)
    for shape, data in (("whole", x), ("rows", x.reshape(-1, 1000))):
        yield f"sort {shape}", partial(psort.sort, data, threads=1), {"numpy": partial(np.sort, data)}
    stable = partial(np.argsort, x, kind="stable")
    yield "argsort", partial(psort.argsort, x, threads=1), {"stable": stable, "numpy": partial(np.argsort, x)}


def main(side: str = "gpu", seed: str = "1", *left_out: str) -> None:
    wait: Callable[[object], object] = id
    same: Callable[[Array, Array], bool] = np.array_equal
    dtypes, lengths = ["float32", "float64", "int64"], [10**3, 10**5, 10**7]
    cases: Callable[[str, int], Iterator[Case]] = partial(host_cases, seed=int(seed))
    if side == "gpu":
        torch, jax = import_module("torch"), import_module("jax")
        jax.config.update("jax_enable_x64", True)
        torch.manual_seed(int(seed))

        def wait(result: object) -> object:
            return torch.cuda.synchronize() if hasattr(result, "data") else jax.block_until_ready(result)

        same, cases = torch.equal, gpu_cases
        dtypes, lengths = ["float16", *dtypes], [10**3, 10**5, 3 * 10**6, 10**8]
    ratios = []
    for dtype in dtypes:
        for length in lengths:
            for name, own, peers in cases(dtype, length):
                if not same(own(), next(iter(peers.values()))()):
                    sys.exit(f"{name} of {length} {dtype} is wrong")
                best, peer = min((timed(call, wait), key) for key, call in peers.items() if key not in left_out)
                taken = timed(own, wait)
                ratios.append(best / taken)
                print(
                    f"{name:16} {dtype:8} {length:10} {taken:9.1f} {peer:6} {best:9.1f} {ratios[-1]:6.2f}", flush=True
                )
    print(f"{len(ratios)} cases: geometric mean {statistics.geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
