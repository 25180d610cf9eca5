"""Finds the same footage in different files, by its pictures: remuxed, re-encoded, scaled or cut.

Takes from one fixed camera look alike, so what counts is how the picture changes. The moments of
most change are hashed, as landmarks are in audio search, and a few neighbours in each table are
compared frame by frame. So the work grows with the footage, and not with its pairs.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from wildact.video.thumbnails import SIDE, Thumbnails

_STEP_S = 1 / 30
# A landmark is the change over this long, where that is the largest within `_APART_S`.
_REACH_S, _APART_S = 0.2, 0.5
_TABLES, _BITS, _NEIGHBOURS = 16, 16, 3
_LEAST_LANDMARK_COSINE, _LEAST_PICTURE_COSINE = 0.7, 0.9
_MOST_TRIES = 3
# Footage is compared over this long on each side of a landmark, at so many moments or more, and
# shifted by up to so many half steps.
_COMPARED_S, _LEAST_MOMENTS, _SHIFTS = 4.0, 2, 8
_LEAST_AGREEMENT = 0.9
# A codec's flicker: this many grey levels, and at least this share of the largest change.
_FLICKER, _FLICKER_SHARE = 1.0, 0.1
# A change in fewer cells and moments than this could recur by chance.
_LEAST_CHANGES = 5
# Of the picture, a landmark keeps every so many cells.
_PICTURE_STRIDE = 7


def find_copies(
    count: int, read: Callable[[int], Thumbnails | None], files: Sequence[str]
) -> list[tuple[int, int]]:
    """Enough pairs to connect the copies among `count` pieces. One file's are not compared."""
    pairs = set()
    first_with: dict[bytes, int] = {}
    owners, moments, landmarks = [], [], []
    for piece in range(count):
        if (thumbnails := read(piece)) is not None:
            twin = first_with.setdefault(hashlib.sha256(thumbnails.pictures.data).digest(), piece)
            if files[twin] != files[piece]:
                pairs.add((twin, piece))
                continue
            times, vectors = _landmarks(thumbnails)
            owners += [piece] * len(times)
            moments.append(times)
            landmarks.append(vectors)
    if not owners:
        return sorted(pairs)
    joined = DisjointSet(range(count))
    when, tries = np.concatenate(moments), Counter[tuple[int, int]]()
    file_of = np.unique(files, return_inverse=True)[1][owners]
    for first, second in _likely_pairs(np.concatenate(landmarks), file_of):
        pair = owners[first], owners[second]
        tries[pair] += 1
        if not joined.connected(*pair) and tries[pair] <= _MOST_TRIES:
            one, other = map(read, pair)
            assert one is not None and other is not None
            if _agreement(one, other, when[first], when[second]) >= _LEAST_AGREEMENT:
                pairs.add(pair)
                joined.merge(*pair)
    return sorted(pairs)


def _agreement(one: Thumbnails, other: Thumbnails, moment: float, other_moment: float) -> float:
    """From -1 to 1, how alike the two change around moments that are about the same."""
    start = max(one.times[0], moment - _COMPARED_S)
    times = np.arange(start, min(one.times[-1], moment + _COMPARED_S) - _REACH_S, 2 * _STEP_S)
    # The other's moments, for every shift, lie on one finer grid.
    places = 4 * np.arange(len(times)) + np.arange(2 * _SHIFTS + 1)[:, None]
    grid = (
        start
        + other_moment
        - moment
        + (np.arange(places.max(initial=0) + 1) - _SHIFTS) * _STEP_S / 2
    )
    within = (grid >= other.times[0] - _STEP_S / 4) & (grid + _REACH_S <= other.times[-1])
    changes, other_changes = _change(one, times), _change(other, grid[within])
    best = -1.0
    for shifted in places:
        if np.count_nonzero(both := within[shifted]) >= _LEAST_MOMENTS:
            theirs = other_changes[shifted[both] - within.argmax()]
            ours, theirs = (_unit(_steady(each).ravel()) for each in (changes[both], theirs))
            if np.abs(ours * theirs).max() * _LEAST_CHANGES < 1:
                best = max(best, float(ours @ theirs))
    return best


