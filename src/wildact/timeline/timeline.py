"""A recording's timeline: for each short step, the chance of each behaviour and the decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.annotations.ethogram import as_points
from wildact.annotations.intervals import Intervals
from wildact.core.subjects import with_subject
from wildact.storage.artifact import Artifact, read_artifact

STEPS = pa.schema(
    [
        *[(name, pa.float64()) for name in ("start", "end")],
        ("probabilities", pa.list_(pa.float32())),
        ("present", pa.list_(pa.bool_())),
        ("unfamiliar", pa.bool_()),
    ]
)


@dataclass(frozen=True)
class Timeline:
    """`shown` is (T, 2), each step's start and end as a player shows them. The others are (T, C).

    The behaviours among `points` are events without a length. `unfamiliar` is (T,), if known.
    """

    classes: list[str]
    points: list[str]
    shown: Intervals
    probabilities: NDArray[np.float32]
    present: NDArray[np.bool_]
    subject: str | None = None
    unfamiliar: NDArray[np.bool_] | None = None

    def steps_at(self, times: NDArray) -> NDArray[np.intp]:
        """The last step to have started by each time, or else the first."""
        return (np.searchsorted(self._starts, times + 1e-6) - 1).clip(0)

    @cached_property
    def _starts(self) -> NDArray[np.float64]:
        return self.shown[:, 0].copy()

    def flags(self) -> pa.Array:
        return (
            pa.nulls(len(self.shown), pa.bool_())
            if self.unfamiliar is None
            else pa.array(self.unfamiliar)
        )

    def mostly_unfamiliar(self, start: float, end: float) -> bool | None:
        if self.unfamiliar is None:
            return None
        first, last = self.steps_at(np.array([start, max(end - 1e-3, start)]))
        return bool(self.unfamiliar[first : last + 1].mean() > 0.5)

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


def write_timelines(target: Artifact, timelines: Sequence[Timeline], about: dict[str, Any]) -> None:
    """Those of one recording: one for each subject, or one for all."""
    first, subjects = timelines[0], [each.subject for each in timelines]
    info = {"classes": first.classes, "points": first.points, "subjects": subjects}
    target.write(STEPS, map(_table, timelines), about | info)


def read_timelines(path: Path) -> tuple[list[Timeline], dict[str, Any]]:
    table, about = read_artifact(path)
    start, end, *lists, flags = (column.combine_chunks() for column in table.columns)
    shape = len(about["subjects"]), len(table) // len(about["subjects"]), len(about["classes"])
    values = (each.flatten().to_numpy(zero_copy_only=False).reshape(shape) for each in lists)
    shown = np.column_stack([start.to_numpy(), end.to_numpy()])[: shape[1]]
    marks = flags.to_numpy(zero_copy_only=False).reshape(shape[:2])
    own = zip(
        *values, about["subjects"], [None] * shape[0] if flags.null_count else marks, strict=True
    )
    return [Timeline(about["classes"], about["points"], shown, *each) for each in own], about


def side_by_side(timelines: Sequence[Timeline]) -> Timeline:
    """As one, in which each subject's behaviours have names of their own."""
    names = [with_subject(c, t.subject) for t in timelines for c in t.classes]
    chances = np.hstack([each.probabilities for each in timelines])
    marks = [each.unfamiliar for each in timelines if each.unfamiliar is not None]
    present = np.hstack([each.present for each in timelines])
    return Timeline(
        names,
        [],
        timelines[0].shown,
        chances,
        present,
        None,
        np.any(marks, axis=0) if marks else None,
    )


def _table(timeline: Timeline) -> pa.Table:
    offsets = np.arange(len(timeline.shown) + 1, dtype=np.int32) * len(timeline.classes)
    lists = (
        pa.ListArray.from_arrays(offsets, values.ravel())
        for values in (timeline.probabilities, timeline.present)
    )
    return pa.table(
        [*np.array(timeline.shown.T, order="C"), *lists, timeline.flags()], schema=STEPS
    )
