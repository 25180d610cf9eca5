"""Clips as the latent classifiers see them: one whole-clip vector and a bag of candidates each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wildact.encoding.encoded import Matrix

# Above this share of non-zero values, a dense product is the faster one.
_DENSE_SHARE = 0.2


@dataclass(frozen=True)
class Bag:
    """One clip. whole: (D,). regions: (R, E). bonus: (R,), added to a region's score."""

    whole: NDArray[np.float32]
    regions: Matrix
    bonus: NDArray[np.float32]


@dataclass(frozen=True)
class Bags:
    """N clips, each padded to R candidates.

    whole: (N, D). regions: (N·R, E), clip by clip. bonus: (N, R), −∞ where ruled out.
    """

    whole: NDArray[np.float32]
    regions: Matrix
    bonus: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.whole)

    @classmethod
    def stack(cls, bags: Sequence[Bag]) -> Self:
        """Empty candidates are ruled out, unless a clip has no others."""
        regions = [bag.regions for bag in bags]
        slots = max(len(bag.bonus) for bag in bags)
        bonus = np.full((len(bags), slots), -np.inf, np.float32)
        values = 0
        for row, bag in zip(bonus, bags, strict=True):
            counts = (bag.regions != 0).sum(axis=1)
            row[: len(counts)] = np.where((counts > 0) | (not counts.any()), bag.bonus, -np.inf)
            values += counts.sum()
        is_dense = values >= _DENSE_SHARE * bonus.size * regions[0].shape[1]
        stacked = (_stack_dense if is_dense else _stack_sparse)(regions, slots)
        return cls(np.stack([bag.whole for bag in bags], dtype=np.float32), stacked, bonus)

    @property
    def slots(self) -> int:
        return self.bonus.shape[1]

    def part(self, clips: slice) -> Self:
        rows = slice(clips.start * self.slots, clips.stop * self.slots)
        return type(self)(self.whole[clips], self.regions[rows], self.bonus[clips])

    def candidates(self, clip: int) -> Matrix:
        """(R, E)."""
        return self.regions[clip * self.slots : (clip + 1) * self.slots]

    def chosen(self, choice: NDArray) -> Matrix:
        """(N, E): one candidate of each clip."""
        return self.regions[np.arange(len(self)) * self.slots + choice]

    def centroids(self) -> NDArray[np.float32]:
        """(N, E): the mean of each clip's candidates, weighted by their bonus."""
        shares = np.exp(self.bonus - self.bonus.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        return np.stack([row @ self.candidates(clip) for clip, row in enumerate(shares)])

    def products(self, vector: NDArray) -> NDArray[np.float32]:
        """(N, R): each candidate's product with one vector."""
        return (self.regions @ vector.astype(np.float32)).reshape(self.bonus.shape)

    def scores(self, whole_weights: NDArray, region_weights: NDArray) -> NDArray[np.float32]:
        """(N, R, C) values of Eq. 2 without the bonus, from (C, D) and (C, E) weights."""
        scores = self.regions @ np.ascontiguousarray(region_weights.T, np.float32)
        scores = scores.reshape(*self.bonus.shape, -1)
        scores += (self.whole @ whole_weights.T.astype(np.float32))[:, None]
        return scores


def dense(matrix: Matrix) -> NDArray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _stack_dense(regions: Sequence[Matrix], slots: int) -> NDArray[np.float32]:
    stacked = np.zeros((len(regions) * slots, regions[0].shape[1]), np.float32)
    for clip, bag in enumerate(regions):
        stacked[clip * slots :][: bag.shape[0]] = dense(bag)
    return stacked


def _stack_sparse(regions: Sequence[Matrix], slots: int) -> sparse.csr_array:
    bags = [sparse.csr_array(bag, dtype=np.float32) for bag in regions]
    for bag in bags:
        bag.resize(slots, bag.shape[1])
    return sparse.vstack(bags, format="csr")
