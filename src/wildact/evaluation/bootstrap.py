"""95% intervals from a seeded bootstrap over groups of clips.

The bootstrap gives the standard error alone. Its percentiles are too narrow on small test sets,
and shrink to a point when every clip is right. So a share gets Wilson's interval at the sample
size that this error implies, capped by the clips that there are (after Korn and Graubard, 1998).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

# One group says nothing about the spread between groups, so single clips are resampled instead.
MIN_GROUPS = 2
_Z = 1.959964
# A standard error from 200 resamples is good to 5%; small sets can afford more.
_RESAMPLES, _MANY_CLIPS, _RESAMPLES_OF_MANY = 1000, 1000, 200


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None = None
    high: float | None = None


class Bootstrap:
    """`weights` is (N, 1 + B): how often each clip counts, first as given, then in B resamples.

    Each method takes the 1 + B values of a statistic under these weights.
    """

    def __init__(self, groups: Sequence[str], seed: int) -> None:
        names, unit_of = np.unique(groups, return_inverse=True)
        if len(names) < MIN_GROUPS:
            unit_of = np.arange(len(groups))
        self.units = int(unit_of.max()) + 1
        resamples = _RESAMPLES if len(groups) <= _MANY_CLIPS else _RESAMPLES_OF_MANY
        draws = np.random.default_rng(seed).integers(self.units, size=(resamples, self.units))
        counts = [np.ones(self.units), *(np.bincount(row, minlength=self.units) for row in draws)]
        self.weights = np.array(counts, np.float32).T[unit_of].copy(order="C")

    def mean(self, values: NDArray, bounds: tuple[float, float]) -> Estimate:
        """Student's interval, within the statistic's bounds. One clip gives none."""
        if self.units < 2:
            return Estimate(float(values[0]))
        return _around(values[0], self._margin(values), bounds)

    def share(self, values: NDArray, clips: float) -> Estimate:
        """Wilson's interval for a statistic from 0 to 1 that rests on this many clips."""
        value = float(np.clip(values[0], 0, 1))
        spread, margin = value * (1 - value), self._margin(values)
        if spread > 1e-9 and margin > 0:
            clips = min(clips, spread * (_Z / margin) ** 2)
        pull = _Z**2 / clips
        centre = (value + pull / 2) / (1 + pull)
        half = float(np.sqrt(pull * spread + pull**2 / 4) / (1 + pull))
        return Estimate(value, max(0, min(centre - half, value)), min(1, max(centre + half, value)))

    def difference(self, values: NDArray, clips: float) -> Estimate:
        """For two shares on the same clips. It is never surer than one clip either way allows."""
        return _around(values[0], np.hypot(self._margin(values), _Z / clips), (-1, 1))

    def _margin(self, values: NDArray) -> float:
        """Student's t times the standard error."""
        freedom = max(self.units - 1, 1)
        t = stdtrit(freedom, 0.975)
        return float(t * np.nanstd(values[1:]) * np.sqrt(self.units / freedom))


def effective_clips(counts: NDArray) -> float:
    """How many clips, spread evenly over the classes, would give as steady a mean over classes."""
    present = counts[counts > 0]
    return float(len(present) ** 2 / (1 / present).sum())


def _around(value: float, margin: float, bounds: tuple[float, float]) -> Estimate:
    low, high = np.clip([value - margin, value + margin], *bounds)
    return Estimate(float(value), float(low), float(high))
