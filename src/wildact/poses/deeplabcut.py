"""DeepLabCut's table: a row for each frame, and a column for each individual, part and coordinate.

`pandas.read_hdf` unpickles what a file tells it to, and so could run its code. h5py does not.
"""

import csv
import io
import pickle
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.csv as pc
from numpy.typing import NDArray

from wildact.core.clip import MAX_FRAMES
from wildact.core.errors import ClipRejected
from wildact.poses.tracks import PoseTracks

_COORDINATES = "x", "y", "likelihood"
# DeepLabCut's individual for parts that belong to no animal, such as the arena's corners.
_LANDMARKS = "single"
_ONLY_ONE = "1"


def read_csv(path: Path) -> PoseTracks:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        lines = list(islice(file, 4))
    delimiter = max(",;\t", key="".join(lines[:3]).count)
    rows = list(csv.reader(lines, delimiter=delimiter))
    first_cells = [row[0].strip().lower() if row else "" for row in rows]
    if "coords" not in first_cells[1:]:
        raise ClipRejected("is not a DeepLabCut table: it has no rows `bodyparts` and `coords`")
    header = rows[: first_cells.index("coords") + 1]
    names = list(map(str, range(len(header[-1]))))
    table = pc.read_csv(
        path,
        pc.ReadOptions(use_threads=False, skip_rows=len(header), column_names=names),
        pc.ParseOptions(delimiter=delimiter),
        pc.ConvertOptions(
            column_types=dict.fromkeys(names, pa.float32()),
            decimal_point="," if delimiter == ";" and _has_commas(path, len(header)) else ".",
        ),
    )
    frames, *values = (column.to_numpy() for column in table.columns)
    return _tracks(list(zip(*header, strict=True))[1:], frames, np.column_stack(values))


def _has_commas(path: Path, skipped: int) -> bool:
    with path.open("rb") as file:
        return any(b"," in line for line in islice(file, skipped, None))


def read_hdf(group: h5py.Group) -> PoseTracks:
    """From either of the layouts in which pandas stores a table."""
    if "table" in group:
        [(_, columns)] = _PlainUnpickler(io.BytesIO(group.attrs["non_index_axes"])).load()
        table = group["table"][:]
        return _tracks(columns, table["index"], table["values_block_0"])
    levels = (
        np.char.decode(group[f"block0_items_level{n}"][:])[group[f"block0_items_label{n}"][:]]
        for n in range(group.attrs["block0_items_nlevels"])
    )
    return _tracks(list(zip(*levels, strict=True)), group["axis1"][:], group["block0_values"][:])


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, *_: Any) -> NoReturn:
        raise ClipRejected("has column names that are not plain text")


def _tracks(columns: Sequence[Sequence[str]], frames: NDArray, values: NDArray) -> PoseTracks:
    """A column is named by the scorer, perhaps an individual, the part and the coordinate."""
    places = {
        (str(column[1]) if len(column) > 3 else _ONLY_ONE, str(column[-2]), str(column[-1])): place
        for place, column in enumerate(columns)
    }
    if any(coordinate == "z" for *_, coordinate in places):
        raise ClipRejected("has 3D points: give the 2D file of one camera")
    names = list(dict.fromkeys(name for name, _, _ in places))
    names = [name for name in names if name != _LANDMARKS] or names
    parts = list(dict.fromkeys(part for name, part, _ in places if name in names))
    # A spreadsheet may leave empty rows at the end.
    values, frames = values[~np.isnan(frames)], frames[~np.isnan(frames)]
    if not len(frames) or (np.diff(frames) <= 0).any() or frames[0] < 0 or frames[-1] >= MAX_FRAMES:
        raise ClipRejected(f"needs rows with rising frame numbers, from 0 to {MAX_FRAMES:,}")
    found = np.full((len(names), int(frames[-1]) + 1, len(parts), 3), np.nan, np.float32)
    rows = frames.astype(int)
    for (name, part, coordinate), place in places.items():
        if name in names and coordinate in _COORDINATES:
            at = names.index(name), rows, parts.index(part), _COORDINATES.index(coordinate)
            found[at] = values[:, place]
    return PoseTracks(names, parts, found[..., :2], found[..., 2])
