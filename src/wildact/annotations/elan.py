"""ELAN's annotation files."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from pympi import Eaf

from wildact.annotations.observation import CHECKED, PROPOSED, Bout, Observation
from wildact.core.errors import WildactError
from wildact.dataset.media import as_text

# With a tier for each behaviour, people type one of these, or nothing.
_TICKS = {"", "x", "1", "y", "yes", "true"}


def read_elan(path: Path) -> list[Observation]:
    name = as_text(path.name)
    try:
        return list(_observations(Eaf(path, suppress_version_warning=True), name))
    except OSError, MemoryError:
        raise
    except Exception:  # pympi raises plain ones
        raise WildactError(
            f"{name} is not an ELAN file, or is damaged: open it in ELAN and save it again"
        ) from None


def _observations(document: Eaf, name: str) -> Iterator[Observation]:
    """One for each annotator. A tier's participant is the subject."""
    media = sorted(document.media_descriptors, key=lambda m: "audio" in m.get("MIME_TYPE", ""))[:1]
    videos = [unquote(each["MEDIA_URL"]).removeprefix("file://") for each in media]
    seconds = _seconds(document, sum(int(each.get("TIME_ORIGIN", 0)) for each in media))
    by_rater: dict[str | None, list[Bout]] = defaultdict(list)
    for tier, (aligned, referring, about, _) in document.tiers.items():
        for key, fields in (aligned | referring).items():
            start, end, *_ = fields if key in aligned else _aligned_above(document, key)
            value = (fields[2] if key in aligned else fields[1]).strip()
            by_tier = value.lower() in _TICKS or tier == CHECKED
            label = unicodedata.normalize("NFC", tier if by_tier else value)
            origin = f"{name}, tier {tier!r} at {seconds[start]:g} s"
            # ELAN has no point events, so an exported one lasts a millisecond.
            last = seconds[start] if seconds[end] - seconds[start] < 0.0015 else seconds[end]
            bout = Bout(seconds[start], last, label, about.get("PARTICIPANT") or None, origin)
            by_rater[about.get("ANNOTATOR") or None].append(bout)
    proposed = PROPOSED in document.adocument.get("AUTHOR", "")
    if proposed:
        by_rater = {None: [bout for bouts in by_rater.values() for bout in bouts]}
    for rater, bouts in (by_rater or {None: []}).items():
        bouts.sort(key=lambda bout: bout.start)
        yield Observation(name, bouts, videos, [Path(name).stem], rater=rater, proposed=proposed)


def _aligned_above(document: Eaf, key: str) -> tuple:
    for _ in document.tiers:
        aligned, referring, *_ = document.tiers[document.annotations[key]]
        if key in aligned:
            return aligned[key]
        key = referring[key][0]
    raise ValueError("the tiers refer to each other in a circle")


def _seconds(document: Eaf, origin_ms: int) -> dict[str, float]:
    """A slot without a time lies between its neighbours, as ELAN shows it."""
    times = np.array(list(document.timeslots.values()), float)
    known = np.flatnonzero(~np.isnan(times))
    filled = np.interp(np.arange(len(times)), known, times[known]) if len(times) else times
    return dict(zip(document.timeslots, ((filled + origin_ms) / 1000).tolist(), strict=True))
