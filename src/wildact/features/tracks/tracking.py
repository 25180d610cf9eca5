"""Follow a lattice of points through a few steps of dense flow, and choose those worth keeping."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.features.tracks.histograms import summed_histograms
from wildact.motion.flow import Step
from wildact.motion.working import LATTICE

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
        velocity = cv2.split(step.residual * np.float32(2 / step.seconds))
        return cls(
            step.frame.index,
            step.seconds,
            np.asarray(cv2.merge([*cv2.split(2 * step.flow), *velocity])),
            _trust(step.frame.left),
            summed_histograms(step.frame.left, velocity, still_speed),
        )


@dataclass(frozen=True)
class Tracks:
    """N points at the start of each of T steps. positions, velocities: (T, N, 2)."""

    positions: NDArray[np.float32]
    velocities: NDArray[np.float32]

    def take(self, columns: NDArray) -> Self:
        return type(self)(self.positions[:, columns], self.velocities[:, columns])


def follow(slices: Sequence[Slice]) -> Tracks:
    """From the middle of each lattice square."""
    middles = _middles(*(2 * side // LATTICE for side in slices[0].motion.shape[:2]))
    # As complex numbers, x and y are copied and added together.
    positions = np.empty((len(slices) + 1, *middles.shape), np.complex64)
    positions[0], velocities = middles, np.empty_like(positions[1:])
    for time, piece in enumerate(slices):
        halved = _pairs(positions[time]) * np.float32(0.5) - np.float32(0.25)
        read = cv2.remap(piece.motion, halved, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        flow, velocities[time] = np.moveaxis(read.view(np.complex64), -1, 0)
        np.add(positions[time], flow, out=positions[time + 1])
    return Tracks(*(_pairs(each.reshape(len(slices), -1)) for each in (positions[:-1], velocities)))


def moving_chances(tracks: Tracks, min_speed: float, size: tuple[int, int]) -> NDArray:
    """(N,) near 1 for tracks that clearly move, and 0 for those that leave a picture of `size`."""
    speeds = np.abs(tracks.velocities.view(np.complex64)[..., 0]).mean(axis=0)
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
def _middles(rows: int, columns: int) -> NDArray[np.complex64]:
    x, y = ((np.arange(count) + 0.5) * LATTICE - 0.5 for count in (columns, rows))
    return (x + 1j * y[:, None]).astype(np.complex64)


def _pairs(numbers: NDArray[np.complex64]) -> NDArray[np.float32]:
    return numbers[..., None].view(np.float32)
