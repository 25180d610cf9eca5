"""How subjects move, whatever the frame rate. Places are complex numbers, in body lengths."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, median_filter

from wildact.core.subjects import Subjects
from wildact.poses.body import as_complex

_SMOOTHING_S, _LEAST_KNOWN = 0.04, 0.1
# A step of more body lengths than this, between ordinary ones, is a tracker's mistake.
_JUMP = 0.75


class Kinematics:
    """Arrays are (S, T), and NaN where a subject is not seen. `times` are the frames' seconds."""

    def __init__(self, subjects: Subjects, times: NDArray) -> None:
        self.subjects, self.times = subjects, times
        self.places = as_complex(subjects.centres) / subjects.size
        self.facing = np.exp(1j * subjects.headings)

    def smooth(self, values: NDArray, seconds: float = _SMOOTHING_S) -> NDArray:
        """Along the second axis, over the known values; NaN where none is near."""
        known = ~np.isnan(values)
        frames = min(seconds * (len(self.times) - 1) / max(self.times[-1], 1e-6), len(self.times))
        sums, counts = (
            gaussian_filter1d(each, max(frames, 0.3), axis=1, mode="constant")
            for each in (np.where(known, values, 0), known.astype(np.float32))
        )
        return np.where(counts > _LEAST_KNOWN, sums / np.maximum(counts, _LEAST_KNOWN), np.nan)

    def rate(self, steps: NDArray, seconds: float = _SMOOTHING_S) -> NDArray:
        """The change in a second, from the T - 1 changes between frames."""
        rates = steps / np.diff(self.times).reshape(-1, *[1] * (steps.ndim - 2))
        return self.smooth(np.concatenate([rates[:, :1], rates], axis=1), seconds)

    def change(self, values: NDArray, seconds: float = _SMOOTHING_S) -> NDArray:
        return self.rate(np.diff(values, axis=1), seconds)

    @cached_property
    def steps(self) -> NDArray:
        steps = np.diff(self.places, axis=1)
        lengths = np.nan_to_num(np.abs(steps))
        return np.where(lengths > _JUMP + 2 * median_filter(lengths, (1, 5)), np.nan, steps)

    @cached_property
    def velocity(self) -> NDArray:
        return self.rate(self.steps)

    @cached_property
    def own_velocity(self) -> NDArray:
        """Its real part is forward, and its imaginary part to the right as the picture shows it."""
        return self.velocity * np.conj(self.facing)

    @cached_property
    def turning(self) -> NDArray:
        """Radians a second, clockwise. A body's front and back may be taken for each other."""
        return self.rate(np.angle((self.facing[:, 1:] * np.conj(self.facing[:, :-1])) ** 2) / 2)

    def of_nearest(self, values: NDArray) -> NDArray:
        """Each subject's nearest neighbour's (S, T, ...) values; NaN where it has none."""
        padded = np.concatenate([values, np.full_like(values[:1], np.nan)])
        return padded[self._nearest, np.arange(len(self.times))]

    @cached_property
    def _nearest(self) -> NDArray[np.intp]:
        nearest = np.empty(self.places.shape, np.intp)
        for subject, own in enumerate(self.places):
            gaps = np.nan_to_num(np.abs(self.places - own), nan=np.inf)
            gaps[subject] = np.inf
            nearest[subject] = np.where(np.isinf(gaps.min(axis=0)), -1, gaps.argmin(axis=0))
        return nearest
