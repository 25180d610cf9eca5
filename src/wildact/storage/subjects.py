"""Subjects on disk: a row for each in each frame in which it is seen."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wildact.core.subjects import Subjects
from wildact.storage.artifact import Artifact, read_artifact
from wildact.storage.regions import BOX_FIELDS

_COLUMNS = {
    "boxes": [name for name, _ in BOX_FIELDS],
    "centres": ["centre_x", "centre_y"],
    "headings": ["heading"],
    "extents": ["length", "breadth"],
    "stirs": ["stir"],
}
SUBJECTS = pa.schema(
    [
        ("frame", pa.int32()),
        ("subject", pa.string()),
        *[(name, pa.float32()) for names in _COLUMNS.values() for name in names],
        ("keypoints", pa.list_(pa.float32())),
    ]
)


def write_subjects(target: Artifact, pieces: Iterable[Subjects]) -> None:
    """`pieces` follow each other in time."""
    info: dict[str, Any] = {"names": []}

    def tables() -> Iterator[pa.Table]:
        for piece in pieces:
            names = list(dict.fromkeys([*info["names"], *piece.names]))
            first = info.get("frames", piece.frames.tolist())[0]
            info.update(names=names, frames=[first, int(piece.frames[-1])], parts=piece.parts)
            info.update(size=piece.size if piece.names else info.get("size", piece.size))
            yield _table(piece)

    target.write(SUBJECTS, tables(), info)


def read_subjects(path: Path | str) -> Subjects:
    table, info = read_artifact(path)
    first, last = info["frames"]
    frames = np.arange(first, last + 1, dtype=np.int32)
    subjects = Subjects.unseen(info["names"], info["parts"], info["size"], frames)
    owners = pc.index_in(table["subject"], pa.array(info["names"], pa.string())).to_numpy()
    at = owners, table["frame"].to_numpy() - first
    for name, values in subjects.arrays.items():
        columns = [table[each] for each in _COLUMNS.get(name, [])] or [pc.list_flatten(table[name])]
        flat = np.column_stack([column.to_numpy() for column in columns])
        values[at] = flat.reshape(len(table), *values.shape[2:])
    return subjects


def _table(subjects: Subjects) -> pa.Table:
    places, owners = np.nonzero(subjects.seen.T)
    columns = [subjects.frames[places], pa.array(subjects.names, pa.string()).take(owners)]
    for name, names in _COLUMNS.items():
        values = subjects.arrays[name][owners, places].reshape(len(places), len(names))
        columns += list(np.array(values.T, np.float32, order="C"))
    offsets = np.arange(len(places) + 1, dtype=np.int32) * 3 * len(subjects.parts)
    keypoints = pa.ListArray.from_arrays(offsets, subjects.keypoints[owners, places].ravel())
    return pa.table([*columns, keypoints], schema=SUBJECTS)
