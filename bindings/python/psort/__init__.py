"""Stable sorting, selection and searching of NumPy, CuPy, PyTorch and JAX arrays, on the host and on GPUs.

A function returns arrays of the kind that it was given. On a GPU it is queued on the library's current stream, and takes
its temporary memory from that library.
"""

from ._core import release_memory
from ._sets import UniqueAll, UniqueCounts, UniqueInverse, unique_all, unique_counts, unique_inverse, unique_values
from ._sorting import TopK, argsort, lexsort, searchsorted, sort, sort_by_key, topk

__all__ = [
    "TopK",
    "UniqueAll",
    "UniqueCounts",
    "UniqueInverse",
    "argsort",
    "lexsort",
    "release_memory",
    "searchsorted",
    "sort",
    "sort_by_key",
    "topk",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]
