"""NRBM, the non-convex regularised bundle method of Do and Artières (JMLR 2012).

Minimises ‖w‖² + R(w), where R may be non-smooth, non-convex and negative. R sees w only through
scores that are linear in w, so the line search costs no further pass over the features.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled

PLANES = 60
# A plane cut at the line's minimum says little that is new. Franc and Sonnenburg (ICML 2008) cut
# this share of the way from there to the bundle's proposal.
_OVERSHOOT = 0.3
_ABSOLUTE_GAP = 1e-6
_SIMPLEX_STEPS = 20_000


class Risk(Protocol):
    def scores(self, weights: NDArray) -> NDArray:
        """Any array that is linear in the weights."""

    def infer(self, scores: NDArray) -> None:
        """Choose R's latent variables afresh, without raising R at these scores."""

    def evaluate(self, scores: NDArray) -> tuple[float, NDArray]:
        """R and a subgradient in the weights."""

    def line_search(self, scores: NDArray, change: NDArray, slope: float, curve: float) -> float:
        """About the t in [0, 1] that minimises R(scores + t·change) + slope·t + curve·t²."""


@dataclass(frozen=True)
class Solution:
    """`objectives` has the best value so far, step by step. `gap` is the last value less the
    bundle's minimum, which bounds the error only if R is convex."""

    weights: NDArray[np.float64]
    objectives: list[float]
    gap: float


@dataclass(frozen=True)
class Point:
    weights: NDArray[np.float64]
    scores: NDArray
    risk: float

    @property
    def objective(self) -> float:
        return float(self.weights @ self.weights) + self.risk


def minimise(risk: Risk, start: NDArray, tolerance: float, iterations: int) -> Solution:
    """Stop at a gap of `tolerance`·‖w‖², which no constant in R can change."""
    scores = risk.scores(start)
    risk.infer(scores)
    value, subgradient = risk.evaluate(scores)
    bundle = Bundle(Point(start, scores, value), subgradient)
    objectives, gap = [bundle.best.objective], np.inf
    for _ in range(iterations):
        proposal, lower = bundle.solve()
        gap = bundle.best.objective - lower
        if gap <= tolerance * _squared(bundle.best.weights) + _ABSOLUTE_GAP:
            break
        _explore(risk, bundle, proposal - bundle.best.weights)
        objectives.append(bundle.best.objective)
    return Solution(bundle.best.weights, objectives, gap)


def _explore(risk: Risk, bundle: Bundle, direction: NDArray) -> None:
    """Cut planes at the best point on the way to the proposal, and a little beyond it."""
    origin = bundle.best
    change = risk.scores(direction)
    slope, curve = 2 * float(origin.weights @ direction), _squared(direction)
    step = risk.line_search(origin.scores, change, slope, curve)
    for share in sorted({step, step + _OVERSHOOT * (1 - step)} - {0.0}):
        scores = origin.scores + share * change
        if share == step:
            risk.infer(scores)
        value, subgradient = risk.evaluate(scores)
        point = Point(origin.weights + share * direction, scores, value)
        if point.objective < bundle.best.objective:
            bundle.descend(point, subgradient)
        else:
            bundle.stay(point, subgradient)


