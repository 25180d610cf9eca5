"""A steady path through maps of activity, and boxes around it. Units are the maps' cells."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

_BLUR = 6.0
_STRIDE = 3
# Moving one stride in one step costs this share of a frame's best activity.
_MOVE_COST = 0.02
_CORE = 4
# No cell counts for more than this many thresholds, or a box would reach across to another actor.
_MOST_EXCESS = 5
# Activity above this share of the core's surely belongs to an actor.
_SURE = 0.3
# In steps and in cells. Another actor has at least this share of the activity in the path's column.
_PROFILE_BLUR, _RIVAL = (3, 2), 0.4


def follow(maps: NDArray, start: NDArray | None) -> NDArray[np.intp]:
    """(T, 2) x, y: the path with most activity and least movement, by Viterbi's algorithm."""
    blurred = np.stack(
        [
            cv2.GaussianBlur(one, (0, 0), _BLUR, borderType=cv2.BORDER_CONSTANT)[
                ::_STRIDE, ::_STRIDE
            ]
            for one in maps
        ]
    )
    values = blurred / (blurred.max(axis=(1, 2), keepdims=True) + 1e-12)
    down, across = (
        _MOVE_COST * np.square(np.arange(side)[:, None] - np.arange(side))
        for side in values.shape[1:]
    )

    def cost_from(x: int, y: int) -> NDArray:
        return down[y][:, None] + across[x]

    if start is not None:
        values[0] -= cost_from(*start // _STRIDE)
    for time in range(1, len(values)):
        moved_down = (values[time - 1] - down[:, :, None]).max(axis=1)
        values[time] += (moved_down[:, None] - across).max(axis=2)
    path: list[tuple[int, int]] = []
    for value in values[::-1]:
        y, x = divmod(int((value - cost_from(*path[-1]) if path else value).argmax()), len(across))
        path.append((x, y))
    return np.array(path[::-1]) * _STRIDE


def relative(maps: NDArray, path: NDArray) -> NDArray[np.float32]:
    """(T, H, W) maps scaled to 0 at the background's level, and at most 1, the path's level."""
    core = [
        one[max(y - _CORE, 0) : y + _CORE + 1, max(x - _CORE, 0) : x + _CORE + 1].mean()
        for one, (x, y) in zip(maps, path, strict=True)
    ]
    background = np.median(maps[:, ::_STRIDE, ::_STRIDE], axis=(1, 2), keepdims=True)
    contrast = np.maximum(np.reshape(core, (-1, 1, 1)) - background, 1e-12)
    return np.clip((maps - background) / contrast, -1, 1)


def apart(levels: NDArray, path: NDArray, valley: float) -> NDArray[np.float32]:
    """`levels` without what lies beyond a valley to the left or right of the path.

    The activity in a valley's columns is under the share `valley` of that on its far side.
    """
    profiles = gaussian_filter(levels.clip(0).sum(axis=1), _PROFILE_BLUR, mode="nearest")
    places, beyond = np.arange(profiles.shape[1]), np.zeros(profiles.shape, bool)
    for way, x in ((1, path[:, :1]), (-1, places[-1] - path[:, :1])):
        ahead = np.where(places >= x, profiles[:, ::way], np.inf)
        lowest = np.minimum.accumulate(ahead, axis=1)
        rival = ahead > _RIVAL * np.take_along_axis(ahead, x, axis=1)
        risen = np.logical_or.accumulate((places > x) & rival & (lowest < valley * ahead), axis=1)
        floor = np.where(risen, np.inf, ahead).argmin(axis=1)[:, None]
        beyond |= (risen[:, -1:] & (places > floor))[:, ::way]
    return np.where(beyond[:, None], np.float32(-1), levels)


def enclose(levels: NDArray, path: NDArray, threshold: float) -> NDArray[np.intp]:
    """(T, 4) left, top, right, bottom: around the path, the box with most excess activity."""
    excess = np.minimum(levels / np.float32(threshold), _MOST_EXCESS) - 1
    x, y = path.T
    left, right = x - _CORE + 1, x + _CORE
    for _ in range(2):
        columns = _between(left, right, levels.shape[2])
        top, bottom = _best_span(np.einsum("thw,tw->th", excess, columns), y)
        rows = _between(top, bottom, levels.shape[1])
        left, right = _best_span(np.einsum("thw,th->tw", excess, rows), x)
    return np.stack([left, top, right, bottom], axis=1)


def inside(corners: NDArray, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """(T, H, W): 1 within each frame's box."""
    left, top, right, bottom = corners.T
    return _between(top, bottom, shape[1])[:, :, None] * _between(left, right, shape[2])[:, None]


def agreement(levels: NDArray, corners: NDArray) -> NDArray[np.float32]:
    """(T,) from 0 to 1: Dice's overlap between each box and all that is active in its frame."""
    active, box = np.clip(levels / _SURE, 0, 1), inside(corners, levels.shape)
    return 2 * (active * box).sum(axis=(1, 2)) / (active + box).sum(axis=(1, 2))


def _between(low: NDArray, high: NDArray, size: int) -> NDArray[np.float32]:
    places = np.arange(size)
    return ((places >= low[:, None]) & (places < high[:, None])).astype(np.float32)


def _best_span(profiles: NDArray, held: NDArray) -> tuple[NDArray, NDArray]:
    """For each row, the span with the largest sum among those that hold a given place."""
    sums = np.pad(profiles.cumsum(axis=1), ((0, 0), (1, 0)))
    before = np.arange(sums.shape[1]) <= held[:, None]
    return np.where(before, sums, np.inf).argmin(1), np.where(before, -np.inf, sums).argmax(1)
