"""What each step of the training recordings should give: its state, its weight and its fold."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from wildact.annotations.ethogram import Ethogram
from wildact.annotations.intervals import covers, intersection, lasting
from wildact.classifiers.folds import assign_folds
from wildact.timeline.steps import Steps

UNWATCHED = -1
# Each fold is in so many parts, for the learning curve to train on some of them.
QUARTERS = 4
# Beyond single behaviours, only so many of the commonest combinations are states.
_MOST_COMBINATIONS = 48
# One group alone is cut into this many stretches for each fold.
_STRETCHES_A_FOLD = 2


@dataclass(frozen=True)
class Scored:
    """A training recording."""

    steps: Steps
    truth: Ethogram
    group: int


@dataclass(frozen=True)
class Lesson:
    """A training recording: each step's (T, D) description, true state, fold and quarter."""

    steps: Steps
    described: NDArray[np.float32]
    path: NDArray[np.intp]
    folds: NDArray[np.intp]
    quarters: NDArray[np.intp]


def true_states(
    recordings: Sequence[Scored], classes: Sequence[str]
) -> tuple[NDArray[np.bool_], list[NDArray[np.intp]]]:
    """The (S, C) states, the first being no behaviour, and each recording's (T,) path."""
    together = set().union(*(each.truth.overlaps() for each in recordings))
    marked = [_marks(each, classes) for each in recordings]
    counts: Counter[tuple[int, ...]] = Counter()
    for combinations_, places, watched in marked:
        seen = np.bincount(places[watched], minlength=len(combinations_))
        counts.update(dict(zip(combinations_, seen.tolist(), strict=True)))
    shares = [sum(n for own, n in counts.items() if c in own) for c in range(len(classes))]
    common = [own for own, n in counts.most_common() if n and len(own) > 1]
    common = [own for own in common if _can_overlap([classes[c] for c in own], together)]
    states = [(), *((c,) for c in range(len(classes))), *common[:_MOST_COMBINATIONS]]

    def nearest(own: tuple[int, ...]) -> int:
        """The state within it that keeps its rarest behaviours."""
        within = [n for n, state in enumerate(states) if set(state) <= set(own)]
        return max(within, key=lambda n: sum(1 / (shares[c] + 1) for c in states[n]))

    paths = [
        np.where(watched, np.array(list(map(nearest, combinations_)))[places], UNWATCHED)
        for combinations_, places, watched in marked
    ]
    return np.array([np.isin(range(len(classes)), state) for state in states]), paths


def _marks(
    recording: Scored, classes: Sequence[str]
) -> tuple[list[tuple[int, ...]], NDArray, NDArray[np.bool_]]:
    """The combinations that occur, each step's place among them, and whether it was watched."""
    shown, truth = recording.steps.shown, recording.truth
    present = np.zeros((len(shown), len(classes)), bool)
    for own, label in zip(present.T, classes, strict=True):
        bouts = intersection(lasting(truth[label]), truth.watched)
        own[:] = covers(bouts, shown.mean(axis=1))
        # A bout that is shorter than a step still gets one.
        own[(np.searchsorted(shown[:, 0], bouts.mean(axis=1), "right") - 1).clip(0)] = True
    found, places = np.unique(present, axis=0, return_inverse=True)
    watched = covers(truth.watched, shown.mean(axis=1))
    return [tuple(np.flatnonzero(row).tolist()) for row in found], places, watched


def _can_overlap(labels: Sequence[str], together: Collection[tuple[str, str]]) -> bool:
    return all(pair in together for pair in combinations(sorted(labels), 2))


def state_weights(members: NDArray[np.bool_], paths: Sequence[NDArray]) -> NDArray[np.float64]:
    """(S,). A step weighs by the root of the rarity of its rarest behaviour; the mean is 1."""
    path = np.concatenate(paths)
    counts = np.bincount(path[path != UNWATCHED], minlength=len(members))
    weights = (members / np.sqrt(counts @ members + 20.0)).max(axis=1)
    return weights * counts.sum() / (weights @ counts)


def inner_folds(
    recordings: Sequence[Scored], paths: Sequence[NDArray], count: int, seed: int
) -> list[NDArray[np.intp]]:
    """Each recording's (T,) fold. Groups stay whole; if there is only one, it is cut in time."""
    watched = np.concatenate(paths) != UNWATCHED
    groups = np.repeat([each.group for each in recordings], list(map(len, paths)))[watched]
    folds = np.full(len(watched), UNWATCHED)
    if len(np.unique(groups)) > 1:
        folds[watched] = assign_folds(np.concatenate(paths)[watched], groups, count, seed)
    else:
        folds[watched] = np.arange(len(groups)) * count * _STRETCHES_A_FOLD // len(groups) % count
    return np.split(folds, np.cumsum(list(map(len, paths)))[:-1])


def quarters_of(folds: Sequence[NDArray]) -> list[NDArray[np.intp]]:
    joined = np.concatenate(folds)
    quarters = np.zeros(len(joined), np.intp)
    for fold, count in zip(*np.unique(joined, return_counts=True), strict=True):
        quarters[joined == fold] = QUARTERS * np.arange(count) // count
    return np.split(quarters, np.cumsum(list(map(len, folds)))[:-1])
