"""The array API's functions for unique elements. Each NaN is an element of its own."""

import cmath
from typing import NamedTuple

from . import _core
from ._libraries import Array, library_for
from ._sorting import parts_of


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


def _unique(x: Array, threads: int, *, counts: bool, indices: bool) -> UniqueAll:
    """The members that are not asked for are None."""
    library = library_for(type(x))
    keys = library.accept(x, "x")
    flat = keys if keys.ndim == 1 else keys.reshape(-1)
    export = library.export

    def fold(parts: list[Array], ordered: bool) -> UniqueAll:
        targets = [library.empty_like(part) for part in parts]
        starts = library.empty((len(flat) + 1,), library.index, flat) if counts or ordered else None
        ids, order = (library.empty_like(flat, library.index) if wanted else None for wanted in (indices, ordered))
        outputs = [None if array is None else export(array) for array in (starts, ids, order)]
        count = _core.unique(library.place(flat), threads, [*map(export, targets)], [*map(export, parts)], *outputs)
        firsts: Array = None if starts is None else starts[:count]
        earliest = None if order is None else library.take_along(order, firsts, 0)
        return UniqueAll(
            targets[0][:count] if len(parts) == 1 else flat[earliest],
            earliest,
            ids if ids is None or keys.ndim == 1 else ids.reshape(keys.shape),
            None if starts is None else starts[1 : count + 1] - firsts,
        )

    parts = parts_of(library, flat, False)
    found = fold(parts, indices or len(parts) > 1)
    if not library.is_inexact(flat) or len(flat) == 0 or not cmath.isnan(found.values[-1].item()):
        return found
    # psort takes NaNs for equal, so a further key tells them apart.
    nans = library.xp.isnan(flat)
    return fold([*parts, nans.cumsum(0) * nans], True)


def unique_all(x: Array, /, *, threads: int = 0) -> UniqueAll:
    """Return the distinct elements in order, where each first occurs, the place of each of `x` among them, and their
    counts."""
    return _unique(x, threads, counts=True, indices=True)


def unique_counts(x: Array, /, *, threads: int = 0) -> UniqueCounts:
    """Return the distinct elements in order, and their counts."""
    found = _unique(x, threads, counts=True, indices=False)
    return UniqueCounts(found.values, found.counts)


def unique_inverse(x: Array, /, *, threads: int = 0) -> UniqueInverse:
    """Return the distinct elements in order, and the place of each of `x` among them."""
    found = unique_all(x, threads=threads)
    return UniqueInverse(found.values, found.inverse_indices)


def unique_values(x: Array, /, *, threads: int = 0) -> Array:
    """Return the distinct elements in order."""
    return _unique(x, threads, counts=False, indices=False).values
