"""The risk of the similarity constrained latent SVM (Shapovalova et al., ECCV 2012, Eqs. 6 to 8).

Eq. 6's ‖w‖² is NRBM's own term, and Eq. 7's sum carries the factor C₁ that the paper omits.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wildact.classifiers.bags import Bags, dense
from wildact.classifiers.joint_regions import Clique, JointChoice

_LINE_STEPS = 8
# Dual decomposition is costly, and a late change of regions would leave no time to refit.
_THOROUGH_AT = frozenset({1, 2, 4, 8, 16, 32})


@dataclass(frozen=True)
class Costs:
    """c1 weighs the margins, c2 likeness within a class, and c3 likeness between classes."""

    c1: float
    c2: float = 0.0
    c3: float = 0.0


class LatentRisk:
    """For clips sorted by label. Weights are (C, D + E), flattened; scores are (N, R, C)."""

    def __init__(
        self, bags: Bags, labels: NDArray, cliques: Sequence[Clique], costs: Costs, start: NDArray
    ) -> None:
        self._bags, self._labels, self._c1 = bags, labels, costs.c1
        self._classes = len(cliques)
        self._rows = np.arange(len(bags))
        wrong = (labels[:, None] != np.arange(self._classes)).astype(np.float32)
        self._margins = (bags.bonus[:, :, None] + wrong[:, None]).reshape(len(bags), -1)
        self._inferences = 0
        unary = self._unary(self.scores(start))
        self.regions = JointChoice(cliques, unary, costs.c2 / costs.c1, costs.c3 / costs.c1)

    def split(self, weights: NDArray) -> list[NDArray]:
        """The (C, D) and (C, E) parts."""
        return np.hsplit(weights.reshape(self._classes, -1), [self._bags.whole.shape[1]])

    def scores(self, weights: NDArray) -> NDArray[np.float32]:
        return self._bags.scores(*self.split(weights))

    def infer(self, scores: NDArray) -> None:
        self._inferences += 1
        self.regions.improve(self._unary(scores), thorough=self._inferences in _THOROUGH_AT)

    def evaluate(self, scores: NDArray) -> tuple[float, NDArray[np.float64]]:
        augmented = scores.reshape(len(scores), -1) + self._margins
        worst = augmented.argmax(axis=1)
        losses = augmented[self._rows, worst] - augmented[self._rows, self._truth()]
        value = float(losses.sum(dtype=np.float64)) - self.regions.pairwise_value()
        return self._c1 * value, self._c1 * self._difference(*np.divmod(worst, self._classes))

    def line_search(self, scores: NDArray, change: NDArray, slope: float, curve: float) -> float:
        """With the regions held, the objective is convex: cross its tangents from both sides."""
        base = scores.reshape(len(scores), -1) + self._margins
        change = change.reshape(base.shape)
        true_change = change[self._rows, self._truth()].sum(dtype=np.float64)
        moved = np.empty_like(base)

        def probe(step: float) -> tuple[float, float, float]:
            np.add(np.multiply(change, step, out=moved), base, out=moved)
            worst = self._rows, moved.argmax(axis=1)
            value = self._c1 * (moved[worst].sum(dtype=np.float64) - step * true_change)
            rate = self._c1 * (change[worst].sum(dtype=np.float64) - true_change)
            return step, value + (slope + curve * step) * step, rate + slope + 2 * curve * step

        low = probe(0.0)
        if low[2] >= 0:
            return 0.0
        high = probe(1.0)
        for _ in range(_LINE_STEPS):
            if high[2] <= 0:
                break
            rise = high[1] - low[1] - high[2] * (high[0] - low[0])
            middle = probe(float(np.clip(low[0] + rise / (low[2] - high[2]), low[0], high[0])))
            low, high = (middle, high) if middle[2] < 0 else (low, middle)
        return min(low, high, key=lambda probed: probed[1])[0]

    def _unary(self, scores: NDArray) -> NDArray[np.float32]:
        return scores[self._rows, :, self._labels] + self._bags.bonus

    def _truth(self) -> NDArray[np.intp]:
        return self.regions.choice * self._classes + self._labels

    def _difference(self, regions: NDArray, rivals: NDArray) -> NDArray[np.float64]:
        """Σᵢ Ψ(xᵢ, rivalᵢ, regionᵢ) − Ψ(xᵢ, yᵢ, hᵢ)."""
        assigned, true = (_members(labels, self._classes) for labels in (rivals, self._labels))
        whole = (assigned - true) @ self._bags.whole
        local = dense(assigned @ self._bags.chosen(regions)) - self.regions.totals
        return np.hstack([whole, local]).ravel()


def _members(labels: NDArray, classes: int) -> sparse.csr_array:
    """(C, N) indicators."""
    ones = np.ones(len(labels), np.float32)
    return sparse.csr_array((ones, (labels, np.arange(len(labels)))), (classes, len(labels)))
