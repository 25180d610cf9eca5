"""Spherical histograms of motion, weighted by speed (Hadfield et al. 2014, eq. 7).

φ = atan2(u, −v) is the direction in the picture: 0° is up and 90° is right.
ψ = atan2(w, √(u² + v²)) is the angle out of it, from −90° (toward the camera) to 90°.
The paper prints φ = arctan(v / u) and ψ = arctan(w / v), which put opposite motions in one bin.
"""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.features.motion3d.regions import GRID, SUBREGIONS, RegionVectors

BINS = 4
# The outer subregions, clockwise from the top middle, which a mirror leaves in its place.
_RING = np.array([1, 2, 5, 8, 7, 6, 3, 0])

Angles = Literal["spherical", "equal_area", "printed"]


def histograms(regions: RegionVectors, axes: NDArray, angles: Angles) -> NDArray[np.float32]:
    """(N, 9, 4, 4), by subregion, φ and ψ, in each region's own (3, 3) axes."""
    turned, speed = _turn(regions.vectors, regions.starts, axes)
    u, v, w = turned
    if angles == "printed":
        around, out = _arctan(v, u) / np.pi, _arctan(w, v) / np.pi
    else:
        around = np.arctan2(u, -v) / (2 * np.pi)
        sine = np.clip(w / speed, -1, 1)
        out = sine / 2 if angles == "equal_area" else np.arcsin(sine) / np.pi
    return _vote(around, out, speed, regions.subregion, regions.starts)


def strongest_first(histogram: NDArray) -> NDArray:
    """Cycle the outer eight subregions so that the one with most motion leads. The centre stays."""
    first = histogram[:, _RING].sum(axis=(2, 3)).argmax(axis=1)
    order = np.tile(np.arange(SUBREGIONS), (len(histogram), 1))
    order[:, _RING] = _RING[(first[:, None] + np.arange(len(_RING))) % len(_RING)]
    return histogram[np.arange(len(histogram))[:, None], order]


def mirrored(vectors: NDArray) -> NDArray:
    """Flattened histograms, as the left-right flipped clip would give them."""
    depth = vectors.shape[1] // (SUBREGIONS * BINS)
    histogram = vectors.reshape(len(vectors), GRID, GRID, BINS, depth)
    return histogram[:, :, ::-1, -np.arange(BINS)].reshape(vectors.shape)


def _arctan(top: NDArray, bottom: NDArray) -> NDArray:
    return np.arctan2(np.where(bottom < 0, -top, top), np.abs(bottom))


@compiled(fastmath=True)
def _turn(vectors: NDArray, starts: NDArray, axes: NDArray) -> tuple:
    turned, speed = np.empty((3, len(vectors)), np.float32), np.empty(len(vectors), np.float32)
    for n in range(len(axes)):
        for m in range(starts[n], starts[n + 1]):
            u, v, w = vectors[m, 0], vectors[m, 1], vectors[m, 2]
            speed[m] = np.sqrt(u * u + v * v + w * w)
            for i in range(3):
                turned[i, m] = axes[n, i, 0] * u + axes[n, i, 1] * v + axes[n, i, 2] * w
    return turned, speed


@compiled(fastmath=True)
def _vote(
    around: NDArray, out: NDArray, speed: NDArray, subregion: NDArray, starts: NDArray
) -> NDArray:
    """Both angles run from −½ to ½, and `around` wraps. Each vote is shared among four bins."""
    histogram = np.zeros((len(starts) - 1, SUBREGIONS, BINS, BINS), np.float32)
    for n in range(len(histogram)):
        for m in range(starts[n], starts[n + 1]):
            a = (around[m] + 1) * BINS
            b = min(max((out[m] + 0.5) * BINS - 0.5, 0.0), BINS - 1.0)
            i, j = int(a), min(int(b), BINS - 2)
            a, b, k = a - i, b - j, subregion[m]
            for sector, share in ((i % BINS, 1 - a), ((i + 1) % BINS, a)):
                histogram[n, k, sector, j] += speed[m] * share * (1 - b)
                histogram[n, k, sector, j + 1] += speed[m] * share * b
    return histogram
