"""The windows that objectness scores, and sums over them.

Their edges lie on a coarse grid, so that a table of a few hundred entries gives any sum at once.
"""

from itertools import product

import numpy as np
from numba import njit
from numpy.typing import NDArray

_CELL_PX = 4
_SMALLEST_CELLS = 3
_SIZE_STEP = 1.3
_STRIDE_SHARE = 1 / 4
_MOST_ELONGATED = 5


class Windows:
    """Windows of all sizes and shapes over a picture.

    corners: (N, 4) as left, top, right, bottom, in cells.
    boxes: (N, 4) as x, y, width, height, in pixels.
    """

    def __init__(self, width: int, height: int) -> None:
        self.columns = max(round(width / _CELL_PX), 1)
        self.rows = max(round(height / _CELL_PX), 1)
        column_of = np.arange(width) * self.columns // width
        row_of = np.arange(height) * self.rows // height
        self._cell_of = (row_of[:, None] * self.columns + column_of).ravel()
        self._x_edges = np.searchsorted(column_of, np.arange(self.columns + 1))
        self._y_edges = np.searchsorted(row_of, np.arange(self.rows + 1))
        self.corners = _all_corners(self.columns, self.rows)
        self.boxes = self.to_pixels(self.corners)
        self.areas = self.boxes[:, 2] * self.boxes[:, 3]

    def to_pixels(self, corners: NDArray[np.int32]) -> NDArray[np.float32]:
        left, right = self._x_edges[corners[:, ::2].T]
        top, bottom = self._y_edges[corners[:, 1::2].T]
        return np.stack([left, top, right - left, bottom - top], axis=1).astype(np.float32)

    def grown(self, share: float) -> NDArray[np.int32]:
        """The corners with each side moved out by this share of the size: at least one cell."""
        size = self.corners[:, 2:] - self.corners[:, :2]
        margin = np.sign(share) * np.maximum(np.rint(abs(share) * size), 1)
        low = np.maximum(self.corners[:, :2] - margin, 0)
        high = np.minimum(self.corners[:, 2:] + margin, (self.columns, self.rows))
        return np.hstack([np.minimum(low, high), high]).astype(np.int32)

    def count_table(self, labels: NDArray) -> NDArray[np.float32]:
        """(rows + 1, columns + 1, L) integral counts of a picture of labels from 0 to L - 1."""
        kinds = int(labels.max()) + 1
        bins = self._cell_of * kinds + labels.ravel()
        return self._integrate(np.bincount(bins, minlength=self.rows * self.columns * kinds))

    def sum_table(self, values: NDArray) -> NDArray[np.float32]:
        """(rows + 1, columns + 1) integral of a picture."""
        return self._integrate(np.bincount(self._cell_of, values.ravel()))[..., 0]

    def _integrate(self, per_cell: NDArray) -> NDArray[np.float32]:
        cells = per_cell.reshape(self.rows, self.columns, -1)
        table = np.zeros((self.rows + 1, self.columns + 1, cells.shape[2]), np.float32)
        table[1:, 1:] = cells.cumsum(axis=0).cumsum(axis=1)
        return table


def window_sums(table: NDArray, corners: NDArray[np.int32]) -> NDArray:
    """(N, ...) sums over windows, from an integral table."""
    left, top, right, bottom = corners.T
    return table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]


def distinct_best(boxes: NDArray, scores: NDArray, count: int, overlap: float) -> NDArray[np.intp]:
    """Non-maximum suppression: up to `count` boxes, best first, with no IoU over `overlap`."""
    kept = np.empty(count, np.intp)
    return kept[: _suppress(boxes, np.argsort(-scores, kind="stable"), overlap, kept)]


@njit(cache=True)
def _suppress(boxes: NDArray, order: NDArray, overlap: float, kept: NDArray) -> int:
    count = 0
    for index in order:
        x, y, width, height = boxes[index, 0], boxes[index, 1], boxes[index, 2], boxes[index, 3]
        for earlier in range(count):
            other = boxes[kept[earlier]]
            across = min(x + width, other[0] + other[2]) - max(x, other[0])
            down = min(y + height, other[1] + other[3]) - max(y, other[1])
            shared = max(across, 0) * max(down, 0)
            if shared > overlap * (width * height + other[2] * other[3] - shared):
                break
        else:
            kept[count] = index
            count += 1
            if count == len(kept):
                break
    return count


def _all_corners(columns: int, rows: int) -> NDArray[np.int32]:
    shapes = list(product(_lengths(columns), _lengths(rows)))
    limit = max(_MOST_ELONGATED, min(max(shape) / min(shape) for shape in shapes))
    parts = []
    for width, height in shapes:
        if max(width, height) / min(width, height) <= limit:
            left, top = np.meshgrid(_starts(columns, width), _starts(rows, height))
            parts.append(np.stack([left, top, left + width, top + height], axis=-1).reshape(-1, 4))
    return np.concatenate(parts).astype(np.int32)


def _lengths(cells: int) -> NDArray[np.int_]:
    smallest = min(_SMALLEST_CELLS, cells)
    count = 1 + round(np.log(cells / smallest) / np.log(_SIZE_STEP))
    return np.unique(np.rint(np.geomspace(cells, smallest, count)).astype(int))


def _starts(cells: int, length: int) -> NDArray[np.int_]:
    count = 1 + int(np.ceil((cells - length) / max(length * _STRIDE_SHARE, 1)))
    return np.rint(np.linspace(0, cells - length, count)).astype(int)
