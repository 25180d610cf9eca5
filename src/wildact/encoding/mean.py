"""The average descriptor, for embeddings that a network has already made linear."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Mean:
    SPARSE: ClassVar[bool] = False
    WANTED_EACH: ClassVar[int] = 0
    NEEDED_EACH: ClassVar[int] = 0

    width: int

    @classmethod
    def fit(cls, points: NDArray[np.float32], size: int, rng: np.random.Generator) -> Self:
        return cls(points.shape[1])

    def sums(self, points: NDArray[np.float32], members: NDArray[np.bool_]) -> NDArray:
        return members.astype(np.float32) @ points

    def balance(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        return sums
