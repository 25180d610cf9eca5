"""Histograms of gradients, flow and motion boundaries, summed so that any box costs four look-ups.

Motion boundaries (Dalal, Triggs and Schmid, ECCV 2006) are the gradients of each flow component.
"""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.motion.dense import halved, magnitude
from wildact.motion.working import LATTICE

# A patch has this many cells along each side.
CELLS = 3
DIRECTIONS = 8
# The flow's last bin counts still pixels.
BINS = {
    "gradient": DIRECTIONS,
    "flow": DIRECTIONS + 1,
    "boundary_x": DIRECTIONS,
    "boundary_y": DIRECTIONS,
}
# A still pixel weighs as much as one that moves at this many times the threshold.
_STILL_WEIGHT = 2.5
# Few levels are used, because they compress well and finer ones are noise.
_LEVELS = 50
# Keeps rounding errors in a blank patch from being magnified.
_EMPTY_SUM = 1.0
_LAST = DIRECTIONS - 1
_FIRST_BINS = np.cumsum([0, *BINS.values()])[:-1].tolist()
# For each direction, the one that a mirror turns it into.
MIRRORED_DIRECTIONS = (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS


def summed_histograms(
    picture: NDArray[np.uint8], velocity: Sequence[NDArray], still_speed: float
) -> NDArray[np.float32]:
    """(H / 2 + 1, W / 2 + 1, bins): the integral image of every channel of `BINS`, in order.

    picture: (H, W), the halved picture, with even sides. velocity: (H, W) across, and down.
    """
    across, down = velocity
    moving = magnitude(across, down) > still_speed
    squares = np.zeros((*np.floor_divide(picture.shape, 2), sum(BINS.values())), np.float32)
    fields = gradients(picture), (across * moving, down * moving), *map(gradients, (across, down))
    for first, field in zip(_FIRST_BINS, fields, strict=True):
        vote(field, squares, first)
    still = np.float32(4 * _STILL_WEIGHT * still_speed) * ~moving
    squares[..., _FIRST_BINS[1] + DIRECTIONS] = halved(still)
    return np.asarray(cv2.integral(squares, sdepth=cv2.CV_32F), np.float32)


def cell_sums(
    summed: Sequence[NDArray[np.float32]], centres: NDArray, sides: NDArray, shares: NDArray
) -> NDArray[np.float32]:
    """(N, S, CELLS, CELLS, bins): sums over the cells of square patches, in T integral images.

    centres: (T, N, 2) and sides: (N,), in pixels of the whole picture. Outside it all is empty.
    shares: (S, T), how much each image counts in each of S spans.
    """
    edges = centres[..., None] + 0.5 + sides[:, None, None] * np.linspace(-0.5, 0.5, CELLS + 1)
    limits = np.subtract(summed[0].shape[1::-1], 1)[:, None]
    nodes = np.clip(np.rint(edges / LATTICE), 0, limits).astype(np.uint32, "C")
    cells = np.zeros((len(sides), len(shares), CELLS, CELLS, summed[0].shape[2]), np.float32)
    for image, corners, own in zip(summed, nodes, shares.T.astype(np.float32, "C"), strict=True):
        _add_cells(image, corners, own, cells)
    return np.maximum(cells, 0, out=cells)


def rooted(histograms: NDArray[np.float32]) -> NDArray[np.float32]:
    """(N, D): each divided by its sum, and square-rooted, in levels that fit a byte."""
    flat = histograms.reshape(len(histograms), -1)
    return np.sqrt(flat * (_LEVELS**2 / (flat.sum(axis=1, keepdims=True) + _EMPTY_SUM)))


def channel_columns(channels: Mapping[str, int]) -> list[NDArray[np.intp]]:
    widths = list(channels.values())
    return np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1])


def gradients(image: NDArray) -> list[NDArray]:
    return [
        cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx, ksize=1, borderType=cv2.BORDER_REPLICATE)
        for dx in (1, 0)
    ]


def vote(field: Sequence[NDArray], squares: NDArray[np.float32], first: int) -> None:
    """Each vector's length goes to its square's two nearest directions, in bins from `first` on."""
    x, y = field
    _vote(*cv2.cartToPolar(x, y), squares, first, len(x) // len(squares))


@compiled(fastmath=True)
def _vote(lengths: NDArray, angles: NDArray, squares: NDArray, first: int, side: int) -> None:
    for y in range(len(lengths)):
        row = squares[y // side]
        for column in range(len(row)):
            for x in range(column * side, (column + 1) * side):
                place = angles[y, x] * np.float32(DIRECTIONS / (2 * np.pi))
                lower = int(place)
                upper_share = lengths[y, x] * (place - np.float32(lower))
                row[column, np.uint32(first + (lower & _LAST))] += lengths[y, x] - upper_share
                row[column, np.uint32(first + (lower + 1 & _LAST))] += upper_share


@compiled(fastmath=True)
def _add_cells(summed: NDArray, nodes: NDArray, shares: NDArray, cells: NDArray) -> None:
    """Flat arrays with unsigned indices, which the compiler turns into vector instructions."""
    values, sums, bins = summed.ravel(), cells.ravel(), np.uint64(summed.shape[2])
    line = np.uint64(summed.shape[1]) * bins
    for span in np.flatnonzero(shares):
        share = shares[span]
        for n in range(len(nodes)):
            for i in range(CELLS):
                above, below = nodes[n, 1, i] * line, nodes[n, 1, i + 1] * line
                for j in range(CELLS):
                    left, right = nodes[n, 0, j] * bins, nodes[n, 0, j + 1] * bins
                    cell = np.uint64(((n * len(shares) + span) * CELLS + i) * CELLS + j) * bins
                    for k in range(bins):
                        inside = values[below + right + k] - values[above + right + k]
                        inside += values[above + left + k] - values[below + left + k]
                        sums[cell + k] += share * inside
