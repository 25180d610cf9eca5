"""From one channel's raw descriptors to the points that an encoding sums."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wildact.settings.encoding import EncodingSettings

# Whitening adds this share of the mean variance, so that it does not blow up noise.
_SHRINKAGE = 0.05
_MAX_FIT_ROWS = 20_000
_UNIFORM_DEVIATION = 12**-0.5


@dataclass(frozen=True)
class Projection:
    """Centres, scales, and optionally turns to principal axes. Components have mean variance 1.

    centre: (D,). basis: (D, d), or None to keep the axes.
    """

    centre: NDArray[np.float64]
    scale: float
    basis: NDArray[np.float32] | None
    position: float
    clip_time: float

    @classmethod
    def fit(cls, vectors: NDArray, settings: EncodingSettings) -> Self:
        """`vectors` is (N, D), in random order."""
        centred = np.nan_to_num(vectors[:_MAX_FIT_ROWS]).astype(np.float64)
        centre = centred.mean(axis=0)
        centred -= centre
        scale = float(centred.std()) or float(np.abs(centre).max()) or 1.0
        basis = None
        if settings.whiten or settings.dimensions:
            basis = _principal_axes((centred / scale).astype(np.float32), settings)
        return cls(centre, scale, basis, settings.position, settings.clip_time)

    def __call__(self, vectors: NDArray, places: NDArray) -> NDArray[np.float32]:
        """(N, d) points from (N, D) vectors at (N, 3) places between 0 and 1."""
        points: NDArray[np.float32]
        if self.basis is not None and vectors.dtype == np.uint8:
            # Bytes lose no precision by being centred afterwards, when they are far fewer.
            middle = self.centre.astype(np.float32) @ self.basis
            points = vectors.astype(np.float32) @ self.basis - middle
            points /= self.scale
        else:
            centred = vectors - self.centre.astype(np.result_type(vectors.dtype, np.float32))
            points = (centred / self.scale).astype(np.float32, copy=False)
            points = points if self.basis is None else points @ self.basis
        weights = np.array([self.position, self.position, self.clip_time]) / _UNIFORM_DEVIATION
        if not weights.any():
            return points
        return np.hstack([points, ((places - 0.5) * weights.astype(np.float32))[:, weights > 0]])


def _principal_axes(centred: NDArray, settings: EncodingSettings) -> NDArray[np.float32]:
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(centred))
    variances = np.maximum(variances[::-1][: settings.dimensions], 0)
    axes = axes[:, ::-1][:, : settings.dimensions]
    gains = np.ones_like(variances)
    if variances.any():
        if settings.whiten:
            gains /= np.sqrt(variances + _SHRINKAGE * variances.mean())
        gains /= np.sqrt(np.mean(variances * gains**2))
    return np.ascontiguousarray(axes * gains, np.float32)
