"""Sorts particles by their cell, from Python. CuPy's arrays and PyTorch's tensors work in the same way."""

import numpy as np

import psort

x = np.random.default_rng(1).random((1000, 3))
cell = (16 * x[:, 0]).astype(np.int32)

psort.sort_by_key(cell, x)
starts = psort.searchsorted(cell, np.arange(17))

for c in range(16):
    assert np.all((16 * x[starts[c] : starts[c + 1], 0]).astype(np.int32) == c)
print(starts[-1], "particles are in their cells")
