"""Ethograms: each behaviour's bouts along a recording, with the truth above the prediction."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import numpy as np

from wildact.annotations.ethogram import Ethogram
from wildact.annotations.intervals import combine, intervals
from wildact.core.subjects import with_subject
from wildact.report.content import Ethograms, Lane, Strip, clock, counted
from wildact.report.drawing import PALETTE
from wildact.storage.artifact import read_header

# These bound the size of the page. Further previews are played from their files.
_MOST_BOUTS, _MOST_EMBEDDED_BYTES = 40_000, 15_000_000
_TICK_STEPS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600)
_MOST_TICKS = 13


@dataclass(frozen=True)
class Recording:
    """`previews` are its chunks' preview.parquet files, each beside its video."""

    clip: str
    upper: Ethogram | None
    lower: Ethogram
    detail: str = ""
    previews: Sequence[Path] = field(default_factory=list)


def ethograms(
    recordings: Sequence[Recording], names: tuple[str, str], results: Path = Path()
) -> Ethograms:
    """`names` say what the upper and the lower bouts are."""
    sides = [side for each in recordings for side in (each.upper, each.lower) if side]
    labels = sorted({label for side in sides for label in side.bouts})
    colours = {label: PALETTE[n % len(PALETTE)] for n, label in enumerate(labels)}
    strips: list[Strip] = []
    bouts = embedded = 0
    for each in recordings:
        bouts += sum(
            len(own) for side in (each.upper, each.lower) if side for own in side.bouts.values()
        )
        if strips and bouts > _MOST_BOUTS:
            break
        previews = []
        for stamp in each.previews:
            video = stamp.with_suffix(".mp4")
            embedded += video.stat().st_size
            source = quote(str(video.relative_to(results)))
            if embedded <= _MOST_EMBEDDED_BYTES:
                source = f"data:video/mp4;base64,{base64.b64encode(video.read_bytes()).decode()}"
            previews.append((read_header(stamp).info["start"], source))
        strips.append(_strip(each, colours, previews))
    notes = {
        f"In each row, {names[0]} is above in grey, and {names[1]} below in colour. Shaded time "
        "was not scored.": any(each.upper for each in recordings),
        "Click a bout to play it.": embedded > 0,
        "Later recordings play only beside the results.": embedded > _MOST_EMBEDDED_BYTES,
        f"The page has room for {counted(len(strips), 'recording')}.": bouts > _MOST_BOUTS,
    }
    return Ethograms(strips, names, " ".join(note for note, holds in notes.items() if holds))


def _strip(
    recording: Recording, colours: Mapping[str, str], previews: list[tuple[float, str]]
) -> Strip:
    upper, lower = recording.upper, recording.lower
    start, end = lower.watched[0, 0], lower.watched[-1, 1]
    lanes = []
    for subject, found in lower.apart().items():
        true = upper.subjects.get(subject) if upper and upper.subjects and subject else upper
        for label, colour in colours.items():
            name = with_subject(label, subject)
            lanes.append(
                Lane(name, colour, true[label].tolist() if true else None, found[label].tolist())
            )
    unseen = combine(lambda a, b: a & ~b, lower.watched, upper.watched) if upper else intervals([])
    step = next((s for s in _TICK_STEPS if (end - start) / s < _MOST_TICKS), _TICK_STEPS[-1])
    ticks = np.arange(np.ceil(start / step), (end - 0.4 * step) / step) * step
    detail = ", ".join(filter(None, [clock(end - start), recording.detail]))
    return Strip(
        recording.clip, detail, start, end, lanes, unseen.tolist(), ticks.tolist(), previews
    )
