"""Dual decomposition for one class's regions (Shapovalova et al., ECCV 2012, Eqs. 10 to 14).

Maximises Σᵢ unaryᵢ(hᵢ) + Σᵢ<ⱼ tableᵢⱼ(hᵢ, hⱼ) with one subproblem for each clip and each pair. The
multipliers follow MPLP (Globerson and Jaakkola, NIPS 2007), which needs no step size.
"""

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled

SWEEPS = 12
# Stands for −∞, from which multipliers could not be subtracted.
_BARRED = -1e30
_CLOSED_GAP = 1e-5


def decompose(unary: NDArray, table: NDArray[np.float32]) -> tuple[NDArray[np.intp], float, float]:
    """The best labelling found, its value, and an upper bound on the value of any labelling.

    unary: (n, R), −∞ for a label that may not be chosen.
    table: (n·(n − 1)/2, R, R), the pairs i < j in the order of `np.triu_indices`.
    """
    clips, labels = unary.shape
    first, second = np.triu_indices(clips, 1)
    beliefs = np.maximum(unary, _BARRED).astype(np.float64)
    multipliers = np.zeros((len(table), 2, labels))
    best, best_value, bound = unary.argmax(axis=1), -np.inf, np.inf
    for _ in range(SWEEPS):
        _sweep(beliefs, multipliers, table, first, second)
        # MPLP leaves each pair's subproblem with a maximum of zero.
        bound = float(beliefs.max(axis=1).sum())
        choice = beliefs.argmax(axis=1)
        pairs = table[np.arange(len(table)), choice[first], choice[second]]
        value = float(unary[np.arange(clips), choice].sum() + pairs.sum(dtype=np.float64))
        if value > best_value:
            best, best_value = choice, value
        if bound - best_value <= _CLOSED_GAP * abs(bound):
            break
    return best, best_value, bound


@compiled()
def _sweep(
    beliefs: NDArray, multipliers: NDArray, table: NDArray, first: NDArray, second: NDArray
) -> None:
    """Set each pair's multipliers in turn to those that minimise the bound."""
    labels = beliefs.shape[1]
    own, other, across = np.empty(labels), np.empty(labels), np.empty(labels)
    for pair in range(len(table)):
        i, j = first[pair], second[pair]
        for label in range(labels):
            own[label] = beliefs[i, label] - multipliers[pair, 0, label]
            other[label] = beliefs[j, label] - multipliers[pair, 1, label]
            across[label] = _BARRED
        for a in range(labels):
            if beliefs[i, a] > _BARRED:
                along = _BARRED
                for b in range(labels):
                    along = max(along, table[pair, a, b] + other[b])
                    across[b] = max(across[b], table[pair, a, b] + own[a])
                multipliers[pair, 0, a] = (along - own[a]) / 2
                beliefs[i, a] = (along + own[a]) / 2
        for b in range(labels):
            if beliefs[j, b] > _BARRED:
                multipliers[pair, 1, b] = (across[b] - other[b]) / 2
                beliefs[j, b] = (across[b] + other[b]) / 2
