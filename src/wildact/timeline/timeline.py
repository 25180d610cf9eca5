"""A recording's timeline: for each short step, the chance of each behaviour and the decision."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.annotations.ethogram import as_points
from wildact.annotations.intervals import Intervals
from wildact.storage.artifact import Artifact, read_artifact

STEPS = pa.schema(
    [
        *[(name, pa.float64()) for name in ("start", "end")],
        ("probabilities", pa.list_(pa.float32())),
        ("present", pa.list_(pa.bool_())),
    ]
)


@dataclass(frozen=True)
class Timeline:
    """`shown` is (T, 2), each step's start and end as a player shows them. The others are (T, C).

    The behaviours among `points` are events without a length.
    """

    classes: list[str]
    points: list[str]
    shown: Intervals
    probabilities: NDArray[np.float32]
    present: NDArray[np.bool_]

    def steps_at(self, times: NDArray) -> NDArray[np.intp]:
        """The last step to have started by each time, or else the first."""
        return (np.searchsorted(self._starts, times + 1e-6) - 1).clip(0)

    @cached_property
    def _starts(self) -> NDArray[np.float64]:
        return self.shown[:, 0].copy()

    def bouts(self, label: str) -> tuple[Intervals, NDArray[np.float64]]:
        """Its bouts, and the mean probability in each. A recorder's pause ends a bout."""
        place = self.classes.index(label)
        present = self.present[:, place]
        joined = present[:-1] & present[1:] & (self.shown[:-1, 1] >= self.shown[1:, 0])
        first = np.flatnonzero(present & ~np.append(False, joined))
        last = np.flatnonzero(present & ~np.append(joined, False))
        totals = np.cumsum(np.append(0.0, self.probabilities[:, place]))
        bouts = np.column_stack([self.shown[first, 0], self.shown[last, 1]])
        chances = (totals[last + 1] - totals[first]) / (last + 1 - first)
        return as_points(bouts) if label in self.points else bouts, chances.clip(0, 1)


def write_timeline(target: Artifact, timeline: Timeline, about: dict[str, Any]) -> None:
    offsets = np.arange(len(timeline.shown) + 1, dtype=np.int32) * len(timeline.classes)
    lists = (
        pa.ListArray.from_arrays(offsets, values.ravel())
        for values in (timeline.probabilities, timeline.present)
    )
    table = pa.table([*np.array(timeline.shown.T, order="C"), *lists], schema=STEPS)
    target.write(STEPS, [table], about | {"classes": timeline.classes, "points": timeline.points})


def read_timeline(path: Path) -> tuple[Timeline, dict[str, Any]]:
    table, about = read_artifact(path)
    start, end, *lists = (column.combine_chunks() for column in table.columns)
    values = (
        each.flatten().to_numpy(zero_copy_only=False).reshape(len(table), len(about["classes"]))
        for each in lists
    )
    shown = np.column_stack([start.to_numpy(), end.to_numpy()])
    return Timeline(about["classes"], about["points"], shown, *values), about
