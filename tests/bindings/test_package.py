"""The installed Python package against NumPy, for each array library that is there."""

import importlib
import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

import hypothesis.extra.numpy as arrays
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import psort

settings.register_profile(
    "seeded",
    max_examples=int(os.environ.get("PSORT_TEST_CASES", "100")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

REAL = ["?", "i1", "i2", "i4", "i8", "u1", "f2", "f4", "f8"]
NUMPY_ONLY = ["u2", "u4", "u8", ">i4", ">f8", "c8", "c16"]


class Library:
    def __init__(self, name):
        module, _, self.device = name.partition(":")
        self.name = module
        self.xp = pytest.importorskip(module)
        if module == "torch" and self.device == "cuda" and not self.xp.cuda.is_available():
            pytest.skip("no GPU")
        if module == "jax.numpy":
            importlib.import_module("jax").config.update("jax_enable_x64", True)

    def to(self, x):
        if self.name == "torch":
            return self.xp.from_numpy(x.copy(order="K")).to(self.device)
        return self.xp.asarray(x)

    def back(self, x):
        assert type(x) is type(self.to(np.zeros(1)))
        return x.get() if self.name == "cupy" else np.asarray(x.cpu() if self.name == "torch" else x)


@pytest.fixture(scope="module", params=["numpy", "cupy", "torch:cpu", "torch:cuda", "jax.numpy"])
def library(request):
    return Library(request.param)


@st.composite
def views(draw, library, most_dims=4, real=False):
    names = REAL + [name for name in NUMPY_ONLY if library.name == "numpy" and not (real and name[0] == "c")]
    shapes = arrays.array_shapes(max_dims=most_dims, min_side=0, max_side=9)
    x = draw(arrays.arrays(np.dtype(draw(st.sampled_from(names))), shapes))
    x = x.transpose(draw(st.permutations(range(x.ndim))))[:: draw(st.sampled_from([1, 2, -1]))]
    return x, draw(st.integers(-x.ndim, x.ndim - 1))


def falling_order(x, axis):
    """Stable, with NaNs last."""
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    return np.argsort(np.where(np.isnan(x), 1, -ranks), axis, kind="stable")


@given(data=st.data())
def test_sort_and_argsort(library, data):
    x, axis = data.draw(views(library))
    axis = data.draw(st.sampled_from([axis, axis, None]))
    assert_array_equal(library.back(psort.argsort(library.to(x), axis)), np.argsort(x, axis, kind="stable"))
    assert_array_equal(library.back(psort.sort(library.to(x), axis)), np.sort(x, axis, kind="stable"))


@given(data=st.data())
def test_descending(library, data):
    x, axis = data.draw(views(library, real=True))
    order = falling_order(x, axis)
    assert_array_equal(library.back(psort.argsort(library.to(x), axis, descending=True)), order)
    result = library.back(psort.sort(library.to(x), axis, descending=True))
    assert result.astype(x.dtype).tobytes() == np.take_along_axis(x, order, axis).tobytes()


@given(data=st.data())
def test_topk(library, data):
    x, axis = data.draw(views(library, real=True))
    k = data.draw(st.integers(0, x.shape[axis]))
    largest = data.draw(st.booleans())
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(-ranks if largest else ranks, axis, kind="stable").take(range(k), axis)
    found = psort.topk(library.to(x), k, axis, largest=largest)
    assert_array_equal(library.back(found.indices), order)
    assert_array_equal(library.back(found.values), np.take_along_axis(x, order, axis))


@given(data=st.data())
def test_lexsort(library, data):
    x, axis = data.draw(views(library))
    few = st.sampled_from(["i1", "f4", "i8"]).flatmap(
        lambda kind: arrays.arrays(kind, x.shape, elements=st.integers(0, 2))
    )
    keys = [x, *data.draw(st.lists(few, max_size=3))]
    assert_array_equal(library.back(psort.lexsort([library.to(key) for key in keys], axis)), np.lexsort(keys, axis))


@given(data=st.data())
def test_searchsorted(library, data):
    a = np.sort(data.draw(views(library, 1))[0])
    v = data.draw(arrays.arrays(a.dtype, arrays.array_shapes(min_side=0)))
    side = data.draw(st.sampled_from(["left", "right"]))
    assert_array_equal(
        library.back(psort.searchsorted(library.to(a), library.to(v), side)), np.searchsorted(a, v, side)
    )


@given(data=st.data())
def test_unique(library, data):
    x = data.draw(views(library))[0]
    expected = np.unique(x, True, True, True, equal_nan=False)
    for found, wanted in zip(psort.unique_all(library.to(x)), expected, strict=True):
        assert_array_equal(library.back(found), wanted)
    assert_array_equal(library.back(psort.unique_values(library.to(x))), expected[0])
    assert_array_equal(library.back(psort.unique_counts(library.to(x)).counts), expected[3])
    assert_array_equal(library.back(psort.unique_inverse(library.to(x)).inverse_indices), expected[2])


@pytest.mark.parametrize("dtype", ["f2", "f4", "i8"])
def test_long_arrays_in_place(library, dtype):
    random = np.random.default_rng(1)
    keys = (1000 * random.standard_normal(300_000)).astype(dtype)
    rows = random.random((len(keys), 3))
    order = np.argsort(keys, kind="stable")
    own_keys, own_rows, same = library.to(keys.copy()), library.to(rows.copy()), library.to(keys.copy())
    if library.name == "jax.numpy":
        with pytest.raises(TypeError, match="mutable"):
            psort.sort_by_key(own_keys, own_rows)
        return
    psort.sort_by_key(own_keys, own_rows, threads=2)
    assert_array_equal(library.back(own_keys), keys[order])
    assert_array_equal(library.back(own_rows), rows[order])
    assert psort.sort(same, out=same) is same
    assert_array_equal(library.back(same), keys[order])


def test_mixed_types_are_not_rounded(library):
    if library.name == "jax.numpy":
        pytest.skip("JAX has its own rules")
    a, v = library.to(np.array([2**24 + 1])), library.to(np.array([2**24], "f4"))
    assert library.back(psort.searchsorted(a, v, "right")).tolist() == [0]


def test_what_numpy_takes():
    assert_array_equal(psort.sort([3, 1, 2]), [1, 2, 3])
    assert_array_equal(psort.sort(np.broadcast_to([2, 1], (2, 2))), [[1, 2], [1, 2]])
    assert psort.searchsorted(np.array([1, 2, 3]), 2.5) == 2
    assert psort.searchsorted([3, 1, 2], 3, sorter=[1, 2, 0]) == 2
    records = np.array([(2, "b"), (1, "a")], dtype=[("id", "i2"), ("name", "U1")])
    psort.sort_by_key(records["id"].copy(), records)
    assert records.tolist() == [(1, "a"), (2, "b")]
    assert psort.argsort(np.array([2.0, 1.0]).view(np.dtype(float).newbyteorder("<")), kind="stable").tolist() == [1, 0]
    swapped = np.array([256, 1], ">i2")
    psort.sort(swapped, out=swapped)
    assert swapped.tolist() == [1, 256]


def test_errors_name_the_argument_and_lose_nothing():
    keys = np.array([2, 1])
    frozen = np.broadcast_to(np.zeros(1), 2)
    for kind, words, call in [
        (ValueError, "axis 1", lambda: psort.sort(keys, 1)),
        (TypeError, "x has the dtype", lambda: psort.sort(["a"])),
        (TypeError, "masked", lambda: psort.sort(np.ma.array([1]))),
        (ValueError, "k is 3", lambda: psort.topk(keys, 3)),
        (ValueError, "value 1", lambda: psort.sort_by_key(keys, np.zeros(3))),
        (ValueError, "value 1 is read-only", lambda: psort.sort_by_key(keys, frozen)),
        (TypeError, "value 1 holds objects", lambda: psort.sort_by_key(keys, np.array([None, None]))),
        (ValueError, "value 1", lambda: psort.sort_by_key(keys, keys[::-1])),
        (ValueError, "threads", lambda: psort.sort(keys, threads=-1)),
    ]:
        with pytest.raises(kind, match=words):
            call()
        assert keys.tolist() == [2, 1]


def sorts_well(seed):
    x = np.random.default_rng(seed).random(400_000)
    return bool(np.array_equal(psort.argsort(x, threads=2), np.argsort(x, kind="stable")))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_fork():
    assert sorts_well(0)
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(sorts_well, range(6)))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert all(pool.map_async(sorts_well, range(2)).get(60))


def test_gradients():
    torch = pytest.importorskip("torch")
    x = torch.tensor([3.0, 1.0, 2.0], requires_grad=True)
    (psort.sort(x)[0] + 2 * psort.topk(x, 1).values[0]).backward()
    assert x.grad.tolist() == [2, 1, 0]


@pytest.mark.parametrize("length", [1000, 3_000_000])
def test_side_streams_and_graphs(length):
    torch = Library("torch:cuda").xp
    x = torch.rand(length, device="cuda")
    with torch.cuda.stream(side := torch.cuda.Stream()):
        side.wait_stream(torch.cuda.default_stream())
        torch.cuda._sleep(10_000_000)
        assert torch.equal(psort.sort(-x), torch.sort(-x).values)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        order, best = psort.argsort(x), psort.topk(x, 100).values
    for _ in range(3):
        x.uniform_()
        graph.replay()
        assert torch.equal(order, torch.argsort(x, stable=True))
        assert torch.equal(best, torch.topk(x, 100).values)
