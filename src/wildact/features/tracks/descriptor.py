"""A track's vector: its velocities, and histograms in 3 spans of time x 3 x 3 cells around it.

Steps are shared among the spans by the time they last, so the frame rate does not show.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wildact.features.tracks.histograms import BINS, CELLS, DIRECTIONS, cell_sums, corner_sums
from wildact.features.tracks.tracking import Slice, Tracks

_SPANS = 3
_GRID = (_SPANS, CELLS, CELLS)
_SHAPE_SPANS = 6
CHANNELS = {"shape": 2 * _SHAPE_SPANS} | {
    name: int(np.prod(_GRID)) * bins for name, bins in BINS.items()
}

# Few levels are used, because they compress well and finer ones are noise.
_HISTOGRAM_LEVELS = 50
_SHAPE_LEVELS = 2.5
_SHAPE_ZERO = 128
# Keep rounding errors in a blank patch, and a speed near zero, from being magnified.
_EMPTY_SUM = 1.0
_SLOW = 1.5


def track_vectors(tracks: Tracks, slices: Sequence[Slice], sides: NDArray) -> NDArray[np.uint8]:
    """(N, D) vectors, laid out as `CHANNELS` says. `sides` is each track's patch size."""
    seconds = np.array([piece.seconds for piece in slices])
    corners = [
        corner_sums(piece.histograms, points, sides)
        for piece, points in zip(slices, tracks.positions, strict=True)
    ]
    cells = cell_sums(_span_means(np.stack(corners), seconds, _SPANS))
    channels = np.split(cells, np.cumsum(list(BINS.values()))[:-1], axis=-1)
    shape = _shape(_span_means(tracks.velocities, seconds, _SHAPE_SPANS))
    vectors = np.hstack([shape, *(_rooted(one.reshape(len(sides), -1)) for one in channels)])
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


def _span_means(values: NDArray, seconds: NDArray, spans: int) -> NDArray[np.float32]:
    """(N, spans, ...) means over equal spans of time, from the (T, N, ...) values of T steps."""
    ends = np.cumsum(np.append(0, seconds)) * spans / seconds.sum()
    shares = np.diff(np.clip(ends - np.arange(spans)[:, None], 0, 1), axis=1)
    return np.tensordot(shares.astype(np.float32), values, 1).swapaxes(0, 1)


def _shape(velocities: NDArray[np.float32]) -> NDArray:
    """Directions, with the square root of the speed as their length."""
    speeds = np.linalg.norm(velocities, axis=2, keepdims=True)
    levels = _SHAPE_LEVELS * velocities / np.sqrt(speeds + _SLOW)
    return _SHAPE_ZERO + np.clip(levels, -127, 127).reshape(len(levels), -1)


def _rooted(histograms: NDArray[np.float32]) -> NDArray:
    totals = histograms.sum(axis=1, keepdims=True) + _EMPTY_SUM
    return _HISTOGRAM_LEVELS * np.sqrt(histograms / totals)


def _mirrored_columns() -> NDArray[np.intp]:
    flipped = (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS
    bins = {
        "gradient": flipped,
        "flow": np.append(flipped, DIRECTIONS),
        # The sideways flow also changes sign, which turns its gradient half a circle.
        "boundary_x": (flipped + DIRECTIONS // 2) % DIRECTIONS,
        "boundary_y": flipped,
    }
    columns = np.arange(sum(CHANNELS.values()))
    shape, *parts = np.split(columns, np.cumsum(list(CHANNELS.values()))[:-1])
    turned = (
        part.reshape(*_GRID, -1)[:, :, ::-1, bins[name]].ravel()
        for name, part in zip(BINS, parts, strict=True)
    )
    return np.concatenate([shape, *turned])


def _turned_columns() -> NDArray[np.intp]:
    columns = np.arange(sum(CHANNELS.values()))
    shape, *parts = np.split(columns, np.cumsum(list(CHANNELS.values()))[:-1])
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
