"""Interest points, in memory and on disk."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.storage.artifact import Artifact, open_artifact
from wildact.video.viewport import Viewport

INTEREST_POINTS = pa.schema([("frame", pa.int32()), ("x", pa.float32()), ("y", pa.float32())])

_GROUP_FRAMES = 256


@dataclass(frozen=True)
class Points:
    """One frame's interest points, in source pixels."""

    frame: int
    x: NDArray[np.float32]
    y: NDArray[np.float32]

    @classmethod
    def at_cells(cls, frame: int, rows: NDArray, columns: NDArray, grid: Viewport) -> Points:
        x, y = grid.to_source(columns, rows)
        return cls(frame, x.astype(np.float32), y.astype(np.float32))

    def cells(self, grid: Viewport) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Rows and columns."""
        x, y = grid.from_source(self.x, self.y)
        return np.rint(y).astype(np.intp), np.rint(x).astype(np.intp)


class PointsByFrame:
    """Looks up a stream of points for frames that are asked for in rising order."""

    def __init__(self, points: Iterable[Points]) -> None:
        self._stream = iter(points)
        self._next = next(self._stream, None)

    def get(self, frame: int) -> Points | None:
        while self._next is not None and self._next.frame < frame:
            self._next = next(self._stream, None)
        found = self._next
        return found if found is not None and found.frame == frame and len(found.x) else None


def write_points(target: Artifact, points: Iterable[Points]) -> None:
    stream = iter(points)
    groups = iter(lambda: list(islice(stream, _GROUP_FRAMES)), [])
    target.write(INTEREST_POINTS, map(_table, groups))


def read_points(path: Path | str) -> Iterator[Points]:
    """The frames that have points, in order."""
    file, _ = open_artifact(path)
    for group in range(file.num_row_groups):
        table = file.read_row_group(group, use_threads=False)
        frame, x, y = (column.to_numpy() for column in table.columns)
        numbers, starts = np.unique(frame, return_index=True)
        yield from map(
            Points, numbers.tolist(), np.split(x, starts[1:]), np.split(y, starts[1:]), strict=False
        )


def _table(group: list[Points]) -> pa.Table:
    columns = [(np.full(len(p.x), p.frame, np.int32), p.x, p.y) for p in group]
    return pa.table(list(map(np.concatenate, zip(*columns, strict=True))), schema=INTEREST_POINTS)
