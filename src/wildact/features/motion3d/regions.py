"""The motion vectors round each interest point."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.features.motion3d.maps import MotionMap

GRID = 3
SUBREGIONS = GRID * GRID
# A subregion is sampled at no more cells than this, across and down.
_SAMPLES = 7


@dataclass(frozen=True, eq=False)
class RegionVectors:
    """The M moving vectors of N regions. Region n has rows starts[n] to starts[n + 1].

    vectors: (M, 3). subregion: (M,), from 0 to 8 in reading order.
    unit: (N,), what turns a region's sum of speeds into a mean speed in the rig's unit.
    """

    vectors: NDArray[np.float32]
    subregion: NDArray[np.uint8]
    starts: NDArray[np.intp]
    unit: NDArray


def gather(
    maps: Sequence[MotionMap], rows: NDArray, columns: NDArray, side: float, floor: float
) -> RegionVectors:
    """Square regions of `side` cells round the given cells, through all of `maps`.

    Only vectors that are faster than `floor` count.
    """
    count = min(max(round(side / GRID), 1), _SAMPLES)
    places = (np.arange(GRID * count) + 0.5) / (GRID * count) - 0.5
    offsets = np.rint(places * side).astype(np.intp)
    samples = len(maps) * len(offsets) ** 2
    vectors = np.empty((len(rows) * samples, 3), np.float32)
    subregion = np.empty(len(vectors), np.uint8)
    starts, unit = np.zeros(len(rows) + 1, np.intp), np.zeros(len(rows), np.float32)
    velocity, units = np.stack([m.velocity for m in maps]), np.stack([m.unit for m in maps])
    _gather(velocity, units, rows, columns, offsets, floor, vectors, subregion, starts, unit)
    return RegionVectors(vectors[: starts[-1]], subregion[: starts[-1]], starts, unit / samples)


@compiled(fastmath=True)
def _gather(
    velocity: NDArray,
    units: NDArray,
    rows: NDArray,
    columns: NDArray,
    offsets: NDArray,
    floor: float,
    vectors: NDArray,
    subregion: NDArray,
    starts: NDArray,
    unit: NDArray,
) -> None:
    frames, height, width = units.shape
    part = np.arange(len(offsets)) // (len(offsets) // GRID)
    m = 0
    for n in range(len(rows)):
        total, scaled = 1e-30, 0.0
        for t in range(frames):
            for i in range(len(offsets)):
                y = rows[n] + offsets[i]
                for j in range(len(offsets) if 0 <= y < height else 0):
                    x = columns[n] + offsets[j]
                    if x < 0 or x >= width or units[t, y, x] == 0:
                        continue
                    u, v, w = velocity[t, y, x, 0], velocity[t, y, x, 1], velocity[t, y, x, 2]
                    speed = np.sqrt(u * u + v * v + w * w)
                    if speed > floor:
                        vectors[m, 0], vectors[m, 1], vectors[m, 2] = u, v, w
                        subregion[m] = GRID * part[i] + part[j]
                        total += speed
                        scaled += speed * units[t, y, x]
                        m += 1
        starts[n + 1], unit[n] = m, scaled / total
