"""The ways to sum local features. A new one is a frozen dataclass of arrays, and a line below."""

from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from wildact.encoding.fisher import Fisher
from wildact.encoding.kmeans import kmeans, nearest
from wildact.encoding.ranges import Ranges

_KMEANS_ITERATIONS = 8


@dataclass(frozen=True)
class Words:
    """Bag of words: how many features lie nearest to each of (K, d) centres of k-means."""

    SPARSE: ClassVar[bool] = True
    MEASURES: ClassVar[bool] = False
    WANTED_EACH: ClassVar[int] = 25
    NEEDED_EACH: ClassVar[int] = 10

    centres: NDArray[np.float32]

    @classmethod
    def fit(cls, points: NDArray[np.float32], size: int, rng: np.random.Generator) -> Self:
        return cls(kmeans(points, size, _KMEANS_ITERATIONS, rng))

    @property
    def width(self) -> int:
        return len(self.centres)

    def sums(self, points: NDArray[np.float32], members: NDArray) -> NDArray:
        words = nearest(points, self.centres)
        return np.stack([np.bincount(words, weights, self.width) for weights in members])

    def votes(self, points: NDArray[np.float32], directions: NDArray) -> NDArray:
        return directions[nearest(points, self.centres)]

    def balance(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        return sums


@dataclass(frozen=True)
class Mean:
    """The average descriptor, for embeddings that a network has already made linear."""

    SPARSE: ClassVar[bool] = False
    MEASURES: ClassVar[bool] = False
    WANTED_EACH: ClassVar[int] = 0
    NEEDED_EACH: ClassVar[int] = 0

    width: int

    @classmethod
    def fit(cls, points: NDArray[np.float32], size: int, rng: np.random.Generator) -> Self:
        return cls(points.shape[1])

    def sums(self, points: NDArray[np.float32], members: NDArray) -> NDArray:
        return members.astype(np.float32) @ points

    def votes(self, points: NDArray[np.float32], directions: NDArray) -> NDArray:
        return points @ directions

    def balance(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        return sums


class Method(Protocol):
    """SPARSE: whether most of a region's sum is zero.

    MEASURES: whether it takes NaN for an unknown value, and gives vectors whose length matters.
    WANTED_EACH, NEEDED_EACH: training features for each unit of `size`, at best and at least.
    """

    SPARSE: ClassVar[bool]
    MEASURES: ClassVar[bool]
    WANTED_EACH: ClassVar[int]
    NEEDED_EACH: ClassVar[int]

    @classmethod
    def fit(cls, points: NDArray[np.float32], size: int, rng: np.random.Generator) -> Self: ...

    @property
    def width(self) -> int: ...

    def sums(self, points: NDArray[np.float32], members: NDArray) -> NDArray:
        """(M, width): the sum of the codes of (N, d) points, under each of (M, N) weightings."""
        ...

    def votes(self, points: NDArray[np.float32], directions: NDArray) -> NDArray:
        """(N, C): each point's own code, along (width, C) directions."""
        ...

    def balance(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        """The method's own normalisation of (M, width) sums, before each gets unit length."""
        ...


METHODS: dict[str, type[Method]] = {
    "words": Words,
    "fisher": Fisher,
    "mean": Mean,
    "ranges": Ranges,
}
