"""Scene flow on disk: depth at every node, and motion only where something moves."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.core.features import Extent
from wildact.geometry.rig import Rig
from wildact.geometry.scene_flow.field import SceneFlow
from wildact.geometry.scene_flow.lattice import Lattice, nodes_of
from wildact.storage.artifact import Artifact, open_artifact
from wildact.video.viewport import Viewport

# One row for each frame. The binary columns are packed by `geometry.scene_flow.store`.
SCENE_FLOW = pa.schema(
    [
        ("frame", pa.int32()),
        ("seconds", pa.float64()),
        ("shift", pa.float64()),
        ("camera_motion", pa.list_(pa.float64())),
        *[(name, pa.binary()) for name in ("parallax", "trusted", "moving", "motion")],
    ]
)

_GROUP_FRAMES = 16
# Pixels. Each is under the estimate's own error.
_PARALLAX_UNIT = np.float32(1 / 4)
_MOTION_UNITS = np.array([[1 / 16], [1 / 16], [1 / 256]], np.float32)


def write_scene_flow(target: Artifact, fields: Iterable[SceneFlow]) -> None:
    """The file holds its own rig, so it can be read with nothing else at hand."""
    info: dict[str, Any] = {}

    def rows() -> Iterator[dict[str, Any]]:
        for field in fields:
            if not info:
                info["rig"] = {
                    name: part.tolist() for name, part in vars(field.lattice.rig).items()
                }
                info["viewport"] = asdict(field.lattice.viewport)
            yield _pack(field)

    stream = rows()
    groups = iter(lambda: list(islice(stream, _GROUP_FRAMES)), [])
    target.write(SCENE_FLOW, (pa.Table.from_pylist(group, SCENE_FLOW) for group in groups), info)


class SceneFlowFile(Sequence[SceneFlow]):
    """A clip's fields, read as they are needed. `fields[n]` describes frame n to frame n + 1.

    n is the frame's number in the video file, so a clip cut with `start` does not begin at 0:
    `frames` lists the numbers it has. Negative indices count back from the end.
    """

    def __init__(self, path: Path | str) -> None:
        self._file, info = open_artifact(path)
        self.frames: list[int] = self._file.read(["frame"], use_threads=False)[0].to_pylist()
        self._rows = {frame: row for row, frame in enumerate(self.frames)}
        groups = map(self._file.metadata.row_group, range(self._file.num_row_groups))
        self._starts = list(accumulate((group.num_rows for group in groups), initial=0))
        rig = Rig(**{name: np.array(part) for name, part in info["rig"].items()})
        view = info["viewport"]
        self._lattice = Lattice(rig, Viewport(**view | {"extent": Extent(**view["extent"])}))
        self._group: tuple[int, list[dict[str, Any]]] = (-1, [])

    def __len__(self) -> int:
        return len(self.frames)

    def __iter__(self) -> Iterator[SceneFlow]:
        return map(self._read, range(len(self)))

    def __reversed__(self) -> Iterator[SceneFlow]:
        return map(self._read, reversed(range(len(self))))

    @overload
    def __getitem__(self, frame: int) -> SceneFlow: ...
    @overload
    def __getitem__(self, frame: slice) -> list[SceneFlow]: ...
    def __getitem__(self, frame: int | slice) -> SceneFlow | list[SceneFlow]:
        numbers = range(self.frames[-1] + 1)
        if isinstance(frame, slice):
            return [self[number] for number in numbers[frame] if number in self._rows]
        row = self._rows.get(frame + len(numbers) if frame < 0 else frame)
        if row is None:
            first, last = self.frames[0], self.frames[-1]
            raise IndexError(f"the clip has scene flow for frames {first} to {last}, not {frame}")
        return self._read(row)

    def _read(self, row: int) -> SceneFlow:
        group = bisect_right(self._starts, row) - 1
        place = row - self._starts[group]
        if group != self._group[0]:
            self._group = group, self._file.read_row_group(group, use_threads=False).to_pylist()
        values = self._group[1][place]
        if values["shift"] != self._lattice.shift:
            self._lattice = Lattice(self._lattice.rig, self._lattice.viewport, values["shift"])
        return _unpack(values, self._lattice)


def read_scene_flow(path: Path | str) -> SceneFlowFile:
    """Open a `scene_flow.parquet` file."""
    return SceneFlowFile(path)


def _pack(field: SceneFlow) -> dict[str, Any]:
    moving = field.moving
    return {
        "frame": field.frame,
        "seconds": field.seconds,
        "shift": field.lattice.shift,
        "camera_motion": field.camera_motion.ravel(),
        "parallax": _pack_smooth(field.parallax / _PARALLAX_UNIT),
        "trusted": np.packbits(field.trusted).tobytes(),
        "moving": np.packbits(moving).tobytes(),
        "motion": _pack_smooth(field.motion[nodes_of(moving)].T / _MOTION_UNITS),
    }


def _unpack(values: dict[str, Any], lattice: Lattice) -> SceneFlow:
    shape = lattice.shape
    motion = np.zeros((*shape, 3), np.float32)
    moving = nodes_of(_unpack_mask(values["moving"], shape))
    motion[moving] = (_unpack_smooth(values["motion"]).reshape(3, -1) * _MOTION_UNITS).T
    return SceneFlow(
        lattice,
        values["frame"],
        values["seconds"],
        np.reshape(values["camera_motion"], (4, 4)),
        _unpack_smooth(values["parallax"]).reshape(shape) * _PARALLAX_UNIT,
        motion,
        _unpack_mask(values["trusted"], shape),
    )


def _pack_smooth(values: NDArray) -> bytes:
    """Differences between neighbours, as low bytes and then high ones, which compress to little."""
    whole = np.clip(np.rint(values), -32767, 32767).astype(np.int16).ravel()
    differences = (np.diff(whole, prepend=np.int16(0)) + np.int16(128)).astype("<i2")
    return differences.view(np.uint8).reshape(-1, 2).T.tobytes()


def _unpack_smooth(data: bytes) -> NDArray[np.int16]:
    low, high = np.frombuffer(data, np.uint8).reshape(2, -1).astype(np.int16)
    return np.cumsum((high << 8 | low) - np.int16(128), dtype=np.int16)


def _unpack_mask(data: bytes, shape: tuple[int, int]) -> NDArray[np.bool_]:
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=shape[0] * shape[1])
    return bits.view(bool).reshape(shape)
