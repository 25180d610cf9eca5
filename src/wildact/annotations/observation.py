"""What an annotation file says, before it is matched to any recording."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Literal, NamedTuple, Self

from wildact.core.errors import WildactError

# An exported file carries the first, and a person marks with the second what they have checked.
PROPOSED, CHECKED = "Proposed by wildact", "checked"

type Stretch = tuple[float, float]


class Bout(NamedTuple):
    """A point event has `start == end`. `origin` is for messages, such as "bouts.csv, row 5"."""

    start: float
    end: float
    label: str
    subject: str | None = None
    origin: str = ""


class Event(NamedTuple):
    time: float
    kind: Literal["start", "stop", "point"]
    label: str
    subject: str | None
    origin: str


@dataclass(frozen=True)
class Observation:
    """One rater's bouts in `videos`, which play one after another.

    `lengths` are theirs. An old BORIS export gives only their `total`, and the time at which each
    is `first_named`. With no video, a `clip` id stands for it, or the `names` of the observation
    and of its file. `watched` is None if all was. Times are seconds, or frame numbers if
    `in_frames`. `fault` stops a run only if the observation is used.
    """

    origin: str
    bouts: list[Bout]
    videos: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    clip: str | None = None
    lengths: list[float] | None = None
    total: float | None = None
    first_named: list[float] = field(default_factory=list)
    watched: list[Stretch] | None = None
    rater: str | None = None
    proposed: bool = False
    in_frames: bool = False
    fault: str | None = None

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{**fields, "bouts": [Bout(*bout) for bout in fields["bouts"]]})

    @property
    def name(self) -> str:
        return next(filter(None, [*self.videos, self.clip, *self.names]))

    def name_at(self, time: float) -> str:
        later = bisect_right(self.first_named, time) - 1
        return self.videos[later] if 0 < later < len(self.videos) else self.name

    def as_truth(self) -> Self:
        """Only the stretches marked as checked count, if there are any or a model proposed it."""
        checked = [(bout.start, bout.end) for bout in self.bouts if bout.label == CHECKED]
        watched = checked if checked or self.proposed else self.watched
        return replace(self, bouts=[b for b in self.bouts if b.label != CHECKED], watched=watched)

    def by_video(self, lengths: Sequence[float]) -> list[Self]:
        """One for each video, in that video's own times. A bout across two is cut at the seam."""
        starts = [0, *accumulate(lengths[:-1])]
        parts = []
        for number, (video, start) in enumerate(zip(self.videos, starts, strict=True)):
            # What lies past the last video stays with it, to be reported.
            stop = math.inf if number + 1 == len(starts) else starts[number + 1]
            bouts = [
                bout._replace(start=cut[0], end=cut[1])
                for bout in self.bouts
                if (cut := _within((bout.start, bout.end), start, stop))
            ]
            watched = self.watched and [
                *filter(None, (_within(w, start, stop) for w in self.watched))
            ]
            known = {"videos": [video], "lengths": [lengths[number]], "total": None, "names": []}
            parts.append(replace(self, bouts=bouts, watched=watched, **known))  # type: ignore[arg-type]
        return parts


def _within(stretch: Stretch, start: float, stop: float) -> Stretch | None:
    first, last = max(stretch[0], start), min(stretch[1], stop)
    is_point = stretch[0] == stretch[1] and start <= stretch[0] < stop
    return (round(first - start, 6), round(last - start, 6)) if first < last or is_point else None


def paired(events: Iterable[Event]) -> list[Bout]:
    """Each stop closes the latest start of its behaviour and subject."""
    bouts = []
    opened: dict[tuple[str, str | None], list[Event]] = defaultdict(list)
    for event in sorted(events, key=lambda event: event.time):
        starts = opened[event.label, event.subject]
        if event.kind == "start":
            starts.append(event)
            continue
        if event.kind == "stop" and not starts:
            raise WildactError(
                f"{event.origin}: {event.label!r} stops at {event.time:g} s, but has not started: "
                "add its start, or delete the stop"
            )
        first = starts.pop() if event.kind == "stop" else event
        bouts.append(Bout(first.time, event.time, event.label, event.subject, first.origin))
    if unclosed := min((e for starts in opened.values() for e in starts), default=None, key=_time):
        raise WildactError(
            f"{unclosed.origin}: {unclosed.label!r} starts at {unclosed.time:g} s, and is never "
            "closed: add its stop"
        )
    return sorted(bouts, key=lambda bout: bout.start)


def _time(event: Event) -> float:
    return event.time
