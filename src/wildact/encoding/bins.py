"""Sums by time bin, and the sums of any span made from them.

Bins know nothing of labels. A span's blocks in time are pooled from the bins that they cover.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wildact.core.features import Extent, LocalFeatures
from wildact.settings.encoding import EncodingSettings

type Blocks = Sequence[tuple[int, int, int]]

EVERYONE = -1
_TREND_PARTS = 4
_LAYOUT_CELLS = 2
# In shares of the picture's sides, so that features in one spot have no layout.
_LEAST_SPREAD = 0.03
# The mean distance of a normal sample from its middle, in deviations.
_USUAL_DISTANCE = 0.8


@dataclass(frozen=True)
class Bins:
    """B bins. One may come in several pieces, which add up.

    frames: (B, 2), each one's first frame and the frame after its last.
    sums: (B, cells, width), for each of the cells that `cell_weights` lists.
    moments: (B, 6), the sums of 1, x, y, x², xy and y² over its features.
    subjects: (B,), the subject whose features it sums, or `EVERYONE`.
    """

    frames: NDArray[np.int32]
    sums: NDArray[np.float32]
    moments: NDArray[np.float32]
    subjects: NDArray[np.int16]

    def take(self, rows: NDArray) -> Self:
        return type(self)(*(values[rows] for values in vars(self).values()))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def bin_numbers(times: NDArray, seconds: float) -> NDArray:
    return (times + 1e-6) // seconds


def moments_of(features: LocalFeatures, extent: Extent) -> NDArray[np.float32]:
    """(N, 6), from the picture's middle, in units of the side of a square of its area."""
    side = (extent.width * extent.height) ** 0.5
    x = (features.x - extent.x - extent.width / 2) / side
    y = (features.y - extent.y - extent.height / 2) / side
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])


def bin_edges(
    frames: NDArray, times: NDArray, settings: EncodingSettings, within: range | None = None
) -> NDArray[np.int32]:
    """The rising frames at which a clip's bins start, and the frame after the last bin.

    The clip's own blocks cut the bins too, so that pooling the whole clip is exact. Only the edges
    of the frames `within` are worked out, and they cut the bins at their ends.
    """
    counts = [count for _, _, count in settings.blocks] + [_TREND_PARTS] * bool(settings.trend)
    edges = [_parts(frames[0], frames[-1] + 1, count) for count in counts]
    if settings.bin_seconds:
        own = slice(within.start - frames[0], within.stop - frames[0]) if within else slice(None)
        firsts = np.unique(bin_numbers(times[own], settings.bin_seconds), return_index=True)[1]
        edges += [frames[own][firsts], frames[own][-1:] + 1]
    return np.unique(np.concatenate(edges)).astype(np.int32)


def cell_weights(frames: NDArray, places: NDArray, settings: EncodingSettings) -> NDArray:
    """(cells, N): how much each feature counts in each cell of the picture, and of the layout."""
    members = _cell_members(places, settings.blocks)
    return np.vstack([members, _layout(frames, places)]) if settings.layout else members


def _layout(frames: NDArray, places: NDArray) -> NDArray[np.float32]:
    """(2, N) from -1 to 1: how low each lies among its frame's features, and how far to a side.

    Tracks lie on the actor, so this pools within the actor's tube, and needs no box.
    """
    _, frame_of, counts = np.unique(frames, return_inverse=True, return_counts=True)

    def means(values: NDArray) -> NDArray:
        return (np.bincount(frame_of, values) / counts)[frame_of]

    offsets = [along - means(along) for along in places[:, :2].T]
    x, y = (each / (np.sqrt(means(each**2)) + _LEAST_SPREAD) for each in offsets)
    return np.tanh([y, np.abs(x) - _USUAL_DISTANCE], dtype=np.float32)


