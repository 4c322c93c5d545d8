"""Sorts, orders, selection and searches along an axis."""

import math
import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from numpy.exceptions import AxisError

from . import _core
from ._libraries import Array, Library, Place, library_for


class TopK(NamedTuple):
    values: Array
    indices: Array


def _checked_axis(axis: int, rank: int) -> int:
    if not -rank <= operator.index(axis) < rank:
        raise AxisError(axis, rank, "psort")
    return axis % rank


def _as_rows(library: Library, x: Array, axis: int) -> Array:
    moved = library.xp.moveaxis(x, axis, -1)
    return moved.reshape(math.prod(moved.shape[:-1]), moved.shape[-1])


def _from_rows(library: Library, rows: Array, like: Array, axis: int) -> Array:
    shape = (*like.shape[:axis], *like.shape[axis + 1 :], rows.shape[1])
    return library.xp.moveaxis(rows.reshape(shape), -1, axis)


def _check_beside(library: Library, place: Place, other: Array, name: str) -> None:
    if library_for(type(other)) is not library or library.place(other)[0] != place[0]:
        raise ValueError(f"psort: {name} must come from the same library, and lie on the same device, as the keys")


def parts_of(library: Library, x: Array, descending: bool) -> list[Array]:
    """Complex numbers sort as in NumPy: by where their NaNs are, which go last, and then by their parts."""
    if not library.is_complex(x):
        return [x]
    parts = [library.accept(x.real, "x"), library.accept(x.imag, "x")]
    return [library.xp.isnan(part) != descending for part in parts] + parts


def _order(library: Library, keys: list[Array], axis: int, descending: bool, threads: int) -> Array:
    first = keys[0]
    rank = first.ndim
    if rank > 2:
        rows = [_as_rows(library, part, axis) for part in keys]
        return _from_rows(library, _order(library, rows, 1, descending, threads), first, axis)
    order = library.empty_like(first, library.index)
    parts = [library.export(part) for key in keys for part in parts_of(library, key, descending)]
    _core.argsort(library.place(first), threads, axis + 1 < rank, parts, library.export(order), descending)
    return order


def sort(
    x: Array,
    /,
    axis: int | None = -1,
    *,
    descending: bool = False,
    stable: bool | None = True,
    kind: str | None = None,
    out: Array | None = None,
    threads: int = 0,
) -> Array:
    """Return `x` sorted along `axis`, or flattened and sorted if that is None.

    The sort is stable whatever `stable` and `kind` say, and NaNs go last in both directions. `out` receives the result,
    and may be `x` itself. `threads` limits the threads of the host; 0 leaves their number to OpenMP.
    """
    library = library_for(type(x))
    keys = library.accept(x, "x")
    if axis is None:
        keys, axis = keys.reshape(-1), 0
    rank = keys.ndim
    axis = _checked_axis(axis, rank)
    place = library.place(keys)
    if out is not None:
        if out is not keys:
            _check_beside(library, place, out, "out")
            if out.shape != keys.shape or out.dtype != getattr(x, "dtype", keys.dtype):
                raise ValueError("psort: out must have the shape and the dtype of the result")
        library.writable(out, "out")
    if library.is_complex(keys) or library.is_traced(keys):
        result = library.take_along(keys, _order(library, [keys], axis, descending, threads), axis)
    elif rank > 2:
        rows = sort(_as_rows(library, keys, axis), descending=descending, threads=threads)
        result = _from_rows(library, rows, keys, axis)
    else:
        result = keys if out is keys else library.empty_like(keys)
        source = None if out is keys else library.export(keys)
        _core.sort(place, threads, axis + 1 < rank, library.export(result), source, None, descending)
    if out is None or out is result:
        return result
    out[...] = result
    return out


def argsort(
    x: Array,
    /,
    axis: int | None = -1,
    *,
    descending: bool = False,
    stable: bool | None = True,
    kind: str | None = None,
    threads: int = 0,
) -> Array:
    """Return the indices that sort `x` along `axis`, as `sort` does."""
    library = library_for(type(x))
    keys = library.accept(x, "x")
    if axis is None or keys.ndim == 0:
        keys, axis = keys.reshape(-1), axis or 0
    return _order(library, [keys], _checked_axis(axis, keys.ndim), descending, threads)


def lexsort(keys: Sequence[Array] | Array, /, axis: int = -1, *, threads: int = 0) -> Array:
    """Return the indices that sort by several keys of one shape. As in NumPy, the last key is compared first."""
    if len(keys) == 0:
        raise TypeError("psort: keys must hold at least one array")
    library = library_for(type(keys[0]))
    parts = [library.accept(keys[k], f"keys[{k}]") for k in reversed(range(len(keys)))]
    place = library.place(parts[0])
    for part in parts[1:]:
        _check_beside(library, place, part, "each of keys")
        if part.shape != parts[0].shape:
            raise ValueError(f"psort: keys must have one shape, but have {part.shape} and {parts[0].shape}")
    if parts[0].ndim == 0:
        return _order(library, [part.reshape(1) for part in parts], 0, False, threads)[0]
    return _order(library, parts, _checked_axis(axis, parts[0].ndim), False, threads)


