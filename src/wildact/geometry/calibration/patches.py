"""Place small patches in another picture to a few hundredths of a pixel.

Inverse compositional alignment under an affine warp, a gain and an offset (Baker and Matthews
2004). Always aligning to the first picture keeps a track from drifting.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

RADIUS = 7
_OFFSETS = np.arange(-RADIUS, RADIUS + 1, dtype=np.float32)
_GRID = np.stack([*np.meshgrid(_OFFSETS, _OFFSETS), np.ones((2 * RADIUS + 1,) * 2, np.float32)])
_GRID = _GRID.reshape(3, -1)

_ITERATIONS = 8
_SETTLED_PX = 0.01
_MIN_CORRELATION = 0.9
_MAX_CORRECTION_PX = 3.0
# What interpolation and perspective leave, however clean the patch.
_ERROR_FLOOR_PX = 0.02


@dataclass(frozen=True)
class Placement:
    """warps: (N, 2, 3), from patch offsets to pixels. error: (N, 2) in pixels, inf if not found."""

    warps: NDArray[np.float32]
    error: NDArray[np.float32]

    @property
    def points(self) -> NDArray[np.float32]:
        return self.warps[:, :, 2]

    @property
    def found(self) -> NDArray[np.bool_]:
        return np.isfinite(self.error[:, 0])


def smooth(picture: NDArray[np.uint8]) -> NDArray:
    """What patches are cut from. The blur takes most of the bias out of linear interpolation."""
    return cv2.GaussianBlur(picture.astype(np.float32), (5, 5), 0.7)


def warps_at(points: NDArray, linear: NDArray | None = None) -> NDArray[np.float32]:
    """(N, 2, 3) warps that centre a patch on each point."""
    warps = np.empty((len(points), 2, 3), np.float32)
    warps[:, :, :2] = np.eye(2) if linear is None else linear
    warps[:, :, 2] = points
    return warps


class Patches:
    """The patches round N points of a smoothed picture. N is at least 1."""

    def __init__(self, picture: NDArray, points: NDArray) -> None:
        warps = warps_at(points)
        self._values, length = _standardise(_sample(picture, warps))
        slopes = np.stack(
            [
                _sample(cv2.Sobel(picture, -1, *order, ksize=1, scale=0.5), warps) / length
                for order in ((1, 0), (0, 1))
            ],
            axis=1,
        )
        descent = (slopes[:, :, None] * _GRID).reshape(len(points), 6, -1)
        descent -= descent.mean(axis=2, keepdims=True)
        descent -= (descent @ self._values[:, :, None]) * self._values[:, None]
        # In single precision, a patch on a straight edge can get a negative variance.
        normal = np.matmul(descent, descent.mT, dtype=np.float64) + 1e-5 * np.eye(6)
        covariance = np.linalg.inv(normal).astype(np.float32)
        self._solver = covariance @ descent
        self._variance = covariance[:, [2, 5], [2, 5]]

    def place(self, picture: NDArray, guess: NDArray, wanted: NDArray | None = None) -> Placement:
        """Refine (N, 2, 3) warps, or only those of the `wanted` mask."""
        warps = guess.copy()
        correlation = np.zeros(len(warps), np.float32)
        active = np.arange(len(warps)) if wanted is None else np.flatnonzero(wanted)
        for _ in range(_ITERATIONS):
            if not len(active):
                break
            values, _ = _standardise(_sample(picture, warps[active]))
            correlation[active] = np.vecdot(values, self._values[active])
            step = (self._solver[active] @ values[:, :, None]).reshape(-1, 2, 3)
            step[:, :, :2] = step[:, :, :2].clip(-0.2, 0.2)
            warps[active] -= warps[active, :, :2] @ step
            active = active[np.abs(step[:, :, 2]).max(axis=1) > _SETTLED_PX]

        centre, reach = warps[:, :, 2], RADIUS * np.abs(warps[:, :, :2]).sum(axis=2)
        found = (
            (correlation > _MIN_CORRELATION)
            & (np.abs(centre - guess[:, :, 2]) < _MAX_CORRECTION_PX).all(axis=1)
            & (centre >= reach).all(axis=1)
            & (centre + reach <= np.subtract(picture.shape[::-1], 1)).all(axis=1)
            & (np.linalg.det(warps[:, :, :2]) > 0.3)
        )
        # After the blur, about one residual in six is independent.
        noise = 2 * (1 - correlation.clip(max=1)) * 6 / _GRID.shape[1]
        error = np.sqrt(noise[:, None] * self._variance + _ERROR_FLOOR_PX**2)
        return Placement(
            np.where(found[:, None, None], warps, guess), np.where(found[:, None], error, np.inf)
        )


def correlation(first: NDArray, at_first: NDArray, second: NDArray, at_second: NDArray) -> NDArray:
    """(N,) normalised correlations between unwarped patches of two pictures."""
    one, other = (
        _standardise(_sample(picture, warps_at(points)).astype(np.float32))[0]
        for picture, points in ((first, at_first), (second, at_second))
    )
    return np.vecdot(one, other)


def _sample(picture: NDArray, warps: NDArray) -> NDArray:
    x, y = warps[:, 0] @ _GRID, warps[:, 1] @ _GRID
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _standardise(values: NDArray) -> tuple[NDArray, NDArray]:
    values = values - values.mean(axis=1, keepdims=True)
    length = np.sqrt(np.vecdot(values, values))[:, None] + 1e-3
    return values / length, length
