"""One recording's bouts, settled from all that was said about it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from wildact.annotations.intervals import (
    Intervals,
    combine,
    covers,
    intersection,
    intervals,
    lasting,
    union,
)
from wildact.annotations.observation import Bout, Observation, Stretch
from wildact.core.errors import WildactError
from wildact.dataset.leakage import some
from wildact.storage.artifact import Artifact, read_artifact

# A row without a label is a stretch that was watched.
ANNOTATIONS = pa.schema(
    [
        *[(name, pa.string()) for name in ("clip", "subject", "label")],
        *[(name, pa.float64()) for name in ("start", "end")],
    ]
)


@dataclass(frozen=True)
class Ethogram:
    """Each behaviour's bouts, in order and disjoint, and the stretches that were `watched`.

    Where subjects are told apart, `subjects` has each one's, and `bouts` are those of any.
    """

    bouts: dict[str, Intervals]
    watched: Intervals
    subjects: dict[str, Ethogram] = field(default_factory=dict)

    @classmethod
    def of(cls, bouts: Iterable[Bout], watched: Intervals) -> Self:
        """Subjects are pooled, and what lies outside `watched` is dropped."""
        by_label = defaultdict(list)
        for bout in bouts:
            by_label[bout.label].append((bout.start, bout.end))
        return cls({k: _within(intervals(v), watched) for k, v in by_label.items()}, watched)

    def __getitem__(self, label: str) -> Intervals:
        return self.bouts.get(label, intervals([]))

    def rows(self) -> Iterator[Bout]:
        return (Bout(a, b, label) for label, own in self.bouts.items() for a, b in own.tolist())

    def apart(self) -> Mapping[str | None, Ethogram]:
        return dict(self.subjects.items()) or {None: self}

    def in_turn(self, subjects: Sequence[str], period: float) -> Ethogram:
        """These subjects' bouts one after another, each starting a `period` later."""
        parts = [(n * period, self.subjects[name]) for n, name in enumerate(subjects)]
        bouts = (Bout(b.start + s, b.end + s, b.label) for s, own in parts for b in own.rows())
        return Ethogram.of(bouts, union([own.watched + shift for shift, own in parts]))

    def overlaps(self) -> set[tuple[str, str]]:
        """The pairs of behaviours that happen together, each in sorted order."""
        exact = {
            label: own + [0, 1e-9] * (own[:, :1] == own[:, 1:]) for label, own in self.bouts.items()
        }
        pairs = combinations(sorted(exact), 2)
        return {(a, b) for a, b in pairs if len(intersection(exact[a], exact[b]))}


def _within(bouts: Intervals, watched: Intervals) -> Intervals:
    points = np.unique(bouts[bouts[:, 0] == bouts[:, 1]], axis=0)
    states = intersection(bouts, watched)
    kept = np.vstack(
        [states, points[covers(watched, points[:, 0]) & ~covers(states, points[:, 0])]]
    )
    return kept[np.argsort(kept[:, 0], kind="stable")]


def settle_apart(
    observations: Sequence[Observation],
    span: Stretch,
    scorers: Mapping[str, set[str | None]],
    subjects: Sequence[str],
) -> Ethogram:
    """With each of the `subjects`. A bout that names nobody is every one's."""

    def of(subject: str) -> Ethogram:
        own = [
            replace(each, bouts=[bout for bout in each.bouts if bout.subject in (None, subject)])
            for each in observations
        ]
        return settle(own, span, scorers)

    return replace(settle(observations, span, scorers), subjects={s: of(s) for s in subjects})


def settle(
    observations: Sequence[Observation], span: Stretch, scorers: Mapping[str, set[str | None]]
) -> Ethogram:
    """Named raters vote. Other observations add up, and a checked proposal overrides the rest.

    `scorers` has the raters who use each behaviour anywhere: the others have no vote on it.
    """
    by_rater = defaultdict(list)
    for observation in observations:
        if not observation.proposed:
            by_rater[observation.rater].append(observation)
    original = _vote({rater: pooled(own, span) for rater, own in by_rater.items()}, scorers)
    corrected = pooled([each for each in observations if each.proposed], span)
    rest = combine(lambda was, now: was & ~now, original.watched, corrected.watched)
    bouts = [*Ethogram.of(original.rows(), rest).rows(), *corrected.rows()]
    return Ethogram.of(bouts, union([rest, corrected.watched]))


