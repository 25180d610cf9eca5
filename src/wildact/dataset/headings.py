"""The names that people give the columns of times."""

import re
from collections.abc import Sequence

from wildact.core.errors import WildactError
from wildact.dataset import cells
from wildact.dataset.table import Row

_WORDS = {
    "start": ("start", "begin", "beginning", "onset", "from", "in", "t0"),
    "end": ("end", "stop", "finish", "offset", "to", "out", "t1"),
    "duration": ("duration", "length"),
}
# These mean a time only beside their partner.
_PAIRED = {"from": "to", "to": "from", "in": "out", "out": "in", "offset": "onset", "t1": "t0"}
_UNITS = {
    "": r"|s|secs?|seconds?|(h+_)?(m+_)?ss(_ms|_msec|_f+)?",
    "_ms": r"ms|msec|millis|milliseconds?",
    "_min": r"min|mins|minutes?",
    "_frame": r"frames?(_(index|number|no|idx))?",
}
_SECONDS_EACH = {"": 1, "_ms": 0.001, "_min": 60}
_FILLERS = {"time", "timestamp", "t", "clip", "segment", "bout", "at"}

TIME_COLUMNS = [side + unit for side in _WORDS for unit in _UNITS]


def with_usual_times(header: Sequence[str]) -> list[str]:
    """`Stop (s)` becomes `end`, and `onset_ms` becomes `start_ms`. The plain names come first."""
    parsed = [_parse(name) for name in header]
    words = {found[0] for found in parsed if found}
    renamed = []
    for name, found in zip(header, parsed, strict=True):
        usual = found and _PAIRED.get(found[0], found[0]) in words and found[1]
        renamed.append(usual if usual and usual not in header else name)
    return renamed


def check_time_columns(header: Sequence[str], sheet: str) -> None:
    for side in ("start", "end"):
        if f"{side}_frame" in header and not any(side + unit in header for unit in _SECONDS_EACH):
            raise WildactError(
                f"{sheet} gives each {side} as a frame number: add a column `{side}` in seconds, "
                "which is that number over the frame rate"
            )


def read_times(row: Row, header: Sequence[str]) -> tuple[float | None, float | None]:
    """The part of a file that a row chooses."""
    start, end = read_start_and_end(row, header)
    if end is not None and end <= (start or 0):
        cells.fail(row, f"`end` ({end:g} s) is not after `start` ({start or 0:g} s)")
    return start, end


def read_start_and_end(row: Row, header: Sequence[str]) -> tuple[float | None, float | None]:
    """In seconds. A duration counts only in place of a column of ends."""
    start, end = _seconds(row, "start"), _seconds(row, "end")
    if start is not None and not any(f"end{unit}" in header for unit in _UNITS):
        duration = _seconds(row, "duration")
        end = None if duration is None else round(start + duration, 6)
    return start, end


def _seconds(row: Row, side: str) -> float | None:
    for unit, each in _SECONDS_EACH.items():
        value = cells.number(row, side + unit, 0) if unit else cells.seconds(row, side)
        if value is not None:
            return round(value * each, 6) if unit else value
    return None


def _parse(name: str) -> tuple[str, str] | None:
    """The word for the side, and the usual name."""
    spaced = re.sub(r"(?<=[a-z]{3})(time|frame|sec|ms)", r"_\1", name)
    parts = [part for part in re.findall("[a-z0-9]+", spaced) if part not in _FILLERS]
    for side, words in _WORDS.items():
        for word in (word for word in words if word in parts):
            rest = "_".join(part for part in parts if part not in (word, "in"))
            for unit, pattern in _UNITS.items():
                if re.fullmatch(pattern, rest):
                    return word, side + unit
    return None
