"""Follow a lattice of points through a few steps of dense flow, and choose those worth keeping."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.features.tracks.histograms import LATTICE, halved, summed_histograms
from wildact.motion.flow import Step

# The slowest quarter of the points shows how far the flow and the camera's model can be trusted.
_NOISE_QUANTILE = 0.25
_NOISE_MARGIN = 3.0
# This share of the tracks is kept even if nothing moves, since stillness can be a class.
_LEAST_SHARE = 0.08
_LEAST_WEIGHT = 1e-4
# Flow is a guess on flat areas and along edges. Trust grows with the root of the structure
# tensor's smaller eigenvalue, up to this value.
_CORNER_STRENGTH = 0.02
_LEAST_TRUST = 0.02


@dataclass(frozen=True)
class Slice:
    """What tracks need of one step. Fields are (H / 2, W / 2, 2), since flow is smooth.

    flow: pixels to the next frame. velocity: pixels a second, without the camera's part.
    trust: for each lattice square, from 0 to 1, how well its texture pins the flow down.
    """

    frame: int
    seconds: float
    flow: NDArray[np.float32]
    velocity: NDArray[np.float32]
    trust: NDArray[np.float32]
    histograms: NDArray[np.float32]

    @classmethod
    def of(cls, step: Step, still_speed: float) -> Self:
        picture = np.asarray(cv2.pyrDown(step.frame.left), np.uint8)
        velocity = halved(step.residual) / np.float32(step.seconds)
        return cls(
            step.frame.index,
            step.seconds,
            halved(step.flow),
            velocity,
            _trust(picture),
            summed_histograms(picture, velocity, still_speed),
        )


@dataclass(frozen=True)
class Tracks:
    """N points at the start of each of T steps. positions, velocities: (T, N, 2)."""

    positions: NDArray[np.float32]
    velocities: NDArray[np.float32]

    def take(self, rows: NDArray) -> Self:
        return type(self)(self.positions[:, rows], self.velocities[:, rows])


def follow_lattice(slices: Sequence[Slice]) -> Tracks:
    """A track from the middle of each lattice square of the first frame."""
    rows, columns = (2 * side // LATTICE for side in slices[0].flow.shape[:2])
    squares = np.dstack(np.meshgrid(np.arange(columns), np.arange(rows)))
    points = ((squares + 0.5) * LATTICE - 0.5).astype(np.float32)
    positions, velocities = [], []
    for piece in slices:
        positions.append(points.reshape(-1, 2))
        velocities.append(_sample(piece.velocity, points).reshape(-1, 2))
        points = points + _sample(piece.flow, points)
    return Tracks(np.stack(positions), np.stack(velocities))


def moving_chances(tracks: Tracks, min_speed: float, size: tuple[int, int]) -> NDArray:
    """(N,) near 1 for tracks that clearly move, and 0 for those that leave a picture of `size`."""
    squares = tracks.velocities**2
    speeds = np.sqrt(squares[..., 0] + squares[..., 1]).mean(axis=0)
    threshold = min_speed + _NOISE_MARGIN * np.quantile(speeds, _NOISE_QUANTILE)
    odds = np.square(np.square(speeds / threshold))
    x, y = tracks.positions[-1].T + 0.5
    inside = (x >= 0) & (x <= size[0]) & (y >= 0) & (y <= size[1])
    return inside * odds / (1 + odds)


def choose(weights: NDArray, most: int, phase: float) -> NDArray[np.intp]:
    """As many rows as `weights` sum to, up to `most`, drawn at even steps from `phase` (0 to 1)."""
    totals = np.cumsum(weights + _LEAST_WEIGHT, dtype=np.float64)
    count = int(np.clip(totals[-1], np.ceil(_LEAST_SHARE * most), most))
    return np.searchsorted(totals, (np.arange(count) + phase) / count * totals[-1])


def _trust(picture: NDArray[np.uint8]) -> NDArray[np.float32]:
    eigenvalues = cv2.cornerMinEigenVal(picture, 3)[::2, ::2].ravel()
    strengths = np.sqrt(np.maximum(eigenvalues, 0))
    return np.clip(strengths / _CORNER_STRENGTH, _LEAST_TRUST, 1, dtype=np.float32)


def _sample(field: NDArray[np.float32], points: NDArray[np.float32]) -> NDArray:
    """A halved field at (rows, columns, 2) points of the whole picture."""
    places = points / 2 - 0.25
    return cv2.remap(field, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
