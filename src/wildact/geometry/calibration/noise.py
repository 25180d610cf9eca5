"""Decide how much a segment's residuals count, from the residuals themselves."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wildact.geometry.calibration.segment import Segment

# Points share errors that a fit absorbs unseen, so no number of them is worth more than this many.
_SATURATION = 400
# The side of a neighbourhood, in half diagonals.
_CELL = 0.3


def trusted(rig: NDArray, segment: Segment) -> Segment:
    """The segment, weighed so that its cost is a log likelihood."""
    frames, count = segment.visible.shape
    noise = np.median(segment.noise)
    segment = replace(segment, noise=np.full_like(segment.noise, noise))
    freedom = 4 - 3 / frames
    variance = noise / (freedom * (1 - 2 / (9 * freedom)) ** 3)  # by chi-squared's median
    inflation = _clustering(rig, segment) + count / _SATURATION
    return replace(segment, trust=1 / (variance * inflation))


def _clustering(rig: NDArray, segment: Segment) -> float:
    """How many times larger neighbours' summed residuals are, in variance, than by chance."""
    limit = 2 * np.sqrt(segment.noise)
    residuals = (segment.residuals(rig) * segment.precision).clip(-limit, limit)
    _, cell = np.unique(np.floor(segment.seen[0, :, 0] / _CELL), axis=1, return_inverse=True)
    sums = residuals @ np.eye(cell.max() + 1)[cell.ravel()]
    return max(float((sums**2).sum() / ((residuals**2).sum() + 1e-12)), 1)
