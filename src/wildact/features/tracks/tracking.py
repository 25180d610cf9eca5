"""Follow a lattice of points through a few steps of dense flow, and choose those worth keeping."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.features.tracks.histograms import LATTICE, summed_histograms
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
    """What tracks need of one step.

    motion: (H / 2, W / 2, 4): the flow in pixels to the next frame, and then the velocity in pixels
        a second, without the camera's part.
    trust: for each lattice square, from 0 to 1, how well its texture pins the flow down.
    """

    frame: int
    seconds: float
    motion: NDArray[np.float32]
    trust: NDArray[np.float32]
    histograms: NDArray[np.float32]

    @classmethod
    def of(cls, step: Step, still_speed: float) -> Self:
        """From a step between halved pictures."""
        velocity = step.residual * np.float32(2 / step.seconds)
        return cls(
            step.frame.index,
            step.seconds,
            np.dstack([2 * step.flow, velocity]),
            _trust(step.frame.left),
            summed_histograms(step.frame.left, velocity, still_speed),
        )


@dataclass(frozen=True)
class Tracks:
    """N points at the start of each of T steps. positions, velocities: (T, N, 2)."""

    positions: NDArray[np.float32]
    velocities: NDArray[np.float32]


def lattice(first: Slice) -> NDArray[np.float32]:
    """(N, 2): the middle of each lattice square."""
    return _middles(*(2 * side // LATTICE for side in first.motion.shape[:2]))


def follow(slices: Sequence[Slice], starts: NDArray[np.float32]) -> Tracks:
    positions = np.empty((len(slices) + 1, *starts.shape), np.float32)
    positions[0], velocities = starts, np.empty_like(positions[1:])
    for time, piece in enumerate(slices):
        _advance(piece.motion, positions[time], positions[time + 1], velocities[time])
    return Tracks(positions[:-1], velocities)


def moving_chances(
    slices: Sequence[Slice], starts: NDArray, min_speed: float, size: tuple[int, int]
) -> NDArray:
    """(N,) near 1 for tracks that clearly move, and 0 for those that leave a picture of `size`."""
    tracks = follow(slices, starts)
    speeds = _mean_speeds(tracks.velocities)
    slow = round(_NOISE_QUANTILE * (len(speeds) - 1))
    threshold = min_speed + _NOISE_MARGIN * np.partition(speeds, slow)[slow]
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


@lru_cache(maxsize=4)
def _middles(rows: int, columns: int) -> NDArray[np.float32]:
    squares = np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))).reshape(-1, 2)
    return ((squares + 0.5) * LATTICE - 0.5).astype(np.float32)


@compiled(fastmath=True)
def _advance(motion: NDArray, points: NDArray, moved: NDArray, velocities: NDArray) -> None:
    """Read the halved field at (N, 2) points of the whole picture, bilinearly."""
    height, width = motion.shape[:2]
    zero, half, quarter, one = np.float32(0), np.float32(0.5), np.float32(0.25), np.float32(1)
    for n in range(len(points)):
        x = min(max(points[n, 0] * half - quarter, zero), np.float32(width - 1))
        y = min(max(points[n, 1] * half - quarter, zero), np.float32(height - 1))
        j, i = np.uint32(min(int(x), width - 2)), np.uint32(min(int(y), height - 2))
        right, below = j + np.uint32(1), i + np.uint32(1)
        a, b = x - np.float32(j), y - np.float32(i)
        for k in range(4):
            upper = (one - a) * motion[i, j, k] + a * motion[i, right, k]
            lower = (one - a) * motion[below, j, k] + a * motion[below, right, k]
            if k < 2:
                moved[n, k] = points[n, k] + (one - b) * upper + b * lower
            else:
                velocities[n, k - 2] = (one - b) * upper + b * lower


@compiled(fastmath=True)
def _mean_speeds(velocities: NDArray) -> NDArray:
    totals = np.zeros(velocities.shape[1], np.float32)
    for step in velocities:
        for n in range(len(totals)):
            totals[n] += np.sqrt(step[n, 0] * step[n, 0] + step[n, 1] * step[n, 1])
    return totals / np.float32(len(velocities))