def _cell_members(places: NDArray, blocks: Blocks) -> NDArray[np.bool_]:
    """(cells, N): whether each of (N, 3) places lies in each cell of each grid over the picture."""
    members = []
    for grid in _grids(blocks):
        cells = np.ravel_multi_index(tuple((places[:, :2] * grid).astype(int).T), grid, mode="clip")
        members.append(cells == np.arange(np.prod(grid))[:, None])
    return np.vstack(members)


def pool(bins: Bins, first: int, stop: int, settings: EncodingSettings) -> NDArray[np.float32]:
    """(blocks, width) sums of the frames from `first` to before `stop`.

    A trend adds a row of the later frames' sums less the earlier ones', and a layout two more.
    """
    grids = _grids(settings.blocks)
    starts = dict(zip(grids, np.cumsum([0, *(np.prod(grid) for grid in grids)]), strict=False))
    pooled = []
    for columns, rows, count in settings.blocks:
        cells = bins.sums[:, starts[columns, rows] :][:, : columns * rows]
        shares = _shares(bins, first, stop, count)
        pooled.append((shares @ cells.swapaxes(0, 1)).reshape(-1, cells.shape[2]))
    if settings.trend:
        ramp = np.linspace(-1, 1, _TREND_PARTS, dtype=np.float32)
        picture = bins.sums[:, : np.prod(grids[0])].sum(axis=1)
        pooled.append((ramp @ _shares(bins, first, stop, _TREND_PARTS) @ picture)[None])
    if settings.layout:
        cells = bins.sums[:, -_LAYOUT_CELLS:].swapaxes(0, 1)
        pooled.append(_shares(bins, first, stop, 1)[0] @ cells)
    return np.vstack(pooled)


def block_weights(
    frames: NDArray, places: NDArray, first: int, stop: int, settings: EncodingSettings
) -> NDArray[np.float32]:
    """(blocks, N): how much each feature counts in each row that `pool` gives."""

    def parts(count: int) -> NDArray[np.bool_]:
        numbers = np.searchsorted(_parts(first, stop, count)[1:-1], frames, "right")
        return numbers == np.arange(count)[:, None]

    rows: list[NDArray] = [
        (_cell_members(places, [block])[:, None] & parts(block[2])).reshape(-1, len(frames))
        for block in settings.blocks
    ]
    if settings.trend:
        rows.append(np.linspace(-1, 1, _TREND_PARTS) @ parts(_TREND_PARTS))
    if settings.layout:
        rows.append(_layout(frames, places))
    return np.vstack(rows).astype(np.float32)


def cell_count(settings: EncodingSettings) -> int:
    in_grids = sum(columns * rows for columns, rows in _grids(settings.blocks))
    return in_grids + _LAYOUT_CELLS * bool(settings.layout)


def row_weights(settings: EncodingSettings) -> NDArray[np.float32]:
    """(blocks,): the weight of each row that `pool` gives."""
    plain = [1.0] * np.prod(settings.blocks, axis=1).sum()
    others = filter(None, [settings.trend, *[settings.layout] * _LAYOUT_CELLS])
    return np.array([*plain, *others], np.float32)


def _shares(bins: Bins, first: int, stop: int, count: int) -> NDArray[np.float32]:
    """(count, B): how much of each bin lies in each of a span's equal parts."""
    cuts, (begins, ends) = _parts(first, stop, count)[:, None], bins.frames.T
    covered = np.minimum(cuts[1:], ends) - np.maximum(cuts[:-1], begins)
    return (np.maximum(covered, 0) / (ends - begins)).astype(np.float32)


def _parts(first: int, stop: int, count: int) -> NDArray[np.int64]:
    """(count + 1,) frames that divide a span into equal parts."""
    inner = first + np.ceil(np.arange(count) * max(stop - 1 - first, 1) / count)
    return np.append(inner, stop).astype(np.int64)


def _grids(blocks: Blocks) -> list[tuple[int, int]]:
    return list(dict.fromkeys((columns, rows) for columns, rows, _ in blocks))
