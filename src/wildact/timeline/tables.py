"""A timeline as the tables that a lab takes to its statistics."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.annotations.ethogram import Ethogram
from wildact.annotations.intervals import Intervals, covers, intervals, lasting
from wildact.annotations.observation import Stretch
from wildact.subjects.travel import Travel
from wildact.timeline.timeline import Timeline


def _schema(texts: Sequence[str], numbers: Sequence[str]) -> pa.Schema:
    others = {"count": pa.int64(), "unit": pa.string(), "unfamiliar": pa.bool_()}
    kinds = {name: others.get(name, pa.float64()) for name in numbers}
    return pa.schema(dict.fromkeys(["clip", *texts], pa.string()) | kinds)


_WHO = ["video", "subject", "label"]
_TRAVEL = ["distance", "speed", "unit"]
_MEASURES = ["count", "seconds", "share", "mean_seconds", "latency", "unfamiliar_share", *_TRAVEL]
SCHEMAS = {
    "bouts": _schema(_WHO, ["start", "end", "probability", "unfamiliar"]),
    "summary": _schema(_WHO, _MEASURES),
    "summary_by_time": _schema(_WHO, ["bin_start", "bin_end", *_MEASURES]),
    "summary_by_subject": _schema(["video", "subject"], ["seen_seconds", *_TRAVEL]),
    "to_check": _schema([*_WHO, "reason"], ["start", "end", "doubt"]),
}

_CHECK_SECONDS = 10
UNSURE, DISAGREES = "the model is unsure", "the model disagrees with the annotations"


def timeline_schema(classes: Sequence[str]) -> pa.Schema:
    chances = [(f"probability_{name}", pa.float32()) for name in classes]
    return pa.schema([*_schema(["subject"], ["time"]), *chances, ("unfamiliar", pa.bool_())])


def timeline_table(clip: str, timeline: Timeline, classes: Sequence[str]) -> pa.Table:
    """`time` is a step's middle. A behaviour that this model never saw has probability 0."""
    count = len(timeline.shown)
    known = dict(zip(timeline.classes, np.array(timeline.probabilities.T, order="C"), strict=True))
    chances = [known.get(name, np.zeros(count, np.float32)) for name in classes]
    times = timeline.shown.mean(axis=1).round(6)
    columns = [
        pa.repeat(clip, count),
        pa.repeat(pa.scalar(timeline.subject, pa.string()), count),
        times,
        *chances,
    ]
    return pa.table([*columns, timeline.flags()], schema=timeline_schema(classes))


def rows_of(
    timeline: Timeline,
    classes: Sequence[str],
    span: Stretch,
    bin_seconds: float,
    travel: Travel,
    truth: Ethogram | None,
) -> dict[str, Iterable[dict]]:
    """By table."""
    subject = timeline.subject
    whole, by_time = (summary_rows(timeline, classes, span, s) for s in (None, bin_seconds))
    own_truth = truth.subjects.get(subject) if truth and subject else truth
    return {
        "bouts": bout_rows(timeline),
        "summary": (row | travel.of(subject) for row in whole),
        "summary_by_time": (row | travel.of(subject, row["bin_start"]) for row in by_time),
        "to_check": doubtful_rows(timeline, own_truth),
    }


def bout_rows(timeline: Timeline) -> list[dict]:
    rows = [
        {"label": label, "start": start, "end": end, "probability": chance}
        | {"unfamiliar": timeline.mostly_unfamiliar(start, end)}
        for label in timeline.classes
        for (start, end), chance in zip(*(a.tolist() for a in timeline.bouts(label)), strict=True)
    ]
    return sorted(rows, key=lambda row: row["start"])  # type: ignore[arg-type, return-value]


def summary_rows(
    timeline: Timeline, classes: Sequence[str], span: Stretch, seconds: float | None = None
) -> Iterator[dict]:
    """For each behaviour: in the whole span, or in each bin of `seconds` from its start.

    A bout counts, and gives its length and latency, in the bin where it starts. Its seconds go to
    the bins that they lie in. Shares are of the time that was recorded.
    """
    starts = np.arange(span[0], span[1] - 1e-6, seconds) if seconds else span[:1]
    edges = np.append(starts, span[1]).round(6)
    recorded = _seconds_within(timeline.shown, edges)
    strange = None
    if timeline.unfamiliar is not None:
        strange = _seconds_within(timeline.shown[timeline.unfamiliar], edges) / np.maximum(
            recorded, 1e-9
        )
    for label in classes:
        bouts = timeline.bouts(label)[0] if label in timeline.classes else intervals([])
        cuts = np.append(np.searchsorted(bouts[:, 0], edges[:-1]), len(bouts))
        for number, spent in enumerate(_seconds_within(bouts, edges).tolist()):
            begun = bouts[cuts[number] : cuts[number + 1]]
            yield {
                "label": label,
                "bin_start": edges[number],
                "bin_end": edges[number + 1],
                "count": len(begun),
                "seconds": spent,
                "share": spent / recorded[number] if recorded[number] else None,
                "unfamiliar_share": None if strange is None else strange[number].round(4),
                "mean_seconds": np.diff(begun).mean().round(6) if len(begun) else None,
                "latency": round(begun[0, 0] - edges[number], 6) if len(begun) else None,
            }


def _seconds_within(stretches: Intervals, edges: NDArray) -> NDArray:
    if not len(stretches):
        return np.zeros(len(edges) - 1)
    totals = np.cumsum(np.append(0, np.diff(stretches))).repeat(2)[1:-1]
    return np.diff(np.interp(edges, stretches.ravel(), totals)).round(6)


def doubtful_rows(timeline: Timeline, truth: Ethogram | None) -> Iterator[dict]:
    """Each stretch of ten seconds, with the behaviour that is most in doubt there, from 0 to 1.

    Where nobody has watched, that is an even chance. Elsewhere it is a sure contradiction.
    """
    if not timeline.classes:
        return
    middles, chances = timeline.shown.mean(axis=1), timeline.probabilities
    truth = truth or Ethogram({}, intervals([]))
    watched = covers(truth.watched, middles)
    said = np.column_stack([covers(lasting(truth[label]), middles) for label in timeline.classes])
    contradicted = (2 * np.abs(chances - said) - 1).clip(0)
    doubts = np.where(watched[:, None], contradicted, 4 * chances * (1 - chances))
    kinds = 2 * (middles // _CHECK_SECONDS) + watched
    firsts = np.flatnonzero(np.diff(kinds, prepend=-1))
    for first, stop in zip(firsts, [*firsts[1:], len(kinds)], strict=True):
        start, end = timeline.shown[first, 0], timeline.shown[stop - 1, 1]
        own = doubts[first:stop].mean(axis=0) * min((end - start) / _CHECK_SECONDS, 1)
        yield {
            "start": start,
            "end": end,
            "label": timeline.classes[own.argmax()],
            "reason": DISAGREES if watched[first] else UNSURE,
            "doubt": float(own.max()),
        }


def most_worth_checking(rows: Sequence[dict], count: int) -> list[dict]:
    """Each further stretch of one behaviour counts for less, so that rare ones get their turn."""
    seen: dict[tuple[str, str], int] = {}
    worth = []
    for row in sorted(rows, key=lambda row: -row["doubt"]):
        key = row["label"], row["reason"]
        rank = seen[key] = seen.get(key, 0) + 1
        worth.append((row["doubt"] / rank**0.5, row))
    return [row for value, row in sorted(worth, key=lambda pair: -pair[0])[:count] if value > 0.05]
