"""Semi-global matching (Hirschmüller 2008) with census costs (Zabih and Woodfill 1994).

Volumes are bytes, and every inner loop runs along a whole line of the picture, which the compiler
turns into vector instructions. So the paths along the rows run on the transposed volume.

OpenCV's SGBM compares grey levels, which two cameras never expose alike; the census compares only
their order. benchmarks/scene_flow.py times the two side by side.
"""

import cv2
import numpy as np
from numpy import uint8
from numpy.typing import NDArray

from wildact.core.jit import compiled

# Two bytes of comparisons with a pixel's neighbours, as (down, across).
_CENSUS = [
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)],
    [(-2, -2), (-2, 0), (-2, 2), (0, -2), (0, 2), (2, -2), (2, 0), (2, 2)],
]
_MAX_EDGE_COST = 10
_UNSEEN_COST = 9
# The sum of four paths, each at most the largest cost plus a jump, must fit in a byte.
_STEP_PENALTY, _JUMP_PENALTY = 10, 36
_UNREACHABLE = 200
_MAX_COUNT = 256
# Lines are padded to whole vectors.
_LANES = 32


def semi_global(
    left: NDArray[uint8], right: NDArray[uint8], low: int, high: int
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Disparity, x_left − x_right, from `low` to `high`, and where both views agree on it."""
    height, width = left.shape
    low = max(low, (low + high - _MAX_COUNT) // 2 + 1)
    count = min(high - low + 1, _MAX_COUNT)
    rows, columns = height - height % -_LANES, width - width % -_LANES
    costs = np.full((count, rows, columns), _UNSEEN_COST, uint8)
    _costs(_signatures(left), _signatures(right), low, costs)

    turned, total = np.empty((count, columns, rows), uint8), np.empty_like(costs)
    sums = np.zeros_like(turned)
    _transpose_each(costs, turned)
    _add_paths(turned.ravel(), sums.ravel(), width, rows, count, columns * rows, rows)
    _transpose_each(sums, total)
    _add_paths(costs.ravel(), total.ravel(), height, columns, count, rows * columns, columns)
    return _choose(total, low, height, width)


def _transpose_each(planes: NDArray[uint8], turned: NDArray[uint8]) -> None:
    """One plane fits in the processor's cache, and the volume does not."""
    for plane, out in zip(planes, turned, strict=True):
        cv2.transpose(plane, out)


def _signatures(picture: NDArray[uint8]) -> NDArray[uint8]:
    """(3, height, width): the two census bytes, and the gradient along the row."""
    height, width = picture.shape
    padded = cv2.copyMakeBorder(picture, 2, 2, 2, 2, cv2.BORDER_REPLICATE)
    planes = np.zeros((3, height, width), uint8)
    for plane, offsets in zip(planes, _CENSUS, strict=False):
        for down, across in offsets:
            plane += plane
            plane += (padded[2 + down :, 2 + across :][:height, :width] > picture).view(uint8)
    planes[2] = cv2.Sobel(picture, cv2.CV_8U, 1, 0, scale=1 / 4, delta=128)
    return planes


@compiled()
def _bits(byte: uint8) -> uint8:
    pairs = uint8(byte - uint8(uint8(byte >> 1) & 0x55))
    nibbles = uint8(uint8(pairs & 0x33) + uint8(uint8(pairs >> 2) & 0x33))
    return uint8(uint8(nibbles + uint8(nibbles >> 4)) & 0x0F)


@compiled()
def _costs(left: NDArray, right: NDArray, low: int, costs: NDArray) -> None:
    _, height, width = left.shape
    for k in range(len(costs)):
        here, there = np.uint64(max(low + k, 0)), np.uint64(max(-low - k, 0))
        for y in range(height):
            for x in range(np.uint64(max(width - abs(low + k), 0))):
                i, j = here + x, there + x
                inner = _bits(uint8(left[0, y, i] ^ right[0, y, j]))
                outer = _bits(uint8(left[1, y, i] ^ right[1, y, j]))
                a, b = left[2, y, i], right[2, y, j]
                edge = min(uint8(max(a, b) - min(a, b)), uint8(_MAX_EDGE_COST))
                costs[k, y, i] = inner + outer + edge


@compiled()
def _add_paths(
    costs: NDArray, total: NDArray, lines: int, line_step: int, count: int, step: int, length: int
) -> None:
    """Add the two paths that cross the lines. Disparity k of a line starts `k * step` into it."""
    for backward in range(2):
        before = np.full((count + 2, length), _UNREACHABLE, uint8)
        now = before.copy()
        least, next_least = np.full(length, _UNREACHABLE, uint8), np.empty(length, uint8)
        for n in range(lines):
            line = lines - 1 - n if backward else n
            next_least[:] = 255
            for k in range(count):
                start = np.uint64(line * line_step + k * step)
                for x in range(np.uint64(length)):
                    near = uint8(min(before[k, x], before[k + 2, x]) + _STEP_PENALTY)
                    extra = uint8(min(before[k + 1, x], near) - least[x])
                    value = uint8(costs[start + x] + min(extra, uint8(_JUMP_PENALTY)))
                    now[k + 1, x] = value
                    next_least[x] = min(next_least[x], value)
                    total[start + x] += value
            before, now, least, next_least = now, before, next_least, least


def _choose(
    total: NDArray, low: int, height: int, width: int
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """The least sum, placed between its neighbours by two lines of equal slope."""
    winner, below, above, agreed = _winners(total, low, height, width)[:, :, :width]
    rise = 2 * np.maximum(cv2.max(below, above), 1).astype(np.float32)
    return winner + (below.astype(np.float32) - above) / rise + low, agreed > 0


@compiled()
def _winners(total: NDArray, low: int, height: int, width: int) -> NDArray:
    """(4, height, columns): the winner, how much worse its two neighbours are, and agreement."""
    count, _, columns = total.shape
    found = np.zeros((4, height, columns), uint8)
    # A sum in the high byte and its disparity in the low one: the minimum finds both.
    best = np.full((height, columns), 0xFFFF, np.uint16)
    best_right = np.full((height, columns + count), 0xFFFF, np.uint16)
    for k in range(count):
        start = np.uint64(count - 1 - k)
        for y in range(height):
            for x in range(np.uint64(columns)):
                key = np.uint16(total[k, y, x] << 8 | k)
                best[y, x] = min(best[y, x], key)
                best_right[y, start + x] = min(best_right[y, start + x], key)
    for y in range(height):
        for x in range(np.uint64(width)):
            won, least = np.int64(best[y, x] & 0xFF), np.int64(best[y, x] >> 8)
            found[0, y, x] = won
            if 0 < won < count - 1 and 0 <= np.int64(x) - low - won < width:
                found[1, y, x] = total[np.uint64(won - 1), y, x] - least
                found[2, y, x] = total[np.uint64(won + 1), y, x] - least
                theirs = np.int64(best_right[y, np.uint64(count - 1 - won) + x] & 0xFF)
                found[3, y, x] = abs(theirs - won) <= 1
    return found
