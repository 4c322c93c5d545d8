"""The array API's functions for unique elements. Each NaN is an element of its own."""

from typing import NamedTuple

from . import _core
from ._libraries import Array, Library, library_for
from ._sorting import argsort, sort


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def _bounds(library: Library, ordered: Array) -> Array:
    """Return whether a run of equal elements begins or ends at each place, up to the end of the array."""
    length = len(ordered)
    marks = library.put(library.empty((length + 1,), bool, ordered), slice(None, None, max(length, 1)), True)
    return library.put(marks, slice(1, length), ordered[1:] != ordered[:-1])


def unique_all(x: Array, /, *, threads: int = 0) -> UniqueAll:
    """Return the distinct elements in order, where each first occurs, the place of each of `x` among them, and their
    counts."""
    library = library_for(type(x))
    keys = library.accept(x, "x")
    flat = keys.reshape(-1)
    if library.is_complex(flat):
        order = argsort(flat, threads=threads)
        ordered = flat[order]
    else:
        order = library.empty(flat.shape, library.index, flat)
        ordered = library.empty(flat.shape, flat.dtype, flat)
        export = library.export
        _core.sort(library.place(flat), threads, False, export(ordered), export(flat), export(order), False)
    marks = _bounds(library, ordered)
    bounds = library.nonzero(marks)
    starts = bounds[:-1]
    runs = library.put(marks, slice(1), False)[:-1].cumsum(0, dtype=library.index)
    inverse = library.put(library.empty(flat.shape, library.index, flat), order, runs)
    return UniqueAll(ordered[starts], order[starts], inverse.reshape(keys.shape), bounds[1:] - starts)


def unique_counts(x: Array, /, *, threads: int = 0) -> UniqueCounts:
    """Return the distinct elements in order, and their counts."""
    library = library_for(type(x))
    ordered = sort(x, axis=None, threads=threads)
    bounds = library.nonzero(_bounds(library, ordered))
    return UniqueCounts(ordered[bounds[:-1]], bounds[1:] - bounds[:-1])


def unique_inverse(x: Array, /, *, threads: int = 0) -> UniqueInverse:
    """Return the distinct elements in order, and the place of each of `x` among them."""
    found = unique_all(x, threads=threads)
    return UniqueInverse(found.values, found.inverse_indices)


def unique_values(x: Array, /, *, threads: int = 0) -> Array:
    """Return the distinct elements in order."""
    ordered = sort(x, axis=None, threads=threads)
    return ordered[_bounds(library_for(type(x)), ordered)[:-1]]