def pooled(observations: Iterable[Observation], span: Stretch) -> Ethogram:
    parts = []
    for each in observations:
        watched = intervals([span] if each.watched is None else each.watched)
        parts.append(Ethogram.of(each.bouts, intersection(watched, intervals(span))))
    bouts = (bout for part in parts for bout in part.rows())
    return Ethogram.of(bouts, union([part.watched for part in parts]))


def _vote(
    raters: Mapping[str | None, Ethogram], scorers: Mapping[str, set[str | None]]
) -> Ethogram:
    """A moment shows a behaviour if at least half of those who watched it say so."""

    def agreed(*masks: np.ndarray) -> np.ndarray:
        said, saw = np.sum(np.reshape(masks, (2, len(masks) // 2, -1)), axis=1)
        return (said > 0) & (2 * said >= saw)

    bouts = {}
    for label in sorted({label for each in raters.values() for label in each.bouts}):
        voters = [each for rater, each in raters.items() if rater in scorers[label]]
        said = [each[label] for each in voters]
        if len(voters) == 1:
            bouts[label] = said[0]
            continue
        bouts[label] = combine(agreed, *map(lasting, said), *(each.watched for each in voters))
        if are_points(said):
            bouts[label] = as_points(bouts[label])
    return Ethogram(bouts, union([each.watched for each in raters.values()]))


def are_points(sets: Iterable[Intervals]) -> bool:
    return not any(np.diff(bouts).any() for bouts in sets)


def as_points(bouts: Intervals) -> Intervals:
    return bouts.mean(axis=1, keepdims=True).round(6).repeat(2, axis=1)


def scorers_of(observations: Iterable[Observation]) -> dict[str, set[str | None]]:
    """By behaviour. Two spellings of one would be learned as two, so they stop the run."""
    scorers: dict[str, set[str | None]] = defaultdict(set)
    spellings: dict[str, Bout] = {}
    for observation in observations:
        for bout in observation.bouts:
            first = spellings.setdefault("".join(bout.label.casefold().split()), bout)
            if first.label != bout.label:
                raise WildactError(
                    f"{bout.origin}: the behaviour {bout.label!r} differs only in case or spacing "
                    f"from {first.label!r} in {first.origin}: spell them alike"
                )
            scorers[bout.label].add(observation.rater)
    return scorers


def pooling_notes(observed: Mapping[str, Sequence[Observation]]) -> Iterator[str]:
    raters = {clip: [o.rater for o in own if not o.proposed] for clip, own in observed.items()}
    if voted := [clip for clip, names in raters.items() if len(set(names)) > 1]:
        yield f"Several raters scored these, so a bout is where at least half agree: {some(voted)}."
    if added := [clip for clip, names in raters.items() if len(set(names)) < len(names)]:
        yield f"These have several observations, whose bouts are added together: {some(added)}."


def write_ethograms(target: Artifact, ethograms: Mapping[str, Ethogram]) -> None:
    rows = [
        {"clip": clip, "subject": subject, "label": label, "start": start, "end": end}
        for clip, whole in ethograms.items()
        for subject, each in whole.apart().items()
        for label, own in [(None, each.watched), *each.bouts.items()]
        for start, end in own.tolist()
    ]
    target.write(ANNOTATIONS, [pa.Table.from_pylist(rows, ANNOTATIONS)])


def read_ethograms(path: Path) -> dict[str, Ethogram]:
    """From annotations.parquet or from bouts.parquet."""
    table, info = read_artifact(path)
    found: dict[str, dict[str | None, list[Bout]]] = defaultdict(lambda: defaultdict(list))
    for clip, _, start, end in info.get("recordings", []):
        for subject in info["about"][clip]["subjects"]:
            found[clip][subject].append(Bout(start, end, ""))
    for row in table.select(ANNOTATIONS.names).to_pylist():
        found[row["clip"]][row["subject"]].append(Bout(row["start"], row["end"], row["label"]))
    return {
        clip: replace(
            _of_rows([row for rows in own.values() for row in rows]),
            subjects={subject: _of_rows(rows) for subject, rows in own.items() if subject},
        )
        for clip, own in found.items()
    }


def _of_rows(rows: Sequence[Bout]) -> Ethogram:
    watched = union([intervals([row[:2] for row in rows if not row.label])])
    return Ethogram.of((row for row in rows if row.label), watched)