def _change(thumbnails: Thumbnails, times: NDArray) -> NDArray[np.float32]:
    """(T, cells), without what a change of light or exposure explains."""
    pictures = thumbnails.at(times)
    change = thumbnails.at(times + _REACH_S) - pictures
    greys = pictures / 128 - 1
    powers = np.stack([np.ones_like(greys), greys, greys * greys], axis=1)
    gram = np.einsum("tic,tjc->tij", powers, powers) + 1e-3 * np.eye(3, dtype=np.float32)
    return (
        change - (np.linalg.solve(gram, powers @ change[..., None]).swapaxes(1, 2) @ powers)[:, 0]
    )


def _steady(change: NDArray[np.float32]) -> NDArray[np.float32]:
    flicker = max(_FLICKER, _FLICKER_SHARE * np.abs(change).max(initial=0))
    return change - change.clip(-flicker, flicker)


def _landmarks(thumbnails: Thumbnails) -> tuple[NDArray, NDArray[np.int8]]:
    """(L,) moments, and for each the direction of the change, then that of the picture."""
    times = thumbnails.times[thumbnails.times + _REACH_S <= thumbnails.times[-1]]
    changes = _steady(_change(thumbnails, times))
    sizes = np.linalg.norm(changes, axis=1)
    lows, highs = np.searchsorted(times, [times - _APART_S, times + _APART_S])
    peaks = [n + np.argmax(sizes[n:stop]) for n, stop in zip(lows, highs, strict=True)]
    # The first moment is one too, since most copies start together.
    chosen = ((peaks == np.arange(len(times))) | (times == thumbnails.times[0])) & (sizes > 0)
    pictures = thumbnails.at(times[chosen])[:, ::_PICTURE_STRIDE]
    pictures -= pictures.mean(axis=1, keepdims=True)
    vectors = np.hstack([_unit(changes[chosen]), _unit(pictures)])
    return times[chosen], np.rint(127 * vectors).astype(np.int8)


def _likely_pairs(landmarks: NDArray[np.int8], file_of: NDArray) -> Iterator[tuple[int, int]]:
    """Pairs of alike landmarks in different files, the most alike first."""
    rng = np.random.default_rng(0)
    parts = np.array_split(landmarks, len(landmarks) // 4096 + 1)
    found: dict[tuple[int, int], float] = {}
    for _ in range(_TABLES):
        # Half the bits choose a bucket, and the others bring alike landmarks together within it.
        planes = rng.normal(size=(landmarks.shape[1], 2 * _BITS)).astype(np.float32)
        weights = 2 ** np.arange(2 * _BITS, dtype=np.int64)
        codes = np.concatenate([(part @ planes > 0) @ weights for part in parts])
        order = np.argsort(codes, kind="stable")
        for step in range(1, _NEIGHBOURS + 1):
            first, second = np.sort([order[:-step], order[step:]], axis=0)
            near = codes[first] >> _BITS == codes[second] >> _BITS
            near &= file_of[first] != file_of[second]
            first, second = first[near], second[near]
            change, picture = (
                np.einsum("pc,pc->p", half[first], half[second], dtype=np.int32) / 127**2
                for half in np.hsplit(landmarks, [SIDE**2])
            )
            alike = (change > _LEAST_LANDMARK_COSINE) & (picture > _LEAST_PICTURE_COSINE)
            pairs = zip(first[alike].tolist(), second[alike].tolist(), strict=True)
            found.update(zip(pairs, change[alike].tolist(), strict=True))
    return iter(sorted(found, key=lambda pair: (-found[pair], pair)))


def _unit(vectors: NDArray) -> NDArray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
