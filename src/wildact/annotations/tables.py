"""Annotations in sheets: plain ones, Observer XT's event logs, and those with a row a frame."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from wildact.annotations import boris
from wildact.annotations.intervals import runs
from wildact.annotations.observation import Bout, Event, Observation, paired
from wildact.core.errors import WildactError
from wildact.dataset import cells
from wildact.dataset.headings import TIME_COLUMNS, read_start_and_end, with_usual_times
from wildact.dataset.media import as_text
from wildact.dataset.table import Row, Sheet, read_tables
from wildact.storage.spreadsheet import as_typed

MAX_ROWS = 10_000_000
_OBSERVER = ("observation", "event_type", "time_relative_sf", "time_relative_hmsf", "duration_sf")
_PLAIN = ("clip", "video", "label", "subject", "probability", "frame", *boris.RATER_WORDS)
_COLUMNS = (*_PLAIN, *TIME_COLUMNS, *boris.COLUMNS, *_OBSERVER)
_ALIASES = {
    "label": ("behavior", "behaviour", "action", "class"),
    "video": ("recording", "file", "filename", "file_name", "video_name"),
    "frame": ("", "unnamed:_0", "index", "frames", "frame_index", "frame_number"),
}
_OBSERVER_KINDS = {"state start": "start", "state stop": "stop"}
_NOTHING = {"", "background", "none"}
_TICKS = {"1": 1, "1.0": 1, "true": 1, "0": 0, "0.0": 0, "false": 0, "": 0, "-1": -1, "-1.0": -1}


def read_sheets(path: Path) -> list[Observation]:
    """Empty if the file is no table of annotations."""
    stem = as_text(path.stem)
    found: list[Observation] = []
    for sheet in read_tables(path, _COLUMNS, MAX_ROWS, _with_usual_names):
        header = set(sheet.header)
        if {"label", "event_type"} <= header:
            found += _observer(sheet, stem)
        elif boris.is_export(sheet.header) and "label" in header and _is_timed(header):
            found += boris.read_export(sheet, stem)
        elif "label" in header and not header.isdisjoint(TIME_COLUMNS):
            found += _plain(sheet, stem)
        else:
            found += _by_frame(sheet, as_text(path.name))
    return found


def _is_timed(header: set[str]) -> bool:
    """A plain sheet may have a `status` of its own."""
    return "time" in header or {"start", "behavior_type"} <= header


def _with_usual_names(header: list[str]) -> list[str]:
    names = with_usual_times(header)
    for usual, aliases in _ALIASES.items():
        # Only the first column may be one without a name.
        places = [n for n, name in enumerate(names) if name in aliases and (name or not n)]
        if places and usual not in names and any(names):
            names[places[0]] = usual
    return names


def _grouped(rows: Iterable[Row], *columns: str) -> dict[tuple[str | None, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(_text(row, column) for column in columns)].append(row)
    return groups


def _text(row: Row, column: str) -> str | None:
    return (text := cells.name(row, column)) and as_typed(text)


def _plain(sheet: Sheet, stem: str) -> Iterator[Observation]:
    """A row without a label mentions its recording. A column `probability` marks a model's."""
    rater = next((word for word in boris.RATER_WORDS if word in sheet.header), "rater")
    in_frames = not {"start", "start_ms", "start_min"} & set(sheet.header)
    rows = list(sheet.rows)
    cells.check_decimal_marks(rows, ["start", "end"])
    for (clip, video, who), own in _grouped(rows, "clip", "video", rater).items():
        if not (clip or video) and {"clip", "video"} & set(sheet.header):
            cells.fail(own[0], "it names no recording: fill in `clip` or `video`")
        timed = [row for row in own if any(cells.optional(row, name) for name in TIME_COLUMNS)]
        named = [row for row in own if cells.optional(row, "label")]
        # With times, even NA is a label, and none beside other bouts is one that was forgotten.
        if named and (nameless := next((row for row in timed if "label" not in row.cells), None)):
            cells.fail(nameless, "it has times but no `label`: fill it in, or delete the row")
        labelled = {row.place: row for row in (*timed, *named) if "label" in row.cells}
        bouts = [_plain_bout(row, sheet.header, in_frames) for row in labelled.values()]
        yield Observation(
            own[0].place,
            bouts,
            videos=[video] if video else [],
            names=[] if clip or video else [stem],
            clip=clip,
            rater=who,
            proposed="probability" in sheet.header,
            in_frames=in_frames,
        )


def _plain_bout(row: Row, header: Sequence[str], in_frames: bool) -> Bout:
    label = str(_text(row, "label"))
    if in_frames:
        start, last = (cells.number(row, f"{side}_frame", 0) for side in ("start", "end"))
        end = None if last is None else last + 1
    else:
        start, end = read_start_and_end(row, header)
    if start is None:
        cells.fail(row, f"{label!r} has no `start`")
    if end is None and any(name.startswith(("end", "duration")) for name in header):
        cells.fail(
            row, f"{label!r} is never closed: give its `end`, or for a point event its start"
        )
    if end is not None and end < start:
        cells.fail(row, f"{label!r} ends ({end:g}) before it starts ({start:g})")
    return Bout(start, start if end is None else end, label, _text(row, "subject"), row.place)


