"""What psort needs of each array library. A library is imported only once one of its arrays has been seen."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from typing import Any

Array = Any
Allocate = Callable[[int], tuple[object, int]]
# The device or -1, the stream or None for a call that waits, and where temporary memory comes from.
Place = tuple[int, int | None, Allocate | None]
HOST: Place = (-1, None, None)


class NumPy:
    """The others follow NumPy, but for what they override."""

    module = "numpy"

    def __init__(self) -> None:
        self.xp = import_module(self.module)
        self.index = self.xp.int64

    def accept(self, x: Any, name: str) -> Array:
        """Return keys that the C interface can read."""
        if hasattr(x, "mask"):
            raise TypeError(f"psort: {name} is a masked array; pass its compressed() or filled() data")
        array = self.xp.asarray(x)
        self.check_keys(array, name)
        if array.dtype.isnative and array.flags.aligned:
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def check_keys(self, x: Array, name: str) -> None:
        if x.dtype.char not in "?bBhHiIlLqQefdFDE":
            raise TypeError(f"psort: {name} has the dtype {x.dtype}, but must hold numbers of up to 64 bits")

    def writable(self, x: Array, name: str) -> Array:
        if x.dtype.hasobject or hasattr(x, "mask"):
            raise TypeError(f"psort: {name} holds objects or has a mask, so it cannot be moved")
        if not x.flags.writeable:
            raise ValueError(f"psort: {name} is read-only")
        return x.view(self.index) if x.dtype.kind in "mM" else x

    def is_complex(self, x: Array) -> bool:
        return bool(x.dtype.kind == "c")

    def is_inexact(self, x: Array) -> bool:
        return x.dtype.kind not in "biu"

    def is_traced(self, x: Array) -> bool:
        """Whether the result has to come from the library's own operations, which record gradients."""
        return False

    def place(self, x: Array) -> Place:
        return HOST

    def export(self, x: Array) -> object:
        return x

    def empty(self, shape: Sequence[int], dtype: object, like: Array) -> Array:
        return self.xp.empty(shape, dtype)

    def empty_like(self, x: Array, dtype: object = None) -> Array:
        return self.xp.empty_like(x, dtype=dtype)

    def take_along(self, x: Array, order: Array, axis: int) -> Array:
        return self.xp.take_along_axis(x, order, axis)

    def promoted(self, a: Array, v: Any) -> tuple[Array, Array]:
        """Return sorted keys and queries of one type."""
        v = self.accept(v, "v")
        if a.dtype == v.dtype:
            return a, v
        common = self.xp.promote_types(a.dtype, v.dtype)
        return a.astype(common, copy=False), v.astype(common, copy=False)


class CuPy(NumPy):
    module = "cupy"

    def accept(self, x: Any, name: str) -> Array:
        array = x if isinstance(x, self.xp.ndarray) else self.xp.asarray(x)
        self.check_keys(array, name)
        return array

    def writable(self, x: Array, name: str) -> Array:
        return x

    def place(self, x: Array) -> Place:
        device = x.data.device_id
        if device != self.xp.cuda.runtime.getDevice():
            raise ValueError(f"psort: the array is on device {device}, which is not the current one")
        return device, self.xp.cuda.get_current_stream().ptr, self.allocate

    def allocate(self, size: int) -> tuple[object, int]:
        block = self.xp.cuda.alloc(size)
        return block, block.ptr

    def export(self, x: Array) -> object:
        return x.__dlpack__(stream=-1)


