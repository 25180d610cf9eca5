"""Bag of words: how many features lie nearest to each centre of k-means."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from wildact.encoding.kmeans import kmeans, nearest

_ITERATIONS = 8


@dataclass(frozen=True)
class Words:
    """centres: (K, d)."""

    SPARSE: ClassVar[bool] = True
    WANTED_EACH: ClassVar[int] = 25
    NEEDED_EACH: ClassVar[int] = 10

    centres: NDArray[np.float32]

    @classmethod
    def fit(cls, points: NDArray[np.float32], size: int, rng: np.random.Generator) -> Self:
        return cls(kmeans(points, size, _ITERATIONS, rng))

    @property
    def width(self) -> int:
        return len(self.centres)

    def sums(self, points: NDArray[np.float32], members: NDArray[np.bool_]) -> NDArray:
        words = nearest(points, self.centres)
        return np.stack([np.bincount(words[rows], minlength=self.width) for rows in members])

    def balance(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        return sums
