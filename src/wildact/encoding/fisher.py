"""Fisher vectors (Perronnin, Sánchez and Mensink, ECCV 2010) over a diagonal Gaussian mixture.

With posteriors γ and z = (x - μ) / σ, each Gaussian gives Σ γ z / √π and Σ γ (z² - 1) / √(2π).
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from wildact.encoding.kmeans import kmeans, nearest

_KMEANS_ITERATIONS = 4
_EM_ITERATIONS = 12
_EM_ROWS = 2048
# Points have mean variance 1. The floor stops a Gaussian collapsing on repeated descriptors.
_VARIANCE_FLOOR = 0.01
# Smaller posteriors are dropped: they change nothing, and subnormal numbers are slow.
_LEAST_LOG_POSTERIOR = -16.0
# As a share of the mean length of the Gaussians' parts.
_BALANCE_FLOOR = 0.1


@dataclass(frozen=True)
class Fisher:
    """weights: (K,). means, variances: (K, d)."""

    SPARSE: ClassVar[bool] = False
    MEASURES: ClassVar[bool] = False
    WANTED_EACH: ClassVar[int] = 500
    NEEDED_EACH: ClassVar[int] = 40

    weights: NDArray[np.float32]
    means: NDArray[np.float32]
    variances: NDArray[np.float32]

    @classmethod
    def fit(cls, points: NDArray[np.float32], size: int, rng: np.random.Generator) -> Self:
        """Expectation maximisation, from k-means."""
        owners = nearest(points, kmeans(points, size, _KMEANS_ITERATIONS, rng))
        powers = _powers(points)
        mixture = cls._from_moments(np.stack([powers[owners == k].sum(0) for k in range(size)]))
        parts = np.split(powers, range(_EM_ROWS, len(powers), _EM_ROWS))
        for _ in range(_EM_ITERATIONS):
            moments = [mixture._posteriors(part) @ part for part in parts]
            mixture = cls._from_moments(np.sum(moments, axis=0))
        return mixture

    @property
    def width(self) -> int:
        return 2 * self.means.size

    def sums(self, points: NDArray[np.float32], members: NDArray) -> NDArray:
        powers = _powers(points)
        posteriors = self._posteriors(powers)
        moments = np.stack([_moments(posteriors, powers, weights) for weights in members])
        mass, first, second = _split(moments)
        shift = first - mass * self.means
        spread = (second - self.means * (first + shift)) / self.variances - mass
        gradients = np.concatenate([shift / np.sqrt(self.variances), spread / 2**0.5], axis=2)
        return (gradients / np.sqrt(self.weights)[:, None]).reshape(len(members), -1)

    def votes(self, points: NDArray[np.float32], directions: NDArray) -> NDArray:
        """Within a Gaussian, a code along a direction is linear in 1, x and x²."""
        by_gaussian = directions.T.reshape(directions.shape[1], len(self.weights), -1)
        shift, spread = np.split(by_gaussian / np.sqrt(self.weights)[:, None], 2, axis=2)
        shift, spread = shift / np.sqrt(self.variances), spread / 2**0.5 / self.variances
        offsets = (spread * (self.means**2 - self.variances) - shift * self.means).sum(axis=2)
        terms = np.dstack([offsets, shift - 2 * spread * self.means, spread]).astype(np.float32)
        powers = _powers(points)
        posteriors = self._posteriors(powers)
        return np.column_stack([(own @ powers.T * posteriors).sum(axis=0) for own in terms])

    def balance(self, sums: NDArray) -> NDArray:
        """Intra-normalisation: every Gaussian counts about the same, unless it is nearly empty."""
        parts = sums.reshape(len(sums), len(self.weights), -1)
        lengths = np.linalg.norm(parts, axis=2, keepdims=True)
        lengths += _BALANCE_FLOOR * lengths.mean(axis=1, keepdims=True)
        return (parts / np.where(lengths > 0, lengths, 1)).reshape(sums.shape)

    def _posteriors(self, powers: NDArray[np.float32]) -> NDArray[np.float32]:
        """(K, N). A Gaussian's log density is linear in 1, x and x²."""
        precisions = 1 / self.variances
        offsets = (self.means**2 * precisions + np.log(self.variances)).sum(axis=1)
        terms = [np.log(self.weights) - offsets / 2, self.means * precisions, -precisions / 2]
        logs = np.column_stack(terms) @ powers.T
        logs -= logs.max(axis=0)
        kept = logs > _LEAST_LOG_POSTERIOR
        odds = np.exp(np.maximum(logs, _LEAST_LOG_POSTERIOR, out=logs), out=logs)
        odds *= kept
        odds /= odds.sum(axis=0)
        return odds

    @classmethod
    def _from_moments(cls, moments: NDArray[np.float32]) -> Self:
        """Each Gaussian also gets one imagined standard point, so that none is ever empty."""
        mass, first, second = _split(moments)
        mass = mass + 1
        means = first / mass
        variances = np.maximum((second + 1) / mass - means**2, _VARIANCE_FLOOR)
        return cls(mass[:, 0] / mass.sum(), means, variances)


def _powers(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """(N, 1 + 2d): 1, x and x²."""
    return np.hstack([np.ones((len(points), 1), np.float32), points, points**2])


def _moments(posteriors: NDArray, powers: NDArray, weights: NDArray) -> NDArray:
    rows: NDArray | slice = (used := np.flatnonzero(weights))
    # A time bin's features lie together, and need no copy.
    if len(used) and used[-1] - used[0] < 2 * len(used):
        rows = slice(used[0], used[-1] + 1)
    return (posteriors[:, rows] * weights[rows]) @ powers[rows]


def _split(moments: NDArray) -> list[NDArray]:
    return np.split(moments, [1, 1 + moments.shape[-1] // 2], axis=-1)
