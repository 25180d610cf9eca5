"""BORIS: its projects, and its tabular and aggregated exports in the old and the new layouts."""

import gzip
import json
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from wildact.annotations.observation import PROPOSED, Bout, Event, Observation, paired
from wildact.core.errors import WildactError
from wildact.dataset import cells
from wildact.dataset.media import as_text
from wildact.dataset.table import Row, Sheet

COLUMNS = (
    *("observation_id", "description", "source", "time_offset_(s)", "media_duration_(s)"),
    *("media_file", "media_file_path", "media_file_name", "total_length"),
    *("behavior_type", "status", "time", "comment", "comment_start"),
)
RATER_WORDS = ("rater", "observer", "scorer", "coder", "annotator")
_NO_SUBJECT = "No focal subject"


def read_project(path: Path) -> list[Observation]:
    name = as_text(path.name)
    try:
        data = path.read_bytes()
        project = json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
        behaviours = project["behaviors_conf"].values()
        is_state = {each["code"]: each["type"].lower().startswith("state") for each in behaviours}
        return [
            _observation(f"{name}, observation {title!r}", title, fields, is_state)
            for title, fields in project["observations"].items()
        ]
    except ValueError, LookupError, TypeError, AttributeError, EOFError, gzip.BadGzipFile:
        raise WildactError(
            f"{name} is not a BORIS project, or is damaged: open it in BORIS and save it again"
        ) from None


def _observation(
    origin: str, title: str, fields: dict[str, Any], is_state: Mapping[str, bool]
) -> Observation:
    if fields["type"] == "IMAGES":
        fault = f"{origin} is of pictures, which is not read: export a sheet with times in seconds"
        return Observation(origin, [], names=[title], fault=fault)
    videos = fields["file"].get("1", []) if fields["type"] != "LIVE" else []
    known = fields.get("media_info", {}).get("length", {})
    start, end = map(float, fields.get("observation time interval") or (0, 0))
    variables = {k.lower(): str(v) for k, v in fields.get("independent_variables", {}).items()}
    observation = Observation(
        origin,
        [],
        videos=videos,
        names=[title],
        lengths=[float(known[v]) for v in videos] if videos and known.keys() >= {*videos} else None,
        watched=[(start, end or math.inf)] if start or end else None,
        rater=next((variables[word] for word in RATER_WORDS if variables.get(word)), None),
        proposed=PROPOSED in fields.get("description", ""),
    )
    try:
        bouts = paired(_events(origin, fields["events"], is_state))
        return replace(observation, bouts=_in_media_time(bouts, float(fields["time offset"])))
    except WildactError as error:
        return replace(observation, fault=str(error))