def _observer(sheet: Sheet, stem: str) -> Iterator[Observation]:
    for (title,), rows in _grouped(sheet.rows, "observation").items():
        has_stops = any("stop" in row.cells.get("event_type", "").lower() for row in rows)
        events = (e for row in rows if "label" in row.cells for e in _logged(row, has_stops))
        yield Observation(rows[0].place, paired(events), names=[*filter(None, [title]), stem])


def _logged(row: Row, has_stops: bool) -> Iterator[Event]:
    """An export may leave the stops out, and give durations."""
    time = cells.seconds(
        row, "time_relative_sf" if "time_relative_sf" in row.cells else _OBSERVER[3]
    )
    if time is None:
        cells.fail(row, "it has no time: export the log with Time_Relative_sf")
    kind = _OBSERVER_KINDS.get(row.cells.get("event_type", "").strip().lower(), "point")
    event = Event(time, kind, str(_text(row, "label")), _text(row, "subject"), row.place)  # type: ignore[arg-type]
    yield event
    if kind == "start" and not has_stops and (seconds := cells.seconds(row, "duration_sf")):
        yield event._replace(time=round(time + seconds, 6), kind="stop")


def _by_frame(sheet: Sheet, name: str) -> Iterator[Observation]:
    """A column of 0 and 1 for each behaviour, or one column of labels. -1 means not scored."""
    try:
        first = next(sheet.rows)
    except StopIteration, WildactError:  # any text, such as a read-me
        return
    ticked = [
        place
        for place, (column, cell) in enumerate(zip(sheet.header, first.raw, strict=False))
        if column and column not in _COLUMNS and cell.strip() and cell.strip().lower() in _TICKS
    ]
    numbered = not {"frame", "time"}.isdisjoint(sheet.header)
    # Unless its rows are numbered, it may be a list of recordings.
    if not (ticked or "label" in sheet.header) or (
        not numbered and not {"label", "clip", "video"}.isdisjoint(sheet.header)
    ):
        return
    # DeepEthogram and SimBA name the table after its video.
    stem = re.sub(r"[_-](labels|annotations|predictions)$", "", Path(name).stem)
    for (clip, video), rows in groupby(chain([first], sheet.rows), _recording):
        in_frames = "frame" in sheet.header or "time" not in sheet.header
        bouts, watched = _ticked_bouts(rows, sheet, ticked, name, in_frames)
        videos, names = [video] if video else [], [] if clip or video else [stem]
        yield Observation(name, bouts, videos, names, clip, watched=watched, in_frames=in_frames)


def _recording(row: Row) -> tuple[str | None, str | None]:
    return _text(row, "clip"), _text(row, "video")


def _ticked_bouts(
    rows: Iterable[Row], sheet: Sheet, ticked: Sequence[int], name: str, in_frames: bool
) -> tuple[list[Bout], list[tuple[float, float]]]:
    moments: list[float] = []
    ticks, labels = bytearray(), []
    for number, row in enumerate(rows):
        moment = cells.number(row, "frame", 0) if in_frames else cells.seconds(row, "time")
        moments.append(number if moment is None else moment)
        if number and moments[-1] <= moments[-2]:
            cells.fail(row, "its frame or time is not after that of the row above")
        ticks += bytes(_tick(row, place, sheet.typed[place]) + 1 for place in ticked)
        labels.append(_text(row, "label") or "")
    values = np.frombuffer(ticks, np.int8).reshape(len(moments), -1).T - 1
    present = {sheet.typed[place]: row > 0 for place, row in zip(ticked, values, strict=True)}
    if not ticked:
        present = {label: np.equal(labels, label) for label in set(labels)}
    step = float(np.median(np.diff(moments))) if len(moments) > 1 else 1
    edges = np.append(moments, moments[-1] + step)
    bouts = [
        Bout(edges[first], edges[stop], label, None, f"{name}, from {edges[first]:.10g}")
        for label, mask in sorted(present.items())
        if label.lower() not in _NOTHING
        for first, stop in runs(mask).tolist()
    ]
    if not math.isclose(np.diff(edges).max(), step, rel_tol=0.6):
        raise WildactError(f"{name} skips frames: give a row for each, with -1 where not scored")
    return sorted(bouts), [(a, b) for a, b in edges[runs((values < 0).sum(axis=0) == 0)].tolist()]


def _tick(row: Row, place: int, column: str) -> int:
    cell = row.raw[place].strip().lower() if place < len(row.raw) else ""
    if cell not in _TICKS:
        cells.fail(row, f"`{column}` is {cell!r}: give 1, 0, or -1 for a frame that was not scored")
    return _TICKS[cell]
