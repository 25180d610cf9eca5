"""A track's vector: its velocities, and histograms in 3 spans of time x 3 x 3 cells around it.

Steps are shared among the spans by the time they last, so the frame rate does not show.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wildact.features.tracks.histograms import (
    BINS,
    CELLS,
    DIRECTIONS,
    MIRRORED_DIRECTIONS,
    cell_sums,
    channel_columns,
    rooted,
)
from wildact.features.tracks.tracking import Slice, Tracks

_SPANS = 3
_GRID = (_SPANS, CELLS, CELLS)
_SHAPE_SPANS = 6
CHANNELS = {"shape": 2 * _SHAPE_SPANS} | {
    name: int(np.prod(_GRID)) * bins for name, bins in BINS.items()
}

_SHAPE_LEVELS = 2.5
_SHAPE_ZERO = 128
# Keeps a speed near zero from being magnified.
_SLOW = 1.5


def track_vectors(tracks: Tracks, slices: Sequence[Slice], sides: NDArray) -> NDArray[np.uint8]:
    """(N, D) vectors, laid out as `CHANNELS` says. `sides` is each track's patch size."""
    seconds = np.array([piece.seconds for piece in slices])
    summed = [piece.histograms for piece in slices]
    cells = cell_sums(summed, tracks.positions, sides, _shares(seconds, _SPANS))
    channels = np.split(cells, np.cumsum(list(BINS.values()))[:-1], axis=-1)
    velocities = np.tensordot(_shares(seconds, _SHAPE_SPANS), tracks.velocities, 1)
    vectors = np.hstack([_shape(velocities.swapaxes(0, 1)), *map(rooted, channels)])
    return np.rint(vectors).astype(np.uint8)


def mirrored_vectors(vectors: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The vectors of the same tracks in the left-right flipped clip."""
    mirrored = vectors.take(_MIRRORED_COLUMNS, axis=1)
    across = mirrored[:, : CHANNELS["shape"] : 2]
    # Negation modulo 256 reflects about 128.
    np.negative(across, out=across)
    return mirrored


def quarter_turned_vectors(vectors: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The vectors of the same tracks in the clip turned a quarter clockwise."""
    turned = vectors.take(_TURNED_COLUMNS, axis=1)
    across = turned[:, : CHANNELS["shape"] : 2]
    np.negative(across, out=across)
    return turned


def travel(vectors: NDArray[np.uint8]) -> NDArray[np.int64]:
    """(N, 2): roughly where each track goes, in no particular unit."""
    shapes = vectors[:, : CHANNELS["shape"]].astype(np.int64) - _SHAPE_ZERO
    return shapes.reshape(len(vectors), _SHAPE_SPANS, 2).sum(axis=1)


def _shares(seconds: NDArray, spans: int) -> NDArray[np.float32]:
    """(spans, T): how much each of T steps counts in the mean over each equal span of time."""
    ends = np.cumsum(np.append(0, seconds)) * spans / seconds.sum()
    return np.diff(np.clip(ends - np.arange(spans)[:, None], 0, 1), axis=1).astype(np.float32)


def _shape(velocities: NDArray[np.float32]) -> NDArray:
    """Directions, with the square root of the speed as their length."""
    speeds = np.linalg.norm(velocities, axis=2, keepdims=True)
    levels = _SHAPE_LEVELS * velocities / np.sqrt(speeds + _SLOW)
    return _SHAPE_ZERO + np.clip(levels, -127, 127).reshape(len(levels), -1)


def _mirrored_columns() -> NDArray[np.intp]:
    flipped = MIRRORED_DIRECTIONS
    bins = {
        "gradient": flipped,
        "flow": np.append(flipped, DIRECTIONS),
        # The sideways flow also changes sign, which turns its gradient half a circle.
        "boundary_x": (flipped + DIRECTIONS // 2) % DIRECTIONS,
        "boundary_y": flipped,
    }
    shape, *parts = channel_columns(CHANNELS)
    turned = (
        part.reshape(*_GRID, -1)[:, :, ::-1, bins[name]].ravel()
        for name, part in zip(BINS, parts, strict=True)
    )
    return np.concatenate([shape, *turned])


def _turned_columns() -> NDArray[np.intp]:
    shape, *parts = channel_columns(CHANNELS)
    named = {name: part.reshape(*_GRID, -1) for name, part in zip(BINS, parts, strict=True)}
    # The flow's parts change places, and the new sideways one its sign.
    sources = {"boundary_x": ("boundary_y", 3), "boundary_y": ("boundary_x", 1)}
    turned = [shape.reshape(-1, 2)[:, ::-1].ravel()]
    for name, count in BINS.items():
        source, quarters = sources.get(name, (name, 1))
        bins = np.arange(count)
        bins[:DIRECTIONS] = np.roll(bins[:DIRECTIONS], quarters * DIRECTIONS // 4)
        turned.append(np.rot90(named[source], -1, (1, 2))[..., bins].ravel())
    return np.concatenate(turned)


_MIRRORED_COLUMNS, _TURNED_COLUMNS = _mirrored_columns(), _turned_columns()
