"""Boosted trees that give every behaviour's probability at once.

A tree serves all behaviours and looks at few measures. That is many times as fast as
scikit-learn's boosting of each behaviour (benchmarks/by_hand.py), and needs no pickle.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from wildact.core.jit import compiled

# An input is one of so many levels.
LEVELS = 16
_DEPTH = 4
# Each level of a tree is chosen on half of the steps or so many, and among so many inputs.
_ROWS, _INPUTS = 4000, 40
# The trees' steps add up to this. A leaf counts so many more steps, which say nothing.
_TOTAL_RATE, _LEAF_PRIOR, _SPLIT_PRIOR = 30, 10, 5


@dataclass(frozen=True)
class Forest:
    """N trees. Node k, from 1, sends a step to 2k + 1 if its `inputs[k]` exceeds `cuts[k]`.

    inputs, cuts: (N, leaves). values: (N, leaves, C) and start: (C,), in logits.
    """

    inputs: NDArray[np.int32]
    cuts: NDArray[np.uint8]
    values: NDArray[np.float32]
    start: NDArray[np.float32]

    @classmethod
    def fit(
        cls, levels: NDArray[np.uint8], targets: NDArray, weights: NDArray, count: int, seed: int
    ) -> Self:
        """`levels` is (F, T), `targets` (T, C) and `weights` (T,)."""
        rng, weights = np.random.default_rng(seed), weights.astype(np.float32)[:, None]
        shares = np.average(targets, axis=0, weights=weights[:, 0]).clip(1e-4, 1 - 1e-4)
        start = logit(shares).astype(np.float32)
        # Rare behaviours have a say in the splits too.
        gains = ((shares * (1 - shares) + 0.01) ** -0.5).astype(np.float32)
        logits, trees = np.tile(start, (len(targets), 1)), []
        for _ in range(count):
            chances = expit(logits)
            errors = (targets - chances) * weights
            rows = np.sort(
                rng.choice(len(targets), min(len(targets) // 2 + 1, _ROWS), replace=False)
            )
            tried = rng.integers(0, len(levels), (_DEPTH, _INPUTS))
            inputs, cuts = _grow(
                levels, rows, np.hstack([errors[rows] * gains, weights[rows]]), tried
            )
            leaves = _leaves(levels, inputs, cuts)
            totals, curvatures = (
                _by_leaf(leaves, each) for each in (errors, chances * (1 - chances) * weights)
            )
            values = np.float32(min(_TOTAL_RATE / count, 0.3)) * totals / (curvatures + _LEAF_PRIOR)
            logits += values[leaves]
            trees.append((inputs, cuts, values))
        inputs, cuts, values = map(np.array, zip(*trees, strict=True))
        return cls(inputs, cuts, values, start)

    @classmethod
    def mean(cls, forests: Sequence[Self]) -> Self:
        inputs, cuts, values, starts = zip(*(vars(each).values() for each in forests), strict=True)
        return cls(
            np.vstack(inputs), np.vstack(cuts), np.vstack(values) / len(forests), np.mean(starts, 0)
        )

    def __call__(self, levels: NDArray[np.uint8]) -> NDArray[np.float32]:
        """(T, C)"""
        return expit(self.start + _total(levels, self.inputs, self.cuts, self.values))


@compiled()
def _grow(
    levels: NDArray, rows: NDArray, errors: NDArray, tried: NDArray
) -> tuple[NDArray, NDArray]:
    """The splits that best explain the rows' errors, whose last column is their weight."""
    columns = errors.shape[1]
    inputs, cuts = np.zeros(2**_DEPTH, np.int32), np.full(2**_DEPTH, LEVELS, np.uint8)
    nodes, best = np.ones(len(rows), np.int32), np.zeros(2**_DEPTH)
    for depth in range(_DEPTH):
        first = 2**depth
        for column in tried[depth]:
            sums = np.zeros((first, LEVELS, columns), np.float32)
            for place, row in enumerate(rows):
                node, level = nodes[place] - first, levels[column, row]
                for each in range(columns):
                    sums[node, level, each] += errors[place, each]
            for node in range(first):
                gain, cut = _best_cut(sums[node])
                if gain > best[first + node]:
                    best[first + node], inputs[first + node], cuts[first + node] = gain, column, cut
        for place, row in enumerate(rows):
            node = nodes[place]
            nodes[place] = 2 * node + (levels[inputs[node], row] > cuts[node])
    return inputs, cuts


@compiled()
def _best_cut(sums: NDArray) -> tuple[float, int]:
    for level in range(1, LEVELS):
        for each in range(sums.shape[1]):
            sums[level, each] += sums[level - 1, each]
    best = 0.0, 0
    for level in range(LEVELS - 1):
        low = high = 0.0
        for each in range(sums.shape[1] - 1):
            low += sums[level, each] ** 2
            high += (sums[-1, each] - sums[level, each]) ** 2
        weight = sums[level, -1]
        gain = low / (weight + _SPLIT_PRIOR) + high / (sums[-1, -1] - weight + _SPLIT_PRIOR)
        if gain > best[0]:
            best = gain, level
    return best


@compiled()
def _leaves(levels: NDArray, inputs: NDArray, cuts: NDArray) -> NDArray:
    leaves = np.empty(levels.shape[1], np.int32)
    for step in range(len(leaves)):
        node = 1
        for _ in range(_DEPTH):
            node = 2 * node + (levels[inputs[node], step] > cuts[node])
        leaves[step] = node - len(inputs)
    return leaves


@compiled()
def _by_leaf(leaves: NDArray, values: NDArray) -> NDArray:
    sums = np.zeros((2**_DEPTH, values.shape[1]), np.float32)
    for step, leaf in enumerate(leaves):
        for each in range(values.shape[1]):
            sums[leaf, each] += values[step, each]
    return sums


@compiled()
def _total(levels: NDArray, inputs: NDArray, cuts: NDArray, values: NDArray) -> NDArray:
    total = np.zeros((levels.shape[1], values.shape[2]), np.float32)
    for tree in range(len(inputs)):
        for step, leaf in enumerate(_leaves(levels, inputs[tree], cuts[tree])):
            for each in range(total.shape[1]):
                total[step, each] += values[tree, leaf, each]
    return total
