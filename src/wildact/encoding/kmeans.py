"""Lloyd's k-means, with distances from one matrix product.

It is faster than scikit-learn's, as is the mixture in fisher.py (benchmarks/by_hand.py), and spares
every encoding job that import.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# Points meet centres in tiles of this size, whose scores stay in the processor's cache.
_TILE_POINTS = 256
_TILE_CENTRES = 1024


def nearest(points: NDArray[np.float32], centres: NDArray[np.float32]) -> NDArray[np.intp]:
    """(N,) the index of each point's nearest centre."""
    # The nearest centre has the largest x·c - |c|²/2; a column of ones adds the second term.
    lifted = np.hstack([centres, -0.5 * np.square(centres).sum(axis=1, keepdims=True)])
    found = np.zeros(len(points), np.intp)
    for start in range(0, len(points), _TILE_POINTS):
        tile = points[start : start + _TILE_POINTS]
        tile = np.hstack([tile, np.ones((len(tile), 1), np.float32)])
        rows = np.arange(len(tile))
        best = np.full(len(tile), -np.inf, np.float32)
        for first in range(0, len(centres), _TILE_CENTRES):
            scores = tile @ lifted[first : first + _TILE_CENTRES].T
            winners = scores.argmax(axis=1)
            top = scores[rows, winners]
            np.copyto(found[start : start + _TILE_POINTS], first + winners, where=top > best)
            best = np.maximum(best, top)
    return found


def kmeans(
    points: NDArray[np.float32], count: int, iterations: int, rng: np.random.Generator
) -> NDArray[np.float32]:
    """(count, d) centres. One that attracts no point starts again from a random point."""
    centres = points[rng.choice(len(points), count, replace=False)]
    ones = np.ones(len(points), np.float32)
    for _ in range(iterations):
        owners = nearest(points, centres)
        sizes = np.bincount(owners, minlength=count)
        members = csr_array((ones, (owners, np.arange(len(points)))), shape=(count, len(points)))
        centres = members @ points / np.maximum(sizes, 1).astype(np.float32)[:, None]
        centres[sizes == 0] = points[rng.choice(len(points), np.sum(sizes == 0), replace=False)]
    return centres
