"""Scores for each step, by ridge regression on the means of windows before, at and after it.

Only sums of products are kept of the training steps, so memory does not grow with them, and
leaving a fold out is a subtraction.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from wildact.timeline.steps import Steps, window_means


def ladder(reaches: Sequence[float]) -> NDArray[np.float64]:
    """(W, 2) signed seconds: the step itself, then windows ever farther on both sides."""
    sides = [[(-far, -near), (near, far)] for near, far in pairwise([1e-3, *sorted(reaches)])]
    return np.array([(0, 0), *(window for pair in sides for window in pair)], float)


def with_context(steps: Steps, described: NDArray, windows: NDArray, block: slice) -> NDArray:
    """(N, W × D + 1), ending in a constant."""
    means = [window_means(described, steps.windows(block, *window)) for window in windows]
    return np.hstack([*means, np.ones((len(means[0]), 1), np.float32)])


@dataclass(frozen=True)
class Products:
    """Weighted sums over steps: of inputs by inputs, and of inputs by targets."""

    inputs: NDArray[np.float32]
    targets: NDArray[np.float32]

    @classmethod
    def of(cls, inputs: NDArray, targets: NDArray, weights: NDArray) -> Self:
        roots = np.sqrt(weights, dtype=np.float32)[:, None]
        scaled = inputs * roots
        return cls(scaled.T @ scaled, scaled.T @ (targets * roots))

    def __add__(self, other: Self) -> Self:
        return type(self)(self.inputs + other.inputs, self.targets + other.targets)

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.inputs - other.inputs, self.targets - other.targets)

    def solve(self, gains: NDArray, ridge: float) -> NDArray[np.float32]:
        """The weights. An input is penalised by `ridge` over its gain, and left out at 0."""
        used = np.append(np.flatnonzero(gains), len(gains))
        matrix = self.inputs.take(used, 0).take(used, 1).astype(np.float64)
        penalties = ridge * max(matrix[-1, -1], 1) / gains[used[:-1]]
        matrix[np.diag_indices(len(used))] += np.append(penalties, 1e-3)
        factor = cho_factor(matrix.T, overwrite_a=True, check_finite=False)
        weights = np.zeros_like(self.targets)
        weights[used] = cho_solve(factor, self.targets[used], check_finite=False)
        return weights

    def error(self, weights: NDArray) -> float:
        """The squared error on these steps, less that of predicting 0."""
        return float(np.sum(weights * (self.inputs @ weights - 2 * self.targets), dtype=np.float64))


def scores_of(steps: Steps, described: NDArray, windows: NDArray, weights: NDArray) -> NDArray:
    """(T, outputs). The same as `with_context(...) @ weights`, but weighed before it is pooled."""
    scores = np.tile(weights[-1], (len(steps), 1))
    for window, own in zip(windows, np.split(weights[:-1], len(windows)), strict=True):
        if own.any():
            scores += window_means(described @ own, steps.windows(slice(None), *window))
    return scores