def topk(x: Array, /, k: int, axis: int = -1, *, largest: bool = True, threads: int = 0) -> TopK:
    """Return the `k` largest or smallest values along `axis`, in order, and their indices.

    As in PyTorch, NaNs are the largest. Of equal values, the earlier goes first.
    """
    library = library_for(type(x))
    keys = library.accept(x, "x")
    axis = _checked_axis(axis, keys.ndim)
    if library.is_complex(keys):
        raise TypeError("psort: x must not be complex")
    if not 0 <= operator.index(k) <= keys.shape[axis]:
        raise ValueError(f"psort: k is {k}, but x has {keys.shape[axis]} elements along axis {axis}")
    if keys.ndim > 2:
        rows = topk(_as_rows(library, keys, axis), k, largest=largest, threads=threads)
        return TopK(_from_rows(library, rows.values, keys, axis), _from_rows(library, rows.indices, keys, axis))
    shape = list(keys.shape)
    shape[axis] = k
    values = library.empty(shape, keys.dtype, keys)
    indices = library.empty(shape, library.index, keys)
    export = library.export
    is_transposed = axis + 1 < keys.ndim
    _core.topk(library.place(keys), threads, is_transposed, export(keys), export(values), export(indices), largest)
    return TopK(library.take_along(keys, indices, axis) if library.is_traced(keys) else values, indices)


def _merged_positions(library: Library, keys: Array, queries: Array, upper: bool, threads: int) -> Array:
    """A query's place in a stable sort of both arrays, less its place among the queries, counts the keys before it."""

    def places(x: Array) -> Array:
        return argsort(argsort(x, threads=threads), threads=threads)

    merged = places(library.xp.concatenate([keys, queries] if upper else [queries, keys]))
    return (merged[len(keys) :] if upper else merged[: len(queries)]) - places(queries)


def searchsorted(
    a: Array, v: Any, side: Literal["left", "right"] = "left", sorter: Array | None = None, *, threads: int = 0
) -> Array:
    """Return for each of `v` how many of the sorted `a` are below it or, for "right", not above it.

    `a` has one dimension, and is in order once `sorter` has been applied to it.
    """
    if side not in ("left", "right"):
        raise ValueError(f"psort: side must be 'left' or 'right', but is {side!r}")
    library = library_for(type(a))
    keys, queries = library.promoted(library.accept(a, "a"), v)
    if keys.ndim != 1:
        raise ValueError(f"psort: a must have one dimension, but has {keys.ndim}")
    if sorter is not None:
        order = library.accept(sorter, "sorter")
        if "int" not in str(order.dtype):
            raise TypeError(f"psort: sorter has the dtype {order.dtype}, but must hold integers")
        if order.shape != keys.shape:
            raise ValueError(f"psort: sorter has the shape {order.shape}, but a has length {len(keys)}")
        keys = keys[order]
    place = library.place(keys)
    _check_beside(library, place, queries, "v")
    flat = queries if queries.ndim == 1 else queries.reshape(-1)
    if library.is_complex(keys):
        positions = _merged_positions(library, keys, flat, side == "right", threads)
    else:
        positions = library.empty_like(flat, library.index)
        export = library.export
        _core.search(place, threads, export(keys), export(flat), export(positions), side == "right")
    return positions if queries.ndim == 1 else positions.reshape(queries.shape)[()]


def sort_by_key(keys: Array | tuple[Array, ...], /, *values: Array, descending: bool = False, threads: int = 0) -> None:
    """Sort `keys` in place, and move the rows of each value with them.

    A tuple of keys is compared by its first array, then by its second, and so on. Keys of two dimensions are sorted row
    by row. A value has up to three dimensions.
    """
    parts = keys if isinstance(keys, tuple) else (keys,)
    if not parts:
        raise TypeError("psort: keys must hold at least one array")
    library = library_for(type(parts[0]))
    if not all(hasattr(array, "dtype") for array in (*parts, *values)):
        raise TypeError("psort: sort_by_key works in place, so keys and values must be arrays; use argsort")
    place = library.place(parts[0])

    def exported(array: Array, name: str) -> object:
        _check_beside(library, place, array, name)
        return library.export(library.writable(array, name))

    for part in parts:
        if library.accept(part, "keys").dtype != part.dtype or library.is_complex(part):
            raise TypeError("psort: keys must be real numbers in the byte order of this machine")
    sorted_parts = [exported(part, "keys") for part in parts]
    moved = [exported(value, f"value {number}") for number, value in enumerate(values, 1)]
    _core.sort_by_key(place, threads, sorted_parts, moved, descending)
