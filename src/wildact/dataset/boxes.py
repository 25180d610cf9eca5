"""True boxes, which are used only for scoring."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wildact.core.errors import WildactError
from wildact.dataset import cells, ucf_sports
from wildact.dataset.table import Row, read_table

MAX_ROWS = 5_000_000
_NUMBERS = ("frame", "x", "y", "width", "height")
_COLUMNS = ("clip", *_NUMBERS)
_LARGEST = 1e9


def read_true_boxes(path: Path | str) -> dict[str, tuple[NDArray[np.int32], NDArray[np.float32]]]:
    """For each clip id, (T,) rising frames and their (T, 4) boxes as x, y, width, height.

    `path` is a sheet, or the folder of UCF-Sports. A frame may have several boxes.
    """
    path = Path(path)
    if not path.is_dir():
        rows = read_table(path, _COLUMNS, _COLUMNS, MAX_ROWS).rows
    elif root := ucf_sports.find_root(path):
        rows = ucf_sports.box_rows(root)
    else:
        raise WildactError(
            f"`boxes` must be a sheet or the UCF-Sports folder, and {path} is neither"
        )
    found = defaultdict(list)
    for row in rows:
        if values := _values(row):
            found[cells.name(row, "clip") or cells.fail(row, "`clip` is empty")].append(values)
    tables = {clip: np.array(sorted(values)) for clip, values in found.items()}
    return {
        clip: (table[:, 0].astype(np.int32), table[:, 1:].astype(np.float32))
        for clip, table in tables.items()
    }


def _values(row: Row) -> list[float] | None:
    """None for a frame without a box, as where the actor is out of sight."""
    read = [cells.number(row, column, -_LARGEST, _LARGEST) for column in _NUMBERS]
    if not any(read[1:]):
        return None
    values = [value for value in read if value is not None]
    if len(values) < len(read):
        cells.fail(row, f"`{_NUMBERS[read.index(None)]}` is empty")
    frame, _, _, width, height = values
    if frame < 0 or not frame.is_integer():
        cells.fail(row, f"`frame` is {frame:g}, and frames are counted in whole numbers from 0")
    if min(width, height) < 0:
        cells.fail(row, "`width` and `height` cannot be negative")
    return values