def _events(
    origin: str, rows: Sequence[Sequence[Any]], is_state: Mapping[str, bool]
) -> Iterator[Event]:
    """A project does not say which events start a state: every other one does."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for number, (time, subject, code, modifier, *_) in enumerate(sorted(rows, key=_time), 1):
        place = f"{origin}, event {number}"
        if not math.isfinite(float(time)):
            raise WildactError(f"{place}: it has no time")
        if code not in is_state:
            raise WildactError(f"{place}: {code!r} is not in the project's ethogram: add it there")
        seen[subject, code, modifier] += 1
        kind: Literal["start", "stop"] = "start" if seen[subject, code, modifier] % 2 else "stop"
        label, who = (unicodedata.normalize("NFC", text.strip()) for text in (code, subject))
        yield Event(float(time), kind if is_state[code] else "point", label, who or None, place)


def _time(row: Sequence[Any]) -> float:
    return float(row[0])


def is_export(header: Sequence[str]) -> bool:
    return "status" in header or "behavior_type" in header


def read_export(sheet: Sheet, stem: str) -> Iterator[Observation]:
    """The old tabular layout has above its header what the others repeat in each row."""
    above: dict[str, list[str]] = defaultdict(list)
    for key, value, *_ in (line for line in sheet.above if len(line) > 1):
        above[key.strip().lower()].append(value.strip())
    by_title: dict[str, list[Row]] = defaultdict(list)
    for row in sheet.rows:
        by_title[row.cells.get("observation_id", _first(above, "observation id"))].append(row)
    for title, rows in (by_title or ({stem: []} if above["player #1"] else {})).items():
        yield _exported(rows, above, [*filter(None, [title]), stem])


def _exported(rows: list[Row], above: Mapping[str, list[str]], names: list[str]) -> Observation:
    stated = {word: _first(above, word) for word in ("description", *RATER_WORDS)}
    stated["time_offset_(s)"] = _first(above, "time offset (s)") or "0"
    first = Row(rows[0].place, stated | rows[0].cells) if rows else Row(names[-1], stated)
    videos, lengths = _playlist(first)
    texts = (row.cells.get(c, "") for row in [first, *rows] for c in ("description", "comment"))
    named = _first_named(rows)
    observation = Observation(
        first.place,
        [],
        videos=videos or above["player #1"] or list(named),
        first_named=list(named.values()),
        names=names,
        lengths=lengths,
        total=cells.number(first, "total_length"),
        rater=next(filter(None, (cells.name(first, word) for word in RATER_WORDS)), None),
        proposed=any(PROPOSED in text for text in texts),
    )
    try:
        bouts = paired(event for row in rows for event in _row_events(row))
        offset = cells.number(first, "time_offset_(s)") or 0
        return replace(observation, bouts=_in_media_time(bouts, offset))
    except WildactError as error:
        return replace(observation, fault=str(error))


def _row_events(row: Row) -> Iterator[Event]:
    label = cells.name(row, "label") or cells.fail(row, "it names no behaviour")
    subject = None if (named := cells.name(row, "subject")) == _NO_SUBJECT else named
    kind = (row.cells.get("status") or row.cells.get("behavior_type", "")).strip().lower()
    if kind not in ("start", "stop", "point", "state"):
        cells.fail(row, f"{label!r} is {kind!r}, and not START, STOP, STATE or POINT")
    time = _seconds(row, "time" if "time" in row.cells else "start")
    if time is None:
        cells.fail(row, f"{label!r} has no time")
    yield Event(time, "start" if kind == "state" else kind, label, subject, row.place)  # type: ignore[arg-type]
    if kind == "state" and (end := _seconds(row, "end")) is not None:
        yield Event(end, "stop", label, subject, row.place)


def _seconds(row: Row, column: str) -> float | None:
    """With an offset, a time may be negative. UNPAIRED stands for a missing stop."""
    cell = row.cells.get(column, "").strip()
    if cell.upper() == "UNPAIRED":
        return None
    return cells.number(row, column) if cell.startswith("-") else cells.seconds(row, column)


def _playlist(row: Row) -> tuple[list[str], list[float] | None]:
    """From "player #1:a.mp4;b.mp4|player #2:c.mp4", and lengths in the same form."""
    listed = re.match(r"player #1:\s*([^|]+)", row.cells.get("source", ""))
    videos = listed[1].split(";") if listed else []
    parts = row.cells.get("media_duration_(s)", "").partition("|")[0].split(";")
    lengths = [cells.number(Row(row.place, {"length": part or "NA"}), "length") for part in parts]
    known = [length for length in lengths if length]
    return videos, known if videos and len(known) == len(videos) else None


def _first_named(rows: Iterable[Row]) -> dict[str, float]:
    """The files that rows name, in order, each with the time at which one first does."""
    first: dict[str, float] = {}
    timed = ((_seconds(row, "time") or _seconds(row, "start") or 0, row) for row in rows)
    for time, row in sorted(timed, key=lambda pair: pair[0]):
        for column in ("media_file", "media_file_path", "media_file_name"):
            if (name := cells.optional(row, column)) and name != "Not found":
                first.setdefault(name, time)
    return first


def _in_media_time(bouts: Iterable[Bout], offset: float) -> list[Bout]:
    """BORIS adds the observation's offset to every time that it stores."""
    moved = [
        bout._replace(start=round(bout.start - offset, 6), end=round(bout.end - offset, 6))
        for bout in bouts
    ]
    if early := next((bout for bout in moved if bout.start < 0), None):
        raise WildactError(
            f"{early.origin}: {early.label!r} starts {-early.start:g} s before the video, by the "
            f"observation's time offset of {offset:g} s: correct one of them"
        )
    return moved


def _first(above: Mapping[str, list[str]], key: str) -> str:
    return next(iter(above[key]), "")
