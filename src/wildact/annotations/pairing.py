"""Two sets of bouts side by side, when the recordings themselves are not at hand."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from wildact.annotations.ethogram import Ethogram, pooling_notes, scorers_of, settle
from wildact.annotations.intervals import intersection
from wildact.annotations.matching import Finder
from wildact.annotations.observation import Observation
from wildact.annotations.reading import read_observations, without_recordings
from wildact.core.clip import MAX_HOURS
from wildact.core.errors import WildactError
from wildact.dataset.leakage import some
from wildact.dataset.media import as_text


@dataclass(frozen=True)
class Side:
    name: str
    observations: list[Observation]


def read_sides(
    paths: Sequence[Path], fps: float | None, notes: list[str]
) -> list[tuple[Side, Side]]:
    """Two files or folders make one pair. One alone gives every pair of its raters."""
    names = [path.name for path in paths]
    names = list(map(as_text, names if len(set(names)) == len(names) else map(str, paths)))
    sides = [Side(name, _read(path, fps, notes)) for name, path in zip(names, paths, strict=True)]
    if len(sides) == 1:
        by_rater = defaultdict(list)
        for observation in sides[0].observations:
            by_rater[observation.rater or "(no rater)"].append(observation)
        if len(by_rater) < 2:
            raise WildactError(f"{names[0]} names no two raters: give a second set of bouts")
        sides = [Side(rater, own) for rater, own in sorted(by_rater.items())]
    scorers_of(each for side in sides for each in side.observations)
    return list(combinations(sides, 2))


def _read(path: Path, fps: float | None, notes: list[str]) -> list[Observation]:
    """A model's proposals are taken as they stand."""
    observations = []
    for each in without_recordings(read_observations([path], notes), fps, notes):
        if len(each.videos) > 1:
            notes.append(f"{each.origin}: its files count as one recording, named by the first.")
        truth = each.as_truth()
        watched = each.watched if each.proposed else truth.watched
        observations.append(replace(truth, watched=watched, proposed=False))
    return observations


def together(
    first: Side, second: Side, notes: list[str]
) -> tuple[dict[str, Ethogram], dict[str, Ethogram]]:
    """The recordings that both have, over the time that both watched."""
    ours = _by_recording(first.observations)
    theirs: dict[str, list[Observation]] = defaultdict(list)
    finder = Finder({name: (own[0].videos or [name])[0] for name, own in ours.items()})
    others = _by_recording(second.observations)
    alone = []
    for name, own in others.items():
        found = finder.find(own[0])
        # A table of frames is named by its file, which two raters will have named differently.
        if not found and len(ours) == len(others) == 1 and not (own[0].videos or own[0].clip):
            found = list(ours)
        for clip in found:
            theirs[clip] += own
        alone += [name] * (not found)
    if not theirs:
        raise WildactError(
            f"{first.name} and {second.name} have no recording in common: one has {some(ours, 3)}, "
            f"and the other {some(others, 3)}"
        )
    if alone := [*alone, *(name for name in ours if name not in theirs)]:
        notes.append(f"Only one of {first.name} and {second.name} has these: {some(alone)}.")
    scorers = [scorers_of(side.observations) for side in (first, second)]
    upper, lower = {}, {}
    for clip in (clip for clip in ours if clip in theirs):
        span = 0, _length([*ours[clip], *theirs[clip]], notes)
        pair = [settle(own[clip], span, s) for own, s in zip((ours, theirs), scorers, strict=True)]
        if len(both := intersection(*(each.watched for each in pair))):
            upper[clip], lower[clip] = (Ethogram.of(each.rows(), both) for each in pair)
    notes += [*pooling_notes(ours), *pooling_notes(theirs)]
    return upper, lower


def _by_recording(observations: Sequence[Observation]) -> dict[str, list[Observation]]:
    found = defaultdict(list)
    for observation in observations:
        found[observation.clip or observation.name].append(observation)
    return found


def _length(observations: Sequence[Observation], notes: list[str]) -> float:
    stated = [
        end
        for each in observations
        for end in (*(each.lengths or ()), each.total, *(end for _, end in each.watched or ()))
        if end and end < math.inf
    ]
    if not stated:
        notes.append(
            "Where neither set gives a recording's length, it is taken to end with its last bout. "
            "Kappa and the rate of false bouts depend on that."
        )
    last = max(
        (bout for each in observations for bout in each.bouts), key=lambda b: b.end, default=None
    )
    if last and last.end > MAX_HOURS * 3600:
        raise WildactError(
            f"{last.origin}: it ends after the limit of {MAX_HOURS} hours: check its units"
        )
    # A point event at the very end must lie within it.
    return max([*stated, last.end + 1e-3 if last else 0])
