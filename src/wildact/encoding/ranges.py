"""The usual range of each measure: its mean, less and plus its deviation.

For two animals these are about the lesser and the greater value, whichever animal has it.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# In standard deviations: none counts for more, so one that never varied cannot swamp the rest.
_FARTHEST = 5
# As a share of the usual deviation.
_LEAST_DEVIATION = 0.1


@dataclass(frozen=True)
class Ranges:
    """centres, deviations: (d,), of the training features. A measure may be NaN."""

    SPARSE: ClassVar[bool] = False
    MEASURES: ClassVar[bool] = True
    WANTED_EACH: ClassVar[int] = 0
    NEEDED_EACH: ClassVar[int] = 0

    centres: NDArray[np.float32]
    deviations: NDArray[np.float32]

    @classmethod
    def fit(cls, points: NDArray[np.float32], size: int, rng: np.random.Generator) -> Self:
        known = np.ma.masked_invalid(points)
        centres, deviations = known.mean(axis=0).filled(0), known.std(axis=0).filled(np.inf)
        least = _LEAST_DEVIATION * np.median(np.nan_to_num(deviations, posinf=1)) + 1e-6
        return cls(centres.astype(np.float32), np.maximum(deviations, least).astype(np.float32))

    @property
    def width(self) -> int:
        return 3 * len(self.centres)

    def sums(self, points: NDArray[np.float32], members: NDArray) -> NDArray:
        standard = self._standard(points)
        # A measure that training never saw, such as the distance to a second animal, is ignored.
        known = ~np.isnan(points) & np.isfinite(self.deviations)
        return csr_array(members, dtype=np.float32) @ np.hstack([standard, standard**2, known])

    def votes(self, points: NDArray[np.float32], directions: NDArray) -> NDArray:
        """By what each adds to the mean."""
        lows, highs, _ = np.vsplit(directions, 3)
        return self._standard(points) @ (lows + highs)

    def balance(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        """The lower ends, the upper ends, and how often each measure is known."""
        totals, squares, counts = np.hsplit(sums, 3)
        means, mean_squares = (each / np.maximum(counts, 1e-6) for each in (totals, squares))
        spreads = np.sqrt((mean_squares - means**2).clip(0))
        shares = counts / np.maximum(counts.max(axis=1, keepdims=True), 1e-6)
        return np.hstack([means - spreads, means + spreads, shares])

    def _standard(self, points: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.nan_to_num((points - self.centres) / self.deviations).clip(-_FARTHEST, _FARTHEST)
