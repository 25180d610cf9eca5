"""Keeps the same footage from sitting on both sides of a score."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from wildact.core.clip import Clip
from wildact.core.errors import WildactError
from wildact.dataset.equal_files import originals

_TOUCHING_S = 0.001  # one clip may end where the next starts
_SHARED_MARGIN = 0.25


class _Use(NamedTuple):
    start: float
    end: float
    clip: Clip


def separate(clips: Sequence[Clip], notes: list[str]) -> tuple[list[Clip], dict[str, str]]:
    """The clips to use, and by id the reason for each one left out.

    A training clip that overlaps a test clip is left out. Other clips that overlap get one group.
    Clips without a label are neither trained on nor scored, so they change nothing.
    """
    shared = _shared_footage([clip for clip in clips if clip.label is not None])
    for uses in shared:
        _check_one_label(uses)
    leaks = {training.id: test.id for uses in shared for training, test in _across_the_split(uses)}
    rest = ([use for use in uses if use.clip.id not in leaks] for uses in shared)
    kept, left_out = _keep_apart(
        clips, leaks, [p for uses in rest for p in _overlapping(uses)], notes
    )
    if divided := _divided_groups(kept):
        notes.append(
            f"{len(divided)} groups have clips in both train and test, which may flatter the "
            f"score: {some(divided)}."
        )
    return kept, left_out


def separate_copies(
    clips: Sequence[Clip], copies: Sequence[tuple[Clip, Clip]], notes: list[str]
) -> tuple[list[Clip], dict[str, str]]:
    """The same, for pairs that were found by their pictures. A copy of a copy is one too."""
    family = _roots((first.id, second.id) for first, second in copies)
    related = [clip for clip in clips if clip.id in family]
    tests = {family[clip.id]: clip.id for clip in related if clip.split == "test"}
    leaks = {
        c.id: tests[family[c.id]] for c in related if c.split == "train" and family[c.id] in tests
    }
    rest = [pair for pair in copies if pair[0].id not in leaks and pair[1].id not in leaks]
    return _keep_apart(clips, leaks, rest, notes)


def _keep_apart(
    clips: Sequence[Clip], leaks: dict[str, str], pairs: list[tuple[Clip, Clip]], notes: list[str]
) -> tuple[list[Clip], dict[str, str]]:
    """`leaks` has the test clip that each training clip shares footage with; `pairs` the others."""
    left_out = {
        clip: f"shares footage with the test clip {test}, so it is not trained on"
        for clip, test in leaks.items()
    }
    kept = [clip for clip in clips if clip.id not in left_out]
    overlaps = [(first, second) for first, second in pairs if first.group != second.group]
    if left_out:
        notes.append(
            f"Left out of training, because test clips have the same footage: {some(left_out)}."
        )
    if overlaps:
        named = (f"{first.id} and {second.id}" for first, second in overlaps)
        notes.append(f"These share footage, so their groups count as one: {some(named)}.")
    merged = _roots((first.group, second.group) for first, second in overlaps)
    return [replace(c, group=merged[c.group]) if c.group in merged else c for c in kept], left_out


def some(names: Iterable[str], most: int = 5) -> str:
    listed = list(names)
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def _shared_footage(clips: Sequence[Clip]) -> list[list[_Use]]:
    """For each recording that several clips use, those uses by start."""
    files = [
        (path, clip) for clip in clips for path in (clip.source.video, clip.source.right) if path
    ]
    original = originals(path for path, _ in files)
    uses = defaultdict(list)
    for path, clip in files:
        start, end = clip.source.start or 0, clip.source.end or math.inf
        uses[original.get(path, path)].append(_Use(start, end - _TOUCHING_S, clip))
    return [
        sorted(same, key=lambda use: (use.start, use.clip.id))
        for file in uses.values()
        for same in _by_arena(file)
        if len(same) > 1
    ]


def _by_arena(uses: Sequence[_Use]) -> Iterable[list[_Use]]:
    """Crops are other footage, unless they share more than their margins."""
    crops = {use.clip.source.crop for use in uses}
    roots = _roots((str(a), str(b)) for a in crops for b in crops if _share_pictures(a, b))
    arenas = defaultdict(list)
    for use in uses:
        arenas[roots[str(use.clip.source.crop)]].append(use)
    return arenas.values()


def _share_pictures(first: Sequence[int] | None, second: Sequence[int] | None) -> bool:
    if first is None or second is None:
        return True
    across, down = (
        max(min(first[n] + first[n + 2], second[n] + second[n + 2]) - max(first[n], second[n]), 0)
        for n in (0, 1)
    )
    return across * down > _SHARED_MARGIN * min(first[2] * first[3], second[2] * second[3])


def _check_one_label(uses: Sequence[_Use]) -> None:
    seen: dict[tuple, Clip] = {}
    for start, end, clip in uses:
        if (first := seen.setdefault((start, end, clip.source.crop), clip)).label != clip.label:
            raise WildactError(
                f"{clip.origin}: the very same footage is {clip.label!r} here and {first.label!r} "
                f"in {first.origin}: give each its `start` and `end`, or remove one"
            )


def _across_the_split(uses: Sequence[_Use]) -> Iterator[tuple[Clip, Clip]]:
    tests = [use for use in uses if use.clip.split == "test"]
    starts = [use.start for use in tests]
    longest = list(accumulate(tests, _later))
    for use in uses:
        begun = bisect_left(starts, use.end) if use.clip.split == "train" else 0
        if begun and longest[begun - 1].end > use.start:
            yield use.clip, longest[begun - 1].clip


def _overlapping(uses: Sequence[_Use]) -> Iterator[tuple[Clip, Clip]]:
    """Enough pairs to connect all that overlap."""
    longest = None
    for use in uses:
        if longest and use.start < longest.end:
            yield longest.clip, use.clip
        longest = _later(longest or use, use)


def _later(first: _Use, second: _Use) -> _Use:
    return second if second.end > first.end else first


def _roots(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each name, the least of all that a chain of pairs joins it to."""
    parent: dict[str, str] = {}

    def root(group: str) -> str:
        while (above := parent.setdefault(group, group)) != group:
            parent[group] = parent[above]
            group = above
        return group

    for pair in pairs:
        first, second = sorted(map(root, pair))
        parent[second] = first
    return {group: root(group) for group in parent}


def _divided_groups(clips: Sequence[Clip]) -> list[str]:
    training, test = (
        {clip.group for clip in clips if clip.split == split and clip.label is not None}
        for split in ("train", "test")
    )
    return sorted(training & test)