class Bundle:
    """Planes slope·w + offset that model R. At the best point each lies below R by its locality."""

    def __init__(self, start: Point, subgradient: NDArray) -> None:
        self.best = start
        self.size = 0
        self.slopes = np.zeros((PLANES, len(subgradient)))
        self.offsets = np.zeros(PLANES)
        self.locality = np.zeros(PLANES)
        self._gram = np.zeros((PLANES, PLANES))
        self._shares = np.zeros(PLANES)
        self._idle = np.zeros(PLANES, int)
        self.descend(start, subgradient)
        self._shares[0] = 1

    def descend(self, point: Point, subgradient: NDArray) -> None:
        """Move to a better point, and lower the planes that overshoot R there."""
        held = slice(self.size)
        self.locality[held] += _squared(point.weights - self.best.weights)
        ceiling = point.risk - self.slopes[held] @ point.weights - self.locality[held]
        self.offsets[held] = np.minimum(self.offsets[held], ceiling)
        self.best = point
        self._anchor = self._add(subgradient, point.risk - subgradient @ point.weights, 0.0)

    def stay(self, point: Point, subgradient: NDArray) -> None:
        """Add a worse point's plane, changed if it conflicts with R at the best point."""
        best = self.best
        locality = _squared(point.weights - best.weights)
        ceiling = best.risk - locality - subgradient @ best.weights
        offset = point.risk - subgradient @ point.weights
        if offset > ceiling:
            # The plane must still rule this point out, or it would be proposed again.
            needed = best.objective - _squared(point.weights)
            if needed - subgradient @ point.weights > ceiling:
                subgradient = -2 * best.weights
            offset = needed - subgradient @ point.weights
        self._add(subgradient, offset, locality, keep=self._anchor)

    def solve(self) -> tuple[NDArray[np.float64], float]:
        """The model's minimiser, and a lower bound on its minimum."""
        held = slice(self.size)
        shares = self._shares[held]
        precision = 1e-4 * _squared(self.best.weights) + _ABSOLUTE_GAP / 10
        _maximise_on_simplex(self._gram, self.offsets, shares, precision, _SIMPLEX_STEPS)
        self._idle[held] = np.where(shares > 0, 0, self._idle[held] + 1)
        weights = shares @ self.slopes[held] / -2
        return weights, float(shares @ self.offsets[held]) - _squared(weights)

    def _add(self, slope: NDArray, offset: float, locality: float, keep: int = -1) -> int:
        row = self.size if self.size < PLANES else self._make_room(keep)
        self.size = max(self.size, row + 1)
        self.slopes[row], self.offsets[row], self.locality[row] = slope, offset, locality
        products = self.slopes[: self.size] @ slope
        self._gram[row, : self.size] = self._gram[: self.size, row] = products
        self._idle[row] = -1
        return row

    def _make_room(self, keep: int) -> int:
        """Free the longest-idle plane, or else aggregate two, which keeps the model's minimum."""
        order = np.lexsort((self._shares, -self._idle))
        row, other = order[order != keep][:2]
        if self._shares[row] > 0:
            pair = [row, other]
            total = self._shares[pair].sum()
            mix = self._shares[pair] / total
            for values in (self.slopes, self.offsets, self.locality, self._gram, self._gram.T):
                values[other] = mix @ values[pair]
            self._shares[pair] = 0, total
        return int(row)


def _squared(vector: NDArray) -> float:
    return float(vector @ vector)


@compiled()
def _maximise_on_simplex(
    gram: NDArray, offsets: NDArray, shares: NDArray, precision: float, steps: int
) -> None:
    """Raise offsets·α − αᵀ·gram·α / 4 in place, moving share between two planes at a time."""
    size = len(shares)
    gradient = np.empty(size)
    for row in range(size):
        gradient[row] = offsets[row]
        for column in range(size):
            gradient[row] -= gram[row, column] * shares[column] / 2
    for _ in range(steps):
        up, mean = 0, 0.0
        for row in range(size):
            mean += shares[row] * gradient[row]
            if gradient[row] > gradient[up]:
                up = row
        if gradient[up] - mean <= precision:
            return
        down, gain, amount = up, 0.0, 0.0
        for row in range(size):
            rise = gradient[up] - gradient[row]
            if shares[row] > 0 and rise > 0:
                bend = (gram[up, up] + gram[row, row]) / 2 - gram[up, row] + 1e-12
                if rise * rise > gain * bend:
                    down, gain, amount = row, rise * rise / bend, min(rise / bend, shares[row])
        shares[up] += amount
        shares[down] -= amount
        for row in range(size):
            gradient[row] -= amount * (gram[up, row] - gram[down, row]) / 2
