"""Shares each frame's blobs among the subjects, so that each keeps its identity."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from wildact.subjects.scene import SUBJECT, Scene

# Costs are in the side of a square of a subject's area. A subject is rather lost than moved by
# more than `_LOST`, and a blob that is too small for its subjects costs up to `_CROWDED`.
_LOST, _CROWDED, _ANYWHERE = 3.0, 4.0, 1.5
# A second subject adds at least this share of an area to a blob, however they overlap.
_OVERLAPPED = 0.1
_FRAGMENT_REACH, _LARGEST_BODY = 1.2, 1.5
_SPLIT_ITERATIONS, _MOST_SPLIT_PIXELS = 4, 1500
_MOMENTUM = 0.5


class Follower:
    def __init__(self, scene: Scene) -> None:
        self._area, self._side = scene.area, scene.area**0.5
        self._centres = np.full((scene.count, 2), np.nan)
        self._velocities = np.zeros((scene.count, 2))
        self._spreads = np.tile(np.eye(2) * scene.area / 12, (scene.count, 1, 1))
        self._seen = np.zeros(scene.count, bool)

    def __call__(self, blobs: list[NDArray]) -> dict[int, NDArray]:
        """The pixels of each subject that is seen in the next frame."""
        expected = self._centres + _MOMENTUM * self._velocities
        owners = self._assign(blobs, expected)
        bodies: dict[int, NDArray] = {}
        for blob, subjects in owners.items():
            bodies |= self._split(blobs[blob], subjects, expected)
        self._join_fragments(bodies, [b for n, b in enumerate(blobs) if n not in owners])
        self._velocities[:] = 0
        for subject, pixels in bodies.items():
            centre = pixels.mean(axis=0)
            if self._seen[subject]:
                self._velocities[subject] = centre - self._centres[subject]
            self._centres[subject], self._spreads[subject] = centre, spread_of(pixels)
        self._seen = np.isin(np.arange(len(self._seen)), list(bodies))
        return bodies

    def _assign(self, blobs: list[NDArray], expected: NDArray) -> dict[int, list[int]]:
        """Each blob offers a seat for every subject that it could hold."""
        seats, costs = [], []
        for number, blob in enumerate(blobs):
            size = len(blob) / self._area
            if size < SUBJECT / 2:
                break
            some = blob[:: len(blob) // 64 + 1]
            gaps = np.linalg.norm(some - expected[:, None], axis=2).min(axis=1)
            gaps = 0.7 * gaps + 0.3 * np.linalg.norm(some.mean(axis=0) - expected, axis=1)
            distances = np.fmin(gaps / self._side, _ANYWHERE + 0.3 * np.log1p(gaps / self._side))
            distances[~self._seen] = np.fmin(distances[~self._seen] + 0.5, _ANYWHERE)
            for others in range(min(int(size - _OVERLAPPED) + 1, len(expected))):
                lacking = max(others + 0.8 - size, 0)
                seats.append(number)
                costs.append(distances + _CROWDED * lacking * (0.8 if others else 0.7))
        if not seats:
            return {}
        table = np.array(costs)
        owners: dict[int, list[int]] = {}
        for seat, subject in zip(*linear_sum_assignment(np.minimum(table, _LOST)), strict=True):
            if table[seat, subject] < _LOST:
                owners.setdefault(seats[seat], []).append(int(subject))
        return owners

    def _split(self, blob: NDArray, subjects: list[int], expected: NDArray) -> dict[int, NDArray]:
        """Subjects that touch: a mixture of ellipses, starting from those of the last frame."""
        if len(subjects) == 1:
            return {subjects[0]: blob}
        centres, spreads = expected[subjects], self._spreads[subjects]
        if not self._seen[subjects].all():
            along = np.argsort(blob @ np.linalg.eigh(spread_of(blob))[1][:, 1])
            centres = np.array([p.mean(axis=0) for p in np.array_split(blob[along], len(subjects))])
            distances = np.linalg.norm(expected[subjects, None] - centres, axis=2)
            centres = centres[linear_sum_assignment(np.nan_to_num(distances))[1]]
        some = blob[:: len(blob) // _MOST_SPLIT_PIXELS + 1]
        for _ in range(_SPLIT_ITERATIONS):
            owners = _likeliest(some, centres, spreads)
            for place in np.unique(owners):
                own = some[owners == place]
                centres[place], spreads[place] = own.mean(axis=0), spread_of(own)
            # Each keeps about a subject's area, so that none swallows another.
            spreads *= (self._area / (4 * np.pi) / np.sqrt(np.linalg.det(spreads)))[:, None, None]
        owners = _likeliest(blob, centres, spreads)
        return {subjects[place]: blob[owners == place] for place in np.unique(owners)}

    def _join_fragments(self, bodies: dict[int, NDArray], fragments: list[NDArray]) -> None:
        """Where a part of a body has the background's colour, the rest falls apart."""
        centres = {subject: pixels.mean(axis=0) for subject, pixels in bodies.items()}
        for fragment in fragments[: 4 * len(bodies)]:
            centre = fragment.mean(axis=0)
            gap, subject = min((np.hypot(*(centre - own)), s) for s, own in centres.items())
            small = len(bodies[subject]) + len(fragment) < _LARGEST_BODY * self._area
            if small and gap < _FRAGMENT_REACH * self._side:
                bodies[subject] = np.vstack([bodies[subject], fragment])


def spread_of(pixels: NDArray) -> NDArray:
    """The (2, 2) covariance, counting each pixel as a square."""
    offsets = pixels - pixels.mean(axis=0)
    return offsets.T @ offsets / len(pixels) + np.eye(2) / 12


def _likeliest(pixels: NDArray, centres: NDArray, spreads: NDArray) -> NDArray[np.intp]:
    offsets = pixels - centres[:, None]
    return ((offsets @ np.linalg.inv(spreads)) * offsets).sum(axis=2).argmin(axis=0)
