"""Kernels between whole-clip vectors of one kind of feature.

Each is centred and scaled to unit variance on the training clips, so that kinds can be weighed
against each other and one range of C suits them all. A clip without features of the kind is
treated as an average one: its row is zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Vectors = Sequence[NDArray[np.float32]] | NDArray[np.float32]

# Vectors are stacked this many at a time: all of a large data set's would double its memory.
_BATCH = 512
# Below this, differences between clips are rounding errors.
_LEAST_VARIANCE = 1e-5
# Long vectors gain little from a curved kernel, which would keep all of them in the model.
_LONGEST_MIXED_RBF = 2048


def kernel_for(setting: str, vectors: Vectors) -> str:
    if setting != "mixed":
        return setting
    return "rbf" if len(vectors[0]) <= _LONGEST_MIXED_RBF else "linear"


def has_features(vectors: Vectors) -> NDArray[np.bool_]:
    return np.array([vector.any() for vector in vectors], bool)


def batches(count: int) -> list[slice]:
    return [slice(start, start + _BATCH) for start in range(0, count, _BATCH)]


def compare(kernel: str, first: Vectors, second: Vectors) -> NDArray[np.float32]:
    """(N, M) dot products for the linear kernel, and squared distances for the others."""
    table = np.empty((len(first), len(second)), np.float32)
    for rows in batches(len(first)):
        stacked = np.asarray(first[rows])
        for columns in batches(len(second)):
            if first is second and columns.start < rows.start:
                table[rows, columns] = table[columns, rows].T
            else:
                table[rows, columns] = _compare(kernel, stacked, np.asarray(second[columns]))
    return table


def _compare(kernel: str, first: NDArray, second: NDArray) -> NDArray[np.float32]:
    if kernel == "chi2":
        # Only this kernel pays for importing Numba.
        from wildact.classifiers.chi2 import chi2_distances

        return chi2_distances(first, second)
    products = first @ second.T
    if kernel == "linear":
        return products
    ours, theirs = (np.einsum("nd,nd->n", each, each) for each in (first, second))
    return np.maximum(ours[:, None] + theirs - 2 * products, 0)


def similarity(kernel: str, table: NDArray[np.float32], rate: float) -> NDArray[np.float32]:
    return table if kernel == "linear" else np.exp(np.float32(-rate) * table)


@dataclass(frozen=True)
class Gram:
    """matrix: (N, N), gain × the centred similarities. means: (N,), each row's before centring."""

    matrix: NDArray[np.float32]
    means: NDArray[np.float32]
    gain: float
    rate: float


def gram(kernel: str, table: NDArray[np.float32], present: NDArray[np.bool_], gamma: float) -> Gram:
    """From `compare` of the training clips with themselves. `gamma` is per mean distance."""
    share = (present / max(int(present.sum()), 1)).astype(np.float32)
    rate = gamma / max(float(share @ table @ share), _LEAST_VARIANCE)
    similarities = similarity(kernel, table, rate)
    means = similarities @ share
    matrix = similarities - means
    matrix -= (means - means @ share)[:, None]
    matrix[~present] = 0
    matrix[:, ~present] = 0
    variance = float(matrix.diagonal() @ share)
    gain = 1 / variance if variance > _LEAST_VARIANCE else 0.0
    matrix *= gain
    return Gram(matrix, means, gain, rate)
