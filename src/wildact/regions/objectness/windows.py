"""The windows that objectness scores, and sums over them.

Their edges lie on a coarse grid, so that a table of a few hundred entries gives any sum at once.
"""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled

_CELL_PX = 4
_SMALLEST_CELLS = 3
_SIZE_STEP = 1.3
_STRIDE_SHARE = 1 / 4
_MOST_ELONGATED = 5
_SURROUND_SHARE = 0.25
_BORDER_SHARE = 0.08


@dataclass(frozen=True)
class Rectangles:
    """N rectangles on the grid.

    corners: (4, N), the entries of an integral table at their top left, top right, bottom left
    and bottom right.
    boxes: (N, 4) as x, y, width, height, in pixels.
    areas: (N,) in pixels.
    """

    corners: NDArray[np.intp]
    boxes: NDArray[np.float32]
    areas: NDArray[np.float32]

    def take(self, rows: NDArray) -> Self:
        return type(self)(self.corners[:, rows], self.boxes[rows], self.areas[rows])

    def sums(self, table: NDArray) -> NDArray:
        """(N, ...) sums over the rectangles, from one of the tables that `Windows` makes."""
        top_left, top_right, bottom_left, bottom_right = table.take(self.corners, axis=0)
        return bottom_right - top_right - bottom_left + top_left


class Windows:
    """Windows of all sizes and shapes over a picture.

    `whole` is the windows themselves, `surround` each with a ring around it, and `core` each
    without the band just inside its border.
    """

    def __init__(self, width: int, height: int) -> None:
        self._columns = max(round(width / _CELL_PX), 1)
        self._rows = max(round(height / _CELL_PX), 1)
        column_of = np.arange(width) * self._columns // width
        row_of = np.arange(height) * self._rows // height
        self._cell_of = (row_of[:, None] * self._columns + column_of).ravel()
        self._x_edges = np.searchsorted(column_of, np.arange(self._columns + 1))
        self._y_edges = np.searchsorted(row_of, np.arange(self._rows + 1))
        edges = _all_edges(self._columns, self._rows)
        self.whole = self._rectangles(edges, 0)
        self.surround = self._rectangles(edges, _SURROUND_SHARE)
        self.core = self._rectangles(edges, -_BORDER_SHARE)

    def _rectangles(self, edges: NDArray, growth: float) -> Rectangles:
        """Each side moves out by `growth` times the size: one cell at least, unless that is 0."""
        margin = np.sign(growth) * np.maximum(np.rint(abs(growth) * (edges[2:] - edges[:2])), 1)
        right, bottom = high = np.clip(
            edges[2:] + margin, 0, [[self._columns], [self._rows]]
        ).astype(np.intp)
        left, top = np.clip(edges[:2] - margin, 0, high).astype(np.intp)
        corners = [
            row * (self._columns + 1) + column for row in (top, bottom) for column in (left, right)
        ]
        x, y = self._x_edges[left], self._y_edges[top]
        boxes = np.stack(
            [x, y, self._x_edges[right] - x, self._y_edges[bottom] - y], axis=1, dtype=np.float32
        )
        return Rectangles(np.array(corners), boxes, boxes[:, 2] * boxes[:, 3])

    def count_table(self, labels: NDArray) -> NDArray[np.float32]:
        """(grid points, L) integral counts of a picture of labels from 0 to L - 1."""
        kinds = int(labels.max()) + 1
        bins = self._cell_of * kinds + labels.ravel()
        return self._integrate(np.bincount(bins, minlength=self._rows * self._columns * kinds))

    def sum_table(self, values: NDArray) -> NDArray[np.float32]:
        """(grid points,) integral of a picture."""
        return self._integrate(np.bincount(self._cell_of, values.ravel()))[..., 0]

    def _integrate(self, per_cell: NDArray) -> NDArray[np.float32]:
        cells = per_cell.reshape(self._rows, self._columns, -1)
        table = np.zeros((self._rows + 1, self._columns + 1, cells.shape[2]), np.float32)
        table[1:, 1:] = cells.cumsum(axis=0).cumsum(axis=1)
        return table.reshape(-1, cells.shape[2])


def distinct_best(boxes: NDArray, scores: NDArray, count: int, overlap: float) -> NDArray[np.intp]:
    """Non-maximum suppression: up to `count` boxes, best first, with no IoU over `overlap`."""
    kept = np.empty(count, np.intp)
    return kept[: _suppress(boxes, np.argsort(-scores, kind="stable"), overlap, kept)]


@compiled()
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


def _all_edges(columns: int, rows: int) -> NDArray[np.int_]:
    """(4, N) left, top, right and bottom edges, in cells."""
    shapes = list(product(_lengths(columns), _lengths(rows)))
    limit = max(_MOST_ELONGATED, min(max(shape) / min(shape) for shape in shapes))
    parts = []
    for width, height in shapes:
        if max(width, height) / min(width, height) <= limit:
            left, top = np.meshgrid(_starts(columns, width), _starts(rows, height))
            parts.append(np.reshape([left, top, left + width, top + height], (4, -1)))
    return np.hstack(parts)


def _lengths(cells: int) -> NDArray[np.int_]:
    smallest = min(_SMALLEST_CELLS, cells)
    count = 1 + round(np.log(cells / smallest) / np.log(_SIZE_STEP))
    return np.unique(np.rint(np.geomspace(cells, smallest, count)).astype(int))


def _starts(cells: int, length: int) -> NDArray[np.int_]:
    count = 1 + int(np.ceil((cells - length) / max(length * _STRIDE_SHARE, 1)))
    return np.rint(np.linspace(0, cells - length, count)).astype(int)
