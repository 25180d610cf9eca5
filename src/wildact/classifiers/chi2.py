"""The χ² distance between histograms, Σ (a - b)² / (|a| + |b|), each scaled to sum 1."""

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled

# A tile of this many columns of every vector stays in the processor's cache.
_COLUMNS = 256
_TINY = np.float32(1e-20)


def chi2_distances(first: NDArray, second: NDArray) -> NDArray[np.float32]:
    """(N, M). The absolute values let it take signed encodings too."""
    first, second = (
        rows / (np.abs(rows).sum(axis=1, keepdims=True) + _TINY) for rows in (first, second)
    )
    distances = np.zeros((len(first), len(second)), np.float32)
    for start in range(0, first.shape[1], _COLUMNS):
        columns = slice(start, start + _COLUMNS)
        _accumulate(first[:, columns].copy(), second[:, columns].copy(), distances)
    return distances


@compiled(fastmath=True, error_model="numpy")
def _accumulate(first: NDArray, second: NDArray, distances: NDArray) -> None:
    for i in range(first.shape[0]):
        for j in range(second.shape[0]):
            total = np.float32(0)
            for k in range(first.shape[1]):
                a, b = first[i, k], second[j, k]
                total += (a - b) * (a - b) / (abs(a) + abs(b) + _TINY)
            distances[i, j] += total