class PyTorch(NumPy):
    module = "torch"

    def __init__(self) -> None:
        super().__init__()
        self.export = import_module("torch.utils.dlpack").to_dlpack  # type: ignore[method-assign]

    def accept(self, x: Any, name: str) -> Array:
        tensor: Array = x if isinstance(x, self.xp.Tensor) else self.xp.as_tensor(x)
        return tensor.resolve_neg() if tensor.is_neg() else tensor

    def writable(self, x: Array, name: str) -> Array:
        if self.is_traced(x) or x.is_neg():
            raise ValueError(f"psort: {name} requires a gradient or is a negated view, so it cannot change in place")
        self.xp.autograd.graph.increment_version(x)
        return x

    def is_complex(self, x: Array) -> bool:
        return bool(x.is_complex())

    def is_inexact(self, x: Array) -> bool:
        return bool(x.is_floating_point() or x.is_complex())

    def is_traced(self, x: Array) -> bool:
        return bool(x.requires_grad and self.xp.is_grad_enabled())

    def place(self, x: Array) -> Place:
        if x.is_cuda:
            device = x.get_device()
            return device, self.xp._C._cuda_getCurrentRawStream(device), partial(self.allocate, x)
        if not x.is_cpu:
            raise TypeError(f"psort: the tensor is on {x.device}, but must be on the host or on a GPU")
        return HOST

    def allocate(self, like: Array, size: int) -> tuple[object, int]:
        block = like.new_empty(size, dtype=self.xp.uint8)
        return block, block.data_ptr()

    def empty(self, shape: Sequence[int], dtype: object, like: Array) -> Array:
        return like.new_empty(shape, dtype=dtype)

    def take_along(self, x: Array, order: Array, axis: int) -> Array:
        return x.gather(axis, order)

    def promoted(self, a: Array, v: Any) -> tuple[Array, Array]:
        if not isinstance(v, self.xp.Tensor):
            v = self.xp.as_tensor(import_module("numpy").asarray(v), device=a.device)
        if a.dtype == v.dtype:
            return a, self.accept(v, "v")
        common = self.xp.promote_types(a.dtype, v.dtype)
        if a.is_floating_point() != v.is_floating_point():  # PyTorch would round the integers.
            common = self.xp.promote_types(common, self.xp.float64)
        return a.to(common), self.accept(v, "v").to(common)


class Jax(NumPy):
    """JAX has no current stream, so a call waits for its arrays, and writes only to new ones."""

    module = "jax.numpy"

    def __init__(self) -> None:
        self.xp = import_module(self.module)
        self.jax = import_module("jax")

    @property
    def index(self) -> object:
        return self.jax.dtypes.canonicalize_dtype(self.xp.int64)

    def accept(self, x: Any, name: str) -> Array:
        if isinstance(x, self.jax.core.Tracer):
            raise TypeError(f"psort: {name} is being traced, but psort works only outside jit, grad and vmap")
        array = self.xp.asarray(x)
        self.check_keys(array, name)
        return array

    def writable(self, x: Array, name: str) -> Array:
        raise TypeError(f"psort: {name} is an array of JAX, which is not mutable")

    def place(self, x: Array) -> Place:
        if len(x.devices()) != 1:
            raise ValueError("psort: the array is sharded over several devices")
        return HOST if x.device.platform == "cpu" else (x.device.local_hardware_id, None, partial(self.allocate, x))

    def allocate(self, like: Array, size: int) -> tuple[object, int]:
        block = self.empty((size,), self.xp.uint8, like).block_until_ready()
        return block, block.unsafe_buffer_pointer()

    def export(self, x: Array) -> object:
        return x.block_until_ready().__dlpack__()

    def empty(self, shape: Sequence[int], dtype: object, like: Array) -> Array:
        return self.xp.empty(shape, dtype, device=like.device).copy()

    def empty_like(self, x: Array, dtype: object = None) -> Array:
        return self.empty(x.shape, dtype or x.dtype, x)


Library = NumPy


_KNOWN: dict[str, type[Library]] = {"numpy": NumPy, "cupy": CuPy, "torch": PyTorch, "jax": Jax}


@cache
def _instance(package: str) -> Library:
    return _KNOWN[package]()


def _find_library(kind: type) -> Library:
    """Return the library of a type of array. Lists and other sequences go to NumPy."""
    packages = (base.__module__.partition(".")[0].replace("jaxlib", "jax") for base in kind.__mro__)
    return _instance(next((package for package in packages if package in _KNOWN), "numpy"))


library_for: Callable[[type], Library] = cache(_find_library)
