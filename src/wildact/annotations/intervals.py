"""Sets of stretches of time, each an (N, 2) array of starts and ends."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Intervals = NDArray[np.float64]

# A true and a found bout are the same one from this intersection over union.
LEAST_OVERLAP = 0.25
# A point event counts for this long on each side, or less if the next is near.
_POINT_REACH_S, _LEAST_REACH_S, _POINTS_APART_S = 0.5, 0.05, 0.2


def intervals(pairs: ArrayLike) -> Intervals:
    return np.array(pairs, np.float64).reshape(-1, 2)


def runs(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """(N, 2): the first place of each run of true values, and the place after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def covers(stretches: Intervals, times: NDArray) -> NDArray[np.bool_]:
    """Whether each time lies in any of them. They may overlap."""
    starts, ends = np.sort(stretches, axis=0).T
    return np.searchsorted(starts, times, "right") > np.searchsorted(ends, times, "right")


def combine(rule: Callable[..., NDArray[np.bool_]], *sets: Intervals) -> Intervals:
    """Where `rule` holds. It gets, for each set, whether that covers each piece of time."""
    edges = np.unique(np.concatenate([np.empty(0), *(each.ravel() for each in sets)]))
    return edges[runs(rule(*(covers(each, edges[:-1]) for each in sets)))]


def union(sets: Sequence[Intervals]) -> Intervals:
    return combine(np.asarray, np.vstack([intervals([]), *sets]))


def intersection(first: Intervals, second: Intervals) -> Intervals:
    return combine(np.logical_and, first, second)


def lasting(bouts: Intervals) -> Intervals:
    """The time that bouts cover, with a short while for each point event."""
    points = np.unique(bouts[bouts[:, 0] == bouts[:, 1], 0])
    room = (np.diff(points, prepend=-np.inf, append=np.inf) - _POINTS_APART_S) / 2
    before, after = (side.clip(_LEAST_REACH_S, _POINT_REACH_S) for side in (room[:-1], room[1:]))
    return union([bouts, np.column_stack([points - before, points + after])])


def overlapping_pairs(first: NDArray, second: NDArray) -> tuple[NDArray, NDArray]:
    """The places of all that overlap, in two sets that are each in order and disjoint."""
    low = np.searchsorted(second[:, 1], first[:, 0], "right")
    counts = (np.searchsorted(second[:, 0], first[:, 1]) - low).clip(0)
    ours = np.repeat(np.arange(len(first)), counts)
    return ours, low[ours] + np.arange(len(ours)) - (np.cumsum(counts) - counts)[ours]


def match(true: NDArray, found: NDArray) -> NDArray[np.intp]:
    """(M, 2) places of the true and found bouts that pair off, the best overlaps first."""
    rows, columns = overlapping_pairs(true, found)
    ends = np.sort(np.hstack([true[rows], found[columns]]), axis=1)
    shares = (ends[:, 2] - ends[:, 1]) / (ends[:, 3] - ends[:, 0])
    best = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares >= LEAST_OVERLAP)]
    pairs: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[best].tolist(), columns[best].tolist(), strict=True):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return np.array(list(pairs.items()), np.intp).reshape(-1, 2)
